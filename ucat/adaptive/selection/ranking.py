"""Indexes for rules that go by information: bounds on it, for each short stretch of ability.

They change no choice. On a stretch of width h, a curve is within M·h²/8 of the straight line
between its ends, where M bounds its second derivative: see `SortedIndex.steepness`.
"""

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.selection.bits import Bits, Lists, has
from ucat.adaptive.selection.sorted_index import TIE, SortedIndex
from ucat.measurement.models import Floats, Ints

Ceilings = NDArray[np.float32]  # upper bounds, all above 0
FEWEST_STUDENTS = 200  # for fewer, weighing the whole bank is quicker than any table of it
_STRETCHES = 512, 1024, 2048, 4096  # of a ranking
_STUDENTS_A_STRETCH = 6  # it takes so many to pay for one
_REGIONS = 32  # of stretches that are ranked together
_MOST_CELLS = 1_000_000  # stretches × places in a table of the whole bank
_FEWEST_IN_TABLE, _MOST_IN_TABLE = 64, 1024  # stretches
_CELLS_AT_A_TIME = 30_000
_MARGIN = 1.5  # logits past all but the outermost 1% of the questions
_UNBOUNDED = 1e30  # not infinity, so that it can be given a weight of 0
_ROUNDING = 1e-6  # several times a float32's, as a share


class Stretches:
    """Equal ones over the bank, and before and after those, two that run to infinity."""

    def __init__(self, index: SortedIndex, count: int) -> None:
        tail = len(index) // 100
        low, high = index.location[tail] - _MARGIN, index.location[-1 - tail] + _MARGIN
        self.edges, self._width = np.linspace(low, high, count + 1, retstep=True)
        self._low = low - self._width
        self.slack: Floats = index.steepness**4 * self._width**2 / 8  # for each place

    def __len__(self) -> int:
        return len(self.edges) + 1

    def of(self, ability: Floats) -> Ints:
        unrounded = (ability - self._low) / self._width
        stretch: Ints = np.minimum(np.maximum(unrounded, 0), len(self.edges)).astype(np.intp)
        return stretch


