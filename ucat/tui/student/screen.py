"""Everything a student sees, on one screen, so that nothing behind it ever shows."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Input, Static

from ucat.classroom.sitting import messages as words
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.state import SittingState
from ucat.errors import UcatError, explain
from ucat.files.disk import Busy
from ucat.records import Ended
from ucat.text import search_key, shorten
from ucat.tui.student.bars import KeyLine, TopLine
from ucat.tui.widgets.dialogs import Buttons, plain
from ucat.tui.widgets.question_view import QuestionView


class Step(Enum):
    NAME = auto()
    READING = auto()  # instructions or feedback: Enter goes on
    QUESTION = auto()
    REVIEW = auto()
    CHANGE = auto()  # one question, opened from the review
    PAUSED = auto()
    FINISHED = auto()


class StudentScreen(Screen[None], inherit_bindings=False):
    """One sitting with no supervisor. `testing.SupervisedScreen` adds the lock."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "stop", priority=True),
        Binding("ctrl+q,ctrl+c", "leave", priority=True),
    ]
    AFTERWARDS = "close"

    def __init__(self, room: Room, debug: bool = False, show_summary: bool = False) -> None:
        super().__init__()
        self.room, self.step = room, Step.NAME
        self.live: LiveSitting | None = None
        self.last_finished: SittingState | None = None
        self._debugging, self._show_summary, self._changing = debug, show_summary, 0
        self._top, self._keys, self.sheet = TopLine(), KeyLine(), QuestionView()
        self._name_field = Input(placeholder="Your name", max_length=1000)

    def compose(self) -> ComposeResult:
        yield self._top
        with Vertical(id="name"):
            yield Static("Please type your name.", classes="heading")
            yield self._name_field
            yield Static(classes="problem")
        yield self.sheet
        yield self._keys

    def on_mount(self) -> None:
        self.ask_name()
        self.set_interval(0.25, self._tick)
        self.watch(self.sheet, "scroll_y", self._show_keys, init=False)

    def on_unmount(self) -> None:
        if self.live and self.step is not Step.FINISHED:
            self.live.release()

    # What is shown

    def ask_name(self) -> None:
        self.live = None
        self._name_field.clear()
        self._problem("")
        self._offer_names()
        self._enter(Step.NAME)

    def on_input_changed(self) -> None:
        if self.step is Step.NAME:
            self._problem("")
            self._offer_names()

    def _offer_names(self) -> None:
        typed = search_key(self._name_field.value)
        names = [name for name in self.room.settings.people.class_list if typed in search_key(name)]
        exact = [n for n, name in enumerate(names) if search_key(name) == typed or len(names) == 1]
        hint = ["Or choose it with the arrow keys:"] if names else []
        chosen = exact[0] if exact and typed else None
        self.sheet.show("", names, before=hint, chosen=chosen, numbered=False)

    def go_on(self) -> None:
        """Show whatever the sitting calls for next."""
        assert self.live
        state = self.live.state
        if state.finished:
            self._finish()
        elif state.reviewing:
            self._review()
        elif self.must_pause():
            self.live.hold_clock()
            self.sheet.show("The test is paused.", before=["Please call your supervisor."])
            self._enter(Step.PAUSED)
        elif question := state.question:
            debug = [words.debug_line(state)] if self._debugging else []
            self.sheet.show(question.text, question.options, before=debug)
            self._enter(Step.QUESTION, words.heading(state))
            self.call_after_refresh(self.live.prepare)

    def _read(self, lead: str, paragraphs: list[str]) -> None:
        self.sheet.show(lead, before=paragraphs)
        self._enter(Step.READING)

    def _review(self, chosen: int | None = None) -> None:
        assert self.live
        room = min(self.size.width, 104) - 18
        rows = []
        for number, given in enumerate(self.live.state.given, 1):
            option = shorten(given.question.options[given.choice - 1], room // 3)
            rows.append(f"{number}. {shorten(given.question.text, room - len(option))} → {option}")
        hint = ["Open an answer to change it, or finish."]
        self.sheet.show("Your answers", ["Finish the test", *rows], before=hint, numbered=False)
        self._enter(Step.REVIEW, "Review")
        if chosen is not None:
            self.sheet.choose(chosen)

    def _finish(self) -> None:
        assert self.live
        self.last_finished = self.live.state
        lead, *rest = words.closing(self.live.state)
        try:
            self.live.file(wait=0)
        except Busy:
            self.app.run_worker(asyncio.to_thread(_file_when_free, self.live), name="filing")
        except (UcatError, OSError) as error:
            self.live.release()
            rest.insert(0, f"{words.NOT_FILED} {explain(error)}")
        self.sheet.show(lead, before=rest)
        self._enter(Step.FINISHED)
        if self._show_summary:
            self.afterwards()

    def _enter(self, step: Step, place: str = "") -> None:
        naming = step is Step.NAME
        if naming or self.step is Step.NAME:
            self.query_one("#name").display = naming
            self.set_focus(self._name_field if naming else None)
        self.step = step
        course = self.room.course
        title = words.title_of(course.bank.title, course.name)
        self._top.show(title, self.live.state.name if self.live else "", place)
        if self.live and step in (Step.QUESTION, Step.REVIEW, Step.CHANGE):
            self.live.run_clock()
        elif self.live and step is not Step.FINISHED:
            self.live.hold_clock()
        self._tick()
        self._show_keys()

    def _show_keys(self) -> None:
        choose = (f"1–{len(self.sheet.options)} or ↑↓", "choose", "")
        keys = {
            Step.NAME: [("Enter", "go on", "enter")],
            Step.READING: [("Enter", "go on", "enter")],
            Step.QUESTION: [choose, ("Enter", "confirm", "enter")],
            Step.REVIEW: [("↑↓", "choose", ""), ("Enter", "confirm", "enter")],
            Step.CHANGE: [choose, ("Enter", "confirm", "enter"), ("Esc", "back", "escape")],
            Step.PAUSED: [],
            Step.FINISHED: [("Enter", self.AFTERWARDS, "enter")],
        }[self.step]
        if self.sheet.more_below and self.sheet.size.height:
            keys.append(("PgDn", "more", "page_down"))
        self._keys.show(keys + self.other_keys())

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_keys)

    def _problem(self, text: str) -> None:
        self.query_one(".problem", Static).update(plain(text))

    # What the student does

    def on_key(self, event: events.Key) -> None:
        # Not bindings: those can overtake a digit typed just before, and confirm the old choice.
        if event.key == "enter":
            event.stop()
            self.action_enter()
        elif event.key == "escape":
            self.action_escape()
        elif event.key in ("up", "down"):
            self.sheet.step(1 if event.key == "down" else -1)
        elif event.key in ("pageup", "pagedown"):
            self.sheet.page(1 if event.key == "pagedown" else -1)
        elif event.character and event.character.isdecimal():
            self._digit(int(event.character))

    def _digit(self, digit: int) -> None:
        if self.step in (Step.QUESTION, Step.CHANGE):
            self.sheet.choose(digit - 1)
        elif self.step is Step.REVIEW:
            longer = (self.sheet.chosen or 0) * 10 + digit  # 1 then 2 is answer 12
            self.sheet.choose(longer if longer < len(self.sheet.options) else digit)

    def action_page_down(self) -> None:
        self.sheet.page(1)

    def action_enter(self) -> None:
        chosen = self.sheet.chosen
        if self.step is Step.NAME:
            self.start(self._name_field.value if chosen is None else self.sheet.options[chosen])
        elif self.step is Step.READING:
            self.go_on()
        elif self.step is Step.FINISHED:
            self.afterwards()
        elif chosen is not None and self.step is not Step.PAUSED:
            self.saving(partial(self._confirm, chosen))

    def action_escape(self) -> None:
        if self.step is Step.CHANGE:
            self._review(self._changing + 1)

    def start(self, typed: str, listed: bool = False) -> None:
        try:
            self.live = self.room.begin(typed if listed else self.room.accept_name(typed))
        except (UcatError, OSError) as error:
            self._problem(explain(error))
            return
        lead, *rest = words.instructions(self.live)
        how = "Choose with a number key, the arrow keys or the mouse, then press Enter to confirm."
        self._read(lead, [*rest, how])

    def _confirm(self, chosen: int) -> None:
        assert self.live
        live = self.live
        if self.step is Step.QUESTION:
            live.answer(chosen + 1)
            (self._practice_feedback if live.state.rules.practice else self.go_on)()
        elif self.step is Step.CHANGE:
            live.change(self._changing, chosen + 1)
            self._review(self._changing + 1)
        elif chosen:
            self._changing, given = chosen - 1, live.state.given[chosen - 1]
            self.sheet.show(given.question.text, given.question.options, chosen=given.choice - 1)
            self._enter(Step.CHANGE, f"Review {chosen}")
        else:
            live.end_review()
            if live.state.question:
                self._read("Nearly there.", [words.MORE_AFTER_REVIEW])
            else:
                self.go_on()

    def _practice_feedback(self) -> None:
        assert self.live
        given, said = self.live.state.given[-1], words.practice_feedback(self.live.state)
        question, options = given.question, list(given.question.options)
        options[given.choice - 1] += "   ← your answer"
        best = given.choice if question.scale or given.score == question.top_score else question.key
        self.sheet.show(question.text, options, after=said, chosen=best - 1, open=False)
        self._enter(Step.READING)

    def saving(self, step: Callable[[], None]) -> None:
        """If the disk refuses, the screen stays as it was, and the step can be tried again."""
        try:
            step()
        except (UcatError, OSError) as error:
            advice = f"{explain(error)}\n\n{words.NOT_SAVED}"
            self.app.push_screen(Buttons("This answer isn't saved yet", advice, ["OK"]))

    def end(self, reason: Ended) -> None:
        if self.live and self.step is not Step.FINISHED:
            self.live.stop(reason)
            self._finish()

    def _tick(self) -> None:
        timed = self.step in (Step.QUESTION, Step.REVIEW, Step.CHANGE)
        left = self.live.seconds_left if self.live and timed else None
        self._top.show_time("" if left is None else f"{words.time_left(left)} left")
        if self.live and left == 0 and self.is_active:
            self.saving(self._time_up)
        elif self.live and left:
            self.live.note_time()

    def _time_up(self) -> None:
        """An option that was chosen but not confirmed still counts."""
        assert self.live
        if (chosen := self.sheet.chosen) is not None:
            if self.step is Step.QUESTION:
                self.live.answer(chosen + 1)
            elif self.step is Step.CHANGE:
                self.live.change(self._changing, chosen + 1)
            self.sheet.chosen = None
        self.end(Ended.TIME)

    # What a supervisor's presence changes

    def other_keys(self) -> list[tuple[str, str, str]]:
        if self.step is Step.NAME:
            return [("Ctrl+Q", "leave", "leave")]
        return [] if self.step is Step.FINISHED else [("Ctrl+S", "end the test", "stop")]

    def must_pause(self) -> bool:
        return False

    def afterwards(self) -> None:
        if self._show_summary and self.last_finished:
            from ucat.tui.teacher.summary import SummaryScreen

            self.app.push_screen(SummaryScreen(self.last_finished), self._leave_summary)
        else:
            self.dismiss()

    def _leave_summary(self, _: None) -> None:
        self.app.exit()

    def action_leave(self) -> None:
        self.dismiss()

    def action_stop(self) -> None:
        def decided(button: int | None) -> None:
            if button == 0:
                self.saving(partial(self.end, Ended.STOPPED))

        if self.live and self.step is not Step.FINISHED:
            message = "It is measured on the answers so far, and can't be taken up again."
            self.app.push_screen(
                Buttons("End the test now?", message, ["End it", "Go on"]), decided
            )


def _file_when_free(live: LiveSitting) -> None:
    with suppress(UcatError, OSError):  # the journal keeps it for the next start
        live.file()
    live.release()
