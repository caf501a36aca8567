import math

import numpy as np
import pytest
from scipy import integrate, stats

from ucat.measurement import ability as estimates
from ucat.measurement import searches
from ucat.measurement.ability import Patterns
from ucat.measurement.models import Items
from ucat.measurement.posterior import owen_update


def one(b, scores, **parameters):
    items = Items(np.array(b, float), **{k: np.array(v, float) for k, v in parameters.items()})
    return Patterns(items, np.array(scores), np.zeros(len(b), int), 1)


def test_equal_questions_give_the_log_odds():
    ability, se, bound = estimates.maximum_likelihood(one([1.5] * 10, [1] * 7 + [0] * 3))
    assert (ability[0], se[0], bound[0]) == pytest.approx((1.5 + math.log(7 / 3), 2.1**-0.5, 0))


@pytest.mark.parametrize(("score", "side"), [(1, 1), (0, -1)])
def test_an_extreme_score_is_measured_three_tenths_in(score, side):
    ability, _, bound = estimates.maximum_likelihood(one([90] * 15, [score] * 15))
    assert (ability[0], bound[0]) == pytest.approx((90 + side * math.log(14.7 / 0.3), side))


def test_a_student_with_no_answers_has_no_measure():
    patterns = Patterns(Items(np.zeros(2)), np.array([1, 0]), np.array([1, 1]), 3)
    for estimate in (estimates.maximum_likelihood, estimates.weighted_likelihood, estimates.wright):
        assert np.isnan(estimate(patterns).ability).tolist() == [True, False, True]


def test_warms_estimate_adds_half_a_point_each_way_on_equal_questions():
    ability = estimates.weighted_likelihood(one([0] * 8, [1] * 8)).ability
    assert ability[0] == pytest.approx(math.log(8.5 / 0.5))


def test_wrights_formulas():
    ability, se, _ = estimates.wright(one([0, 2, 1, 1], [1, 0, 1, 1]))
    assert (ability[0], se[0]) == pytest.approx((1 + math.log(3), math.sqrt(4 / 3)))


def test_the_highest_of_several_maxima_is_taken():
    random, students, size = np.random.default_rng(3), 400, 6
    b, a = random.uniform(-3, 3, (students, size)), random.uniform(1, 3, (students, size))
    scores = random.integers(2, size=(students, size))
    items = Items(b.ravel(), a.ravel(), np.full(b.size, 0.15))
    patterns = Patterns(items, scores.ravel(), np.repeat(np.arange(students), size), students)
    right = 0.15 + 0.85 / (1 + np.exp(-a * (np.linspace(-8, 8, 1601)[:, None, None] - b)))
    heights = np.log(np.where(scores, right, 1 - right + 1e-300)).sum(axis=2)
    peaks = ((heights[1:-1] > heights[:-2]) & (heights[1:-1] > heights[2:] + 1e-9)).sum(axis=0)
    ability, _, bound = estimates.maximum_likelihood(patterns)
    assert (peaks[bound == 0] > 1).sum() > 10
    assert (heights.max(axis=0) - patterns.log_likelihood(ability))[bound == 0].max() < 0.02
    assert (heights.max(axis=0) - heights[0])[bound < 0].max() < 0.02


@pytest.mark.parametrize(
    ("right", "worked"), [(1, (0.727915, 0.764476)), (0, (-0.042289, 0.564784))]
)
def test_owens_update_agrees_with_direct_integration(right, worked):
    def moment(power):
        def density(theta):
            chance = 0.2 + 0.8 * stats.norm.cdf(1.3 * (theta - 0.9))
            prior = math.exp(-((theta - 0.3) ** 2) / 1.6)
            return theta**power * prior * (chance if right else 1 - chance)

        return integrate.quad(density, -9, 9)[0]

    mean = moment(1) / moment(0)
    got = np.ravel(owen_update(*(np.array([x]) for x in (0.3, 0.8, 1.3, 0.9, 0.2, right))))
    assert got == pytest.approx([mean, moment(2) / moment(0) - mean**2], abs=1e-7)
    assert got == pytest.approx(worked, abs=1e-6)


# Nine right of ten at 0. At the midpoint 0 of −4..4, x − μ = 4 against σ = 1.58.
NINE = one([0] * 10, [1] * 9 + [0])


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
    found = np.ravel(searches.section_search(NINE, -4, 4, kept, z))
    assert found == pytest.approx([point, side], abs=1e-3)


def test_the_z_score_search_in_both_versions():
    def search(z):
        return searches.z_score_search(NINE, np.zeros(1), -4, 4, z)[0][0]

    assert (search(3), search(0), search(0.7)) == pytest.approx((0, 4 / 2.5, 4 / 2.5))
    assert search(1e-4) == pytest.approx(math.log(9), abs=1e-3)


def test_a_score_below_chance_is_raised_to_it():
    # P = 0.6, so w = 0.5/0.6. x = 0.2w, μ = 0.6w and σ² = 0.24w²: a step of −2, not −3.
    step = searches.z_score_search(one([0], [0], c=[0.2]), np.zeros(1), -9, 9, 0)[0]
    assert step[0] == pytest.approx(-2)
