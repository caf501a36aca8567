import csv
from dataclasses import replace

import pytest

from tests.school import ANN_A, ANN_B, BEN, CY, TERM, sat, school

pytestmark = pytest.mark.usefixtures("no_sync")


def _export(ucat, course, kind, *options):
    path = course.path.with_name("out.csv")
    result = ucat("export", course.path, kind, path, "--force", *options)
    assert result.code == 0, result.err
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [",".join(row) for row in csv.reader(file)], result.out


def test_one_test_has_a_row_for_each_student(tmp_path, ucat):
    stopped = sat(ANN_B, "Week 1", 3, 99, incomplete=True, decision="")
    rows, _ = _export(
        ucat, school(tmp_path, [*TERM[:2], stopped]), "--gradebook", "--test", "Week 1"
    )
    assert rows == [
        "Name,ID,Email,Class,Status,Percent,Grade,Date,Attempts",
        "Ann Lee,s-101,ann.a@school.test,8A,done,40.0,fail,2026-03-02,1",
        "Ben Okoro,s-102,ben@school.test,8A,done,70.0,pass,2026-03-02,1",
        "Cy Zoë,s-103,,8A,absent,,,,0",
        "Ann Lee,s-201,ann.b@school.test,8B,incomplete,,,,1",
    ]


@pytest.mark.parametrize(("attempt", "percent"), [("latest", 55), ("best", 75), ("first", 30)])
def test_the_attempt_that_counts(tmp_path, ucat, attempt, percent):
    attempts = [sat(BEN, "Week 2", day, mark) for day, mark in [(11, 55), (9, 30), (10, 75)]]
    attempts.append(sat(BEN, "Week 2", 12, 99, incomplete=True))
    attempts.append(sat(BEN, "Week 2", 13, 98, left_out=True))
    options = ("--test", "Week 2", "--attempt", attempt)
    rows, _ = _export(ucat, school(tmp_path, attempts), "--gradebook", *options)
    assert f",done,{percent}.0," in rows[2]


def test_the_term_leaves_out_practice_and_counts_no_absence_as_zero(tmp_path, ucat):
    rows, _ = _export(ucat, school(tmp_path, TERM[:-1]), "--gradebook")
    assert [row.split(",", 4)[4] for row in rows] == [
        "Status,Percent,Grade,Week 1: percent,Week 1: grade,Week 2: percent,Week 2: grade",
        "2 of 2 tests,50.0,,40.0,fail,60.0,pass",
        "1 of 2 tests,70.0,,70.0,pass,,absent",
        "absent,,,,absent,,absent",
        "1 of 1 test,90.0,,90.0,pass,,",
    ]


def test_moodle_gets_no_row_that_it_would_give_to_the_student_above(tmp_path, ucat):
    course = school(tmp_path)
    rows, _ = _export(ucat, course, "--moodle", "--test", "Week 2")
    assert rows == [
        "ID number,Name,Week 2",
        "s-101,Ann Lee,60.0",
        "s-102,Ben Okoro,80.0",
        "s-103,Cy Zoë,-",
    ]
    made_up = [replace(each, id=f"ucat-{each.id}") for each in (ANN_A, CY)]
    course = school(tmp_path / "b", [sat(each, "Week 2", 9, 60) for each in made_up], made_up)
    rows, said = _export(ucat, course, "--moodle")
    assert rows == ["Email address,Name,Week 2", "ann.a@school.test,Ann Lee,60.0"]
    assert "Left out, with no Email address of their own: Cy Zoë." in said


def test_canvas_gets_its_own_headings_and_no_namesake_by_name_alone(tmp_path, ucat):
    twins = [replace(each, id=f"ucat-{each.id}", email="") for each in (ANN_A, ANN_B)]
    sittings = [sat(each, "Week 1", 2, 70) for each in (*twins, BEN)]
    rows, said = _export(ucat, school(tmp_path, sittings, [*twins, BEN, CY]), "--canvas")
    assert rows == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 1",
        "Points Possible,,,,,100",
        "Ben Okoro,,s-102,ben@school.test,8A,70.0",
        "Cy Zoë,,s-103,,8A,",
    ]
    assert "Ann Lee, Ann Lee" in said


def test_practice_sends_no_marks_and_importers_take_only_csv(tmp_path, ucat):
    export = ("export", school(tmp_path).path, "--canvas")
    assert "Practice gives none" in ucat(*export, tmp_path / "a.csv", "--test", "Warm-up").err
    assert "end the name in .csv" in ucat(*export, tmp_path / "a.xlsx").err
    assert not list(tmp_path.glob("a.*"))
