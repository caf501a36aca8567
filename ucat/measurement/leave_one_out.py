"""Setting each answer against what the student's other answers say of their ability.

That ability's uncertainty is allowed for. Unlike a plug-in ability, this stays unbiased on short
adaptive tests.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ucat.measurement.ability import Patterns, mode_equation
from ucat.measurement.batches import Runs, batches, by_students, single, single_items
from ucat.measurement.models import Bools, Floats, Ints, Items
from ucat.measurement.roots import solve

FLATTENING = np.pi / 8  # see `LeaveOneOut.marginal_items`
WITHIN = 1e-5  # logits, for roots in single precision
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
    return solve(mode_equation(patterns, mean, sd), start, within=WITHIN)
