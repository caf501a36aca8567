"""A page of text that scrolls."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from ucat.tui.widgets.page import Page
from ucat.tui.widgets.plain import plain


class TextPage(Page):
    def __init__(self, heading: str, text: str) -> None:
        super().__init__(heading)
        self._text = text

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(plain(self._text), classes="lead")
