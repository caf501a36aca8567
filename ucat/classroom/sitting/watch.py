"""The room, live: where each student of a test stands, whichever PC they sit at.

It reads only what has changed since the last look, and never runs the engine.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from itertools import pairwise

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, labelled
from ucat.classroom.course.plan.plan import Plan, retake_key, retakes_of
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.display.result import answer_of
from ucat.classroom.sitting import orders
from ucat.classroom.sitting.off_test import signs_among
from ucat.classroom.sitting.seats import Seat
from ucat.classroom.sitting.sign_in import moving_code
from ucat.classroom.sitting.unfinished import is_own
from ucat.errors import FaultyFile
from ucat.files.history import cache, events
from ucat.files.history.events import Entry
from ucat.files.history.index import digest_to
from ucat.files.history.journal import Journal, desk, sittings_in_journals
from ucat.files.history.labels import SittingLabel
from ucat.records import Bank, Ended, Sitting
from ucat.text import name_key


class Standing(StrEnum):
    NOT_STARTED = "not started"
    WORKING = "working"
    PAUSED = "paused"
    INTERRUPTED = "interrupted"  # it has a journal, which no program holds
    DONE = "done"


@dataclass(frozen=True, kw_only=True)
class Place:
    """One student in the room, at their latest sitting."""

    student: Student  # with no ID, if they gave only a name
    label: str = ""  # their name, told from a namesake's
    standing: Standing = Standing.NOT_STARTED
    sitting: str = ""
    answered: int = 0
    seconds_left: float | None = None
    signs: tuple[str, ...] = ()  # of off-test behaviour
    returns: int = 0  # times that the sitting was taken up again, here or on another device
    moves: int = 0  # those of them that were on another device
    moving_code: str = ""  # of an unfinished sitting that has only a name
    attempts: int = 0  # begun
    allowed: int | None = None  # attempts
    order_waits: bool = False  # the sitting has yet to obey the teacher

    @property
    def is_unfinished(self) -> bool:
        return self.standing not in (Standing.NOT_STARTED, Standing.DONE)

    @property
    def needs_retake(self) -> bool:
        """Whether they can't sit again unless the teacher allows it."""
        used_up = self.allowed is not None and self.attempts >= self.allowed
        return self.standing is Standing.DONE and used_up


# The entries of the sittings that this program holds itself, whose journals it then needn't read.
# They are copies, since answers are being taken in other threads.
HeldEntries = Callable[[], Mapping[str, Sequence[Entry]]]


class Watch:
    """One thread may use it at a time. With no test's name, it has the open test's day."""

    def __init__(self, course: Course, test: str = "", held: HeldEntries = dict) -> None:
        self.course, self.test, self._held = course, test, held
        self._own: dict[str, tuple[int, Place]] = {}  # with the number of entries then
        self._journals: dict[str, tuple[int, Place | None]] = {}  # with the size that was read
        self._filed: dict[str, Place] = {}
        self._reach, self._digest = 0, ""
        self._edition: tuple[int, int] | None = None

    def look(self) -> list[Place]:
        # Journals first: a sitting that is filed meanwhile is then in one or both.
        unfiled = self._read_own() + self._read_journals()
        self._read_history()
        unfiled = [place for place in unfiled if place.sitting not in self._filed]
        unfiled.sort(key=lambda place: place.is_unfinished)
        return self._in_order(self.course.plan(), [*self._filed.values(), *unfiled])

    def _in_order(self, plan: Plan, sittings: Sequence[Place]) -> list[Place]:
        test = plan.test_named(self.test) if self.test else None
        listed = [Student(id="", name=name) for name in plan.settings.people.class_list]
        students = {retake_key(each): each for each in (plan.students_of(test) if test else listed)}
        latest: dict[str, Place] = {}
        attempts: Counter[str] = Counter()
        for place in sittings:
            student = place.student
            if test and test.classes:  # a sitting with only a name is an attempt too
                student = plan.roster.owner(identifier=student.id, name=student.name) or student
            key = retake_key(student)
            latest[key], students[key] = place, student
            attempts[key] += 1
        allowed = (test or plan).settings.rules.attempts
        found = []
        for label, student in labelled(list(students.values())).items():
            granted = retakes_of(test, student) if test else 0
            key = retake_key(student)
            found.append(
                replace(
                    latest.get(key) or Place(student=student),
                    student=student,
                    label=label,
                    attempts=attempts[key],
                    allowed=allowed and allowed + granted,
                )
            )
        return found

    def _read_own(self) -> list[Place]:
        held, known = self._held(), self._own
        changed = [
            sitting
            for sitting, entries in held.items()
            if sitting not in known or known[sitting][0] != len(entries)
        ]
        places = places_of([held[sitting] for sitting in changed], self.course.bank)
        for sitting, place in zip(changed, places, strict=True):
            known[sitting] = len(held[sitting]), place
        self._own = {sitting: known[sitting] for sitting in held}
        return [place for _, place in self._own.values()]

    def _read_journals(self) -> list[Place]:
        history, known = self.course.history, self._journals
        self._journals = {}
        found = []
        for sitting in sorted(set(sittings_in_journals(history)) - self._own.keys()):
            journal = Journal(history, sitting)
            try:
                size = journal.path.stat().st_size
            except FileNotFoundError:
                continue
            size_read, place = known.get(journal.sitting, (None, None))
            if size_read is None or (place and size != size_read):
                if not (entries := journal.read()):  # it is only just starting, or ending
                    continue
                place = self._place_in(entries)
            self._journals[journal.sitting] = size, place
            if place:
                found.append((place, journal))
        if not found:
            return []
        with desk(history):  # or a student who signs in just now would find the journal taken
            return [self._as_it_stands(place, journal) for place, journal in found]

    def _place_in(self, entries: Sequence[Entry]) -> Place | None:
        if name_key(Seat.of(entries).test) != name_key(self.test):
            return None
        return places_of([entries], self.course.bank)[0] if is_own(entries, self.course) else None

    def _as_it_stands(self, place: Place, journal: Journal) -> Place:
        if place.standing is Standing.WORKING and journal.claim():
            journal.release()
            if journal.path.exists():
                place = replace(place, standing=Standing.INTERRUPTED)
        waits = orders.path_of(self.course.history, place.sitting).exists()
        return replace(place, order_waits=waits)

    def _read_history(self) -> None:
        history = self.course.history
        if not history.path.exists():
            self._filed, self._reach = {}, 0
            return
        edition = history.edition()
        if edition != self._edition or digest_to(history, self._reach) != self._digest:
            self._filed, self._reach, self._edition = {}, 0, edition
        if history.path.stat().st_size == self._reach:
            return
        if not self._reach:
            with suppress(FaultyFile):  # the fault may be in another test's sitting
                whole = cache.read_snapshot(history)
                tests, days = whole.columns.column("test"), whole.columns.days()
                wanted = tests.where(self._is_this_test) & days.where(self._is_a_day_of_it)
                self._note_filed(whole.columns.take(wanted))
                self._reach = whole.extent.reach
        with history.open(start=self._reach) as contents:
            if history.edition() != edition:  # opening it waited for a rewrite: start again later
                return
            newer = history.sittings(contents, wanted=self._is_wanted)
            self._note_filed([each for each in newer if self._is_wanted(SittingLabel.of(each))])
        self._reach, self._digest = contents.size, digest_to(history, contents.size)

    def _note_filed(self, sittings: Sequence[Sitting]) -> None:
        signs = signs_among(sittings, self.course.bank) if sittings else {}
        for index, sitting in enumerate(sittings):
            if sitting.ended is not Ended.UNFINISHED:
                self._filed[sitting.id] = _done(sitting, signs.get(index, []))

    def _is_wanted(self, label: SittingLabel) -> bool:
        return self._is_this_test(label.test) and self._is_a_day_of_it(label.day)

    def _is_this_test(self, test: str) -> bool:
        return name_key(test) == name_key(self.test)

    def _is_a_day_of_it(self, day: str) -> bool:
        return bool(self.test) or day == date.today().isoformat()


