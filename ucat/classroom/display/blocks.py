"""What a report is made of, apart from how a screen, a pipe or a page sets it out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ucat.classroom.display.charts import Chart

Row = TypeVar("Row")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Heading:
    text: str
    major: bool = False  # starts a part of the report


@dataclass(frozen=True)
class Finding:
    """Something for the supervisor to look into."""

    text: str


@dataclass(frozen=True)
class TextTable:
    titles: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: Sequence[bool]  # which columns hold figures


@dataclass(frozen=True)
class Map:
    """Bars to the left and to the right of a scale."""

    titles: tuple[str, str, str]
    rows: Sequence[tuple[int, str, int]]

    def lines(self, width: int) -> list[str]:
        """As text. Each side is scaled to its own longest bar."""
        middle = max(len(label) for label in [self.titles[1], *(row[1] for row in self.rows)]) + 2
        side = max((width - middle) // 2 - 1, 12)
        most = [max(counts) or 1 for counts in list(zip(*self.rows, strict=True))[::2]]

        def bar(number: int, longest: int, block: str) -> str:
            return block * -(-number * (side - len(f"{longest:,}") - 1) // longest)

        lines = [f"{self.titles[0]:>{side}} {self.titles[1]:^{middle}} {self.titles[2]}"]
        for left, label, right in self.rows:
            students = f"{left:,} {bar(left, most[0], '▇')}" * bool(left)
            questions = f"{bar(right, most[1], '▒')} {right:,}" * bool(right)
            lines.append(f"{students:>{side}}│{label:^{middle}}│{questions}")
        return lines


Block = str | Heading | Finding | TextTable | Map | Chart


@dataclass(frozen=True)
class Field(Generic[Row]):
    """A column of a table."""

    title: str
    value: Callable[[Row], Any]  # what it sorts by; None is blank
    text: Callable[[Row], str]
    width: int = 0  # enough for its cells on a screen; 0 for text of any length
    right: bool = False
    spare: int = 0  # a narrow screen leaves out the highest first, and never 0


def number_column(
    title: str,
    value: Callable[[Row], Value | None],
    text: Callable[[Value], str],
    width: int = 1,
    spare: int = 0,
    order: Callable[[Value], Any] = lambda value: value,
) -> Field[Row]:
    """A right-aligned column that is blank where `value` gives None."""
    return Field(
        title,
        lambda row: None if (found := value(row)) is None else order(found),
        lambda row: "" if (found := value(row)) is None else text(found),
        width,
        True,
        spare,
    )


def text_column(
    title: str, text: Callable[[Row], str], width: int = 0, spare: int = 0
) -> Field[Row]:
    return Field(title, lambda row: text(row) or None, text, width, False, spare)


def filled(fields: Iterable[Field[Row]], rows: Sequence[Row]) -> list[Field[Row]]:
    """Without the columns that no row has a value for."""
    return [f for f in fields if not rows or any(f.value(row) is not None for row in rows)]


def grid(fields: Iterable[Field[Row]], rows: Sequence[Row]) -> TextTable:
    fields = filled(fields, rows)
    cells = [[field.text(row) for field in fields] for row in rows]
    return TextTable([field.title for field in fields], cells, [field.right for field in fields])
