import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, reasons
from ucat.adaptive.engine import Engine
from ucat.adaptive.scoring import score_patterns
from ucat.adaptive.simulation import Students, simulate
from ucat.records import Ended

FLAT = arrays_of([0] * 80)


# On a question at the cut, each answer moves the log ratio by 0.25. It passes at
# ln(0.9/0.05) = 2.89 and fails at ln(0.1/0.95) = −2.25.
@pytest.mark.parametrize(("score", "length"), [(1, 12), (0, 10)])
def test_the_sequential_test_stops_at_walds_bounds(score, length):
    engine = Engine(FLAT, design("mastery"), [1])
    while engine.question[0] >= 0:
        engine.answer(score)
    result = engine.result()
    assert (result.length[0], result.decision[0], result.forced[0]) == (length, score, False)
    assert reasons(engine) == {Ended.DECIDED}


@pytest.mark.parametrize(
    ("name", "options", "right", "decision", "forced"),
    [
        ("mastery", {}, 11, 1, True),
        ("mastery", {}, 9, 0, True),
        ("ucat", {"cuts": [100]}, 15, 1, False),  # 1.10 ± 1.96 × 0.52
        ("ucat", {"cuts": [100]}, 14, 1, True),  # 0.85 ± 1.96 × 0.49
        ("wright", {}, 13, 1, False),  # 0.62 ± 0.47
        ("wright", {}, 8, 0, True),  # −0.41 ± 0.46
        ("ucat", {"cuts": [85, 115]}, 10, 1, False),
        ("ucat", {"cuts": [85, 115]}, 17, 2, True),
    ],
)
def test_decisions_on_twenty_answers(name, options, right, decision, forced):
    scores = [1] * right + [0] * (20 - right)
    result = score_patterns(FLAT, design(name, **options), [range(20)], [scores])
    assert (result.decision[0], result.forced[0]) == (decision, forced)


@pytest.mark.parametrize("rule", ["sprt", "aci"])
def test_several_grades_are_told_apart(rule):
    rules = design("mastery", cuts=[85, 100, 115], classify=rule, max_length=100)
    truth = np.repeat([-2.25, -0.75, 0.75, 2.25], 50)
    result = simulate(arrays_of(WIDE), rules, Students.of(truth, 1)).result
    assert np.mean(result.decision == np.repeat(range(4), 50)) > 0.95
    assert result.forced.mean() < 0.1
