import re

import pytest

from tests.menu import choose, fill, home
from tests.support import leaks, make_sitting, screen_text, type_line, until, write_bank
from ucat.classroom.course.course import Course
from ucat.files.cipher import Keys

pytestmark = pytest.mark.usefixtures("no_sync", "passphrase")


@pytest.fixture(autouse=True)
def no_recent_banks(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: folder)


async def open_rule(pilot, label):
    table = pilot.app.focused
    table.move_to([rule.form.label for rule in table.rows].index(label))
    await pilot.press("enter")


async def test_from_an_empty_folder_to_a_finished_sitting(tmp_path):
    folder = tmp_path / "empty"
    folder.mkdir()
    rows = [f"What is {n} + {n}?,{2 * n},{2 * n + 1},A" for n in range(1, 4)]
    (tmp_path / "sums.csv").write_text("\n".join(["Question,A,B,Answer", *rows]))
    async with home(folder) as pilot:
        await choose(pilot, "Import questions")
        await fill(pilot, "Type a name or a path", tmp_path / "sums.csv")
        await until(pilot, "This will import 3 questions")
        await pilot.press("enter")
        await fill(pilot, "Name the new bank", "sums")
        await until(pilot, "The new bank is sums.txt")
        await pilot.press("escape")
        await choose(pilot, "Give tests")
        await choose(pilot, "On this PC")
        await fill(pilot, "Choose a PIN", "2468", "2468")
        await fill(pilot, "type your name", "Ann")
        await pilot.press("enter", "1", "enter", "2", "enter", "1", "enter")
        await until(pilot, "You have finished")
        await pilot.press("ctrl+s")
        await fill(pilot, "Supervisor only", "2468")
        shown = await until(pilot, "Ann scored in the range")
        assert re.findall("RIGHT|WRONG", shown) == ["RIGHT", "WRONG", "RIGHT"]
        await pilot.press("escape")
        await choose(pilot, "Results")
        await until(pilot, "1 sitting by 1 student")


async def test_settings_are_refused_or_saved_beside_the_bank(tmp_path):
    bank = write_bank(tmp_path)
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Tests")
        await choose(pilot, "Rules of the open test")
        await until(pilot, "Time limit")
        assert len(pilot.app.focused.rows) == 7
        await open_rule(pilot, "Number of questions")
        await fill(pilot, "Leave it empty", "99")
        await until(pilot, "the bank has only 40")
        await type_line(pilot, "12")
        await until(pilot, "12 questions")
        await open_rule(pilot, "Pass mark")
        for typed, said in (("10%", "Guessing alone"), ("60", "run from 70 to 130")):
            await until(pilot, "Ctrl+S saves")
            pilot.app.focused.text = typed
            await pilot.press("ctrl+s")
            await until(pilot, said)
        await pilot.press("escape")
        await until(pilot, "Pass mark none")
        await open_rule(pilot, "Practice mode")
        await until(pilot, "Practice mode yes")
        await open_rule(pilot, "More…")
        await until(pilot, "Named levels")
        await open_rule(pilot, "Named levels")
        await until(pilot, "Ctrl+S saves")
        pilot.app.focused.text = "Level A2 from 90\nLevel B1: 105,5\n"
        await pilot.press("ctrl+s")
        await until(pilot, "Level A2: 90; Level B1: 105.5")
        assert Course(bank).settings().design.length == 12
        await open_rule(pilot, "Research design")
        await until(pilot, "A quick pass or fail")
        await choose(pilot, "(mastery)")
        await until(pilot, "Research design A careful pass or fail")
    saved = Course(bank).settings()
    assert (saved.design.base, saved.rules.practice) == ("mastery", True)
    assert saved.rules.bands == {"Level A2": 90, "Level B1": 105.5}


