"""Working a part at a time changes no result."""

import numpy as np
import pytest

from ucat.measurement import batches
from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.contrasts import drift
from ucat.measurement.discrimination import discriminations
from ucat.measurement.displacement import displacements, fit_after_displacement
from ucat.measurement.leave_one_out import leave_one_out
from ucat.measurement.models import Items
from ucat.measurement.peaks import likeliest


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


@pytest.mark.parametrize("wild", [0.0, 150.0])
def test_the_table_and_single_precision_find_the_peaks_of_the_full_search(wild):
    rng = np.random.default_rng(2)
    items = Items(np.append(rng.normal(size=39), wild), c=np.full(40, 0.25))
    student = np.repeat(np.arange(600), rng.integers(0, 25, 600))
    question = rng.integers(0, 40, len(student))
    score = items.take(question).sample(rng.normal(size=600)[student], rng.random(len(student)))
    full = maximum_likelihood(Patterns.of(items, student, question, score, 600))
    found = likeliest(items, Responses(student=student, question=question, score=score), 600)
    expected = np.where(full.bound, np.nan, full.ability)
    # A likelihood that is all but flat has no peak to agree on.
    sharp = ~(full.se > 5) | (full.bound != 0)
    assert found[sharp] == pytest.approx(expected[sharp], abs=1e-3, nan_ok=True)
    assert sharp.mean() > 0.95


def test_narrow_numbers_give_what_wide_ones_give():
    rng = np.random.default_rng(3)
    student, question = np.repeat(np.arange(250), 20), rng.integers(0, 250, 5000)
    patterns = Patterns.of(Items(np.zeros(250)), student, question, rng.integers(0, 2, 5000), 250)
    answers = leave_one_out(patterns, np.ones(5000, bool))
    wide = drift(answers, question, 250, student)
    narrow = drift(answers, question.astype(np.uint8), 250, student.astype(np.uint8))
    assert np.array_equal(wide, narrow, equal_nan=True)
    assert np.isfinite(wide.size).mean() > 0.9
