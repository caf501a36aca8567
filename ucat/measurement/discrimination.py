"""How sharply each question tells strong students from weak ones."""

import numpy as np

from ucat.measurement.batches import Runs, single
from ucat.measurement.displacement import Displacement
from ucat.measurement.leave_one_out import FLATTENING, LeaveOneOut
from ucat.measurement.models import Floats, Ints

MIN_ANSWERS = 20
_STEPS = 3  # of Fisher scoring, from the curve that the bank gives
_PRIOR_PRECISION = 1.0  # it keeps a slope finite where the answers are in perfect order


def discriminations(answers: LeaveOneOut, question: Ints, displacement: Displacement) -> Floats:
    """Each question's slope as a multiple of the model's: 1 is as expected, and 0 tells nothing.

    Its scores are regressed on the abilities that the students' other answers give, which unlike
    a correlation doesn't depend on who was asked. The curve is taken at

        θ̄ + k·(θ − θ̄) − δ

    with k and δ estimated. Then the flattening by those abilities' own error is undone. NaN for a
    question with too few answers.
    """
    slopes = np.empty(len(displacement.size))
    for which, given, runs in answers.by_cells(question, len(slopes)):
        slopes[which] = _slopes(given, runs, single(np.nan_to_num(displacement.size[which])))
    return slopes


def _slopes(answers: LeaveOneOut, runs: Runs, delta: Floats) -> Floats:
    items, total, asked = answers.marginal_items(), runs.total, single(runs.lengths)
    mean = total(answers.ability) / np.maximum(asked, 1)
    deviation = answers.ability - runs.spread(mean)
    k, level = np.ones_like(mean), mean - delta
    for _ in range(_STEPS):
        expected, weight, information = items.curve(runs.spread(level) + runs.spread(k) * deviation)
        score = weight * (answers.scores - expected)
        by_level, by_k = total(score), total(score * deviation)
        of_level, of_both = total(information), total(information * deviation)
        of_k = total(information * deviation**2)
        by_k -= _PRIOR_PRECISION * (k - 1)
        of_level += 0.1
        of_k += _PRIOR_PRECISION
        step = np.clip(
            (by_k - by_level * of_both / of_level) / (of_k - of_both**2 / of_level), -1, 1
        )
        k, level = k + step, level + np.clip((by_level - step * of_both) / of_level, -1, 1)
    # k·a/√(1 + fa²v) = K·a/√(1 + fK²a²v), solved for the true multiple K.
    noise = FLATTENING * total(answers.items.slope**2 * answers.variance) / np.maximum(asked, 1)
    multiple = k / np.sqrt(np.maximum(1 + noise * (1 - k**2), 0.25))
    return np.where(asked >= MIN_ANSWERS, multiple, np.nan)