async def test_the_research_rules_and_a_start_from_a_column(tmp_path, ucat):
    bank = write_bank(tmp_path)
    (names := tmp_path / "8a.csv").write_text("Name,Last year\nAnn Lee,61\nBen Ray,48\n")
    ucat("add-class", bank, "8A", names)
    async with home(tmp_path) as pilot:
        for choice in ("quiz.txt", "Tests", "Rules of the open test"):
            await choose(pilot, choice)
        for label, then in (("Time limit", "More…"), ("Named levels", "Research rules…")):
            await until(pilot, label)
            await open_rule(pilot, then)
        await until(pilot, "A question far off level never")
        await open_rule(pilot, "A question far off level")
        await fill(pilot, "Leave it empty", "5")
        await until(pilot, "one in 5")
        await open_rule(pilot, "Selection rule")
        await choose(pilot, "kl")
        await until(pilot, "Selection rule kl")
        await open_rule(pilot, "Start from a column")
        await fill(pilot, "Its heading", "last year")
        await fill(pilot, "a column headed last year", names)
        await until(pilot, "Start from a column last year")
    design, roster = Course(bank).settings().design, Course(bank).plan().roster
    assert (design.off_level, design.select, design.prior_from) == (5, "kl", "last year")
    assert [student.value_of("last year") for student in roster.students] == [61, 48]


async def test_encrypting_changing_the_passphrase_and_decrypting(tmp_path):
    course = Course(write_bank(tmp_path))
    course.add_sittings([make_sitting(course.bank, "Annika", {1: 1})])
    plain = course.path.read_bytes()
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Encryption")
        await fill(pilot, "can't be recovered", "four plain words", "four plain wards")
        await fill(pilot, "differ", "four plain words", "four plain words")
        await until(pilot, "Remove the readable files?")
        await pilot.press("right", "enter")
        await until(pilot, "encrypted, but quiz.txt is readable")
        await choose(pilot, "Encryption")
        await choose(pilot, "Remove the readable bank")
        await until(pilot, "will be lost")
        await pilot.press("right", "enter")
        await until(pilot, "quiz.sec · 40 questions · encrypted 1 Export")
        assert leaks(tmp_path, "Puzzle", "Annika") == []
        await choose(pilot, "Encryption")
        await choose(pilot, "Change the passphrase")
        await fill(pilot, "New passphrase", "five other words", "five other words")
        await until(pilot, "is changed")
        await pilot.press("enter", "escape")
        await until(pilot, "Give tests")
        await pilot.press("escape")
        await choose(pilot, "quiz.sec")
        await fill(pilot, "is encrypted", "four plain words")
        await fill(pilot, "Wrong passphrase", "five other words")
        await choose(pilot, "Encryption")
        await choose(pilot, "Write a readable copy")
        await choose(pilot, "The questions")
        await fill(pilot, "Write a readable copy", "back")
        await until(pilot, "Written")
    assert (tmp_path / "back.txt").read_bytes() == plain
    reopened = Course(tmp_path / "quiz.sec", keys=Keys("five other words"))
    assert reopened.read_history().sittings[0].name == "Annika"


async def test_a_new_encrypted_bank_asks_for_its_passphrase_only_when_it_is_made(tmp_path):
    async with home(tmp_path) as pilot:
        await choose(pilot, "Create a new bank")
        await fill(pilot, "ends in .sec", "secret.sec")
        await fill(pilot, "New passphrase", "four plain words", "four plain words")
        await until(pilot, "secret · 0 questions")


async def test_the_supervisor_resumes_an_unfinished_sitting(tmp_path, ucat):
    ucat("run", write_bank(tmp_path), stdin="Ann\n1\n")
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Results")
        await until(pilot, "Unfinished")
        await pilot.press("right", "c")
        await choose(pilot, "Resume it now")
        await fill(pilot, "Choose a PIN", "2468", "2468")
        await until(pilot, "Welcome back, Ann")


async def test_merging_and_checking(tmp_path):
    other = Course(write_bank(tmp_path), tmp_path / "pc2" / "quiz.txt")
    other.add_sittings([make_sitting(other.bank, "Ben", {1: 1})])
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Merge results")
        await fill(pilot, "other PC's history", "pc2", "quiz.txt")
        await until(pilot, "Added 1 sitting")
        await pilot.press("enter")
        await choose(pilot, "Check the bank")
        # Where students guess, the easiest questions tell too little about the weakest.
        await until(pilot, "can be reached for students at 80 to 130")
        await until(pilot, "can't be reached at 70 to 75")


async def test_a_faulty_bank_is_explained_and_a_sample_opens(tmp_path):
    bank = write_bank(tmp_path)
    bank.write_text(bank.read_text().replace("\n2\n70\n", "\n7\n70\n"))
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await until(pilot, "the right option must be")
        await pilot.press("enter")
        await choose(pilot, "Try a sample bank")
        await choose(pilot, "Arithmetic")
        await until(pilot, "Give tests")
        assert "arithmetic.txt · 244 questions" in screen_text(pilot.app)
