"""What was sat on this bank but recorded in another history, with `--history`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.classroom.sitting.seats import Seats, Taken
from ucat.classroom.sitting.sign_in import Sitter
from ucat.errors import UcatError
from ucat.files.history.index import Index, read_index
from ucat.records import QuestionId
from ucat.text import name_key


class Elsewhere:
    """One thread may use it at a time."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._seats: dict[Path, Seats] = {}
        self._indexes: dict[Path, Index] = {}

    def attempts(self, sitter: Sitter, test: str) -> set[str]:
        """The sittings' identifiers, so that one that was merged in counts once."""
        found: set[str] = set()
        for seats, index in self._read():
            found |= index.sat_by(ids=sitter.ids, names=sitter.names).sittings_of(test)
            found |= {
                journal.sitting
                for journal, seat in seats
                if name_key(seat.test) == name_key(test) and sitter.sat(seat.student_id, seat.name)
            }
        return found

    def keys_shown(self) -> set[QuestionId]:
        found: set[QuestionId] = set()
        for seats, index in self._read():
            found.update(index.keys_shown, *(seat.keys_shown for _, seat in seats))
        return found

    def _read(self) -> Iterator[tuple[Taken, Index]]:
        """One that is lost or spoilt mustn't stop the class, who are recorded in this one."""
        for history in histories.others(self._course):
            with suppress(UcatError, OSError):
                # The journals first: a sitting that is filed meanwhile is then in one or both.
                seats = self._seats.setdefault(history.path, Seats()).taken(history)
                index = read_index(history, self._indexes.get(history.path))
                self._indexes[history.path] = index
                yield seats, index
