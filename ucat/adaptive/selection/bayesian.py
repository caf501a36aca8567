"""The selection criteria of van der Linden (1998), whose equation numbers these are.

g(θ) is the posterior so far. A question's score x has the predictive chance p(x) = ∫P(x|θ)g(θ)dθ,
and would move the EAP estimate from m to m(x). The integrals are sums over the posterior's grid.
"""

from functools import reduce

import numpy as np

from ucat.adaptive.selection.ranking import FEWEST_STUDENTS, Ceilings
from ucat.adaptive.selection.turn import ByKind, Turn
from ucat.measurement.models import Floats, Ints

_KNOTS = 33
_WIDEST_GAP = 0.2  # between knots, times the steepness: a straight line is then good to 0.3%
_NEGLIGIBLE = 1e-15  # a share of the posterior that is lost in rounding
# The least chance to divide by. m is rounded to 9 decimals, and so much error in a moment would
# otherwise make a question whose answer is certain seem the best of all.
_RAREST = 1e-9
# In float32: the shares that are left out, and more than all the error in a chance.
_SLIGHT, _FLOAT32_ERROR = 1e-8, 2e-6


class PosteriorWeightedInformation(ByKind):
    """MPWI, equation 12: the greatest ∫I(θ)g(θ)dθ.

    MEPWI, equation 16, averages that over the posteriors that each score would bring. Those
    average to g, so it makes the same choice.
    """

    def by_kind(self, turn: Turn) -> Floats:
        kinds, grid = turn.index.kinds, turn.log.posterior.grid
        points_by_kinds = turn.log.arrays.table(
            ("information", turn.index, grid), lambda: kinds.information(grid.points[:, None])
        )
        part, weights, _ = _posteriors(turn, _NEGLIGIBLE)
        return weights @ points_by_kinds[part]


class ExpectedPosteriorVariance(ByKind):
    """MEPV, equation 15: the least Σ p(x)·Var(θ|x).

    By the law of total variance, that is Var(θ) − Σ p(x)·(m(x) − m)². So we take the greatest sum.
    """

    def by_kind(self, turn: Turn) -> Floats:
        return self._gain(*_integrals(turn, lowest_score=1))

    def has_ceilings(self, turn: Turn) -> bool:
        kinds = turn.index.kinds
        is_plain = kinds.items.steps is None and turn.log.design.success_rate is None
        return turn.cohort >= FEWEST_STUDENTS and is_plain and not kinds.are_few

    def ceilings(self, turn: Turn) -> Ceilings:
        """For right or wrong, the sum is moment²/(p(1 − p)). Here it is in float32.

        With an error ε in p, it is off by at most ε times the square of a score's move in m.
        """
        above_half = turn.log.arrays.table(
            ("chances above half", turn.index, turn.log.posterior.grid),
            lambda: (_chances(turn)[1] - 0.5).astype(np.float32),
        )
        part, weights, deviations = _posteriors(turn, _SLIGHT)
        weights += _NEGLIGIBLE  # some processors are slow on what is nearly too small for float32
        both = np.concatenate([weights, weights * deviations], dtype=np.float32)
        products = both @ above_half[part]
        products *= products
        chance, ceilings = products[: len(weights)], products[len(weights) :]
        ceilings /= np.subtract(0.25 + _FLOAT32_ERROR, chance, out=chance)
        furthest = float(np.abs(deviations[:, [0, -1]]).max())
        ceilings += 2 * _FLOAT32_ERROR * furthest**2
        result: Ceilings = ceilings
        return result

    def criterion_at(self, turn: Turn, students: Ints, places: Ints) -> Floats:
        posterior = turn.log.posterior
        right = posterior.grid.likelihood(turn.index.questions.take(places), np.ones_like(places))
        chance, moment = posterior.integrals(turn.rows.take(students), right)
        return self._gain(chance[None], moment[None])

    @staticmethod
    def _gain(chance: Floats, moment: Floats) -> Floats:
        """From the integrals of the scores above 0, which it overwrites."""
        # The chances add up to 1 and the moments to 0, which gives those of a score of 0.
        chance_of_none = np.maximum(1 - reduce(np.add, chance), _RAREST)
        criterion: Floats = reduce(np.add, moment) ** 2
        criterion /= chance_of_none
        chance += _NEGLIGIBLE  # a score that a question doesn't have
        moment *= moment
        moment /= chance
        criterion += reduce(np.add, moment)
        return criterion


