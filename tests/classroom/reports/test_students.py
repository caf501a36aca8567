from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.classes import course_of
from tests.marked import (
    LEVEL,
    level_sitting,
)
from tests.support import make_bank
from ucat.classroom.reports.report import make_report
from ucat.records import Ended, Measure

pytestmark = pytest.mark.usefixtures("no_sync")


def test_growth_is_since_the_last_analysed_sitting_by_date(tmp_path):
    def sitting(name, day, ability, se, **fields):
        date, measure = datetime(2026, 1, day, tzinfo=UTC), Measure(ability, se)
        return level_sitting(name, "1010", id=str(day), date=date, measure=measure, **fields)

    sittings = [
        sitting("ANN", 9, 112, 4),
        sitting("Ann", 1, 100, 3),
        sitting("Ann", 5, 60, 3, left_out=True),
    ]
    report = make_report(course_of(tmp_path, LEVEL, sittings))
    growth, *others = (row.growth for row in report.sittings)
    assert (growth.size, growth.se, growth.clear, others) == (12, 5, True, [None, None])
    assert report.questions[0].asked == 2


def test_odd_sittings_are_flagged_but_a_paper_has_no_order(tmp_path):
    bank = make_bank(20, 100, 100)
    fading = level_sitting("Fading", "1" * 10 + "0" * 10, bank)
    sittings = [
        level_sitting("Steady", "10" * 10, bank),
        fading,
        replace(fading, id="p", ended=Ended.PAPER),
        level_sitting("Quick", "10" * 10, bank, seconds=(0.1,) * 20),
    ]
    rows = make_report(course_of(tmp_path, bank, sittings)).sittings
    assert [list(row.flags) for row in rows] == [[], ["cusum"], [], ["off-test"]]
    assert rows[1].flags["cusum"] == "did much worse after about 10 answers"


def test_hard_ones_right_and_easy_ones_wrong_is_misfit(tmp_path):
    bank = make_bank(10, 80, 120)
    sittings = [level_sitting("Up", "0000011111", bank), level_sitting("Ok", "1111010000", bank)]
    rows = make_report(course_of(tmp_path, bank, sittings)).sittings
    assert ["misfit" in row.flags for row in rows] == [True, False]
