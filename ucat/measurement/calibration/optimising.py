"""scipy's L-BFGS-B, on named parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from ucat.measurement.models import Floats

MAX_ITERATIONS = 1000
_MEMORY = 20  # past steps that correct the curvature
_NEAR_ENOUGH = 0.01  # standard errors. Rounding can end a large fit short of a finer tolerance.
_ROUNDING = 2e-7  # of the objective, which may have been worked out in single precision


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """A subclass's fields are flat arrays, which the optimiser sees end to end.

    The same class holds a gradient or a curvature, with one entry for each parameter.
    """

    def vector(self) -> Floats:
        return np.concatenate(list(vars(self).values()), dtype=float)

    def from_vector(self, vector: Floats) -> Self:
        """Parameters of the same shapes as these."""
        ends = np.cumsum([len(values) for values in vars(self).values()])
        return type(self)(**dict(zip(vars(self), np.split(vector, ends[:-1]), strict=True)))


P = TypeVar("P", bound=Parameters)


class _Point(NamedTuple):
    offset: Floats
    value: float
    gradient: Floats

    def refined(self, *, beside: "_Point") -> "_Point":
        """Where they agree to within rounding, the trapezium rule gives the better value."""
        change = float((self.gradient + beside.gradient) @ (self.offset - beside.offset)) / 2
        if abs(beside.value + change - self.value) < _ROUNDING * abs(self.value):
            return self._replace(value=beside.value + change)
        return self


def minimise(
    objective: Callable[[P], tuple[float, P]], *, start: P, curvature: P, tolerance: float
) -> tuple[P, bool]:
    """The minimum, and whether it was reached. `objective` gives its value and its gradient.

    `curvature` is roughly each second derivative, so 1/√curvature is a standard error. The search
    ends when Newton's step for each parameter is under `tolerance` of its standard error.
    """
    from scipy import optimize  # slow to load, and only a calibration needs it

    se = 1 / np.sqrt(curvature.vector())
    value, gradient = objective(start)
    newton_length = max(float(np.linalg.norm(gradient.vector() * se)), tolerance)
    # L-BFGS-B takes no curvature, and its first step has length 1. In these units the objective
    # is about equally curved every way, and that first step is Newton's.
    unit = se * newton_length
    origin = start.vector()
    lowest = _Point(np.zeros(len(origin)), value, gradient.vector() * unit)

    def rescaled_objective(offset: Floats) -> tuple[float, Floats]:
        nonlocal lowest
        if np.array_equal(offset, lowest.offset):
            return lowest.value, lowest.gradient
        value, gradient = objective(start.from_vector(origin + offset * unit))
        point = _Point(offset.copy(), value, gradient.vector() * unit).refined(beside=lowest)
        if point.value < lowest.value:
            lowest = point
        return point.value, point.gradient

    result = optimize.minimize(
        rescaled_objective,
        np.zeros(len(origin)),
        jac=True,
        method="L-BFGS-B",
        options={
            "gtol": tolerance * newton_length,
            "ftol": 0.0,  # only the gradient says that the search is over
            "maxcor": _MEMORY,
            "maxiter": MAX_ITERATIONS,
        },
    )
    remaining = float(np.abs(result.jac).max()) / newton_length
    return start.from_vector(origin + result.x * unit), remaining <= max(tolerance, _NEAR_ENOUGH)
