"""A library's L-BFGS, on named parameters.

It is NLopt's, since scipy's takes longer to load than most recalibrations take in all. scipy's
serves on the platforms that NLopt isn't built for.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from ucat.measurement.models import Floats

MAX_EVALUATIONS = 1200
_MEMORY = 20  # past steps that correct the curvature
_NEAR_ENOUGH = 0.01  # standard errors. Rounding can end a large fit short of a finer tolerance.
_ROUNDING = 3e-7  # of the objective, which may have been worked out in single precision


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
_Function = Callable[[Floats], tuple[float, Floats]]  # its value and its gradient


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


class _Finished(Exception):
    """Ends a library's search, so that the rule for that is ours in either one."""


def minimise(
    objective: Callable[[P], tuple[float, P]], *, start: P, curvature: P, tolerance: float
) -> tuple[P, bool]:
    """The minimum, and whether it was reached. `objective` gives its value and its gradient.

    `curvature` is roughly each second derivative, so 1/√curvature is a standard error. The search
    ends when Newton's step for each parameter is under `tolerance` of its standard error.
    """
    se = 1 / np.sqrt(curvature.vector())
    first_value, first_gradient = objective(start)
    # L-BFGS takes no curvature, and its first step has length 1. In these units the objective
    # is about equally curved every way, and that first step is Newton's.
    newton_length = max(float(np.linalg.norm(first_gradient.vector() * se)), tolerance)
    unit, origin = se * newton_length, start.vector()
    best = _Point(np.zeros(len(origin)), first_value, first_gradient.vector() * unit)
    evaluations = 0

    def remaining() -> float:
        return float(np.abs(best.gradient).max()) / newton_length

    def rescaled(offset: Floats) -> tuple[float, Floats]:
        nonlocal best, evaluations
        if np.array_equal(offset, best.offset):
            point = best
        else:
            value, gradient = objective(start.from_vector(origin + offset * unit))
            point = _Point(offset.copy(), value, gradient.vector() * unit).refined(beside=best)
        if point.value <= best.value:
            best = point
        evaluations += 1
        if remaining() <= tolerance or evaluations >= MAX_EVALUATIONS:
            raise _Finished
        return (point.value - first_value) / newton_length**2, point.gradient / newton_length**2

    with suppress(_Finished):
        _search(rescaled, np.zeros(len(origin)))
    converged = remaining() <= max(tolerance, _NEAR_ENOUGH)
    return start.from_vector(origin + best.offset * unit), converged


def _search(function: _Function, start: Floats) -> None:
    """Until `function` raises, or no step leads any lower."""
    try:
        import nlopt
    except ImportError:
        from scipy import optimize

        optimize.minimize(
            function,
            start,
            jac=True,
            method="L-BFGS-B",
            options={"gtol": 0.0, "ftol": 0.0, "maxcor": _MEMORY},
        )
        return

    # An exception must not pass through NLopt, which would go on calling, and then lose it.
    raised: list[BaseException] = []

    def filling(at: Floats, gradient: Floats) -> float:
        try:
            if not raised:
                value, gradient[:] = function(at)
                return value
        except BaseException as error:  # noqa: BLE001 - it is raised again below
            raised.append(error)
            search.force_stop()
        return math.inf

    search = nlopt.opt(nlopt.LD_LBFGS, len(start))
    search.set_min_objective(filling)
    search.set_vector_storage(_MEMORY)
    with suppress(nlopt.exception, nlopt.ForcedStop, nlopt.RoundoffLimited):
        search.optimize(start)
    if search.get_force_stop():
        # With none kept, it was Ctrl+C, pressed while NLopt itself was at work.
        raise raised[0] if raised else KeyboardInterrupt
