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


async def test_a_new_bank_beside_its_source(tmp_path):
    (tmp_path / "quiz.txt").write_bytes(b"River? {=Nile ~Alps}\n\nDiscuss [/]. {}")
    async with running(importing.import_new_bank, tmp_path) as pilot:
        await pick(pilot, "quiz.txt")
        await until(pilot, "Found 1 question")
        await pilot.press("enter")
        shown = await until(pilot, "Left out, line 3: another kind: essay")
        assert "Discuss [/]." in shown and "River?" in shown
        await pilot.press("enter")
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
        await until(pilot, "Take the changes?")
        await pilot.press("enter")
        await until(pilot, "updated 1")
    assert Course(course.path).bank[1].key == 5
