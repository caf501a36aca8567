from dataclasses import replace

import pytest

from tests.school import ANN_A, ANN_B, BEN, CY, TERM, TESTS, change_student, sat, school
from ucat.classroom.reports.occasions import occasions
from ucat.classroom.sitting.room import Room

pytestmark = pytest.mark.usefixtures("no_sync")


def _report(ucat, course, *options):
    return ucat("report", course.path, "--json", *options).json


def _growths(report):
    return [(s["student"], s["growth"] and s["growth"]["size"]) for s in report["sittings"]]


def test_a_test_and_a_class_each_narrow_the_report(tmp_path, ucat):
    course = school(tmp_path)
    week = _report(ucat, course, "--test", "week 1")
    assert [(s["student"], s["class"], s["test"]) for s in week["sittings"]] == [
        ("s-101", "8A", "Week 1"),
        ("s-102", "8A", "Week 1"),
        ("s-201", "8B", "Week 1"),
    ]
    assert week["absent"] == [{"id": CY.id, "name": CY.name}]
    other = _report(ucat, course, "--class", "8b")
    assert ([s["percent"] for s in other["sittings"]], other["absent"]) == ([90], [])
    assert sum(question["asked"] for question in other["questions"]) == 12
    assert "Use Week 1, Warm-up, Week 2." in ucat("report", course.path, "--test", "Week 3").err
    assert "Use 8A, 8B." in ucat("report", course.path, "--class", "9Z").err


def test_growth_passes_over_practice_namesakes_and_incomplete_sittings(tmp_path, ucat):
    course = school(tmp_path, [*TERM, sat(BEN, "Week 1", 4, 10, incomplete=True, decision="")])
    assert _growths(_report(ucat, course, "--test", "Week 2")) == [("s-101", 20), ("s-102", 10)]
    assert _growths(_report(ucat, course, "--class", "8B")) == [("s-201", None)]
    (practice,) = _report(ucat, course, "--test", "Warm-up")["sittings"]
    assert (practice["growth"], practice["decision"], practice["practice"]) == (None, None, True)


def test_the_first_questions_come_first(tmp_path, ucat):
    course = school(tmp_path)
    shown = " ".join(ucat("report", course.path, "--test", "Week 2").out.split())
    parts = [
        "2 sittings by 2 students, 2026-03-09. Average: 70%.",
        "Not sat: Cy Zoë.",
        "Who needs help",
        "2 of 2 missed question 10",
        "Clearly up since Week 1 (2026-03-02): from 55% to 70%, for the 2 students",
        "In more detail",
    ]
    assert sorted(parts, key=shown.index) == parts
    assert "Ann Lee (8A) (40%, fail)" in ucat("report", course.path, "--test", "Week 1").out


def test_a_student_who_is_renamed_and_moved_keeps_their_results(tmp_path, ucat):
    by_name = replace(sat(BEN, "", 1, 50), student_id="", class_name="")
    course = school(tmp_path, [by_name, *TERM])
    change_student(course, BEN, name="Benjamin Ade", class_name="8B", earlier_names=(BEN.name,))
    moved = [
        s for s in _report(ucat, course, "--class", "8B")["sittings"] if s["student"] == BEN.id
    ]
    assert [(s["name"], s["percent"]) for s in moved] == [("Benjamin Ade", n) for n in (50, 70, 80)]
    # Week 2 is no longer his class's, so he is found only by having sat it.
    assert _growths(_report(ucat, course, "--test", "Week 2"))[1] == (BEN.id, 10)


def test_one_of_two_namesakes_is_asked_for_by_id(tmp_path, ucat):
    course = school(tmp_path)
    assert "Give an ID: s-101, s-201." in ucat("report", course.path, "--student", "ann lee").err
    assert len(_report(ucat, course, "--student", ANN_A.id)["sittings"]) == 3
    assert len(_report(ucat, course, "--student", ANN_B.name, "--class", "8B")["sittings"]) == 1


def test_the_list_of_results_has_the_latest_first(tmp_path):
    assert [(o.test, o.classes, o.days, o.sat, o.missing) for o in occasions(school(tmp_path))] == [
        ("Week 2", "8A", "2026-03-09", 2, 1),
        ("Warm-up", "8A", "2026-03-06", 1, 2),
        ("Week 1", "8A", "2026-03-02", 2, 1),
        ("Week 1", "8B", "2026-03-03", 1, 0),
        ("Week 1", "all", "2026-03-02 to 2026-03-03", 3, 1),
        ("All tests", "8A", "2026-03-02 to 2026-03-09", 2, 1),
        ("All tests", "8B", "2026-03-03", 1, 0),
        ("All tests", "all", "2026-03-02 to 2026-03-09", 3, 1),
    ]


def test_a_single_test_is_not_listed_again_as_all_tests(tmp_path):
    found = occasions(school(tmp_path, TERM[:3], tests=TESTS[:1]))
    assert [(o.test, o.classes) for o in found] == [("Week 1", c) for c in ("8A", "8B", "all")]


def test_an_unfinished_student_is_not_missing(tmp_path):
    course = school(tmp_path, [], tests=TESTS[1:2])
    test = course.plan().test_named("Warm-up")
    room = Room(course, test.settings, test=test)
    live = room.begin(room.entrance.sign_in("Ben Okoro"))
    assert [(o.sat, o.missing) for o in occasions(course)] == [(1, 2)]
    live.release()
