"""How well answers fit the model: mean squares, and a CUSUM of each student's residuals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ucat.measurement.batches import Runs, WholeGroups, batches, parts
from ucat.measurement.models import Bools, Floats, Ints, Items

_FALSE_ALARM = 0.05  # the chance of any false flag of one kind, however many are tested
_BRIDGE_RANGE = 2.0  # a Brownian bridge's range is wider once in a hundred (Kuiper's test)
_WALK_SHORTFALL = 0.6  # a walk of n steps falls short of a bridge's range by about this over √n


class MeanSquares(NamedTuple):
    """One entry a group of answers; NaN for an empty one. A t is about standard normal."""

    infit: Floats
    outfit: Floats
    infit_t: Floats


@dataclass(frozen=True, kw_only=True)
class Cusum:
    """One entry a student."""

    size: Floats  # the largest run of residuals, in standard deviations of their total
    alarm: Bools
    change_point: Ints  # the number of answers before the change
    fell: Bools  # the later answers were the worse ones


@dataclass(frozen=True, kw_only=True)
class Residuals:
    """One entry an answer, with score x and expected score E."""

    residual: Floats  # y = x − E
    variance: Floats  # W = Σ (k − E)²·P(k)
    fourth_moment: Floats  # C = Σ (k − E)⁴·P(k)

    @classmethod
    def of(cls, items: Items, theta: Floats, scores: Ints) -> Self:
        """They have the precision of `theta`."""
        residual, variance, fourth_moment = np.empty((3, len(scores)), theta.dtype)
        for part in parts(len(scores)):
            expected, second, fourth_moment[part] = _moments(items.take(part), theta[part])
            residual[part], variance[part] = scores[part] - expected, np.maximum(second, 1e-12)
        return cls(residual=residual, variance=variance, fourth_moment=fourth_moment)

    def only(self, keep: Bools | Ints | slice) -> "Residuals":
        if not isinstance(keep, slice) and keep.dtype == bool and keep.all():
            return self
        return Residuals(
            residual=self.residual[keep],
            variance=self.variance[keep],
            fourth_moment=self.fourth_moment[keep],
        )

    def mean_squares(self, group: Ints, groups: int) -> MeanSquares:
        """Infit and outfit (Wright and Masters, 1982), by question or by student.

        Over a group's N answers:

            infit = Σy²/ΣW,  with variance q² = Σ(C − W²)/(ΣW)²
            outfit = Σ(y²/W)/N
            t = (∛infit − 1)·3/q + q/3
        """
        sums = np.zeros((5, groups))
        for part in parts(len(group)):
            given, first = self.only(part), group[part].min(initial=groups)
            squared, variance = given.residual**2, given.variance
            terms = None, squared, variance, squared / variance, given.fourth_moment - variance**2
            within = group[part] - first
            found = np.array([np.bincount(within, term) for term in terms])
            sums[:, first : first + found.shape[1]] += found
        answers, squares, variance, standardised, excess = sums
        with np.errstate(divide="ignore", invalid="ignore"):
            infit, outfit = squares / variance, standardised / answers
            q = np.sqrt(np.maximum(excess / variance**2, 1e-6))
        return MeanSquares(infit=infit, outfit=outfit, infit_t=(np.cbrt(infit) - 1) * 3 / q + q / 3)

    def cusum(self, student: Ints, students: int) -> Cusum:
        """Whether a student changed part-way. Each one's answers stand together, as given.

        The larger of the upper and the lower CUSUM is the range of the running total S:

            S(n) = Σ (y − W·Σy/ΣW) over the first n answers
            size = (max S − min S)/√ΣW

        Taking out Σy makes the test the same whichever estimator gave the ability. It also ends
        each S at 0, so that S is a Brownian bridge, and one running total serves all students.
        """
        size, lengths = np.empty((2, students))
        change_point, fell = np.empty(students, np.intp), np.empty(students, bool)
        for batch in batches(student, students):
            which, found = batch.groups, self.only(batch.answers)._excursions(batch)
            size[which], change_point[which], fell[which] = found
            lengths[which] = Runs(batch.group, batch.size).lengths
        critical = _BRIDGE_RANGE - _WALK_SHORTFALL / np.sqrt(np.maximum(lengths, 1))
        return Cusum(size=size, alarm=size > critical, change_point=change_point, fell=fell)

    def _excursions(self, batch: WholeGroups) -> tuple[Floats, Ints, Bools]:
        """Each student's size, change point and direction."""
        student, students = batch.group, batch.size
        # In double precision, so that what rounding leaves of one student's total is nothing.
        y, w = self.residual.astype(float), self.variance.astype(float)
        variance = np.maximum(np.bincount(student, w, students), 1e-12)
        residual_per_variance = np.bincount(student, y, students) / variance
        running = np.cumsum(y - residual_per_variance[student] * w)

        peak, trough = np.zeros(students), np.zeros(students)
        np.maximum.at(peak, student, running)
        np.minimum.at(trough, student, running)
        fell = peak > -trough
        furthest = np.flatnonzero(running == np.where(fell, peak, trough)[student])
        change_point = np.zeros(students, dtype=np.intp)
        whose = student[furthest]
        change_point[whose] = furthest + 1 - np.searchsorted(student, whose)
        return (peak - trough) / np.sqrt(variance), change_point, fell


def _moments(items: Items, theta: Floats) -> tuple[Floats, Floats, Floats]:
    """E, W and C. Where the scores are 0 and 1, these come to P, PQ and PQ(1 − 3PQ)."""
    if items.steps is None:
        wrong, right = items.probabilities(theta).T
        variance = right * wrong
        return right, variance, variance * (1 - 3 * variance)
    probabilities = items.probabilities(theta)
    categories = np.arange(probabilities.shape[-1], dtype=float)
    expected = probabilities @ categories
    squares = (categories - expected[:, None]) ** 2
    variance = np.einsum("ij,ij->i", probabilities, squares)
    return expected, variance, np.einsum("ij,ij->i", probabilities, squares**2)


def critical_z(tests: int, sides: int = 2) -> float:
    """Bonferroni's bound, Φ⁻¹(1 − 0.05/(sides·tests)): chance passes it in one set in twenty."""
    return NormalDist().inv_cdf(1 - _FALSE_ALARM / sides / max(tests, 1))
