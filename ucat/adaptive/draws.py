"""Random numbers that depend only on a student's seed, the step and the purpose.

No generator's state is shared, so a student draws the same alone, in any batch, or on resuming.
Each number is a counter put through SplitMix64's mixing function (Steele, Lea and Flood, 2014).
Stored seeds rely on every constant here, the values of `DrawnFor` too.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Floats, Ints

Seeds = Sequence[int] | NDArray[np.integer]
_GAMMA = np.uint64(0x9E3779B97F4A7C15)  # SplitMix64's increment: 2⁶⁴ over the golden ratio
_MULTIPLIERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_CELLS = 24_000  # drawn at a time, to stay in the cache
_COUNTERS_A_STEP = 16  # room for this many purposes


class DrawnFor(IntEnum):
    START = 0  # the first estimate
    PICK = 1  # one of a band, or of the best few
    TIE = 2
    PROGRESSIVE = 3  # that rule's random part
    EXPOSURE = 4
    PRETEST_SLOT = 5
    PRETEST = 6
    ANSWER = 7  # a simulated student's


class Draws:
    def __init__(self, seeds: Seeds) -> None:
        if not isinstance(seeds, np.ndarray):
            seeds = np.array([int(seed) % 2**64 for seed in seeds], dtype=np.uint64)
        self._streams = _mix(seeds.astype(np.uint64) + _GAMMA)

    def __len__(self) -> int:
        return len(self._streams)

    def uniform(self, rows: Ints, step: Ints | int, purpose: DrawnFor) -> Floats:
        """One number in [0, 1) for each of these students."""
        return _fraction(self._bits(rows, step, purpose))

    def per_question(
        self,
        rows: Ints,
        step: Ints | int,
        purpose: DrawnFor,
        questions: Ints,
        students: Ints | None = None,
    ) -> Floats:
        """Students × questions of numbers in [0, 1). Each student may have a row of questions.

        With `students`, which are indices in `rows`, one number for each student and question.
        """
        bits = self._bits(rows, step, purpose)
        bits = bits[:, None] if students is None else bits.take(students)
        return _fraction(_mix(bits + questions.astype(np.uint64) * _GAMMA))

    def ceilings(
        self, rows: Ints, step: Ints | int, purpose: DrawnFor, questions: Ints
    ) -> NDArray[np.float32]:
        """`per_question`, for less work: each is above its number by 2⁻¹⁶ to 2⁻¹⁵."""
        starts, offsets = self._bits(rows, step, purpose)[:, None], questions.view(np.uint64)
        ceilings = np.empty((len(rows), questions.shape[-1]), dtype=np.float32)
        size = _CELLS // questions.shape[-1] + 1
        for first in range(0, len(rows), size):
            some = slice(first, first + size)
            theirs = offsets if offsets.ndim == 1 else offsets[some]
            # The rest of the mixing leaves the top bits as they are.
            bits = _stir(starts[some] + theirs * _GAMMA)
            bits >>= 48
            ceilings[some] = bits.astype(np.uint16)
        ceilings += 2
        ceilings *= 2.0**-16
        return ceilings

    def _bits(self, rows: Ints, step: Ints | int, purpose: DrawnFor) -> NDArray[np.uint64]:
        counter = np.array(step * _COUNTERS_A_STEP + (purpose + 1), dtype=np.uint64, ndmin=1)
        return _mix(self._streams.take(rows) + counter * _GAMMA)


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Works in place."""
    bits = _stir(bits)
    bits ^= bits >> 31
    return bits


def _stir(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    bits ^= bits >> 30
    bits *= _MULTIPLIERS[0]
    bits ^= bits >> 27
    bits *= _MULTIPLIERS[1]
    return bits


def _fraction(bits: NDArray[np.uint64]) -> Floats:
    """The top 53 bits, which is all that a float holds, as a share of 2⁵³."""
    return np.multiply((bits >> 11).view(np.int64), 2.0**-53, dtype=np.float64)
