from dataclasses import replace

import pytest
from textual.events import Paste

from tests.support import make_bank, make_sitting, until, write_bank
from ucat.classroom.authoring import importing
from ucat.classroom.course.course import Course
from ucat.files.cipher import Keys
from ucat.records import Question
from ucat.tui.app import UcatApp
from ucat.tui.teacher.editor import EditorScreen


def editor(course):
    return UcatApp(lambda: EditorScreen(course)).run_test(size=(80, 24))


@pytest.fixture
def course(tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3)))
    course.add_sittings([make_sitting(course.bank, "Ann", {1: 2})])
    return course


async def test_typing_a_question_into_an_encrypted_bank(tmp_path, passphrase):
    path, keys = tmp_path / "new.sec", Keys(passphrase)
    importing.create_empty(path, keys)
    async with editor(Course(path, keys=keys)) as pilot:
        await until(pilot, "No questions yet")
        await pilot.press("a")
        await until(pilot, "New question")
        await pilot.press(*"[/]?", "ctrl+n", "x", "enter", "3", "down", "4", "ctrl+s")
        await until(pilot, "Type the number of the right option")
        await pilot.press("b", "enter", "9", "escape")
        await until(pilot, "aren't saved")
        await pilot.press("escape", "ctrl+p")
        assert "2. 4" in await until(pilot, "as a student sees it")
        await pilot.press("escape", "ctrl+s")
        await until(pilot, "new · 1 question")
    assert Course(path, keys=keys).bank.questions == (Question(1, "[/]?\nx", ("3", "4"), 2, 9),)
    assert not any(b"[/]?" in each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())


@pytest.mark.parametrize("typo", [True, False])
async def test_rewording_an_answered_question_asks(course, typo):
    old = course.bank[1]
    async with editor(course) as pilot:
        await until(pilot, "3 questions")
        await pilot.press("enter")
        await until(pilot, "Right option")
        await pilot.press("!", "ctrl+s")
        await until(pilot, "Question 1 has 1 answer")
        await pilot.press(*["down"] * typo, "enter")
        await until(pilot, f"quiz · {4 - typo} questions")
    bank = Course(course.path).bank
    assert bank[1 if typo else 4].text == old.text + "!"
    assert bank[1].was if typo else bank[1] == replace(old, retired=True)


async def test_search_retire_and_restore(course):
    async with editor(course) as pilot:
        await until(pilot, "3 questions")
        await pilot.press("slash", "e", "2", "enter")
        await until(pilot, "1 of 3 questions")
        await pilot.press("r")
        await until(pilot, "Retire question 2?")
        await pilot.press("right", "enter")
        await until(pilot, "r Restore")
        assert [q.retired for q in Course(course.path).bank.questions] == [False, True, False]
        await pilot.press("r")
        await until(pilot, "Restore question 2?")
        await pilot.press("right", "enter")
        await until(pilot, "r Retire")
    assert Course(course.path).bank == make_bank(3)


async def test_text_pasted_onto_the_list_is_previewed_and_added(course):
    async with editor(course) as pilot:
        await until(pilot, "3 questions")
        pilot.app.post_message(Paste("River?\rA. Alps\r*B. Nile"))
        for words in ("This will import 1 question", "Imported 1 question"):
            await until(pilot, words)
            await pilot.press("enter")
        await until(pilot, "· 4 questions")
    assert Course(course.path).bank.questions[-1] == Question(4, "River?", ("Alps", "Nile"), 2)
