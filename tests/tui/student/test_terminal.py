"""Real processes in a real terminal: kills, the lock's traps, and crashes."""

import re
import sys
import time
from dataclasses import replace

import pytest

from tests.support import key_of, leaks, make_bank, write_bank
from tests.terminal import Terminal
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.files.cipher import Keys
from ucat.records import Bank, Role

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
DRAG = "\x1b[<0;5;2M\x1b[<32;40;8M\x1b[<0;40;8m"
TRAPS = [
    "\x11",
    "\x10",
    "\x03",
    "\x1a",
    "\x1c",
    "\x04",
    "\x1b",
    "\t",
    "\x1bOP",
    "\x1b[24~",
    DRAG + "\x03",
]


@pytest.fixture
def encrypted(tmp_path, ucat, passphrase, monkeypatch):
    ucat("encrypt", write_bank(tmp_path), "--remove-plain")
    monkeypatch.delenv("UCAT_PASSPHRASE")
    return tmp_path / "quiz.sec"


def enter_as(terminal, name):
    terminal.until("type your name")
    terminal.type(f"{name}\r")
    terminal.until("Welcome")
    terminal.type("\r")


def shown(terminal, heading):
    terminal.until(heading)
    terminal.until("5. Choice")
    while terminal.read(0.1) and terminal.screen.dirty:
        terminal.screen.dirty.clear()
    return int(re.search(r"Puzzle number (\d+)", terminal.text)[1])


def test_a_kill_at_each_stage_resumes_at_the_pending_question(tmp_path):
    def start():
        return Terminal("run", bank, "--length", 3, folder=tmp_path)

    bank = write_bank(tmp_path)
    with start() as terminal:
        terminal.until("type your name")
        terminal.type("An")
    with start() as terminal:
        terminal.until("type your name")
        terminal.type("Ann\r")
        terminal.until("Welcome, Ann")
    with start() as terminal:
        enter_as(terminal, "Ann")
        first = shown(terminal, "Question 1")
        terminal.type("5")
        terminal.until("► 5.")
    with start() as terminal:
        enter_as(terminal, "Ann")
        assert shown(terminal, "Question 1") == first
        terminal.type("1\r")
        second = shown(terminal, "Question 2")
        terminal.close_window()
    with start() as terminal:
        enter_as(terminal, "Ann")
        assert shown(terminal, "Question 2") == second
        terminal.type("4" + "2\r3\r")  # typed ahead, faster than the screen
        terminal.until("You have finished")
    (sitting,) = Course(bank).read_history().sittings
    assert [answer.id for answer in sitting.answers[:2]] == [first, second]
    assert [answer.choice for answer in sitting.answers] == [1, 2, 3]


def test_no_key_leaves_a_locked_test(tmp_path, encrypted):
    traps = {"TEXTUAL_ALLOW_SIGNALS": "1", "TEXTUAL_LOG": str(tmp_path / "keys.log")}
    with Terminal("run", encrypted, "--supervisor", "--length", 1, folder=tmp_path, env=traps) as t:

        def try_traps(keys):
            start = len(t.raw)
            for key in keys:
                t.type(key)
                time.sleep(0.3 if key == "\x1b" else 0.02)
                t.read(0)
            t.type("\x13")
            t.until("Supervisor only")
            assert not re.search(rb"Recalibrate|Screenshot|Quit|\x1b]52;", t.raw[start:])

        def go_back():
            t.type("\x1b")
            while "Supervisor only" in t.text:
                t.read(0.1)

        t.until("Passphrase:")
        t.type("four plain words\r")
        t.until("Give tests")
        t.type("\r")
        for screen, keys in (("type your name", "Annika\r"), ("Welcome", "\r"), ("Puzzle", "1\r")):
            t.until(screen)
            try_traps(TRAPS)
            go_back()
            t.type(keys)
        t.until("You have finished")
        try_traps(TRAPS)
        t.type("four plain words\x1b[1;2H\x03\x18\x11\x10\x1a")  # select it all, copy, cut
        t.type("\x1b[F\r")
        t.until("Summary report on questions administered to Annika")
        assert b"\x1b]52;" not in t.raw
    assert not (tmp_path / "keys.log").exists()
    assert leaks(tmp_path, "Puzzle", "Choice", "Annika", "four plain") == []


def close_dialog(terminal, heading, key):
    terminal.until(heading)
    terminal.type(key)
    while heading in terminal.text:
        terminal.read(0.1)


def choose(terminal, keys, option):
    terminal.type(keys)
    terminal.until(f"► {option}.")


def test_digits_and_arrows_work_after_ctrl_s(tmp_path):
    bank = write_bank(tmp_path)
    with Terminal("run", bank, "--length", 2, folder=tmp_path) as terminal:
        enter_as(terminal, "Ann")
        terminal.until("Question 1")
        choose(terminal, "1", 1)
        terminal.type("\x13")
        close_dialog(terminal, "End the test now?", "\x1b")
        terminal.type("3\r")
        terminal.until("Question 2")
        terminal.type("5\x1b[A\r")
        terminal.until("You have finished")
    assert [answer.choice for answer in Course(bank).read_history().sittings[0].answers] == [3, 4]


