"""Answers on one passage hang together, so they say less than as many separate ones.

With a correlation ρ between any two, k of them are worth k/(1 + (k − 1)ρ): Kish's design effect.
Each one's likelihood is raised to the power w = 1/(1 + (k − 1)ρ), whatever their order.
"""

import numpy as np

from ucat.adaptive.draws import DrawnFor, Draws
from ucat.measurement.models import Floats, Ints

# What a passage gives that makes each student's ability on it vary with an SD of about a logit.
CORRELATION = 0.15
# A decision that is called sure must be so for a bank whose passages matter more than that, too.
AT_WORST = 0.3
# A simulated answer's draw goes by its question's position. These lie beyond any bank's.
_LUCK, _TAKING = 2**20, 2**21


def weight(answers: Ints, correlation: float) -> Floats:
    """Of each of this many answers on one passage."""
    each: Floats = 1 / (1 + np.maximum(answers - 1, 0) * correlation)
    return each


def weights(student: Ints, passage: Ints, correlation: float) -> Floats:
    """Of each answer, given its student and its passage, which is −1 for none."""
    cell = student * (passage.max(initial=0) + 2) + passage + 1
    _, which, answers = np.unique(cell, return_inverse=True, return_counts=True)
    return np.where(passage < 0, 1.0, weight(answers[which], correlation))


def hanging_together(
    uniform: Floats, draws: Draws, rows: Ints, *, questions: Ints, passages: Ints
) -> Floats:
    """Simulated students' draws, of which any two on a passage are the same with the chance ρ.

    Each stays uniform, so no question becomes easier or harder than the bank says.
    """
    shared = draws.uniform(rows, _LUCK + passages, DrawnFor.ANSWER)
    takes_shared = draws.uniform(rows, _TAKING + questions, DrawnFor.ANSWER) < CORRELATION**0.5
    return np.where(takes_shared & (passages >= 0), shared, uniform)