def _done(sitting: Sitting, signs: list[str]) -> Place:
    return Place(
        student=Student(id=sitting.student_id, name=sitting.name, class_name=sitting.class_name),
        standing=Standing.DONE,
        sitting=sitting.id,
        answered=len(sitting.answers),
        signs=tuple(signs),
    )


def places_of(journals: Sequence[Sequence[Entry]], bank: Bank) -> list[Place]:
    """As each journal has it, whether or not anyone holds that.

    Looking for off-test signs takes little longer for a whole class than for one student.
    """
    read = [_place_and_answers(entries) for entries in journals]
    signs = signs_among([so_far for _, so_far in read], bank) if read else {}
    return [replace(place, signs=tuple(signs.get(n, ()))) for n, (place, _) in enumerate(read)]


def _place_and_answers(entries: Sequence[Entry]) -> tuple[Place, Sitting]:
    """The answers are those since the teacher last cleared the student."""
    opened, last = events.opening_of(entries), entries[-1]
    answers: list[events.Answered] = []
    cleared = returns = 0
    paused = False
    in_review = bool(opened.rules.get("review", Rules.review))
    for entry in entries:
        match entry.event:
            case events.Answered() as answered:
                answers.append(answered)
            case events.Paused():
                paused = True
            case events.Cleared(answers=cleared):
                paused = False
            case events.Resumed():
                returns += 1
            case events.ReviewEnded() | events.Stopped():
                in_review = False
    standing = Standing.PAUSED if paused else Standing.WORKING
    if isinstance(last.next, Ended) and not in_review:
        standing = Standing.DONE
    allowed = seconds_allowed(entries)
    place = Place(
        student=Student(
            id=opened.student, name=Seat.of(entries).name, class_name=opened.class_name
        ),
        standing=standing,
        sitting=opened.sitting,
        answered=len(answers),
        seconds_left=None if allowed is None else allowed - last.seconds_used,
        returns=returns,
        moves=sum(one != other for one, other in pairwise(events.devices_in(entries))),
        moving_code="" if opened.student else moving_code(opened),
    )
    return place, _as_sitting(answers[cleared:])


def seconds_allowed(entries: Sequence[Entry]) -> float | None:
    allowed = events.opening_of(entries).seconds_allowed
    added = (each.event.seconds for each in entries if isinstance(each.event, events.TimeAdded))
    return None if allowed is None else allowed + sum(added)


def _as_sitting(answers: Sequence[events.Answered]) -> Sitting:
    return Sitting(
        id="",
        name="",
        answers=tuple(
            answer_of(each.question, each.typed or each.choice, None) for each in answers
        ),
        seconds=tuple(each.seconds for each in answers),
        option_orders=tuple(each.order for each in answers),
        ended=Ended.UNFINISHED,
        measure=None,
    )


def head_count(places: Sequence[Place]) -> str:
    """With no name or mark, so it is safe to project."""
    standings = Counter(place.standing for place in places)
    parts = [f"{standings[each]:,} {each}" for each in Standing if standings[each]]
    if flagged := sum(bool(place.signs) for place in places):
        parts.append(f"{flagged:,} maybe not trying")
    return " · ".join(parts) or "Nobody has started."
