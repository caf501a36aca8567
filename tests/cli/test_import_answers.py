import csv
import math
from dataclasses import replace

import numpy as np
import pytest

from tests.support import make_bank, write_bank
from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, Student
from ucat.classroom.course.plan.plan import NamedTest, Purpose
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.results.keys import mend_key
from ucat.files.tables.writer import write_sheet
from ucat.records import Bank, Ended, Question, Role

# The keys of questions 1 to 3 are B, C and D.
CLEAN = "Name,1,2,3\nAnn Lee,B,C,A\nZoë Day,A,,D\n"
CHOICES = {"Ann Lee": [(1, 2, 1), (2, 3, 1), (3, 1, 0)], "Zoë Day": [(1, 1, 0), (3, 4, 1)]}


@pytest.fixture
def take(ucat, tmp_path):
    """Import a sheet against a flat bank of three. Gives the run, and the history's sittings."""

    def run(content, *options, bank=None):
        path, sheet = write_bank(tmp_path, bank or make_bank(3, 100, 100)), tmp_path / "sheet"
        if content:
            sheet.write_bytes(content.encode() if isinstance(content, str) else content)
        result = ucat("import-answers", path, sheet, "--blank", "not-asked", *options)
        return result, Course(path).read_history().sittings

    return run


def given(sittings):
    return {s.name: sorted((a.id, a.choice, a.score) for a in s.answers) for s in sittings}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Form 2, spring test\nName:,Rivers\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        "STUDENT,Q1,q 2,Question 3,Total\nAnn Lee,b,c,a,2\nZoë Day,a,-,d,1\nAverage,.5,1,.5,1.5",
        "Name,3,1,2\nAnn Lee,1,2.0,3\nZoë Day,4,1,\n",
        "Last name,First name,Class,Q1,Q2,Q3\nKEY,,,B,C,D\nLee,Ann,2,B,C,A\nDay,Zoë,2,A,,D\n",
        "ID,Name,rivers,lakes,seas,Score (%)\n7,Ann Lee,B,C,A,67\n8,Zoë Day,A,,D,50\n",
        ",1,2,3\nAnn Lee,B,C,A\nZoë Day,A,,D\nBo Absent,,,\n",
        "Schüler,Frage 2,Frage 1,Frage 3\nAnn Lee,C,B,A\nZoë Day,,A,D\n",
        CLEAN.partition("\n")[2],
        "Name,Puzzle number 1?,2,3\nAnn Lee,Choice b1,Choice c2,Choice a3\n"
        "Zoë Day,Choice a1,,choice d3",
    ],
)
def test_sheets_as_people_save_them(take, text):
    run, sittings = take(text)
    assert run.code == 0, run.err
    assert given(sittings) == CHOICES


def test_a_workbook_and_its_measures(take, tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3, 100, 100)))
    course.save_settings(Settings(named_design("original")))
    write_sheet(tmp_path / "a.xlsx", ["Name", 1, 2, 3], [["Ann", 2, 3, 1]])
    _, [sitting] = take((tmp_path / "a.xlsx").read_bytes())
    assert sitting.ended is Ended.PAPER
    # Two of three on equal questions: log-odds of 2, and information 3 × 2/3 × 1/3.
    assert sitting.measure.ability == pytest.approx(100 + 10 * math.log(2), abs=1e-3)
    assert sitting.measure.se == pytest.approx(10 * math.sqrt(1.5), abs=1e-3)


def test_scores_by_position(take):
    run, sittings = take("person,X2001,X2002,X2003\nP1,1,0,\n")
    assert given(sittings) == {"P1": [(1, None, 1), (2, None, 0)]}
    assert "read as scores" in run.out and "in order" in run.out


@pytest.mark.parametrize("cells", ["1,1,1", "0,1,3", "A,1,0"])
def test_unclear_numbers_are_not_guessed(take, cells):
    run, sittings = take(f"Name,1,2,3\nAnn,{cells}\n")
    assert (run.code, sittings) == (1, []) and "--marks" in run.err


def test_marks_settles_it(take):
    assert given(take("Name,1,2,3\nAnn,0,1,4\n", "--marks", "options")[1]) == {
        "Ann": [(2, 1, 0), (3, 4, 1)]
    }
    assert given(take("Name,1,2\nBo,1,1\n", "--marks", "scores")[1])["Bo"] == [
        (1, None, 1),
        (2, None, 1),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,1,2,3\nAnn,A,B,C\nBo,A,F,B\n", "sheet:3: column C has 'F'"),
        ("Name,1,2,99\nAnn,A,B,C\n", "'99', names no question"),
        ("Name,1,2,2\nAnn,A,B,C\n", "both name question 2"),
        ("Name,x,y\nAnn,A,B\n", "2 columns of answers, and the bank 3"),
        ("Name,1,2,3\nKey,C,D,B\nAnn,A,B,C\n", "this key differs"),
        ("Name,1,2,3\n", "no students"),
    ],
)
def test_a_fault_imports_nobody(take, text, cause):
    run, sittings = take(text)
    assert (run.code, sittings) == (1, []) and cause in run.err


def test_the_same_sheet_twice_adds_nothing(take):
    take(CLEAN + "Ann Lee,B,C,A\n")
    run, sittings = take("Name;3;2;1\nZoë Day;4;;1\nann lee;1;3;2\nAnn Lee;1;3;2\n", "--json")
    assert (run.json["imported"], len(run.json["skipped"]), len(sittings)) == (0, 3, 3)


def test_a_corrected_sheet_can_replace_the_first(take):
    take(CLEAN)
    assert "--replace" in take(CLEAN.replace("B,C,A", "B,C,D"))[0].err
    _, sittings = take(None, "--replace")
    assert [(s.name, s.left_out) for s in sittings] == [
        ("Ann Lee", True),
        ("Zoë Day", False),
        ("Ann Lee", False),
    ]


