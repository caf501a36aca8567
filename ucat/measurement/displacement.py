"""How much harder questions prove than their ratings."""

from typing import NamedTuple

import numpy as np

from ucat.measurement.batches import Runs, single
from ucat.measurement.fit import MeanSquares, Residuals, critical_z
from ucat.measurement.leave_one_out import WITHIN, LeaveOneOut
from ucat.measurement.models import Bools, Floats, Ints
from ucat.measurement.roots import solve

_PRIOR_SD = 3.0  # logits: it only keeps an all-right or all-wrong displacement finite
MIN_FLAGGED = 0.5  # logits: a smaller displacement is never flagged, however sure
_TINY = 1e-300


class Displacement(NamedTuple):
    """One entry a question, or other cell; NaN with too few answers. Positive is harder."""

    size: Floats
    se: Floats

    def flagged(self) -> Bools:
        """Large enough to matter, and beyond chance for the number tested."""
        z = critical_z(int(np.isfinite(self.size).sum()))
        flags: Bools = np.abs(self.size) > np.maximum(z * self.se, MIN_FLAGGED)
        return flags


def displacements(answers: LeaveOneOut, cell: Ints, cells: int) -> Displacement:
    """The change of difficulty δ that best fits each cell's answers, under a wide prior N(0, σ²).

    It solves Σ w·(E(θ − δ) − x) − δ/σ² = 0, and has the error 1/√(ΣI + 1/σ²).
    """
    size, se = np.empty((2, cells))
    for which, given, runs in answers.by_cells(cell, cells):
        size[which], se[which] = _displacements(given, runs)
    return Displacement(size=size, se=se)


def _displacements(answers: LeaveOneOut, runs: Runs) -> Displacement:
    items = answers.marginal_items()

    def equation(delta: Floats) -> tuple[Floats, Floats]:
        expected, weight, information = items.curve(answers.ability - runs.spread(delta))
        gradient = runs.total(weight * (expected - answers.scores)) - delta / _PRIOR_SD**2
        return gradient, runs.total(information) + _PRIOR_SD**-2

    size = solve(equation, single(np.zeros(len(runs.lengths))), within=WITHIN)
    _, precision = equation(size)
    answered = runs.lengths > 0
    return Displacement(
        size=np.where(answered, size, np.nan), se=np.where(answered, precision**-0.5, np.nan)
    )


def fit_after_displacement(
    answers: LeaveOneOut, cell: Ints, displacement: Displacement
) -> MeanSquares:
    """Each cell's fit at its displaced difficulty, so that only its curve's steepness counts."""
    found = []
    for which, given, runs in answers.by_cells(cell, len(displacement.size)):
        theta = given.ability - runs.spread(single(displacement.size[which]))
        residuals = Residuals.of(given.marginal_items(), theta, given.scores)
        found.append(residuals.mean_squares(runs.group, len(runs.lengths)))
    return MeanSquares(*np.concatenate(found, axis=1))


def fitted(answers: LeaveOneOut, cell: Ints, cells: int) -> tuple[Displacement, Floats]:
    """Each cell's displacement, and the log-likelihood of its answers there."""
    found = displacements(answers, cell, cells)
    chances = answers.marginal_items().probabilities(answers.ability - found.size[cell])
    logs = np.log(np.maximum(chances[np.arange(len(cell)), answers.scores], _TINY))
    return found, np.bincount(cell, logs, cells).astype(float)


def pooled_by_topic(displacement: Displacement, topic: Ints, topics: int) -> Displacement:
    """Each topic's mean displacement, as a random-effects mean: every rating is a little off.

    The variance between questions, v, is the weighted mean of δ² − se². Then with w = 1/(se² + v),

        size = Σwδ/Σw,  with error 1/√Σw
    """
    known = np.isfinite(displacement.size) & (topic >= 0)
    delta, variance, topic = displacement.size[known], displacement.se[known] ** 2, topic[known]
    between = 0.0
    if known.any():
        between = max(float(np.average(delta**2 - variance, weights=variance**-2)), 0.0)
    weight = 1 / (variance + between)
    total = np.bincount(topic, weight, topics).astype(float)
    total[total == 0] = np.nan
    return Displacement(size=np.bincount(topic, weight * delta, topics) / total, se=total**-0.5)
