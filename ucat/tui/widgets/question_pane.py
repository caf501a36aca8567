"""A question with all that goes with it: its passage, its pictures and a field to type in."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input, Static

from ucat.classroom.sitting.steps import ShownPassage, ShownQuestion
from ucat.errors import UcatError
from ucat.formulas import readable
from ucat.records import Picture
from ucat.tui.widgets import graphics
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.question_view import QuestionView
from ucat.typed import MAX_TYPED

_WIDE = 120  # columns, from which a passage stands beside its question
_LEAST_FOR_PASSAGE = 7  # rows
_FIELD_ROWS = 3


class TypedField(Input, can_focus=False):
    """Its screen passes it the keys. With the focus, it could take one typed after Enter."""

    def __init__(self) -> None:
        super().__init__(max_length=MAX_TYPED, compact=True, select_on_focus=False)
        self.cursor_blink = False
        self.set_reactive(Input.has_focus, True)  # which draws the cursor

    def take(self, event: events.Key) -> bool:
        """Whether the key was one for a field."""
        edits = {
            "backspace": self.action_delete_left,
            "delete": self.action_delete_right,
            "left": self.action_cursor_left,
            "right": self.action_cursor_right,
            "home": self.action_home,
            "end": self.action_end,
        }
        if event.is_printable and event.character:
            self.insert_text_at_cursor(event.character)
        elif event.key in edits:
            edits[event.key]()
        else:
            return False
        return True


class QuestionPane(Container):
    """`view` has the question's text and options, or any other page. This frames it."""

    DEFAULT_CSS = """
    QuestionPane {
        height: 1fr;
        #context { height: 1fr; border-bottom: solid $primary; }
        #context > * { width: 1fr; height: 100%; }
        #pictures > Container { width: 1fr; height: 100%; align: center middle; }
        .picture { width: auto; height: auto; }
        .described { padding: 1 2; text-style: italic; }
        #asking { height: 1fr; }
        #typing { height: 3; padding: 0 4; align-horizontal: center; }
        #typing > * { width: 100%; max-width: 96; height: 1; }
        #typing Horizontal > Static { width: auto; padding-right: 1; }
        #typing .problem { height: 2; }
        TypedField { width: 1fr; max-width: 40; margin-right: 1; }
        &.wide { layout: horizontal; }
        &.wide > * { width: 1fr; }
        &.wide #context { layout: vertical; border-bottom: none; border-right: solid $primary; }
        &.wide #context > * { width: 100%; height: 1fr; }
    }
    """

    def __init__(self, view: QuestionView) -> None:
        super().__init__()
        self.view, self.passage_view, self.field = view, QuestionView(margin=2), TypedField()
        self.question: ShownQuestion | None = None
        self.enlarged = False  # the pictures have the whole pane
        self._passage: ShownPassage | None = None
        self._drawn: list[Picture] = []
        self._pictures = Horizontal(id="pictures")
        self._label, self._unit, self._problem = Static(), Static(), Static(classes="problem")
        row = Horizontal(self._label, self.field, self._unit)
        self._typing = Vertical(row, self._problem, id="typing")
        self._about = Horizontal(id="context")
        self._asking = Vertical(view, id="asking")
        self._about.display = self._typing.display = False

    def compose(self) -> ComposeResult:
        yield self._asking

    def _mount_the_rest(self) -> None:
        """When a question first needs it. The first screen is sooner, and most banks never do."""
        if not self._about.is_attached:
            self.mount(self._about, before=self._asking)
            self._about.mount(self.passage_view, self._pictures)
            self._asking.mount(self._typing)

    @property
    def takes_typing(self) -> bool:
        return self._typing.display

    @property
    def has_passage(self) -> bool:
        return bool(self._passage and self._passage.text)

    @property
    def can_enlarge(self) -> bool:
        return bool(self._drawn) and graphics.has_graphics()

    def frame(
        self,
        question: ShownQuestion | None,
        read_picture: Callable[[Picture], bytes],
        typed: str | None = None,
    ) -> None:
        """Call after `view.show`. There is a field, holding `typed`, unless that is None."""
        was_plain = self._is_plain
        self.question, self.enlarged = question, False
        passage = question.passage if question else None
        pictures = question.pictures if question else []
        if passage or pictures or typed is not None:
            self._mount_the_rest()
        if passage and passage != self._passage:  # or else the student keeps their place in it
            self.passage_view.show("", before=passage.text.split("\n\n"))
        self._passage = passage
        if pictures != self._drawn:
            self._drawn = pictures
            self._pictures.remove_children()
            self._pictures.mount_all(Container(_drawing(p, read_picture)) for p in pictures)
        self._typing.display = typed is not None
        if question and typed is not None:
            self._label.update("Type a number:" if question.unit else plain(f"{question.prompt}:"))
            self._unit.update(plain(readable(question.unit)))
            self.field.value = typed
            self.field.action_end()
            self.say("")
        if not (was_plain and self._is_plain):  # a plain question costs no layout pass
            self._arrange()

    def say(self, problem: str) -> None:
        self._problem.update(plain(problem))

    def page(self, by: int) -> None:
        """The page keys scroll the passage, if there is one."""
        (self.passage_view if self.has_passage else self.view).page(by)

    @property
    def more_below(self) -> bool:
        scrolled = self.passage_view if self.has_passage else self.view
        return scrolled.more_below and bool(scrolled.size.height)

    def switch_enlarged(self) -> None:
        if self.can_enlarge:
            self.enlarged = not self.enlarged
            self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    @property
    def _is_plain(self) -> bool:
        return not (self._passage or self._drawn or self.takes_typing)

    def _arrange(self) -> None:
        has_context = bool(self._passage or self._drawn)
        wide = has_context and self.size.width >= _WIDE and not self.enlarged
        stacked = has_context and not wide
        self.set_class(wide, "wide")
        self._about.display = has_context
        self._asking.display = not self.enlarged
        self.passage_view.display = self.has_passage and not self.enlarged
        self._pictures.display = bool(self._drawn)

        self.passage_view.styles.height = None
        if wide and self._drawn:  # the pictures get what a short text leaves
            text_rows = self.passage_view.rows_needed(self.size.width // 2 - 1)
            self.passage_view.styles.height = min(text_rows, self.size.height // 2)

        self.view.compact = stacked
        rows = self.view.rows_needed(self.size.width // 2 if wide else self.size.width)
        field_rows = _FIELD_ROWS if self.takes_typing else 0
        room = self.size.height - field_rows - (_LEAST_FOR_PASSAGE if stacked else 0)
        rows = max(min(rows, room), 1)
        self.view.styles.height = rows if stacked or self.takes_typing else "1fr"
        self._asking.styles.height = rows + field_rows if stacked else "1fr"


def _drawing(picture: Picture, read_picture: Callable[[Picture], bytes]) -> Widget:
    """Or else its description, as in a teacher's preview on a terminal with no graphics."""
    said = picture.description or "it has no description"
    if graphics.has_graphics():
        try:
            return graphics.picture_widget(read_picture(picture))
        except (UcatError, OSError):
            said = f"it can't be shown, so please call your supervisor. {picture.description}"
    return Static(plain(f"Picture: {readable(said)}"), classes="described")
