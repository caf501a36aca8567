"""Bayesian estimates that are updated answer by answer: a posterior on a grid, and Owen's."""

import math

import numpy as np

from ucat.measurement.models import Floats, Ints, Items, slice_if_all

OGIVE = 1.702  # a logistic slope over the slope of the normal ogive that is most like it
_MOST_POINTS = 2000  # about; it bounds the memory that a wild difficulty or slope can take


class Grid:
    """Evenly spaced abilities, and the chance of every score on every question at each."""

    def __init__(self, items: Items, points: Floats) -> None:
        self.points = points
        self.powers = np.stack([np.ones_like(points), points, points**2])
        chances = items.take(np.s_[:, None]).probabilities(points)
        self.scores = chances.shape[-1]
        # The floor keeps a wildly unlikely answer from wiping out the whole posterior.
        self.chances = np.maximum(chances.transpose(0, 2, 1).reshape(-1, len(points)), 1e-100)


def grid_spacing(items: Items, length: int, prior_sd: float) -> float:
    """Close enough for the narrowest posterior that `length` of these questions can give.

    Sums over a smooth bell converge very fast: at 1.2 SDs apart, they are off by about 1e-6.
    """
    steepness = np.sort(items.slope * items.top)[-length:]
    narrowest = 1 / math.sqrt(1 / prior_sd**2 + float((steepness**2).sum()) / 4)
    wanted = min(1.2 * narrowest, 0.5 * prior_sd, 1 / float(steepness[-1]))
    return max(wanted, (float(np.ptp(items.b)) + 12 * prior_sd) / _MOST_POINTS)


class Posterior:
    """Each student's posterior from a normal prior. Its mean is the EAP estimate."""

    def __init__(self, grid: Grid, mean: Floats, sd: float) -> None:
        self.grid = grid
        means, which = np.unique(mean, return_inverse=True)
        self._weights = np.exp(-0.5 * ((grid.points - means[:, None]) / sd) ** 2)[which]
        self.mean = mean.copy()
        self.sd = np.full_like(mean, sd)

    def weights(self, rows: Ints) -> Floats:
        weights = self._weights[rows]
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        some = slice_if_all(rows, len(self.mean))
        weights = self._weights[some]
        weights *= self.grid.chances.take(questions * self.grid.scores + scores, axis=0)
        total, first, second = (weights @ power for power in self.grid.powers)
        if (faint := total < 1e-100).any():
            weights[faint] /= total[faint, None]
        if not isinstance(some, slice):
            self._weights[rows] = weights
        mean = first / total
        # A matrix product's last bit depends on the batch's size, and must not break a tie.
        self.mean[some] = mean.round(9)
        self.sd[some] = np.sqrt(second / total - mean**2).round(9)


def owen_update(
    mean: Floats, variance: Floats, a: Floats, b: Floats, c: Floats, right: Ints
) -> tuple[Floats, Floats]:
    """The posterior's mean and variance after one normal-ogive question (Owen, 1975)."""
    spread = np.sqrt(a**-2 + variance)
    gap = np.clip((b - mean) / spread, -30, 30)
    density = np.exp(-(gap**2) / 2) / math.sqrt(2 * math.pi)
    tail = _normal_tail(np.where(right, gap, -gap))
    pull = np.where(right, (1 - c) * density / (c + (1 - c) * tail), -density / tail)
    shrink = variance / spread**2 * pull * (pull - gap)
    return mean + pull * variance / spread, variance * (1 - shrink)


def _normal_tail(z: Floats) -> Floats:
    # scipy has this, but takes a second to import while a student waits.
    tail: Floats = np.fromiter(map(math.erfc, (z / math.sqrt(2)).tolist()), float, len(z)) / 2
    return tail
