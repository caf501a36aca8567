import re
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support import make_bank, write_bank
from ucat import __version__
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.records import Bank, Ended

ANSWERS = "1\n2\n3\n4\n5\n" * 20


@pytest.fixture
def bank(tmp_path):
    return write_bank(tmp_path)


def asked(output):
    return [int(n) for n in re.findall(r"^Question identifier: (\d+)$", output, re.M)]


def recorded(bank):
    return Course(bank).read_history().sittings


def with_settings(bank, **settings):
    Course(bank).save_settings(Settings().override(**settings))


def test_version_and_help(ucat):
    assert ucat("--version").out == f"ucat {__version__}\n"
    assert "--max-exposure" in ucat("run", "--help").out


def test_a_sitting_shows_no_score_and_lands_beside_the_bank(ucat, bank, tmp_path):
    result = ucat("run", bank, "--plain", stdin="\nAnn\nx\n9\n\n" + ANSWERS)
    assert (result.code, result.out.count("isn't one of")) == (0, 3)
    assert not re.search("scored|RIGHT|WRONG|key|estimate", result.out)
    assert [a.id for a in recorded(bank)[0].answers] == asked(result.out)
    assert (tmp_path / "histories" / "quiz.txt").exists()


def test_a_banks_folder_has_its_histories_beside_it(ucat, tmp_path, monkeypatch):
    write_bank(tmp_path / "banks")
    monkeypatch.chdir(tmp_path / "banks")
    ucat("run", "quiz.txt", stdin="Ann\n" + ANSWERS)
    assert (tmp_path / "histories" / "quiz.txt").exists()


def test_end_of_input_interrupts_and_the_name_resumes(ucat, bank):
    first = ucat("run", bank, "--plain", stdin="Ann\n1\n2\n")
    second = ucat("run", bank, "--plain", stdin="Ann\n" + ANSWERS)
    assert asked(first.out)[-1] == asked(second.out)[0]
    assert [a.id for a in recorded(bank)[0].answers] == asked(first.out)[:2] + asked(second.out)


@pytest.mark.parametrize("word", ["\x13", "stop"])
def test_stopping_early_is_recorded(ucat, bank, word):
    ucat("run", bank, "--plain", stdin=f"Ann\n1\n{word}\n")
    assert [(s.ended, len(s.answers)) for s in recorded(bank)] == [(Ended.STOPPED, 1)]


def test_the_same_seed_asks_the_same(ucat, bank):
    runs = [ucat("run", bank, "--seed", seed, stdin="A\n" + ANSWERS).out for seed in (1, 1, 2)]
    assert asked(runs[0]) == asked(runs[1]) != asked(runs[2])


def test_no_question_text_can_pass_for_the_start_of_a_question(ucat, tmp_path):
    forged = "Question identifier: 77\nQuestion identifier: 78"
    bank = write_bank(
        tmp_path, Bank((replace(make_bank(1)[1], text=forged, options=(forged, "b")),))
    )
    assert asked(ucat("run", bank, stdin="Ann\n1\n").out) == [1]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--history", "quiz.txt/inside.txt"], 1, "quiz.txt"),
        (["--history", "."], 1, "directory"),
        (["--history", "quiz.txt"], 1, "the bank itself"),
        (["--history", "other.txt"], 1, "isn't a history"),
        (["--length", "5", "--se", "3"], 2, "length"),
        (["--length", "500"], 2, "only 40"),
        (["--design", "best"], 2, "no design"),
        (["--supervisor"], 2, "line mode"),
    ],
)
def test_trouble_is_found_before_the_first_question(ucat, bank, monkeypatch, arguments, code, said):
    monkeypatch.chdir(bank.parent)
    write_bank(bank.parent, name="other.txt")
    result = ucat("run", "quiz.txt", "--plain", *arguments, stdin="Ann\n" + ANSWERS)
    assert (result.code, result.out) == (code, "")
    assert said in result.err


def test_a_faulty_bank_is_refused_by_run_as_by_check(ucat, bank):
    bank.write_text(bank.read_text().replace("\n2\n70\n", "\n7\n70\n"))
    run, check = ucat("run", bank, stdin="Ann\n"), ucat("check", bank)
    assert run == check
    assert (run.code, run.out) == (1, "")
    assert run.err.startswith(f"{bank}:8: the right option must be")


def test_the_demo_shows_the_summary_and_writes_only_to_the_data_folder(ucat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ucat.classroom.course.samples.data_folder", lambda: tmp_path / "data")
    result = ucat("demo", "--seed", 1, stdin="Ann\n" + ANSWERS)
    assert re.search(r"Ann scored in the range from \d+ to \d+, at about \d+", result.out)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_line_mode_honours_the_class_list_practice_and_feedback(ucat, bank):
    with_settings(
        bank, class_list=["Ann Lee"], practice=True, feedback="answers", length=2, warm_up=1
    )
    out = ucat("run", bank, stdin="An Lee\nann lee\n" + ANSWERS).out
    assert "isn't on the class list" in out
    assert "(Warm-up 1, not scored)" in out
    assert len(re.findall(r"Right\.|Wrong\. The right answer is", out)) == 6
    assert "You scored" in out
    assert recorded(bank)[0].name == "Ann Lee"


def test_line_mode_review_keeps_both_answers(ucat, bank):
    with_settings(bank, review=True, length=3)
    ucat("run", bank, stdin="Ann\n1\n1\n1\n2\n4\n\n" + ANSWERS)
    answers = recorded(bank)[0].answers[:3]
    assert [(a.first_choice, a.choice) for a in answers] == [(None, 1), (1, 4), (None, 1)]


def test_answers_changed_after_practice_showed_the_keys_are_left_out(ucat, bank):
    with_settings(bank, review=True, practice=True, length=2)
    for typed in ("Ann\n1\n1\n\n", "Ben\n1\n1\n2\n4\n\n1\n1\n"):
        ucat("run", bank, stdin=typed)
    assert [sitting.left_out for sitting in recorded(bank)] == [False, True]


def test_line_mode_time_runs_out_while_it_waits(bank):
    with_settings(bank, time_limit=0.02)
    command = [sys.executable, "-m", "ucat", "run", bank]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"Ann\n1\n")
        process.stdin.flush()
        assert process.wait(60) == 0
        assert b"Time is up" in process.stdout.read()
    assert [(s.ended, len(s.answers)) for s in recorded(bank)] == [(Ended.TIME, 1)]
