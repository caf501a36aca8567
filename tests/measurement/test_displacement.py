import numpy as np
import pytest

from tests.benchmarks.synthetic import synthetic
from ucat.measurement import displacement
from ucat.measurement.ability import Patterns
from ucat.measurement.contrasts import contrasts, drift
from ucat.measurement.leave_one_out import leave_one_out
from ucat.measurement.models import Items

STUDENTS, QUESTIONS = 1200, 20
RATED = np.linspace(-1.5, 1.5, QUESTIONS)
STUDENT, QUESTION = np.divmod(np.arange(STUDENTS * QUESTIONS), QUESTIONS)
HALF = STUDENT * 2 // STUDENTS


def _answers(truth, gain=0.0, rated=None):
    """Everyone answers everything. The second half of the students is stronger by `gain`."""
    random = np.random.default_rng(2)
    ability = random.normal(0, 1, STUDENTS)[STUDENT] + gain * HALF
    scores = truth.sample(ability, random.random(len(STUDENT)))
    answers = Patterns.of(rated or Items(RATED), STUDENT, QUESTION, scores, STUDENTS)
    return leave_one_out(answers, np.ones(len(scores), dtype=bool))


def test_displacement_on_short_adaptive_sittings_is_the_error_in_the_rating():
    data = synthetic(6000, 40, length=10)
    given, rated = data.responses, Items.from_questions(data.bank.questions)
    answers = Patterns.of(rated, given.student, given.question, given.score, 6000)
    found = displacement.displacements(leave_one_out(answers, given.score >= 0), given.question, 40)
    sure = found.se < 0.15
    slope, _ = np.polyfit((data.difficulty - rated.b)[sure], found.size[sure], 1)
    assert sure.sum() > 25
    assert slope == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("model", [{}, {"a": np.full(20, 1.7), "c": np.full(20, 0.2)}])
def test_only_the_misrated_question_is_displaced(model):
    truth = Items(RATED + (np.arange(QUESTIONS) == 7), **model).take(QUESTION)
    found = displacement.displacements(
        _answers(truth, rated=Items(RATED, **model)), QUESTION, QUESTIONS + 1
    )
    assert np.flatnonzero(found.flagged()).tolist() == [7]
    assert found.size[7] == pytest.approx(1, abs=0.25)
    assert np.isnan(found.size[-1])


def test_a_class_that_grows_is_no_drift_but_a_leaked_question_is():
    answers = _answers(Items(RATED[QUESTION] - 1.2 * HALF * (QUESTION == 12)), gain=1.5)
    found = drift(answers, QUESTION, QUESTIONS, STUDENT)
    assert np.flatnonzero(found.flagged()).tolist() == [12]
    assert found.size[12] == pytest.approx(-1.2, abs=0.35)


def test_a_steep_or_a_blunt_question_has_not_drifted_when_the_class_grows():
    slopes = np.ones(QUESTIONS)
    slopes[[8, 11]] = 2.2, 0.4
    answers = _answers(Items(RATED, a=slopes).take(QUESTION), gain=1.5)
    assert not drift(answers, QUESTION, QUESTIONS, STUDENT).flagged().any()


def test_one_group_of_three_is_set_against_the_others():
    group = STUDENT % 3
    answers = _answers(Items(RATED[QUESTION] + 1.2 * (group == 2) * (QUESTION == 4)))
    found = contrasts(answers, QUESTION, QUESTIONS, group, 3)
    assert np.flatnonzero(found.flagged().any(axis=1)).tolist() == [4]
    assert found.size[4, 2] == pytest.approx(1.2, abs=0.35)


def test_a_wrong_rating_is_no_misfit_but_a_flat_curve_is():
    truth = Items(RATED + 2 * (np.arange(QUESTIONS) == 3), a=np.where(np.arange(20) == 9, 0.01, 1))
    answers = _answers(truth.take(QUESTION))
    fit = displacement.fit_after_displacement(
        answers, QUESTION, displacement.displacements(answers, QUESTION, QUESTIONS)
    )
    assert np.flatnonzero(fit.infit_t > 3).tolist() == [9]
