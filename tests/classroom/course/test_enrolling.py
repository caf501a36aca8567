from dataclasses import replace

import pytest

from tests.support import write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Accommodations
from ucat.classroom.course.plan.enrolling import (
    enrolment,
    with_class_copied,
    with_name,
    with_student,
)
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.settings.editor import SettingsEditor
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.errors import UcatError, UsageError
from ucat.files.tables.class_list import class_list_in


def enrolled(plan, name, text, **options):
    return enrolment(plan, name, class_list_in(text), **options).plan


def test_namesakes_stay_apart_in_one_class_and_in_two_and_keep_their_codes():
    plan = enrolled(enrolled(Plan(), "8A", "Sam\nSam\nAnn"), "8B", "Sam")
    assert len({student.id for student in plan.students}) == 4
    assert enrolled(plan, "8a", "Ann\nSam\nSam") == plan
    assert len(enrolled(plan, "8B", "Sam", whole=False).roster.classes["8B"]) == 2
    with pytest.raises(UcatError, match="2 students named Sam"):
        enrolled(plan, "8A", "Sam\nAnn")


def test_a_student_who_moves_is_renamed_or_gains_an_id_is_the_same_student():
    plan = enrolled(Plan(), "8A", "Ann Li\nBen")
    ann, ben = plan.students
    plan = enrolled(plan, "8A", "ID,Name\n7,Ann Li")
    assert plan.roster.by_id(ben.id).class_name == ""
    plan = enrolled(enrolled(plan, "8A", "ID,Name\n7,Ann Oz"), "8B", "ID,Name\n7,Ann Oz")
    now = plan.roster.owner(identifier=ann.id, name="")
    assert (now.id, now.name, now.class_name, now.code) == ("7", "Ann Oz", "8B", ann.code)
    assert plan.roster.owner(identifier="", name="Ann Li") == now
    assert len(plan.students) == 2


@pytest.mark.parametrize("name", ["8A", "8B"])
def test_roll_numbers_never_give_one_child_anothers_results(name):
    plan = enrolled(Plan(), "8A", "ID,Name\n1,Ann\n2,Cy")
    with pytest.raises(UcatError, match="which is"):
        enrolled(plan, name, "ID,Name\n1,Ann\n2,Ben\n3,Cy" if name == "8B" else "ID,Name\n1,Cy")


def test_a_new_student_in_the_middle_of_roll_numbers_is_no_renaming():
    plan = enrolled(Plan(), "8A", "ID,Name\n1,Ann\n2,Cy")
    with pytest.raises(UcatError, match="which is Cy's"):
        enrolled(plan, "8A", "ID,Name\n1,Ann\n2,Ben\n3,Cy")


def test_twins_with_a_parents_email_are_two_students():
    text = "Name,Email\nAnn,mum@x.example\nBen,mum@x.example"
    plan = enrolled(Plan(), "8A", text)
    assert len(plan.students) == 2 and enrolled(plan, "8A", text) == plan


def test_the_old_class_list_becomes_a_class_with_its_extra_time():
    old = Plan(settings=Settings().override(class_list=["Ann", "Ben"], extra_time={"Ann": 5}))
    plan = enrolled(old, "8A", "Ann")
    (ann,) = plan.roster.classes["8A"]
    assert ann.accommodations.extra_minutes == 5
    plan = with_student(plan, ann, with_name(plan.roster, ann, "Anne"))
    assert plan.settings.people.class_list == ("Anne", "Ben")
    assert plan.roster.owner(identifier="", name="Ann").name == "Anne"


def test_a_copied_class_keeps_its_ids_codes_and_accommodations():
    ann, ben = enrolled(Plan(), "8A", "Ann\nBen").students
    students = (replace(ann, accommodations=Accommodations(read_aloud=True)), ben)
    copied = with_class_copied(Plan(), students)
    assert copied.students == students == with_class_copied(copied, students).students


def test_extra_time_for_a_misspelt_name_is_refused(tmp_path):
    course = Course(write_bank(tmp_path))
    editor = SettingsEditor(course, Settings())
    with pytest.raises(UsageError, match="class list first"):
        editor.change("extra_time", {"Anika": 5})
    editor.change("class_list", ["Annika", "Ben"])
    with pytest.raises(UsageError, match="Did you mean 'Annika'"):
        editor.change("extra_time", {"Anika": 5})
    assert course.settings().people.extra_time == {}
    with pytest.raises(UsageError, match="Did you mean 'Annika'"):
        Room(course, course.settings().override(extra_time={"Anika": 5}))


def test_two_pcs_that_each_change_a_rule_keep_both(tmp_path):
    bank = write_bank(tmp_path)
    here, there = (SettingsEditor(Course(bank), Settings()) for _ in range(2))
    here.change("time_limit", 20)
    there.change("review", True)
    rules = Course(bank).settings().rules
    assert (rules.time_limit, rules.review) == (20, True)
