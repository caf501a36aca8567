"""Students who share a name stay apart in every report and export."""

import csv
from dataclasses import replace

import pytest

from tests.school import BEN, sat, school
from ucat.classroom.display.figures import Notation
from ucat.classroom.reports.exports import write_grades
from ucat.classroom.reports.gradebook import make_gradebook
from ucat.classroom.reports.report import make_report
from ucat.errors import UcatError

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture
def report(tmp_path):
    rows = [("Ann", "North", 40), ("Ann", "South", 90), ("Ann", "", 60), ("Ben", "North", 70)]
    sittings = [
        replace(sat(BEN, "", day, percent), name=name, student_id="", class_name="", site=site)
        for day, (name, site, percent) in enumerate(rows, 1)
    ]
    return make_report(school(tmp_path, sittings, students=(), tests=()))


def test_one_name_at_several_sites_is_shown_with_its_site(report, tmp_path):
    assert [row.name for row in report.sittings] == ["Ann, North", "Ann, South", "Ann", "Ben"]
    marks = {line.student.name: line.entries[""].percent for line in make_gradebook(report).lines}
    assert marks == {"Ann, North": 40, "Ann, South": 90, "Ann": 60, "Ben": 70}
    write_grades(tmp_path / "grades.csv", report, Notation())
    rows = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    assert [row["Site"] for row in rows] == ["North", "South", "", "North"]


def test_each_can_be_asked_for_by_the_name_that_is_shown(report):
    for row in report.sittings:
        assert report.require_student(row.name) == [row]


def test_a_column_of_ids_puts_namesakes_in_their_own_groups(tmp_path):
    report, path = make_report(school(tmp_path)), tmp_path / "groups.csv"
    path.write_text("Name,ID,Group\nAnn Lee,S-101,x\nBen Okoro,,y\nAnn Lee,s-201,y", "utf-8")
    report.compare_groups(path)
    assert report.comparison.sizes == {"x": 3, "y": 3}
    path.write_text("Ann Lee,x\nBen Okoro,y\nAnn Lee,y", "utf-8")
    with pytest.raises(UcatError, match="column headed ID"):
        report.compare_groups(path)
