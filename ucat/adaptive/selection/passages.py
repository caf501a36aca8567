"""Once a passage is chosen, a few of its questions follow together, and it never comes back."""

import numpy as np

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import longest
from ucat.adaptive.selection.bits import Bits, is_empty, narrow, pack
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.measurement.models import Bools, Ints

_FEW = 3
_USUAL_LENGTH = 25  # questions that a test which stops on precision should have to hand


def run_length(arrays: BankArrays, design: Design) -> int:
    """A few, or as many more as it takes for a bank of few passages to fill the test."""
    passage = arrays.passage[arrays.scored]
    sizes = np.bincount(passage[passage != NONE])
    needed = design.length or max(design.min_length, min(longest(design, arrays), _USUAL_LENGTH))
    needed = min(needed, len(passage)) - int(np.count_nonzero(passage == NONE))
    most = _FEW
    while np.minimum(sizes, most).sum() < needed:
        most += 1
    return most


class PassageRuns:
    """Which passage each student is reading, and how many of its questions they have had."""

    def __init__(
        self, arrays: BankArrays, design: Design, index: SortedIndex, students: int
    ) -> None:
        self._passage_of = arrays.passage
        self._at_place = arrays.passage[index.questions]
        self._most = run_length(arrays, design)
        self._reading = np.full(students, NONE)
        self._asked = np.zeros(students, dtype=np.intp)

    def is_reading(self, rows: Ints) -> Bools:
        reading: Bools = self._reading[rows] != NONE
        return reading

    def keep_to_passage(self, rows: Ints, eligible: Bits, *, avoid_others: bool = False) -> Bits:
        """With `avoid_others`, a student who is reading none gets a question that needs none."""
        kept = narrow(eligible, self._places_on(self._reading[rows]))
        return kept if avoid_others else np.where(self.is_reading(rows)[:, None], kept, eligible)

    def note_answered(self, rows: Ints, questions: Ints, unasked: Bits) -> None:
        """A passage that is over takes the rest of its questions out of `unasked`."""
        passage = self._passage_of[questions]
        self._close(rows[self._reading[rows] != passage], unasked)
        self._reading[rows] = passage
        rows = rows[passage != NONE]
        self._asked[rows] += 1
        none_left = is_empty(unasked[rows] & self._places_on(self._reading[rows]))
        self._close(rows[none_left | (self._asked[rows] >= self._most)], unasked)

    def _close(self, rows: Ints, unasked: Bits) -> None:
        rows = rows[self.is_reading(rows)]
        unasked[rows, 1:-1] &= ~self._places_on(self._reading[rows])[:, 1:-1]  # not the sentinels
        self._reading[rows], self._asked[rows] = NONE, 0

    def _places_on(self, passages: Ints) -> Bits:
        distinct, which = np.unique(passages, return_inverse=True)
        places: Bits = pack(self._at_place == distinct[:, None])[which]
        return places
