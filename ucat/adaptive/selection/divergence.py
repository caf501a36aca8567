"""Selection by Kullback-Leibler information, which looks at a stretch of the scale, not a point."""

import math
from functools import cache

import numpy as np

from ucat.adaptive.selection.ranking import Ceilings
from ucat.adaptive.selection.sorted_index import TIE
from ucat.adaptive.selection.turn import ByKind, Turn
from ucat.measurement.models import Floats, Ints, Items

_NODES = 20  # of Gauss-Legendre quadrature
_HALF_WIDTH = 3.0  # logits, until the second answer
_KNOTS_APART = 0.125  # logits
_SPARE = 1.01  # far more than the error of the fewer nodes that ceilings take


class KullbackLeibler(ByKind):
    """Chang and Ying (1996): the greatest ∫ Σ P(x|θ)·ln(P(x|θ)/P(x|t)) dt.

    The sum is over the scores x. After n answers, t runs over θ ± 3/√n.
    """

    def by_kind(self, turn: Turn) -> Floats:
        kinds = turn.index.kinds
        theta = turn.aim[:, None] - kinds.shift
        return _integral(kinds.items, theta, _half_width(turn)[:, None], _NODES)

    def has_ceilings(self, turn: Turn) -> bool:
        return not turn.index.kinds.are_few and np.ptp(turn.log.length[turn.rows]) == 0

    def ceilings(self, turn: Turn) -> Ceilings:
        """Straight lines between a few knots, for students of like ability and the same n.

        Over θ ± h the criterion is an average of I, times h³/3. So it bends no more than that.
        """
        index, half_width = turn.index, float(_half_width(turn).max())
        below = np.floor(turn.aim / _KNOTS_APART)
        knots = np.array(sorted({*below.tolist(), *(below + 1).tolist()})) * _KNOTS_APART
        nodes = min(math.ceil(2 + half_width * index.steepness.max()), _NODES)
        theta = knots[:, None] - index.shift
        at_knots = _integral(index.items, theta, half_width, nodes)
        slack = half_width**3 / 3 * index.steepness**4 * _KNOTS_APART**2 / 8
        shares = np.maximum(1 - np.abs(turn.aim[:, None] - knots) / _KNOTS_APART, 0)
        above = (at_knots * _SPARE + (slack + TIE)).astype(np.float32)
        ceilings: Ceilings = shares.astype(np.float32) @ above
        return ceilings

    def criterion_at(self, turn: Turn, students: Ints, places: Ints) -> Floats:
        theta = turn.aim[students] - turn.index.shift[places]
        return _integral(turn.index.items.take(places), theta, _half_width(turn)[students], _NODES)


def _half_width(turn: Turn) -> Floats:
    half_width: Floats = _HALF_WIDTH / np.sqrt(np.maximum(turn.log.length[turn.rows], 1))
    return half_width


def _integral(items: Items, theta: Floats, half_width: Floats | float, nodes: int) -> Floats:
    at_aim = items.log_probabilities(theta)
    log_ratios = 2 * at_aim  # the weights add up to 2
    for node, weight in zip(*_quadrature(nodes), strict=True):
        log_ratios -= weight * items.log_probabilities(theta + node * half_width)
    integral: Floats = half_width * np.einsum("...x,...x", np.exp(at_aim), log_ratios)
    return integral


@cache
def _quadrature(nodes: int) -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(nodes)