class ExpectedInformation(ByKind):
    """MEI, equation 14: the greatest Σ p(x)·I(m(x)), where I is the whole test's information.

    That is the answered questions' and this one's. We use Fisher's information for the observed.
    """

    def by_kind(self, turn: Turn) -> Floats:
        chance, move = _predictions(turn)
        kinds, mean = turn.index.kinds, turn.log.posterior.mean_of(turn.rows)
        information = kinds.information(mean[:, None] + move)
        information += _answered_information(turn, mean, move)
        information *= chance
        criterion: Floats = information.sum(axis=0)
        return criterion


def _predictions(turn: Turn) -> tuple[Floats, Floats]:
    """Scores × students × kinds: p(x), and m(x) − m = ∫(θ − m)P(x|θ)g(θ)dθ / p(x)."""
    chance, moment = _integrals(turn, lowest_score=0)
    return chance, moment / np.maximum(chance, _RAREST)


def _integrals(turn: Turn, lowest_score: int) -> tuple[Floats, Floats]:
    """Scores × students × kinds: p(x), and the moment ∫(θ − m)P(x|θ)g(θ)dθ."""
    part, weights, deviations = _posteriors(turn, _NEGLIGIBLE)
    table = _chances(turn)[lowest_score:, part]
    return weights @ table, (weights * deviations) @ table


def _chances(turn: Turn) -> Floats:
    """Scores × points × kinds: P(x|θ)."""
    kinds, grid = turn.index.kinds, turn.log.posterior.grid
    return turn.log.arrays.table(
        ("chances", turn.index, grid),
        lambda: kinds.probabilities(grid.points[:, None]).transpose(2, 0, 1).copy(),
    )


def _posteriors(turn: Turn, least: float) -> tuple[slice, Floats, Floats]:
    """A posterior soon lies on a small part of the grid. That part, and on it g(θ) and θ − m."""
    posterior, rows = turn.log.posterior, turn.rows
    weights = posterior.weights(rows)
    matter = np.flatnonzero(np.ones(len(rows)) @ weights > least)
    part = slice(matter[0], matter[-1] + 1)
    return part, weights[:, part], posterior.grid.points[part] - posterior.mean_of(rows)[:, None]


def _answered_information(turn: Turn, mean: Floats, move: Floats) -> Floats:
    """The information of the questions answered so far, at each mean + move.

    It is worked out at a few knots, and interpolated linearly between them, unless the questions
    are too steep for that.
    """
    patterns = turn.log.patterns(turn.rows)
    reach = np.abs(move).max(axis=(0, 2)) + 1e-6
    knots = mean + reach * np.linspace(-1, 1, _KNOTS)[:, None]
    position = move * ((_KNOTS - 1) / 2 / reach)[:, None]
    position += (_KNOTS - 1) / 2
    knot = position.astype(np.intp)
    position -= knot
    knot += _KNOTS * np.arange(len(mean))[:, None]
    heights = patterns.at_each(knots, patterns.test_information).T.ravel()
    position *= np.diff(heights).take(knot)
    position += heights.take(knot)
    information: Floats = position
    too_steep = (knots[1] - knots[0]) * turn.index.steepness.max() > _WIDEST_GAP
    if too_steep.any():
        theirs = patterns.only(too_steep)
        for score, moves in enumerate(move[:, too_steep]):
            exact = theirs.at_each(mean[too_steep] + moves.T, theirs.test_information)
            information[score, too_steep] = exact.T
    return information
