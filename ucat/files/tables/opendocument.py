"""A LibreOffice workbook (.ods), whose XML holds each cell's text as it was shown.

Neither library for it serves. python-calamine 0.12 gives values, so 7% reads 0.07 and 3:30 PM
reads 15:30. odfdo 3.27 keeps those texts, but reads x² as x2, and holds the whole file as a tree:
a process that read 140,000 cells took 179 MB with it and 69 MB with this stream, in like time.
"""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from ucat.errors import UcatError
from ucat.files.archive import Package
from ucat.files.tables.worksheet import NO_VALUE, Placed, Worksheet, is_colour
from ucat.scripts import lowered, raised

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style")
)
_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_LINK = "{http://www.w3.org/1999/xlink}href"
_MAX_COLUMNS = 16_384
_SPELT_OUT = re.compile(r"[^\W\d]{3}.* \d{4}")  # as 8 May 1945 is


def worksheets(package: Package, *, as_shown: bool) -> Iterator[Worksheet]:
    reader = _Reader(package, as_shown)
    for event, element in reader.events:
        if event == "start" and element.tag == _TABLE + "table":
            worksheet = Worksheet(element.get(_TABLE + "name", ""))
            worksheet.records = reader.rows(worksheet)
            yield worksheet
        elif event == "end" and element.tag == _STYLE + "style":
            reader.learn(element)


def _events(content: bytes, source: Path) -> Iterator[tuple[str, Element]]:
    try:
        yield from iterparse(io.BytesIO(content), ("start", "end"))
    except (ParseError, DefusedXmlException, LookupError, ValueError):
        raise UcatError(f"{source}: this workbook is damaged. Save it again.") from None


class _Reader:
    def __init__(self, package: Package, as_shown: bool) -> None:
        self.events = _events(package.xml["content.xml"], package.source)
        self._package, self._as_shown = package, as_shown
        self._positions: dict[str | None, str] = {}  # of text, as in "super 58%", by style
        self._emphatic: set[str | None] = set()

    def learn(self, style: Element) -> None:
        settings = {name: value for part in style for name, value in part.attrib.items()}
        name = style.get(_STYLE + "name")
        self._positions[name] = settings.get(_STYLE + "text-position", "0")
        colours = (settings.get(_FO + each, "") for each in ("color", "background-color"))
        if settings.get(_FO + "font-weight") == "bold" or any(map(_is_colour, colours)):
            self._emphatic.add(name)

    def rows(self, worksheet: Worksheet) -> Iterator[list[str]]:
        number, empty = 1, 0
        for event, element in self.events:
            if event == "start":
                continue
            if element.tag == _TABLE + "table":
                return
            if element.tag == _TABLE + "shapes" and element.find(".//{*}image") is not None:
                worksheet.pictures[0] = [Placed(0, lambda: None)]  # on the page, and on no row
            if element.tag == _TABLE + "table-row":
                cells = self._cells(element, number, worksheet)
                times = _times(element, _TABLE + "number-rows-repeated")
                number += times
                empty += times
                if cells:  # the last empty row is repeated a million times
                    yield from repeat([], empty - times)
                    yield from repeat(cells, times)
                    empty = 0
                element.clear()

    def _cells(self, row: Element, number: int, worksheet: Worksheet) -> list[str]:
        cells: list[str] = []
        column = 0
        for cell in row:
            times = _times(cell, _TABLE + "number-columns-repeated")
            if text := self._text(cell):
                if column + times > _MAX_COLUMNS:
                    limit = f"{_MAX_COLUMNS:,} columns"
                    raise UcatError(f"{self._package.source}: over the limit of {limit}.")
                cells += [""] * (column - len(cells)) + [text] * times
                if cell.get(_TABLE + "style-name") in self._emphatic:
                    worksheet.emphasised.update((number, n) for n in range(column, len(cells)))
            for frame in (part for part in cell if part.tag.endswith("}frame")):
                image = frame.find("{*}image")
                read = partial(self._package.read, "" if image is None else image.get(_LINK, ""))
                placed = Placed(column, read, frame.findtext("{*}desc", ""))
                worksheet.pictures.setdefault(number, []).append(placed)
            column += times
        return cells

    def _text(self, cell: Element) -> str:
        shown = "\n".join(self._words(part) for part in cell if part.tag == _TEXT + "p")
        kind = cell.get(_OFFICE + "value-type")
        # Unless it is spelt out, in one form, so that a fraction that became a date is noticed.
        if kind == "date" and not (self._as_shown and _SPELT_OUT.search(shown[:100])):
            return (
                cell.get(_OFFICE + "date-value", shown).removesuffix("T00:00:00").replace("T", " ")
            )
        if kind == "float" and not self._as_shown and not shown.startswith(("0", "#")):
            return cell.get(_OFFICE + "value", shown)
        if not shown and kind != "string" and cell.get(_TABLE + "formula") and self._as_shown:
            return cell.get(_OFFICE + "value", NO_VALUE)
        return shown or cell.get(_OFFICE + "value", "")

    def _words(self, element: Element, depth: int = 0) -> str:
        if element.tag == _TEXT + "s":
            return " " * min(_times(element, _TEXT + "c"), 100)
        if element.tag in (_TEXT + "tab", _TEXT + "line-break"):
            return " " if element.tag.endswith("tab") else "\n"
        if depth > 20:
            return "".join(element.itertext())
        inner = (self._words(child, depth + 1) + (child.tail or "") for child in element)
        text = (element.text or "") + "".join(inner)
        position = self._positions.get(element.get(_TEXT + "style-name"), "0")
        if position.startswith("0") or element.tag != _TEXT + "span":
            return text
        return lowered(text) if position.startswith(("sub", "-")) else raised(text)


def _times(element: Element, attribute: str) -> int:
    given = element.get(attribute, "1")
    return max(int(given), 1) if given.isascii() and given.isdigit() and len(given) < 15 else 1


def _is_colour(code: str) -> bool:
    try:
        return len(code) == len("#rrggbb") and is_colour(*bytes.fromhex(code[1:]))
    except (TypeError, ValueError):
        return False
