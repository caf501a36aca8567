"""Solving many estimating equations at once, such as one for each student."""

from collections.abc import Callable

import numpy as np

from ucat.measurement.models import Bools, Floats

TOLERANCE = 1e-7  # logits
_SINGLE_TOLERANCE = 1e-4  # the step after one so short would be lost in single precision
_MAX_ITERATIONS = 100
_FEW_ROOTS = 50  # are not worth leaving out

# An estimating equation gives its value, which falls through zero at a maximum, and the
# information, which is about how fast it falls.
Equation = Callable[[Floats], tuple[Floats, Floats]]


def solve(
    equation: Equation,
    start: Floats,
    low: Floats | None = None,
    high: Floats | None = None,
    *,
    among: Callable[[Bools], Equation] | None = None,
    within: float = 0.0,
) -> Floats:
    """Roots by the secant method, bisecting whenever a step would leave the bracket.

    The first step, and any whose secant slopes the wrong way, is Fisher scoring: value/I.
    Each root stops moving once found, so it doesn't depend on the others in the batch.
    `among` gives the equation for only some of them, so that the slow few can go on alone.

    A secant step leaves an error of about its size times that of the step before. Where that is
    `within` what is wanted, no further step is taken to confirm it.
    """
    tolerance = TOLERANCE if start.dtype == np.float64 else _SINGLE_TOLERANCE
    theta, roots, left = start, start.copy(), np.ones(start.shape, dtype=bool)
    last_theta, last_value = start, np.full_like(start, np.nan)
    low = np.full_like(start, -np.inf) if low is None else low
    high = np.full_like(start, np.inf) if high is None else high
    moving = np.ones(start.shape, dtype=bool)
    for iteration in range(_MAX_ITERATIONS):
        value, information = equation(theta)
        low = np.where(value > 0, theta, low)
        high = np.where(value < 0, theta, high)
        longest_step = 2.0 + iteration  # grows, so that a root far from the start is reached
        with np.errstate(divide="ignore", invalid="ignore"):
            secant = (last_value - value) / (theta - last_theta)
            curvature = np.where(secant > 0, secant, np.maximum(information, 1e-12))
            step = np.minimum(np.maximum(value / curvature, -longest_step), longest_step)
            proposed = theta + step
            is_outside = (proposed < low) | (proposed > high)
            proposed = np.where(is_outside, (low + high) / 2, proposed)
        goes_on = np.abs(proposed - theta) > tolerance
        if within and iteration:
            error = np.abs(step * (proposed - last_theta))
            goes_on &= (error > within) | is_outside | ~(secant > 0)
        last_theta, last_value = theta, value
        theta = np.where(moving, proposed, theta)
        moving &= goes_on
        if not (still := np.count_nonzero(moving)):
            break
        if among and len(moving) > 2 * still + _FEW_ROOTS:
            roots[left] = theta
            left[left] = moving
            equation = among(left)
            theta, last_theta, last_value, low, high, moving = (
                each[moving] for each in (theta, last_theta, last_value, low, high, moving)
            )
    if theta.shape == start.shape:
        return theta
    roots[left] = theta
    return roots
