"""A report's blocks and tables as widgets."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from rich.console import Group, RenderableType
from rich.table import Table as RichTable
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from ucat.classroom.display.blocks import Block, Field, Finding, Heading, Map, TextTable
from ucat.classroom.display.charts import Chart
from ucat.tui.widgets.dialogs import plain
from ucat.tui.widgets.table import Column, Table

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
            parts += [""] * bool(before and not together) + [self._set_out(block)]
        self._text.update(Group(*parts))

    def _set_out(self, block: Block) -> RenderableType:
        match block:
            case Heading():
                return plain(block.text, "bold underline")
            case Finding():
                table = RichTable.grid(padding=(0, 1))
                table.add_row("!", plain(block.text), style="bold")
                return table
            case TextTable():
                return _table(block)
            case Map():
                return plain("\n".join(block.lines(min(self.size.width, 110) - 5)))
            case Chart():
                raise TypeError("A picture takes a Chart.")
        return plain(block)


def _table(grid: TextTable) -> RichTable:
    table = RichTable(box=None, pad_edge=False, header_style="bold")
    for title, right in zip(grid.titles, grid.right, strict=True):
        table.add_column(
            plain(title), justify="right" if right else "left", no_wrap=right, overflow="fold"
        )
    for row in grid.rows:
        table.add_row(*map(plain, row))
    return table


class Listing(Vertical, Generic[Row]):
    """A table with as many of its columns as fit, and a few lines on the current row."""

    DEFAULT_CSS = "Listing > Static { height: 4; padding: 0 1; border-top: solid $primary; }"

    def __init__(
        self, empty: str, key: Callable[[Row], object], room: int = _ROOM_FOR_TEXT
    ) -> None:
        """`key` tells a row in a new report. Spare columns give way until text has `room`."""
        super().__init__()
        self._key, self._room = key, room
        self.table: Table[Row] = Table([Column("", str)], empty=empty)
        self._fields: Sequence[Field[Row]] = ()
        self._shown: list[Field[Row]] = []
        self._about = Static()

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._about

    def show(self, fields: Sequence[Field[Row]], rows: Sequence[Row]) -> None:
        """The current row stays, and so does the user's order unless the columns change."""
        current = self.table.current
        self._fields, shown = fields, _fitting(fields, self.app.size.width, self._room)
        same = [field.title for field in shown] == [field.title for field in self._shown]
        self._shown = shown
        columns = [Column(f.title, f.value, f.width, f.text, f.right) for f in shown]
        self.table.set_rows(rows, None if same else columns)
        if current is not None:
            wanted = self._key(current)
            places = (n for n, row in enumerate(self.table.rows) if self._key(row) == wanted)
            self.table.move_to(next(places, self.table.cursor))
        if not rows:
            self.describe("")

    def describe(self, text: str) -> None:
        self._about.update(plain(text))

    def on_resize(self, event: events.Resize) -> None:
        if _fitting(self._fields, event.size.width, self._room) != self._shown:
            self.show(self._fields, self.table.rows)


def _fitting(fields: Sequence[Field[Row]], width: int, room: int) -> list[Field[Row]]:
    def needed(field: Field[Row]) -> int:
        return max(field.width or room, len(field.title) + 1) + 1

    kept = list(fields)
    while sum(map(needed, kept)) + 2 > width and any(field.spare for field in kept):
        kept.remove(max(kept, key=lambda field: field.spare))
    return kept
