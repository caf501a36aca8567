import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design
from tests.adaptive.studies import figures
from ucat.adaptive.simulation import Students, simulate, sittings


def test_the_simulator_tries_those_rules_on_a_second_sitting():
    students, arrays = Students.normal(200, 1), arrays_of(WIDE)

    def firsts(**options):
        (engine,) = sittings(arrays, design("owen", length=10, **options), students)
        return WIDE[engine.answers()[0][:, 0]]

    assert np.corrcoef(firsts(start_from_last=True), students.ability)[0, 1] > 0.7
    assert np.abs(firsts(avoid_repeats=True)).mean() > np.abs(firsts()).mean()


def test_partial_credit_questions_shorten_a_test():
    graded = arrays_of(WIDE, scores=[(0, 1, 2, 3), ()] * 150, steps=[(-5, 0, 5), ()] * 150)
    got = figures(graded, design(), Students.normal(1000, 1))
    assert got.mean_length < 7 and 0.62 < got.coverage < 0.76


@pytest.mark.parametrize("cap", [0.05, 0.3])
def test_no_wave_takes_a_question_past_its_cap_by_more_than_one_percent(cap):
    """Alike students all want the same questions, which is the worst case."""
    rules = design("owen", length=2, max_exposure=cap)
    outcome = simulate(arrays_of(WIDE), rules, Students.normal(1500, 1, sd=0))
    assert cap - 0.01 < outcome.usage.asked.max() / 1500 <= cap + 0.01
