"""Sittings that are still in their journals, for the supervisor to see and settle."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ucat.classroom.course.course import Course
from ucat.classroom.sitting.live import Clock, LiveSitting
from ucat.classroom.sitting.room import is_own, take_over
from ucat.classroom.sitting.state import SittingState
from ucat.errors import UcatError
from ucat.files.history.journal import Journal, desk, journals
from ucat.records import Ended, Sitting


@dataclass(frozen=True, kw_only=True)
class Journals:
    sittings: list[Sitting]  # each is Ended.UNFINISHED, unless it only waits to be filed
    damage: list[str]  # a message for each journal that something other than a crash has spoiled


def read_journals(course: Course) -> Journals:
    """Read these before the history, and prefer the history's copy of a sitting that is in both."""
    sittings, damage = [], []
    for journal in journals(course.history):
        events = journal.events()
        if journal.damaged:
            loss = (
                "some of its answers may be missing." if events else "can't be resumed. Delete it."
            )
            damage.append(
                f"{journal.path}: this unfinished sitting's journal is damaged, and {loss}"
            )
        if is_own(events, course):
            sittings.append(SittingState(course.bank, events).record())
    return Journals(sittings=sittings, damage=damage)


def unfinished(course: Course) -> list[Sitting]:
    return read_journals(course).sittings


def damaged_journals(course: Course) -> list[str]:
    return read_journals(course).damage


def close(course: Course, sitting: str) -> None:
    """End it with the answers it has, and put it in the history."""
    with _claimed(course, sitting) as live:
        live.stop(Ended.CLOSED)
        live.file()


def discard(course: Course, sitting: str) -> None:
    with _claimed(course, sitting) as live:
        live.discard()


def rename(course: Course, sitting: str, name: str) -> None:
    with _claimed(course, sitting) as live:
        live.rename(name)


@contextmanager
def _claimed(course: Course, sitting: str) -> Iterator[LiveSitting]:
    course.prepare_history()
    with desk(course.history):
        live = take_over(course, Journal(course.history, sitting), Clock())
    if live is None:
        raise UcatError("This sitting is going on in another window, or has just ended.")
    try:
        yield live
    finally:
        live.release()
