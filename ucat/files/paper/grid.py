"""A sheet of results with a row a student, and what each of its columns holds."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ucat.files.paper.meaning import Holds
from ucat.files.questions.harvest import Remark
from ucat.files.tables.headers import column_letters, row_address
from ucat.files.tables.reader import MAX_CELLS, Row
from ucat.records import Question
from ucat.text import shorten

SAMPLE = 200  # rows that are looked at to guess what a column is
_NUMBER = re.compile(r"-?(?:[0-9]{1,9}(?:[.,][0-9]{1,20})?|[.,][0-9]{1,20})")
IN_WORDS = {
    Holds.NAME: "names",
    Holds.FIRST_NAME: "first names",
    Holds.LAST_NAME: "last names",
    Holds.ID: "students' IDs",
    Holds.EMAIL: "emails",
    Holds.CLASS: "classes",
    Holds.TIME: "dates or times",
    Holds.TOTAL: "totals, to check ours by",
    Holds.NOTHING: "nothing of use",
}


class Misfit(Exception):
    """The sheet doesn't fit the bank."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row
        self.message = message


class Use(NamedTuple):
    holds: Holds
    question: Question | None = None
    out_of: float = 0  # where the heading says so, as in "Q. 1 /2.50"

    @property
    def in_words(self) -> str:
        if not self.question:
            return IN_WORDS[self.holds]
        of = "" if self.holds is Holds.ANSWER else f"its {self.holds} for "
        return f"{of}question {self.question.id}"


@dataclass(kw_only=True)
class Grid:
    sheet: str  # empty where the file has only one
    header: Row  # it has no cells if the sheet has no headings
    rows: list[Row]
    # Where each row was a column of the sheet: the row of the sheet that each column was.
    turned: tuple[int, ...] = ()
    regrouped: bool = False  # from a row for each answer
    spelt_out: bool = False  # the tool that wrote it gives each option's text
    marks_from: int | None = None  # the first column of those that one cell was split into
    notes: list[str] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in [self.header, *self.rows])

    def sample(self, column: int) -> list[str]:
        return [cell for row in self.rows[:SAMPLE] if (cell := row.cell(column))]

    def where(self, row: Row) -> str:
        if not self.turned:
            return row_address(self.sheet, row.number)
        sheet = f"sheet '{shorten(self.sheet)}' " if self.sheet else ""
        return f"{sheet}column {column_letters(row.number - 1)}"

    def column_name(self, column: int) -> str:
        heading = self.header.cell(column)
        return f"'{shorten(heading)}'" if heading else f"column {column_letters(column)}"


def require_room(header: Row, *, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise Misfit(header.number, f"over the limit of {MAX_CELLS:,} cells. Split the sheet.")


def mostly(test: Callable[[str], object], cells: list[str]) -> bool:
    """There are some, and at least half of them pass."""
    return bool(cells) and 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None
