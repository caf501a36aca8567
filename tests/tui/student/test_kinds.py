"""Typed answers, passages and formulas on the student's screen."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from textual_image.widget import SixelImage

from tests.kinds import course_of_every_kind, typed_question
from tests.support import FakeClock, screen_text, until, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.classroom.sitting.steps import ShownPassage, ShownQuestion
from ucat.records import Bank, Passage, Question
from ucat.tui.app import UcatApp
from ucat.tui.student.screen import StudentScreen
from ucat.tui.widgets import graphics

pytestmark = pytest.mark.usefixtures("no_sync")
LONG = Passage("Long", "\n\n".join(f"Paragraph {n} begins. {'Words ' * 30}" for n in range(12)))
ON_IT = Bank(tuple(Question(n, "Which is it?", tuple("vwxyz"), 1, passage=LONG) for n in (1, 2)))


@asynccontextmanager
async def seated(folder, bank, size=(80, 24), **settings):
    room = Room(Course(write_bank(folder, bank)), Settings().override(**settings), 1, FakeClock())
    async with UcatApp(lambda: StudentScreen(room)).run_test(size=size) as pilot:
        await pilot.press("A", "enter", "enter")
        yield pilot


async def test_a_number_is_typed_mended_and_asked_again_when_unclear(tmp_path):
    bank = Bank((typed_question(1, r"What is \(10^3\) m?", "1000", unit="m"),))
    async with seated(tmp_path, bank) as pilot:
        await until(pilot, "What is 10³ m?")
        await pilot.press(*"1,000", "enter")
        await until(pilot, "Type 1000 or 1.000.")
        await pilot.press("home", "right", "delete", "enter")
        await until(pilot, "You have finished")
        (answer,) = pilot.app.screen.room.course.read_history().sittings[0].answers
    assert (answer.typed, answer.score) == ("1000", 1)


async def test_a_passage_scrolls_by_itself_and_keeps_its_place(tmp_path):
    async with seated(tmp_path, ON_IT) as pilot:
        await until(pilot, "PgDn more")
        assert "Paragraph 0" in screen_text(pilot.app)
        await pilot.press("pagedown", "1", "enter")
        shown = await until(pilot, "Question 2")
        assert "Paragraph 0" not in shown and "Paragraph 3" in shown
        assert all(text in shown for text in ("Which is it?", "1. v", "5. z"))


async def test_a_passage_that_comes_after_a_plain_question_is_its_own(tmp_path):
    async with seated(tmp_path, ON_IT) as pilot:
        screen = pilot.app.screen
        for number, animal in enumerate(["owls", "", "newts", "", "owls"]):
            passage = ShownPassage(text=f"All about {animal}.") if animal else None
            shown = ShownQuestion(id=number, text="Which?", options=("v", "w"), passage=passage)
            screen.view.show(shown.text, shown.options)
            screen.pane.frame(shown, read_picture=None)
            await pilot.pause()
            text = await until(pilot, f"All about {animal}." if animal else "Which?")
            assert ("All about" in text) == bool(animal)


async def test_a_passage_stands_beside_its_question_on_a_wide_screen(tmp_path):
    async with seated(tmp_path, ON_IT, size=(140, 30)) as pilot:
        await until(pilot, "PgDn more")
        lines = screen_text(pilot.app).splitlines()
        assert any("Paragraph 0" in line and "Which is it?" in line for line in lines)


async def test_a_picture_is_drawn_in_sixels_and_no_key_answers_while_it_is_zoomed(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(graphics._Terminal, "has_graphics", True)
    monkeypatch.setattr("textual_image.widget.Image", SixelImage)
    course = course_of_every_kind(tmp_path)
    course.save(course.bank.with_questions(replace(q, retired=q.id != 5) for q in course.bank))
    room = Room(course, Settings(), shows=Shows.PICTURES)
    async with UcatApp(lambda: StudentScreen(room)).run_test() as pilot:
        await pilot.press("A", "enter", "enter")
        await until(pilot, "#0;2;100;0;0#0", 5)  # red, defined and then selected
        await pilot.press("1", "tab")
        assert "Colour?" not in await until(pilot, "back to the question", 5)
        await pilot.press("enter")
        await until(pilot, "Colour?", 5)


async def test_the_first_screen_says_what_is_held_back(tmp_path):
    room = Room(course_of_every_kind(tmp_path), Settings())
    async with UcatApp(lambda: StudentScreen(room)).run_test(notifications=True) as pilot:
        await until(pilot, "2 questions won't be asked")
