"""What a supervisor changes from a report: a sitting's name, and whether it counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.settings.people import People
from ucat.classroom.sitting import unfinished
from ucat.files.history.blocks import Amendment
from ucat.progress import Progress
from ucat.records import Ended, Sitting
from ucat.text import name_key


class Recorded(Protocol):
    """A sitting and where it is kept, such as a row of a report."""

    @property
    def sitting(self) -> Sitting: ...

    @property
    def in_journal(self) -> bool:
        """Or else in the history."""


def rename(course: Course, sittings: Sequence[Recorded], name: str, progress: Progress) -> None:
    for kept in sittings:
        if kept.in_journal:
            unfinished.rename(course, kept.sitting.id, name)
    recorded = {kept.sitting.id: Amendment(name=name) for kept in sittings if not kept.in_journal}
    course.save(amendments=recorded, progress=progress)


def reassign(course: Course, filed: Recorded, student: Student, progress: Progress) -> None:
    change = Amendment(name=student.name, student_id=student.id, class_name=student.class_name)
    course.save(amendments={filed.sitting.id: change}, progress=progress)


def is_unlisted(course: Course, name: str) -> bool:
    """Whether the class list would refuse this name at a test."""
    listed = set(map(name_key, course.settings().people.class_list))
    return bool(listed) and name_key(name) not in listed


def put_on_class_list(course: Course, name: str, in_place_of: str = "") -> None:
    """A name that replaces another takes over its extra time."""
    settings = course.settings()
    people = settings.people

    def now(each: str) -> str:
        return name if name_key(each) == name_key(in_place_of) else each

    names = tuple(dict.fromkeys([*map(now, people.class_list), name]))
    extra = {now(who): minutes for who, minutes in people.extra_time.items()}
    # The name may have had extra time already, in another letter case.
    extra = dict({name_key(who): (who, minutes) for who, minutes in extra.items()}.values())
    course.save_settings(replace(settings, people=People(class_list=names, extra_time=extra)))


def set_left_out(course: Course, kept: Recorded, left_out: bool, progress: Progress) -> None:
    if kept.in_journal:  # it has ended, and only waits to be filed
        unfinished.close(course, kept.sitting.id)
    course.save(amendments={kept.sitting.id: Amendment(left_out=left_out)}, progress=progress)


def close(course: Course, kept: Recorded, progress: Progress) -> None:
    if kept.in_journal:
        unfinished.close(course, kept.sitting.id)
    else:
        course.save(amendments={kept.sitting.id: Amendment(ended=Ended.CLOSED)}, progress=progress)


def discard(course: Course, kept: Recorded, progress: Progress) -> None:
    """What is in the history stays there, but is left out."""
    if kept.in_journal:
        unfinished.discard(course, kept.sitting.id)
    else:
        set_left_out(course, kept, True, progress)
