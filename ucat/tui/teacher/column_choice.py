"""The teacher says what each column of a sheet holds."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ucat.classroom.authoring.columns import MEANINGS, ColumnChoice
from ucat.classroom.display.blocks import text_column
from ucat.files.questions.sheets import columns as sheet_columns
from ucat.files.tables.headers import column_letters
from ucat.tui.widgets.page import Page, flow
from ucat.tui.widgets.table import Table


class ColumnsPage(Page):
    """`chosen` is None if the teacher went back."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "change", "Change", priority=True),
        Binding("h", "headings", "Headings or none"),
        Binding("ctrl+s", "done", "Read it so"),
    ]

    def __init__(self, table: sheet_columns.QuestionSheet) -> None:
        super().__init__(f"What each column holds {table.sheet.name}")
        self._choice = choice = ColumnChoice(table)
        columns = [
            text_column("", column_letters, width=3),
            text_column("Holds", choice.meaning, width=26),
            text_column("Heading", choice.heading, width=16),
            text_column("First cells", choice.cells),
        ]
        self._table = Table(columns, range(len(choice.holds)), opens=False, sorts=False)
        self.chosen: sheet_columns.QuestionSheet | None = None

    def body(self) -> ComposeResult:
        yield Static(
            "Change what is wrong, then press Ctrl+S to see the questions.", classes="lead"
        )
        yield self._table

    @flow
    async def action_change(self) -> None:
        column = self._table.cursor
        heading = f"What does column {column_letters(column)} hold?"
        names = {meaning: name for name, meaning in MEANINGS.items()}
        self._choice.say(column, await self.choose_value(heading, names))
        self._table.action_move(1)

    def action_headings(self) -> None:
        self._choice.switch_headings()
        self._table.refresh()

    @flow
    async def action_done(self) -> None:
        self.chosen = self._choice.table()
        self.action_back()
