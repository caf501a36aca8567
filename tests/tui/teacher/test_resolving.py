import pytest

from tests.menu import choose
from tests.support import until, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.settings.settings import Settings
from ucat.files.cipher import Keys
from ucat.tui.app import UcatApp
from ucat.tui.teacher.menu import MenuScreen


def menu_of(course):
    return UcatApp(lambda: MenuScreen(course)).run_test(size=(80, 24))


@pytest.fixture
def bank(tmp_path, ucat, no_sync):
    path = write_bank(tmp_path)
    Course(path).save_settings(Settings().override(length=1))
    ucat("run", path, stdin="Ann\n1\n")
    return path


async def test_the_supervisor_goes_on_after_the_settings_were_deleted(bank, ucat, passphrase):
    ucat("encrypt", bank, "--remove-plain")
    bank.with_name("quiz.settings.sec").unlink()
    course = Course(bank.with_suffix(".sec"), keys=Keys(passphrase))
    async with menu_of(course) as pilot:
        await choose(pilot, "Give tests")
        await until(pilot, "quiz.settings.sec has been deleted")
        await pilot.press("down", "enter")
        await choose(pilot, "On this PC")
        await until(pilot, "Please type your name")
    (record,) = integrity.on_record(course)
    assert record.startswith("On record")


async def test_a_renamed_banks_results_are_offered(bank):
    course = Course(bank.rename(bank.with_name("Year 8.txt")))
    async with menu_of(course) as pilot:
        await choose(pilot, "Results")
        await until(pilot, "renamed from quiz.txt")
        await pilot.press("down", "enter")
        await until(pilot, "1 sitting")
    assert [sitting.name for sitting in course.read_history().sittings] == ["Ann"]


async def test_a_student_who_goes_on_answering_after_the_end_stays_on_their_result(
    bank, ucat, passphrase
):
    ucat("encrypt", bank, "--remove-plain")
    course = Course(bank.with_suffix(".sec"), keys=Keys(passphrase))
    async with menu_of(course) as pilot:
        await choose(pilot, "Give tests")
        await choose(pilot, "On this PC")
        await until(pilot, "Please type your name")
        await pilot.press("B", "o", "enter", "enter", "1", "enter")
        await until(pilot, "You have finished")
        await pilot.press("5", "enter", "2", "enter")
        await until(pilot, "You have finished")
        await pilot.press("enter", "5", "enter")
        await until(pilot, "That isn't a name")
    assert [sitting.name for sitting in course.read_history().sittings] == ["Ann", "Bo"]
    assert list(course.history.folder.glob("*.journal")) == []
