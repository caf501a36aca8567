from dataclasses import replace

import pytest

from tests.classes import course_of
from tests.kinds import typed_question
from tests.marked import (
    LEVEL,
    changed,
    marks,
    words_of,
)
from tests.support import key_of, make_sitting
from ucat.classroom.display.figures import UNITS
from ucat.classroom.display.result import answer_of
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.views import details

pytestmark = pytest.mark.usefixtures("no_sync")


def test_partial_credit_and_review_show_in_the_details(tmp_path):
    bank = changed(LEVEL, 1, scores=(1, 2, 0, 0, 0))
    sitting = make_sitting(bank, "Ann", marks("1100") | {1: 1})
    first, second, *rest = sitting.answers
    answers = (first, replace(second, first_choice=key_of(2) + 1), *rest)
    report = make_report(course_of(tmp_path, bank, [replace(sitting, answers=answers)]))
    blocks = list(details.whole_sitting(report, report.sittings[0], UNITS))
    assert "Changed in review: 1 answer, for +1 in score." in blocks
    assert "| 1 of 2 |" in words_of(blocks)
    assert "| 4→3 |" in words_of(blocks)
    assert "| 2 points |" in words_of(details.whole_question(report.questions[0], UNITS))


def test_a_typed_answer_that_was_changed_in_review_is_counted(tmp_path):
    half = typed_question(99, "Half of one?", "0.5")
    bank = LEVEL.with_questions([half])
    sitting = make_sitting(bank, "Ann", marks("1100"))
    answers = (*sitting.answers, answer_of(half, "2", None, first_response="1/2"))
    report = make_report(course_of(tmp_path, bank, [replace(sitting, answers=answers)]))
    notes = list(details.sitting_notes(report, report.sittings[0], UNITS))
    assert "Changed in review: 1 answer, for -1 in score." in notes
