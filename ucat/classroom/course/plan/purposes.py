"""What a test is for, and the settings that suit it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from statistics import median
from typing import Any

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import checked_name
from ucat.classroom.course.plan.plan import COUNTING, NamedTest, Plan, Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import UcatError, UsageError
from ucat.records import Bank
from ucat.units import AVERAGE, whole

_SHORT = 10  # questions
_LEVEL = 10  # units: the width of a placement's middle level


@dataclass(frozen=True)
class Words:
    label: str
    summary: str


WORDS = {
    Purpose.GRADED: Words("Graded test", "One attempt, a percent and a grade from A to F."),
    Purpose.CHECK: Words("Quick check", "A rough percent, to see where the class stands."),
    Purpose.PASS_FAIL: Words("Pass or fail", "One attempt, with a pass mark of 60%."),
    Purpose.PLACEMENT: Words("Placement", "One attempt, into a lower, middle or upper level."),
    Purpose.PRACTICE: Words(
        "Practice", "Shows answers, so tests skip its third of the bank. No grade."
    ),
}
_FAIR = {"attempts": 1, "codes": True, "shuffle": True}
_RULES: dict[Purpose, dict[str, Any]] = {
    Purpose.GRADED: _FAIR,
    Purpose.CHECK: {"feedback": "score"},
    Purpose.PASS_FAIL: _FAIR,
    Purpose.PLACEMENT: _FAIR,
    Purpose.PRACTICE: {"practice": True, "feedback": "score"},
}


def settings_for(purpose: Purpose, bank: Bank) -> Settings:
    settings = Settings().override(**_length_and_marks(purpose, bank))
    return settings.override(avoid_repeats=True, **_RULES[purpose])


def _length_and_marks(purpose: Purpose, bank: Bank) -> dict[str, Any]:
    scored = [each.difficulty for each in bank.questions if each.in_use and not each.pretest]
    match purpose:
        case Purpose.CHECK | Purpose.PRACTICE:
            return {"length": min(_SHORT, len(scored)) or None}
        case Purpose.GRADED:
            cuts = ["60%", "70%", "80%", "90%"]
            marks = {"cuts": cuts, "grades": list("FDCBA"), "classify": "measure"}
            # Stopping a student whose answers are all right could leave them short of an A.
            return {**marks, "se": 6, "alike": False}
        case Purpose.PASS_FAIL:
            return {"cuts": ["60%"]}
        case Purpose.PLACEMENT:
            middle = max(whole(median(scored or [AVERAGE])), _LEVEL)
            return {
                "cuts": [middle - _LEVEL / 2, middle + _LEVEL / 2],
                "grades": ["Lower", "Middle", "Upper"],
                "classify": "measure",
                "se": 6,
            }


def keeping_purpose(usual: Settings, chosen: Settings) -> Settings:
    """`chosen` has another design in place of the purpose's. Its marks and fairness stay."""
    design = usual.design
    if design.cuts and not chosen.design.cuts:
        chosen = chosen.override(cuts=design.cuts, grades=design.grades, classify=design.classify)
    elif not design.cuts:
        chosen = chosen.override(cuts=False)
    return chosen.override(avoid_repeats=design.avoid_repeats or None)


def check_purpose(purpose: Purpose, settings: Settings) -> None:
    if purpose is Purpose.PRACTICE and settings.design.cuts:
        raise UsageError("Practice gives no grade, so it has no pass mark.")
    if purpose is Purpose.PASS_FAIL and not settings.design.cuts:
        raise UsageError("A pass-or-fail test needs a pass mark.")


def unused_name(plan: Plan, typed: str) -> str:
    name = checked_name(typed, "test")
    if plan.find_test(name):
        raise UcatError(f"There is a test '{name}' already. Choose another name.")
    return name


def check_practice(plan: Plan, purpose: Purpose | None, settings: Settings) -> None:
    """A site practises only on questions that the split set aside. The open test has no purpose."""
    is_practice = settings.rules.shows_keys and purpose not in COUNTING
    if is_practice and plan.practice_questions == frozenset():
        raise UsageError(
            "This is one site's part, and other sites' tests ask its questions, so practice "
            "can't show their answers. Set a practice in the whole bank, then split it again."
        )


def add_test(
    course: Course, name: str, purpose: Purpose, classes: Sequence[str], settings: Settings
) -> NamedTest:
    """The caller has seen that the bank can give this design."""
    check_purpose(purpose, settings)
    check_practice(course.plan(), purpose, settings)

    def change(plan: Plan) -> Plan:
        test = NamedTest(
            name=unused_name(plan, name),
            purpose=purpose,
            classes=tuple(dict.fromkeys(map(plan.roster.class_named, classes))),
            settings=settings,
            made=date.today(),
        )
        return plan.with_test(test)

    return course.change_plan(change).test_named(name)


def change_test(course: Course, name: str, **changes: Any) -> NamedTest:
    plan = course.change_plan(lambda now: now.with_test(replace(now.test_named(name), **changes)))
    return plan.test_named(name)


def delete_test(course: Course, test: NamedTest) -> None:
    """The caller has seen that nobody has sat it."""
    course.change_plan(
        lambda plan: replace(plan, tests=tuple(t for t in plan.tests if t.name != test.name))
    )
