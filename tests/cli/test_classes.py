import re
import subprocess
import sys

import pytest

from tests.support import ROOT, make_bank, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.sitting import controls
from ucat.classroom.sitting.watch import Watch

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture
def bank(tmp_path, ucat):
    bank = write_bank(tmp_path, make_bank(80))
    (tmp_path / "8a.csv").write_text("ID,Name,Email\n1,Ann <b>,ann@x.example\n2,Ben,\n")
    assert "8A has 2 students" in ucat("add-class", bank, "8A", tmp_path / "8a.csv").out
    return bank


def test_from_a_roster_to_a_retake(bank, ucat, tmp_path):
    ann, ben = ucat("roster", bank, "--class", "8a", "--json").json["students"]
    assert ann == {"id": "1", "name": "Ann <b>", "email": "ann@x.example", "class": "8A"} | {
        "code": ann["code"]
    }
    assert re.search(f"{ben['code']} +8A +Ben", ucat("roster", bank).out)
    ucat("roster", bank, "--slips", tmp_path / "slips.html")
    page = (tmp_path / "slips.html").read_text(encoding="utf-8")
    assert ann["code"] in page and "Ann &lt;b&gt;" in page
    made = ucat("add-test", bank, "Exam", "--class", "8A", "--purpose", "graded", "--length", 3)
    assert "Exam: graded test for 8A, 3 questions" in made.out

    def sit():
        return ucat("run", bank, "--test", "exam", stdin=f"{ann['code']}\n1\n1\n1\n")

    first, refused = sit(), sit()
    assert "You have finished" in first.out and "Ben" not in first.out
    assert (refused.code, "already taken" in refused.err) == (1, True)
    assert ucat("retake", bank, "--test", "Exam", "--student", "1").code == 0
    assert (sit().code, sit().code) == (0, 1)
    assert "You have finished" in ucat("run", bank, "--length", 1, stdin="Cy\n1\n").out
    sittings = Course(bank).read_history().sittings
    assert [(s.student_id, s.test) for s in sittings] == [("1", "Exam"), ("1", "Exam"), ("", "")]


@pytest.mark.parametrize("purpose", ["check", "graded", "pass-fail", "placement", "practice"])
def test_each_purpose_takes_as_many_questions_as_it_says(bank, ucat, purpose):
    said = ucat("add-test", bank, "T", "--purpose", purpose).out
    lengths = [int(number) for number in re.findall(r"\d+", said)]
    ucat("run", bank, "--test", "T", "--seed", 1, stdin="Ann\n" + "1\n2\n3\n" * 30)
    (sitting,) = Course(bank).read_history().sittings
    assert lengths[0] <= len(sitting.answers) <= max(lengths[-1], 60 if len(lengths) > 1 else 0)
    fair = purpose in ("graded", "pass-fail", "placement")
    assert (bool(sitting.decision), bool(sitting.option_orders)) == (fair, fair)


@pytest.mark.parametrize("options", [["--cut", "50%"], ["--design", "original"], ["--se", 5]])
def test_design_options_leave_a_graded_test_fair(bank, ucat, options):
    assert ucat("add-test", bank, "T", "--class", "8A", *options).code == 0
    settings = Course(bank).plan().test_named("T").settings
    assert settings.design.cuts and settings.design.avoid_repeats and settings.rules.attempts == 1


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["add-test", "Exam"], "a test 'Exam' already"),
        (["add-test", "T", "--class", "9Z"], "no class '9Z'. Use 8A"),
        (["add-test", "T", "--purpose", "fun"], "Use check, graded"),
        (["add-test", "T", "--purpose", "practice", "--cut", "60%"], "no grade"),
        (["add-test", "T", "--length", "99"], "only 80"),
        (["add-test", " "], "Give the test a name"),
        (["run", "--test", "Quiz"], "no test 'Quiz'. Use Exam"),
        (["retake", "--test", "Exam", "--student", "Dee"], "isn't among"),
    ],
)
def test_wrong_turns_change_nothing(bank, ucat, words, said):
    ucat("add-test", bank, "Exam", "--class", "8A", "--length", 3)
    before = Course(bank).plan()
    result = ucat(words[0], bank, *words[1:])
    assert result.code and said in result.err and Course(bank).plan() == before


def test_the_teacher_pauses_and_ends_a_sitting_in_another_process(bank, ucat):
    ucat("add-test", bank, "Exam", "--class", "8A")
    course, pipe = Course(bank), subprocess.PIPE
    command = [sys.executable, "-m", "ucat", "run", bank, "--test", "Exam"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", cwd=ROOT) as student:

        def shows(text):
            return any(text in line for line in student.stdout)

        print(course.plan().students[0].code, 1, sep="\n", file=student.stdin, flush=True)
        assert shows("(Question 2)")
        place = Watch(course, "Exam").look()[0]
        assert (place.standing, place.answered) == ("working", 1)
        controls.pause(course, place.sitting)
        assert shows("The test is paused")
        controls.resume(course, place.sitting)
        assert shows("(Question 2)")
        controls.end(course, place.sitting)
        assert shows("ended early")
        assert student.wait() == 0
    assert len(course.read_history().sittings[0].answers) == 1


@pytest.mark.parametrize(
    "words",
    [
        ["run", "--debug"],
        ["run", "--length", 1],
        ["run", "--cut", "5%"],
        ["run", "--design", "easy.toml"],
        ["serve", "--host", "127.0.0.1", "--design", "easy.toml"],
    ],
)
def test_no_option_bends_a_graded_test(bank, ucat, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "easy.toml").write_text("attempts = false\npractice = true\n")
    ucat("add-test", bank, "Exam", "--length", 3)
    refused = ucat(words[0], bank, "--test", "Exam", *words[1:], stdin="Ann\n1\n1\n1\n")
    assert (refused.code, refused.out, "'Exam'" in refused.err) == (2, "", True)
    assert not Course(bank).read_history().sittings


def test_options_still_change_a_test_that_can_be_taken_freely(bank, ucat):
    ucat("add-test", bank, "Quiz", "--purpose", "check")
    run = ucat("run", bank, "--test", "Quiz", "--length", 1, "--debug", stdin="Ann\n1\n")
    assert "key" in run.out and "You have finished" in run.out
