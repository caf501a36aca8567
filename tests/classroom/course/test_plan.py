from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Accommodations, Roster, Student
from ucat.classroom.course.plan.file import plan_from_toml, plan_to_toml
from ucat.classroom.course.plan.plan import NamedTest, Plan, Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import FaultyFile

SAM_A = Student(id="1", name="Sam Lee", class_name="8A", email="sam@a.example", code="CDF346")
SAM_B = Student(id="2", name="Sam Lee", class_name="8B", code="GHJ789")
ZOE = Student(
    id="3",
    name='Zoë "[tests]"',
    class_name="8A",
    code="KMN347",
    accommodations=Accommodations(extra_percent=25, high_contrast=True),
    earlier_names=("Zoe",),
    earlier_ids=("old",),
)
WEEK = NamedTest(
    name="Week 1",
    purpose=Purpose.GRADED,
    classes=("8A",),
    made=date(2027, 1, 4),
    settings=Settings().override(length=5, time_limit=9, bands={"B1": 105}),
    retakes={"3": 1},
)
PLAN = Plan(
    settings=Settings().override(shares={"Rivers": 20}),
    students=(SAM_A, SAM_B, ZOE),
    tests=(WEEK, NamedTest(name="Drill", purpose=Purpose.PRACTICE, closed=True)),
)


@pytest.fixture
def bank(tmp_path):
    path = tmp_path / "quiz.txt"
    path.write_text("1\nTwo and two?\nfour\nfive\n1\n100\n\n")
    return path


def test_a_plan_survives_writing_and_reading():
    assert plan_from_toml(plan_to_toml(PLAN), Path("quiz.settings.toml")) == PLAN


def test_a_fault_names_the_line_of_its_table():
    text = '[[students]]\nid = "1"\nname = "A"\n[[students]]\nid = "1"\nname = "B"\n[[tests]]\n'
    with pytest.raises(FaultyFile) as caught:
        plan_from_toml(text, Path("x"))
    assert sorted(fault.line for fault in caught.value.faults) == [4, 7]


def test_namesakes_are_told_apart_by_id_or_email_and_never_guessed():
    roster = PLAN.roster
    assert roster.owner(identifier="2", name="Sam Lee") == SAM_B
    assert roster.owner(identifier="", name="Sam Lee") is None
    assert roster.owner(identifier="", name="zoe") == roster.by_id("OLD") == ZOE
    assert roster.matching(email="SAM@a.example", name="Sam Lee") == [SAM_A]
    assert roster.matching(name="sam  lee") == [SAM_A, SAM_B]
    assert roster.matching(identifier="9", name="Sam Lee") == []
    assert roster.by_code(" cdf-346") == SAM_A and roster.by_code("") is None


def test_a_class_list_is_a_class_that_keeps_its_sittings_when_a_namesake_comes():
    plan = Plan(settings=Settings().override(class_list=["Ann", "Sam Lee"], extra_time={"ann": 5}))
    ann, sam = plan.roster.classes["Class list"]
    assert ann.accommodations.minutes_for(10) == 15
    plan = plan.with_roster(plan.roster.with_students([SAM_B]))
    assert plan.roster.owner(identifier="", name="Sam Lee").id == sam.id
    assert len({student.code for student in plan.students}) == 3
    assert "Ann" not in plan_to_toml(plan.without_student(ann)).title()


def test_saves_from_several_pcs_at_once_are_all_kept(bank):
    def add(number):
        student = Student(id=str(number), name="Sam", class_name="8A")
        Course(bank).change_plan(lambda p: p.with_roster(p.roster.with_students([student])))
        Course(bank).save_settings(Settings().override(time_limit=5))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(8)))
    plan = Course(bank).plan()
    assert sorted(student.id for student in plan.students) == list("01234567")
    assert plan.settings.rules.time_limit == 5


def test_a_code_that_two_students_have_stays_with_the_first():
    first, second = Roster((SAM_A, replace(SAM_B, code=SAM_A.code))).with_codes().students
    assert first.code == SAM_A.code != second.code
