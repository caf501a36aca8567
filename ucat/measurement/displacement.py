"""How much harder questions prove than their ratings: overall, over time and between groups.

An answer is set against what the student's other answers say, with that uncertainty allowed
for. Unlike a plug-in ability, this stays unbiased on short adaptive tests.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucat.measurement.ability import Patterns, mode_equation, solve
from ucat.measurement.batches import by_students, parts
from ucat.measurement.fit import MeanSquares, Residuals, critical_z
from ucat.measurement.models import Bools, Floats, Ints, Items

FLATTENING = np.pi / 8  # see `LeaveOneOut.marginal_items`
_PRIOR_SD = 3.0  # logits: it only keeps an all-right or all-wrong displacement finite
_MIN_FLAGGED = 0.5  # logits: a smaller displacement is never flagged, however sure
_MIN_ANSWERS = 5  # on each side of a comparison
_MAX_SAMPLE = 2000  # students that settle the class's mean and SD
_PSEUDO_STUDENTS = 5  # each one logit from the mean, to steady a small class's SD
_EM_CYCLES = 10


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut:
    """One entry an answer, with the student's posterior from the other answers."""

    items: Items
    scores: Ints
    ability: Floats
    variance: Floats  # of that ability

    def only(self, keep: Bools | slice) -> "LeaveOneOut":
        if not isinstance(keep, slice) and keep.all():
            return self
        return LeaveOneOut(
            items=self.items.take(keep),
            scores=self.scores[keep],
            ability=self.ability[keep],
            variance=self.variance[keep],
        )

    def marginal_items(self) -> Items:
        """The questions' curves averaged over the uncertain ability, which flattens them.

        Over a normal ability of variance v, a logistic curve keeps about a/√(1 + π·a²v/8).
        """
        a = self.items.slope
        return replace(self.items, a=a / np.sqrt(1 + FLATTENING * a**2 * self.variance))


class Displacement(NamedTuple):
    """One entry a question, or other cell; NaN with too few answers. Positive is harder."""

    size: Floats
    se: Floats

    def flagged(self) -> Bools:
        """Large enough to matter, and beyond chance for the number tested."""
        z = critical_z(int(np.isfinite(self.size).sum()))
        flags: Bools = np.abs(self.size) > np.maximum(z * self.se, _MIN_FLAGGED)
        return flags


def leave_one_out(answers: Patterns, counts: Bools) -> LeaveOneOut:
    """`counts` marks the answers that say something of the student: not pretests or warm-ups.

    From the posterior's mode m and precision τ, one Newton step takes an answer out again:

        variance = 1/(τ − I),  ability = m − w·(x − E)·variance
    """
    mean, sd = _population(_counted(answers, counts))
    ability, variance = np.empty(len(counts)), np.empty(len(counts))
    for part, batch in by_students(answers):
        student, counted = batch.student, counts[part]
        mode, precision = _mode_and_precision(_counted(batch, counted), mean, sd)
        expected, weight, information = batch.items.curve(mode[student])
        variance[part] = 1 / (precision[student] - counted * information)
        step = counted * weight * (batch.scores - expected) * variance[part]
        ability[part] = mode[student] - step
    scores = answers.scores.astype(np.intp, copy=False)
    return LeaveOneOut(items=answers.items, scores=scores, ability=ability, variance=variance)


def _counted(answers: Patterns, counts: Bools) -> Patterns:
    if counts.all():
        return answers
    return replace(
        answers,
        items=answers.items.take(counts),
        scores=answers.scores[counts],
        student=answers.student[counts],
    )


def displacements(answers: LeaveOneOut, cell: Ints, cells: int) -> Displacement:
    """The change of difficulty δ that best fits each cell's answers, under a wide prior N(0, σ²).

    It solves Σ w·(E(θ − δ) − x) − δ/σ² = 0, and has the error 1/√(ΣI + 1/σ²).
    """
    curves = [(part, answers.only(part).marginal_items()) for part in parts(len(cell))]

    def equation(delta: Floats) -> tuple[Floats, Floats]:
        gradient, precision = -delta / _PRIOR_SD**2, np.full(cells, _PRIOR_SD**-2)
        for part, items in curves:
            expected, weight, information = items.curve(answers.ability[part] - delta[cell[part]])
            gradient += np.bincount(cell[part], weight * (expected - answers.scores[part]), cells)
            precision += np.bincount(cell[part], information, cells)
        return gradient, precision

    size = solve(equation, np.zeros(cells))
    _, precision = equation(size)
    answered = np.bincount(cell, minlength=cells) > 0
    return Displacement(
        size=np.where(answered, size, np.nan), se=np.where(answered, precision**-0.5, np.nan)
    )


