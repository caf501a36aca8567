import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, sat
from tests.adaptive.studies import figures
from ucat.adaptive.answer_log import SCORED, WARM_UP
from ucat.adaptive.design.design import STRUCTURED_SELECTIONS
from ucat.adaptive.design.storage import NAMES
from ucat.adaptive.engine import Engine
from ucat.adaptive.simulation import Students


@pytest.mark.parametrize("rate", [50, 65, 80])
@pytest.mark.parametrize("name", [n for n in NAMES if n not in ("mastery", *STRUCTURED_SELECTIONS)])
def test_the_success_rate_is_within_five_points_of_the_setting(name, rate):
    rules = design(name, success_rate=rate)
    got = figures(arrays_of(WIDE[::2]), rules, Students.normal(150, 1))
    assert 100 * got.success_rate == pytest.approx(rate, abs=5)


def test_the_success_rate_allows_for_guessing_and_partial_credit():
    arrays = arrays_of(WIDE, c=[0.25, 0] * 150, scores=[(), (0, 1, 2, 3)] * 150)
    got = figures(
        arrays, design(success_rate=75, estimate="eap", length=15), Students.normal(300, 1)
    )
    assert got.success_rate == pytest.approx(0.75, abs=0.05)


def test_warm_up_questions_are_easy_and_change_nothing():
    engine = Engine(arrays_of(WIDE), design(warm_up=3), np.arange(50))
    start = engine.ability
    for _ in range(3):
        assert (engine.role == WARM_UP).all() and WIDE[engine.question].max() <= -1
        engine.answer(0)
    assert (engine.role == SCORED).all() and (engine.ability == start).all()
    assert not engine.result().length.any()


def test_a_students_own_start_comes_before_the_teachers():
    engine = Engine(arrays_of(WIDE), design("owen", start=120), [1, 2], start=[np.nan, -1])
    assert WIDE[engine.question] == pytest.approx([2, -1], abs=0.02)


def test_earlier_questions_come_only_when_no_other_is_left():
    avoid = np.tile(np.arange(10) < 6, (20, 1))
    questions = sat(arrays_of([0] * 10), design(length=6), 20, avoid=avoid)[0].answers()[0]
    assert (questions[:, :4] >= 6).all() and (questions[:, 4:] < 6).all()
