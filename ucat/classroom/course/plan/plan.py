"""All that a bank's settings file holds: its own settings, its classes and its named tests."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import cached_property

from ucat.classroom.course.plan.classes import Roster, Student, carried_over
from ucat.classroom.course.settings.people import People
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import UcatError
from ucat.records import QuestionId
from ucat.text import name_key


class Purpose(StrEnum):
    CHECK = "check"
    GRADED = "graded"
    PASS_FAIL = "pass-fail"
    PLACEMENT = "placement"
    PRACTICE = "practice"


COUNTING = (Purpose.GRADED, Purpose.PASS_FAIL, Purpose.PLACEMENT)  # something hangs on their marks


@dataclass(frozen=True, kw_only=True)
class NamedTest:
    name: str  # its sittings are recorded under this
    purpose: Purpose
    classes: tuple[str, ...] = ()  # with none, anyone may sit it
    settings: Settings = field(default_factory=Settings)
    made: date | None = None
    closed: bool = False  # nobody may start it
    retakes: Mapping[str, int] = field(default_factory=dict)  # granted, by `retake_key`

    @property
    def counts(self) -> bool:
        return self.purpose in COUNTING

    @property
    def uses_codes(self) -> bool:
        return self.settings.rules.codes and bool(self.classes)


def retake_key(student: Student) -> str:
    """Someone who sits a test with no class has only a name."""
    return student.id or name_key(student.name)


def retakes_of(test: NamedTest, student: Student) -> int:
    return sum(test.retakes.get(key, 0) for key in (retake_key(student), *student.earlier_ids))


@dataclass(frozen=True, kw_only=True)
class Plan:
    settings: Settings = field(default_factory=Settings)  # of the open test, which has no name
    students: tuple[Student, ...] = ()  # as stored: read `roster`
    tests: tuple[NamedTest, ...] = ()  # oldest first
    # Fixed when the bank is split, since no site can know what another's practice has shown.
    # Empty in a site's part that may have no practice at all.
    practice_questions: frozenset[QuestionId] | None = None

    @cached_property
    def roster(self) -> Roster:
        """Until a class or a test is made, the open test's class list is the one class."""
        return Roster(self.students or carried_over(self.settings.people))

    def find_test(self, name: str) -> NamedTest | None:
        key = name_key(name)
        return next((test for test in self.tests if name_key(test.name) == key), None)

    def test_named(self, name: str) -> NamedTest:
        if test := self.find_test(name):
            return test
        names = ", ".join(test.name for test in self.tests)
        advice = f"Use {names}." if names else "Add it first."
        raise UcatError(f"There is no test '{name}'. {advice}")

    def students_of(self, test: NamedTest) -> list[Student]:
        return self.roster.in_classes(test.classes)

    def with_roster(self, roster: Roster) -> "Plan":
        return replace(self, students=roster.with_codes().students)

    def with_test(self, test: NamedTest) -> "Plan":
        """It replaces the one with its name, or goes last."""
        merged = {name_key(each.name): each for each in (*self.tests, test)}
        return replace(self.with_roster(self.roster), tests=tuple(merged.values()))

    def without_people(self) -> "Plan":
        """The rules and the tests alone, which name nobody."""
        return replace(
            self,
            settings=replace(self.settings, people=People()),
            students=(),
            tests=tuple(
                replace(test, settings=replace(test.settings, people=People()), retakes={})
                for test in self.tests
            ),
        )

    def without_student(self, student: Student) -> "Plan":
        """With no trace of them: in a class, among the retakes, or on the open test's list."""
        ids = (student.id, *student.earlier_ids)
        tests = _without_retakes(self.tests, ids)
        plan = replace(
            self, students=tuple(each for each in self.students if each.id not in ids), tests=tests
        )
        for name in (student.name, *student.earlier_names):
            owner = self.roster.owner(identifier="", name=name)
            if owner and owner.id == student.id:
                plan = plan.without_name(name)
        return plan

    def without_name(self, name: str) -> "Plan":
        """Takes it off the open test's class list and extra time, and off the retakes."""
        people, key = self.settings.people, name_key(name)
        people = People(
            class_list=tuple(each for each in people.class_list if name_key(each) != key),
            extra_time={who: n for who, n in people.extra_time.items() if name_key(who) != key},
        )
        tests = _without_retakes(self.tests, {key})
        return replace(self, settings=replace(self.settings, people=people), tests=tests)


def _without_retakes(tests: tuple[NamedTest, ...], keys: Container[str]) -> tuple[NamedTest, ...]:
    return tuple(
        replace(test, retakes={who: n for who, n in test.retakes.items() if who not in keys})
        for test in tests
    )
