"""`ucat`, `ucat run` and `ucat demo`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucat.cli.common import BankArgument, HistoryOption, interactive, open_course, say
from ucat.cli.options import DesignOptions, with_design_options
from ucat.errors import UsageError

if TYPE_CHECKING:
    from ucat.classroom.sitting.room import Room

PlainOption = Annotated[
    bool, typer.Option("--plain", help="Line mode, for screen readers and scripts.")
]
DebugOption = Annotated[
    bool, typer.Option("--debug", help="Show the key, the difficulty and the running estimate.")
]
SeedOption = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, help="Repeat the same random choices."),
]


@with_design_options()
def run(
    bank: BankArgument,
    history: HistoryOption = None,
    supervisor: Annotated[
        bool, typer.Option("--supervisor", help="Open the menu, to test student after student.")
    ] = False,
    plain: PlainOption = False,
    debug: DebugOption = False,
    seed: SeedOption = None,
    *,
    options: DesignOptions,
) -> None:
    """Give one student a test from a question file."""
    from ucat.classroom.sitting.room import Room

    if supervisor and plain:
        raise UsageError("--supervisor locks the screen, which line mode can't. Give only one.")
    if supervisor:
        _require_terminal()
    course = open_course(bank, history, writing=True)
    settings = options.settings_for(course)
    room = Room(course, settings, seed)
    if not supervisor:
        _sit(room, plain, debug)
        return
    from ucat.tui.app import UcatApp
    from ucat.tui.teacher.home import HomeScreen
    from ucat.tui.teacher.menu import MenuScreen

    chosen = settings if options.bases or options.overrides else None
    UcatApp(lambda: HomeScreen(Path.cwd(), MenuScreen(course, chosen, seed, debug))).run_or_raise()


def demo(plain: PlainOption = False, debug: DebugOption = False, seed: SeedOption = None) -> None:
    """Sit a sample geography test at once, and see the result."""
    from ucat.classroom.course.samples import demo_course
    from ucat.classroom.course.settings import Settings
    from ucat.classroom.sitting.room import Room

    _sit(Room(demo_course(), Settings(), seed), plain, debug, show_summary=True)


def open_menu() -> None:
    _require_terminal()
    from ucat.tui.app import UcatApp
    from ucat.tui.teacher.home import HomeScreen

    UcatApp(lambda: HomeScreen(Path.cwd())).run_or_raise()


def _sit(room: "Room", plain: bool, debug: bool, show_summary: bool = False) -> None:
    if plain or not _has_terminal():
        from ucat.cli.line_mode import sit

        sit(room, debug, show_summary)
        return
    from ucat.classroom.display.result import result_lines
    from ucat.classroom.sitting import messages as words
    from ucat.tui.app import UcatApp
    from ucat.tui.student.screen import StudentScreen

    screens: list[StudentScreen] = []

    def first() -> StudentScreen:
        screens.append(StudentScreen(room, debug, show_summary))
        return screens[0]

    UcatApp(first).run_or_raise()
    # The full screen is gone now, so the last word is repeated where it stays.
    if (finished := screens[0].last_finished) and show_summary:
        say("\n".join(result_lines(finished.record(), finished.rules.bands)))
    elif screens[0].live:
        say(words.closing(finished)[0] if finished else words.INTERRUPTED)


def _has_terminal() -> bool:
    return interactive() and sys.stdout.isatty()


def _require_terminal() -> None:
    if not _has_terminal():
        raise UsageError("The menu needs a terminal. `ucat --help` lists the commands for scripts.")
