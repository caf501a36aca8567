"""A practice and a test keep to different parts of a bank."""

from dataclasses import replace

import numpy as np
import pytest

from tests.classes import adaptive_class, bank_at, course_of
from ucat.adaptive.design.storage import named_design
from ucat.classroom import recalibration
from ucat.measurement.calibration.linking import Unlinked
from ucat.records import Bank

pytestmark = pytest.mark.usefixtures("no_sync")
BANK = bank_at(np.zeros(30))
PARTS = {"Practice": slice(0, 10), "Test": slice(10, 30)}
TRUTH = np.concatenate([np.linspace(-1.5, 1.5, 10), np.linspace(-1.5, 1.5, 20)])


def _term(growth):
    """The class is `growth` logits stronger by the time of the test."""
    random, sittings = np.random.default_rng(1), []
    abilities = random.normal(-growth / 2, 1, 60)
    for later, (test, part) in enumerate(PARTS.items()):
        bank = Bank(BANK.questions[part])
        design = replace(named_design(), se=None, max_length=None, length=len(bank))
        sat = adaptive_class(bank, TRUTH[part], abilities + later * growth, random, design)
        sittings += [replace(each, test=test) for each in sat]
    return sittings


@pytest.mark.parametrize("growth", [0, 1.5])
def test_both_parts_are_recalibrated_and_what_the_class_learnt_stays_theirs(tmp_path, growth):
    preview = recalibration.preview(course_of(tmp_path, BANK, _term(growth)))
    found = np.array([question.difficulty for question in preview.new])
    for part in PARTS.values():
        assert np.corrcoef(found[part], TRUTH[part])[0, 1] > 0.85
    assert found[:10].mean() == pytest.approx(found[10:].mean(), abs=1.5)
    assert (len(preview.questions), len(preview.sittings)) == (30, 120)


def test_groups_that_no_named_tests_explain_are_still_refused(tmp_path):
    sittings = [replace(each, test="") for each in _term(0)]
    with pytest.raises(Unlinked):
        recalibration.preview(course_of(tmp_path, BANK, sittings))
