"""Sittings that are still in their journals: reading them, claiming them and settling them.

Whatever loads results looks for these, and mostly finds none. So the step machine is loaded only
where there is one to replay.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.same_question import is_begun_on
from ucat.classroom.sitting.bank_states import BankStates
from ucat.classroom.sitting.clock import Clock
from ucat.errors import UcatError
from ucat.files.history.events import Entry, name_in, opening_of, questions_asked
from ucat.files.history.journal import Journal, desk, journals
from ucat.records import Ended, Sitting

if TYPE_CHECKING:
    from ucat.classroom.sitting.live import LiveSitting


@dataclass(frozen=True, kw_only=True)
class Journals:
    sittings: list[Sitting]  # each is Ended.UNFINISHED, unless it only waits to be filed
    damage: list[str]  # a message for each journal that something other than a crash has spoiled


def read_journals(course: Course) -> Journals:
    """Read these before the history, and prefer the history's copy of a sitting that is in both."""
    banks = BankStates(course.bank)
    sittings, damage = [], []
    for journal in journals(course.history):
        entries = journal.read()
        if finding := integrity.journal_finding(journal, name_in(entries)):
            damage.append(str(finding))
        if is_own(entries, course):
            from ucat.classroom.sitting.state import SittingState

            sittings.append(SittingState.replayed(banks.as_it_was(entries), entries).record())
    return Journals(sittings=sittings, damage=damage)


def is_own(entries: Sequence[Entry], course: Course) -> bool:
    """Whether it is reported, and can be closed: the bank may since have been replaced."""
    if not entries:
        return False
    return opening_of(entries).bank_name == course.name or can_go_on(entries, course)


def can_go_on(entries: Sequence[Entry], course: Course) -> bool:
    """Whether the bank has the questions that the sitting began with, whatever its name."""
    if not entries:
        return False
    opened, asked = opening_of(entries), questions_asked(entries)
    if not opened.sample and not asked:
        return opened.bank_name == course.name
    return is_begun_on(course.bank, opened.sample, asked)


def claim(course: Course, journal: Journal) -> list[Entry]:
    """Its entries, or none if it is live elsewhere, damaged or gone. The caller holds the desk."""
    if not journal.claim():
        return []
    entries = journal.read()
    if journal.damaged or not is_own(entries, course):
        journal.release()
        return []
    return entries


def file_finished(course: Course, banks: BankStates) -> None:
    """File the sittings that ended, but that a crash or a full disk kept from the history."""
    for journal in journals(course.history):
        entries = journal.read()
        if journal.left_over:
            _sweep_away(course, journal)
        if not entries or not isinstance(entries[-1].next, Ended):
            continue
        if live := _take_over(course, journal, banks):
            with suppress(UcatError, OSError):
                if live.state.finished:
                    live.file(wait=0)
            live.release()


def _sweep_away(course: Course, journal: Journal) -> None:
    with desk(course.history), suppress(OSError):
        if journal.claim():
            try:
                journal.read()  # it may only have been starting
                if journal.left_over:
                    journal.delete()
            finally:
                journal.release()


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


def obey_if_idle(course: Course, sitting: str) -> None:
    """Carry out the teacher's orders here, if no program holds the sitting to do so."""
    journal = Journal(course.history, sitting)
    if live := _take_over(course, journal, BankStates(course.bank)):
        try:
            live.obey(ending=Ended.CLOSED)
            if live.state.finished:
                live.file()
        finally:
            live.release()


def _take_over(course: Course, journal: Journal, banks: BankStates) -> "LiveSitting | None":
    from ucat.classroom.sitting.live import LiveSitting

    with desk(course.history):
        entries = claim(course, journal)
    if not entries:
        return None
    return LiveSitting(course, journal, banks.as_it_was(entries), entries, Clock())


@contextmanager
def _claimed(course: Course, sitting: str) -> Iterator["LiveSitting"]:
    course.prepare_history()
    journal = Journal(course.history, sitting)
    # Settling a damaged sitting is the supervisor's decision on it, and goes on record.
    if finding := integrity.journal_finding(journal, name_in(journal.read())):
        integrity.resolve(course, finding)
    live = _take_over(course, journal, BankStates(course.bank))
    if live is None:
        raise UcatError("This sitting is going on in another window, or has just ended.")
    try:
        yield live
    finally:
        live.release()
