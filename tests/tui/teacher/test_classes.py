import re
from itertools import pairwise

import pytest
from textual.color import Color

from tests.menu import choose, fill, home
from tests.sitting import answer
from tests.support import until, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.room import Room
from ucat.tui.widgets.file_picker import FilePicker

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture(autouse=True)
def no_recent_banks(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: folder)


async def test_from_a_bank_and_a_roster_to_the_first_question_in_15_keys(tmp_path):
    write_bank(tmp_path)
    (tmp_path / "8A.csv").write_text("First name,Last name\nAnn,Li\nBen,Oz\n")
    pressed = []
    async with home(tmp_path) as pilot:

        async def press(shown, key, typed=None):
            await until(pilot, shown)
            if typed:
                pilot.app.focused.value = typed
            pressed.append(key)
            await pilot.press(key)

        await press("quiz.txt", "enter")
        await press("3 Tests", "3")
        await press("1 New test", "enter")
        await press("Its name", "enter", "Week 1")
        await press("A new class, from a file", "enter")
        await press("The list of students", "enter", "8A.csv")
        await press("2 students: Ann Li, Ben Oz", "enter")
        await press("Graded test: usually", "enter")
        await press("2 Print the code slips", "2")
        await press("cut up", "enter")
        await press("to print 2 slips", "1")
        await press("Choose a PIN", "enter", "2468")
        await press("Choose a PIN", "enter", "2468")
        slips = (tmp_path / "quiz-8A-slips.html").read_text(encoding="utf-8")
        await until(pilot, "type your code")
        await pilot.press("x", "enter")  # a wrong turn, which isn't counted
        await press("That code isn't right", "enter", re.search(r'"code">(\w+)', slips)[1])
        await press("Welcome, Ann Li", "enter")
        await until(pilot, "Question 1")
    assert len(pressed) <= 15


async def test_a_pasted_class_with_accommodations_that_the_screen_honours(tmp_path, ucat):
    bank = write_bank(tmp_path)
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Classes")
        await choose(pilot, "Paste or type")
        await until(pilot, "Ctrl+S saves")
        pilot.app.focused.text = "Anm [/]\nBen"
        await pilot.press("ctrl+s")
        await fill(pilot, "Name the class", "8A")
        await until(pilot, "Open a student")
        await pilot.press("enter")
        await choose(pilot, "Extra time: none")
        await fill(pilot, "Leave it empty", "lots")
        await fill(pilot, "Type minutes", "50%")
        await choose(pilot, "High contrast: no")
        await choose(pilot, "Wider spacing: no")
        await choose(pilot, "Change the name")
        await fill(pilot, "Email, if any", "Ann", "S1", "")
        await until(pilot, "Wider spacing: yes")
        await pilot.press("escape")
        await until(pilot, "Ann S1 +50%, contrast, spacing")
        ucat("add-test", bank, "Quiz", "--class", "8A", "--purpose", "check", "--time-limit", 10)
        await pilot.press("escape")
        await until(pilot, "1 8A")
        await pilot.press("escape")
        await choose(pilot, "Give tests")
        await choose(pilot, "Quiz")
        await choose(pilot, "On this PC")
        await fill(pilot, "Choose a PIN", "2468", "2468")
        await fill(pilot, "type your name", "Ann")
        shown = await until(pilot, "You have 15 minutes")
        lines = [line.strip() for line in shown.splitlines()]
        assert not any(one and next_one for one, next_one in pairwise(lines[:-1]))
        assert pilot.app.screen.view.styles.background == Color(0, 0, 0)


async def test_the_room_refreshes_by_itself_and_pauses_ends_and_grants(tmp_path, ucat, monkeypatch):
    monkeypatch.setattr("ucat.tui.teacher.room._EVERY", 0.1)
    bank = write_bank(tmp_path)
    (tmp_path / "8A.txt").write_text("Ann\nBen\n")
    ucat("add-class", bank, "8A", tmp_path / "8A.txt")
    ucat("add-test", bank, "Exam", "--class", "8A", "--time-limit", 10)
    plan = Course(bank).plan()
    other_pc = Room(Course(bank), plan.tests[0].settings, test=plan.tests[0])
    async with home(tmp_path) as pilot:
        for label in ("quiz.txt", "Tests", "Exam", "Watch the room"):
            await choose(pilot, label)
        await until(pilot, "2 not started")
        live = other_pc.begin(plan.students[0])
        answer(live, 1)
        await until(pilot, "Ann working 1 10 minutes")
        await pilot.press("e")
        await choose(pilot, "Pause")
        await until(pilot, "being told")
        live.tick()
        assert isinstance(live.step, steps.Waiting)
        live.release()
        await until(pilot, "Ann paused")
        await pilot.press("enter")
        await choose(pilot, "Add time")
        await fill(pilot, "Minutes", "5")
        await until(pilot, "15 minutes")
        await pilot.press("enter")
        await choose(pilot, "End now")
        await until(pilot, "End Ann's test?")
        await pilot.press("right", "enter")
        await until(pilot, "Ann done 1")
        await pilot.press("enter")
        await choose(pilot, "Allow a retake")
        await until(pilot, "may retake")
        await pilot.press("escape")
        await choose(pilot, "Delete it")
        await until(pilot, "stays with their results")
    assert not other_pc.begin(plan.students[0]).resumed


