"""How well answers fit the model: mean squares, and a CUSUM of each student's residuals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ucat.measurement.batches import parts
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
        residual, variance, fourth_moment = np.empty((3, len(scores)))
        for part in parts(len(scores)):
            probabilities = items.take(part).probabilities(theta[part])
            categories = np.arange(probabilities.shape[-1], dtype=float)
            expected = probabilities @ categories
            squares = (categories - expected[:, None]) ** 2
            residual[part] = scores[part] - expected
            variance[part] = np.maximum(np.einsum("ij,ij->i", probabilities, squares), 1e-12)
            fourth_moment[part] = np.einsum("ij,ij->i", probabilities, squares**2)
        return cls(residual=residual, variance=variance, fourth_moment=fourth_moment)

    def only(self, keep: Bools) -> "Residuals":
        if keep.all():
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

        def total(values: Floats | None) -> Floats:
            return np.bincount(group, values, groups).astype(float)

        squared = self.residual**2
        variance = total(self.variance)
        with np.errstate(divide="ignore", invalid="ignore"):
            infit = total(squared) / variance
            outfit = total(squared / self.variance) / total(None)
            infit_variance = total(self.fourth_moment - self.variance**2) / variance**2
        q = np.sqrt(np.maximum(infit_variance, 1e-6))
        return MeanSquares(infit=infit, outfit=outfit, infit_t=(np.cbrt(infit) - 1) * 3 / q + q / 3)

    def cusum(self, student: Ints, students: int) -> Cusum:
        """Whether a student changed part-way. Each one's answers stand together, as given.

        The larger of the upper and the lower CUSUM is the range of the running total S:

            S(n) = Σ (y − W·Σy/ΣW) over the first n answers
            size = (max S − min S)/√ΣW

        Taking out Σy makes the test the same whichever estimator gave the ability. It also ends
        each S at 0, so that S is a Brownian bridge, and one running total serves all students.
        """
        length = np.bincount(student, minlength=students)
        variance = np.maximum(np.bincount(student, self.variance, students), 1e-12)
        residual_per_variance = np.bincount(student, self.residual, students) / variance
        running = np.cumsum(self.residual - residual_per_variance[student] * self.variance)

        peak, trough = np.zeros(students), np.zeros(students)
        np.maximum.at(peak, student, running)
        np.minimum.at(trough, student, running)
        size = (peak - trough) / np.sqrt(variance)
        critical = _BRIDGE_RANGE - _WALK_SHORTFALL / np.sqrt(np.maximum(length, 1))

        fell = peak > -trough
        furthest = np.flatnonzero(running == np.where(fell, peak, trough)[student])
        first_answer = np.cumsum(length) - length
        change_point = np.zeros(students, dtype=np.intp)
        change_point[student[furthest]] = furthest + 1 - first_answer[student[furthest]]
        return Cusum(size=size, alarm=size > critical, change_point=change_point, fell=fell)


def critical_z(tests: int, sides: int = 2) -> float:
    """Bonferroni's bound, Φ⁻¹(1 − 0.05/(sides·tests)): chance passes it in one set in twenty."""
    return NormalDist().inv_cdf(1 - _FALSE_ALARM / sides / max(tests, 1))