class InformationTable:
    """A ceiling on the information at every place."""

    def __init__(self, index: SortedIndex) -> None:
        stretches = min(_MOST_CELLS // len(index), _MOST_IN_TABLE)
        self._index, self._stretches = index, Stretches(index, stretches)
        edges, slack = self._stretches.edges, self._stretches.slack
        self._ceiling = np.zeros((len(self._stretches), len(index)), dtype=np.float32)
        at_a_time = max(_CELLS_AT_A_TIME // len(index), 4)
        for first in range(0, stretches, at_a_time):
            at_edges = index.information(edges[first : first + at_a_time + 1, None])
            self._ceiling[first + 1 : first + len(at_edges)] = _ceilings(at_edges, slack)

    @staticmethod
    def suits(index: SortedIndex, students: int) -> bool:
        return students >= FEWEST_STUDENTS and len(index) * _FEWEST_IN_TABLE <= _MOST_CELLS

    @staticmethod
    def of(arrays: BankArrays, index: SortedIndex) -> "InformationTable":
        return arrays.table(("ceilings", index), lambda: InformationTable(index))

    def ceilings(self, ability: Floats) -> Ceilings:
        """Students × places."""
        stretch = self._stretches.of(ability)
        ceilings = self._ceiling.take(stretch, axis=0)
        if len(far := np.flatnonzero(stretch % (len(self._stretches) - 1) == 0)):  # the outermost
            ceilings[far] = as_ceilings(self._index.information(ability[far, None]))
        return ceilings


class Ranking:
    """The best questions on each stretch. Arrays are stretches × ranks.

    It says when a question is sure to be the most informative, and otherwise gives a shortlist,
    with a bound on every question left off it.
    """

    def __init__(self, index: SortedIndex, *, stretches: int, depth: int) -> None:
        self.stretches = Stretches(index, stretches)
        self.depth = depth = min(depth, len(index))
        count = len(self.stretches)
        self.places = np.tile(np.arange(depth, dtype=np.int32), (count, 1))
        # No question at this rank or after it is more informative. A last column has the unranked.
        self.ceiling = np.full((count, depth + 1), _UNBOUNDED, dtype=np.float32)
        # Whether a question beats all those after it, on the whole stretch.
        self._beats_later = np.zeros((count, depth), dtype=bool)
        each = stretches // _REGIONS
        for first in range(0, stretches, each):
            edges = self.stretches.edges[first : first + each + 1, None]
            places = self._hopefuls(index, edges)
            self._rank(slice(first + 1, first + each + 1), places, index.information(edges, places))
        self._lists = Lists(self.places)

    @staticmethod
    def of(arrays: BankArrays, index: SortedIndex, students: int, depth: int) -> "Ranking | None":
        """None for few students, or where the best questions would all be alike."""
        if students < FEWEST_STUDENTS or index.kinds.usual_size > depth / 2:
            return None
        paid_for = (each for each in _STRETCHES if each * _STUDENTS_A_STRETCH <= students)
        stretches = max(paid_for, default=_STRETCHES[0])
        return arrays.table(
            ("ranking", index, stretches, depth),
            lambda: Ranking(index, stretches=stretches, depth=depth),
        )

    def sure_best(self, eligible: Bits, ability: Floats, depth: int) -> Ints:
        """Each student's most informative eligible place, or −1 if `depth` ranks leave a doubt."""
        stretch = self.stretches.of(ability)
        rank = self._lists.first_member(eligible, stretch, depth)
        cells = stretch * self.depth + rank
        best = self.places.take(cells).astype(np.intp)
        # With none of them eligible, the rank is 0.
        sure = self._beats_later.take(cells) & has(eligible, np.arange(len(best)), best)
        return np.where(sure, best, NONE)

    def _hopefuls(self, index: SortedIndex, edges: Floats) -> Ints:
        """All places but those that `depth` + 1 others beat on the whole of this region."""
        if self.depth == len(index):
            return np.arange(len(index))
        low, high = index.information(edges[[0, -1]])
        slack = self.stretches.slack * (len(edges) - 1) ** 2
        floor = np.partition(np.minimum(low, high) - slack, -self.depth - 1)[-self.depth - 1]
        return np.flatnonzero(np.maximum(low, high) + slack >= floor)

    def _rank(self, stretches: slice, places: Ints, at_edges: Floats) -> None:
        """From the information at these stretches' edges × these places."""
        slack = self.stretches.slack[places]
        # A place past the last, with no information, stands in when none is unranked.
        highest = np.pad(_ceilings(at_edges, slack), ((0, 0), (0, 1)))
        best = np.argsort(-highest, axis=1)[:, : self.depth + 1]
        ceiling = np.take_along_axis(highest, best, axis=1)
        best = best[:, :-1]

        beats_later = np.ones(best.shape, dtype=bool)
        cells, slack = best + len(places) * np.arange(len(best))[:, None], slack[best]
        for at_edge in (at_edges[:-1], at_edges[1:]):
            information = at_edge.take(cells)
            rivals = np.hstack([(information + slack)[:, 1:], ceiling[:, -1:]])
            later = np.maximum.accumulate(rivals[:, ::-1], axis=1)[:, ::-1]
            beats_later &= information - slack > later + TIE
        self.places[stretches] = places[best]
        self.ceiling[stretches] = ceiling
        self._beats_later[stretches] = beats_later


def as_ceilings(values: Floats) -> Ceilings:
    """Raised just enough to stay above them in float32."""
    return ((values + TIE) * (1 + _ROUNDING)).astype(np.float32)


def _ceilings(at_edges: Floats, slack: Floats) -> Ceilings:
    """Stretches × places, from edges × places."""
    return as_ceilings(np.maximum(at_edges[:-1], at_edges[1:]) + slack)
