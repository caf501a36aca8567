import math

import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, sat
from tests.adaptive.selection.steps import FINE, after, difficulties
from ucat.adaptive.engine import Engine


@pytest.mark.parametrize("slopes", [[1.0] * 300, [1 + n * 1e-6 for n in range(300)]])
def test_randomesque_takes_any_of_the_best_few(slopes):
    engine = Engine(
        arrays_of(WIDE, a=slopes),
        design(select="randomesque", estimate="eap", candidates=4),
        np.arange(4000),
    )
    questions, times = np.unique(engine.question, return_counts=True)
    assert questions.tolist() == [148, 149, 150, 151]
    assert times == pytest.approx([1000] * 4, rel=0.1)


@pytest.mark.parametrize("select", ["band", "nearest", "mfi", "mepv", "quasi-match"])
def test_equal_questions_are_used_evenly(select):
    engine, _ = sat(arrays_of([0] * 20), design(select=select, length=5), 2000)
    assert engine.usage().asked == pytest.approx([500] * 20, rel=0.15)


def test_match_allows_for_guessing():
    arrays = arrays_of(FINE, a=[2.0] * 801, c=[0.25] * 801)
    for select in ("match", "quasi-match", "mfi"):
        first = difficulties(arrays, design(select=select, estimate="mle"), [1])
        assert first == pytest.approx([-math.log((1 + math.sqrt(3)) / 2) / 2], abs=0.006)


@pytest.mark.parametrize(("score", "question"), [(1, 3), (0, 1)])
def test_quasi_match_looks_on_the_side_of_the_score(score, question):
    arrays, rules = arrays_of([-3, -0.2, 0, 0.9, 3]), design("dichotomous-search", search_z=2)
    assert after(arrays, rules, [(2, score)]).question[0] == question


def test_progressive_selection_starts_at_random_and_ends_on_target():
    def misses(**options):
        rules = design(select="progressive", estimate="eap", length=20, **options)
        engine, students = sat(arrays_of(WIDE), rules, 150)
        return np.abs(WIDE[engine.answers()[0]] - students.ability[:, None]).mean(axis=0)

    plain, slow = misses(), misses(acceleration=3)
    assert plain[0] > 1.8 and plain[-1] < 0.5
    assert slow[2:8].mean() > plain[2:8].mean() + 0.3
