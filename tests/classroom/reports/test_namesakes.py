"""Students who share a name stay apart in every report and export."""

import csv
from dataclasses import replace

import pytest

from tests.classroom.recalibration.test_remarking import graded
from tests.school import ANN_A, ANN_B, BEN, sat, school
from tests.support import wrong_of
from ucat.classroom import recalibration
from ucat.classroom.course.plan.classes import Roster
from ucat.classroom.display.figures import Notation
from ucat.classroom.recalibration.words import new_grade
from ucat.classroom.reports.exports.data_files import write_grades, write_matrix, write_winsteps
from ucat.classroom.reports.exports.gradebook import make_gradebook
from ucat.classroom.reports.report import make_report
from ucat.classroom.results.keys import mend_key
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


def test_the_matrix_and_winsteps_tell_namesakes_apart(tmp_path):
    sittings = [sat(each, "Week 1", 2, 60) for each in (ANN_A, BEN, ANN_B)]
    report, names = (
        make_report(school(tmp_path, sittings)),
        ["Ann Lee (8A)", "Ben Okoro", "Ann Lee (8B)"],
    )
    write_matrix(tmp_path / "matrix.csv", report, Notation())
    rows = csv.DictReader((tmp_path / "matrix.csv").read_text("utf-8-sig").splitlines())
    assert [row["Name"] for row in rows] == names
    write_winsteps(tmp_path / "steps.txt", report, Notation())
    lines = (tmp_path / "steps.dat").read_text("utf-8").splitlines()
    assert [line.partition(" ")[2] for line in lines] == names


def test_lists_of_changed_grades_tell_namesakes_apart(tmp_path):
    course, _ = graded(tmp_path)
    sittings = course.read_history().sittings
    anns = tuple(
        replace(ANN_A, id=f"s{n}", email="", class_name=f"C{n}", earlier_names=(sitting.name,))
        for n, sitting in enumerate(sittings)
    )
    course.change_plan(lambda plan: plan.with_roster(Roster(anns)))
    regraded = list(map(new_grade, recalibration.preview(course).regraded))
    question = course.bank[sittings[0].answers[0].id]
    mended = mend_key(course, question, wrong_of(question.id)).decisions
    for lines in (regraded, mended):
        assert lines and all(line.startswith("Ann Lee (C") for line in lines)
        assert len({line.partition(":")[0] for line in lines}) == len(lines)
