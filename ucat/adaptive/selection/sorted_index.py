"""The scored questions, sorted by the ability that each suits, and searches among them.

A *place* is an index into this order. `open_` holds the places that each student may be asked.
"""

import math
from functools import cached_property

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.selection.bits import Bits, first_from, last_up_to
from ucat.measurement.ability import solve
from ucat.measurement.models import Floats, Ints, Items

_CELLS = 16_384


class SortedIndex:
    def __init__(self, pool: BankArrays, select: str, success_rate: float | None) -> None:
        items = pool.scored_items
        best = _best_ability(items, select)
        suits = best if success_rate is None else _ability_for(items, success_rate / 100)
        order = np.argsort(suits, kind="stable")
        self.questions = pool.scored[order]
        self.items = items.take(order)
        self.suits = suits[order]
        # A success rate makes every rule see each question as this much harder than it is.
        self.shift = (suits - best)[order]
        self.topic = pool.topic[self.questions]
        self.place = np.full(len(pool), -1, dtype=np.intp)
        self.place[self.questions] = np.arange(len(order))
        self._fenced = np.concatenate([[-np.inf], self.suits, [np.inf]])
        self._first_equal = np.searchsorted(self.suits, self.suits, "left")
        self._equals = np.searchsorted(self.suits, self.suits, "right") - self._first_equal
        self._lowest, highest = pool.span
        self._cells_a_logit = _CELLS / (highest - self._lowest + 1)
        self._first_in_cell = np.searchsorted(self._cell(self.suits), np.arange(_CELLS + 1))
        self.has_ties = bool((self._equals > 1).any())

    @staticmethod
    def of(pool: BankArrays, design: Design) -> "SortedIndex":
        key = (design.select, design.success_rate)
        return pool.table(("shelf", *key), lambda: SortedIndex(pool, *key))

    def __len__(self) -> int:
        return len(self.questions)

    @cached_property
    def differs_only_in_difficulty(self) -> bool:
        """Then the nearest question is the most informative."""
        items = self.items
        return items.steps is None and not items.has_guessing and not np.ptp(items.slope)

    def place_of(self, ability: Floats) -> Ints:
        """The first place that suits this ability or a higher one."""
        # A table is several times quicker than a binary search, and nearly always enough.
        places = self._first_in_cell.take(self._cell(ability))
        short = np.flatnonzero(self._fenced.take(places + 1) < ability)
        places[short] = np.searchsorted(self.suits, ability[short])
        return places

    def nearest(self, open_: Bits, aim: Floats, rank: Ints | None = None) -> Ints:
        """Each student's open place nearest the aim, or the one `rank` further down that list.

        Where fewer are open than that, the furthest.
        """
        rows, places = np.arange(len(aim)), self.place_of(aim)
        below, above = last_up_to(open_, rows, places - 1), first_from(open_, rows, places)
        chosen = self._nearer(below, above, aim)
        if rank is None:
            return chosen
        for turn in range(rank.max()):
            rows = np.flatnonzero(rank > turn)
            down, up = rows[chosen[rows] == below[rows]], rows[chosen[rows] == above[rows]]
            below[down] = last_up_to(open_, down, below[down] - 1)
            above[up] = first_from(open_, up, above[up] + 1)
            further = self._nearer(below[rows], above[rows], aim[rows])
            chosen[rows] = np.where((further < 0) | (further >= len(self)), chosen[rows], further)
        return chosen

    def any_equal(self, open_: Bits, places: Ints, luck: Floats) -> Ints:
        """A random open place among those that suit the same ability as each of `places`."""
        rows = np.flatnonzero(self._equals[places] > 1)
        first, size = self._first_equal[places[rows]], self._equals[places[rows]]
        found = first_from(open_, rows, first + (luck[rows] * size).astype(np.intp))
        past = np.flatnonzero(found >= first + size)
        found[past] = first_from(open_, rows[past], first[past])
        places[rows] = found
        return places

    def _nearer(self, below: Ints, above: Ints, aim: Floats) -> Ints:
        low, high = self._fenced.take(below + 1), self._fenced.take(above + 1, mode="clip")
        nearer: Ints = below + (above - below) * (aim - low > high - aim)
        return nearer

    def _cell(self, ability: Floats) -> Ints:
        cell: Floats = (ability - self._lowest) * self._cells_a_logit
        index: Ints = np.minimum(np.maximum(cell, 0), _CELLS).astype(np.intp)
        return index


def _best_ability(items: Items, select: str) -> Floats:
    """Where a rule takes each question to be at its best."""
    if select in ("band", "nearest") or not items.has_guessing:
        return items.b
    chance = items.guessing_chance(items.b)
    slope = items.slope
    if select == "quasi-match":
        chance, slope = np.full_like(chance, chance.mean()), float(np.mean(slope))
    # Birnbaum: with guessing, a question tells most a little above its difficulty.
    best: Floats = items.b + np.log((1 + np.sqrt(1 + 8 * chance)) / 2) / slope
    return best


def _ability_for(items: Items, share: float) -> Floats:
    """The ability at which each question's expected score is this share of its top score."""
    if items.steps is None and not items.has_guessing:
        return items.b + math.log(share / (1 - share)) / items.slope

    def equation(theta: Floats) -> tuple[Floats, Floats]:
        expected, weight, information = items.curve(theta)
        return share * items.top - expected, information / weight

    # Guessing alone may give this share, and then no ability does.
    lowest = np.where(items.top > 1, -np.inf, items.b - 2 / items.slope)
    return solve(equation, items.b, lowest)
