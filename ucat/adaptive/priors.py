"""A prior for each student, regressed on something known of them (van der Linden, 1998)."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

FEWEST_STUDENTS = 20


class Prior(NamedTuple):
    """In units."""

    mean: float
    sd: float


@dataclass(frozen=True, kw_only=True)
class Regression:
    """Of measures on one known value, by least squares."""

    intercept: float
    slope: float
    residual_variance: float
    students: int
    mean_known: float
    sum_of_squares: float  # of the known values about their mean
    lowest: float
    highest: float

    @classmethod
    def learnt(cls, known: Sequence[float], measures: Sequence[float]) -> Self | None:
        """None from too few students, or if they all have the same value."""
        students = len(known)
        if students < FEWEST_STUDENTS or (variance := statistics.pvariance(known)) < 1e-12:
            return None
        slope, intercept = statistics.linear_regression(known, measures)
        residuals = (y - intercept - slope * x for x, y in zip(known, measures, strict=True))
        return cls(
            intercept=intercept,
            slope=slope,
            residual_variance=sum(each**2 for each in residuals) / (students - 2),
            students=students,
            mean_known=statistics.fmean(known),
            sum_of_squares=variance * students,
            lowest=min(known),
            highest=max(known),
        )

    def prior(self, known: float, error: float) -> Prior:
        """The prediction for a new student. `error` is that of the measures that were regressed.

        A posterior's mean lies nearer the line than the truth does, by its own variance. Unless
        that is added back, priors learnt from their own results would narrow with each class.
        """
        within = min(max(known, self.lowest), self.highest)  # a typing slip leads no further
        leverage = 1 / self.students + (known - self.mean_known) ** 2 / self.sum_of_squares
        variance = self.residual_variance * (1 + leverage) + error**2
        return Prior(self.intercept + self.slope * within, math.sqrt(variance))
