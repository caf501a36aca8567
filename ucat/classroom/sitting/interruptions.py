"""The breaks in a sitting, as its journal shows them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from ucat.files.history import events
from ucat.files.history.events import Event
from ucat.records import Interruption
from ucat.text import count

_RESUMED, _PAUSED, _DAMAGED = "resumed", "paused by the supervisor", "journal damaged"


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
                what = f"{_DAMAGED}, {entries} lost" if lost else _DAMAGED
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


def in_brief(breaks: Sequence[Interruption]) -> str:
    """Goes on from the student's name. Empty if there were only the supervisor's own pauses."""
    said = []
    if resumed := [each for each in breaks if each.kind == _RESUMED]:
        times = "once" if len(resumed) == 1 else f"{len(resumed)} times"
        away = _duration(sum(each.seconds for each in resumed))
        said.append(f"was interrupted {times}, for up to {away}")
    if any(each.kind.startswith(_DAMAGED) for each in breaks):
        said.append("may have had answers removed from the record")
    return ", and ".join(said)


def in_full(each: Interruption) -> str:
    how_long = f" ({_duration(each.seconds)})" if each.seconds else ""
    return f"At {each.when:%H:%M}, question {each.question_number}: {each.kind}{how_long}."


def _duration(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return count(max(round(seconds), 1), "second")


def _seconds(start: datetime, end: datetime) -> float:
    """Whole ones, as the journal keeps dates. Two PCs' clocks may differ."""
    return float(max(int(end.timestamp()) - int(start.timestamp()), 0))
