from dataclasses import replace

import numpy as np
import pytest

from tests.classes import adaptive_class, bank_at
from ucat.errors import UcatError
from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.calibration.linking import TooLittleData, Unlinked, linked
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.models import Items

DATA = {"kct": "kct_responses", "iqitems": "iqitems_scored", "medical": "medical_responses"}


def responses_of(shared, name):
    matrix = np.genfromtxt(shared / "reference" / f"{name}.csv", delimiter=",", skip_header=1)
    return Responses.from_matrix(matrix[:, 1:])


def table(shared, name):
    return np.genfromtxt(shared / "reference" / f"{name}_items.csv", delimiter=",", names=True)


def paper(truth, students, seed=0, mean=0.0):
    random = np.random.default_rng(seed)
    truth = truth if isinstance(truth, Items) else Items(np.asarray(truth, float))
    return truth.sample(
        random.normal(mean, 1, (students, 1)), random.random((students, len(truth)))
    )


def flat(size):
    return Items(np.zeros(size))


@pytest.mark.parametrize("name", DATA)
def test_jmle_agrees_with_tam(shared, name):
    tam = table(shared, name)
    fit = calibrate(flat(len(tam)), responses_of(shared, DATA[name]), "jmle")
    kept = tam["extreme"] == 0
    assert fit.converged and (fit.estimated == kept).all()
    assert fit.items.b[kept] == pytest.approx(tam["jmle_b"][kept], abs=0.0005)
    assert fit.se[kept] == pytest.approx(tam["jmle_se"][kept], abs=0.0005)


@pytest.mark.parametrize(("name", "sd"), [("iqitems", 1.381619), ("medical", 1.001584)])
def test_marginal_with_no_prior_agrees_with_tam(shared, name, sd):
    tam = table(shared, name)
    fit = calibrate(flat(len(tam)), responses_of(shared, DATA[name]), prior=False)
    assert fit.converged
    assert fit.items.b == pytest.approx(tam["mml_b_centred"], abs=0.001)
    assert fit.ability_sd == pytest.approx(sd, abs=0.002)


@pytest.mark.parametrize("model", ["pcm", "rsm"])
@pytest.mark.parametrize(("method", "column"), [("marginal", "mml"), ("jmle", "jmle")])
def test_thresholds_agree_with_tam(shared, model, method, column):
    tam, start = table(shared, f"verbagg_{model}"), Items(np.zeros(24), steps=np.zeros((24, 2)))
    scale = np.zeros(24, dtype=int) if model == "rsm" else np.arange(24)
    given = responses_of(shared, "verbagg_responses")
    fit = calibrate(replace(Start.of(start), rating_scale=scale), given, method, prior=False)
    origin = fit.ability_mean if method == "marginal" else 0
    expected = np.column_stack([tam[f"{column}_step1"], tam[f"{column}_step2"]])
    assert fit.converged
    assert fit.items.b[:, None] + fit.items.steps - origin == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("method", ["marginal", "jmle"])
def test_questions_with_different_top_scores_are_calibrated_together(method):
    inf = np.inf
    steps = np.array([[0, inf, inf], [-0.7, 0.7, inf], [-1, 0.2, 0.8]] * 8)
    truth = Items(np.linspace(-1, 1, 24), steps=steps)
    start = Items(np.zeros(24), steps=np.where(steps == inf, inf, 0))
    fit = calibrate(start, Responses.from_matrix(paper(truth, 4000)), method)
    assert fit.items.b == pytest.approx(truth.b, abs=0.2)
    assert fit.items.steps == pytest.approx(steps, abs=0.25)


def test_jmle_keeps_the_steps_of_a_question_with_a_score_that_nobody_gave():
    start = Items(np.zeros(6), steps=np.tile([-0.5, 0.5], (6, 1)))
    matrix = paper(start, 100)
    matrix[matrix[:, 0] == 1, 0] = 2
    fit = calibrate(start, Responses.from_matrix(matrix), "jmle")
    assert fit.converged and fit.items.steps[0].tolist() == [-0.5, 0.5]
    assert fit.items.steps[1].tolist() != [-0.5, 0.5]


