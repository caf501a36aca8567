"""Selection by Kullback-Leibler information, which looks at a stretch of the scale, not a point."""

import numpy as np

from ucat.adaptive.selection.turn import SelectionRule, Turn
from ucat.measurement.models import Floats

_NODES = 20  # of Gauss-Legendre quadrature
_HALF_WIDTH = 3.0  # logits, until the second answer


class KullbackLeibler(SelectionRule):
    """Chang and Ying (1996): the greatest ∫ Σ P(x|θ)·ln(P(x|θ)/P(x|t)) dt.

    The sum is over the scores x. After n answers, t runs over θ ± 3/√n.
    """

    def criterion(self, turn: Turn) -> Floats:
        index = turn.index
        half_width = _HALF_WIDTH / np.sqrt(np.maximum(turn.log.length[turn.rows], 1))[:, None]

        def chances(theta: Floats) -> Floats:
            return np.maximum(index.items.probabilities(theta - index.shift), 1e-300)

        aim = turn.aim[:, None]
        at_aim = chances(aim)
        nodes, weights = turn.log.arrays.table(
            "quadrature", lambda: np.polynomial.legendre.leggauss(_NODES)
        )
        log_ratios = 2 * np.log(at_aim)  # the weights add up to 2
        for node, weight in zip(nodes, weights, strict=True):
            log_ratios -= weight * np.log(chances(aim + node * half_width))
        criterion: Floats = half_width * (at_aim * log_ratios).sum(axis=-1)
        return criterion
