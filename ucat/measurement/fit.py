"""How well answers fit the model: mean squares, and a CUSUM of each student's residuals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ucat.measurement.models import Bools, Floats, Ints, Items

_FALSE_ALARM = 0.05  # the chance of any false flag of one kind, however many are tested
_BRIDGE_RANGE = 2.0  # a Brownian bridge's range is wider once in a hundred (Kuiper's test)


class MeanSquares(NamedTuple):
    """One entry a group of answers; NaN for an empty one. A t is about standard normal."""

    infit: Floats
    outfit: Floats
    infit_t: Floats


class Cusum(NamedTuple):
    """One entry a student."""

    size: Floats  # the largest run of residuals, in standard deviations of their total
    alarm: Bools
    change_point: Ints  # the number of answers before the change
    fell: Bools  # the later answers were the worse ones


@dataclass(frozen=True)
class Residuals:
    """One entry an answer."""

    residual: Floats  # the score less the expected score
    variance: Floats
    fourth: Floats  # the score's fourth central moment

    @classmethod
    def of(cls, items: Items, theta: Floats, scores: Ints) -> Self:
        chances = items.probabilities(theta)
        points = np.arange(chances.shape[-1], dtype=float)
        expected = chances @ points
        squares = (points - expected[:, None]) ** 2
        variance = np.maximum(np.einsum("ij,ij->i", chances, squares), 1e-12)
        fourth = np.einsum("ij,ij->i", chances, squares**2)
        return cls(scores.astype(float) - expected, variance, fourth)

    def only(self, keep: Bools) -> "Residuals":
        return Residuals(self.residual[keep], self.variance[keep], self.fourth[keep])

    def mean_squares(self, group: Ints, groups: int) -> MeanSquares:
        """Infit and outfit (Wright and Masters, 1982), by question or by student."""

        def total(values: Floats | None) -> Floats:
            return np.bincount(group, values, groups).astype(float)

        count, information, squared = total(None), total(self.variance), self.residual**2
        with np.errstate(divide="ignore", invalid="ignore"):
            infit, outfit = total(squared) / information, total(squared / self.variance) / count
            infit_variance = total(self.fourth - self.variance**2) / information**2
        return MeanSquares(infit, outfit, _standardised(infit, infit_variance))

    def cusum(self, student: Ints, students: int) -> Cusum:
        """Each student's answers must stand together, in the order given.

        The larger of the upper and the lower CUSUM is the range of the running total.
        """
        count = np.bincount(student, minlength=students)
        information = np.maximum(np.bincount(student, self.variance, students), 1e-12)
        # Taking out the total makes the test the same whichever estimator gave the ability.
        excess = np.bincount(student, self.residual, students) / information
        running = np.cumsum(self.residual - excess[student] * self.variance)
        peak, trough, turn = np.zeros(students), np.zeros(students), np.zeros(students, np.intp)
        np.maximum.at(peak, student, running)
        np.minimum.at(trough, student, running)
        fell = peak > -trough
        at = np.flatnonzero(running == np.where(fell, peak, trough)[student])
        turn[student[at]] = at + 1 - (np.cumsum(count) - count)[student[at]]
        size = (peak - trough) / np.sqrt(information)
        # A walk of a few steps falls short of the smooth range by about this much.
        shortfall = 0.6 / np.sqrt(np.maximum(count, 1))
        return Cusum(size, size > _BRIDGE_RANGE - shortfall, turn, fell)


def critical_z(tests: int, sides: int = 2) -> float:
    """Bonferroni's bound: what chance alone passes in only one set of `tests` in twenty."""
    return NormalDist().inv_cdf(1 - _FALSE_ALARM / sides / max(tests, 1))


def _standardised(mean_square: Floats, variance: Floats) -> Floats:
    """Wilson and Hilferty's cube root."""
    spread = np.sqrt(np.maximum(variance, 1e-6))
    t: Floats = (np.cbrt(mean_square) - 1) * 3 / spread + spread / 3
    return t
