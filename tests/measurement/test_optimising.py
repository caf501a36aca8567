import sys
from dataclasses import dataclass

import numpy as np
import pytest

from ucat.measurement.calibration import optimising
from ucat.measurement.calibration.optimising import Parameters, minimise


@pytest.fixture(autouse=True, params=["the usual library", "scipy"])
def library(request, monkeypatch):
    if request.param == "scipy":
        monkeypatch.setitem(sys.modules, "nlopt", None)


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
    monkeypatch.setattr(optimising, "MAX_EVALUATIONS", 1)
    _, converged = search(point([0, 0], [0]))
    assert not converged


def test_a_search_that_can_go_no_lower_ends_and_says_so():
    def misleading(at):
        value, gradient = bowl(at)
        return value, gradient.from_vector(-gradient.vector())

    start, curvature = point([0, 0], [0]), point([1e6, 1e6], [1])
    found, converged = minimise(misleading, start=start, curvature=curvature, tolerance=1e-3)
    assert not converged and found.vector() == pytest.approx(start.vector(), abs=1e-3)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("at_call", [2, 3, 4, 5])
def test_an_exception_stops_the_search_at_once_and_gets_through(kind, at_call):
    calls = []

    def interrupted(at):
        calls.append(at)
        if len(calls) >= at_call:
            raise kind
        return bowl(at)

    start, curvature = point([0, 0], [0]), point([1e6, 1e6], [1])
    with pytest.raises(kind):
        minimise(interrupted, start=start, curvature=curvature, tolerance=1e-3)
    assert len(calls) == at_call
