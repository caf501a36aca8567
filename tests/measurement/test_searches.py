import math

import numpy as np
import pytest

from tests.measurement.patterns import one_student
from ucat.measurement import searches

# Nine right of ten at 0. At the midpoint 0 of −4..4, x − μ = 4 against σ = 1.58.
NINE = one_student([0] * 10, [1] * 9 + [0])


@pytest.mark.parametrize(
    ("kept", "z", "point", "side"),
    [
        (searches.HALF, 3.0, 0, 1),
        (searches.HALF, 0.7, 2, 1),  # 0..4; at 2, x − μ = 0.19
        (searches.GOLDEN, 0.7, 1.528, 1),  # −0.944..4; there x − μ = 0.78 against σ = 1.21
        (searches.GOLDEN, 0.5, 2.472, -1),  # then 0.944..4
    ],
)
def test_a_section_search_stops_at_the_first_point_that_passes(kept, z, point, side):
    found = np.ravel(searches.section_search(NINE, -4, 4, kept, z)[:2])
    assert found == pytest.approx([point, side], abs=1e-3)


def test_the_z_score_search_in_both_versions():
    def search(z):
        return searches.z_score_search(NINE, np.zeros(1), -4, 4, z)[0][0]

    assert (search(3), search(0), search(0.7)) == pytest.approx((0, 4 / 2.5, 4 / 2.5))
    assert search(1e-4) == pytest.approx(math.log(9), abs=1e-3)


def test_a_score_below_chance_is_raised_to_it():
    # P = 0.6, so w = 0.5/0.6. x = 0.2w, μ = 0.6w and σ² = 0.24w²: a step of −2, not −3.
    step = searches.z_score_search(one_student([0], [0], c=[0.2]), np.zeros(1), -9, 9, 0)[0]
    assert step[0] == pytest.approx(-2)
