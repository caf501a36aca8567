import math

import numpy as np
import pytest

from tests.adaptive.banks import arrays_of, design, reasons
from tests.adaptive.selection.steps import FINE, after, difficulties
from ucat.adaptive.engine import Engine
from ucat.records import Ended


def test_wright_steps_by_two_over_the_length():
    asked = difficulties(arrays_of(FINE), design("wright"), [1, 0, 0, 1, 1])
    assert asked == pytest.approx([0, 2, 1, 1 / 3, 1 / 3 + 1 / 2], abs=0.01)


def test_missouri_steps_evenly_until_the_answers_differ():
    asked = difficulties(arrays_of(FINE), design("missouri"), [1, 1, 0, 1])
    assert asked[:3] == pytest.approx([0, 0.693, 1.386], abs=0.006)
    assert sum(1 / (1 + math.exp(b - asked[3])) for b in asked[:3]) == pytest.approx(2, abs=0.01)


def test_missouri_stops_with_no_question_in_reach():
    assert reasons(after(arrays_of([0, 1, -0.9]), design("missouri"), [(0, 1)])) == {
        Ended.EXHAUSTED
    }
    assert after(arrays_of([0, 1, -0.9]), design("missouri"), [(0, 0)]).question[0] == 2


def test_halkitis_starts_easy_and_is_steadied_by_dummies():
    arrays = arrays_of(FINE)
    first = FINE[Engine(arrays, design("halkitis"), np.arange(500)).question]
    assert (first.min(), first.max()) == pytest.approx((-0.75, -0.25), abs=0.011)
    chance = 1 / (1 + math.exp(-0.5))
    engine = after(arrays, design("halkitis"), [(350, 1)])
    assert engine.ability[0] == pytest.approx((1 - chance) / (0.5 + chance * (1 - chance)))
    engine = after(arrays, design("halkitis"), [(390 + n, n % 2) for n in range(5)], 500)
    assert FINE[engine.question].mean() == pytest.approx(engine.ability[0], abs=0.03)
