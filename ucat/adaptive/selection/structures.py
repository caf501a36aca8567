"""The structured designs, where the answers lead through a fixed arrangement of the bank.

They are as Xiao (1993, pages 3 to 5) and Linacre (2000, section 1) describe them. Each only sets
the aim, from the scored answers so far and the listed difficulties. So it keeps nothing that a
review or a resume must mend, and topics, passages and the exposure cap apply as in any design.
"""

from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import AnswerLog
from ucat.adaptive.lengths import longest
from ucat.adaptive.own_scores import PASSES_A_SET
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.selection.turn import Turn
from ucat.measurement.models import Bools, Floats, Ints
from ucat.units import span_to_logits


class Trail:
    """Some students' scored answers. Arrays have an entry an answer, grouped by student."""

    def __init__(self, log: AnswerLog, rows: Ints) -> None:
        student, questions, scores = log.scored_answers(rows)
        order = np.argsort(student, kind="stable")
        self.length = log.length[rows]  # this one has an entry a student
        self.student = student[order]
        self.number = np.arange(len(order)) - (self.length.cumsum() - self.length)[self.student]
        self.success: Floats = (scores / log.arrays.top[questions])[order]  # from 0 to 1
        self.difficulty = log.arrays.model.stated.b[questions[order]]

    def total(self, values: Floats | Bools) -> Floats:
        """Each student's sum."""
        return np.bincount(self.student, values, len(self.length)).astype(float)

    def set_means(self, values: Floats, which: Ints, size: int) -> Floats:
        """Each student's mean over one set of `size` answers. Sets count from 0."""
        return self.total(values * (self.number // size == which[self.student])) / size

    def last(self, values: Floats) -> Floats:
        """0 before the first answer."""
        return self.set_means(values, self.length - 1, size=1)


class Levels:
    """The bank in strata of about equal numbers. Equal difficulties share one."""

    def __init__(self, log: AnswerLog, index: SortedIndex, fewest_in_each: int = 1) -> None:
        location = index.location
        count = max(min(log.design.levels, len(index) // fewest_in_each), 1)
        self._easiest = np.unique(location[np.arange(count) * len(index) // count])
        firsts = np.searchsorted(location, self._easiest)
        self._hardest = location[np.append(firsts[1:], len(index)) - 1]
        self.top = len(self._easiest) - 1

    def of(self, difficulty: Floats) -> Ints:
        """The nearest level."""
        return np.searchsorted((self._hardest[:-1] + self._easiest[1:]) / 2, difficulty)

    def aimed(self, turn: Turn, level: Ints) -> Turn:
        """With a band that is each student's level."""
        easiest, hardest = (
            ends.take(level, mode="clip") for ends in (self._easiest, self._hardest)
        )
        return replace(turn, aim=(easiest + hardest) / 2, band=hardest - easiest)


class Structure:
    rule = "nearest"  # what picks the question, once it is aimed

    def aimed(self, turn: Turn) -> Turn:
        raise NotImplementedError

    def finished(self, log: AnswerLog, index: SortedIndex, rows: Ints) -> Bools:
        """Who has come to the structure's own end."""
        return np.zeros(len(rows), dtype=bool)


class TwoStage(Structure):
    """A routing set at the start's level, and the rest at that of start + ln((R + ½)/(W + ½))."""

    rule = "band"

    def aimed(self, turn: Turn) -> Turn:
        size, trail = turn.log.design.set_size, Trail(turn.log, turn.rows)
        right = trail.total(trail.success * (trail.number < size))
        shown = np.where(trail.length < size, 0, np.log((right + 0.5) / (size - right + 0.5)))
        levels = Levels(turn.log, turn.index, size)
        return levels.aimed(turn, levels.of(turn.log.start[turn.rows] + shown))


class Flexilevel(Structure):
    """A ladder of 2n − 1 questions, evenly spaced in rank, for a test of n, from its middle.

    A right answer leads to the next unused rung above the middle, and a wrong one below.
    """

    def aimed(self, turn: Turn) -> Turn:
        trail, size = Trail(turn.log, turn.rows), len(turn.index)
        reach = self._length(turn.log, turn.index) - 1  # rungs on each side of the middle
        right = trail.total(trail.success > 0.5)
        rung = np.where(trail.last(trail.success) > 0.5, right, right - trail.length)
        rank = (0.5 + rung / max(2 * reach, 1)) * (size - 1)
        return replace(
            turn, aim=turn.index.location.take(rank.round().astype(np.intp), mode="clip")
        )

    def finished(self, log: AnswerLog, index: SortedIndex, rows: Ints) -> Bools:
        length = self._length(log, index)
        # A full ladder ends by the design's length, which a review can raise.
        return (log.length[rows] >= length) & (length < longest(log.design, log.arrays))

    @staticmethod
    def _length(log: AnswerLog, index: SortedIndex) -> int:
        return min(longest(log.design, log.arrays), (len(index) + 1) // 2)


class Pyramidal(Structure):
    """A constant stride up after a right answer, and down after a wrong one.

    With no stride set, the pyramid's base is as wide as the bank.
    """

    def aimed(self, turn: Turn) -> Turn:
        log, trail = turn.log, Trail(turn.log, turn.rows)
        strides = 2 * max(longest(log.design, log.arrays) - 1, 1)
        climbed = trail.total(2 * trail.success - 1) * _stride(turn, across_the_bank=strides)
        return replace(turn, aim=log.start[turn.rows] + climbed)


class RobbinsMonro(Structure):
    """The k-th move is stride/k. With no stride set, the first is a quarter of the bank's range."""

    def aimed(self, turn: Turn) -> Turn:
        trail = Trail(turn.log, turn.rows)
        strides = trail.total((2 * trail.success - 1) / (trail.number + 1))
        climbed = strides * _stride(turn, across_the_bank=4)
        return replace(turn, aim=turn.log.start[turn.rows] + climbed)


def _stride(turn: Turn, across_the_bank: int) -> float:
    if stride := turn.log.design.stride:
        return span_to_logits(stride)
    return float(np.ptp(turn.index.location)) / across_the_bank


class Testlets(Structure):
    """A set from one level. Then up a level with 60% of its points or more, and down with 40% or
    less. The level is that of the questions really asked, which a review doesn't change.
    """

    rule = "band"

    def aimed(self, turn: Turn) -> Turn:
        size, trail = self._size(turn.log), Trail(turn.log, turn.rows)
        levels, latest = Levels(turn.log, turn.index, size), trail.length // size - 1
        level = levels.of(trail.set_means(trail.difficulty, latest, size))
        level += self._move(trail.set_means(trail.success, latest, size))
        first = levels.of(turn.log.start[turn.rows])
        return levels.aimed(turn, np.where(latest < 0, first, level))

    def _size(self, log: AnswerLog) -> int:
        return log.design.set_size

    def _move(self, success: Floats) -> Ints:
        return (success >= PASSES_A_SET).astype(np.intp) - (1 - success >= PASSES_A_SET)


class Stradaptive(Testlets):
    """Weiss (1973): up a level after each right answer, and down after each wrong one."""

    def _size(self, log: AnswerLog) -> int:
        return 1


class Binet(Testlets):
    """Harder sets until one is failed, or easier sets until one is passed."""

    def _move(self, success: Floats) -> Ints:
        return np.where(success >= PASSES_A_SET, 1, -1)

    def finished(self, log: AnswerLog, index: SortedIndex, rows: Ints) -> Bools:
        size, trail = self._size(log), Trail(log, rows)
        levels, latest = Levels(log, index, size), trail.length // size - 1
        move = self._move(trail.set_means(trail.success, latest, size))
        first_move = self._move(trail.set_means(trail.success, np.zeros_like(latest), size))
        following = levels.of(trail.set_means(trail.difficulty, latest, size)) + move
        no_further = (move != first_move) | (following < 0) | (following > levels.top)
        finished: Bools = (latest >= 0) & (trail.length % size == 0) & no_further
        return finished


STRUCTURES: dict[str, Structure] = {
    "two-stage": TwoStage(),
    "flexilevel": Flexilevel(),
    "pyramidal": Pyramidal(),
    "robbins-monro": RobbinsMonro(),
    "stradaptive": Stradaptive(),
    "binet": Binet(),
    "testlets": Testlets(),
}
