"""A sitting and its claimed journal, kept alike until it moves to the history."""

from contextlib import suppress
from threading import Thread

from ucat.classroom.course.course import Course
from ucat.classroom.sitting import orders
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.clock import Clock, Stopwatch
from ucat.classroom.sitting.state import SittingState
from ucat.errors import UcatError
from ucat.files import disk
from ucat.files.history import events
from ucat.files.history.blocks import format_sitting
from ucat.files.history.events import Entry, Event
from ucat.files.history.journal import Journal


class JournalledSitting:
    """Whatever can't be written raises OSError, and didn't happen. `live` adds the steps.

    `origin` is a new sitting's opening, which starts the journal, or the journal's entries so far.
    """

    def __init__(
        self,
        course: Course,
        journal: Journal,
        bank: BankState,
        origin: events.Opened | list[Entry],
        clock: Clock,
    ) -> None:
        self._course, self._journal, self._bank, self._clock = course, journal, bank, clock
        self.released = False
        self.resumed = isinstance(origin, list)
        if isinstance(origin, list):
            self.state, self._entries = SittingState.replayed(bank, origin), origin
        else:
            self.state = SittingState(bank, origin)
            self._entries = [Entry(number=0, seconds_used=0, event=origin, next=self.state.next)]
            journal.start(self._entries[0])
        self._stopwatch = Stopwatch(clock, self.state.seconds_used)

    @property
    def seconds_left(self) -> float | None:
        allowed = self.state.seconds_allowed
        return None if allowed is None else allowed - self._seconds_used

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Those that are on the disk. Any thread may ask."""
        return tuple(self._entries)

    def note_return(self, device: str = "") -> None:
        self._record(events.Resumed(date=self._clock.now(), device=device))

    def add_time(self, seconds: float) -> None:
        self._record(events.TimeAdded(seconds=seconds))

    def rename(self, name: str) -> None:
        self._record(events.Renamed(name=name))
        self._journal.enter_in_seal()

    def file(self, wait: float = disk.LOCK_WAIT) -> None:
        """Move a finished sitting to the history. If this fails, a later start does it."""
        sitting, history = self.state.record(), self._course.history
        with history.locked(wait):
            if not (self.state.maybe_filed and history.holds(sitting.id)):
                self._record(events.Filing())
                history.append(format_sitting(sitting, self._course.bank))
            with suppress(OSError):  # a read-only folder: the sitting is recorded all the same
                self._journal.delete()
        self.release()

    def file_without_waiting(self) -> None:
        """If the history is busy, a thread waits for it. Either way the journal is let go."""
        try:
            self.file(wait=0)
        except disk.Busy:
            Thread(target=self._file_when_free).start()
        except (UcatError, OSError):
            self.release()
            raise

    def discard(self) -> None:
        self._journal.delete()
        self.release()

    def release(self) -> None:
        self.released = True
        if not self._journal.path.exists():
            with suppress(OSError):
                orders.path_of(self._course.history, self.state.opened.sitting).unlink()
        self._journal.release()

    def _file_when_free(self) -> None:
        with suppress(UcatError, OSError):  # the journal keeps it for the next start
            self.file()
        self.release()

    def _record(self, event: Event) -> None:
        used, now = self._seconds_used, self._clock.now().replace(microsecond=0)
        self.state.play(event, used, now)
        number = self._entries[-1].number + 1
        entry = Entry(number=number, seconds_used=used, date=now, event=event, next=self.state.next)
        try:
            self._journal.add(entry)
        except (UcatError, OSError):
            self.state = SittingState.replayed(self._bank, self._entries)
            raise
        self._entries.append(entry)
        # A slow disk costs the student no time.
        self._stopwatch.set(used, running=self._stopwatch.is_running)

    @property
    def _seconds_used(self) -> float:
        """Never more than is allowed, however late anyone looks."""
        used, allowed = self._stopwatch.seconds, self.state.seconds_allowed
        return used if allowed is None else min(used, allowed)
