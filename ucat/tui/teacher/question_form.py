"""The form in which one question is typed or changed, and its preview."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual import events, on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Static, TextArea

from ucat.classroom.authoring import editing
from ucat.classroom.authoring.form_values import FormValues, Mistake
from ucat.classroom.course.course import Course
from ucat.progress import Cancelled
from ucat.records import MAX_OPTIONS, Question
from ucat.text import count, safe, shorten
from ucat.tui.teacher import attachments
from ucat.tui.teacher.preview import QuestionPreview
from ucat.tui.widgets.dialogs import Buttons
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain

_HELP = {
    "text": "Enter or ↓ goes to the next field. Write a formula as \\(\\frac{1}{2}\\).",
    "answers": "A number, such as 0.5 or 9.8 +- 0.1, or a short text. Ctrl+N adds another.",
    "unit": "Optional, for a number. Students see it, and needn't type it.",
    "option": "Two to nine options: more appear as you fill these. Empty ones are dropped.",
    "key": "The number or the letter of the right option. With ? the question isn't asked yet.",
    "difficulty": "100 is average, 90 easy and 110 hard. A guess will do: recalibration mends it.",
    "scores": "Only for partial credit: a score for each option in turn, as in 0, 1, 2, 0.",
    "topic": "Optional. Tests can be balanced across topics, and reports split by them.",
    "explanation": "Optional. Students see it after answering, if the test gives feedback.",
    "pretest": "Space switches this. A question on trial is asked, but never scored.",
}
_FEWEST_SHOWN = 4


class Box(TextArea):
    """A field that wraps and grows."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+n", "new_line", "New line")]

    def __init__(self, text: str, id: str, lines: bool = True) -> None:
        super().__init__(text, id=id, compact=True, highlight_cursor_line=False)
        self._has_lines = lines

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "new_line" or self._has_lines

    def action_new_line(self) -> None:
        self.insert("\n")

    def on_focus(self) -> None:
        # A short entry is typed over, and a text is added to.
        if self._has_lines:
            self.move_cursor(self.document.end)
        else:
            self.select_all()

    def on_blur(self) -> None:
        self.move_cursor(self.cursor_location)

    def on_paste(self, event: events.Paste) -> None:
        event.text = safe(event.text)

    def is_at_edge(self, direction: int) -> bool:
        lines = self.navigator
        at_edge = lines.is_last_wrapped_line if direction > 0 else lines.is_first_wrapped_line
        return at_edge(self.cursor_location)

    async def caught_up(self) -> None:
        """Wait until the keys already sent here are in the text."""
        done = asyncio.Event()
        if self.call_later(done.set):
            await done.wait()


class Tick(Checkbox):
    """Textual's box always holds an X, and shows its state by colour alone."""

    def render(self) -> Content:
        self.BUTTON_INNER = "X" if self.value else " "
        return super().render()


