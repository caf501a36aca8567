"""Wording that several parts of a report share."""

from collections.abc import Sequence

from ucat.text import shorten

_MOST = 8  # names in one line


def listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST:,} more" if len(items) > _MOST else ""
    return ", ".join(shorten(str(item), 30) for item in items[:_MOST]) + more
