import math

import numpy as np
import pytest

from tests.adaptive.banks import questions_of
from ucat.measurement.models import Items

THETA = 0.7
MIXED = Items.from_questions(
    questions_of(
        [0.2] * 5,
        a=[1, 1.7, 1.7, 1, 1],
        c=[0, 0, 0.2, 0, 0],
        guess=[None, None, None, -1.1, None],
        omega=[0, 0, 0, 0.4, 0],
        scores=[(), (), (), (), (0, 1, 2, 3)],
        steps=[(), (), (), (), (-8, 1, 7)],
    )
)


def logistic(x):
    return 1 / (1 + math.exp(-x))


def test_each_model_in_one_bank_follows_its_formula():
    rasch, two = logistic(0.5), logistic(1.7 * 0.5)
    right = [rasch, two, 0.2 + 0.8 * two, rasch + (1 - rasch) * logistic(0.4 * THETA - 1.1)]
    credit = np.exp([0, 1.3, 1.3 + 0.4, 1.3 + 0.4 - 0.2])
    credit /= credit.sum()
    chances = [[1 - p, p, 0, 0] for p in right] + [credit]
    assert MIXED.probabilities(np.array(THETA)) == pytest.approx(np.array(chances))
    assert MIXED.expected(np.array(THETA)) == pytest.approx([*right, credit @ [0, 1, 2, 3]])
    assert MIXED.top.tolist() == [1, 1, 1, 1, 3]


def warm_term(theta):
    return MIXED.curve_and_warm_term(theta)[1]


def test_information_and_warms_term_match_numerical_derivatives():
    low, at, high = (MIXED.probabilities(np.array(THETA + h)) for h in (-1e-4, 0, 1e-4))
    first, second = (high - low) / 2e-4, (high - 2 * at + low) / 1e-8
    at = np.maximum(at, 1e-300)
    assert MIXED.information(np.array(THETA)) == pytest.approx((first**2 / at).sum(1), rel=1e-5)
    assert warm_term(np.array(THETA)) == pytest.approx((first * second / at).sum(1), rel=1e-4)


def test_drawn_scores_follow_the_probabilities():
    scores = MIXED.sample(np.array(THETA), np.linspace(0, 1, 10_000, endpoint=False)[:, None])
    shares = (scores[..., None] == np.arange(4)).mean(axis=0)
    assert shares == pytest.approx(MIXED.probabilities(np.array(THETA)), abs=2e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("theta", [-2000.0, 2000.0])
def test_abilities_far_from_a_question_give_finite_figures(theta):
    for figure in (MIXED.probabilities, MIXED.expected, MIXED.information, warm_term):
        assert np.isfinite(figure(np.array(theta))).all()
