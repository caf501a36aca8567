"""Whose each unfinished sitting is, so that signing in reads only the student's own journal."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from ucat.classroom.sitting.live import LiveSitting
from ucat.files.history.events import Entry, Opened, Renamed, opening_of
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal, journals


@dataclass(frozen=True, kw_only=True)
class Seat:
    student_id: str
    name: str
    test: str

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Seat":
        opened = opening_of(entries)
        named = (each.event for each in reversed(entries))
        name = next(event.name for event in named if isinstance(event, Opened | Renamed))
        return cls(student_id=opened.student, name=name, test=opened.test)


class Seats:
    def __init__(self) -> None:
        self._seats: dict[str, Seat] = {}  # by the sitting's identifier
        self._sizes: dict[str, int] = {}  # of the journals that could be renamed, when last read
        self._held: WeakValueDictionary[str, LiveSitting] = WeakValueDictionary()

    def note(self, live: LiveSitting) -> None:
        """One that this process has claimed, which nobody else can rename until it is let go."""
        opened = live.state.opened
        seat = Seat(student_id=opened.student, name=live.state.name, test=opened.test)
        self._seats[opened.sitting], self._held[opened.sitting] = seat, live

    def taken(self, history: HistoryFile) -> list[tuple[Journal, Seat]]:
        found = [(journal, self._seat_of(journal)) for journal in journals(history)]
        for gone in self._seats.keys() - {journal.path.stem for journal, _ in found}:
            del self._seats[gone]
            self._sizes.pop(gone, None)
        return [(journal, seat) for journal, seat in found if seat]

    def _seat_of(self, journal: Journal) -> Seat | None:
        sitting = journal.path.stem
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