async def test_classes_are_copied_renamed_and_added_to_and_students_moved(tmp_path, ucat):
    bank, other = write_bank(tmp_path), write_bank(tmp_path, name="other.txt")
    for where, name, students in ((other, "8A", "Ann\nSam"), (bank, "8B", "Sam")):
        (tmp_path / "list.csv").write_text(students)
        ucat("add-class", where, name, tmp_path / "list.csv")
    ucat("add-test", bank, "Exam", "--class", "8B")
    async with home(tmp_path) as pilot:
        for label in ("quiz.txt", "Classes", "Copy one"):
            await choose(pilot, label)
        await fill(pilot, "from which bank", "other.txt")
        await until(pilot, "Which class?")
        await pilot.press("enter")
        await until(pilot, "Open a student")
        await pilot.press("down", "enter")
        await choose(pilot, "Move to another class")
        await choose(pilot, "To 8B")
        await until(pilot, "1 student.")
        await pilot.press("escape")
        await choose(pilot, "8B")
        await until(pilot, "Sam (8B no. 2)")
        await pilot.press("m")
        await choose(pilot, "Rename")
        await fill(pilot, "Its name", "8a")
        await fill(pilot, "already", "9B")
        await until(pilot, "Class 9B")
        await pilot.press("a")
        await until(pilot, "Ctrl+S saves")
        pilot.app.focused.text = "Cy"
        await pilot.press("ctrl+s")
        await until(pilot, "3 students. New: Cy.")
    plan, sam = Course(bank).plan(), Course(other).plan().students[1]
    assert [each.name for each in plan.students_of(plan.tests[0])] == ["Sam", "Sam", "Cy"]
    assert plan.roster.by_code(sam.code).id == sam.id


async def test_escape_in_a_new_test_goes_back_one_step(tmp_path):
    bank = write_bank(tmp_path)
    async with home(tmp_path) as pilot:
        for label in ("quiz.txt", "Tests", "New test"):
            await choose(pilot, label)
        await fill(pilot, "Its name", "W1")
        await choose(pilot, "Anyone who types")
        for shown in ("What is it for?", "Who takes it?"):
            await until(pilot, shown)
            await pilot.press("escape")
        await until(pilot, "Its name")
        await pilot.press("enter")
        for label in ("Anyone who types", "Graded test", "Rules"):
            await choose(pilot, label)
        await until(pilot, "as needed: usually")
        await until(pilot, "Grade boundaries")
    assert [test.name for test in Course(bank).plan().tests] == ["W1"]


async def test_the_file_picker_hides_pictures_and_takes_typing_in_its_list(tmp_path):
    for name in ("quiz.pictures.zip", "a.csv", "b.csv"):
        (tmp_path / name).touch()
    picked = []
    async with home(tmp_path) as pilot:
        await pilot.app.push_screen(FilePicker("Which?", "", tmp_path), picked.append)
        await until(pilot, "b.csv")
        await pilot.press("down")
        assert not any("pictures" in str(each.prompt) for each in pilot.app.focused.options)
        await pilot.press(*"b.csv", "enter")
        await pilot.pause()
    assert [path.name for path in picked] == ["b.csv"]


@pytest.mark.parametrize(
    ("typed", "name"), [("", "8A.csv"), ("8b", "8B.xlsx"), ("8C", "8C"), ("9", None)]
)
async def test_enter_in_the_file_picker_opens_what_is_highlighted(tmp_path, typed, name):
    for each in ("8A.csv", "8B.xlsx", "8C", "8C.csv"):
        (tmp_path / each).touch()
    picked = []
    async with home(tmp_path) as pilot:
        await pilot.app.push_screen(FilePicker("Which?", "", tmp_path), picked.append)
        await until(pilot, "8A.csv")
        await pilot.press(*typed, "enter")
        await (pilot.pause() if name else until(pilot, "no such file"))
    assert [path.name for path in picked] == ([name] if name else [])
