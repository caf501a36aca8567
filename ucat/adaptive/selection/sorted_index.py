"""The scored questions, sorted by location, and searches among them.

A question's *location* is the ability that it is matched to. A *place* is an index in this order.
"""

import math
from functools import cached_property

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import STRUCTURED_SELECTIONS, Design
from ucat.adaptive.selection.bits import Bits, first_from, has, last_up_to
from ucat.adaptive.selection.kinds import Kinds
from ucat.measurement.ability import ability_for_score
from ucat.measurement.models import Bools, Floats, Ints, Items

TIE = 1e-7  # criteria this close are equal: far above rounding error, far below what matters
EVERY_PLACE = slice(None)
_BUCKETS = 16_384
_FEW_TO_SEARCH = 400


class SortedIndex:
    """Arrays are indexed by place, except `place`, which is by position in the bank."""

    def __init__(self, arrays: BankArrays, select: str, success_rate: float | None) -> None:
        items = arrays.scored_items
        natural = _natural_location(items, select)
        if select in STRUCTURED_SELECTIONS:
            natural = arrays.model.stated.b[arrays.scored]  # as listed, whatever the model
        location = natural if success_rate is None else _ability_for(items, success_rate / 100)
        order = np.argsort(location, kind="stable")
        self.questions = arrays.scored[order]
        self.items = items.take(order)
        self.location = location[order]
        # A success rate makes every rule see each question as this much harder than it is.
        self.shift = (location - natural)[order]
        self._is_shifted = success_rate is not None
        self.topic = arrays.topic[self.questions]
        self.place = np.full(len(arrays), -1, dtype=np.intp)
        self.place[self.questions] = np.arange(len(order))
        # If so, the nearest question is the most informative.
        self.differs_only_in_difficulty = bool(
            items.steps is None
            and not items.has_guessing
            and (items.a is None or (items.a == items.a[:1]).all())
        )

        # Place p is at p + 1 here, so that a search that ran off either end is infinitely far.
        self._padded = np.concatenate([[-np.inf], self.location, [np.inf]])
        self._first_tied = np.searchsorted(self.location, self.location, "left")
        self._tied = np.searchsorted(self.location, self.location, "right") - self._first_tied
        self.has_ties = bool((self._tied > 1).any())

        self._easiest, hardest = arrays.span
        self._buckets_a_logit = _BUCKETS / (hardest - self._easiest + 1)
        buckets = self._bucket(self.location)
        self._first_in_bucket = np.searchsorted(buckets, np.arange(_BUCKETS + 1))

    @staticmethod
    def of(arrays: BankArrays, design: Design) -> "SortedIndex":
        arrays, select = arrays.under(design), design.select
        if design.guessing and select in ("band", "nearest"):
            select = "match"  # whose locations allow for the floor
        return arrays.table(
            ("sorted index", select, design.success_rate),
            lambda: SortedIndex(arrays, select, design.success_rate),
        )

    def __len__(self) -> int:
        return len(self.questions)

    @cached_property
    def kinds(self) -> Kinds:
        return Kinds(self.items, self.shift)

    @cached_property
    def steepness(self) -> Floats:
        """Its fourth power bounds the information's I″."""
        return self.items.steepness

    def information(self, theta: Floats, places: Ints | None = None) -> Floats:
        """Fisher's information as selection sees it. `theta` broadcasts against the places."""
        if places is None:
            return self.kinds.spread(self.kinds.information(theta))
        if self._is_shifted:
            theta = theta - self.shift[places]
        return self.items.take(places).information(theta)

    def around(self, aim: Floats, width: int) -> tuple[Ints, Floats]:
        """A run of places around each aim, and the distance to the nearest place outside it."""
        first = np.clip(self.place_of(aim) - width // 2, 0, len(self) - width)
        below, above = self._padded.take(first), self._padded.take(first + width + 1)
        return first[:, None] + np.arange(width), np.minimum(aim - below, above - aim)

    def place_of(self, ability: Floats) -> Ints:
        """The first place whose location is at or above each ability."""
        if len(ability) < _FEW_TO_SEARCH:
            return self.location.searchsorted(ability)
        # A table of buckets is several times quicker than a binary search, and nearly always right.
        places = self._first_in_bucket.take(self._bucket(ability))
        too_low = np.flatnonzero(self._padded.take(places + 1) < ability)
        places[too_low] = np.searchsorted(self.location, ability[too_low])
        return places

    def nearest(self, eligible: Bits, aim: Floats, skip: Ints | None = None) -> Ints:
        """Each student's eligible place nearest the aim, after the `skip` that are nearer still.

        Where no more than `skip` are eligible, the furthest.
        """
        rows, places = np.arange(len(aim)), self.place_of(aim)
        if skip is None:
            chosen = self._nearer(places - 1, places, aim)  # most often, that one is eligible
            if len(rows := np.flatnonzero(~has(eligible, rows, chosen))):
                below, above = _on_each_side(eligible, rows, places[rows])
                chosen[rows] = self._nearer(below, above, aim[rows])
            return chosen
        below, above = _on_each_side(eligible, rows, places)
        chosen = self._nearer(below, above, aim)
        for skipped in range(skip.max()):
            # Step outwards on the side that was chosen, and compare the two sides again.
            rows = np.flatnonzero(skip > skipped)
            down = rows[chosen[rows] == below[rows]]
            up = rows[chosen[rows] == above[rows]]
            below[down] = last_up_to(eligible, down, below[down] - 1)
            above[up] = first_from(eligible, up, above[up] + 1)
            further = self._nearer(below[rows], above[rows], aim[rows])
            none_left = (further < 0) | (further >= len(self))
            chosen[rows] = np.where(none_left, chosen[rows], further)
        return chosen

    def nearest_on_side(self, eligible: Bits, aim: Floats, side: Floats) -> Ints:
        """The nearest eligible place on that side of the aim, if that side has one.

        A side is −1, +1, or 0 for either. The place is −1 where there is a tie.
        """
        below, above = _on_each_side(eligible, np.arange(len(aim)), self.place_of(aim))
        under = aim - self._padded.take(below + 1)
        over = self._padded.take(above + 1, mode="clip") - aim
        goes_up = (side > 0) & (over < np.inf)
        goes_down = (side < 0) & (under < np.inf) & (over > 0)
        under[goes_up], over[goes_down] = np.inf, np.inf
        chosen = np.where(over < under, above, below)
        is_clear = np.minimum(under, over) + TIE < np.maximum(under, over)
        return np.where(is_clear & self._stands_apart.take(chosen, mode="clip"), chosen, -1)

    @cached_property
    def _stands_apart(self) -> Bools:
        gaps = np.diff(self._padded)
        apart: Bools = np.minimum(gaps[:-1], gaps[1:]) > TIE
        return apart

    def is_tied(self, places: Ints) -> Bools:
        return self._tied.take(places) > 1

    def break_ties(self, eligible: Bits, places: Ints, uniform: Floats) -> Ints:
        """Replace each of `places` by a random eligible one that has the same location."""
        rows = np.flatnonzero(self.is_tied(places))
        first, size = self._first_tied[places[rows]], self._tied[places[rows]]
        found = first_from(eligible, rows, first + (uniform[rows] * size).astype(np.intp))
        past = np.flatnonzero(found >= first + size)  # these wrap round to the start of the tie
        found[past] = first_from(eligible, rows[past], first[past])
        places[rows] = found
        return places

    def _nearer(self, below: Ints, above: Ints, aim: Floats) -> Ints:
        low = self._padded.take(below + 1)
        high = self._padded.take(above + 1, mode="clip")
        # As np.where would, which is slow when its condition is as often true as false.
        nearer: Ints = below + (above - below) * (aim - low > high - aim)
        return nearer

    def _bucket(self, ability: Floats) -> Ints:
        unrounded: Floats = (ability - self._easiest) * self._buckets_a_logit
        bucket: Ints = np.minimum(np.maximum(unrounded, 0), _BUCKETS).astype(np.intp)
        return bucket


def _on_each_side(eligible: Bits, rows: Ints, places: Ints) -> tuple[Ints, Ints]:
    """The last eligible place before each of `places`, and the first from it on."""
    return last_up_to(eligible, rows, places - 1), first_from(eligible, rows, places)


def _natural_location(items: Items, select: str) -> Floats:
    """Where a rule takes each question to be at its best, with no success rate set.

    `band` and `nearest` go by the difficulty. The others go by where information peaks, which
    with guessing is at b + ln((1 + √(1 + 8c))/2)/a (Birnbaum). Xiao's (1993) `quasi-match` puts
    the bank's mean a and c in that formula.
    """
    if select in ("band", "nearest") or not items.has_guessing:
        return items.b
    a, c = items.slope, items.guessing_chance(items.b)
    if select == "quasi-match":
        a, c = float(np.mean(a)), np.full_like(c, c.mean())
    peak: Floats = items.b + np.log((1 + np.sqrt(1 + 8 * c)) / 2) / a
    return peak


def _ability_for(items: Items, rate: float) -> Floats:
    """The ability at which each question's expected score is this share of its top score.

    That is b + logit(rate)/a for a right-or-wrong question with no guessing. Others are solved for.
    """
    if items.steps is None and not items.has_guessing:
        return items.b + math.log(rate / (1 - rate)) / items.slope
    # Guessing alone may give this rate, and then no ability does.
    lowest = np.where(items.top > 1, -np.inf, items.b - 2 / items.slope)
    return ability_for_score(items, rate * items.top.astype(float), lowest)
