"""How well a test tells these students apart."""

import math
from typing import NamedTuple

import numpy as np

from ucat.measurement.models import Floats

_MIN_STUDENTS = 5
_HIGHEST = 0.999
_LEAST_KEPT = 0.25  # answers that conflict can leave a posterior as wide as its prior


class Reliability(NamedTuple):
    value: float  # the share of the measures' variance that is true difference between students

    @property
    def separation(self) -> float:
        """The true spread, in errors of measurement: √(R/(1 − R))."""
        return math.sqrt(self.value / (1 - self.value))


def reliability(ability: Floats, se: Floats, prior_sd: Floats | float) -> Reliability | None:
    """R = 1 − mean(error²)/Var(measures) (Wright and Masters, 1982). None for too few students.

    A prior draws a measure towards its mean, noise and all, by w = 1 − SE²/σ². So only w·SE² of
    the measures' variance is error. `prior_sd` is σ, and infinite for a measure that has no prior.
    """
    if len(ability) < _MIN_STUDENTS:
        return None
    kept = np.maximum(1 - (se / prior_sd) ** 2, _LEAST_KEPT)
    error_variance = float(np.mean(kept * se**2))
    variance = float(ability.var(ddof=1))
    return Reliability(
        min(1 - error_variance / variance, _HIGHEST) if variance > error_variance else 0.0
    )
