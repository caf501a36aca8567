"""A table as a CSV, TSV or XLSX file, in which text stays text."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ucat.errors import UcatError
from ucat.files import disk
from ucat.files.bank.pictures import decoded, media_type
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
_CELLS = 50_000  # written to a CSV file at a time
_THUMBNAIL = 80  # pixels
# A spreadsheet would run this as a formula. Apostrophes in front count too, so that taking
# one off again gives back any text.
_FORMULA = re.compile(r"'*\s*(?![+-][0-9]+([.,][0-9]+)?\Z)[=+@-]")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Create or replace the file, in the format of its ending. None is an empty cell."""
    check_sheet_name(path)
    suffix, table = path.suffix.lower(), chain([header], rows)
    if suffix == ".xlsx":
        disk.write_private(path, [_workbook(path, table, in_memory=isinstance(rows, Sequence))])
    else:
        disk.write_private(path, _separated(table, _SEPARATORS[suffix], len(header)))


def check_sheet_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UcatError(f"{path}: end the name in .xlsx or .csv, to say which kind of file.")


def unguarded(cell: str) -> str:
    """A CSV cell without the apostrophe that `write_sheet` put in front of a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: str | PictureCell) -> str:
    if isinstance(cell, PictureCell):
        return cell.text
    text = safe(cell)
    return "'" + text if _FORMULA.match(text) else text


def _separated(table: Iterator[Sequence[Cell]], separator: str, width: int) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # without it, Excel garbles accents
    while rows := list(islice(table, _CELLS // max(width, 1) + 1)):
        # A long table repeats most of its cells, and few of them need a guard.
        texts = (cell for cell in set().union(*rows) if isinstance(cell, (str, PictureCell)))
        changed: dict[Cell, str] = {cell: new for cell in texts if (new := _guarded(cell)) != cell}
        if changed:
            rows = [list(map(changed.get, row, row)) for row in rows]
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=separator).writerows(rows)
        yield text.getvalue().encode()


def _workbook(path: Path, table: Iterator[Sequence[Cell]], *, in_memory: bool) -> bytes:
    """Rows that aren't `in_memory` may be a million, and wait in a temporary file."""
    from xlsxwriter import Workbook  # slow to load, and CSV needs none of it

    data = io.BytesIO()
    with Workbook(data, {"in_memory" if in_memory else "constant_memory": True}) as book:
        sheet, bold = book.add_worksheet("ucat"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        first = list(islice(table, 50))  # enough to set the widths by
        for column, sample in enumerate(islice(zip(*first, strict=False), _XLSX_COLUMNS)):
            width = max(12 if isinstance(c, PictureCell) else len(str(c)) for c in sample)
            sheet.set_column(column, column, min(width + 2, 50))
        for row, cells in enumerate(chain(first, table)):
            if row >= _XLSX_ROWS or len(cells) > _XLSX_COLUMNS:
                raise UcatError(f"{path}: this table is too large for Excel. Use a .csv name.")
            for column, cell in enumerate(cells):
                if cell is None or cell == "":
                    continue
                if isinstance(cell, str):
                    _write_text(sheet, row, column, safe(cell), None if row else bold)
                elif isinstance(cell, PictureCell):
                    _lay_picture(sheet, row, column, cell.data)
                else:
                    sheet.write_number(row, column, cell)
    return data.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: object) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup. It escapes the pieces of a rich text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)  # never a formula, a link or a number


def _lay_picture(sheet: Any, row: int, column: int, data: bytes) -> None:
    from xlsxwriter.image import Image

    held = io.BytesIO(data)
    if media_type(data) == "image/webp":  # which a workbook can't hold
        decoded(data).save(held := io.BytesIO(), "PNG")
    image = Image(held)
    scale = min(_THUMBNAIL / max(image.width, image.height), 1)
    # XlsxWriter sizes a picture by its dots per inch, which this undoes.
    scales = {"x_scale": scale * image.x_dpi / 96, "y_scale": scale * image.y_dpi / 96}
    sheet.insert_image(row, column, image, scales)
    sheet.set_row(row, _THUMBNAIL * 0.8)  # in points, with a margin
