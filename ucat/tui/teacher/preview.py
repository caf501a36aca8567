"""Questions as a student would see them."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ucat.classroom.course.course import Course
from ucat.classroom.sitting import messages
from ucat.records import Question
from ucat.tui.widgets import graphics
from ucat.tui.widgets.page import Page
from ucat.tui.widgets.question_pane import QuestionPane
from ucat.tui.widgets.question_view import QuestionView


class QuestionPreview(Page):
    """`index` is the one on show."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "turn(-1)", "Previous"),
        Binding("right", "turn(1)", "Next"),
    ]

    def __init__(self, course: Course, questions: Sequence[Question], index: int = 0) -> None:
        super().__init__("Preview: as a student sees it")
        self._questions, self.index = questions, index
        self._course, self._pane = course, QuestionPane(QuestionView())

    def body(self) -> ComposeResult:
        yield self._pane

    def on_mount(self) -> None:
        self.action_turn(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "turn" or len(self._questions) > 1

    def action_turn(self, by: int) -> None:
        self.index = (self.index + by) % len(self._questions)
        question = messages.shown(self._questions[self.index])
        if question.pictures:
            graphics.can_show_pictures(self.app)
        self._pane.view.show(question.text, question.options)
        self._pane.frame(question, self._course.pictures.read, "" if question.is_typed else None)

    def on_key(self, event: events.Key) -> None:
        view = self._pane.view
        if event.key in ("up", "down"):
            view.step(1 if event.key == "down" else -1)
        elif event.key in ("pageup", "pagedown"):
            self._pane.page(1 if event.key == "pagedown" else -1)
        elif event.key == "tab":
            self._pane.switch_enlarged()
        elif event.key.isdecimal():
            view.choose(int(event.key) - 1)
