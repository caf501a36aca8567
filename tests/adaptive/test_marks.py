import numpy as np
import pytest

from tests.adaptive.banks import questions_of
from ucat import api
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import NAMES
from ucat.adaptive.engine import Engine
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.course.plan.purposes import settings_for
from ucat.errors import UsageError

HARD = api.Bank(tuple(questions_of(np.linspace(3, 6, 40))))
USUAL = api.Bank(tuple(questions_of(np.linspace(-2.9, 3, 60))))


def test_the_posterior_and_the_percent_against_plain_sums():
    points = {21: 1, 31: 0, 26: 1, 41: 1, 45: 0, 33: 1}
    theta = np.linspace(-9, 9, 3601)
    errors, weights = np.polynomial.hermite_e.hermegauss(30)

    def right(question):
        b = (question.difficulty - 100) / 10 + np.log(2) + 0.6 * errors
        return (0.25 + 0.75 / (1 + np.exp(b - theta[:, None]))) @ weights / weights.sum()

    posterior = np.exp(-0.5 * (theta / 1.5) ** 2)
    for number, point in points.items():
        posterior *= right(USUAL[number]) if point else 1 - right(USUAL[number])
    posterior /= posterior.sum()
    mean = posterior @ theta
    score = api.score(USUAL, points)
    assert score.measure.ability == pytest.approx(100 + 10 * mean, abs=0.1)
    assert score.measure.se == pytest.approx(10 * (posterior @ (theta - mean) ** 2) ** 0.5, abs=0.1)
    percent = 100 * posterior @ np.mean([right(question) for question in USUAL], axis=0)
    assert score.percent == pytest.approx(percent, abs=0.5)


WORKSHEET = api.Bank(tuple(questions_of(np.zeros(24))))


@pytest.mark.parametrize(("right", "grade"), [(24, "A"), (22, "A"), (18, "C"), (3, "F")])
def test_whoever_answers_the_whole_bank_gets_their_real_percent(right, grade):
    design = settings_for(Purpose.GRADED, WORKSHEET).design
    score = api.score(WORKSHEET, {n: int(n <= right) for n in range(1, 25)}, design)
    assert (score.percent, score.decision) == (pytest.approx(100 * right / 24), grade)


@pytest.mark.parametrize("right", [2, 12, 22, 23])
def test_one_question_left_out_is_worth_no_more_than_one_question(right):
    score = api.score(WORKSHEET, {n: int(n <= right) for n in range(1, 24)})
    assert 100 * right / 24 < score.percent < 100 * (right + 1) / 24


def test_the_percent_takes_no_leap_at_half_of_the_bank():
    def percent(answers):
        return api.score(WORKSHEET, dict.fromkeys(range(1, answers + 1), 1)).percent

    rises = np.diff([percent(answers) for answers in range(9, 25)])
    assert rises.min() > 0 and rises.max() < 100 / 24


def test_a_graded_test_goes_on_while_every_answer_is_right():
    design = settings_for(Purpose.GRADED, WORKSHEET).design
    engine, asked = Engine(BankArrays.of(WORKSHEET), design, np.arange(1)), 0
    while engine.question[0] >= 0:
        engine.answer(np.array([True]))
        asked += 1
    assert asked == 24


@pytest.mark.parametrize("name", NAMES)
def test_all_right_or_all_wrong_is_a_bound_in_every_design(name):
    for point, bound in ((1, "at least"), (0, "at most")):
        assert api.score(USUAL, dict.fromkeys(range(21, 41), point), name).measure.bound == bound


@pytest.mark.parametrize("right", [0, 1, 4])
def test_a_fail_on_a_hard_bank_shows_no_passing_measure(right):
    score = api.score(HARD, {n: int(n <= right) for n in range(1, 21)}, "mastery")
    assert score.decision == "fail"
    assert score.measure.ability < 100 or score.measure.bound == "at most"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("bank", [HARD, USUAL], ids=["hard", "usual"])
def test_a_wrong_answer_never_raises_the_running_estimate(name, bank):
    engine = Engine(BankArrays.of(bank), api.load_design(name, start=100), np.arange(50))
    random = np.random.default_rng(1)
    chance = np.linspace(0, 1, 50)
    while (going := engine.question >= 0).any():
        before, right = engine.ability, random.random(50) < chance
        engine.answer(right)
        assert (engine.ability <= before)[going & ~right].all()
        assert (engine.ability >= before)[going & right].all()


def test_a_students_own_start_aims_the_questions_but_leaves_the_mark_alone():
    sitting, points = api.Sitting(USUAL, seed=1, start=125), {}
    assert sitting.question.difficulty > 108
    while question := sitting.question:
        points[question.id] = int(question.difficulty < 110)
        sitting.answer(points[question.id])
    assert sitting.result() == api.score(USUAL, points)


def test_cuts_are_read_as_they_are_typed():
    assert api.load_design(cuts=["75 %", "62,5%"]).cuts == ("62.5%", "75%")
    assert api.load_design(cuts=["105"]).cuts == (105,)
    for cuts in (["60%", 100], ["100%"], ["60%", "60.0%"], ["sixty"]):
        with pytest.raises(UsageError, match="cuts must be"):
            api.load_design(cuts=cuts)
    with pytest.raises(UsageError, match="Guessing alone gets 25%"):
        api.Sitting(USUAL, api.load_design(cuts=["20%"]), seed=1)


def test_a_simulation_tells_of_guessers_and_of_wrong_results():
    coins = api.Bank(tuple(api.Question(q.id, "?", ("a", "b"), 1, q.difficulty) for q in USUAL))
    listing = api.simulate(coins, api.load_design("original", cuts=[90]), students=500)
    assert listing.guessers.passing > 0.5 and listing.coverage < 0.4
    assert "Guessing alone passes too often" in listing.advice[1]
    default = api.simulate(coins, api.load_design(cuts=[90]), students=500)
    assert default.guessers.passing < 0.05 and 50 < default.guessers.percent < 58
    short = api.simulate(USUAL, api.load_design(cuts=[100], length=3), students=500)
    assert short.correct_classification < 0.8 and "falls short" in short.advice[1]


@pytest.mark.parametrize("stray", [100, 1])
def test_a_stray_difficulty_leaves_a_bank_on_its_own_scale(stray):
    """A new question is rated 100 until someone says otherwise, wherever the others lie."""
    questions = questions_of([*np.linspace(37, 43, 40), (stray - 100) / 10])
    points = {number: number <= 24 for number in range(2, 41, 2)}
    alone = api.score(api.Bank(tuple(questions[:-1])), points).measure.ability
    assert 490 < alone < 515
    with_stray = api.score(api.Bank(tuple(questions)), points).measure.ability
    assert with_stray == pytest.approx(alone, abs=0.01)
