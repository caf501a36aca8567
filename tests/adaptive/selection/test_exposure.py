import numpy as np
import pytest

from tests.adaptive.banks import arrays_of, design
from tests.adaptive.studies import figures
from ucat.adaptive.engine import Engine
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.simulation import Students


def test_exposure_parameters_follow_the_counts():
    usage = Usage(
        sittings=100, asked=np.array([21, 20, 15, 10, 0]), passed_over=np.array([0, 60, 25, 10, 0])
    )
    assert usage.admission(0.2) == pytest.approx([0, 0.25, 0.5, 1, 1])
    assert Usage.none(2).admission(0.2).tolist() == [1, 1]


def test_a_frozen_question_is_passed_over_for_the_next_best():
    usage = Usage(sittings=10, asked=np.array([0, 9, 0, 9]), passed_over=np.zeros(4, int))
    rules = design("owen", max_exposure=0.5)
    engine = Engine(arrays_of([-1, 0, 0.5, 2]), rules, [1], usage=usage)
    assert (engine.question[0], engine.passed_over()) == (2, [1])


def test_a_student_finishes_when_everything_is_frozen():
    usage = Usage(sittings=10, asked=np.array([9, 7, 8]), passed_over=np.zeros(3, int))
    engine = Engine(arrays_of([0, 1, 2]), design(max_exposure=0.5), [1], usage=usage)
    for _ in range(3):
        engine.answer(1)
    assert engine.answers()[0].tolist() == [[1, 2, 0]]
    assert engine.passed_over() == []


def test_exposure_stays_under_its_cap():
    arrays, students = arrays_of(np.linspace(-2, 2, 60)), Students.normal(300, 1)
    assert figures(arrays, design("owen", length=5), students).max_exposure == 1
    capped = figures(arrays, design("owen", length=5, max_exposure=0.2), students)
    assert 0.18 < capped.max_exposure <= 0.21
