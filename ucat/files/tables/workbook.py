"""An Excel workbook's cells, as the text that its author saw."""

import html
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from ucat.errors import UcatError
from ucat.files.archive import Package
from ucat.files.tables.cell_formats import cell_text
from ucat.files.tables.worksheet import NO_VALUE, Placed, Worksheet, is_colour
from ucat.scripts import lowered, raised

_SHIFTED = re.compile(
    rb'<vertAlign val="(super|sub)script" ?/>((?:<[^<>]*/>){0,20}</rPr><t[^<>]*>)([^<]*)'
)
# openpyxl reads these as empty cells. One of type "str" really gave an empty text.
_UNCALCULATED = re.compile(
    rb'<c (r="\w+")(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ANCHOR = re.compile(r"<(?:xdr:)?col>([0-9]{1,5})<.{0,200}?<(?:xdr:)?row>([0-9]{1,7})<", re.S)
_FIRST_ACCENT = 4  # a theme's earlier colours are its blacks and whites


def worksheets(package: Package, *, as_shown: bool) -> Iterator[Worksheet]:
    with _reading(package.source):
        data = _repacked(package.xml, as_shown)
        book = load_workbook(data, read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        worksheet = Worksheet(sheet.title, pictures=_pictures(sheet, package))
        worksheet.records = _rows(sheet, worksheet, package.source, as_shown)
        yield worksheet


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


def _repacked(members: dict[str, bytes], as_shown: bool) -> io.BytesIO:
    """Only the parts that passed the archive's limits, with superscripts written out."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, part in members.items():
            if as_shown and b"<f" in part:
                part = _UNCALCULATED.sub(rb'<c \1 t="e"><v>%s</v></c>' % NO_VALUE.encode(), part)
            archive.writestr(name, _SHIFTED.sub(_shifted_run, part))
    return data


def _shifted_run(found: re.Match[bytes]) -> bytes:
    shift = raised if found[1] == b"super" else lowered
    return found[2] + html.escape(shift(html.unescape(found[3].decode()))).encode()


def _pictures(sheet: Any, package: Package) -> dict[int, list[Placed]]:
    """By the cell that each one's top left corner is in. A read-only workbook doesn't load them."""
    pictures: dict[int, list[Placed]] = {}
    drawings = {link.target for link in package.links(sheet._worksheet_path).values()}
    for drawing in sorted(name for name in drawings if "drawings/" in name):
        links = package.links(drawing)
        for anchor in package.xml.get(drawing, b"").decode(errors="replace").split("CellAnchor"):
            cell = _ANCHOR.search(anchor)
            if not cell or not re.search("pic>|graphicFrame>", anchor):
                continue
            described = re.search(' descr="([^"]*)"', anchor)
            description = html.unescape(described[1]) if described else ""
            embedded = re.search(':embed="([^"]*)"', anchor)
            link = links.get(embedded[1]) if embedded else None
            read = partial(package.read, link.target if link else "")
            # Programs that write workbooks describe every picture so.
            placed = Placed(int(cell[1]), read, "" if description == "Picture" else description)
            pictures.setdefault(int(cell[2]) + 1, []).append(placed)
    return pictures


def _rows(sheet: Any, worksheet: Worksheet, source: Path, as_shown: bool) -> Iterator[list[str]]:
    stands_out = {0: False}  # by style
    with _reading(source):
        sheet.reset_dimensions()  # other programs state them wrongly
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield ["" if cell.value is None else _text(cell, as_shown) for cell in row]
            for column, cell in enumerate(row if as_shown else ()):
                if cell.value is None:
                    continue
                if cell._style_id not in stands_out:
                    stands_out[cell._style_id] = _stands_out(cell)
                if stands_out[cell._style_id]:
                    worksheet.emphasised.add((number, column))


def _text(cell: Any, as_shown: bool) -> str:
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "")
    return cell_text(cell.value, cell.number_format or "General", as_shown=as_shown)


def _stands_out(cell: Any) -> bool:
    fill = cell.fill.fgColor if getattr(cell.fill, "patternType", None) else None
    return bool(cell.font.b) or _is_colour(cell.font.color) or _is_colour(fill)


def _is_colour(colour: Any) -> bool:
    if colour is None:
        return False
    if colour.type == "theme":
        return bool(colour.theme >= _FIRST_ACCENT)
    return colour.type == "rgb" and is_colour(*bytes.fromhex(colour.rgb[-6:]))
