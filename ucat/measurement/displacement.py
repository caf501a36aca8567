"""How much harder questions prove than their ratings: overall, over time and between groups.

An answer is set against what the student's other answers say, with that uncertainty allowed
for. Unlike a plug-in ability, this stays unbiased on short adaptive tests.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucat.measurement.ability import Patterns, mode_equation, solve
from ucat.measurement.batches import (
    Runs,
    batches,
    by_students,
    counts_of,
    single,
    single_items,
)
from ucat.measurement.fit import MeanSquares, Residuals, critical_z
from ucat.measurement.models import Bools, Floats, Ints, Items

FLATTENING = np.pi / 8  # see `LeaveOneOut.marginal_items`
_PRIOR_SD = 3.0  # logits: it only keeps an all-right or all-wrong displacement finite
_MIN_FLAGGED = 0.5  # logits: a smaller displacement is never flagged, however sure
_MIN_ANSWERS = 5  # on each side of a comparison
_MAX_SAMPLE = 2000  # students that settle the class's mean and SD
_PSEUDO_STUDENTS = 5  # each one logit from the mean, to steady a small class's SD
_EM_CYCLES = 10
_WITHIN = 1e-5  # logits, for roots in single precision
_LOG_SLOPE_SD = 0.35  # of real questions, about the model's slope
_LOG_SLOPES = np.linspace(-1.2, 1.2, 13)
_TINY = 1e-300


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut:
    """One entry an answer, with the student's posterior from the other answers."""

    items: Items
    scores: Ints
    ability: Floats
    variance: Floats  # of that ability

    def only(self, keep: Bools | Ints | slice) -> "LeaveOneOut":
        if not isinstance(keep, slice) and keep.dtype == bool and keep.all():
            return self
        return LeaveOneOut(
            items=self.items.take(keep),
            scores=self.scores[keep],
            ability=self.ability[keep],
            variance=self.variance[keep],
        )

    def by_cells(self, cell: Ints, cells: int) -> Iterator[tuple[slice, "LeaveOneOut", Runs]]:
        """A batch at a time: which cells it has, their answers, and where each cell's are."""
        for batch in batches(cell, cells):
            yield batch.groups, self.only(batch.answers), Runs(batch.group, batch.size)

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
    ability, variance = single(np.empty((2, len(counts)), np.float32))
    for (part, _, student), batch in by_students(answers):
        counted = counts[part]
        mode = _mode(_counted(batch, counted), mean, sd)[student]
        expected, weight, information = batch.items.curve(mode)
        information *= counted
        precision = batch.total(information) + 1 / sd**2
        variance[part] = 1 / (precision[student] - information)
        step = counted * weight * (batch.scores - expected) * variance[part]
        ability[part] = mode - step
    scores: Ints = answers.scores.astype(np.int8)  # a wider one would undo single precision
    items = single_items(answers.items)
    return LeaveOneOut(items=items, scores=scores, ability=ability, variance=variance)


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

    size = solve(equation, single(np.zeros(len(runs.lengths))), within=_WITHIN)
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


def drift(answers: LeaveOneOut, question: Ints, questions: int, time: Ints) -> Displacement:
    """The later half of each question's answers against the earlier. Ties stay together.

    `time` counts from 0.
    """
    is_later = _in_later_half(question, questions, time)
    halves = contrasts(answers, question, questions, group=is_later, groups=2)
    return Displacement(size=halves.size[:, 1], se=halves.se[:, 1])


