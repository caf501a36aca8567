import pytest

from tests.classes import course_of
from tests.marked import LEVEL
from tests.support import make_bank
from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.statistics import along

pytestmark = pytest.mark.usefixtures("no_sync")


def test_the_map_and_precision(tmp_path):
    report = make_report(course_of(tmp_path, make_bank(5, 80, 120)))
    levels = along.item_map(report.analysis.arrays, [99.6, 104, 131], 8)
    assert [level[0::2] for level in levels] == [
        (130, 1),
        (120, 0),
        (110, 0),
        (100, 2),
        (90, 0),
        (80, 0),
    ]
    assert [level.questions for level in levels] == [0, 1, 1, 1, 1, 1]
    found = along.precision(BankArrays.of(LEVEL), [], 4)
    middle = found.levels.index(100)
    assert (found.best[middle], found.whole_bank[middle]) == pytest.approx((10, 10 / 3**0.5))