class QuestionForm(Page):
    """`saved` holds the question once it is in the bank."""

    DEFAULT_CSS = """
    QuestionForm #fields { height: 1fr; padding: 1 2 0 2; }
    QuestionForm .row { height: auto; }
    QuestionForm .gap { margin-bottom: 1; }
    QuestionForm .label { width: 14; }
    QuestionForm .label.further { width: auto; padding: 0 2 0 3; }
    QuestionForm .label.keyed { text-style: bold; }
    QuestionForm Box { width: 1fr; height: auto; max-height: 10; }
    QuestionForm Box:focus { background-tint: $primary 25%; }
    QuestionForm #text { min-height: 2; }
    QuestionForm #key { width: 5; }
    QuestionForm #difficulty { width: 9; }
    QuestionForm Checkbox { margin-left: 3; background: $background; }
    QuestionForm #advice { height: 2; padding: 0 2; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save"),
        Binding("ctrl+p", "preview", "Preview"),
        Binding("f2", "typed", "Typed"),
        Binding("f2", "options", "Options"),
        Binding("f3", "passage", "Passage"),
        Binding("f4", "picture", "Picture"),
        Binding("ctrl+q", "back", show=False),
        # With priority, the focus moves before the next key is sent, however fast the typing.
        Binding("enter,tab", "move(1)", show=False, priority=True),
        Binding("down", "move(1, True)", show=False, priority=True),
        Binding("up", "move(-1, True)", show=False, priority=True),
    ]

    def __init__(self, course: Course, question: Question | None, topic: str = "") -> None:
        super().__init__(f"{course.name} · {_heading_of(question)}")
        self.saved: Question | None = None
        self._course, self._old = course, question
        self._start = FormValues.of(question) if question else FormValues(topic=topic)
        self._unboxed = self._start  # has what no box holds: the kind, passage and picture
        self._wrong = ""  # the field that the advice line complains of

    def body(self) -> ComposeResult:
        entered = self._start
        with VerticalScroll(id="fields", can_focus=False):
            yield _row("Passage", Static(id="passage"))
            yield _row("Picture", Static(id="picture"))
            yield _row("Question", Box(entered.text, "text"), classes="gap")
            yield _row("Right answer", Box(entered.answers, "answers"), classes="typed")
            yield _row("Unit", Box(entered.unit, "unit", lines=False), classes="typed")
            for number, option in enumerate(entered.options, 1):
                yield _row(f"Option {number}", Box(option, f"option-{number}"))
            yield Static()
            yield _row(
                "Right option",
                Box(entered.key, "key", lines=False),
                Static("Difficulty", classes="label further", id="difficulty-label"),
                Box(entered.difficulty, "difficulty", lines=False),
                Static("Scores", classes="label further"),
                Box(entered.scores, "scores", lines=False),
                classes="gap",
            )
            pretest = Tick("On trial", entered.pretest, id="pretest", compact=True)
            yield _row("Topic", Box(entered.topic, "topic", lines=False), pretest, classes="gap")
            yield _row("Explanation", Box(entered.explanation, "explanation"))
        yield Static(id="advice")

    def on_mount(self) -> None:
        self._show_kind()

    def _show_kind(self) -> None:
        """Only the fields that this kind of question has."""
        entered = self._unboxed
        for row in self.query(".typed"):
            row.display = entered.is_typed
        for field in self.query_one("#key").query_ancestor(Horizontal).children:
            field.display = not entered.is_typed or field.id in ("difficulty-label", "difficulty")
        self.query_one("#difficulty-label").set_class(not entered.is_typed, "further")
        passage, picture = entered.passage, entered.picture
        named = {
            "#passage": passage and passage.text,
            "#picture": picture and (picture.description or "It has no description"),
        }
        for selector, text in named.items():
            line = self.query_one(selector, Static)
            line.update(plain(shorten(text or "", 60)))
            line.query_ancestor(Horizontal).display = bool(text)
        self._show_options()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != ("typed" if self._unboxed.is_typed else "options")

    def action_typed(self) -> None:
        """Between options and a typed answer. What was typed for the other is kept till saving."""
        self._unboxed = replace(self._unboxed, is_typed=not self._unboxed.is_typed)
        if self.focused is not self.query_one("#text"):
            self.set_focus(self.query_one("#answers" if self._unboxed.is_typed else "#option-1"))
        self._show_kind()

    action_options = action_typed

    @flow
    async def action_passage(self) -> None:
        passage = await attachments.choose_passage(self, self._course, self._unboxed.passage)
        self._unboxed = replace(self._unboxed, passage=passage)
        self._show_kind()

    @flow
    async def action_picture(self) -> None:
        picture = await attachments.choose_picture(self, self._course, self._unboxed.picture)
        self._unboxed = replace(self._unboxed, picture=picture)
        self._show_kind()

    def _entered(self) -> FormValues:
        typed: dict[str, Any] = {box.id or "": box.text for box in self.query(Box)}
        options = tuple(typed.pop(f"option-{n}") for n in range(1, MAX_OPTIONS + 1))
        pretest = self.query_one(Checkbox).value
        return replace(self._unboxed, options=options, pretest=pretest, **typed)

    @on(TextArea.Changed)
    def _typed(self) -> None:
        self._show_options()
        self._wrong = ""
        self._advise()

    def _show_options(self) -> None:
        entered = self._entered()
        filled = max((n for n, text in enumerate(entered.options, 1) if text), default=0)
        for number in range(1, MAX_OPTIONS + 1):
            box = self.query_one(f"#option-{number}")
            row = box.query_ancestor(Horizontal)
            wanted = number <= max(filled + 1, _FEWEST_SHOWN) or box.has_focus
            row.display = wanted and not entered.is_typed
            label = row.query_one(Static)
            keyed = number == entered.keyed
            if label.has_class("keyed") != keyed:
                label.set_class(keyed, "keyed")
                label.update(f"Option {number} ✓" if keyed else f"Option {number}")

    @on(events.DescendantFocus)
    def _advise(self) -> None:
        field = (self.focused and self.focused.id) or "text"
        if field == self._wrong:
            return
        advice = _HELP[field.partition("-")[0]]
        self.query_one("#advice", Static).set_classes("hint").update(advice)

    async def action_move(self, direction: int, by_arrow: bool = False) -> None:
        """To the next field or the one before. An arrow first moves within a text."""
        if isinstance(box := self.focused, Box):
            await box.caught_up()
            if by_arrow and not box.is_at_edge(direction):
                raise SkipAction
        self._show_options()
        # Textual's own order waits for a layout, and would pass over an option just revealed.
        fields = [field for row in self.query(".row") if row.display for field in row.children]
        fields = [field for field in fields if field.can_focus and field.display]
        at = fields.index(self.focused) if self.focused in fields else -1
        self.set_focus(fields[(at + direction) % len(fields)])

    def action_preview(self) -> None:
        self.app.push_screen(QuestionPreview(self._course, [self._entered().as_seen()]))

    @flow
    async def action_back(self) -> None:
        if self._entered() == self._start:
            self.dismiss()
            return
        ways = ["Keep editing", "Save", "Discard"]
        way = await self.show(Buttons("Leave this question?", "Your changes aren't saved.", ways))
        chosen = None if way is None else ways[way]
        if chosen == "Save":
            await self._save()
        elif chosen == "Discard":
            self.dismiss()

    @flow
    async def action_save(self) -> None:
        await self._save()

    async def _save(self) -> None:
        try:
            new = self._entered().question(self._old)
        except Mistake as mistake:
            self._wrong = mistake.field
            self.query_one(f"#{mistake.field}").focus()
            self.query_one("#advice", Static).set_classes("problem").update(plain(str(mistake)))
            return
        course, old = self._course, self._old
        if old is None:
            self.saved = await self.wait_for("Saving", lambda _: editing.add(course, new))
        elif new != old:
            job = await self._way_to_change(old, new)
            self.saved = await self.wait_for("Saving", lambda _: job())
        self.dismiss()

    async def _way_to_change(self, old: Question, new: Question) -> partial[Question]:
        course = self._course
        if not editing.loses_its_answers(old, new):
            return partial(editing.change, course, old, new)
        counting = partial(editing.times_answered, course)
        answered = await self.wait_for("Looking for answers", counting)
        others = editing.changed_along(course.bank, old, new)
        times = sum(answered[question.id] for question in (old, *others))
        if not times:
            return partial(editing.change, course, old, new)

        heading = f"Question {old.id} has {count(times, 'answer')}"
        anew = f"A new question: retire {old.id}, which keeps its answers"
        if others:
            heading = f"The questions on this passage have {count(times, 'answer')}"
            anew = "A new passage: retire the old questions, which keep their answers"
        ways: dict[str, partial[Question] | None] = {
            anew: partial(editing.supersede, course, old, new)
        }
        if editing.could_be_typo(old, new):
            message = "Students answered the old wording. What is this change?"
            correct = partial(editing.change, course, old, new, typo=True)
            ways["Only a typo: the answers still count for the new wording"] = correct
        elif old.is_typed and new.is_typed:
            message = "The unit has changed, so the old answers can't count for it."
        else:
            message = "Options have come, gone or moved, so the old answers can't count for it."
        ways["Keep editing"] = None
        job = await self.choose_value(heading, ways, message)
        if job is None:
            raise Cancelled
        return job


def _heading_of(question: Question | None) -> str:
    if question is None:
        return "New question"
    return f"Question {question.id} (retired)" if question.retired else f"Question {question.id}"


def _row(label: str, *widgets: Widget, classes: str = "") -> Horizontal:
    return Horizontal(Static(label, classes="label"), *widgets, classes=f"row {classes}")