def _in_later_half(question: Ints, questions: int, time: Ints) -> Bools:
    """From each question's median time on, or from the next if nothing is earlier than that."""
    is_later = np.empty(len(time), bool)
    span = int(time.max(initial=0)) + 1
    for batch in batches(question, questions):
        times, asked = time[batch.answers], np.bincount(batch.group)
        # Sorting one number, with the question as its higher digits, is far quicker than two keys.
        in_order = np.sort(batch.group * span + times, kind="stable")
        first = np.cumsum(asked) - asked  # where each question starts in those
        later_from = np.maximum(in_order[first + asked // 2] % span, in_order[first] % span + 1)
        is_later[batch.answers] = times >= later_from[batch.group]
    return is_later


def contrasts(
    answers: LeaveOneOut, question: Ints, questions: int, group: Ints | Bools, groups: int
) -> Displacement:
    """DIF, as questions × groups: how much harder a question is for a group than for the others.

    With each group's displacement δ, and its precision τ = 1/se²:

        contrast = δ − Στδ/Στ,  with error √(se² + 1/Στ),  both summed over the other groups

    What a group shows on all questions alike is its ability, so its median contrast is taken out.
    A question that is merely steep seems easier for the stronger group, so one that would be
    flagged is looked at again, with its slope left open.
    """
    # The narrowest type that holds them all, as there may be millions.
    cell = question.astype(np.min_scalar_type(-(questions + 1) * groups))
    cell *= groups
    cell += group
    answered = counts_of(cell, questions * groups).reshape(questions, groups)
    size, se = _against_others(displacements(answers, cell, questions * groups), answered)
    medians = np.array([_median(*column) for column in zip(size.T, se.T, strict=True)])
    size -= medians
    z = critical_z(int(np.isfinite(size).any(axis=1).sum()))
    is_suspect = np.count_nonzero(np.abs(size) > np.maximum(z * se, _MIN_FLAGGED), axis=1) > 0
    if is_suspect.any():
        # A group's distance from the others, as its distance from everyone.
        level = single(medians * (1 - answered.sum(axis=0) / answered.sum()))
        kept = is_suspect[question]
        given, own_group = answers.only(kept), group[kept].astype(np.intp)
        given = replace(given, ability=given.ability - level[own_group])
        own_cell = (np.cumsum(is_suspect) - 1)[question[kept]] * groups + own_group
        size[is_suspect], se[is_suspect] = _at_any_slope(given, own_cell, answered[is_suspect])
    return Displacement(size=size, se=se)


def _against_others(by_cell: Displacement, answered: Ints) -> Displacement:
    """As questions × groups, like `answered`, which counts each cell's answers."""
    delta, se = (each.reshape(answered.shape) for each in (np.nan_to_num(by_cell.size), by_cell.se))
    enough = answered >= _MIN_ANSWERS
    comparable = enough & (enough.sum(axis=1, keepdims=True) >= 2)
    precision = np.where(enough, se**-2, 0.0)
    others_precision = np.where(comparable, _sum_of_others(precision), np.nan)
    return Displacement(
        size=delta - _sum_of_others(precision * delta) / others_precision,
        se=np.sqrt(se**2 + 1 / others_precision),
    )


def _median(size: Floats, se: Floats) -> float:
    known = np.isfinite(size)
    if not known.any():
        return 0.0
    return float(np.quantile(size[known], 0.5, weights=se[known] ** -2, method="inverted_cdf"))


def _at_any_slope(answers: LeaveOneOut, cell: Ints, answered: Ints) -> Displacement:
    """The contrasts, averaged over the posterior of each question's slope.

    They are averaged as multiples of their errors, since a slope rescales both alike.
    """
    found, log_weights = [], []
    for sloped, log_prior in at_each_slope(answers):
        by_cell, log_likelihood = fitted(sloped, cell, answered.size)
        found.append(_against_others(by_cell, answered))
        log_weights.append(log_prior + log_likelihood.reshape(answered.shape).sum(axis=1))
    weights = np.exp(log_weights - np.logaddexp.reduce(log_weights))[..., None]
    sizes, errors = np.swapaxes(found, 0, 1)  # each is slopes × questions × groups
    z = (weights * sizes / errors).sum(axis=0)
    z_variance = (weights * (sizes / errors - z) ** 2).sum(axis=0)
    error = (weights * errors).sum(axis=0)
    return Displacement(size=z * error, se=error * np.sqrt(1 + z_variance))


def at_each_slope(answers: LeaveOneOut) -> Iterator[tuple[LeaveOneOut, float]]:
    """The same answers at each slope that their questions may really have, with its ln prior."""
    for log_slope in _LOG_SLOPES.tolist():
        slopes = np.full_like(answers.ability, np.exp(log_slope)) * answers.items.slope
        sloped = replace(answers, items=replace(answers.items, a=slopes))
        yield sloped, -((log_slope / _LOG_SLOPE_SD) ** 2) / 2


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


def _population(patterns: Patterns) -> tuple[float, float]:
    """The class's mean and SD by EM, taking each posterior as normal around its mode m.

    Each cycle sets μ to the mean of m, and σ² to the mean of (m − μ)² + the posterior's variance.
    """
    answered = np.bincount(patterns.student, minlength=patterns.students) > 0
    stride = answered.sum() // _MAX_SAMPLE + 1
    sampled = answered & (np.cumsum(answered) % stride == 0)
    if not sampled.any():
        return 0.0, 1.0
    sample = patterns.only(sampled)
    mean, sd = float(sample.items.b.mean(dtype=float)), 1.0
    in_batches = [batch for _, batch in by_students(sample)]
    for _ in range(_EM_CYCLES):
        found = [_mode_and_precision(batch, mean, sd) for batch in in_batches]
        mode, precision = np.concatenate(found, axis=1, dtype=float)
        mean = float(mode.mean())
        squares = ((mode - mean) ** 2 + 1 / precision).sum()
        sd = float(np.sqrt((squares + _PSEUDO_STUDENTS) / (len(mode) + _PSEUDO_STUDENTS)))
    return mean, sd


def _mode_and_precision(patterns: Patterns, mean: float, sd: float) -> tuple[Floats, Floats]:
    mode = _mode(patterns, mean, sd)
    _, precision = mode_equation(patterns, mean, sd)(mode)
    return mode, precision


def _mode(patterns: Patterns, mean: float, sd: float) -> Floats:
    start = single(np.full(patterns.students, mean))
    return solve(mode_equation(patterns, mean, sd), start, within=_WITHIN)


def _sum_of_others(table: Floats) -> Floats:
    """For each cell, the sum of the rest of its row."""
    others: Floats = table.sum(axis=1, keepdims=True) - table
    return others
