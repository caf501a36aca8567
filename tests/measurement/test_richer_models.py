"""Guessing, slopes and floors. Simulated answers come from formulas written out here."""

from dataclasses import replace

import numpy as np
import pytest

from tests.benchmarks.synthetic import synthetic
from tests.measurement.test_calibration import flat, responses_of, table
from tests.world import World, abilities
from ucat.measurement.calibration.banks import start_of
from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.calibration.validation import compare
from ucat.measurement.models import Items


def logistic(x):
    return 1 / (1 + np.exp(-x))


def start(size, options=4):
    return replace(Start.of(flat(size)), chance=np.full(size, 1 / options))


def answered(chances, rng):
    return Responses.from_matrix((rng.random(chances.shape) < chances).astype(int))


@pytest.mark.parametrize("data", ["medical_responses", "iqitems_scored", "lsat7_responses"])
def test_the_2pl_with_no_prior_agrees_with_r_mirt(shared, data):
    mirt = table(shared, f"{data.partition('_')[0]}_2pl")
    fit = calibrate(flat(len(mirt)), responses_of(shared, data), model="2pl", prior=False)
    assert fit.converged
    assert fit.items.a == pytest.approx(mirt["a_2pl"], abs=0.01)
    assert fit.items.b == pytest.approx(mirt["b_2pl"], abs=0.01)


@pytest.mark.parametrize(("options", "share"), [(4, 1), (4, 0.5), (5, 0), (2, 1), (2, 0.6)])
def test_the_share_of_guessing_is_learnt(options, share):
    rng = np.random.default_rng(1)
    world = World.drawn(1, options=options, guessing=share, slope_sd=0)
    given = Responses.from_matrix(world.scores(abilities(1500, rng), rng))
    fit = calibrate(start(60, options), given, model="guessing")
    assert fit.converged and fit.guessing == pytest.approx(share, abs=0.1)
    assert (10 * fit.items.b - world.even).std() < 2


def test_a_share_that_the_answers_hardly_fix_is_followed_to_its_end():
    """Nobody guesses here. Twenty answers a question say little, and the papers are noise."""
    data = synthetic(2000, 2000, length=20, seed=7)
    adaptive, papers = data.responses, answered(np.full((1000, 40), 0.6), np.random.default_rng(1))
    given = Responses(
        student=np.concatenate([adaptive.student, 2000 + papers.student]),
        question=np.concatenate([adaptive.question, papers.question]),
        score=np.concatenate([adaptive.score, papers.score]),
    )
    fit = calibrate(start_of(data.bank, Model.GUESSING), given, model="guessing")
    assert fit.converged and fit.guessing < 0.4


def test_a_few_answers_leave_the_share_near_its_start():
    rng = np.random.default_rng(2)
    given = Responses.from_matrix(World.drawn(2, size=10).scores(abilities(10, rng), rng))
    assert calibrate(start(10), given, model="guessing").guessing > 0.8
    assert calibrate(replace(start(10), guessing=0.3), given, model="guessing").guessing < 0.5


@pytest.mark.parametrize("prior", [True, False])
def test_the_3pl_recovers_its_values(prior):
    rng = np.random.default_rng(3)
    a, b, c = rng.lognormal(0.4, 0.25, 30), rng.uniform(-1, 1.5, 30), rng.uniform(0.1, 0.3, 30)
    chances = c + (1 - c) * logistic(a * (rng.normal(size=(8000, 1)) - b))
    fit = calibrate(start(30), answered(chances, rng), model="3pl", prior=prior)
    assert fit.converged
    assert np.abs(fit.items.a * fit.ability_sd / a - 1).mean() < 0.08
    assert np.abs((fit.items.b - fit.ability_mean) / fit.ability_sd - b).mean() < 0.1
    assert np.abs(fit.items.c - c).mean() < 0.04


def test_the_1pl_ag_recovers_its_values():
    rng = np.random.default_rng(4)
    b, d, theta = rng.uniform(-1, 3, 40), rng.normal(-1.2, 0.4, 40), rng.normal(0, 1.5, (8000, 1))
    known = logistic(theta - b)
    given = answered(known + (1 - known) * logistic(0.3 * theta + d), rng)
    fit = calibrate(replace(start(40), items=Items(b)), given, model="1pl-ag")
    assert fit.converged and fit.items.omega[0] == pytest.approx(0.3, abs=0.07)
    assert fit.ability_sd == pytest.approx(1.5, abs=0.1)
    assert np.abs(fit.items.b - b).mean() < 0.15 and np.abs(fit.items.guess - d).mean() < 0.17


@pytest.mark.parametrize("model", ["2pl", "3pl", "1pl-ag"])
def test_one_class_gives_sane_values(model):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        given = Responses.from_matrix(World.drawn(seed, size=20).scores(abilities(25, rng), rng))
        fit = calibrate(start(20), given, model=model)
        assert fit.converged and np.abs(fit.items.b).max() < 4
        assert np.abs(np.log(fit.items.slope)).max() < np.log(2)
        assert fit.items.guessing_chance(np.zeros(20)).max() < 0.4


def test_partial_credit_keeps_its_slope_beside_questions_that_get_one():
    rng = np.random.default_rng(5)
    steps = np.array([[0, np.inf], [-0.5, 0.5]] * 8)
    truth = Items(np.linspace(-1, 1, 16), a=np.tile([1.6, 1, 0.7, 1], 4), steps=steps)
    matrix = truth.sample(rng.normal(size=(3000, 1)), rng.random((3000, 16)))
    fit = calibrate(Items(np.zeros(16), steps=steps), Responses.from_matrix(matrix), model="2pl")
    assert fit.items.a == pytest.approx(truth.a, abs=0.2) and (fit.items.a[1::2] == 1).all()


@pytest.mark.parametrize(("slope_sd", "worth_it"), [(0, False), (0.5, True)])
def test_cross_validation_favours_slopes_only_where_there_are_some(slope_sd, worth_it):
    rng = np.random.default_rng(6)
    world = World.drawn(6, guessing=0, size=30, slope_sd=slope_sd)
    given = Responses.from_matrix(world.scores(abilities(600, rng), rng))
    starts = dict.fromkeys(Model, start(30))
    found = compare(starts, given, model=Model.TWO_PL, against=Model.GUESSING)
    assert found.students == 600 and found.is_worth_it is worth_it
