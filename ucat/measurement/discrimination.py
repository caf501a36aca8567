"""How sharply each question tells strong students from weak ones."""

import numpy as np

from ucat.measurement.batches import parts
from ucat.measurement.displacement import FLATTENING, Displacement, LeaveOneOut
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
    questions = len(displacement.size)

    def total(values: Floats) -> Floats:
        return np.bincount(question, values, questions).astype(float)

    asked = np.bincount(question, minlength=questions)
    mean = total(answers.ability) / np.maximum(asked, 1)
    k, level = np.ones(questions), mean - np.nan_to_num(displacement.size)
    for _ in range(_STEPS):
        sums = np.zeros((5, questions))
        for part in parts(len(question)):
            given, which = answers.only(part), question[part]
            spread = given.ability - mean[which]
            theta = level[which] + k[which] * spread
            expected, weight, information = given.marginal_items().curve(theta)
            score = weight * (given.scores - expected)
            terms = score, score * spread, *(information * spread**power for power in range(3))
            sums += [np.bincount(which, term, questions) for term in terms]
        by_level, by_k, of_level, of_both, of_k = sums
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
