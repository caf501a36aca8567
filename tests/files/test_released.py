"""Files that each release stored must open, whole, in every later one. Never regenerate them.

`1/used` is a course after some weeks with release 1.0.0. Its settings have a time limit, a class
list, extra time, a pass mark and review. Ten sittings were given under seven designs, question 6's
key was mended, and the bank was recalibrated before the last of them. Zoë left in mid-review after
changing two answers, and Gus after two questions. `expected.json` is what 1.0.0 itself reported
on opening it, after resuming those two, and after undoing the recalibration.

`2` has history 2, with every kind of line in Zoë's block, and journal 2.
"""

import json
import shutil
from datetime import UTC, datetime

import pytest

from tests.support import ROOT
from ucat.classroom.course.settings.recorded import design_of, rules_of
from ucat.files.history.file import HistoryFile
from ucat.records import Measure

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
    assert [(s["name"], [answer["choice"] for answer in s["answers"]]) for s in sittings] == [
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
    choices = {s["name"]: [answer["choice"] for answer in s["answers"]] for s in sittings}
    assert (choices["Ann"], choices["Ben"]) == ([3, 4, 1], [2, 5, 1])
