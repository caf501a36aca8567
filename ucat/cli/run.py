"""`ucat run` and `ucat demo`.

Textual is slow to load, so the modules that need it are loaded only where a screen is shown.
"""

from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.samples import demo_course
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.cli import arguments, line_mode, resolve
from ucat.cli.chosen import settings_to_give
from ucat.cli.common import has_terminal, require_terminal, warn
from ucat.cli.opening import open_course
from ucat.cli.options import DesignOptions
from ucat.errors import UsageError


def run(given: arguments.Run, options: DesignOptions) -> None:
    if given.supervisor and given.plain:
        raise UsageError("--supervisor locks the screen, which line mode can't. Give only one.")
    if given.supervisor:
        require_terminal()
    shows_name_screen = has_terminal() and not (given.plain or given.supervisor)
    # That screen reads and checks the questions while the student types.
    course = open_course(given.bank, given.history, writing=True, unchecked=shows_name_screen)
    if given.supervisor:
        resolve.go_through(course)
    integrity.require_sound(course)  # first: lost settings would show as a test that doesn't exist
    test = course.plan().test_named(given.test) if given.test else None
    settings = settings_to_give(options, course, test, debug=given.debug)
    shows = _shows(course, plain=given.plain)
    room = Room(
        course, settings, given.seed, shows=shows, test=test, prepare_later=shows_name_screen
    )
    if given.supervisor:
        from ucat.cli import menu

        typed = settings if options.bases or options.overrides else None
        menu.open_menu(course, test=test, settings=typed, seed=given.seed, debug=given.debug)
    else:
        for line in integrity.warnings(course):
            warn(line)
        _sit(room, plain=given.plain, debug=given.debug, show_summary=False)


def demo(given: arguments.Demo) -> None:
    room = Room(demo_course(), Settings(), given.seed, prepare_later=True)
    _sit(room, plain=given.plain, debug=given.debug, show_summary=True)


def _shows(course: Course, *, plain: bool) -> Shows:
    if plain or not has_terminal():
        return Shows.DESCRIPTIONS
    from ucat.tui.widgets import graphics

    return graphics.shows_for(course)


def _sit(room: Room, *, plain: bool, debug: bool, show_summary: bool) -> None:
    if plain or not has_terminal():
        room.prepare()
        _warn_of(room)
        line_mode.sit(room, debug=debug, show_summary=show_summary)
    else:
        from ucat.cli import full_screen

        full_screen.sit(room, debug=debug, show_summary=show_summary)
        _warn_of(room)  # where it stays to be read


def _warn_of(room: Room) -> None:
    for warning in room.warnings(quick=True):
        warn(warning.text)
