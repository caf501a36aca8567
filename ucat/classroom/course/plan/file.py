"""A plan as TOML: the bank's own settings, then a table for each test and each student."""

import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from ucat.adaptive.design import kinds
from ucat.adaptive.design.declaration import Setting, differences, read_values
from ucat.classroom.course.plan.classes import Accommodations, Student
from ucat.classroom.course.plan.plan import NamedTest, Plan, Purpose
from ucat.classroom.course.settings.file import as_table, line_of, parse, settings_in, with_problems
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files.tables import LARGEST_KEPT
from ucat.text import name_key, one_line

T = TypeVar("T")
Table = Mapping[str, Any]


def _declared(keys: Mapping[str, kinds.ValueKind]) -> dict[str, Setting]:
    return {
        name: Setting(kind=kind, off=MISSING, option=None, form=None) for name, kind in keys.items()
    }


_TEXT, _NAMES, _SWITCH = kinds.Text(), kinds.Names(), kinds.Switch()
_ACCOMMODATIONS = {
    "extra_minutes": kinds.Number(0, 10_000, "minutes"),
    "extra_percent": kinds.Number(0, 1000, "percent"),
    **dict.fromkeys(("high_contrast", "wide_spacing", "read_aloud"), _SWITCH),
}
_STUDENT = _declared(
    {
        **dict.fromkeys(("id", "name", "class", "email", "code"), _TEXT),
        **dict.fromkeys(("earlier_ids", "earlier_names"), _NAMES),
        **_ACCOMMODATIONS,
        "known": kinds.NamedNumbers("columns", kinds.Number(-LARGEST_KEPT, LARGEST_KEPT)),
    }
)
_TEST = _declared(
    {
        "name": _TEXT,
        "purpose": kinds.OneOf(tuple(Purpose)),
        "classes": _NAMES,
        "closed": _SWITCH,
        "retakes": kinds.NamedNumbers("IDs", kinds.Number(0, 10_000)),
    }
)


def plan_to_toml(plan: Plan) -> str:
    # Written table by table, so that each has a heading that a fault can point at.
    parts = [tomli_w.dumps(as_table(plan.settings))]
    if plan.practice_questions is not None:  # first, or it would fall into one of the tables
        parts.insert(0, f"practice_questions = {sorted(plan.practice_questions)}\n")
    for test in plan.tests:
        table = tomli_w.dumps({"tests": _test_table(test)})
        parts.append(table.replace("[tests]", "[[tests]]", 1))
    for student in plan.students:
        table = tomli_w.dumps(_student_table(student))
        parts.append("[[students]]\n" + table.replace("\n[known]\n", "[students.known]\n", 1))
    return "\n".join(parts)


def plan_from_toml(text: str, source: Path, settings: Settings | None = None) -> Plan:
    """Raises FaultyFile. `settings` take the place of the file's own, which may then be faulty."""
    raw = parse(text, source)
    faults: list[Fault] = []

    def each(key: str, read: Callable[[Table], T], identity: Callable[[T], str]) -> tuple[T, ...]:
        tables, found = raw.get(key, []), {}
        for number, table in enumerate(tables if isinstance(tables, list) else [None]):
            try:
                if not isinstance(table, Mapping):
                    raise UcatError(f"Start each of the {key} with the line [[{key}]].")
                item = read(table)
                if name_key(identity(item)) in found:
                    raise UcatError(f"Two {key} are '{identity(item)}'. Change one of them.")
                found[name_key(identity(item))] = item
            except UcatError as error:
                faults.append(Fault(_line_of_table(key, number, text), str(error)))
        return tuple(found.values())

    tests = each("tests", _read_test, lambda test: test.name)
    students = each("students", _read_student, lambda student: student.id)
    practice = raw.get("practice_questions", [])
    if not isinstance(practice, list) or any(type(each) not in (int, float) for each in practice):
        advice = "practice_questions must be a list of questions' numbers, such as [2, 5]."
        raise FaultyFile(source, [Fault(line_of("practice_questions", text), advice), *faults])
    if faults:
        raise FaultyFile(source, faults)
    return Plan(
        settings=settings or settings_in(raw, text, source),
        students=students,
        tests=tests,
        practice_questions=frozenset(practice) if "practice_questions" in raw else None,
    )


def _line_of_table(key: str, number: int, text: str) -> int:
    starts = [found.start() for found in re.finditer(rf"^[ \t]*\[\[{key}\]\]", text, re.M)]
    return text.count("\n", 0, starts[number]) + 1 if number < len(starts) else 1


def _student_table(student: Student) -> Table:
    table = differences(Student(id="", name=""), replace(student, accommodations=Accommodations()))
    table = {key.removesuffix("_name"): value for key, value in table.items()}
    return table | differences(Accommodations(), student.accommodations)


def _read_student(table: Table) -> Student:
    values = _checked(table, _STUDENT, needed=("id", "name"))
    special = {name: values.pop(name) for name in _ACCOMMODATIONS if name in values}
    return Student(
        class_name=values.pop("class", ""), accommodations=Accommodations(**special), **values
    )


def _test_table(test: NamedTest) -> Table:
    table: dict[str, Any] = {"name": test.name, "purpose": str(test.purpose)}
    table |= differences(NamedTest(name=test.name, purpose=test.purpose), test)
    return table | {"settings": as_table(test.settings)}


def _read_test(table: Table) -> NamedTest:
    table = dict(table)
    made, stated = table.pop("made", None), table.pop("settings", {})
    if not isinstance(made, date | None) or not isinstance(stated, Mapping):
        raise UcatError("made must be a date such as 2027-01-31, and settings must be a table.")
    values = _checked(table, _TEST, needed=("name", "purpose"))
    settings, problems = with_problems(stated)
    if problems:
        raise UcatError(" ".join(problem.message for problem in problems))
    values["purpose"] = Purpose(values["purpose"])
    values["retakes"] = {who: int(n) for who, n in values.get("retakes", {}).items()}
    return NamedTest(made=made, settings=settings, **values)


def _checked(
    table: Table, declared: Mapping[str, Setting], needed: tuple[str, ...]
) -> dict[str, Any]:
    values, problems = read_values(table, declared)
    if problems:
        raise UcatError(" ".join(problem.message for problem in problems))
    values = {name: one_line(v) if isinstance(v, str) else v for name, v in values.items()}
    if missing := [name for name in needed if not values.get(name)]:
        raise UcatError(f"This table needs {' and '.join(missing)}.")
    return values
