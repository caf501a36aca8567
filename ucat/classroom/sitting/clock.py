"""The time, which is passed in so that tests can set it, and the time that a sitting has used."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Clock:
    seconds: Callable[[], float] = time.monotonic
    now: Callable[[], datetime] = lambda: datetime.now().astimezone()


class Stopwatch:
    """It stands still at first."""

    def __init__(self, clock: Clock, seconds: float) -> None:
        self._clock, self._seconds_before = clock, seconds
        self._running_since: float | None = None

    @property
    def is_running(self) -> bool:
        return self._running_since is not None

    @property
    def seconds(self) -> float:
        if self._running_since is None:
            return self._seconds_before
        return self._seconds_before + (self._clock.seconds() - self._running_since)

    def set(self, seconds: float, *, running: bool) -> None:
        self._seconds_before = seconds
        self._running_since = self._clock.seconds() if running else None
