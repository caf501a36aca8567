"""A report's blocks and tables as widgets."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from rich.console import Group, JustifyMethod, RenderableType
from rich.table import Table as RichTable
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from ucat.classroom.display.blocks import Block, Column, Finding, Heading, Map, TextTable
from ucat.classroom.display.charts import Chart
from ucat.formulas import readable
from ucat.tui.widgets.plain import plain
from ucat.tui.widgets.table import Table

Row = TypeVar("Row")
_ROOM_FOR_TEXT = 16


class Prose(VerticalScroll):
    """Blocks of text and small tables, which scroll."""

    DEFAULT_CSS = "Prose > Static { padding: 1 2 0 2; max-width: 110; }"

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        super().__init__()
        self._blocks, self._text = list(blocks), Static()

    def compose(self) -> ComposeResult:
        yield self._text

    def on_resize(self) -> None:
        self.show(self._blocks)

    def show(self, blocks: Iterable[Block]) -> None:
        self._blocks = list(blocks)
        parts: list[RenderableType] = []
        for before, block in zip([None, *self._blocks], self._blocks, strict=False):
            together = isinstance(before, Heading) or type(before) is type(block) is Finding
            if before and not together:
                parts.append("")
            parts.append(self._set_out(block))
        self._text.update(Group(*parts))

    def _set_out(self, block: Block) -> RenderableType:
        match block:
            case Heading():
                return plain(block.text, "bold underline")
            case Finding():
                table = RichTable.grid(padding=(0, 1))
                table.add_row("!", plain(readable(block.text)), style="bold")
                return table
            case TextTable():
                return _table(block)
            case Map():
                return plain("\n".join(block.lines(min(self.size.width, 110) - 5)))
            case Chart():
                raise TypeError("A chart needs a ChartView.")
        return plain(readable(block))


def _table(block: TextTable[Any]) -> RichTable:
    table = RichTable(box=None, pad_edge=False, header_style="bold")
    for column in block.columns:
        justify: JustifyMethod = "right" if column.right else "left"
        table.add_column(
            plain(column.title), justify=justify, no_wrap=column.right, overflow="fold"
        )
    for row in block.rows:
        table.add_row(*map(plain, block.cells(row)))
    return table


class Listing(Vertical, Generic[Row]):
    """A table with as many of its columns as fit, and a few lines on the current row."""

    DEFAULT_CSS = "Listing > Static { height: 4; padding: 0 1; border-top: solid $primary; }"

    def __init__(
        self, empty: str, identify: Callable[[Row], object], room: int = _ROOM_FOR_TEXT
    ) -> None:
        """`identify` finds a row in a new report. Spare columns go until text has `room`."""
        super().__init__()
        self._identify, self._room = identify, room
        self.table: Table[Row] = Table([Column("", str)], empty=empty)
        self._columns: Sequence[Column[Row]] = ()
        self._shown: list[Column[Row]] = []
        self._about = Static()

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._about

    def show(self, columns: Sequence[Column[Row]], rows: Sequence[Row]) -> None:
        """The current row stays, and so does the user's order unless the columns change."""
        current = self.table.current
        self._columns = columns
        self._shown = _fitting(columns, self.app.size.width, self._room)
        self.table.set_rows(rows, self._shown)
        if current is not None:
            wanted = self._identify(current)
            indexes = (n for n, row in enumerate(self.table.rows) if self._identify(row) == wanted)
            self.table.move_to(next(indexes, self.table.cursor))
        if not rows:
            self.describe("")

    def describe(self, text: str) -> None:
        self._about.update(plain(readable(text)))

    def on_resize(self, event: events.Resize) -> None:
        if _fitting(self._columns, event.size.width, self._room) != self._shown:
            self.show(self._columns, self.table.rows)


def _fitting(columns: Sequence[Column[Row]], width: int, room: int) -> list[Column[Row]]:
    def needed(column: Column[Row]) -> int:
        return max(column.width or room, len(column.title) + 1) + 1

    kept = list(columns)
    while sum(map(needed, kept)) + 2 > width and any(column.spare for column in kept):
        kept.remove(max(kept, key=lambda column: column.spare))
    return kept
