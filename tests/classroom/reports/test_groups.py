import pytest

from tests.classes import course_of
from tests.marked import LEVEL, level_sitting
from ucat.classroom.reports.report import make_report
from ucat.errors import UcatError

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Cy,A\nDi,B", "no name here"),
        ("Ann,A\nBen,A", "2 to 20 groups"),
        ("Ann,A,x\nBen,B,y", "which column"),
        ("Ann,A\nBen,B\nann,B", r"g.csv:3: ann is in two groups"),
    ],
)
def test_a_faulty_file_of_groups_is_explained(tmp_path, text, message):
    sittings = [level_sitting(name, "1010") for name in ("Ann", "Ben")]
    (tmp_path / "g.csv").write_text(text, "utf-8")
    with pytest.raises(UcatError, match=message):
        make_report(course_of(tmp_path, LEVEL, sittings)).compare_groups(tmp_path / "g.csv")
