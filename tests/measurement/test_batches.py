"""Working a part at a time changes no result."""

import numpy as np
import pytest

from ucat.measurement import batches
from ucat.measurement.ability import Patterns
from ucat.measurement.discrimination import discriminations
from ucat.measurement.displacement import displacements, fit_after_displacement, leave_one_out
from ucat.measurement.models import Items


@pytest.mark.parametrize("in_order", [True, False])
def test_parts_give_what_the_whole_gives(monkeypatch, in_order):
    rng = np.random.default_rng(1)
    # The first and last students, and some between, have no answers. One has more than a part.
    student = np.repeat(np.arange(60), [0, 45, *rng.integers(0, 12, 57), 0])
    student = student if in_order else rng.permutation(student)
    question, counts = rng.integers(0, 6, len(student)), rng.random(len(student)) < 0.9
    items = Items(rng.normal(size=6), c=np.full(6, 0.2))
    patterns = Patterns.of(items, student, question, rng.integers(0, 2, len(student)), 60)

    def figures():
        answers = leave_one_out(patterns, counts)
        moved = displacements(answers, question, 6)
        fit = fit_after_displacement(answers, question, moved)
        slopes = discriminations(answers, question, moved)
        return np.concatenate([answers.ability, answers.variance, *moved, *fit, slopes])

    whole = figures()
    monkeypatch.setattr(batches, "_ANSWERS", 20)
    assert figures() == pytest.approx(whole, abs=1e-6)
    assert sum(batch.students for _, batch in batches.by_students(patterns)) == 60
