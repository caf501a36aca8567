"""The partial-credit steps that a calibration may move.

A question's k-th threshold, b + step k, is where the scores k − 1 and k are equally likely.
"""

import numpy as np

from ucat.measurement.models import Bools, Floats, Ints, Items


def at_least(by_score: Floats) -> Floats:
    """Chances or counts of each score, on the last axis, summed to those of 1 or more, 2 or…"""
    sums = by_score[..., 1:].copy(order="K")
    for score in reversed(range(sums.shape[-1] - 1)):  # `cumsum` is slow along a short axis
        sums[..., score] += sums[..., score + 1]
    return sums


class FreeSteps:
    """Steps as a flat vector of changes from their starting values.

    Questions on one rating scale share their changes. A scale's changes sum to zero, since their
    mean is the difficulty's to take. A right-or-wrong question has none.
    """

    def __init__(
        self, start: Items, *, rating_scale: Ints, tally: Floats, need_every_score: bool
    ) -> None:
        """With `need_every_score`, a scale on which some score was never given stays as it is."""
        self._start = start
        _, self._rating_scale = np.unique(rating_scale, return_inverse=True)
        self._rating_scales = int(self._rating_scale.max()) + 1
        top = np.zeros(self._rating_scales, dtype=np.intp)
        top[self._rating_scale] = start.top
        scores = np.arange(tally.shape[1])
        given = self._sum_by_rating_scale(tally)
        movable = top > 1
        if need_every_score:
            movable &= ((given > 0) | (scores > top[:, None])).all(axis=1)
        self._free = movable[:, None] & (scores[1:] <= top[:, None])  # rating scales × steps
        self.size = int(self._free.sum())
        # A threshold is about the log-odds of the two scores beside it. Given m and n times,
        # they hold the information mn/(m + n).
        below, above = given[:, :-1] + 0.5, given[:, 1:] + 0.5
        self.information: Floats = (below * above / (below + above))[self._free]

    def items(self, b: Floats, changes: Floats) -> Items:
        if self._start.steps is None:
            return Items(b)
        table = np.zeros(self._free.shape)
        table[self._free] = changes
        return Items(b, steps=self._start.steps + self._centred(table)[self._rating_scale])

    def gradient(self, by_threshold: Floats) -> Floats:
        """From the gradient for each question's thresholds, that for the changes."""
        return self._centred(self._sum_by_rating_scale(by_threshold) * self._free)[self._free]

    def start_level(self) -> Bools:
        """For each change, whether its rating scale starts with every step at zero."""
        if self._start.steps is None:
            return np.zeros(0, dtype=bool)
        sizes = np.nan_to_num(np.abs(self._start.steps), posinf=0)
        is_level = self._sum_by_rating_scale(sizes).sum(axis=1, keepdims=True) == 0
        by_change: Bools = np.broadcast_to(is_level, self._free.shape)[self._free]
        return by_change

    def _sum_by_rating_scale(self, by_question: Floats) -> Floats:
        sums = np.zeros((self._rating_scales, by_question.shape[1]))
        np.add.at(sums, self._rating_scale, by_question)
        return sums

    def _centred(self, table: Floats) -> Floats:
        mean = table.sum(axis=1) / np.maximum(self._free.sum(axis=1), 1)
        centred: Floats = (table - mean[:, None]) * self._free
        return centred