@pytest.mark.parametrize(
    ("students", "questions", "error", "runs", "published"),
    [
        (30, 40, 0.6, 12, 0.51),
        (150, 60, 0.6, 8, 0.41),
        (150, 60, 0, 8, 0.14),
        (150, 60, None, 4, 0.63),
    ],
)
def test_accuracy_on_adaptive_sittings(students, questions, error, runs, published):
    errors = []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        truth = random.normal(0, 1.2, questions)
        bank = bank_at(truth * 0 if error is None else random.normal(truth, error))
        sittings = adaptive_class(bank, truth, random.normal(size=students), random)
        rows = [(n, a.id - 1, a.score) for n, s in enumerate(sittings) for a in s.answers]
        student, question, score = np.array(rows).T
        given = Responses(student=student, question=question, score=score)
        fit = calibrate(Items.from_questions(bank.questions), given)
        errors.append((fit.items.b - truth).std())
    assert np.mean(errors) < published + 0.05


def test_new_questions_move_freely_in_an_exact_bank():
    truth = np.concatenate([np.linspace(-2, 2, 150), [-2, 2, -1.5, 1.5]])
    new = np.arange(154) >= 150
    given = Responses.from_matrix(paper(truth, 60))
    fit = calibrate(replace(Start.of(Items(truth * ~new)), prior_group=new.astype(int)), given)
    assert np.abs(fit.items.b - truth)[new].mean() < 0.45
    assert np.abs(fit.items.b - truth)[~new].mean() < 0.15


@pytest.mark.parametrize("centre", [0, 90])
def test_a_wild_starting_value_does_no_harm(centre):
    truth = np.linspace(-2, 2, 20)
    start = truth + centre
    start[3] += 90
    fit = calibrate(Items(start), Responses.from_matrix(paper(truth, 500)))
    assert fit.converged and (fit.items.b - truth).std() < 0.15


@pytest.mark.parametrize("method", ["marginal", "jmle"])
def test_groups_with_no_common_question_are_refused(method):
    matrix = paper(np.zeros(10), 40)
    matrix[:25, 5:] = matrix[25:, :5] = -1
    with pytest.raises(Unlinked, match=r"2 groups.*25 sittings on 5 questions.*15 sittings"):
        calibrate(flat(10), Responses.from_matrix(matrix), method)


def test_a_stray_student_is_left_out():
    matrix = paper(np.zeros(10), 40)
    matrix[1:, 8:] = matrix[0, :8] = -1
    given = Responses.from_matrix(matrix)
    fit = calibrate(flat(10), given)
    assert (fit.linked == (given.student > 0)).all()
    assert fit.estimated.tolist() == [True] * 8 + [False] * 2


def test_jmle_refuses_groups_that_are_infinitely_far_apart():
    """No student or question is extreme here, and yet the likelihood has no maximum."""
    matrix = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 1, 0], [1, 1, 0, 1]] * 3)
    with pytest.raises(Unlinked, match="Use the marginal method"):
        calibrate(flat(4), Responses.from_matrix(matrix), "jmle")
    fit = calibrate(flat(4), Responses.from_matrix(matrix))
    assert fit.converged and fit.items.b[:2].max() < fit.items.b[2:].min()


@pytest.mark.parametrize("method", ["marginal", "jmle"])
@pytest.mark.parametrize("matrix", [np.ones((9, 4)), np.full((9, 4), -1), [[0] * 4, [1] * 4] * 5])
def test_answers_that_tell_no_questions_apart_are_refused(method, matrix):
    with pytest.raises(TooLittleData):
        calibrate(flat(4), Responses.from_matrix(np.array(matrix)), method)


def test_jmle_with_another_model_and_impossible_scores_are_refused():
    matrix = paper(np.zeros(4), 20)
    with pytest.raises(UcatError, match="Rasch"):
        calibrate(flat(4), Responses.from_matrix(matrix), "jmle", model="2pl")
    with pytest.raises(UcatError, match="top score"):
        calibrate(flat(4), Responses.from_matrix(matrix * 2))


@pytest.mark.parametrize("students", [5, 100])
def test_a_chain_of_any_length_is_one_group_and_a_stray_is_not_in_it(students):
    student = np.repeat(np.arange(students + 1), 2)
    question = student + np.tile([0, 1], students + 1)  # each shares one with the next
    question[-2:] += 1
    given = Responses(student=student, question=question, score=question % 2)
    assert (linked(given) == (student < students)).all()
    assert linked(given.only(student < students)).all()
