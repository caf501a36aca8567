"""A dialog apart from the others, since its editor is slow to load and no student needs it."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Button, Static, TextArea

from ucat.errors import UcatError, explain
from ucat.tui.widgets.dialogs import Dialog
from ucat.tui.widgets.plain import plain

T = TypeVar("T")


class AskLines(Dialog[T]):
    """Like Ask, for a list typed or pasted a line at a time."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "save", priority=True)]

    def __init__(self, heading: str, message: str, text: str, accept: Callable[[str], T]) -> None:
        super().__init__(heading, message)
        self._text, self._accept = text, accept

    def controls(self) -> ComposeResult:
        yield TextArea(self._text, compact=True, highlight_cursor_line=False)
        yield Static(classes="problem")
        with Horizontal(classes="buttons"):
            yield Static("Ctrl+S saves · Esc goes back", classes="hint")
            yield Button("Save", compact=True, action="screen.save")

    def action_save(self) -> None:
        try:
            self.close(self._accept(self.query_one(TextArea).text))
        except (UcatError, OSError) as error:
            self.query_one(".problem", Static).update(plain(explain(error)))
