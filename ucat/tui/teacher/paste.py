"""A page to paste questions on."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static, TextArea

from ucat.tui.widgets.page import Page

_ADVICE = (
    "Copy questions from a document, a website, a chatbot or a spreadsheet, and paste them here "
    "(Ctrl+Shift+V, or a right click). Bold is lost on the way: if it marks the keys, import "
    "the Word file instead."
)


class PastePage(Page):
    """`text` is None if the teacher went back."""

    DEFAULT_CSS = "PastePage TextArea { height: 1fr; margin: 0 2 1 2; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "read", "Read the questions", priority=True)
    ]

    def __init__(self, text: str = "") -> None:
        super().__init__("Paste questions")
        self._area = TextArea(text, compact=True, highlight_cursor_line=False)
        self.text: str | None = None

    def body(self) -> ComposeResult:
        yield Static(_ADVICE, classes="lead")
        yield self._area

    def action_read(self) -> None:
        if self._area.text.strip():
            self.text = self._area.text
            self.action_back()
