"""Along the scale: the map of students against questions, and the bank's precision."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.measurement.ability import standard_error
from ucat.units import span_to_units, to_logits, to_units, wholes

_WIDTHS = (2, 5, 10, 20, 50, 100, 200, 500)
_MARGIN = 30  # units each side of the centre that precision always covers


class MapBand(NamedTuple):
    """A row of the map: from `low` up to, but not including, `low + width`."""

    low: int
    width: int
    students: int
    questions: int


@dataclass(frozen=True)
class Precision:
    """Standard errors in units, at each of `levels`."""

    levels: list[float]
    length: int
    best: list[float]  # of the `length` most informative questions there
    whole_bank: list[float]


def item_map(arrays: BankArrays, abilities: Sequence[float], most: int) -> list[MapBand]:
    """The highest level first, in at most `most` rows."""
    difficulties = to_units(arrays.model.stated.b[arrays.scored])
    levels = wholes(np.concatenate([abilities, difficulties])).astype(int)
    if not len(levels):
        return []
    low, high = int(levels.min()), int(levels.max())
    fitting = (width for width in _WIDTHS if high // width - low // width < most)
    width = next(fitting, high - low)
    students = Counter((levels[: len(abilities)] // width).tolist())
    questions = Counter((levels[len(abilities) :] // width).tolist())
    return [
        MapBand(low=row * width, width=width, students=students[row], questions=questions[row])
        for row in range(high // width, low // width - 1, -1)
    ]


def precision(arrays: BankArrays, abilities: Sequence[float], length: int) -> Precision | None:
    """Over the levels where nearly all students are, or are expected."""
    if not len(arrays.scored):
        return None
    centre = to_units(arrays.centre)
    low, high = np.quantile([*abilities, centre], [0.01, 0.99])
    low, high = min(low, centre - _MARGIN), max(high, centre + _MARGIN)
    step = 5 * math.ceil((high - low) / 100)
    levels = [float(n * step) for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
    information = np.sort(arrays.scored_items.information(to_logits(np.array(levels))[:, None]))
    length = min(length, len(arrays.scored))
    best, whole_bank = (
        span_to_units(standard_error(part.sum(axis=1))).tolist()
        for part in (information[:, -length:], information)
    )
    return Precision(levels=levels, length=length, best=best, whole_bank=whole_bank)
