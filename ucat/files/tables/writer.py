"""A table as a CSV, TSV or XLSX file, in which text stays text."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from math import ceil
from pathlib import Path
from typing import NamedTuple

from ucat.errors import UcatError
from ucat.files import disk
from ucat.text import safe


class PictureCell(NamedTuple):
    """A picture lies on its cell in a workbook, and is written out as text in a CSV file."""

    data: bytes
    text: str


Cell = str | int | float | PictureCell | None

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = (".xlsx", *_SEPARATORS)
_XLSX_ROWS = 1_048_576
_XLSX_COLUMNS = 16_384
_THUMBNAIL = 80  # pixels
# A spreadsheet would run this as a formula. Apostrophes in front count too, so that taking
# one off again gives back any text.
_FORMULA = re.compile(r"'*\s*(?![+-][0-9]+([.,][0-9]+)?\Z)[=+@-]")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Create or replace the file, in the format of its ending. None is an empty cell."""
    check_sheet_name(path)
    suffix, table = path.suffix.lower(), chain([header], rows)
    if suffix == ".xlsx":
        disk.write(path, [_workbook(path, table)])
    else:
        disk.write(path, _separated(table, _SEPARATORS[suffix]))


def check_sheet_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UcatError(f"{path}: end the name in .xlsx or .csv, to say which kind of file.")


def unguarded(cell: str) -> str:
    """A CSV cell without the apostrophe that `write_sheet` put in front of a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return _guarded_text(cell)
    return cell.text if isinstance(cell, PictureCell) else cell


@lru_cache(maxsize=2**14)  # a long table repeats most of its texts
def _guarded_text(cell: str) -> str:
    text = safe(cell)
    return "'" + text if _FORMULA.match(text) else text


def _separated(table: Iterator[Sequence[Cell]], separator: str) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # without it, Excel garbles accents
    while rows := list(islice(table, 200)):
        text = io.StringIO(newline="")
        # A matrix is nearly all empty cells, which need no guard.
        guarded = ([cell and _guarded(cell) for cell in row] for row in rows)
        csv.writer(text, delimiter=separator).writerows(guarded)
        yield text.getvalue().encode()


def _workbook(path: Path, table: Iterator[Sequence[Cell]]) -> bytes:
    # openpyxl is slow to load, and CSV needs none of it.
    from openpyxl import Workbook
    from openpyxl.cell import Cell as ExcelCell
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.drawing.image import Image
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, data = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("ucat")
    sheet.freeze_panes = "A2"

    def text_cell(text: str, *, bold: bool) -> ExcelCell | str:
        text = safe(text)
        # openpyxl takes a leading = for a formula, and #N/A for an error. A cell is slow to make.
        if not bold and not text.startswith(("=", "#")):
            return text
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        if bold:
            cell.font = Font(bold=True)
        return cell

    def written(cell: Cell, row: int, column: int) -> ExcelCell | str | float | None:
        if isinstance(cell, str):
            return text_cell(cell, bold=row == 1)
        if not isinstance(cell, PictureCell):
            return cell
        image = Image(io.BytesIO(cell.data))
        scale = min(_THUMBNAIL / max(image.width, image.height), 1)
        image.width, image.height = ceil(image.width * scale), ceil(image.height * scale)
        sheet.add_image(image, f"{get_column_letter(column)}{row}")
        sheet.row_dimensions[row].height = _THUMBNAIL * 0.8  # in points, with a margin
        return None

    first = list(islice(table, 50))  # enough to set the widths by
    for column, cells in enumerate(islice(zip(*first, strict=False), _XLSX_COLUMNS), 1):
        width = max(12 if isinstance(c, PictureCell) else len(str(c)) for c in cells)
        sheet.column_dimensions[get_column_letter(column)].width = min(width + 2, 50)
    try:
        for number, row in enumerate(chain(first, table)):
            if number >= _XLSX_ROWS or len(row) > _XLSX_COLUMNS:
                raise UcatError(f"{path}: this table is too large for Excel. Use a .csv name.")
            sheet.append([cell and written(cell, number + 1, n) for n, cell in enumerate(row, 1)])
    finally:
        book.save(data)  # also removes openpyxl's temporary file
    return data.getvalue()
