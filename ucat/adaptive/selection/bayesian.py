"""The selection criteria of van der Linden (1998), whose equation numbers these are.

g(θ) is the posterior so far. A question's score x has the predictive chance p(x) = ∫P(x|θ)g(θ)dθ,
and would move the EAP estimate from m to m(x). The integrals are sums over the posterior's grid.
"""

from functools import reduce

import numpy as np

from ucat.adaptive.selection.turn import SelectionRule, Turn
from ucat.measurement.models import Floats

_KNOTS = 33
_NEGLIGIBLE = 1e-15  # a share of the posterior that is lost in rounding


class PosteriorWeightedInformation(SelectionRule):
    """MPWI, equation 12: the greatest ∫I(θ)g(θ)dθ.

    MEPWI, equation 16, averages that over the posteriors that each score would bring. Those
    average to g, so it makes the same choice.
    """

    def criterion(self, turn: Turn) -> Floats:
        index, posterior = turn.index, turn.log.posterior
        points_by_places = turn.log.arrays.table(
            ("information", index, posterior.grid),
            lambda: index.information(posterior.grid.points[:, None]),
        )
        return posterior.weights(turn.rows) @ points_by_places


class ExpectedPosteriorVariance(SelectionRule):
    """MEPV, equation 15: the least Σ p(x)·Var(θ|x).

    By the law of total variance, that is Var(θ) − Σ p(x)·(m(x) − m)². So we take the greatest sum.
    """

    def criterion(self, turn: Turn) -> Floats:
        chance, moment = _integrals(turn, lowest_score=1)
        # The chances add up to 1 and the moments to 0, which gives those of a score of 0.
        chance_of_none = np.maximum(1 - reduce(np.add, chance), _NEGLIGIBLE)
        criterion: Floats = reduce(np.add, moment) ** 2
        criterion /= chance_of_none
        chance += _NEGLIGIBLE  # a score that a question doesn't have
        moment *= moment
        moment /= chance
        criterion += reduce(np.add, moment)
        return criterion


class ExpectedInformation(SelectionRule):
    """MEI, equation 14: the greatest Σ p(x)·I(m(x)), where I is the whole test's information.

    That is the answered questions' and this one's. We use Fisher's information for the observed.
    """

    def criterion(self, turn: Turn) -> Floats:
        chance, move = _predictions(turn)
        mean = turn.log.posterior.mean_of(turn.rows)
        own = turn.index.information(mean[:, None] + move)
        criterion: Floats = (chance * (_answered_information(turn, mean, move) + own)).sum(axis=0)
        return criterion


def _predictions(turn: Turn) -> tuple[Floats, Floats]:
    """Scores × students × places: p(x), and m(x) − m = ∫(θ − m)P(x|θ)g(θ)dθ / p(x)."""
    chance, moment = _integrals(turn, lowest_score=0)
    return chance, moment / np.maximum(chance, 1e-300)


def _integrals(turn: Turn, lowest_score: int) -> tuple[Floats, Floats]:
    """Scores × students × places: p(x), and the moment ∫(θ − m)P(x|θ)g(θ)dθ."""
    index, posterior = turn.index, turn.log.posterior
    points = posterior.grid.points

    def scores_by_points_by_places() -> Floats:
        return index.items.probabilities(points[:, None] - index.shift).transpose(2, 0, 1).copy()

    table = turn.log.arrays.table(("chances", index, posterior.grid), scores_by_points_by_places)
    weights = posterior.weights(turn.rows)
    # A posterior soon lies on a small part of the grid.
    matter = np.flatnonzero(weights.max(axis=0) > _NEGLIGIBLE)
    part = slice(matter[0], matter[-1] + 1)
    weights, table = weights[:, part], table[lowest_score:, part]
    deviations = points[part] - posterior.mean_of(turn.rows)[:, None]
    return weights @ table, (weights * deviations) @ table


def _answered_information(turn: Turn, mean: Floats, move: Floats) -> Floats:
    """The information of the questions answered so far, at each mean + move.

    It is smooth, so it is worked out at a few knots, and interpolated linearly between them.
    """
    patterns = turn.log.patterns(turn.rows)
    reach = np.abs(move).max(axis=(0, 2)) + 1e-6
    knots = [mean + reach * x for x in np.linspace(-1, 1, _KNOTS)]
    at_knots = np.array([patterns.gradient(theta)[1] for theta in knots])
    position = (move / reach[:, None] + 1) / 2 * (_KNOTS - 1)
    knot, student = position.astype(np.intp), np.arange(len(mean))[:, None]
    to_next = np.diff(at_knots, axis=0)
    information: Floats = at_knots[knot, student] + (position - knot) * to_next[knot, student]
    return information
