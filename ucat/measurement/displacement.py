"""How much harder questions prove than their ratings: overall, over time and between groups.

An answer is set against what the student's other answers say, with that uncertainty allowed
for. Unlike a plug-in ability, this stays unbiased on short adaptive tests.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucat.measurement.ability import Patterns, solve
from ucat.measurement.fit import MeanSquares, Residuals, critical_z
from ucat.measurement.models import Bools, Floats, Ints, Items

_WIDE = 3.0  # logits: a prior that only keeps an all-right or all-wrong shift finite
_MATTERS = 0.5  # logits: a smaller shift is never flagged, however sure
_FEWEST = 5  # answers on each side of a comparison
_SAMPLE = 2000  # students that settle the class's mean and spread


@dataclass(frozen=True)
class LeaveOneOut:
    """One entry an answer, with the student's ability as the other answers have it."""

    items: Items
    scores: Ints
    ability: Floats
    variance: Floats

    def only(self, keep: Bools) -> "LeaveOneOut":
        parts = (self.scores[keep], self.ability[keep], self.variance[keep])
        return LeaveOneOut(self.items.take(keep), *parts)

    @property
    def blurred(self) -> Items:
        """The questions' curves averaged over the uncertain ability, which flattens them."""
        slope = self.items.slope
        return replace(self.items, a=slope / np.sqrt(1 + np.pi / 8 * slope**2 * self.variance))


class Displacement(NamedTuple):
    """One entry a question, or other cell; NaN with too few answers. Positive is harder."""

    size: Floats
    se: Floats

    def flagged(self) -> Bools:
        """Large enough to matter, and beyond chance for the number tested."""
        needed = critical_z(int(np.isfinite(self.size).sum()))
        flags: Bools = np.abs(self.size) > np.maximum(needed * self.se, _MATTERS)
        return flags


def leave_one_out(answers: Patterns, counts: Bools) -> LeaveOneOut:
    """`counts` marks the answers that say something of the student: not pretests or warm-ups."""
    scores, student = answers.scores.astype(np.intp), answers.student
    counted = Patterns(
        answers.items.take(counts), scores[counts], student[counts], answers.students
    )
    mean, sd = _population(counted)
    mode, precision = _posterior(counted, mean, sd)
    # One Newton step takes each answer out of its student's posterior again.
    expected, weight, information = answers.items.curve(mode[student])
    variance = 1 / (precision[student] - counts * information)
    ability = mode[student] - counts * weight * (scores - expected) * variance
    return LeaveOneOut(answers.items, scores, ability, variance)


def _population(patterns: Patterns) -> tuple[float, float]:
    """The class's mean and SD by EM, with five made-up students to steady a small class."""
    sample = patterns.total() > 0
    sample &= np.cumsum(sample) % (sample.sum() // _SAMPLE + 1) == 0
    if not sample.any():
        return 0.0, 1.0
    patterns = patterns.only(sample)
    mean, sd = float(patterns.items.b.mean()), 1.0
    for _ in range(10):
        mode, precision = _posterior(patterns, mean, sd)
        mean = float(mode.mean())
        sd = float(np.sqrt((((mode - mean) ** 2 + 1 / precision).sum() + 5) / (len(mode) + 5)))
    return mean, sd


def _posterior(patterns: Patterns, mean: float, sd: float) -> tuple[Floats, Floats]:
    def equation(theta: Floats) -> tuple[Floats, Floats]:
        slope, information = patterns.gradient(theta)
        return slope - (theta - mean) / sd**2, information + sd**-2

    mode = solve(equation, np.full(patterns.students, mean))
    return mode, equation(mode)[1]


def displacements(evidence: LeaveOneOut, cell: Ints, cells: int) -> Displacement:
    """The change of difficulty that best fits each cell's answers."""
    items = evidence.blurred

    def equation(shift: Floats) -> tuple[Floats, Floats]:
        expected, weight, information = items.curve(evidence.ability - shift[cell])
        slope = np.bincount(cell, weight * (expected - evidence.scores), cells)
        total = np.bincount(cell, information, cells).astype(float)
        return slope - shift / _WIDE**2, total + _WIDE**-2

    size = solve(equation, np.zeros(cells))
    blank = np.where(np.bincount(cell, minlength=cells) > 0, 0.0, np.nan)
    return Displacement(size + blank, equation(size)[1] ** -0.5 + blank)


def fit_after_displacement(evidence: LeaveOneOut, cell: Ints, shift: Displacement) -> MeanSquares:
    """Each cell's fit once it has been shifted, so that only the steepness of its curve counts."""
    residuals = Residuals.of(evidence.blurred, evidence.ability - shift.size[cell], evidence.scores)
    return residuals.mean_squares(cell, len(shift.size))


def drift(evidence: LeaveOneOut, question: Ints, questions: int, time: Ints) -> Displacement:
    """The later half of each question's answers against the earlier. Ties stay together."""
    count = np.bincount(question, minlength=questions)
    first = (np.cumsum(count) - count)[question]
    ordered = time[np.lexsort((time, question))]
    middle = ordered[first + count[question] // 2]
    later = ((time >= middle) & (time > ordered[first])).astype(np.intp)
    size, se = contrasts(evidence, question, questions, later, 2)
    return Displacement(size[:, 1], se[:, 1])


def contrasts(
    evidence: LeaveOneOut, question: Ints, questions: int, group: Ints, groups: int
) -> Displacement:
    """Questions × groups: how much harder each question is for a group than for the others.

    What a group shows on all questions alike is its ability, and is taken out.
    """
    cell = question * groups + group
    size, se = (
        part.reshape(-1, groups) for part in displacements(evidence, cell, questions * groups)
    )
    enough = np.bincount(cell, minlength=size.size).reshape(size.shape) >= _FEWEST
    weight, size = np.where(enough, se**-2, 0.0), np.nan_to_num(size)
    others = weight.sum(axis=1, keepdims=True) - weight
    others[~enough | (enough.sum(axis=1, keepdims=True) < 2)] = np.nan
    gap = size - ((weight * size).sum(axis=1, keepdims=True) - weight * size) / others
    error = np.sqrt(se**2 + 1 / others)
    for column in range(groups):
        if (known := np.isfinite(gap[:, column])).any():
            gap[:, column] -= np.quantile(
                gap[known, column], 0.5, weights=error[known, column] ** -2, method="inverted_cdf"
            )
    return Displacement(gap, error)


def pooled_by_topic(shift: Displacement, topic: Ints, topics: int) -> Displacement:
    """Each topic's mean shift. Its error allows for ratings that are each a little off."""
    known = np.isfinite(shift.size) & (topic >= 0)
    size, variance, topic = shift.size[known], shift.se[known] ** 2, topic[known]
    scatter = max(np.average(size**2 - variance, weights=variance**-2), 0) if len(size) else 0
    weight = 1 / (variance + scatter)
    total = np.bincount(topic, weight, topics).astype(float)
    total[total == 0] = np.nan
    return Displacement(np.bincount(topic, weight * size, topics) / total, total**-0.5)
