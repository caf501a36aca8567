import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, reasons, sat
from tests.adaptive.studies import cheat
from ucat.adaptive.design.storage import NAMES
from ucat.adaptive.engine import Engine
from ucat.adaptive.simulation import Students, sit
from ucat.records import Ended

NEW = arrays_of(WIDE, pretest=[n % 30 == 0 for n in range(300)])


@pytest.mark.parametrize("name", NAMES)
def test_a_review_that_changes_nothing_changes_nothing(name):
    engine, _ = sat(NEW, design(name, warm_up=1), 10)
    ended, ability = engine.ended, engine.result().ability
    engine.revise(engine.answers()[2])
    assert (engine.ended == ended).all() and engine.result().ability == pytest.approx(ability)


def test_one_mended_answer_is_measured_and_adds_no_question_to_a_fixed_length():
    engine = Engine(arrays_of([0] * 30), design(length=10), [1])
    for score in [1, 0] * 5:
        engine.answer(score)
    engine.revise([1, 1] + [1, 0] * 4)
    assert (engine.question[0], engine.result().ability[0]) == pytest.approx((-1, np.log(6 / 4)))


def test_a_review_never_reopens_a_sitting_that_ran_out_of_time():
    engine = Engine(arrays_of(WIDE), design(), [1])
    engine.answer(0)
    engine.stop(Ended.TIME)
    engine.revise([1])
    assert reasons(engine) == {Ended.TIME} and engine.result().bound[0] == 1


def test_failing_on_purpose_then_mending_all_goes_on_to_a_real_measure():
    students = Students.of(np.zeros(200), 1)
    engine = Engine(arrays_of(WIDE), design(), students.seeds)
    for _ in range(15):
        engine.answer(0)
    engine.revise(np.ones((200, 15)))
    assert (engine.question >= 0).all()
    sit(engine, students)
    assert reasons(engine) == {Ended.PRECISION}


@pytest.mark.parametrize("options", [{}, {"length": 20}])
def test_the_cheat_pays_a_little_until_the_sitting_reopens(options):
    arrays, students = arrays_of(np.linspace(-3, 3, 150)), Students.of(np.zeros(1500), 1)
    unchecked, engine = cheat(arrays, design(**options), students)
    assert unchecked.mean() > 0.12
    assert engine.result().ability.mean() < 0.05
