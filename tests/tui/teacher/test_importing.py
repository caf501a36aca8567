from textual.events import Paste

from tests.support import make_bank, type_line, until, write_bank
from ucat.classroom.course.course import Course
from ucat.tui.app import UcatApp
from ucat.tui.teacher import importing
from ucat.tui.widgets.page import Page, flow


class Host(Page):
    """Runs one of the menu's steps, and says when it has returned."""

    def __init__(self, step, argument):
        super().__init__("Working")
        self.step, self.argument = step, argument

    @flow
    async def on_mount(self):
        await self.step(self, self.argument)
        self.set_heading("Returned")


def running(step, argument):
    return UcatApp(lambda: Host(step, argument)).run_test(size=(80, 24))


async def pick(pilot, name):
    await until(pilot, "Enter opens")
    await type_line(pilot, name)


async def go_on(pilot, *screens):
    for words in screens:
        await until(pilot, words)
        await pilot.press("enter")


async def test_pasted_questions_are_previewed_and_their_drafts_keyed(tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3)))
    text = "".join(f"{n}. Pasted {n} [/]?\rA. x\rB. y\rC. z\r" for n in (1, 2, 3))
    async with running(importing.paste_questions, course) as pilot:
        await until(pilot, "Paste questions")
        pilot.app.post_message(Paste(text))
        await until(pilot, "Pasted 3")
        await pilot.press("ctrl+s")
        await until(pilot, "3 drafts with no key")
        await pilot.press("escape")  # back to the text, which is still there
        await until(pilot, "Read the questions")
        await pilot.press("ctrl+s")
        await go_on(pilot, "This will import", "Give the keys now")
        await until(pilot, "Draft 1 of 3")
        await pilot.press("9", "a", "left", "2", "right", "c")
        await go_on(pilot, "Keys are given for 2 of 3")
        await until(pilot, "Returned")
    added = Course(course.path).bank.questions[3:]
    assert [(q.key, q.in_use) for q in added] == [(2, True), (0, False), (3, True)]


async def test_the_teacher_corrects_a_column(tmp_path):
    course = Course(write_bank(tmp_path, make_bank(3)))
    (tmp_path / "new.csv").write_bytes(b"River?,Nile,Alps,Egypt\nPeak?,Everest,Nile,Nepal\n")
    async with running(importing.import_questions, course) as pilot:
        await pick(pilot, "new.csv")
        await until(pilot, "2 drafts")
        await pilot.press("c")
        await until(pilot, "What each column holds")
        await pilot.press("down")
        for downs in (2, 4, 5):  # the right answer, a wrong one, the topic
            await go_on(pilot, "Read it so")
            await until(pilot, "What does column")
            await pilot.press(*["down"] * downs, "enter")
        await until(pilot, "The topic")
        await pilot.press("ctrl+s")
        await go_on(pilot, "This will import 2 questions", "Imported 2")
    added = Course(course.path).bank.questions[3:]
    assert [(q.options[q.key - 1], q.topic) for q in added] == [
        ("Nile", "Egypt"),
        ("Everest", "Nepal"),
    ]


async def test_a_new_bank_beside_its_source(tmp_path):
    (tmp_path / "quiz.txt").write_bytes(b"River? {=Nile ~Alps}\n\nDiscuss [/]. {}")
    async with running(importing.import_new_bank, tmp_path) as pilot:
        await pick(pilot, "quiz.txt")
        shown = await until(pilot, "Left out, line 3: another kind: essay")
        assert "Discuss [/]." in shown and "River?" in shown
        assert not (tmp_path / "quiz 2.txt").exists()
        await go_on(pilot, "This will import 1 question", "Name the new bank", "Imported 1")
        await until(pilot, "Returned")
    assert Course(tmp_path / "quiz 2.txt").bank[1].text == "River?"


async def test_export_edit_and_import_again(tmp_path):
    course, sheet = Course(write_bank(tmp_path, make_bank(3))), tmp_path / "quiz.csv"
    async with running(importing.export_bank, course) as pilot:
        await until(pilot, "Export as what?")
        await pilot.press("down", "enter")
        await until(pilot, "quiz.csv")
        await pilot.press("enter")
        await until(pilot, "Wrote 3 questions")
    sheet.write_bytes(sheet.read_bytes().replace(b"e1,2,", b"e1,5,"))
    async with running(importing.import_questions, course) as pilot:
        await pick(pilot, "quiz.csv")
        await go_on(pilot, "Take the changes?", "update 1", "updated 1")
    assert Course(course.path).bank[1].key == 5
