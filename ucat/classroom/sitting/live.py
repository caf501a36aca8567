"""A student's sitting, from the name to the history, with every step in the journal first."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from ucat.classroom.course.course import Course
from ucat.classroom.sitting.off_test import off_test
from ucat.classroom.sitting.state import SittingState
from ucat.files import disk
from ucat.files.history.blocks import format_sitting
from ucat.files.history.journal import Event, Journal, pack_question
from ucat.records import Ended

_NOTE_TIME_EVERY = 5.0  # seconds: the most that a crash gives back under a time limit


@dataclass(frozen=True)
class Clock:
    seconds: Callable[[], float] = time.monotonic
    now: Callable[[], datetime] = lambda: datetime.now().astimezone()


class LiveSitting:
    """Owns a claimed journal. A step whose write fails raises OSError, and didn't happen."""

    def __init__(self, course: Course, journal: Journal, events: list[Event], clock: Clock) -> None:
        self.course, self._journal, self._events, self._clock = course, journal, events, clock
        self.resumed = "next" in events[0]
        self.state = SittingState(course.bank, events)
        self._since: float | None = None  # the clock at the last event, while time runs
        answered = [event["used"] for event in events if "choice" in event or "reviewed" in event]
        self._asked_at: float = answered[-1] if answered else 0.0

    @property
    def used(self) -> float:
        running = 0 if self._since is None else self._clock.seconds() - self._since
        return self.state.used + running

    @property
    def seconds_left(self) -> float | None:
        limit = self.state.opening["limit"]
        return None if limit is None else max(limit - self.used, 0)

    @property
    def signs(self) -> list[str]:
        """Off-test behaviour for which the design wants a supervisor to look first."""
        state = self.state
        if not state.rules.pause_off_test or state.question is None:
            return []
        sitting, start = state.record(), state.cleared
        since = replace(sitting, answers=sitting.answers[start:], seconds=sitting.seconds[start:])
        return off_test(since, state.bank)

    def run_clock(self) -> None:
        if self._since is None:
            self._since = self._clock.seconds()

    def hold_clock(self) -> None:
        self.state.used, self._since = self.used, None

    def note_time(self) -> None:
        """Call now and then, so that a resumed sitting knows how much time was left."""
        if self.seconds_left is not None and self.used - self.state.used >= _NOTE_TIME_EVERY:
            with suppress(OSError):  # the next answer will report it
                self._do({})

    def prepare(self) -> None:
        self.state.engine.prepare()

    def answer(self, choice: int) -> None:
        question, seconds = self.state.question, round(self.used - self._asked_at, 1)
        assert question and 1 <= choice <= len(question.options)
        asked = {"question": pack_question(question), "role": self.state.role}
        self._do({"choice": choice, "seconds": seconds, **asked})
        self._asked_at = self.state.used

    def change(self, index: int, choice: int) -> None:
        assert self.state.reviewing
        self._do({"change": self.state.given[index].question.id, "to": choice})

    def end_review(self) -> None:
        self._do({"reviewed": True})
        self._asked_at = self.state.used

    def clear_suspicion(self) -> None:
        self._do({"cleared": len(self.state.given)})

    def rename(self, name: str) -> None:
        self._do({"name": name})

    def stop(self, reason: Ended) -> None:
        if not self.state.finished:
            self._do({"stop": reason})

    def file(self, wait: float = disk.LOCK_WAIT) -> None:
        """Move a finished sitting to the history. If this fails, a later start does it."""
        sitting, history = self.state.record(), self.course.history
        with history.locked(wait):
            # After a crash, the block may be there already.
            if not (any("filing" in event for event in self._events) and history.holds(sitting.id)):
                self._do({"filing": True})
                history.append(format_sitting(sitting, self.course.bank))
            with suppress(OSError):  # a read-only folder: the sitting is recorded all the same
                self._journal.delete()
        self.release()

    def discard(self) -> None:
        self._journal.delete()
        self.release()

    def release(self) -> None:
        self._journal.release()

    def _do(self, event: Event) -> None:
        event |= {"event": self._events[-1]["event"] + 1, "used": round(self.used, 3)}
        used, running = self.state.used, self._since is not None
        self.state.apply(event)
        try:
            self._journal.add(event)
        except OSError:
            self.state = SittingState(self.course.bank, self._events)
            self.state.used = used
            raise
        self._events.append(event)
        self._since = self._clock.seconds() if running else None