def fit_after_displacement(
    answers: LeaveOneOut, cell: Ints, displacement: Displacement
) -> MeanSquares:
    """Each cell's fit at its displaced difficulty, so that only its curve's steepness counts."""
    theta = answers.ability - displacement.size[cell]
    residuals = Residuals.of(answers.marginal_items(), theta, answers.scores)
    return residuals.mean_squares(cell, len(displacement.size))


def drift(answers: LeaveOneOut, question: Ints, questions: int, time: Ints) -> Displacement:
    """The later half of each question's answers against the earlier. Ties stay together.

    `time` counts from 0.
    """
    is_later = time >= _later_from(question, questions, time)[question]
    halves = contrasts(answers, question, questions, group=is_later, groups=2)
    return Displacement(size=halves.size[:, 1], se=halves.se[:, 1])


def _later_from(question: Ints, questions: int, time: Ints) -> Ints:
    """Each question's median time, or the next if nothing is earlier than that."""
    asked = np.bincount(question, minlength=questions)
    # Sorting one number, with the question as its higher digits, is far quicker than two keys.
    span = int(time.max(initial=0)) + 1
    sorted_times = np.append(np.sort(question * span + time) % span, 0)
    first = np.cumsum(asked) - asked  # where each question starts in those
    times: Ints = np.maximum(sorted_times[first + asked // 2], sorted_times[first] + 1)
    return times


def contrasts(
    answers: LeaveOneOut, question: Ints, questions: int, group: Ints | Bools, groups: int
) -> Displacement:
    """DIF, as questions × groups: how much harder a question is for a group than for the others.

    With each group's displacement δ, and its precision τ = 1/se²:

        contrast = δ − Στδ/Στ,  with error √(se² + 1/Στ),  both summed over the other groups

    What a group shows on all questions alike is its ability, so its median contrast is taken out.
    """
    cell = question * groups + group
    shape = (questions, groups)
    by_cell = displacements(answers, cell, questions * groups)
    delta, se = np.nan_to_num(by_cell.size).reshape(shape), by_cell.se.reshape(shape)
    enough = np.bincount(cell, minlength=questions * groups).reshape(shape) >= _MIN_ANSWERS
    comparable = enough & (enough.sum(axis=1, keepdims=True) >= 2)

    precision = np.where(enough, se**-2, 0.0)
    others_precision = np.where(comparable, _sum_of_others(precision), np.nan)
    contrast = delta - _sum_of_others(precision * delta) / others_precision
    error = np.sqrt(se**2 + 1 / others_precision)
    for column in range(groups):
        known = np.isfinite(contrast[:, column])
        if known.any():
            contrast[:, column] -= np.quantile(
                contrast[known, column],
                0.5,
                weights=error[known, column] ** -2,
                method="inverted_cdf",
            )
    return Displacement(size=contrast, se=error)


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


def _population(patterns: Patterns) -> tuple[float, float]:
    """The class's mean and SD by EM, taking each posterior as normal around its mode m.

    Each cycle sets μ to the mean of m, and σ² to the mean of (m − μ)² + the posterior's variance.
    """
    answered = patterns.total() > 0
    stride = answered.sum() // _MAX_SAMPLE + 1
    sampled = answered & (np.cumsum(answered) % stride == 0)
    if not sampled.any():
        return 0.0, 1.0
    sample = patterns.only(sampled)
    mean, sd = float(sample.items.b.mean()), 1.0
    for _ in range(_EM_CYCLES):
        mode, precision = _mode_and_precision(sample, mean, sd)
        mean = float(mode.mean())
        squares = ((mode - mean) ** 2 + 1 / precision).sum()
        sd = float(np.sqrt((squares + _PSEUDO_STUDENTS) / (len(mode) + _PSEUDO_STUDENTS)))
    return mean, sd


def _mode_and_precision(patterns: Patterns, mean: float, sd: float) -> tuple[Floats, Floats]:
    equation = mode_equation(patterns, mean, sd)
    mode = solve(equation, np.full(patterns.students, mean))
    _, precision = equation(mode)
    return mode, precision


def _sum_of_others(table: Floats) -> Floats:
    """For each cell, the sum of the rest of its row."""
    others: Floats = table.sum(axis=1, keepdims=True) - table
    return others
