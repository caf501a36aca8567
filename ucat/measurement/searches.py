"""Xiao's (1993) running estimates, which stay at a test point until the answers refute it.

A point is refuted when |x − μ| > zσ. Here x is the student's weighted score, and μ and σ² are
its mean and variance for an ability at that point.
"""

from typing import NamedTuple

import numpy as np

from ucat.measurement.ability import Patterns
from ucat.measurement.models import Floats

HALF = 0.5
GOLDEN = (5**0.5 - 1) / 2
_NARROWEST = 0.01  # logits
_MAX_STEPS = 20


class Found(NamedTuple):
    """One entry a student."""

    point: Floats  # the estimate
    side: Floats  # of the point, on which the score lies: −1, 0 or +1
    information: Floats  # at the point


def section_search(patterns: Patterns, low: float, high: float, kept: float, z: float) -> Found:
    """Test the region's midpoint, and while it is refuted keep the share on the score's side.

    `kept` is HALF for the dichotomous search, and GOLDEN for the golden-section search.
    """
    point = np.full(patterns.students, (low + high) / 2)
    side, information = np.zeros_like(point), np.zeros_like(point)
    searching = np.arange(patterns.students)
    width = high - low
    while True:
        residual, variance = _score_test(patterns, point[searching])
        side[searching] = np.sign(residual)
        information[searching] = variance
        refuted = residual**2 > z**2 * variance
        if width < _NARROWEST or not refuted.any():
            return Found(point, side, information)
        searching, patterns = searching[refuted], patterns.only(refuted)
        point[searching] += side[searching] * width * (1 - kept) / 2
        width *= kept


def z_score_search(patterns: Patterns, point: Floats, low: float, high: float, z: float) -> Found:
    """Step by (x − μ)/σ² while the point is refuted. With z = 0, take one step and test nothing."""
    found, side, information = point.copy(), np.zeros_like(point), np.zeros_like(point)
    searching = np.arange(patterns.students)
    too_low, too_high = np.full_like(point, -np.inf), np.full_like(point, np.inf)
    for _ in range(_MAX_STEPS):
        residual, variance = _score_test(patterns, point)
        proposed = np.clip(point + residual / np.maximum(variance, 1e-12), low, high)
        if z == 0:
            return Found(proposed, side, information=patterns.gradient(proposed)[1])
        information[searching] = variance
        side[searching] = np.sign(residual)
        moving = (residual**2 > z**2 * variance) & (proposed != point)
        if not moving.any():
            return Found(found, side, information)
        # Unguarded, the steps can swing between the region's two ends for ever. So a step that
        # reaches a point already tried goes to the middle of what is left.
        too_low = np.where(residual > 0, point, too_low)
        too_high = np.where(residual < 0, point, too_high)
        midpoint = (np.maximum(too_low, low) + np.minimum(too_high, high)) / 2
        proposed = np.where((proposed <= too_low) | (proposed >= too_high), midpoint, proposed)

        searching, patterns = searching[moving], patterns.only(moving)
        point, too_low, too_high = proposed[moving], too_low[moving], too_high[moving]
        found[searching] = point
    information[searching] = patterns.gradient(point)[1]
    return Found(found, side, information)


def _score_test(patterns: Patterns, point: Floats) -> tuple[Floats, Floats]:
    """x − μ and σ², where x = Σ w·score, μ = Σ wP and σ² = Σ w²PQ = I, with w = P′/(PQ).

    An x below chance level, Σ wg, is raised to it.
    """
    theta = point.take(patterns.student)
    expected, weight, information = patterns.items.curve(theta)
    residual = patterns.total(weight * (patterns.scores - expected))
    if patterns.items.has_guessing:
        by_chance = patterns.items.guessing_chance(theta)
        residual = np.maximum(residual, patterns.total(weight * (by_chance - expected)))
    return residual, patterns.total(information)
