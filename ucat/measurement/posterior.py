"""Bayesian estimates that are updated answer by answer: a posterior on a grid, and Owen's."""

import math
from collections.abc import Callable

import numpy as np

from ucat.measurement.models import Floats, Ints, Items, slice_if_all

OGIVE = 1.702  # a logistic slope over the slope of the normal ogive that is most like it
_MAX_POINTS = 2000  # about; it bounds the memory that a wild difficulty or slope can take
_BLOCK = 4096  # students or questions at a time, which spares the cache and the memory
_TINY = 1e-100  # the product of two such weights is still far from underflow


class AbilityGrid:
    """Evenly spaced abilities, and the likelihood of every score on every question at each."""

    def __init__(self, items: Items, points: Floats) -> None:
        self.points = points
        self.powers = np.stack([np.ones_like(points), points, points**2])
        distinct, kind = items.distinct()
        scores = 2 if items.steps is None else items.steps.shape[-1] + 1
        self._first_row = kind * scores
        table = np.empty((len(distinct), scores, len(points)))
        for first in range(0, len(distinct), _BLOCK):
            block = np.s_[first : first + _BLOCK, None]
            table[block[0]] = distinct.take(block).probabilities(points).transpose(0, 2, 1)
        # The minimum keeps a wildly unlikely answer from wiping out the whole posterior.
        np.maximum(table, _TINY, out=table)
        # A row for each kind of question and score, so that an answer's likelihood is one row.
        self._likelihoods = table.reshape(-1, len(points))

    def likelihood(self, questions: Ints, scores: Ints) -> Floats:
        """Answers × points: P(score | θ)."""
        rows: Floats = self._likelihoods.take(self._first_row.take(questions) + scores, axis=0)
        return rows


def grid_spacing(items: Items, length: int, prior_sd: float) -> float:
    """Close enough for the narrowest posterior that `length` of these questions can give.

    A question's information is at most (a·top)²/4, so that posterior has
    SD = 1/√(1/σ² + Σ (a·top)²/4) over the steepest questions. Sums over a smooth bell converge
    very fast: with points 1.2 SDs apart, they are off by about 1e-6.
    """
    steepness = np.sort(items.slope * items.top)[-length:]
    narrowest_sd = 1 / math.sqrt(1 / prior_sd**2 + float((steepness**2).sum()) / 4)
    wanted = min(1.2 * narrowest_sd, 0.5 * prior_sd, 1 / float(steepness[-1]))
    finest_allowed = (float(np.ptp(items.b)) + 12 * prior_sd) / _MAX_POINTS
    return max(wanted, finest_allowed)


class Posterior:
    """Each student's posterior, whose mean is the EAP estimate (Bock and Mislevy, 1982).

    At each point θ of the grid, the weight is W = N(θ; μ, σ²)·∏ P(score | θ), and

        mean = ΣWθ/ΣW,  SD² = ΣWθ²/ΣW − mean²
    """

    def __init__(self, grid: AbilityGrid, mean: Floats, sd: float) -> None:
        self.grid = grid
        distinct_means, which = np.unique(mean, return_inverse=True)
        priors = np.exp(-0.5 * ((grid.points - distinct_means[:, None]) / sd) ** 2)
        self._weights = priors[which]
        self._total = priors.sum(axis=1)[which]
        self.last_chance = np.ones_like(mean)  # of each one's latest score, before it was given
        self.mean = mean.copy()
        self.sd = np.full_like(mean, sd)

    def weights(self, rows: Ints) -> Floats:
        """Students × points, each row summing to 1."""
        weights = self._weights[rows]
        normalised: Floats = weights / weights.sum(axis=1, keepdims=True)
        return normalised

    def chance_above(self, rows: Ints, cuts: Floats) -> Floats:
        """Students × cuts. Each point's weight is spread evenly over its stretch of the grid."""
        points = self.grid.points
        share_above = np.clip((points[:, None] - cuts) / (points[1] - points[0]) + 0.5, 0, 1)
        chance: Floats = self._weights[rows] @ share_above / self._total[rows, None]
        return chance

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        """Take in one answer from each of the students at `rows`."""
        students = slice_if_all(rows, len(self.mean))
        self.last_chance[students] = self._multiply(
            rows, lambda block: self.grid.likelihood(questions[block], scores[block])
        )

    def reweigh(self, rows: Ints, questions: Ints, scores: Ints, powers: Floats) -> None:
        """Multiply by these answers' likelihoods, each to a power. A row may have several."""
        distinct, which = np.unique(rows, return_inverse=True)
        logs = np.zeros((len(distinct), len(self.grid.points)))
        np.add.at(logs, which, powers[:, None] * np.log(self.grid.likelihood(questions, scores)))
        self._multiply(distinct, lambda block: np.exp(logs[block]))

    def _multiply(self, rows: Ints, factors: Callable[[slice], Floats]) -> Floats:
        """`factors` gives those of a block of `rows`. Returns each student's mean factor."""
        students = slice_if_all(rows, len(self.mean))
        weights = self._weights[students]
        sums = np.empty((len(self.grid.powers), len(weights)))
        for first in range(0, len(weights), _BLOCK):
            block = slice(first, first + _BLOCK)
            weights[block] *= factors(block)
            sums[:, block] = [weights[block] @ power for power in self.grid.powers]
        total, first_moment, second_moment = sums
        mean_factor: Floats = total / self._total[students]
        underflowing = total < _TINY
        self._total[students] = np.where(underflowing, 1.0, total)
        if underflowing.any():
            weights[underflowing] /= total[underflowing, None]
        if not isinstance(students, slice):  # a slice gave a view, which has changed in place
            self._weights[rows] = weights
        mean = first_moment / total
        # A matrix product's last bit depends on the batch's size, and must not break a tie.
        self.mean[students] = mean.round(9)
        self.sd[students] = np.sqrt(second_moment / total - mean**2).round(9)
        return mean_factor


def owen_update(
    mean: Floats, variance: Floats, a: Floats, b: Floats, c: Floats, right: Ints
) -> tuple[Floats, Floats]:
    """The mean and variance of a normal prior N(μ, σ²) after one normal-ogive question.

    Owen (1975), as in the appendix of van der Linden (1998). With s² = 1/a² + σ², D = (b − μ)/s:

        λ = (1 − c)·φ(D)/(c + (1 − c)·Φ(−D)) if right, and −φ(D)/Φ(D) if wrong
        new μ = μ + λσ²/s
        new σ² = σ²·(1 − λ(λ − D)·σ²/s²)
    """
    s = np.sqrt(a**-2 + variance)
    d = np.clip((b - mean) / s, -30, 30)
    density = np.exp(-(d**2) / 2) / math.sqrt(2 * math.pi)
    tail = _normal_tail(np.where(right, d, -d))
    lambda_ = np.where(right, (1 - c) * density / (c + (1 - c) * tail), -density / tail)
    shrinkage = variance / s**2 * lambda_ * (lambda_ - d)
    return mean + lambda_ * variance / s, variance * (1 - shrinkage)


def _normal_tail(z: Floats) -> Floats:
    """Φ(−z). scipy has this, but takes a second to import while a student waits."""
    tail: Floats = np.fromiter(map(math.erfc, (z / math.sqrt(2)).tolist()), float, len(z)) / 2
    return tail
