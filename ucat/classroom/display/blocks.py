"""What a report is made of, apart from how a screen, a pipe or a page sets it out."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ucat.classroom.display.charts import Chart
from ucat.formulas import readable

Row = TypeVar("Row")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Column(Generic[Row]):
    """A column of a table, whether on a screen, in a pipe or on a page."""

    title: str
    value: Callable[[Row], Any]  # what it sorts by; None is blank, and sorts last
    _: KW_ONLY
    width: int = 0  # on a screen; 0 shares what the other columns leave
    text: Callable[[Row], str] | None = None  # what it shows, if not the value
    right: bool = False
    spare: int = 0  # a narrow screen leaves out the highest first, and never 0
    # For a long table: what each of its rows shows, in their first order, worked out together.
    texts: Sequence[str] | None = None

    def cells(self, rows: Sequence[Row]) -> Sequence[str]:
        """With their formulas still as LaTeX."""
        return list(map(self.with_latex, rows)) if self.texts is None else self.texts

    def is_blank(self, rows: Sequence[Row]) -> bool:
        if self.texts is not None:
            return not any(self.texts)
        return all(self.value(row) is None for row in rows)

    def cell(self, row: Row) -> str:
        return readable(self.with_latex(row))

    def with_latex(self, row: Row) -> str:
        """The cell for a page, which typesets its formulas."""
        if self.text:
            return self.text(row)
        value = self.value(row)
        return "" if value is None else str(value)


def number_column(
    title: str,
    value: Callable[[Row], Value | None],
    text: Callable[[Value], str] = str,
    *,
    width: int = 1,
    spare: int = 0,
    order: Callable[[Value], Any] = lambda value: value,
) -> Column[Row]:
    """A right-aligned column, at least as wide as its title, and blank where `value` is None."""

    def sort_value(row: Row) -> Any:
        found = value(row)
        return None if found is None else order(found)

    def cell(row: Row) -> str:
        found = value(row)
        return "" if found is None else text(found)

    return Column(title, sort_value, text=cell, width=width, right=True, spare=spare)


def text_column(
    title: str, text: Callable[[Row], str], *, width: int = 0, spare: int = 0
) -> Column[Row]:
    return Column(title, lambda row: text(row) or None, width=width, spare=spare)


def filled(columns: Iterable[Column[Row]], rows: Sequence[Row]) -> list[Column[Row]]:
    """Without the columns that no row has a value for."""
    if not rows:
        return list(columns)
    return [column for column in columns if not column.is_blank(rows)]


@dataclass(frozen=True)
class Heading:
    text: str
    major: bool = False  # starts a part of the report


@dataclass(frozen=True)
class Finding:
    """Something for the supervisor to look into."""

    text: str


@dataclass(frozen=True)
class TextTable(Generic[Row]):
    """A table to be read from top to bottom, where nothing sorts or opens."""

    columns: Sequence[Column[Row]]
    rows: Sequence[Row]

    def cells(self, row: Row) -> list[str]:
        return [column.cell(row) for column in self.columns]


def filled_table(columns: Iterable[Column[Row]], rows: Sequence[Row]) -> TextTable[Row]:
    return TextTable(filled(columns, rows), rows)


class MapRow(NamedTuple):
    students: int
    label: str  # the stretch of the scale
    questions: int


@dataclass(frozen=True)
class Map:
    """Bars of students to the left of the scale, and of questions to its right."""

    scale_title: str
    rows: Sequence[MapRow]

    def lines(self, width: int) -> list[str]:
        """As text. Each side is scaled to its own longest bar."""
        middle = max(len(self.scale_title), *(len(row.label) for row in self.rows)) + 2
        side = max((width - middle) // 2 - 1, 12)
        most_students = max(row.students for row in self.rows)
        most_questions = max(row.questions for row in self.rows)

        def length(number: int, most: int) -> int:
            room = side - len(f"{most:,}") - 1
            return math.ceil(number * room / most)

        lines = [f"{'Students':>{side}} {self.scale_title:^{middle}} Questions"]
        for row in self.rows:
            left = right = ""
            if row.students:
                left = f"{row.students:,} {'▇' * length(row.students, most_students)}"
            if row.questions:
                right = f"{'▒' * length(row.questions, most_questions)} {row.questions:,}"
            lines.append(f"{left:>{side}}│{row.label:^{middle}}│{right}")
        return lines


Block = str | Heading | Finding | TextTable[Any] | Map | Chart
