"""The running likelihood changes no estimate: the search among all the roots is the reference."""

import numpy as np
import pytest

from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.models import Items
from ucat.measurement.running_likelihood import RunningLikelihood


@pytest.mark.parametrize("length", [2, 5, 20])
def test_it_leads_to_the_same_maximum_for_students_who_answer_at_random(length):
    random, students = np.random.default_rng(length), 1000
    items = Items(
        random.normal(0, 1.5, 200), a=random.lognormal(0, 0.5, 200), c=random.uniform(0, 0.35, 200)
    )
    questions = random.integers(200, size=(length, students))
    scores = random.integers(2, size=(length, students))
    rows = np.arange(students)
    running = RunningLikelihood((items.b.min(), items.b.max()), students)
    for asked, given in zip(questions, scores, strict=True):
        running.update(items, rows, asked, given)
    patterns = Patterns.of(
        items, np.tile(rows, length), questions.ravel(), scores.ravel(), students
    )
    near = running.peak(rows)
    found, searched = maximum_likelihood(patterns, near), maximum_likelihood(patterns)
    assert 0.1 < np.isfinite(near).mean() < 1
    assert found.bound.tolist() == searched.bound.tolist()
    assert found.ability == pytest.approx(searched.ability, abs=1e-6)
