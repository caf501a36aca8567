import pytest

from tests.menu import choose, fill, home
from tests.school import ANN_A, BEN, school
from tests.support import until
from ucat.classroom.course.course import Course

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture(autouse=True)
def no_recent_banks(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setattr("ucat.classroom.course.preferences.data_folder", lambda: folder)


async def _start(pilot, job):
    await choose(pilot, "Housekeeping")
    await choose(pilot, job)


async def _agree(pilot, question, outcome):
    await until(pilot, question)
    await pilot.press("right", "enter")
    await until(pilot, outcome)
    await pilot.press("enter")


async def test_backing_up_erasing_a_new_year_and_restoring(tmp_path):
    course = school(tmp_path)
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await _start(pilot, "Back up")
        await fill(pilot, "Back up to", "spring")
        await until(pilot, "Backed up")
        await pilot.press("enter")

        await _start(pilot, "Erase a student")
        await fill(pilot, "Their name or ID", "ann lee")
        await choose(pilot, "Ann Lee, 8B")
        await _agree(pilot, "Erase this student?", "with 1 sitting")

        await _start(pilot, "Start a new year")
        await _agree(pilot, "Start a new year?", "A new year has begun")
        assert course.read_history().sittings == []

        await _start(pilot, "Restore")
        await fill(pilot, "Which backup?", "spring.zip")
        await until(pilot, "Restore to")
        await pilot.press("enter")
        await _agree(pilot, "Restore it?", "Restored")
    sittings = Course(course.path).read_history().sittings
    assert {sitting.student_id for sitting in sittings} == {ANN_A.id, BEN.id}


async def test_a_sitting_is_given_to_the_student_who_sat_it(tmp_path):
    course = school(tmp_path)
    async with home(tmp_path) as pilot:
        await choose(pilot, "quiz.txt")
        await choose(pilot, "Results")
        await until(pilot, "›Week 2")
        await pilot.press("enter")
        await until(pilot, "Not sat: Cy Zoë.")
        await pilot.press("right", "c")
        for label in ("Give it to another student", "8A", "Cy Zoë"):
            await choose(pilot, label)
        await until(pilot, "›Cy Zoë 2026-03-09 60%")
        await pilot.press("left")
        await until(pilot, "Not sat: Ann Lee (8A).")
    assert course.read_history().sittings[4].student_id == "s-103"
