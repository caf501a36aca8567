"""How well a test tells these students apart."""

import math
from typing import NamedTuple

import numpy as np

from ucat.measurement.models import Floats

_MIN_STUDENTS = 5
_HIGHEST = 0.999


class Reliability(NamedTuple):
    value: float  # the share of the measures' variance that is true difference between students

    @property
    def separation(self) -> float:
        """The true spread, in errors of measurement: √(R/(1 − R))."""
        return math.sqrt(self.value / (1 - self.value))


def reliability(ability: Floats, se: Floats) -> Reliability | None:
    """R = 1 − mean(SE²)/Var(measures) (Wright and Masters, 1982). None for too few students."""
    if len(ability) < _MIN_STUDENTS:
        return None
    error_variance = float(np.mean(se**2))
    variance = float(ability.var(ddof=1))
    return Reliability(
        min(1 - error_variance / variance, _HIGHEST) if variance > error_variance else 0.0
    )
