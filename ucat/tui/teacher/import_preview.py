"""The questions of a source as they were read, before anything is written."""

from enum import Enum, auto
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ucat import formulas
from ucat.classroom.authoring.as_read import as_read, right_answer
from ucat.classroom.authoring.imported import Imported
from ucat.classroom.display.blocks import Column, text_column
from ucat.records import Question
from ucat.text import count
from ucat.tui.widgets.page import Page
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table


class Next(Enum):
    BACK = auto()
    IMPORT = auto()
    COLUMNS = auto()


class _Row(NamedTuple):
    outcome: str
    where: str
    text: str
    why: str
    question: Question | None = None

    def about(self) -> str:
        return right_answer(self.question) if self.question else self.why


_COLUMNS: list[Column[_Row]] = [
    text_column("Outcome", lambda row: row.outcome, width=9),
    text_column("Question", lambda row: formulas.readable(row.text)),
    text_column("Right answer, or why", _Row.about, width=26),
]


class ImportPreview(Page):
    """`next` is what the teacher chose."""

    DEFAULT_CSS = """
    ImportPreview #detail { height: 10; padding: 0 2; border-top: solid $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "import", "Import", priority=True),
        Binding("c", "columns", "Say what the columns hold"),
    ]

    def __init__(self, heading: str, result: Imported, *, has_columns: bool) -> None:
        super().__init__(f"Preview: {heading}")
        self._result, self._has_columns = result, has_columns
        self.next = Next.BACK

    def body(self) -> ComposeResult:
        rows = _rows(self._result)
        lead = self._result.forecast
        if notes := sum(row.outcome == "Note" for row in rows):
            lead += f" Below the questions: {count(notes, 'note')}."
        yield Static(plain(lead), classes="lead")
        yield Table(_COLUMNS, rows, opens=False, sorts=False, empty="")
        with VerticalScroll(id="detail"):
            yield Static()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        changes = bool(self._result.added or self._result.updated)
        return {"import": changes, "columns": self._has_columns}.get(action, True)

    @on(Table.Moved)
    def _explain(self, event: Table.Moved) -> None:
        row: _Row = event.row
        why = f": {row.why.rstrip('.')}." if row.why else ""
        lead = plain(f"{row.outcome}, {row.where}{why}\n", "bold")
        rest = plain(as_read(row.question) if row.question else row.text)
        self.query_one("#detail Static", Static).update(lead + rest)

    def action_import(self) -> None:
        self.next = Next.IMPORT
        self.action_back()

    def action_columns(self) -> None:
        self.next = Next.COLUMNS
        self.action_back()


def _rows(result: Imported) -> list[_Row]:
    """What needs a look comes first. A note on a question is shown with it."""
    places = {found.where for found in result.added + result.updated}
    whys: dict[str, list[str]] = {}
    for note in result.notes:
        whys.setdefault(note.where, []).append(note.why)
    questions = [
        _Row(
            outcome="Draft" if found.question.is_draft else outcome,
            where=found.where,
            text=found.question.text,
            why="; ".join(whys.get(found.where, [])),
            question=found.question,
        )
        for outcome, listed in (("Changes", result.updated), ("Comes in", result.added))
        for found in listed
    ]
    return [
        *(_Row("Left out", each.where, each.text, each.why) for each in result.skipped),
        *sorted(questions, key=lambda row: not row.why),
        *(_Row("Note", n.where, n.text, n.why) for n in result.notes if n.where not in places),
    ]
