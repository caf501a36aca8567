"""A slip costs the teacher one step, and nothing else."""

import pytest

from tests.menu import choose, fill, home
from tests.school import BEN, school
from tests.support import until
from ucat.classroom.course.course import Course
from ucat.tui.widgets.plain import plain

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture(autouse=True)
def no_recent_banks(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: folder)


def test_a_bold_heading_leaves_what_follows_plain():
    text = plain("Head", "bold") + plain(" and body")
    assert not text.style and [(s.start, s.end, s.style) for s in text.spans] == [(0, 4, "bold")]


async def test_a_mistyped_name_and_a_wrong_file_are_caught_at_once(tmp_path):
    here = school(tmp_path, sittings=[])
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Housekeeping")
        await choose(pilot, "Restore")
        await fill(pilot, "Which backup?", here.path.name)
        await until(pilot, "That didn't work")
        await pilot.press("enter")

        await choose(pilot, "Housekeeping")
        await choose(pilot, "Erase a student")
        await fill(pilot, "Their name or ID", "")
        await fill(pilot, "Type the student's name or ID", "Bne")
        await fill(pilot, "Check its spelling", BEN.id)
        await until(pilot, "Erase this student?")


async def test_capitals_escape_and_enter_change_nothing_unasked(tmp_path):
    course = school(tmp_path, sittings=[])
    course.save_settings(course.settings().override(feedback="answers"))
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Classes")
        await choose(pilot, "8A")
        await until(pilot, "Open a student")
        await pilot.press("M")
        await until(pilot, "Rename the class")
        await pilot.press("escape", "enter")
        await choose(pilot, "Extra time")
        await until(pilot, "Leave it empty")
        await pilot.press("escape")
        await until(pilot, "Give a new code")
        await pilot.press("escape", "escape", "escape")

        await choose(pilot, "Tests")
        await choose(pilot, "Rules of the open test")
        await until(pilot, "At the end")
        await pilot.press("down", "down", "down", "enter")
        await until(pilot, "Enter chooses")
        await pilot.press("enter")
    assert Course(course.path).settings().rules.feedback == "answers"