def test_digits_work_after_the_supervisor_lets_the_student_go_on(tmp_path, encrypted):
    with Terminal("run", encrypted, "--supervisor", "--length", 1, folder=tmp_path) as terminal:
        terminal.until("Passphrase:")
        terminal.type("four plain words\r")
        terminal.until("Give tests")
        terminal.type("\r")
        enter_as(terminal, "Ann")
        terminal.until("Question 1")
        choose(terminal, "1", 1)
        terminal.type("\x13")
        terminal.until("Supervisor only")
        terminal.type("four plain words\r")
        close_dialog(terminal, "Let the student go on", "\r")
        terminal.type("3\r")
        terminal.until("You have finished")
    (sitting,) = Course(encrypted, keys=Keys("four plain words")).read_history().sittings
    assert [answer.choice for answer in sitting.answers] == [3]


CRASH = """
from ucat.classroom.sitting.live import LiveSitting
submit = LiveSitting.submit
def crashing(live, step_id, choice):
    secret = (live._course.keys._secret, live.state.question)
    if live.state.given:
        raise RuntimeError(secret)
    submit(live, step_id, choice)
LiveSitting.submit = crashing
"""


def test_a_crash_prints_no_secret_and_the_sitting_resumes(tmp_path, encrypted, ucat, monkeypatch):
    with Terminal("run", encrypted, folder=tmp_path, before=CRASH) as terminal:
        terminal.until("Passphrase:")
        terminal.type("four plain words\r")
        enter_as(terminal, "Ann")
        terminal.until("Question 1")
        terminal.type("1\r")
        pending = shown(terminal, "Question 2")
        terminal.type("1\r")
        assert terminal.exit_code() == 1
    after = terminal.raw.rpartition(b"\x1b[?1049l")[2]
    assert b"internal error (RuntimeError" in after
    assert not re.search(rb"Puzzle|key=|Traceback|locals", after)
    assert b"four plain" not in terminal.raw
    monkeypatch.setenv("UCAT_PASSPHRASE", "four plain words")
    assert f"Question identifier: {pending}\n" in ucat("run", encrypted, stdin="Ann\n").out


def test_encrypting_asks_twice_warns_and_offers_to_remove(tmp_path):
    bank = write_bank(tmp_path)
    with Terminal("encrypt", bank.name, folder=tmp_path) as terminal:
        for prompt, typed in (
            ("can't be recovered", ""),
            ("New passphrase:", "four plain words\r"),
            ("The same again:", "four plain words\r"),
            ("Remove the readable quiz.txt?", "y\r"),
        ):
            terminal.until(prompt)
            terminal.type(typed)
        assert terminal.exit_code() == 0
    assert not bank.exists()
    assert Course(tmp_path / "quiz.sec", keys=Keys("four plain words")).bank == make_bank()


def test_every_rule_at_once_killed_and_resumed_midway(tmp_path):
    def varied(q):
        scores = tuple(2 if n == q.key else int(n == q.key % 5 + 1) for n in range(1, 6))
        return replace(q, topic="XY"[q.id % 2], pretest=q.id == 9, scores=scores * (q.id % 3 == 0))

    bank = write_bank(tmp_path, Bank(tuple(map(varied, make_bank(60).questions))))
    rules = {
        **{"length": 4, "shares": {"X": 50}, "success_rate": 70, "warm_up": 1, "start": 105},
        **{"start_from_last": True, "avoid_repeats": True, "feedback": "answers", "review": True},
        **{"time_limit": 10, "extra_time": {"Ann": 5}, "bands": {"Low": 1, "High": 105}},
        **{"class_list": ["Ann", "Ben"], "pause_off_test": True, "max_exposure": 0.5},
        **{"practice": True},
    }
    Course(bank).save_settings(Settings().override(**rules))
    asked = []

    def answer(terminal, headings):
        for heading in headings:
            asked.append(shown(terminal, heading))
            terminal.type(f"{key_of(asked[-1])}\r")
            terminal.until("Right.")
            terminal.type("\r")

    with Terminal("run", bank, folder=tmp_path) as terminal:
        enter_as(terminal, "ann")
        answer(terminal, ["Warm-up 1", "Question 1", "Question 2"])
        pending = shown(terminal, "Question 3")
    (tmp_path / "quiz.settings.toml").unlink()  # a resumed sitting keeps its own
    with Terminal("run", bank, folder=tmp_path) as terminal:
        enter_as(terminal, "Ann")
        terminal.until("15 minutes left")
        answer(terminal, ["Question 3", "Question 4", "Question 5"])
        terminal.until("Finish the test")
        terminal.type("\x1b[B\r")
        terminal.until("Level: High")
    (sitting,) = Course(bank).read_history().sittings
    assert ([answer.id for answer in sitting.answers], asked[3]) == (asked, pending)
    assert sorted(a.role for a in sitting.answers) == [
        Role.PRETEST,
        *[Role.SCORED] * 4,
        Role.WARM_UP,
    ]
    assert sum(a.id % 2 for a in sitting.answers if a.role is Role.SCORED) == 2
