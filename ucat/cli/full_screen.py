"""A sitting on the full screen."""

from functools import cache

from textual.screen import Screen

from ucat.classroom.display.result import result_lines
from ucat.classroom.sitting import messages
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.state import SittingState
from ucat.cli.common import say
from ucat.tui.app import UcatApp
from ucat.tui.student.screen import StudentScreen
from ucat.tui.teacher import screens


def sit(room: Room, *, debug: bool, show_summary: bool) -> None:
    @cache  # the app makes the screen, which is asked afterwards how the sitting ended
    def student_screen() -> StudentScreen:
        return StudentScreen(room, debug=debug, summary=_summary if show_summary else None)

    UcatApp(student_screen).run_or_raise()
    room.prepare()  # leaving at once hides no fault
    screen = student_screen()
    # The full screen is gone now, so the last word is repeated where it stays.
    finished = screen.last_finished
    if finished and show_summary:
        say("\n".join(result_lines(finished.record(), finished.rules.bands, bank=finished.bank)))
    elif screen.live:
        say(messages.finished(finished).lead if finished else messages.INTERRUPTED)


def _summary(finished: SittingState) -> Screen[None]:
    return screens.SummaryScreen(finished)  # loaded only now, with its charts
