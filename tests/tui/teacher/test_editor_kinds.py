"""Writing typed questions, passages and pictures in the editor."""

from contextlib import asynccontextmanager

import pytest

from tests.kinds import course_of_every_kind, png
from tests.support import make_sitting, type_line, until
from ucat.classroom.course.course import Course
from ucat.records import Accepted, Kind
from ucat.tui.app import UcatApp
from ucat.tui.teacher.question_form import QuestionForm

pytestmark = pytest.mark.usefixtures("no_sync")


@asynccontextmanager
async def editing(course, identifier=None):
    question = course.bank[identifier] if identifier else None
    async with UcatApp(lambda: QuestionForm(course, question)).run_test() as pilot:
        form = pilot.app.screen
        await until(pilot, "Question")
        yield pilot
        await pilot.press("ctrl+s")
        await pilot.app.workers.wait_for_complete()
        assert form.saved


async def test_a_typed_question_with_a_picture_and_a_shared_passage(tmp_path):
    course = course_of_every_kind(tmp_path)
    (tmp_path / "rod.png").write_bytes(png("green"))
    async with editing(course) as pilot:
        await pilot.press(*"Long?", "f2", "enter", *"2+-1", "enter", "m", "f4")
        await until(pilot, "Choose a picture", 5)
        await type_line(pilot, "rod.png")
        await until(pilot, "Describe the picture", 5)
        await type_line(pilot, "A rod")
        await until(pilot, "Picture A rod", 5)
        await pilot.press("f3")
        await until(pilot, "Which passage?", 5)
        await pilot.press("down", "enter")
        await until(pilot, "Passage Otters", 5)
        await pilot.press("ctrl+p")
        await until(pilot, "Picture: A rod", 5)
        await pilot.press("escape")
    saved = Course(course.path)
    question = saved.bank[8]
    assert (question.kind, question.unit) == (Kind.NUMBER, "m")
    assert (question.accepted, question.passage.name) == ((Accepted("2", "1"),), "Otters")
    assert saved.pictures.read(question.picture) == png("green")


async def test_a_changed_passage_changes_for_all_its_questions(tmp_path):
    course = course_of_every_kind(tmp_path)
    async with editing(course, 3) as pilot:
        await pilot.press("f3")
        await until(pilot, "Change its text", 5)
        await pilot.press("enter")
        await until(pilot, "Type or paste it", 5)
        pilot.app.focused.text = "Otters hold paws."
        await pilot.press("ctrl+s")
        await until(pilot, "Passage Otters hold paws.", 5)
    assert Course(course.path).bank[4].passage.text == "Otters hold paws."


async def test_a_passage_whose_other_question_was_answered_is_asked_about(tmp_path):
    course = course_of_every_kind(tmp_path)
    course.add_sittings([make_sitting(course.bank, "Ann", {3: 2})])
    async with UcatApp(lambda: QuestionForm(course, course.bank[4])).run_test() as pilot:
        await until(pilot, "Question")
        await pilot.press("f3")
        await until(pilot, "Change its text", 5)
        await pilot.press("enter")
        await until(pilot, "Type or paste it", 5)
        pilot.app.focused.text = "Otters hold paws."
        await pilot.press("ctrl+s")
        await until(pilot, "Passage Otters hold paws.", 5)
        await pilot.press("ctrl+s")
        await until(pilot, "The questions on this passage have 1 answer", 5)
        await pilot.press("enter")
        await pilot.app.workers.wait_for_complete()
    assert [question.id for question in Course(course.path).bank if question.retired] == [3, 4]
