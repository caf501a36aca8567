"""An Excel workbook's cells, as the text that its author saw."""

import html
import io
import posixpath
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import load_workbook

from ucat.errors import UcatError
from ucat.scripts import lowered, raised

_MAX_ELEMENTS = 6_000_000  # a cell takes two or three
_SHIFTED = re.compile(
    rb'<vertAlign val="(super|sub)script" ?/>((?:<[^<>]*/>){0,20}</rPr><t[^<>]*>)([^<]*)'
)
_DRAWING = re.compile(rb'Target="[^"<>]{0,200}drawings/([^"/<>]+\.xml)"')
_ANCHOR_ROW = re.compile(rb"<(?:xdr:)?row>([0-9]{1,7})<")
_CURRENCY = re.compile(r"[$£€¥₹₽₺]")
_MONTHS = "January February March April May June July August September October November December"


class Worksheet(NamedTuple):
    name: str
    records: Iterator[list[str]]  # every row from the first, empty ones too
    pictured: frozenset[int]  # the numbers of the rows with a picture


def worksheets(members: dict[str, bytes], source: Path) -> Iterator[Worksheet]:
    # openpyxl would take minutes over this many.
    if sum(part.count(b"<") - part.count(b"</") for part in members.values()) > _MAX_ELEMENTS:
        raise UcatError(f"{source}: this workbook is over the limit of size. Save it as .csv.")
    with _reading(source):
        book = load_workbook(_repacked(members), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        yield Worksheet(
            name=sheet.title, records=_rows(sheet, source), pictured=_pictured(sheet, members)
        )


@contextmanager
def _reading(source: Path) -> Iterator[None]:
    """openpyxl has no error of its own for a damaged file, and warns of features that it skips."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        OSError,
        SyntaxError,
        TypeError,
        ValueError,
    ):
        raise UcatError(f"{source}: this workbook is damaged. Save it again as .xlsx.") from None


def _repacked(members: dict[str, bytes]) -> io.BytesIO:
    """Only the parts that passed the archive's limits, with superscripts written out."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, part in members.items():
            archive.writestr(name, _SHIFTED.sub(_shifted_run, part))
    return data


def _shifted_run(found: re.Match[bytes]) -> bytes:
    shift = raised if found[1] == b"super" else lowered
    return found[2] + html.escape(shift(html.unescape(found[3].decode()))).encode()


def _pictured(sheet: Any, members: dict[str, bytes]) -> frozenset[int]:
    folder, name = posixpath.split(sheet._worksheet_path)
    drawings = set(_DRAWING.findall(members.get(f"{folder}/_rels/{name}.rels", b"")))
    parts = (members.get(f"xl/drawings/{each.decode('latin-1')}", b"") for each in drawings)
    anchors = (anchor for part in parts for anchor in part.split(b"CellAnchor"))
    tops = (_ANCHOR_ROW.search(anchor) for anchor in anchors if b"pic>" in anchor)
    return frozenset(int(top[1]) + 1 for top in tops if top)


def _rows(sheet: Any, source: Path) -> Iterator[list[str]]:
    with _reading(source):
        sheet.reset_dimensions()  # other programs state them wrongly
        for row in sheet.iter_rows():
            yield ["" if cell.value is None else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    if isinstance(value, bool):
        return str(value).upper()
    style = (cell.number_format or "").partition(";")[0]
    if isinstance(value, date | time | timedelta):
        return _moment(value, re.sub(r"\[[^]]{0,20}\]|[\\\"]", "", style.lower()))
    return _number(value, style)


def _number(value: float, style: str) -> str:
    """With the signs that its format adds, but never rounded."""
    if style == "General":
        return str(value) if isinstance(value, int) else _digits(value)
    if "?/" in style:
        return _fraction(value, mixed=style.startswith(("# ", "0 ")))
    if "%" in style:
        return _padded(value * 100, style) + "%"
    currency = _CURRENCY.search(style.replace("[$", "["))
    if not currency:
        return _padded(value, style)
    if re.search("[0#]", style[: currency.start()]):
        return f"{_padded(value, style)} {currency[0]}"
    return _minus(value) + currency[0] + _padded(abs(value), style)


def _minus(value: float) -> str:
    return "-" if value < 0 else ""


def _digits(value: float) -> str:
    """Excel's 15 digits, which hide the error in 0.1 + 0.2."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text


def _padded(value: float, style: str) -> str:
    """With the format's trailing zeros, as in 2.50, unless that would round it."""
    decimals = re.search(r"\.(0{1,15})", style)
    shown = f"{value:.{len(decimals[1])}f}" if decimals else ""
    return shown if shown and float(shown) == float(_digits(value)) else _digits(value)


def _fraction(value: float, mixed: bool) -> str:
    exact = Fraction(abs(value)).limit_denominator(1000)
    whole, rest = divmod(exact, 1)
    return _minus(value) + (f"{whole} {rest}" if mixed and whole and rest else str(exact))


def _moment(value: date | time | timedelta, style: str) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if isinstance(value, time):
        return f"{value.hour}:{value.minute:02}" + (f":{value.second:02}" if value.second else "")
    month = _MONTHS.split()[value.month - 1]
    if "y" not in style and "mmm" in style:
        return f"{value.day}-{month[:3]}"  # what Excel makes of 1/2, in CSV too
    if parts := re.fullmatch(r"([dm])\1?([-/.])[dm]{1,2}", style):
        # Google Sheets keeps the order that was typed.
        if parts[1] == "d":
            return f"{value.day}{parts[2]}{value.month}"
        return f"{value.month}{parts[2]}{value.day}"
    if "d" not in style and "y" in style:
        return f"{month} {value.year}" if "yyyy" in style else f"{month[:3]}-{value.year % 100:02}"
    if isinstance(value, datetime) and value.time() != time():
        return value.isoformat(" ", "minutes")
    return value.isoformat()[: len("2026-01-31")]
