"""The results that a teacher can choose among: each test with its class, and each class's term.

Of the history only the labels are read, so the list is quick however many answers there are.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NamedTuple

from ucat.classroom.course.course import Course
from ucat.classroom.reports.scope import Scope, StudentKey, key_of_student
from ucat.classroom.reports.words import span_of_days
from ucat.classroom.results.names import Who
from ucat.classroom.sitting.unfinished import is_own
from ucat.files.history.cache import read_labels
from ucat.files.history.events import name_in, opening_of
from ucat.files.history.journal import journals
from ucat.files.history.labels import SittingLabel
from ucat.progress import Progress, silent
from ucat.text import name_key


@dataclass(frozen=True, kw_only=True)
class Occasion:
    scope: Scope
    test: str  # these two as shown
    classes: str
    days: str
    sat: int
    missing: int | None  # None if nobody in particular is expected


class _Sat(NamedTuple):
    student: StudentKey
    class_name: str  # the student's now
    day: str


def occasions(course: Course, progress: Progress = silent) -> list[Occasion]:
    """The latest test first, then each class, then everything."""
    everything = Scope(plan := course.plan())
    labels = [*read_labels(course.history, progress), *_unfinished(course)]
    by_test: dict[str, list[_Sat]] = defaultdict(list, {test.name: [] for test in plan.tests})
    by_class: dict[str, list[_Sat]] = defaultdict(list, {name: [] for name in plan.roster.classes})
    spellings = {name_key(test.name): test.name for test in plan.tests}
    test_key = cache(name_key)

    @cache  # a student has many sittings
    def identify(*recorded: str) -> tuple[StudentKey, str]:
        who = Who(*recorded)
        return everything.key_of(who), everything.class_of(who)

    every = []
    for label in labels:
        student, class_name = identify(label.name, label.student_id, label.class_name, label.site)
        every.append(sat := _Sat(student, class_name, label.day))
        if label.test:
            by_test[spellings.get(test_key(label.test), label.test)].append(sat)
        by_class[class_name].append(sat)

    def latest_day(name: str) -> tuple[bool, str]:
        test = plan.find_test(name)
        made = (test and test.made) or date.min
        return bool(by_test[name]), max((each.day for each in by_test[name]), default=str(made))

    found: list[Occasion] = []
    for name in reversed(sorted(by_test, key=latest_day)):  # noqa: C413 - ties go last-made first
        whole = Scope(plan, name)
        classes = whole.named_test.classes if whole.named_test else ()
        if len(classes) > 1:
            in_class = _by_class_key(by_test[name])
            found += (
                _occasion(Scope(plan, name, each), in_class[name_key(each)], each)
                for each in classes
            )
        found.append(_occasion(whole, by_test[name], classes[0] if len(classes) == 1 else "all"))
    only_one_test = len(by_test) == 1 and all(label.test for label in labels)
    if len(by_class) > 1:
        names = list(filter(None, by_class))
        if only_one_test:  # its own rows say it all, unless it has none for a class that sat it
            shown = {name_key(each.classes) for each in found}
            names = [name for name in names if by_class[name] and name_key(name) not in shown]
        found += (_occasion(Scope(plan, class_name=name), by_class[name], name) for name in names)
    return found if only_one_test else [*found, _occasion(everything, every, "all")]


def _unfinished(course: Course) -> Iterator[SittingLabel]:
    """These aren't in the history yet, but their students did come."""
    for journal in journals(course.history):
        if is_own(entries := journal.read(), course):
            opened = opening_of(entries)
            yield SittingLabel(
                name=name_in(entries),
                student_id=opened.student,
                class_name=opened.class_name,
                test=opened.test,
                purpose=opened.purpose,
                day=opened.date.date().isoformat(),
                site=opened.site,
            )


def _by_class_key(held: list[_Sat]) -> dict[str, list[_Sat]]:
    found, key = defaultdict(list), cache(name_key)
    for sat in held:
        found[key(sat.class_name)].append(sat)
    return found


def _occasion(scope: Scope, held: list[_Sat], classes: str) -> Occasion:
    present = {sat.student for sat in held}
    expected = set(map(key_of_student, scope.expected))
    return Occasion(
        scope=scope,
        test=scope.test or "All tests",
        classes=classes,
        days=span_of_days(sat.day for sat in held),
        sat=len(present),
        missing=len(expected - present) if expected else None,
    )
