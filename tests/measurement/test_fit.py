import numpy as np
import pytest

from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.fit import Residuals, critical_z
from ucat.measurement.models import Items


def _at_tams_estimates(shared, name):
    """Residuals without the extreme questions and students, and TAM's table for the rest."""
    folder = shared / "reference"
    table = np.genfromtxt(folder / f"{name}_items.csv", delimiter=",", names=True)
    file = "iqitems_scored.csv" if name == "iqitems" else f"{name}_responses.csv"
    kept = table["extreme"] == 0
    matrix = np.genfromtxt(folder / file, delimiter=",")[1:, 1:][:, kept]
    matrix = matrix[(matrix == 0).any(axis=1) & (matrix == 1).any(axis=1)]
    student, question = np.nonzero(matrix >= 0)
    scores = matrix[student, question].astype(int)
    answers = Patterns.of(Items(table["jmle_b"][kept]), student, question, scores, len(matrix))
    ability = maximum_likelihood(answers).ability
    return Residuals.of(answers.items, ability[student], scores), student, question, table[kept]


@pytest.mark.parametrize("name", ["kct", "iqitems", "medical"])
def test_questions_fit_as_tam_says(shared, name):
    residuals, _, question, tam = _at_tams_estimates(shared, name)
    for column, ours in residuals.mean_squares(question, len(tam))._asdict().items():
        assert ours == pytest.approx(tam[f"jmle_{column}"], abs=0.005), column


def test_students_fit_as_tam_says(shared):
    residuals, student, _, _ = _at_tams_estimates(shared, "kct")
    tam = np.genfromtxt(shared / "reference" / "kct_persons.csv", delimiter=",", names=True)
    tam = tam[tam["extreme"] == 0]
    fit = residuals.mean_squares(student, len(tam))
    assert fit.infit == pytest.approx(tam["jmle_infit"], abs=0.005)
    assert fit.outfit == pytest.approx(tam["jmle_outfit"], abs=0.005)


def test_partial_credit_uses_the_variance_of_the_score():
    # Three equally likely scores: mean 1, variance 2/3.
    items = Items(np.zeros(2), steps=np.zeros((2, 2)))
    fit = Residuals.of(items, np.zeros(2), np.array([2, 1])).mean_squares(np.array([0, 0]), 2)
    assert fit.infit[0] == fit.outfit[0] == pytest.approx(0.75)
    assert np.isnan(fit.infit[1])


def test_cusum_finds_where_a_student_changed():
    scores = np.array([1] * 10 + [0] * 10 + [1, 0] * 10 + [0] * 10 + [1] * 10)
    residuals = Residuals.of(Items(np.zeros(60)), np.zeros(60), scores)
    found = residuals.cusum(np.repeat([0, 2, 3], 20), 4)
    assert found.size == pytest.approx(np.array([5, 0, 0.5, 5]) / 5**0.5)
    assert found.alarm.tolist() == [True, False, False, True]
    assert (found.change_point[[0, 3]].tolist(), found.fell[[0, 3]].tolist()) == (
        [10, 10],
        [True, False],
    )


def test_more_tests_need_more_evidence():
    assert [critical_z(1), critical_z(50)] == pytest.approx([1.960, 3.291], abs=0.001)
