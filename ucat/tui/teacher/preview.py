"""Questions as a student would see them."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ucat.tui.widgets.page import Page
from ucat.tui.widgets.question_view import QuestionView


class QuestionPreview(Page):
    """Each question is a text and its options. `index` is the one on show."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", "Previous"),
        Binding("right", "turn(1)", "Next"),
    ]

    def __init__(self, questions: Sequence[tuple[str, Sequence[str]]], index: int = 0) -> None:
        super().__init__("Preview: as a student sees it")
        self._questions, self.index = questions, index

    def body(self) -> ComposeResult:
        yield QuestionView()

    def on_mount(self) -> None:
        self.action_turn(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or len(self._questions) > 1

    def action_turn(self, by: int) -> None:
        self.index = (self.index + by) % len(self._questions)
        text, options = self._questions[self.index]
        self.query_one(QuestionView).show(text, options)

    def on_key(self, event: events.Key) -> None:
        view = self.query_one(QuestionView)
        if event.key in ("up", "down"):
            view.step(1 if event.key == "down" else -1)
        elif event.key in ("pageup", "pagedown"):
            view.page(1 if event.key == "pagedown" else -1)
        elif event.key.isdecimal():
            view.choose(int(event.key) - 1)
