"""A teacher's weeks by the menu alone, on one encrypted bank."""

import csv
import re

import pytest

from tests.menu import choose, fill, home
from tests.support import key_of, leaks, make_bank, screen_text, until, write_bank, wrong_of
from ucat.tui.teacher.menu import MenuScreen
from ucat.tui.teacher.tests import TestsScreen as ListOfTests

pytestmark = pytest.mark.usefixtures("no_sync")
PRACTISED, GRADED = 3, 6  # a bank so small that every sitting asks all of its test's part


@pytest.fixture(autouse=True)
def no_recent_banks(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: folder)


async def _back_to(pilot, screen):
    while not isinstance(pilot.app.screen, screen):
        await pilot.press("escape")


async def _new_test(pilot, name, who, purpose):
    await _back_to(pilot, MenuScreen)
    for label in ("Tests", "New test"):
        await choose(pilot, label)
    await fill(pilot, "Its name", name)
    await choose(pilot, who)
    await choose(pilot, purpose)
    await until(pilot, "Give it")


async def _sit(pilot, sign_in, right, asks=GRADED):
    """Answers questions 1 to `right` rightly, finding each option wherever it is shown."""
    await fill(pilot, "type your", sign_in)
    await until(pilot, "Welcome")
    await pilot.press("enter")
    for number in range(1, asks + 1):
        shown = await until(pilot, f"Question {number}")
        asked = int(re.search(r"Puzzle number (\d+)", shown)[1])
        letter = "abcde"[(key_of(asked) if asked <= right else wrong_of(asked)) - 1]
        await pilot.press(re.search(rf"(\d)\W+Choice {letter}{asked}", shown)[1], "enter")
        if "practice" in shown.lower():
            await until(pilot, "ight")
            await pilot.press("enter")
    await until(pilot, "next student")
    while "type your" not in screen_text(pilot.app):
        await pilot.pause(0.05)
        await pilot.press("enter")


async def _take_the_keyboard_back(pilot, passphrase):
    await pilot.press("ctrl+s")
    await fill(pilot, "Supervisor only", passphrase)
    await until(pilot, "Summary report")
    await pilot.press("escape")
    await until(pilot, "Watch the room")


async def test_two_classes_from_their_lists_to_the_parents_pages(tmp_path, passphrase):
    write_bank(tmp_path, make_bank(PRACTISED + GRADED, low=90, high=110))
    (tmp_path / "8A.csv").write_text("Name,ID\nAnn Lee,101\nBen Okoro,102\n")
    (tmp_path / "8B.csv").write_text("Name,ID\nAnn Lee,201\n")
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Encryption")
        await fill(pilot, "Encrypt this bank", passphrase, passphrase)
        await until(pilot, "Remove the readable files?")
        await pilot.press("right", "enter")
        await until(pilot, "quiz.sec")
        for name in ("8A", "8B"):
            await _back_to(pilot, MenuScreen)
            await choose(pilot, "Classes")
            await choose(pilot, "Add a class from a file")
            await fill(pilot, "The list of students", f"{name}.csv")
            await fill(pilot, "Name the class", name)
            await until(pilot, "Open a student")

        # Set first, so that both weeks ask the same questions: 1, 3, 4, 6, 8 and 9.
        await _new_test(pilot, "Warm-up", "8A", "Practice")

        # A graded test for both classes. Ben is away, and 8A's Ann tries to sit twice.
        await _new_test(pilot, "Week 1", "All of these classes", "Graded test")
        await choose(pilot, "Print the code slips")
        await fill(pilot, "cut up", "slips.html")
        await until(pilot, "to print 3 slips")
        ann_a, _, ann_b = re.findall(r'"code">(\w+)', (tmp_path / "slips.html").read_text("utf-8"))
        await choose(pilot, "Give it")
        await _sit(pilot, ann_a, right=1)
        await _sit(pilot, ann_b, right=8)
        await fill(pilot, "type your code", ann_a)
        await until(pilot, "already taken this test")
        await _take_the_keyboard_back(pilot, passphrase)
        await choose(pilot, "Watch the room")
        await until(pilot, "Ben Okoro not started")
        await pilot.press("enter")
        await choose(pilot, "Allow a retake")
        await until(pilot, "may reta")
        await pilot.press("escape")
        await choose(pilot, "Give it")
        await _sit(pilot, ann_a, right=4)
        await _take_the_keyboard_back(pilot, passphrase)

        await _back_to(pilot, ListOfTests)
        await choose(pilot, "Warm-up")
        await choose(pilot, "Give it")
        await _sit(pilot, "Ann Lee", right=9, asks=PRACTISED)
        await _take_the_keyboard_back(pilot, passphrase)

        await _new_test(pilot, "Week 2", "8A", "Graded test")
        await choose(pilot, "Give it")
        await _sit(pilot, ann_a, right=8)
        await _take_the_keyboard_back(pilot, passphrase)

        await _back_to(pilot, MenuScreen)
        await choose(pilot, "Results")
        await until(pilot, "›Week 2 8A")
        await pilot.press("enter")
        await until(pilot, "Not sat: Ben Okoro.")
        await until(pilot, "since Week 1")
        await pilot.press("escape", "end", "enter")
        await until(pilot, "5 sittings by 2 students")
        await pilot.press("e")
        await choose(pilot, "Gradebook")
        await choose(pilot, "The latest")
        await fill(pilot, "Export to", "term.csv")
        await until(pilot, "Exported")
        await pilot.press("enter", "e")
        await choose(pilot, "parents")
        await choose(pilot, "A folder")
        await fill(pilot, "Export to", "home")
        await until(pilot, "3 pages")

    with (tmp_path / "term.csv").open(encoding="utf-8-sig", newline="") as file:
        first, absent, namesake = rows = list(csv.DictReader(file))
    assert [(row["ID"], row["Class"], row["Status"]) for row in rows] == [
        ("101", "8A", "2 of 2 tests"),
        ("102", "8A", "absent"),
        ("201", "8B", "1 of 1 test"),
    ]
    assert absent["Percent"] == "" and not any("Warm-up" in column for column in first)
    # The granted retake counts: three of six, between her first attempt's one and the five.
    week_1, week_2 = float(first["Week 1: percent"]), float(first["Week 2: percent"])
    assert 40 < week_1 < 60 < week_2 == float(namesake["Week 1: percent"])
    assert first["Week 2: grade"] == namesake["Week 1: grade"] != ""
    pages = {path.stem: path.read_text("utf-8") for path in (tmp_path / "home").iterdir()}
    assert [pages[name].count("<svg") for name in sorted(pages)] == [2, 0, 1]
    assert "has not taken" in pages["8A-Ben-Okoro"] and "Warm-up" not in pages["8A-Ann-Lee"]
    assert leaks(tmp_path / "histories", "Ann Lee") == []
