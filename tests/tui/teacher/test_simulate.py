from textual.events import Key

from tests.menu import choose
from tests.support import make_bank, type_line, until, write_bank
from ucat.classroom.course.course import Course
from ucat.tui.app import UcatApp
from ucat.tui.teacher.simulate import SimulateScreen


def app_for(folder, bank):
    course = Course(write_bank(folder, bank, "[b]quiz.txt"))
    return UcatApp(lambda: SimulateScreen(course))


async def test_a_teacher_tries_the_bank_compares_and_changes_the_students(tmp_path):
    async with app_for(tmp_path, make_bank(120)).run_test(size=(80, 24)) as pilot:
        shown = await until(pilot, "A test takes about 14 questions")
        assert "The bank is good enough" in shown and "[b]quiz" in shown
        await pilot.press("u")
        await until(pilot, "How many students")
        for text in ("100", "150", "5"):
            await type_line(pilot, text)
        await until(pilot, "The bank falls short")
        await pilot.press("c")
        await choose(pilot, "mastery:")
        await until(pilot, "mastery A test takes")
        await pilot.press("pagedown")
        await until(pilot, "get the right result")
        for text in ("In units ucat mastery", "Test Ability Students", "↑ Questions"):
            await pilot.press("right")
            await until(pilot, text)


async def test_a_bank_that_cannot_be_tried_says_why(tmp_path):
    async with app_for(tmp_path, make_bank(5, pretest=True)).run_test(size=(80, 24)) as pilot:
        await until(pilot, "no question that counts")
        await pilot.press("enter")
        await until(pilot, "Nothing has been tried yet")


async def test_no_quick_key_press_is_lost_between_tabs(tmp_path):
    async with app_for(tmp_path, make_bank(120)).run_test(size=(80, 24)) as pilot:
        await until(pilot, "A test takes")
        for _ in range(3):
            pilot.app.post_message(Key("right", None))
        await until(pilot, "↑ Questions")
        await pilot.pause(0.2)
        await until(pilot, "↑ Questions")
