"""Giving tests under a supervisor: student follows student, and the app is locked."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import current_thread, main_thread

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.supervisor_lock import SupervisorLock
from ucat.records import Ended
from ucat.tui.student.bars import KeyHint
from ucat.tui.student.screen import StudentScreen
from ucat.tui.teacher import screens
from ucat.tui.teacher.getting_ready import ready_room
from ucat.tui.widgets import graphics
from ucat.tui.widgets.dialogs import Ask, Choose, Field
from ucat.tui.widgets.page import Page

_GO_ON = "Let the student go on"
_END = "End this test now, measured on the answers so far"
_SET_ASIDE = "Set it aside to finish later, and go to the menu"
_CHOICES = (_GO_ON, _END, _SET_ASIDE)


class SupervisedScreen(StudentScreen):
    SUPERVISED = True
    AFTERWARDS = "next student"

    def __init__(
        self, room: Room, lock: SupervisorLock, debug: bool = False, resume: Student | None = None
    ) -> None:
        super().__init__(room, debug)
        self._lock_out, self._resume = lock, resume

    def on_mount(self) -> None:
        if self._resume:
            self.call_after_refresh(self.start, self._resume)

    def other_keys(self) -> list[KeyHint]:
        return [KeyHint("Ctrl+S", "supervisor", action="stop")]

    def afterwards(self) -> None:
        self.ask_name()

    def action_leave(self) -> None:
        """No way out for a student."""

    def action_stop(self) -> None:
        # The clock runs on meanwhile, or this window would be a way to stop it.
        field = Field(f"The supervisor's {self._lock_out.word}", secret=True)
        self.app.push_screen(Ask("Supervisor only", "", [field], self._lock_out.open), self._opened)

    def _opened(self, opened: bool | None) -> None:
        if not opened:
            return
        live = self.sitting
        if live is None:
            self.dismiss()
            return
        live.hold_clock(True)
        name, message = live.state.name, ""
        if isinstance(live.step, steps.Waiting) and live.signs:
            message = f"{name} {' and '.join(live.signs)}."
        dialog = Choose(f"{name}'s test", message, _CHOICES)
        self.app.push_screen(dialog, partial(self._decided, live))

    def _decided(self, live: LiveSitting, index: int | None) -> None:
        choice = _CHOICES[index] if index is not None else _GO_ON
        if choice == _SET_ASIDE:
            self.dismiss()
            return
        live.hold_clock(False)
        self.act(partial(live.stop, Ended.STOPPED) if choice == _END else live.let_go_on)


async def give_tests(
    page: Page,
    course: Course,
    test: NamedTest | None = None,
    resume: Student | None = None,
    settings: Settings | None = None,
    seed: int | None = None,
    debug: bool = False,
) -> None:
    """Lock the app and hand it to the students. Afterwards, show the last one's summary."""
    shows = graphics.shows_for(course, page.app)
    room = await ready_room(page, course, test, settings=settings, seed=seed, shows=shows)
    if room is None:
        return
    screen = SupervisedScreen(room, await _choose_lock(page, course), debug, resume)
    with _signal_keys_ignored():
        await page.show(screen)
    if screen.last_finished and not screen.sitting:
        await page.show(screens.SummaryScreen(screen.last_finished))


async def _choose_lock(page: Page, course: Course) -> SupervisorLock:
    if course.keys and course.history.keys:
        return SupervisorLock(course.keys)
    fields = [Field("PIN", secret=True), Field("The same again", secret=True)]
    message = (
        "The students get the keyboard now. To come back to this menu, or to end a test early, "
        "press Ctrl+S and type this PIN. It lasts until then."
    )
    return await page.ask("Choose a PIN", fields, SupervisorLock.with_pin, message)


@contextmanager
def _signal_keys_ignored() -> Iterator[None]:
    """The terminal's raw mode stops these already, except Ctrl+Break on Windows."""
    if current_thread() is not main_thread():  # only that one may set a signal's handler
        yield
        return
    names = ("SIGINT", "SIGQUIT", "SIGTSTP", "SIGBREAK")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = [signal.signal(number, signal.SIG_IGN) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
