import math

import numpy as np
import pytest

from tests.measurement.patterns import one_student
from ucat.measurement.ability import (
    Patterns,
    maximum_likelihood,
    posterior_mode,
    weighted_likelihood,
    wright,
)
from ucat.measurement.models import Items


def test_equal_questions_give_the_log_odds():
    ability, se, bound = maximum_likelihood(one_student([1.5] * 10, [1] * 7 + [0] * 3))
    assert (ability[0], se[0], bound[0]) == pytest.approx((1.5 + math.log(7 / 3), 2.1**-0.5, 0))


@pytest.mark.parametrize(("score", "side"), [(1, 1), (0, -1)])
def test_an_extreme_score_is_measured_three_tenths_in(score, side):
    ability, _, bound = maximum_likelihood(one_student([90] * 15, [score] * 15))
    assert (ability[0], bound[0]) == pytest.approx((90 + side * math.log(14.7 / 0.3), side))


def test_a_student_with_no_answers_has_no_measure():
    patterns = Patterns(
        items=Items(np.zeros(2)), scores=np.array([1, 0]), student=np.array([1, 1]), students=3
    )
    for estimate in (maximum_likelihood, weighted_likelihood, wright):
        assert np.isnan(estimate(patterns).ability).tolist() == [True, False, True]


def test_warms_estimate_adds_half_a_point_each_way_on_equal_questions():
    ability = weighted_likelihood(one_student([0] * 8, [1] * 8)).ability
    assert ability[0] == pytest.approx(math.log(8.5 / 0.5))


def test_wrights_formulas():
    ability, se, _ = wright(one_student([0, 2, 1, 1], [1, 0, 1, 1]))
    assert (ability[0], se[0]) == pytest.approx((1 + math.log(3), math.sqrt(4 / 3)))


def test_the_highest_of_several_maxima_is_taken():
    random, students, size = np.random.default_rng(3), 400, 6
    b, a = random.uniform(-3, 3, (students, size)), random.uniform(1, 3, (students, size))
    scores = random.integers(2, size=(students, size))
    items = Items(b.ravel(), a=a.ravel(), c=np.full(b.size, 0.15))
    student = np.repeat(np.arange(students), size)
    patterns = Patterns(items=items, scores=scores.ravel(), student=student, students=students)
    right = 0.15 + 0.85 / (1 + np.exp(-a * (np.linspace(-8, 8, 1601)[:, None, None] - b)))
    heights = np.log(np.where(scores, right, 1 - right + 1e-300)).sum(axis=2)
    peaks = ((heights[1:-1] > heights[:-2]) & (heights[1:-1] > heights[2:] + 1e-9)).sum(axis=0)
    ability, _, bound = maximum_likelihood(patterns)
    assert (peaks[bound == 0] > 1).sum() > 10
    right = 0.15 + 0.85 / (1 + np.exp(-a * (ability[:, None] - b)))
    reached = np.log(np.where(scores, right, 1 - right + 1e-300)).sum(axis=1)
    assert (heights.max(axis=0) - reached)[bound == 0].max() < 0.02
    assert (heights.max(axis=0) - heights[0])[bound < 0].max() < 0.02


def test_the_posterior_mode_is_drawn_towards_the_prior():
    # At θ = ln 3, P = 0.75, so four right answers have ℓ′ = 1: the prior's pull from θ − σ².
    theta = math.log(3)
    found = posterior_mode(one_student([0] * 4, [1] * 4), np.array([theta - 4]), 2.0)
    assert (found.ability[0], found.se[0]) == pytest.approx((theta, (0.75 + 0.25) ** -0.5))


def test_the_highest_mode_is_found_among_the_steepest_questions_that_a_bank_accepts():
    random, students, size = np.random.default_rng(4), 200, 12
    b, a = random.uniform(-6, 6, (students, size)), random.uniform(5, 20, (students, size))
    scores = (b < random.normal(size=(students, 1))) | (random.random(b.shape) < 0.4)
    items = Items(b.ravel(), a=a.ravel(), c=np.full(b.size, 0.4))
    student = np.repeat(np.arange(students), size)
    patterns = Patterns(items=items, scores=scores.ravel() * 1, student=student, students=students)

    def heights(theta):
        wrong = 0.6 / (1 + np.exp(a * (theta[..., None] - b)))
        return np.log(np.where(scores, 1 - wrong, wrong)).sum(axis=-1) - theta**2 / 8

    mode = posterior_mode(patterns, mean=np.zeros(students), sd=2.0).ability
    assert (heights(np.linspace(-7, 7, 701)[:, None]).max(axis=0) - heights(mode)).max() < 0.02
