"""What the two calibration methods share: the steps that may move, and the minimiser."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from ucat.measurement.models import Bools, Floats, Ints, Items

MAX_ITERATIONS = 1000
_LONGEST_STEP = 3.0  # logits
_MEMORY = 20


def at_least(by_score: Floats) -> Floats:
    """Chances or counts of each score, on the last axis, summed to those of 1 or more, 2 or…"""
    return np.cumsum(by_score[..., :0:-1], axis=-1)[..., ::-1]


class Steps:
    """Partial-credit steps as a flat vector of moves away from their starting values.

    Questions on one scale share their moves. A scale's moves sum to zero, since their mean
    is the difficulty's to take.
    """

    def __init__(self, start: Items, scale: Ints, tally: Floats, need_every_score: bool) -> None:
        """With `need_every_score`, a scale on which some score was never given stays as it is."""
        self._start, self._scale = start, np.unique(scale, return_inverse=True)[1]
        top = np.zeros(self._scale.max() + 1, dtype=np.intp)
        top[self._scale] = start.top
        scores = np.arange(tally.shape[1])
        given = self._by_scale(tally)
        movable = top > 1
        if need_every_score:
            movable &= ((given > 0) | (scores > top[:, None])).all(axis=1)
        self._free = movable[:, None] & (scores[1:] <= top[:, None])
        self.size = int(self._free.sum())
        # A threshold is told by the two scores beside it.
        below, above = given[:, :-1] + 0.5, given[:, 1:] + 0.5
        self.information: Floats = (below * above / (below + above))[self._free]

    def items(self, b: Floats, moves: Floats) -> Items:
        if self._start.steps is None:
            return Items(b)
        table = np.zeros(self._free.shape)
        table[self._free] = moves
        return Items(b, steps=self._start.steps + self._centred(table)[self._scale])

    def gradient(self, by_threshold: Floats) -> Floats:
        """From the gradient for each question's thresholds, that for the moves."""
        return self._centred(self._by_scale(by_threshold) * self._free)[self._free]

    def unset(self) -> Bools:
        """For each move, whether its scale starts with every step at zero."""
        if self._start.steps is None:
            return np.zeros(0, dtype=bool)
        sizes = self._by_scale(np.nan_to_num(np.abs(self._start.steps), posinf=0)).sum(axis=1)
        level: Bools = (self._free & (sizes == 0)[:, None])[self._free]
        return level

    def _by_scale(self, rows: Floats) -> Floats:
        sums = np.zeros((self._scale.max() + 1, rows.shape[1]))
        np.add.at(sums, self._scale, rows)
        return sums

    def _centred(self, table: Floats) -> Floats:
        mean = table.sum(axis=1) / np.maximum(self._free.sum(axis=1), 1)
        centred: Floats = (table - mean[:, None]) * self._free
        return centred


def minimise(
    objective: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    curvature: Floats,
    tolerance: float,
) -> tuple[Floats, bool]:
    """L-BFGS (Nocedal, 1980), until no parameter's gradient is over `tolerance` of its error.

    scipy's takes no curvature to start from, and loading it costs as much as a large fit.
    """
    values, (height, gradient) = start, objective(start)
    past: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    for _ in range(MAX_ITERATIONS):
        if (gradient**2 / curvature).max() <= tolerance**2:
            return values, True
        step = _direction(gradient, curvature, past)
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        for _ in range(30):
            lower, slope = objective(values + step)
            # The last steps gain less than the objective's rounding error, so there the
            # gradient is the judge (Hager and Zhang, 2005).
            fall = gradient @ step
            level = lower <= height + 1e-4 * abs(height) and slope @ step <= -0.8 * fall
            if level or lower <= height + 1e-4 * fall:
                break
            step /= 3
        else:
            break
        if step @ (slope - gradient) > 0:
            past.append((step, slope - gradient))
        values, height, gradient = values + step, lower, slope
    return values, False


def _direction(
    gradient: Floats, curvature: Floats, past: Sequence[tuple[Floats, Floats]]
) -> Floats:
    """Newton's step, with the curvature corrected by how `past` steps changed the gradient."""
    way, shares = -gradient, []
    for step, change in reversed(past):
        shares.append(step @ way / (step @ change))
        way = way - shares[-1] * change
    way = way / curvature
    for (step, change), share in zip(past, reversed(shares), strict=True):
        way += (share - change @ way / (step @ change)) * step
    return way
