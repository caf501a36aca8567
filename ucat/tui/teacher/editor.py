"""The bank's questions, to search, add to, change, preview and retire."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from ucat.classroom.authoring import editing
from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import UNITS
from ucat.formulas import readable
from ucat.records import Question
from ucat.text import count, shorten
from ucat.tui.teacher.importing import paste_questions
from ucat.tui.teacher.preview import QuestionPreview
from ucat.tui.teacher.question_form import QuestionForm
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table
from ucat.typed import in_words

_COLUMNS: list[Column[Question]] = [
    number_column("No.", lambda question: question.id, width=6),
    text_column("Question", lambda question: question.text),
    text_column("Topic", lambda question: question.topic, width=14),
    number_column("Difficulty", lambda question: question.difficulty, UNITS.place_text, width=11),
    text_column("State", editing.state_of, width=8),
]


class EditorScreen(Page):
    AUTO_FOCUS = "Table"
    DEFAULT_CSS = """
    EditorScreen Input { margin: 1 2; }
    EditorScreen Table { width: 100%; }
    EditorScreen #options {
        height: 6;
        padding: 0 2;
        border-top: solid $primary;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "Add"),
        Binding("v", "paste", "Paste"),
        Binding("slash,ctrl+f", "search", "Search", priority=True),
        Binding("p", "preview", "Preview"),
        Binding("r", "retire", "Retire"),
        Binding("r", "restore", "Restore"),
        Binding("down", "leave_search", show=False),
    ]

    def __init__(self, course: Course) -> None:
        super().__init__(course.name)
        self._course = course
        self._topic = ""  # of the question last saved
        self._search = Input(
            placeholder="Press / to search for words, a topic or a number", compact=True
        )
        self._table = Table(_COLUMNS, empty="")
        self._options = Static(id="options")

    def body(self) -> ComposeResult:
        yield self._search
        yield self._table
        yield self._options

    def on_mount(self) -> None:
        self._list()

    def _list(self, select: Question | None = None) -> None:
        bank = self._course.bank
        found = editing.search(bank, self._search.value)
        if select and select not in found:
            with self._search.prevent(Input.Changed):
                self._search.clear()
            found = list(bank.questions)
        self._table.set_rows(found)
        if select:
            self._table.move_to(self._table.rows.index(select))
        total = count(len(bank.questions), "question")
        shown = f"{len(found):,} of {total}" if self._search.value else total
        self.set_heading(f"{self._course.name} · {shown}")
        if not found:
            nothing = "No question has those words." if bank.questions else "No questions yet."
            self._options.update(f"{nothing} Press A in the list to add one, or V to paste some.")
        self.refresh_bindings()

    @on(Input.Changed)
    def _searched(self) -> None:
        self._table.cursor = 0
        self._list()

    @on(Table.Moved)
    def _moved(self) -> None:
        if question := self._table.current:
            self._options.update(_options_of(question))
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        current = self._table.current
        if action in ("retire", "restore"):
            return current is not None and current.retired == (action == "restore")
        if action == "search":
            return not self._search.has_focus
        return action != "preview" or current is not None

    def action_search(self) -> None:
        self.set_focus(self._search)  # at once, or the next letters would be taken for commands

    @on(Input.Submitted)
    def action_leave_search(self) -> None:
        self._table.focus()

    def action_back(self) -> None:
        if self._search.has_focus or self._search.value:
            self._search.clear()
            self._table.focus()
        else:
            super().action_back()

    @on(Table.Opened)
    def _opened(self, event: Table.Opened) -> None:
        self._edit(event.row)

    def action_add(self) -> None:
        self._edit(None)

    def on_paste(self, event: events.Paste) -> None:
        self.action_paste(event.text)

    @flow
    async def action_paste(self, text: str = "") -> None:
        await paste_questions(self, self._course, text)
        self._list(self._course.bank.questions[-1])

    @flow
    async def _edit(self, question: Question | None) -> None:
        form = QuestionForm(self._course, question, self._topic)
        await self.show(form)
        if form.saved:
            self._topic = form.saved.topic  # questions are mostly written a topic at a time
            self._list(form.saved)

    @flow
    async def action_preview(self) -> None:
        preview = QuestionPreview(self._course, self._table.rows, self._table.cursor)
        await self.show(preview)
        self._table.move_to(preview.index)

    @flow
    async def action_retire(self) -> None:
        old = self._table.current
        if old is None:
            return
        verb = "Restore" if old.retired else "Retire"
        effect = (
            "Students can get it again."
            if old.retired
            else "It keeps its answers, but is no longer asked."
        )
        # Asked, because a word typed into the list by mistake may hold an R.
        if await self.confirm(
            f"{verb} question {old.id}?", f"{shorten(old.text, 200)}\n\n{effect}", verb
        ):
            new = replace(old, retired=not old.retired)
            self._list(
                await self.wait_for("Saving", lambda _: editing.change(self._course, old, new))
            )

    action_restore = action_retire


def _options_of(question: Question) -> Text:
    """A line each. With more than five, the right one is kept in view."""
    if question.is_typed:
        accepted = [in_words(each, question.unit) for each in question.accepted[:4]]
        return plain("\n".join(["The answer is typed:", *(f"✓ {each}" for each in accepted)]))
    numbered = list(enumerate(question.options, 1))
    if len(numbered) > 5:
        numbered = [*numbered[:3], numbered[max(question.key, 4) - 1]]
    lines = []
    for number, text in numbered:
        line = f"{number}. {shorten(readable(text), 200)}"
        lines.append(plain(f"✓ {line}", "bold") if number == question.key else plain(f"  {line}"))
    if more := len(question.options) - len(numbered):
        lines.append(plain(f"  and {more} more"))
    return Text("\n").join(lines)
