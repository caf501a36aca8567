"""Which sittings a report is about, and whose they are.

Results follow the student: a sitting goes by the name and the class that its student has now.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from operator import attrgetter
from typing import Self

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, labelled
from ucat.classroom.course.plan.plan import NamedTest, Plan
from ucat.classroom.results.names import Who, name_and_site, who_sat
from ucat.files.history.cache import read_labels
from ucat.files.history.columns import SittingColumns
from ucat.files.history.labels import SittingLabel
from ucat.measurement.models import Bools
from ucat.records import Sitting
from ucat.text import name_key

StudentKey = tuple[str, str]  # an ID, or for someone in no class their name


@dataclass(frozen=True)
class Scope:
    """One test, one class, both, or with neither everything."""

    plan: Plan
    test: str = ""
    class_name: str = ""

    @classmethod
    def named(cls, course: Course, test: str = "", class_name: str = "") -> Self:
        """From names as they were typed. One that only the history still has will do."""
        plan = course.plan()

        def recorded() -> Iterator[SittingLabel]:
            yield from read_labels(course.history)  # only once a name isn't found in the plan

        if test:
            past = () if plan.find_test(test) else (each.test for each in recorded())
            test = _spelling(test, past) or plan.test_named(test).name
        if class_name:
            past = (each.class_name for each in recorded())
            class_name = (
                _spelling(class_name, plan.roster.classes)
                or _spelling(class_name, past)
                or plan.roster.class_named(class_name)
            )
        return cls(plan, test, class_name)

    @property
    def is_everything(self) -> bool:
        return not self.test and not self.class_name

    @property
    def title(self) -> str:
        classes = [self.class_name] if self.class_name else []
        if self.named_test and not classes:
            classes = list(self.named_test.classes)
        return ", ".join(filter(None, [self.test, *classes]))

    @cached_property
    def named_test(self) -> NamedTest | None:
        return self.plan.find_test(self.test)

    @cached_property
    def expected(self) -> list[Student]:
        """Those who are missing if they have no sitting here."""
        roster = self.plan.roster
        classes = [self.class_name] if self.class_name else list(roster.classes)
        if self.named_test and self.named_test.classes:
            classes = [name for name in classes if name in self.named_test.classes]
        elif self.test and not self.class_name:
            return []  # it is open to anyone
        return roster.in_classes(classes)

    def holds(self, sitting: Sitting | SittingLabel) -> bool:
        if self.test and not _is_same(sitting.test, self.test):
            return False
        return not self.class_name or _is_same(self.class_of(sitting), self.class_name)

    def held(self, sittings: SittingColumns) -> Bools:
        """For each sitting, whether it `holds` it."""
        held = np.ones(len(sittings), bool)
        if self.test:
            held &= sittings.column("test").where(partial(_is_same, self.test))
        if self.class_name:
            held &= who_sat(sittings).map(self.class_of).where(partial(_is_same, self.class_name))
        return held

    def student_of(self, sitting: Sitting | SittingLabel | Who) -> Student | None:
        if not self.plan.roster.classes:
            return None
        return self._owner(identifier=sitting.student_id, name=sitting.name)

    @cached_property
    def _owner(self) -> Callable[..., Student | None]:
        return cache(self.plan.roster.owner)  # a student has many sittings

    def class_of(self, sitting: Sitting | SittingLabel | Who) -> str:
        student = self.student_of(sitting)
        return (student.class_name if student else "") or sitting.class_name

    def key_of(self, sitting: Sitting | SittingLabel | Who) -> StudentKey:
        student = self.student_of(sitting)
        identifier = student.id if student else sitting.student_id
        return (identifier, "") if identifier else ("", name_key(name_and_site(sitting)))

    def as_known_now(self, sittings: SittingColumns) -> SittingColumns:
        if not self.plan.roster.classes:
            return sittings

        def now(who: Who) -> Who:
            if student := self.student_of(who):
                return Who(student.name, student.id, self.class_of(who), who.site)
            return who

        known = who_sat(sittings).map(now)
        return sittings.with_columns(**{name: known.map(attrgetter(name)) for name in Who._fields})

    def shown_name(self, student: Student) -> str:
        """With enough after it to tell namesakes apart."""
        return self._shown_names.get(student.id, student.name)

    @cached_property
    def _shown_names(self) -> dict[str, str]:
        return {each.id: name for name, each in labelled(self.plan.roster.students).items()}


def key_of_student(student: Student) -> StudentKey:
    return student.id, ""


@lru_cache(maxsize=1024)  # asked of every sitting, about a few names
def _is_same(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def _spelling(typed: str, names: Iterable[str]) -> str:
    return next((name for name in names if _is_same(name, typed)), "")
