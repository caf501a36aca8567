"""Opening the supervisor's screens."""

from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.settings.settings import Settings
from ucat.tui.app import UcatApp
from ucat.tui.teacher.home import HomeScreen
from ucat.tui.teacher.menu import MenuScreen


def open_home() -> None:
    """Where a bank is chosen."""
    UcatApp(lambda: HomeScreen(Path.cwd())).run_or_raise()


def open_menu(
    course: Course,
    *,
    test: NamedTest | None,
    settings: Settings | None,
    seed: int | None,
    debug: bool,
) -> None:
    """One bank's menu. `settings`, if given, stand in for those saved beside it."""

    def first_screen() -> HomeScreen:
        return HomeScreen(Path.cwd(), MenuScreen(course, settings, seed, debug, test=test))

    UcatApp(first_screen).run_or_raise()
