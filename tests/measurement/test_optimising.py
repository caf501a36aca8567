from dataclasses import dataclass

import numpy as np
import pytest

from ucat.measurement.calibration import optimising
from ucat.measurement.calibration.optimising import Parameters, minimise


@dataclass(frozen=True, kw_only=True)
class Point(Parameters):
    sharp: np.ndarray
    unused: np.ndarray
    flat: np.ndarray


def point(sharp, flat):
    return Point(sharp=np.array(sharp, float), unused=np.zeros(0), flat=np.array(flat, float))


def bowl(at):
    """Lowest at (1, −2) and 3, and a million times as curved one way as the other."""
    sharp, flat = at.sharp - [1, -2], at.flat - 3
    return 1e6 * np.cosh(sharp).sum() + np.cosh(flat).sum(), point(
        1e6 * np.sinh(sharp), np.sinh(flat)
    )


def search(start):
    return minimise(bowl, start=start, curvature=point([1e6, 1e6], [1]), tolerance=1e-3)


def test_each_parameter_is_found_to_within_its_own_standard_error():
    found, converged = search(point([0, 0], [0]))
    assert converged
    assert found.sharp == pytest.approx([1, -2], abs=1e-5)
    assert found.flat == pytest.approx([3], abs=1e-2)


def test_a_search_that_starts_at_the_minimum_stays_there():
    found, converged = search(point([1, -2], [3]))
    assert converged and found.vector().tolist() == [1, -2, 3]


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(optimising, "MAX_ITERATIONS", 1)
    _, converged = search(point([0, 0], [0]))
    assert not converged


def test_an_objective_in_single_precision_is_minimised_as_closely():
    def rounded(at):
        value, gradient = bowl(at)
        return np.round(value * 4) / 4, gradient  # as single precision does near the minimum

    start, curvature = point([0, 0], [0]), point([1e6, 1e6], [1])
    found, converged = minimise(rounded, start=start, curvature=curvature, tolerance=1e-3)
    assert converged and found.flat == pytest.approx([3], abs=2e-3)
