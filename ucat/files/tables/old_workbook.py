"""An Excel 97-2003 workbook (.xls), through xlrd."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import xlrd
from xlrd.biffh import XLRDError
from xlrd.compdoc import CompDocError

from ucat.errors import UcatError
from ucat.files.tables.cell_formats import cell_text
from ucat.files.tables.worksheet import Placed, Worksheet, is_colour
from ucat.scripts import lowered, raised

_DAMAGE = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
_BOLD = 700


def worksheets(data: bytes, source: Path, *, as_shown: bool) -> Iterator[Worksheet]:
    with _reading(source):
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
            logfile=io.StringIO(),
        )
    for index in range(book.nsheets):
        with _reading(source):
            sheet = book.sheet_by_index(index)
        worksheet = Worksheet(sheet.name)
        if b"\x89PNG\r\n" in data or b"\xff\xd8\xff\xe0" in data:
            # xlrd doesn't say where pictures lie, so they go on row 0.
            worksheet.pictures[0] = [Placed(0, lambda: None)]
        worksheet.records = _rows(sheet, worksheet, source, as_shown)
        yield worksheet


@contextmanager
def _reading(source: Path) -> Iterator[None]:
    try:
        yield
    except (XLRDError, CompDocError, struct.error, RecursionError, *_DAMAGE):
        raise UcatError(
            f"{source}: this is an older Word file, a file with a password, or a damaged workbook. "
            "Save it as .docx or .xlsx, with no password."
        ) from None


def _rows(sheet: Any, worksheet: Worksheet, source: Path, as_shown: bool) -> Iterator[list[str]]:
    with _reading(source):
        for index in range(sheet.nrows):
            texts = []
            for column, cell in enumerate(sheet.row(index)):
                runs = sheet.rich_text_runlist_map.get((index, column))
                texts.append(_text(cell, runs, sheet.book, as_shown))
                if texts[-1] and as_shown and _stands_out(cell, sheet.book):
                    worksheet.emphasised.add((index + 1, column))
            yield texts


def _text(cell: Any, runs: list[tuple[int, int]] | None, book: Any, as_shown: bool) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    if isinstance(cell.value, str):
        return _with_scripts(cell.value, runs, book) if runs else cell.value
    style = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "General"
    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    return cell_text(value, style, as_shown=as_shown)


def _with_scripts(text: str, runs: list[tuple[int, int]], book: Any) -> str:
    written = text[: runs[0][0]]
    for (start, font), (end, _) in pairwise([*runs, (len(text), 0)]):
        shift = {1: raised, 2: lowered}.get(book.font_list[font].escapement, str)
        written += shift(text[start:end])
    return written


def _stands_out(cell: Any, book: Any) -> bool:
    style = book.xf_list[cell.xf_index]
    font = book.font_list[style.font_index]
    indexes = [font.colour_index]
    if style.background.fill_pattern:
        indexes.append(style.background.pattern_colour_index)
    colours = filter(None, map(book.colour_map.get, indexes))
    return font.weight >= _BOLD or any(is_colour(*colour) for colour in colours)
