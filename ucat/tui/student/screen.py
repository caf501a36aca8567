"""Everything a student sees, on one screen, so that nothing behind it ever shows.

It asks for a name or a code. After that it only draws the sitting's step, and passes on the keys.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Input, Static

from ucat.classroom.course.plan.classes import Accommodations, Student
from ucat.classroom.sitting import messages, steps
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import warning
from ucat.classroom.sitting.state import SittingState
from ucat.classroom.sitting.steps import NoSuchChoice, StaleStep, Step
from ucat.errors import UcatError, explain
from ucat.records import Ended, Picture
from ucat.text import one_line, search_key
from ucat.tui.student.bars import KeyHint, KeyLine, TopLine
from ucat.tui.student.drawing import GO_ON, draw, frame, keys_of
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.question_pane import QuestionPane
from ucat.tui.widgets.question_view import QuestionView

_TICK = 0.25  # seconds
_PAINTING = 0.03  # seconds that slow work waits. Textual's `call_after_refresh` can come first


class StudentScreen(Screen[None], inherit_bindings=False):
    """One sitting with no supervisor. `giving.SupervisedScreen` adds the lock."""

    # Textual would focus the hidden name field after each dialog, and it would swallow the digits.
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "stop", priority=True),
        Binding("ctrl+q,ctrl+c", "leave", priority=True),
    ]
    SUPERVISED = False
    AFTERWARDS = "close"

    def __init__(
        self,
        room: Room,
        debug: bool = False,
        summary: Callable[[SittingState], Screen[None]] | None = None,
    ) -> None:
        """`summary` makes the screen that follows the finish at once, as in the demo."""
        super().__init__()
        self.room = room
        self.live: LiveSitting | None = None
        self.step: Step | None = None  # the one that is drawn; None while asking for a name
        self.last_finished: SittingState | None = None
        self._after_digit = False
        self._debugging, self._summary = debug, summary
        self._top, self._keys = TopLine(), KeyLine()
        self.view = QuestionView(on_choose=self._chosen)
        self.pane = QuestionPane(self.view)
        self._asks_for = "code" if room.entrance.uses_codes else "name"
        self._name_field = Input(placeholder=f"Your {self._asks_for}", max_length=1000)
        self._names: list[str] = []

    def compose(self) -> ComposeResult:
        yield self._top
        with Vertical(id="name"):
            yield Static(f"Please type your {self._asks_for}.", classes="heading")
            yield self._name_field
            yield Static(classes="problem")
        yield self.pane
        yield self._keys

    def on_mount(self) -> None:
        self.ask_name()
        self.call_after_refresh(self.run_worker, self._get_ready)
        self.set_interval(_TICK, self._tick)
        for view in (self.view, self.pane.passage_view):
            self.watch(view, "scroll_y", self._show_keys, init=False)

    async def _get_ready(self) -> None:
        """While the student types their name. A fault ends the app, and is printed after it."""
        await asyncio.sleep(_PAINTING)
        room = self.room
        await asyncio.to_thread(room.prepare)
        self._show_bars()
        untold = not self.SUPERVISED and not self.live  # a supervisor has been told already
        if untold and (said := warning(room.course, room.shows, quick=True)):
            self.notify(said, severity="warning", timeout=60, markup=False)
        await asyncio.to_thread(room.warm_up)

    def on_unmount(self) -> None:
        if self.sitting:
            self.sitting.release()

    def on_question_view_resized(self) -> None:
        self._show_keys()

    @property
    def sitting(self) -> LiveSitting | None:
        """The sitting, while it is going on."""
        return None if isinstance(self.step, steps.Finished) else self.live

    # The name

    def ask_name(self) -> None:
        self.live = self.step = None
        frame(None, self.pane, self._read_picture)
        self._name_field.clear()
        self._accommodate(Accommodations())
        with suppress(UcatError, OSError):  # signing in will say what is wrong
            self._names = self.room.entrance.names
        self._show_name_field(True)
        self._offer_names()
        self._show_bars()

    def on_input_changed(self) -> None:
        # A refused code is cleared, and the news of its last keys may come after the refusal.
        if self.live is None and (self._name_field.value or not self.room.entrance.uses_codes):
            self._offer_names()

    def start(self, who: str | Student) -> None:
        """`who` is what was typed, or a student whom the supervisor vouches for."""
        try:
            if isinstance(who, str):
                who = self.room.entrance.sign_in(who)
            self.live = self.room.begin(who, supervised=self.SUPERVISED, debug=self._debugging)
        except (UcatError, OSError) as error:
            self._show_problem(explain(error))
            if self.room.entrance.uses_codes:  # or the next student would read it
                self._name_field.clear()
            return
        self._accommodate(self.live.accommodations)
        self._show_name_field(False)
        self.app.clear_notifications()
        self._show_step()

    def _accommodate(self, wanted: Accommodations) -> None:
        self.set_class(wanted.high_contrast, "high-contrast")
        self.view.roomy = self.pane.passage_view.roomy = wanted.wide_spacing

    def _show_name_field(self, shown: bool) -> None:
        self.query_one("#name").display = shown
        self._name_field.can_focus = shown
        self.set_focus(self._name_field if shown else None)

    def _offer_names(self) -> None:
        self._show_problem("")
        typed = search_key(self._name_field.value)
        names = [name for name in self._names if typed in search_key(name)]
        exact = [n for n, name in enumerate(names) if search_key(name) == typed or len(names) == 1]
        hint = ["Or choose it with the arrow keys:"] if names else []
        chosen = exact[0] if exact and typed else None
        self.view.show("", names, before=hint, chosen=chosen, numbered=False)

    def _show_problem(self, text: str) -> None:
        self.query_one(".problem", Static).update(plain(text))

    # What is shown

    def _show_step(self) -> None:
        live = self.live
        assert live
        if live.step is not self.step:
            self.step = step = live.step
            problems = self._file(live) if isinstance(step, steps.Finished) else []
            draw(step, self.view, problems)
            frame(step, self.pane, self._read_picture)
            self._show_bars()
            if isinstance(step, steps.Asking):
                self.set_timer(_PAINTING, self._prepare_next)
            elif isinstance(step, steps.Finished) and self._summary:
                self.app.push_screen(self._summary(live.state), lambda _: self.app.exit())
        self._top.show_time(live.countdown)

    def _prepare_next(self) -> None:
        if self.sitting:
            self.sitting.prepare()

    def _read_picture(self, picture: Picture) -> bytes:
        return self.room.course.pictures.read(picture)

    def _file(self, live: LiveSitting) -> list[str]:
        """Returns what the student must be told, if anything."""
        self.last_finished = live.state
        try:
            live.file_without_waiting()
        except (UcatError, OSError) as error:
            return [f"{messages.NOT_FILED} {explain(error)}"]
        return []

    def _show_bars(self) -> None:
        self._top.show(
            title=self.room.title if self.room.is_prepared else "",
            student=self.live.state.name if self.live else "",
            heading=self.step.heading if self.step else "",
        )
        self._show_keys()

    def _show_keys(self) -> None:
        keys = keys_of(self.step, self.AFTERWARDS) if self.step else [GO_ON]
        if self.pane.enlarged:
            keys = [KeyHint("Tab", "back to the question", action="zoom")]
        elif self.pane.can_enlarge:
            keys.append(KeyHint("Tab", "zoom", action="zoom"))
        if self.pane.more_below:
            keys.append(KeyHint("PgDn", "more", action="page_down"))
        self._keys.show(keys + self.other_keys())

    # What the student does

    def on_key(self, event: events.Key) -> None:
        # Not bindings: those can overtake a digit typed just before, and confirm the old choice.
        after_digit, self._after_digit = self._after_digit, (event.character or "").isdecimal()
        if after_digit and event.key == "enter" and isinstance(self.step, steps.Finished):
            event.stop()  # the student is still answering, and hasn't seen that the test is over
        elif event.key == "tab" or self.pane.enlarged:  # no key answers what isn't in view
            self.action_zoom()
        elif self.pane.takes_typing and self.pane.field.take(event):
            self._typed()
        elif event.key == "enter":
            event.stop()
            self.action_enter()
        elif event.key == "escape":
            self.action_escape()
        elif event.key in ("up", "down"):
            self.view.step(1 if event.key == "down" else -1)
        elif event.key in ("pageup", "pagedown"):
            self.pane.page(1 if event.key == "pagedown" else -1)
        elif event.character and event.character.isdecimal():
            self._digit(int(event.character))

    def _digit(self, digit: int) -> None:
        match self.step:
            case steps.Asking() | steps.Changing():
                self.view.choose(digit - 1)
            case steps.Review(rows=rows):
                longer = (self.view.chosen or 0) * 10 + digit  # 1 then 2 is answer 12
                self.view.choose(longer if longer <= len(rows) else digit)

    def _chosen(self, index: int) -> None:
        if self.live and self.step:
            self.live.select(self.step.id, index + 1)

    def on_paste(self, event: events.Paste) -> None:
        if self.pane.takes_typing:
            self.pane.field.insert_text_at_cursor(one_line(event.text))
            self._typed()

    def _typed(self) -> None:
        self.pane.say("")
        if self.live and self.step:
            self.live.select(self.step.id, self.pane.field.value)

    def action_zoom(self) -> None:
        self.pane.switch_enlarged()
        self._show_keys()

    def action_page_down(self) -> None:
        self.pane.page(1)

    def action_enter(self) -> None:
        chosen = self.view.chosen
        match self.step:
            case None:
                self.start(self._name_field.value if chosen is None else self.view.options[chosen])
            case steps.Instructions() | steps.Feedback() | steps.Notice():
                self._submit(None)
            case steps.Asking() | steps.Changing() if self.pane.takes_typing:
                self._submit(self.pane.field.value)
            case steps.Asking() | steps.Changing() if chosen is not None:
                self._submit(chosen + 1)
            case steps.Review() if chosen is not None:
                self._submit(chosen or None)  # the first row finishes
            case steps.Finished():
                self.afterwards()

    def action_escape(self) -> None:
        if isinstance(self.step, steps.Changing):
            self._submit(None)

    def _submit(self, choice: int | str | None) -> None:
        assert self.live and self.step
        self.act(partial(self.live.submit, self.step.id, choice))

    def _tick(self) -> None:
        if self.sitting:
            self.act(self.sitting.tick)

    def act(self, action: Callable[[], None]) -> None:
        """Do something to the sitting, and draw it. What the disk refuses can be tried again."""
        try:
            with suppress(StaleStep):  # time ran out, which the next step says
                action()
        except NoSuchChoice as unclear:
            self.pane.say(str(unclear))
        except (UcatError, OSError) as error:
            if self.is_active:  # or each tick would add another
                advice = f"{explain(error)}\n\n{messages.NOT_SAVED}"
                self.app.push_screen(_buttons("This answer isn't saved yet", advice, ["OK"]))
        self._show_step()

    # What a supervisor's presence changes

    def other_keys(self) -> list[KeyHint]:
        if self.live is None:
            return [KeyHint("Ctrl+Q", "leave", action="leave")]
        return [KeyHint("Ctrl+S", "end the test", action="stop")] if self.sitting else []

    def afterwards(self) -> None:
        self.dismiss()

    def action_leave(self) -> None:
        self.dismiss()

    def action_stop(self) -> None:
        def decided(button: int | None) -> None:
            if button == 0 and self.sitting:
                self.act(partial(self.sitting.stop, Ended.STOPPED))

        if self.sitting:
            message = "It is measured on the answers so far, and can't be taken up again."
            question = _buttons("End the test now?", message, ["End it", "Go on"])
            self.app.push_screen(question, decided)


def _buttons(heading: str, message: str, labels: list[str]) -> Screen[int | None]:
    from ucat.tui.widgets.dialogs import Buttons  # most sittings open no dialog

    return Buttons(heading, message, labels)
