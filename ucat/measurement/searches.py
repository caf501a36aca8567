"""Xiao's (1993) running estimates, which stay at a test point until the answers refute it.

Each returns the estimate, and the side of it (−1, 0 or +1) on which the student's score lies.
"""

import numpy as np

from ucat.measurement.ability import Patterns
from ucat.measurement.models import Floats

HALF = 0.5
GOLDEN = (5**0.5 - 1) / 2
_NARROWEST = 0.01  # logits
_MOST_STEPS = 20


def section_search(
    patterns: Patterns, low: float, high: float, kept: float, z: float
) -> tuple[Floats, Floats]:
    """Test the region's midpoint, and while it fails keep the share `kept` on the score's side."""
    point = np.full(patterns.students, (low + high) / 2)
    width = high - low
    while True:
        excess, variance = _score_test(patterns, point)
        refuted = excess**2 > z**2 * variance
        if width < _NARROWEST or not refuted.any():
            return point, np.sign(excess)
        point = point + refuted * np.sign(excess) * width * (1 - kept) / 2
        width *= kept


def z_score_search(
    patterns: Patterns, point: Floats, low: float, high: float, z: float
) -> tuple[Floats, Floats]:
    """Step by (x − μ)/σ² until the point passes. With z = 0, take one step and test nothing."""
    floor, ceiling = np.full_like(point, -np.inf), np.full_like(point, np.inf)
    for _ in range(_MOST_STEPS):
        excess, variance = _score_test(patterns, point)
        stepped = np.clip(point + excess / np.maximum(variance, 1e-12), low, high)
        if z == 0:
            return stepped, np.zeros_like(point)
        moving = (excess**2 > z**2 * variance) & (stepped != point)
        if not moving.any():
            break
        # Unguarded, the steps can swing between the region's two ends for ever.
        floor, ceiling = np.where(excess > 0, point, floor), np.where(excess < 0, point, ceiling)
        between = (np.maximum(floor, low) + np.minimum(ceiling, high)) / 2
        stepped = np.where((stepped <= floor) | (stepped >= ceiling), between, stepped)
        point = np.where(moving, stepped, point)
    return point, np.sign(excess)


def _score_test(patterns: Patterns, point: Floats) -> tuple[Floats, Floats]:
    """x − μ and σ² of the best-weighted score, which is raised to chance level if below it."""
    theta = point[patterns.student]
    expected, weight, information = patterns.items.curve(theta)
    score = patterns.total(weight * patterns.scores.astype(np.float64))
    if patterns.items.has_guessing:
        score = np.maximum(score, patterns.total(weight * patterns.items.guessing_chance(theta)))
    return score - patterns.total(weight * expected), patterns.total(information)