def test_pretest_partial_credit_and_true_or_false(take):
    bank = Bank(
        (
            replace(make_bank(1)[1], pretest=True),
            Question(2, "Rate it", ("low", "middle", "high"), 3, scores=(0, 1, 2)),
            Question(3, "Is it?", ("True", "False"), 2),
        )
    )
    _, [sitting] = take("Name,1,2,3\nAnn,B,B,F\n", bank=bank)
    assert given([sitting])["Ann"] == [(1, 2, 1), (2, 2, 1), (3, 2, 1)]
    assert [answer.role for answer in sitting.answers] == [Role.PRETEST, Role.SCORED, Role.SCORED]


def test_real_results_calibrate_a_flat_bank_as_tam_does(ucat, shared, tmp_path):
    bank, history = write_bank(tmp_path, make_bank(100, 100, 100)), tmp_path / "history.txt"
    sheet = shared / "reference" / "medical_responses.csv"
    Course(bank).save_settings(Settings(named_design("original")))  # TAM's model has no guessing
    assert (
        ucat("import-answers", bank, sheet, "--history", history, "--json").json["imported"] == 2392
    )
    assert ucat("recalibrate", bank, history).code == 0
    with (shared / "reference" / "medical_items.csv").open(encoding="utf-8") as file:
        tam = [float(row["mml_b"]) for row in csv.DictReader(file)]
    ours = [question.difficulty for question in Course(bank, history).bank.questions]
    assert np.corrcoef(ours, tam)[0, 1] > 0.999


@pytest.mark.parametrize("options", [{}, {"classify": "sprt", "estimate": "eap", "length": 3}])
def test_the_pass_mark_and_the_class_list_apply(take, tmp_path, options):
    course = Course(write_bank(tmp_path, make_bank(3, 100, 100)))
    listed = {"cuts": [100], "grades": ["again", "done"], "class_list": ["Zoey Day", "Bo"]}
    course.save_settings(Settings(named_design("original")).override(**listed, **options))
    result, sittings = take("Name,1,2,3\nAnn Lee,B,C,A\nZoë Day,A,A,D\nbo,B,C,D\n")
    assert [s.decision for s in sittings] == ["done", "again", "done"]
    said = " ".join((result.out + result.err).split())
    assert "2 done, 1 again" in said and said.count("isn't on the class list") == 2
    assert "If it is Zoey Day" in said
    mend_key(course, course.bank[1], 1)
    assert [s.decision for s in course.read_history().sittings] == ["again", "done", "done"]


@pytest.fixture
def school(tmp_path):
    """Two classes, each with a Sam Ray, and two tests."""
    students = (
        Student(id="0041", name="Ann Lee", class_name="7A"),
        Student(id="0042", name="Zoë Day", class_name="7A", email="zoe@example.org"),
        Student(id="0043", name="Sam Ray", class_name="7A"),
        Student(id="0001", name="Bo Li", class_name="7A"),
        Student(id="0044", name="Sam Ray", class_name="7B"),
    )
    course = Course(write_bank(tmp_path, make_bank(3, 100, 100)))
    course.change_plan(lambda plan: plan.with_roster(Roster(students)))
    for name in ("Rivers", "Again"):
        test = NamedTest(name=name, purpose=Purpose.GRADED, classes=("7A", "7B"))
        course.change_plan(lambda plan, test=test: plan.with_test(test))


@pytest.mark.parametrize(
    ("who", "student"),
    [
        ("Student ID\n41", "0041"),
        ("Email,Name\nZOE@example.org,Zo", "0042"),
        ('Name\n"DAY, Zoe"', "0042"),
        ("Player\nann", "0041"),
        ("Name,Class\nSam Ray,7b", "0044"),
        ("ZipGrade ID,Name\n700,Ann Lee", "0041"),
        ("Name\nSam Ray", ""),
        ("ID,Completion time,Name\n1,3/2/26 9:00,Cy New", ""),
    ],
)
def test_rows_are_matched_to_the_class(take, school, who, student):
    head, row = who.split("\n")
    run, [sitting] = take(f"{head},Q1,Q2,Q3\n{row},B,C,D", "--test", "rivers")
    assert (sitting.student_id, sitting.test, sitting.purpose) == (student, "Rivers", "graded")
    assert student or "row 2:" in run.out


def test_equal_papers_of_namesakes_or_of_another_test_both_count(take, school):
    sheet = "Name,1,2,3\nSam Ray,B,C,D"
    take(sheet, "--class", "7a")
    for test, name in [("Rivers", "7A"), ("Rivers", "7B"), ("Again", "7B")] * 2:
        _, sittings = take(sheet, "--test", test, "--class", name)
    assert [(s.test, s.student_id) for s in sittings] == [
        ("Rivers", "0043"),
        ("Rivers", "0044"),
        ("Again", "0044"),
    ]
    assert "no test 'Lakes'" in take(sheet, "--test", "Lakes")[0].err


def test_a_name_in_two_rows_is_pointed_out(take):
    run, sittings = take("Name,1,2,3\nSam,B,C,A\nAnn,B,C,D\nsam,A,A,D\n")
    assert len(sittings) == 3
    said = " ".join((run.out + run.err).split())
    assert said.count("another attempt") == 1
    assert "by the student of row 2" in said


@pytest.mark.parametrize("heading", ["Email", "ID"])
def test_rows_with_no_name_are_not_taken_for_one_student(take, heading):
    run, sittings = take(f"{heading},1,2,3\na@school.example,B,C,A\nb@school.example,A,A,D\n")
    assert len(sittings) == 2 and "another attempt" not in run.out + run.err
