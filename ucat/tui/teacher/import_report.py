"""What an import brought in, and everything that it left out."""

from collections.abc import Sequence
from statistics import median
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ucat.classroom.display.blocks import Column
from ucat.files.questions.harvest import Remark
from ucat.tui.widgets.dialogs import plain
from ucat.tui.widgets.page import Page
from ucat.tui.widgets.table import Table

_SHORT = 20  # a detail such as "question 12"


class _Row(NamedTuple):
    outcome: str
    remark: Remark
    number: int  # the order of the report, which the places follow


class ImportReport(Page):
    DEFAULT_CSS = """
    ImportReport #detail { height: 6; padding: 0 2; border-top: solid $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "back", "Go on", priority=True)]

    def __init__(
        self,
        heading: str,
        lead: str,
        skipped: Sequence[Remark],
        notes: Sequence[Remark],
        added: Sequence[Remark] = (),
    ) -> None:
        super().__init__(heading)
        groups = {"Left out": skipped, "Note": notes, "Came in": added}
        pairs = ((outcome, remark) for outcome, remarks in groups.items() for remark in remarks)
        self._lead = lead
        self._rows = [
            _Row(outcome, remark, number) for number, (outcome, remark) in enumerate(pairs)
        ]

    def body(self) -> ComposeResult:
        yield Static(plain(self._lead), classes="lead")
        if not self._rows:
            return
        width = min(max(len(row.remark.where) for row in self._rows), 22)
        # Where most details are short, the questions get the room. A long one shows below.
        details = [len(row.remark.why) for row in self._rows]
        detail = min(max(details), _SHORT) if median(details) <= _SHORT else 0
        columns: list[Column[_Row]] = [
            Column("Outcome", lambda row: row.outcome, width=9),
            Column(
                "Place", lambda row: row.number, width=width + 1, text=lambda row: _end(row, width)
            ),
            Column("Detail", lambda row: row.remark.why, width=detail),
            Column("Which", lambda row: row.remark.text),
        ]
        yield Table(columns, self._rows, opens=False)
        with VerticalScroll(id="detail", can_focus=False):
            yield Static()

    @on(Table.Moved)
    def _explain(self, event: Table.Moved) -> None:
        outcome, remark, _ = event.row
        lead = plain(f"{outcome}, {remark.where}: ", "bold")
        rest = plain(f"{remark.why.rstrip('.')}.\n{remark.text}", "not bold")
        self.query_one("#detail Static", Static).update(lead + rest)


def _end(row: _Row, width: int) -> str:
    """A long place ends in its line or row."""
    where = row.remark.where
    return where if len(where) <= width else "…" + where[1 - width :]
