"""The breaks in a sitting, as its journal shows them."""

from dataclasses import replace
from datetime import datetime, timedelta

from ucat.files.history import events
from ucat.files.history.events import Event
from ucat.records import Interruption

_RESUMED, _PAUSED = "resumed", "paused by the supervisor"


class Interruptions:
    """A break runs from the last entry before it, since a killed program notes nothing."""

    def __init__(self, began: datetime) -> None:
        self.found: list[Interruption] = []
        self._began = self._last_seen = began
        self._pause: int | None = None  # the index of one that isn't over

    def play(self, event: Event, date: datetime | None, *, used: float, answers: int) -> None:
        """`date` is None in 1.0.0's journals, where the time used stands in for it."""
        now = date or self._began + timedelta(seconds=used)
        match event:
            case events.Resumed(date=returned):
                self._add(_RESUMED, self._last_seen, returned, answers)
            case events.Mended(lost=lost):
                entries = "1 entry" if lost == 1 else f"{lost} entries"
                what = f"journal damaged, {entries} lost" if lost else "journal damaged"
                self._add(what, now, now, answers)
                return  # the supervisor's doing, which doesn't end the student's absence
            case events.Renamed():
                return
            case events.Paused() if self._pause is None:
                self._pause = len(self.found)
                self._add(_PAUSED, now, now, answers)
            case events.Cleared() | events.Stopped() if self._pause is not None:
                paused = self.found[self._pause]
                self.found[self._pause] = replace(paused, seconds=_seconds(paused.when, now))
                self._pause = None
        self._last_seen = now

    def _add(self, kind: str, start: datetime, end: datetime, answers: int) -> None:
        self.found.append(
            Interruption(
                when=start.replace(microsecond=0),
                question_number=answers + 1,
                seconds=_seconds(start, end),
                kind=kind,
            )
        )


def _seconds(start: datetime, end: datetime) -> float:
    """Whole ones, as the journal keeps dates. Two PCs' clocks may differ."""
    return float(max(int(end.timestamp()) - int(start.timestamp()), 0))
