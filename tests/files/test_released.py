"""Files that each release stored must open, whole, in every later one. Never regenerate them.

`1/used` is a course after some weeks with release 1.0.0. Its settings have a time limit, a class
list, extra time, a pass mark and review. Ten sittings were given under seven designs, question 6's
key was mended, and the bank was recalibrated before the last of them. Zoë left in mid-review after
changing two answers, and Gus after two questions. `expected.json` is what 1.0.0 itself reported
on opening it, after resuming those two, and after undoing the recalibration.

`2` has history 2, with every kind of line in Zoë's block, and journal 2.

`2/term` is a bank with every kind of question, its pictures, two classes and two tests: plain,
encrypted and sealed, and as a backup of each. Ann has sat Week 1, and Zoë left before the end.
"""

import io
import json
import shutil
from datetime import UTC, datetime

import pytest
from PIL import Image

from tests.sitting import answer
from tests.support import ROOT
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Accommodations, Student
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.settings.recorded import design_of, rules_of
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.records import Accepted, Kind, Measure, Passage

RELEASED = ROOT / "tests/files/released"
EXPECTED = json.loads((RELEASED / "1/used/expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def released(tmp_path, monkeypatch):
    monkeypatch.setenv("UCAT_PASSPHRASE", "released format one")
    return shutil.copytree(RELEASED, tmp_path / "released")


@pytest.fixture(params=["plain/quiz.txt", "encrypted/quiz.sec"])
def used(released, request):
    return released / "1/used" / request.param


def reported(ucat, bank):
    """The questions and sittings, in the form of `expected.json`."""
    questions = ucat("check", bank, "--json").json["questions"]
    sittings = [
        {
            "name": sitting["name"],
            "ability": round(sitting["ability"], 2),
            "se": round(sitting["se"], 2),
            "ended": sitting["ended"],
            "decision": sitting["decision"],
            "answers": " ".join(f"{each['id']}:{each['choice']}" for each in sitting["answers"]),
        }
        for sitting in ucat("report", bank, "--json").json["sittings"]
    ]
    return {
        "questions": [[each["id"], each["key"], each["difficulty"]] for each in questions],
        "sittings": sorted(sittings, key=lambda sitting: (sitting["name"], sitting["answers"])),
    }


@pytest.mark.parametrize("bank", ["1/plain/quiz.txt", "1/encrypted/quiz.sec"])
def test_bank_settings_history_and_journal(ucat, released, bank):
    path = released / bank
    assert "with 2 answers saved" in ucat("run", path, stdin="Ben\n1\n").out
    ucat("run", path, stdin="Cy\n2\n2\n2\n2\n")
    sittings = ucat("report", path, "--json").json["sittings"]
    assert [(s["name"], [each["choice"] for each in s["answers"]]) for s in sittings] == [
        ("Zoë", [1, 2, 3]),
        ("Ben", [4, 5, 1]),
        ("Cy", [2, 2, 2]),
    ]


def test_a_used_course_opens_whole(ucat, used):
    assert reported(ucat, used) == EXPECTED["opened"]


def test_its_settings_hold_for_a_new_sitting(ucat, used):
    out = ucat("run", used, stdin="Stranger\nAnn\n" + "1\n" * 6).out
    assert "The class: Ann; Ben; Cy; Dee; Eli; Fay; Gus; Zoë." in out
    assert out.count("Please type your name:") == 2
    assert "You have 30 minutes." in out
    assert out.count("Question identifier:") == 6
    assert "To change an answer" in out


def test_its_journals_resume_with_their_extra_time_and_review_changes(ucat, used):
    out = ucat("run", used, stdin="Zoë\n\n").out
    assert "with 6 answers saved" in out
    assert "You have 45 minutes." in out
    assert "with 2 answers saved" in ucat("run", used, stdin="Gus\n1\n2\n3\n4\n\n").out
    finished_before = EXPECTED["opened"]["sittings"][:-2]
    assert reported(ucat, used)["sittings"] == finished_before + EXPECTED["resumed"]
    assert not list(used.parent.rglob("*.journal"))
    if used.suffix == ".txt":
        history = (used.parent / "histories/quiz.txt").read_text(encoding="utf-8")
        zoe = history.partition("Test-taker's name: Zoë")[2]
        assert "Answer: 1, Choice a7\nFirst choice: 4\n" in zoe
        assert "Answer: 3, Choice c6\nFirst choice: 2\n" in zoe


def test_its_recalibration_can_be_undone(ucat, used):
    assert "10 questions and 9 sittings" in ucat("recalibrate", used, "--undo").out
    assert reported(ucat, used) == EXPECTED["undone"]


def test_the_rasch_model_recalibrates_as_release_1_did(ucat, released):
    bank = released / "1/used/plain/quiz.txt"
    found = ucat("recalibrate", bank, "--model", "rasch", "--remark", "--json").json
    # What 1.0.0's `ucat recalibrate --json` printed for this folder.
    questions = [78.63, 85.33, 89.23, 95.71, 104.73, 101.58, 107.7, 116.12, 121.12, 124.48, 131.61]
    sittings = [106.12, 89.45, 105.59, 111.16, 82.39, 116.77, 127.29, 106.33, 118.47, 92.59]
    assert [each["after"] for each in found["questions"]] == pytest.approx(questions, abs=0.1)
    assert [each["after"] for each in found["sittings"]] == pytest.approx(sittings, abs=0.1)


def test_every_line_of_history_2(released):
    ann, zoe = HistoryFile(released / "2/plain/histories/quiz.txt").read().sittings
    design, rules = design_of(ann), rules_of(ann)
    assert (design.select, design.estimate, design.length, design.cuts) == (
        "band",
        "ucat",
        3,
        (100,),
    )
    assert (rules.review, rules.time_limit) == (True, 20)
    assert (ann.student_id, ann.percent, ann.option_orders, ann.interruptions) == ("", None, (), ())

    assert (zoe.student_id, zoe.class_name, zoe.test) == ("s-07", "8B", "Week 3")
    assert (zoe.purpose, zoe.site, zoe.bank_name) == ("graded", "North", "5f0c1a")
    assert (zoe.measure, zoe.percent) == (Measure(121.0875, 15.1842), 61.25)
    assert (zoe.revised, zoe.revised_percent) == (Measure(104.5, 9.25), 62.5)
    assert (zoe.decision, zoe.forced, zoe.incomplete) == ("pass", True, True)
    assert (zoe.left_out, zoe.note, zoe.passed_over) == (True, "felt ill", (4,))
    assert [(i.when, i.question_number, i.seconds, i.kind) for i in zoe.interruptions] == [
        (datetime(2027, 1, 4, 9, 8, tzinfo=UTC), 2, 95, "resumed"),
        (datetime(2027, 1, 4, 9, 12, tzinfo=UTC), 3, 30.5, "paused"),
    ]
    assert (zoe.seconds, zoe.option_orders) == ((4.5, 12, 7), ((3, 1, 5, 2, 4), (), ()))
    assert [(a.choice, a.typed, a.first_typed) for a in zoe.answers] == [
        (3, "", ""),
        (4, "", ""),
        (None, "0,5", "1/3"),
    ]


def test_history_2_is_reported_and_journal_2_resumes(ucat, released):
    bank = released / "2/plain/quiz.txt"
    out = ucat("run", bank, stdin="Ben\n1\n\n").out
    assert "with 2 answers saved" in out
    assert "You have 20 minutes." in out
    sittings = ucat("report", bank, "--json").json["sittings"]
    choices = {s["name"]: [each["choice"] for each in s["answers"]] for s in sittings}
    assert (choices["Ann"], choices["Ben"]) == ([3, 4, 1], [2, 5, 1])


@pytest.fixture(params=["plain", "encrypted", "plain-backup.zip", "encrypted-backup.zip"])
def term(request, released, ucat, monkeypatch):
    monkeypatch.setenv("UCAT_PASSPHRASE", "released format two")
    folder = released / "2/term" / request.param
    if folder.suffix:
        assert ucat("restore", folder, "-o", released / "restored").code == 0
        folder = released / "restored"
    if request.param.startswith("plain"):
        return Course(folder / "quiz.txt")
    return Course(folder / "quiz.sec", keys=Keys("released format two"))


def test_every_kind_of_question_and_its_pictures(term):
    bank = term.bank
    assert [(q.kind, q.accepted, q.unit) for q in bank if q.is_typed] == [
        (Kind.NUMBER, (Accepted("0.5"),), ""),
        (Kind.TEXT, (Accepted("Paris"),), ""),
        (Kind.NUMBER, (Accepted("12"),), "cm"),
    ]
    otters = Passage("Otters", "Otters hold hands.\n\nThey sleep afloat.")
    assert bank[3].passage == bank[4].passage == otters
    assert [q.id for q in bank if q.is_draft] == [7]
    assert [picture.description for picture in bank.pictures] == ["A brick's hue", ""]
    images = [Image.open(io.BytesIO(term.pictures.read(picture))) for picture in bank.pictures]
    assert [image.getpixel((0, 0)) for image in images] == [(255, 0, 0), (0, 0, 255)]


def test_classes_and_tests(term):
    plan = term.plan()
    ann, zoe, cy = plan.students
    assert ann == Student(
        id="s-1",
        name="Ann Lee",
        class_name="8A",
        email="ann@school.test",
        code="CHDVPY",
        earlier_ids=("old-1",),
        earlier_names=("Ann Li",),
        known={"Reading": 9.5},
    )
    assert zoe.accommodations == Accommodations(
        extra_minutes=5, extra_percent=25, high_contrast=True, wide_spacing=True, read_aloud=True
    )
    assert (cy.name, cy.class_name) == ("Cy", "8B")
    week, warm_up = plan.tests
    assert (week.name, week.purpose, week.classes) == ("Week 1", "graded", ("8A",))
    assert (week.made.isoformat(), week.retakes) == ("2027-01-01", {"s-1": 1})
    design, rules = week.settings.design, week.settings.rules
    assert (design.length, design.cuts) == (6, ("70%",))
    assert (rules.time_limit, rules.attempts, rules.codes, rules.shuffle) == (20, 1, True, True)
    assert (warm_up.purpose, warm_up.closed) == ("practice", True)


def test_a_term_shows_no_tampering_and_its_sitting_resumes(term):
    assert integrity.findings(term) == []
    test = term.plan().test_named("Week 1")
    room = Room(term, test.settings, test=test, shows=Shows.PICTURES)
    live = room.begin(room.entrance.sign_in("6TVMTD"))
    assert live.resumed
    answer(live, "paris")
    live.file()
    live.release()
    ann, zoe = term.read_history().sittings
    assert (ann.name, ann.decision, ann.percent) == ("Ann Lee", "pass", 73.8866)
    assert [(a.id, a.typed) for a in ann.answers if not a.right] == [(4, "7")]
    assert (zoe.student_id, zoe.test) == ("s-2", "Week 1")
    assert [(a.id, a.typed or a.option, a.right) for a in zoe.answers] == [
        (4, "12 cm", True),
        (3, "Hands", True),
        (5, "Red", True),
        (6, "Blue", True),
        (1, "1/2", True),
        (2, "paris", True),
    ]
    assert integrity.findings(term) == []


@pytest.mark.parametrize("term", ["encrypted"], indirect=True)
@pytest.mark.parametrize("lost", ["quiz.pictures.sec", "histories/quiz.sec", "*/*/*.journal"])
def test_its_seals_still_notice_a_loss(term, lost):
    next(term.path.parent.glob(lost)).unlink()
    assert len(integrity.findings(term)) == 1
