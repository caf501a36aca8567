"""Small windows that tell or ask one thing. Page's methods open them."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, ProgressBar, Static

from ucat.errors import UcatError, explain
from ucat.progress import Cancelled, Progress
from ucat.tui.widgets.plain import plain

T = TypeVar("T")
_CHOICE_WIDTH = 64  # characters that fit on one line of a dialog


class Dialog(ModalScreen[T | None]):
    """Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Cancel"),
        Binding("ctrl+t", "app.switch_theme", show=False),
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
        Binding("up", "scroll(-1)", show=False),
        Binding("down", "scroll(1)", show=False),
        Binding("pageup", "scroll(-10)", show=False),
        Binding("pagedown", "scroll(10)", show=False),
    ]

    def __init__(self, heading: str, message: str = "") -> None:
        super().__init__()
        self._heading, self._message = heading, message

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(plain(self._heading), classes="heading")
            if self._message:
                with VerticalScroll(classes="message", can_focus=False):
                    yield Static(plain(self._message))
            yield from self.controls()

    def controls(self) -> ComposeResult:
        yield from ()

    def close(self, result: T | None) -> None:
        if self.is_active:  # a second key may already be on its way
            self.dismiss(result)

    def action_cancel(self) -> None:
        self.close(None)

    def action_scroll(self, lines: int) -> None:
        for message in self.query(".message"):
            message.scroll_relative(y=lines, animate=False)


class Buttons(Dialog[int]):
    """Gives the index of the button pressed. Enter presses the first."""

    def __init__(self, heading: str, message: str, labels: Sequence[str]) -> None:
        super().__init__(heading, message)
        self._labels = labels

    def controls(self) -> ComposeResult:
        with Horizontal(classes="buttons"):
            for index, label in enumerate(self._labels):
                yield Button(plain(label), name=str(index), compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.close(int(event.button.name or 0))


class Choose(Dialog[int]):
    def __init__(self, heading: str, message: str, choices: Sequence[str], start: int = 0) -> None:
        super().__init__(heading, message)
        self._choices, self._start = choices, start

    def controls(self) -> ComposeResult:
        wraps = any(len(choice) > _CHOICE_WIDTH for choice in self._choices)
        options: list[Text | None] = []
        for choice in self._choices:
            if wraps and options:
                options.append(None)  # a rule, to show where each begins
            options.append(plain(choice))
        yield OptionList(*options, compact=True)
        yield Static("Enter chooses · Esc goes back", classes="hint")

    def on_mount(self) -> None:
        if self._start:
            listed = self.query_one(OptionList)
            listed.highlighted = self._start
            self.call_after_refresh(listed.scroll_to_highlight)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(event.option_index)


class SecretInput(Input):
    """Textual would copy a password's plain text to the clipboard."""

    def action_copy(self) -> None:
        pass

    def action_cut(self) -> None:
        pass


@dataclass(frozen=True)
class Field:
    """One line to type in a dialog."""

    label: str
    value: str = ""
    secret: bool = False


class Ask(Dialog[T]):
    """Stays open until `accept` takes the values. Its UcatError is shown under them."""

    def __init__(
        self,
        heading: str,
        message: str,
        fields: Sequence[Field],
        accept: Callable[..., T],
        problem: str = "",
    ) -> None:
        super().__init__(heading, message)
        self._fields, self._accept, self._problem = fields, accept, problem

    def controls(self) -> ComposeResult:
        for field in self._fields:
            yield Static(plain(field.label), classes="label")
            kind = SecretInput if field.secret else Input
            yield kind(field.value, password=field.secret, compact=True)
        yield Static(plain(self._problem), classes="problem")
        yield Static("Enter goes on · Esc goes back", classes="hint")

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        inputs = list(self.query(Input))
        if event.input is not inputs[-1]:
            inputs[inputs.index(event.input) + 1].focus()
            return
        try:
            self.close(self._accept(*(each.value for each in inputs)))
        except (UcatError, OSError) as error:
            self.query_one(".problem", Static).update(plain(explain(error)))
            for each in inputs:
                if each.password:
                    each.clear()
            inputs[0].focus()


class Working(Dialog[None], Generic[T]):
    """Shows a job's progress while a thread does it."""

    def __init__(self, heading: str, job: Callable[[Progress], T]) -> None:
        super().__init__(heading)
        self._job = job
        self._done = 0.0
        self._cancelled = False

    def controls(self) -> ComposeResult:
        yield ProgressBar(total=1, show_eta=False)
        yield Static("Esc cancels", classes="hint")

    def on_mount(self) -> None:
        self.set_interval(0.1, lambda: self.query_one(ProgressBar).update(progress=self._done))

    def action_cancel(self) -> None:
        self._cancelled = True
        self.query_one(".hint", Static).update("Stopping…")

    async def result(self) -> T:
        try:
            return await asyncio.to_thread(self._job, self._report)
        finally:
            self._cancelled = True  # if the app is closing, the thread must end too

    def _report(self, done: float) -> None:
        if self._cancelled:
            raise Cancelled
        self._done = done
