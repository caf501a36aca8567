"""A sortable table that draws only the rows in view, so that 100,000 rows open at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ucat.classroom.display.blocks import Column
from ucat.text import one_line

Row = TypeVar("Row")
_LONGEST_CELL = 500  # characters: no screen shows more, and tidying a long text takes time
_NARROWEST_SHARE = 6


class _Order(NamedTuple):
    column: int
    descending: bool


class Table(ScrollView, Generic[Row], can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"table--header", "table--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        Binding("s", "sort", "Sort"),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-10000000)", show=False),
        Binding("end", "move(10000000)", show=False),
    ]

    @dataclass
    class RowMessage(Message):
        table: "Table[Any]"
        row: Any

        @property
        def control(self) -> "Table[Any]":
            return self.table

    class Opened(RowMessage):
        """Enter, or a click on the current row."""

    class Moved(RowMessage):
        """The current row changed."""

    def __init__(
        self,
        columns: Sequence[Column[Row]],
        rows: Sequence[Row] = (),
        *,
        empty: str = "Nothing to show.",
        opens: bool = True,
        sorts: bool = True,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._columns, self._empty = columns, empty
        self._opens, self._sorts = opens, sorts
        self._order: _Order | None = None
        self.rows, self.cursor = list(rows), 0
        self._style = Style()
        self._drawn_widths: list[int] = []

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def on_mount(self) -> None:
        self.set_rows(self.rows)

    def set_rows(self, rows: Sequence[Row], columns: Sequence[Column[Row]] | None = None) -> None:
        """The user's order stays, unless the columns' titles change."""
        if columns:
            if [each.title for each in columns] != [each.title for each in self._columns]:
                self._order = None
            self._columns = columns
        self.rows = list(rows)
        if self._order:
            value = self._columns[self._order.column].value
            filled = [row for row in rows if value(row) is not None]
            filled.sort(key=lambda row: _sortable(value(row)), reverse=self._order.descending)
            self.rows = filled + [row for row in rows if value(row) is None]
        self.virtual_size = Size(1, len(self.rows) + 1)
        self.move_to(self.cursor)
        self.refresh()

    def move_to(self, index: int) -> None:
        self.refresh_line(self.cursor + 1)  # below the header
        self.cursor = max(0, min(index, len(self.rows) - 1))
        # Two lines: the header covers the top one.
        self.scroll_to_region(Region(0, self.cursor, 1, 2), animate=False, immediate=True)
        self.refresh_line(self.cursor + 1)
        if self.rows:
            self.post_message(self.Moved(self, self.current))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"open": self._opens, "sort": self._sorts}.get(action, True)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 2, 1))

    def action_open(self) -> None:
        if self.rows and self._opens:
            self.post_message(self.Opened(self, self.current))

    def action_sort(self) -> None:
        """Each press: this column downwards, then the next one with a title upwards."""
        if self._order and not self._order.descending:
            self._sort_by(self._order.column)
            return
        last = self._order.column if self._order else -1
        titled = [n for n, column in enumerate(self._columns) if column.title] or [0]
        self._sort_by(next((n for n in titled if n > last), titled[0]))

    def _sort_by(self, column: int) -> None:
        """Upwards, unless it is so already."""
        if not self._sorts:
            return
        is_ascending = self._order == _Order(column, descending=False)
        self._order = _Order(column, descending=is_ascending)
        self.cursor = 0
        self.set_rows(self.rows)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None:
            return
        if at.y == 0:
            self._click_header(at.x)
            return
        index = at.y - 1 + self.scroll_offset.y
        if index == self.cursor:
            self.action_open()
        elif index < len(self.rows):
            self.move_to(index)

    def _click_header(self, x: int) -> None:
        edge = 0
        for column, width in enumerate(self._widths()):
            edge += width + 1
            if x <= edge:
                self._sort_by(column)
                return

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works these out anew whenever it is asked.
        self._style, self._drawn_widths = self.rich_style, self._widths()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, style, mark = y - 1 + self.scroll_offset.y, self._style, " "
        if y == 0:
            style += self.get_component_rich_style("table--header")
            line = self._line([self._title(n) for n in range(len(self._columns))])
        elif index < len(self.rows):
            if index == self.cursor and self.has_focus:
                style, mark = style + self.get_component_rich_style("table--cursor"), "›"
            line = self._line([_cell(column, self.rows[index]) for column in self._columns])
        else:
            line = self._empty if y == 2 and not self.rows else ""
        return Strip([Segment(set_cell_size(mark + line, self.size.width), style)])

    def _title(self, column: int) -> str:
        title = self._columns[column].title
        if self._order is None or self._order.column != column:
            return title
        return ("↓" if self._order.descending else "↑") + title

    def _widths(self) -> list[int]:
        arrow = 1 if self._sorts else 0
        fixed = [
            max(column.width, len(column.title) + arrow) if column.width else 0
            for column in self._columns
        ]
        gaps = len(fixed) + 1
        left_over = self.scrollable_content_region.width - sum(fixed) - gaps
        return [width or max(left_over // fixed.count(0), _NARROWEST_SHARE) for width in fixed]

    def _line(self, cells: list[str]) -> str:
        fitted = []
        for column, width, cell in zip(self._columns, self._drawn_widths, cells, strict=True):
            gap = " " * (width - cell_len(cell))
            if cell_len(cell) > width:
                fitted.append(set_cell_size(cell, width - 1) + "…")
            else:
                fitted.append(gap + cell if column.right else cell + gap)
        return " ".join(fitted)


def _cell(column: Column[Row], row: Row) -> str:
    return one_line(column.cell(row)[:_LONGEST_CELL])


def _sortable(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value
