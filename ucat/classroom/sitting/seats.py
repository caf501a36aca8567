"""Whose each unfinished sitting is, so that signing in reads only the student's own journal."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from ucat.classroom.course.plan.plan import COUNTING
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.sitting.live import LiveSitting
from ucat.files.history.events import Entry, Opened, Renamed, opening_of, questions_asked
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal, journals
from ucat.records import QuestionId


@dataclass(frozen=True, kw_only=True)
class Seat:
    student_id: str
    name: str
    test: str
    keys_shown: frozenset[QuestionId]  # so far, or yet to be

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Seat":
        opened = opening_of(entries)
        named = (each.event for each in reversed(entries))
        name = next(event.name for event in named if isinstance(event, Opened | Renamed))
        return cls(
            student_id=opened.student, name=name, test=opened.test, keys_shown=_keys_shown(entries)
        )


def _keys_shown(entries: Sequence[Entry]) -> frozenset[QuestionId]:
    opened = opening_of(entries)
    rules = Rules(
        practice=opened.rules.get("practice", False), feedback=opened.rules.get("feedback", "none")
    )
    if rules.shows_keys and opened.withheld and opened.purpose not in COUNTING:
        return frozenset(opened.difficulties.keys() - opened.withheld)  # all of its part
    return frozenset(each.id for each in questions_asked(entries) if rules.practice)


Taken = list[tuple[Journal, Seat]]


class Seats:
    def __init__(self) -> None:
        self._seats: dict[str, Seat] = {}  # by the sitting's identifier
        self._sizes: dict[str, int] = {}  # of the journals that could be renamed, when last read
        self._held: WeakValueDictionary[str, LiveSitting] = WeakValueDictionary()

    def note(self, live: LiveSitting) -> None:
        """One that this process has claimed, which nobody else can rename until it is let go."""
        sitting = live.state.opened.sitting
        self._seats[sitting], self._held[sitting] = Seat.of(live.entries), live

    def taken(self, history: HistoryFile) -> Taken:
        found = [(journal, self._seat_of(journal)) for journal in journals(history)]
        for gone in self._seats.keys() - {journal.sitting for journal, _ in found}:
            del self._seats[gone]
            self._sizes.pop(gone, None)
        return [(journal, seat) for journal, seat in found if seat]

    def _seat_of(self, journal: Journal) -> Seat | None:
        sitting = journal.sitting
        seat, held = self._seats.get(sitting), self._held.get(sitting)
        if seat and (seat.student_id or (held and not held.released)):
            return seat
        try:
            size = journal.path.stat().st_size
        except FileNotFoundError:
            return None
        if size != self._sizes.get(sitting) and (entries := journal.read()):
            seat = self._seats[sitting] = Seat.of(entries)
            self._sizes[sitting] = size
        return seat
