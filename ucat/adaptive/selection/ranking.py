"""An index for rules that go by information: the best questions on each short stretch of ability.

It changes no choice. It says when a question is sure to be the most informative, and otherwise
gives a shortlist, with a bound on every question left off it.

On a stretch of width h, a curve is within M·h²/8 of the straight line between its ends, where M
bounds its second derivative. For information, M = ((a + |ω|)·m)⁴ does, for a top score of m.
"""

import numpy as np

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.selection.bits import Bits, has_each
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.measurement.models import Floats, Ints

TIE = 1e-7  # criteria this close are equal: far above rounding error, far below what matters
DEPTH = 144  # questions ranked on each stretch
_MOST_STRETCHES = 4096
_FEWEST_STRETCHES = 256  # in a large bank, where each is costly
_CELLS = 2_000_000  # stretches × questions, between those limits
_CELLS_AT_A_TIME = 30_000
_MARGIN = 1.5  # logits past all but the outermost 1% of the questions
_USUAL_LENGTH = 20
_UNBOUNDED = 1e100  # not infinity, so that it can be given a weight of 0


class Ranking:
    """Arrays are stretches × ranks. The outermost stretches run to infinity, and are unsure."""

    def __init__(self, index: SortedIndex, most_information: float) -> None:
        stretches = _stretches(index)
        low, high = np.quantile(index.location, [0.01, 0.99]) + np.array([-_MARGIN, _MARGIN])
        edges, self._width = np.linspace(low, high, stretches + 1, retstep=True)
        self._low = low - self._width
        self._slack = (4 * most_information * self._width) ** 2 / 8

        depth = min(DEPTH, len(index))
        self.places = np.tile(np.arange(depth), (stretches + 2, 1))
        # No question at this rank or after it is more informative. A last column has the unranked.
        self.ceiling = np.full((stretches + 2, depth + 1), _UNBOUNDED)
        # Whether a question beats all those after it, on the whole stretch.
        self._beats_later = np.zeros((stretches + 2, depth), dtype=bool)
        at_a_time = max(_CELLS_AT_A_TIME // len(index), 4)
        for first in range(0, stretches, at_a_time):
            information = index.information(edges[first : first + at_a_time + 1, None])
            self._rank(slice(first + 1, first + len(information)), information)

    @staticmethod
    def of(arrays: BankArrays, index: SortedIndex, students: int) -> "Ranking | None":
        """None for so few students that weighing the whole bank is quicker than ranking it."""
        if students * _USUAL_LENGTH < _stretches(index):
            return None
        return arrays.table(("ranking", index), lambda: Ranking(index, arrays.most_information))

    def stretch(self, ability: Floats) -> Ints:
        unrounded = (ability - self._low) / self._width
        stretch: Ints = np.minimum(np.maximum(unrounded, 0), len(self.places) - 1).astype(np.intp)
        return stretch

    def sure_best(self, eligible: Bits, ability: Floats, depth: int) -> Ints:
        """Each student's most informative eligible place, or −1 if `depth` ranks leave a doubt."""
        stretch = self.stretch(ability)
        is_eligible = has_each(eligible, self.places[:, :depth].take(stretch, axis=0))
        rank = is_eligible.argmax(axis=1)
        cells = stretch * self.places.shape[1] + rank
        sure = self._beats_later.take(cells) & (is_eligible[:, 0] | (rank > 0))
        return np.where(sure, self.places.take(cells), NONE)

    def _rank(self, stretches: slice, at_edges: Floats) -> None:
        """From the information at these stretches' edges × places."""
        depth = self.places.shape[1]
        highest = np.maximum(at_edges[:-1], at_edges[1:])
        # A place past the bank's end, with no information, stands in when none is unranked.
        highest = np.pad(highest, ((0, 0), (0, 1)), constant_values=-1)
        rows = np.arange(len(highest))[:, None]
        best = np.argpartition(-highest, depth, axis=1)[:, : depth + 1]
        best = best[rows, np.argsort(-highest[rows, best], axis=1)]
        places, ceiling = best[:, :depth], highest[rows, best]

        beats_later = np.ones(places.shape, dtype=bool)
        for at_edge in (at_edges[:-1], at_edges[1:]):
            information = np.hstack([at_edge[rows, places], ceiling[:, -1:]])
            later = np.maximum.accumulate(information[:, :0:-1], axis=1)[:, ::-1]
            beats_later &= information[:, :-1] > later + 2 * self._slack + TIE
        self.places[stretches] = places
        self.ceiling[stretches] = ceiling + self._slack
        self._beats_later[stretches] = beats_later


def _stretches(index: SortedIndex) -> int:
    return min(max(_CELLS // len(index), _FEWEST_STRETCHES), _MOST_STRETCHES)
