from dataclasses import replace

import pytest

from tests.classes import course_of
from tests.marked import (
    changed,
    whole_class,
    words_of,
)
from tests.support import make_bank
from ucat.classroom import recalibration
from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports import promotion
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.views import overview
from ucat.records import Role

pytestmark = pytest.mark.usefixtures("no_sync")


def _with_pretest(bank, students):
    bank = changed(bank, 8, pretest=True)
    sittings = whole_class(bank, students, lambda student, question: 10 * (question == 8))
    for n, sitting in enumerate(sittings):
        answers = [replace(a, role=Role.PRETEST) if a.id == 8 else a for a in sitting.answers]
        sittings[n] = replace(sitting, answers=tuple(answers))
    return bank, sittings


def test_a_pretest_question_is_promoted_once_narrow_and_recalibrated(tmp_path):
    bank, sittings = _with_pretest(make_bank(15, 85, 115), 80)
    course = course_of(tmp_path, bank, sittings[:8])
    assert not make_report(course).questions[7].settled
    course.add_sittings(sittings[8:])
    report = make_report(course)
    assert report.questions[7].trial.ability == pytest.approx(110, abs=6)
    assert "can count once you recalibrate: 8." in words_of(overview.summary(report, UNITS))
    assert promotion.promotable(report) == []
    recalibration.accept(course, recalibration.preview(course))
    before = course.bank
    promotion.promote(course, promotion.promotable(make_report(course)))
    assert course.reopened(None).bank == changed(before, 8, pretest=False)


def test_where_there_is_no_recalibration_promoting_sets_the_difficulty(tmp_path):
    course = course_of(tmp_path, *_with_pretest(make_bank(15, 85, 115, a=1.05), 80))
    promotion.promote(course, promotion.promotable(make_report(course)))
    question = course.reopened(None).bank[8]
    assert not question.pretest
    assert question.difficulty == pytest.approx(110, abs=6)
    assert question.earlier[0].difficulty == 100
