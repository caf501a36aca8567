"""CSV, TSV, XLSX, XLS and ODS files, as people save them, as rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files import storage
from ucat.files.archive import ZIP_START, Package, has_too_many_elements
from ucat.files.decoding import decode
from ucat.files.tables.worksheet import Placed, Worksheet
from ucat.files.tables.writer import unguarded
from ucat.text import tidy

MAX_ROWS = 1_048_576
MAX_CELLS = 20_000_000
_SEPARATORS = "\t;|,"  # commas are common in texts and numbers too, so they lose a tie
_DECLARED = re.compile(r'"?sep=([\t;|,])"? *(?:\r\n|\r|\n)', re.I)
_SAMPLE = 50_000
OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
_MAX_CELL = 2**23  # characters: enough for a picture that is written out in one
_UNREADABLE = {
    b"%PDF": "a PDF",
    b"{\\rtf": "a rich text document",
}
_ADVICE = "Save a table as .xlsx or .csv, and a document as .docx or plain text."


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]  # tidied; the last is never empty

    def cell(self, column: int | None) -> str:
        """Empty past the row's end, and for a column that the sheet lacks."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for CSV and TSV
    rows: list[Row]  # title rows and the header among them, but no empty ones
    separator: str = ""  # empty for a workbook
    # By the number of the row that each lies on, or under 0 where that isn't known.
    pictures: dict[int, list[Placed]] = field(default_factory=dict)
    emphasised: set[tuple[int, int]] = field(default_factory=set)  # bold or coloured cells


def read_sheets(path: Path) -> list[Sheet]:
    """Every sheet of a file, whatever it is named. CSV and TSV give one."""
    data = storage.read(path)
    if data.startswith(ZIP_START):
        return workbook_sheets(Package(data, path))
    if data.startswith(OLD_OFFICE_START):
        return old_workbook_sheets(data, path)
    return [text_sheet(plain_text(data, path), path)]


def plain_text(data: bytes, source: Path) -> str:
    """Decoded, or refused with the name of the kind of document that it is."""
    for start, kind in _UNREADABLE.items():
        if data.startswith(start):
            raise UcatError(f"{source}: this is {kind}. {_ADVICE}")
    return decode(data, source)[0].lstrip("\ufeff")


def workbook_sheets(
    package: Package, most: int = MAX_ROWS, *, as_shown: bool = False
) -> list[Sheet]:
    """`most` is the limit on rows that hold something.

    With `as_shown`, cells read 12,000 and 7 cm, where a program wants 12000 and 7.
    """
    from ucat.files.tables import opendocument, workbook  # openpyxl is slow to load

    source = package.source
    if has_too_many_elements(package.xml.values()):
        raise UcatError(f"{source}: this workbook is over the limit of size. Save it as .csv.")
    if is_workbook(package.xml):
        return _sheets(workbook.worksheets(package, as_shown=as_shown), source, most)
    if is_opendocument_sheet(package):
        return _sheets(opendocument.worksheets(package, as_shown=as_shown), source, most)
    raise UcatError(f"{source}: this isn't an Excel or LibreOffice workbook. {_ADVICE}")


def old_workbook_sheets(
    data: bytes, source: Path, most: int = MAX_ROWS, *, as_shown: bool = False
) -> list[Sheet]:
    from ucat.files.tables.old_workbook import worksheets  # few runs need xlrd

    return _sheets(worksheets(data, source, as_shown=as_shown), source, most)


def _sheets(worksheets: Iterable[Worksheet], source: Path, most: int) -> list[Sheet]:
    tally = _Tally(source, most)
    return [
        Sheet(
            each.name, tally.rows(each.records), pictures=each.pictures, emphasised=each.emphasised
        )
        for each in worksheets
    ]


def is_opendocument_sheet(package: Package) -> bool:
    return b":spreadsheet>" in package.xml.get("content.xml", b"")


def full_rows(members: dict[str, bytes]) -> int:
    """A workbook's rows of three cells or more, less a header a sheet, counted without parsing."""
    total = 0
    for part in members.values():
        ends = (end.start() for end in islice(re.finditer(b"</row>", part), MAX_ROWS))
        rows = sum(part.count(b"</c>", *row) > 2 for row in pairwise(chain([0], ends)))
        total += max(rows - 1, 0)
    return total


def is_workbook(members: Iterable[str]) -> bool:
    return any(name.lower().startswith("xl/workbook") for name in members)


def text_sheet(text: str, source: Path, most: int = MAX_ROWS) -> Sheet:
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _longest_run(text[:_SAMPLE], each))
    tally = _Tally(source, most)
    tally.require_room(text.count(separator))
    return Sheet(name="", rows=tally.rows(_records(text, separator, source)), separator=separator)


def _longest_run(sample: str, separator: str) -> int:
    """The most lines in a row that it splits. A wrong one fails at least on the header."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    best = run = line = 0
    with suppress(csv.Error):
        for cells in reader:
            if "".join(cells).strip(_SEPARATORS + " "):
                if len(cells) > 1:
                    run += reader.line_num - line
                else:
                    run = 0
            best = max(best, run)
            line = reader.line_num
    return best


def _records(text: str, separator: str, source: Path) -> Iterator[list[str]]:
    held: list[str] = []  # the lines of the record that is being read

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            held.append(line)
            yield line

    number = 1
    csv.field_size_limit(_MAX_CELL)
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(held) > 1:
                # Only a cell that is properly quoted may span lines, or it would swallow rows.
                snug = (re.sub(r'" +', '"', line) for line in held)
                next(csv.reader(snug, delimiter=separator, skipinitialspace=True, strict=True))
            held.clear()
            number += 1
            yield [unguarded(cell) for cell in cells]
    except csv.Error:
        message = (
            'a cell starts with a quotation mark (") that is never closed, or is far too long.'
        )
        raise FaultyFile(source, [Fault(number, f"{message} Mend this row.")]) from None


class _Tally:
    """Keeps the rows of all of a file's sheets within the limits."""

    def __init__(self, source: Path, most: int) -> None:
        self._source, self._most = source, most
        self._rows = self._cells = self._characters = 0

    def require_room(self, cells: int) -> None:
        if cells > MAX_CELLS:
            raise UcatError(f"{self._source}: over the limit of {MAX_CELLS:,} cells. Split it.")

    def rows(self, records: Iterable[list[str]]) -> list[Row]:
        rows = []
        for number, record in enumerate(records, 1):
            self._cells += len(record) + 1
            self.require_room(self._cells)
            # A workbook stores a text once, however many cells hold it.
            self._characters += sum(map(len, record))
            if self._characters > storage.MAX_BYTES:
                raise UcatError(f"{self._source}: over the limit of 256 MB of text. Split it.")
            # Most cells are a bare word or number, with nothing to tidy.
            cells = [
                cell if not cell or (cell.isalnum() and cell.isascii()) else tidy(cell)
                for cell in record
            ]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(number, cells))
                self._rows += 1
            if self._rows > self._most or number > MAX_ROWS:
                most = MAX_ROWS if number > MAX_ROWS else self._most
                raise UcatError(f"{self._source}: over the limit of {most:,} rows. Split it.")
        return rows
