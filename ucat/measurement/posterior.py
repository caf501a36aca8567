"""Bayesian estimates that are updated answer by answer: a posterior on a grid, and Owen's."""

import math
from collections.abc import Callable

import numpy as np

from ucat.measurement.models import Floats, Ints, Items, slice_if_all
from ucat.measurement.twins import Twins

OGIVE = 1.702  # a logistic slope over the slope of the normal ogive that is most like it
_MAX_POINTS = 2000  # about; it bounds the memory that a wild difficulty or slope can take
# Students, and questions, at a time: that spares the cache and the memory.
_BLOCK, _QUESTIONS = 1024, 256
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
        for first in range(0, len(distinct), _QUESTIONS):
            block = np.s_[first : first + _QUESTIONS, None]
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

    Twins share one row of weights.
    """

    def __init__(
        self, grid: AbilityGrid, mean: Floats, sd: float, twins: Twins | None = None
    ) -> None:
        self.grid = grid
        self._twins = twins or Twins(len(mean))
        # From here on, arrays have an entry for each group of twins.
        self._mean = mean[: self._twins.groups].copy()
        self._sd = np.full_like(self._mean, sd)
        self._last_chance = np.ones_like(self._mean)
        distinct_means, which = np.unique(self._mean, return_inverse=True)
        priors = np.exp(-0.5 * ((grid.points - distinct_means[:, None]) / sd) ** 2)
        self._weights = priors[which]
        self._total = priors.sum(axis=1)[which]

    @property
    def mean(self) -> Floats:
        return self._twins.spread(self._mean)

    @property
    def sd(self) -> Floats:
        return self._twins.spread(self._sd)

    @property
    def last_chance(self) -> Floats:
        """The chance of each student's latest score, before it was given."""
        return self._twins.spread(self._last_chance)

    def mean_of(self, rows: Ints) -> Floats:
        return self._mean.take(self._twins.group_of(rows))

    def weights(self, rows: Ints) -> Floats:
        """Students × points, each row summing to 1."""
        groups = self._twins.group_of(rows)
        weights: Floats = self._weights.take(groups, axis=0)
        weights /= self._total.take(groups)[:, None]
        return weights

    def integrals(self, rows: Ints, values: Floats) -> tuple[Floats, Floats]:
        """The mean of f(θ) and of (θ − mean)·f(θ), from f at students × points. It overwrites f."""
        groups = self._twins.group_of(rows)
        values *= self._weights.take(groups, axis=0)
        plain, by_theta = self.grid.powers[:2] @ values.T / self._total.take(groups)
        return plain, by_theta - plain * self._mean.take(groups)

    def chance_above(self, rows: Ints, cuts: Floats) -> Floats:
        """Students × cuts. Each point's weight is spread evenly over its stretch of the grid."""
        points, groups = self.grid.points, self._twins.group_of(rows)
        share_above = np.clip((points[:, None] - cuts) / (points[1] - points[0]) + 0.5, 0, 1)
        chance: Floats = self._weights[groups] @ share_above / self._total[groups, None]
        return chance

    def regroup(self, former: Ints) -> None:
        """After `Twins.split`, which gives each group's former one."""
        self._weights = self._weights.take(former, axis=0)
        self._total, self._last_chance = self._total.take(former), self._last_chance.take(former)
        self._mean, self._sd = self._mean.take(former), self._sd.take(former)

    def update(self, groups: Ints, questions: Ints, scores: Ints) -> None:
        """Take in one answer from each of these groups. With no twins, a group is a student."""
        self._last_chance[slice_if_all(groups, len(self._mean))] = self._multiply(
            groups, lambda block: self.grid.likelihood(questions[block], scores[block])
        )

    def reweigh(self, groups: Ints, questions: Ints, scores: Ints, powers: Floats) -> None:
        """Multiply by these answers' likelihoods, each to a power. A group may have several."""
        distinct, which = np.unique(groups, return_inverse=True)
        logs = np.zeros((len(distinct), len(self.grid.points)))
        np.add.at(logs, which, powers[:, None] * np.log(self.grid.likelihood(questions, scores)))
        self._multiply(distinct, lambda block: np.exp(logs[block]))

    def _multiply(self, groups: Ints, factors: Callable[[slice], Floats]) -> Floats:
        """`factors` gives those of a block of `groups`. Returns each group's mean factor."""
        these = slice_if_all(groups, len(self._mean))
        weights = self._weights[these]
        sums = np.empty((len(self.grid.powers), len(weights)))
        for first in range(0, len(weights), _BLOCK):
            block = slice(first, first + _BLOCK)
            part = weights[block]
            part *= factors(block)
            for power, into in zip(self.grid.powers, sums[:, block], strict=True):
                part.dot(power, out=into)
        total, moments = sums[0], sums[1:]
        moments /= total
        mean_factor: Floats = total / self._total[these]
        if total.min(initial=1) < _TINY:
            underflowing = total < _TINY
            weights[underflowing] /= total[underflowing, None]
            total[underflowing] = 1
        self._total[these] = total
        if not isinstance(these, slice):  # a slice gave a view, which has changed in place
            self._weights[groups] = weights
        moments[1] = np.sqrt(moments[1] - moments[0] ** 2)
        # A matrix product's last bit depends on the batch's size, and must not break a tie.
        self._mean[these], self._sd[these] = moments.round(9)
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
