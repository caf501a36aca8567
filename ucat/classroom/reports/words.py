"""Wording that several parts of a report share."""

from collections.abc import Iterable

from ucat.records import Sitting
from ucat.units import whole


def percent_text(percent: float | None) -> str:
    return "" if percent is None else f"{whole(percent)}%"


def days(sittings: Iterable[Sitting]) -> str:
    return span_of_days(f"{each.date:%Y-%m-%d}" for each in sittings if each.date)


def span_of_days(dates: Iterable[str]) -> str:
    """`2026-03-02`, or `2026-03-02 to 2026-03-04`."""
    known = sorted(set(filter(None, dates)))
    return f"{known[0]} to {known[-1]}" if len(known) > 1 else "".join(known)
