from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.classes import course_of
from tests.marked import changed, miskeyed_course, whole_class, words_of
from tests.support import make_bank, make_sitting
from ucat.classroom import recalibration
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports.report import advice_after_mending, make_report
from ucat.classroom.reports.views import overview
from ucat.classroom.results.keys import mend_key
from ucat.records import Ended

pytestmark = pytest.mark.usefixtures("no_sync")


def _flags(report):
    return {row.question.id: list(row.flags) for row in report.questions if row.flags}


def test_a_wrong_key_is_found_before_and_after_recalibrating_with_it(tmp_path):
    course = miskeyed_course(tmp_path)
    for _ in range(2):
        report = make_report(course)
        assert _flags(report) == {8: ["wrong key"]}
        assert 'choose "Choice d8" (4), but the key says "Choice e8" (5).' in words_of(
            overview.summary(report, UNITS)
        )
        recalibration.accept(course, recalibration.preview(course))
    assert course.bank[8].difficulty > 108
    mend_key(course, course.bank[8], 4)
    report = make_report(course)
    assert _flags(report) == {}
    assert advice_after_mending(report, report.questions[7]).startswith("Recalibrate now")


def test_a_misrated_question_is_displaced_and_not_flagged(tmp_path):
    bank = make_bank(15, 85, 115)
    sittings = whole_class(bank, 100, lambda student, question: 20 * (question == 8))
    report = make_report(course_of(tmp_path, bank, sittings))
    assert _flags(report) == {}
    assert [row.question.id for row in report.questions if row.displaced] == [8]


def test_drift_goes_by_date_and_groups_by_the_file(tmp_path):
    def harder(student, question):
        return {5: 25 * (student >= 100), 9: 25 * (student % 2)}.get(question, 0)

    bank = make_bank(15, 90, 105)
    sittings = [
        replace(sitting, date=datetime.fromtimestamp(1e9 + n, UTC))
        for n, sitting in enumerate(whole_class(bank, 200, harder))
    ]
    report = make_report(course_of(tmp_path, bank, sittings[::-1]))
    rows = [f"{n};{('Even', 'Odd', 'even ', 'ODD')[n % 4]};student  {n}" for n in range(198)]
    (tmp_path / "g.csv").write_text("\n".join(["Year 7", "No;Group;Pupil", *rows]), "utf-16")
    report.compare_groups(tmp_path / "g.csv")
    assert _flags(report) == {5: ["drift"], 9: ["dif"]}
    assert report.questions[4].flags["drift"] == "has become harder over time"
    assert report.questions[8].dif["Odd"].size == pytest.approx(25, abs=8)
    assert report.comparison.sizes == {"Even": 99, "Odd": 99}
    assert report.comparison.ungrouped == ["Student 199", "Student 198"]


def test_the_rows_of_one_paper_are_not_earlier_and_later(tmp_path):
    bank, days = make_bank(6, 95, 105), (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 6))
    sittings = [replace(s, ended=Ended.PAPER) for s in whole_class(bank, 40)]
    course = course_of(tmp_path, bank)
    for day, paper, compared in zip(days, (sittings[:30], sittings[30:]), (0, 6), strict=True):
        course.add_sittings(replace(sitting, date=day) for sitting in paper)
        assert sum(row.drift is not None for row in make_report(course).questions) == compared


def test_answers_given_after_the_key_was_shown_say_nothing_of_the_question(tmp_path):
    """Everyone practises twice, and the second time remembers the keys of 1 to 8."""
    bank = changed(make_bank(15, 85, 115), 8, key=5)
    practice = {"design": settings_line(Settings().override(practice=True))}
    first = [replace(each, **practice) for each in whole_class(bank)]
    keys = {q.id: q.key for q in bank.questions[:8]}
    again = [make_sitting(bank, each.name, keys, id=f"{each.id}00", **practice) for each in first]
    once = make_report(course_of(tmp_path / "once", bank, first))
    twice = make_report(course_of(tmp_path / "twice", bank, first + again))
    assert _flags(twice) == _flags(once) == {8: ["wrong key"]}
    assert (twice.questions[0].asked, once.questions[0].asked) == (120, 60)
    for one, two in zip(once.questions, twice.questions, strict=True):
        assert two.displacement.size == pytest.approx(one.displacement.size, abs=0.01)
        assert (two.infit, two.outfit) == pytest.approx((one.infit, one.outfit), abs=0.01)
