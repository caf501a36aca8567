"""A Word document's paragraphs and tables. python-docx parses it, and we walk its tree.

Its own `text` leaves out numbering, equations, symbols, text boxes and tracked insertions.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from docx.oxml import parse_xml

from ucat.errors import UcatError
from ucat.files.archive import Package, has_too_many_elements
from ucat.files.questions.harvest import Harvest
from ucat.files.questions.pictures import checked_picture
from ucat.files.questions.reasons import needs
from ucat.files.questions.sheets.reader import read_question_sheets
from ucat.files.questions.typed.lines import (
    BOLD,
    PICTURE,
    PICTURE_SIGN,
    UNDERLINE,
    Line,
    Span,
    with_tabs,
)
from ucat.files.questions.typed.reader import PictureLoader, read_lines
from ucat.files.questions.word import tables
from ucat.files.questions.word.equations import M, equation_text
from ucat.files.questions.word.numbering import Numbering, W, int_or, part_of, value
from ucat.files.tables.reader import Sheet
from ucat.files.tables.worksheet import Placed, is_colour
from ucat.records import Picture
from ucat.scripts import lowered, raised
from ucat.text import one_line

_R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_OFF = {"0", "false", "off", "none", "auto", "nil"}
_SIGNS = {W + "tab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_DRAWN = {W + "drawing", W + "pict", W + "object"}
_WRAPPERS = {W + "sdt", W + "sdtContent", W + "customXml"}
_UNSEEN = {W + "del", W + "moveFrom", W + "pPr", W + "rPr", W + "sdtPr"}
_PAGE_NUMBER = re.compile(
    r"\W*+(?:(?:page|p|pg|p[aá]gina|seite|strona|стр|страница)\W*+)?\d*+\W*+"
    r"(?:(?:of|de|von|sur|di|van|z|из|p ?a ?g ?e)\W*+)?\d*+\W*+",
    re.I,
)
_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"
# The fonts that hold signs in the places of letters.
_SYMBOL = dict(zip(b"abcdefghijklmnopqrstuvwxyz", _GREEK, strict=True))
_SYMBOL |= dict(zip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", _GREEK.upper(), strict=True))
_SYMBOL |= dict(
    zip(b"\xa3\xa5\xac\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd0\xd6", "≤∞←→°±≥×•÷≠≈∠√", strict=True)
)
_SYMBOL |= {code: chr(code) for code in b" !()+,-./0123456789:;<=>?[]%"}
_WINGDINGS = dict(zip(b"\xfc\xfe\xfb\xa8\x6f\xe0\xdf", "✓☑✗☐☐→←", strict=True))


def read_document(package: Package, harvest: Harvest) -> None:
    name = min(name for name in package.xml if name.startswith("word/document"))
    document = _Document(package, name, harvest)
    lines = list(document.lines_in(_parsed(package, name, harvest.source)))
    if document.tables:
        read_question_sheets(document.tables, harvest)
        harvest.tables.clear()  # they can't be read again without the text round them
    read_lines(lines, harvest, "paragraph", document.pictures)
    _note_margins(package, name, harvest)


def _note_margins(package: Package, name: str, harvest: Harvest) -> None:
    """A page's header or footer may hold instructions, or even the keys."""
    held: dict[tuple[str, str], None] = {}  # each once, since sections repeat them
    for kind, target in dict.fromkeys(package.links(name).values()):
        part = _parsed(package, target, harvest.source) if kind in ("header", "footer") else None
        if part is None:
            continue
        texts = [
            "".join(t.text or "" for t in p.iter(W + "t", M + "t")) for p in part.iter(W + "p")
        ]
        texts = [text for text in map(one_line, texts) if not _PAGE_NUMBER.fullmatch(text)]
        if next(part.iter("{*}blip", "{*}imagedata"), None) is not None:
            texts.append("[a picture]")
        if texts:
            held[kind, " ".join(dict.fromkeys(texts))] = None
    for kind, text in held:
        harvest.note(f"the page's {kind}", "it is left out", text)


def _parsed(package: Package, name: str | None, source: Path) -> Any:
    if name not in package.xml:
        return None
    part = package.xml[name]
    if has_too_many_elements([part]):
        raise UcatError(f"{source}: this document is over the limit of size. Split it.")
    damaged = UcatError(f"{source}: this document is damaged. Save it again as .docx.")
    if b"<!DOCTYPE" in part.replace(b"\0", b""):  # Word writes none
        raise damaged
    # Word's strict form differs only in these names.
    part = (
        re.sub(
            rb"purl\.oclc\.org/ooxml/(\w+)/", rb"schemas.openxmlformats.org/\1/2006/", part[:4000]
        )
        + part[4000:]
    )
    try:
        return parse_xml(part)
    except SyntaxError:
        raise damaged from None


class _Piece(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()
    picture: int | None = None


@dataclass
class _Document:
    package: Package
    name: str
    harvest: Harvest
    pictures: list[PictureLoader] = field(default_factory=list)
    tables: list[Sheet] = field(default_factory=list)  # those with a row for each question

    def __post_init__(self) -> None:
        self._links = self.package.links(self.name)
        parts = {link.kind: link.target for link in self._links.values()}
        source = self.harvest.source
        numbering = _parsed(self.package, parts.get("numbering"), source)
        styles = _parsed(self.package, parts.get("styles"), source)
        self._numbering = Numbering(numbering)
        self._styles = {} if styles is None else {s.get(W + "styleId"): s for s in styles}
        self._paragraphs = 0
        self._boxes: list[Any] = []  # text boxes in the paragraph that is being read
        self._embedded: list[Placed] = []  # beside `pictures`

    def lines_in(self, parent: Any) -> Iterator[Line]:
        for child in parent:
            if child.tag == W + "p":
                yield from self._paragraph(child)
            elif child.tag == W + "tbl":
                yield from self._table(child)
            elif child.tag not in _UNSEEN:
                yield from self.lines_in(child)

    def _paragraph(self, paragraph: Any) -> Iterator[Line]:
        self._paragraphs += 1
        if self._paragraphs % 500 == 0:
            self.harvest.progress(0)
        settings = part_of(paragraph, "pPr")
        style = self._styles.get(value(settings, "pStyle"))
        listed, inherited = part_of(settings, "numPr"), part_of(part_of(style, "pPr"), "numPr")
        list_id = value(listed, "numId") or value(inherited, "numId")
        depth = value(listed, "ilvl") or value(inherited, "ilvl")
        label = self._numbering.label(list_id, int_or(depth, 0)) if list_id else ""
        around = _shading(settings) | self._look(part_of(style, "rPr"))
        pieces = list(self._pieces(paragraph, around))
        if label and any(piece.text.strip() for piece in pieces):
            pieces.insert(0, _Piece(label + ("\t" if label[-1].isalnum() else " ")))
        heading = (value(style, "name") or "").lower().startswith(("heading", "title"))
        boxes, self._boxes = self._boxes, []
        yield from _lines(pieces, self._paragraphs, heading=heading)
        for box in boxes:
            yield from self.lines_in(box)

    def _pieces(self, parent: Any, around: frozenset[str]) -> Iterator[_Piece]:
        for child in parent:
            if child.tag == W + "r":
                yield from self._run(child, around)
            elif child.tag == M + "oMath":
                yield _Piece(equation_text(child), self._look(child.find(f".//{W}rPr")) | around)
            elif child.tag not in _UNSEEN:
                yield from self._pieces(child, around)

    def _run(self, run: Any, around: frozenset[str]) -> Iterator[_Piece]:
        settings = part_of(run, "rPr")
        styles, shift, font = around, None, ""
        if settings is not None:
            styles |= self._look(settings)
            if value(settings, "b") in _OFF:
                styles -= {BOLD}
            shift = value(settings, "vertAlign")
            fonts = part_of(settings, "rFonts")
            font = "" if fonts is None else fonts.get(W + "ascii", "")
        for child in run:
            if child.tag == W + "t":
                text = child.text or ""
                if font == "Symbol" or font.startswith("Wingdings"):
                    text = "".join(_sign(ord(letter), font) for letter in text)
                if shift in ("superscript", "subscript"):
                    text = raised(text) if shift == "superscript" else lowered(text)
                yield _Piece(text, styles)
            elif child.tag in _SIGNS:
                yield _Piece(_SIGNS[child.tag])
            elif child.tag == W + "sym":
                code = child.get(W + "char", "")
                number = int(code, 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", code) else 0xFFFD
                yield _Piece(_sign(number, child.get(W + "font", "")), styles)
            elif child.tag in _DRAWN or str(child.tag).endswith("}AlternateContent"):
                yield from self._drawing(child)
            elif child.tag in (W + "footnoteReference", W + "commentReference"):
                why = "its footnote or comment is left out"
                self.harvest.note(f"paragraph {self._paragraphs}", why)

    def _look(self, settings: Any) -> frozenset[str]:
        """The styles that could single out a key."""
        if settings is None:
            return frozenset()
        styles = set(_shading(settings))
        named = self._styles.get(value(settings, "rStyle"))
        for source in (settings, part_of(named, "rPr")):
            for child in () if source is None else source:
                given = child.get(W + "val", "")
                if given in _OFF:
                    continue
                if child.tag == W + "b":
                    styles.add(BOLD)
                elif child.tag == W + "u":
                    styles.add(UNDERLINE)
                elif child.tag in (W + "highlight", W + "color") and _is_colour(given):
                    styles.add(f"{child.tag[len(W) :]} {given}")
        return frozenset(styles)

    def _drawing(self, drawing: Any) -> Iterator[_Piece]:
        if str(drawing.tag).endswith("}AlternateContent") and len(drawing):
            drawing = drawing[0]  # the others repeat it for older programs
        images = list(drawing.iter("{*}blip", "{*}imagedata"))
        box = drawing.find(f".//{W}txbxContent")
        if box is not None and not images and drawing.find(".//{*}wgp") is None:
            self._boxes.append(box)
            return
        if any(name.endswith("}hr") for shape in drawing for name in shape.attrib):
            return  # a rule across the page
        about = drawing.find(".//{*}docPr")
        description = "" if about is None else about.get("descr", "")
        for image in images or [None]:
            link = None if image is None else image.get(_R + "embed") or image.get(_R + "id")
            target = self._links[link].target if link in self._links else ""
            is_object = drawing.tag == W + "object"
            self.pictures.append(partial(self._picture, target, description, is_object=is_object))
            self._embedded.append(Placed(0, partial(self.package.read, target), description))
            yield _Piece(PICTURE_SIGN, frozenset([PICTURE]), len(self.pictures) - 1)

    def _picture(self, target: str, description: str, *, is_object: bool) -> Picture:
        if is_object:
            raise needs("an object, such as an old equation. Convert it in Word, or retype it")
        if not target:
            raise needs("a picture that is drawn or linked. Paste it into Word as a picture")
        return checked_picture(partial(self.package.read, target), description)

    def _table(self, table: Any) -> Iterator[Line]:
        rows = [
            [self._cell(cell) for cell in _children(row, "tc")] for row in _children(table, "tr")
        ]
        if sheet := tables.as_sheet(rows, f"table {len(self.tables) + 1}", self._embedded):
            self.tables.append(sheet)
        else:
            yield from tables.as_lines(rows)

    def _cell(self, cell: Any) -> list[Line]:
        shading = _shading(part_of(cell, "tcPr"))
        return [
            replace(line, spans=(*line.spans, *(Span(s, 0, len(line.text)) for s in shading)))
            for line in self.lines_in(cell)
            if line.text
        ]


def _children(parent: Any, tag: str) -> Iterator[Any]:
    """A template may wrap a table's row or cell in a content control."""
    for child in parent:
        if child.tag == W + tag:
            yield child
        elif child.tag in _WRAPPERS:
            yield from _children(child, tag)


def _sign(code: int, font: str) -> str:
    signs = _SYMBOL if font == "Symbol" else _WINGDINGS
    if code > 0xFF and code >> 8 != 0xF0:
        return chr(code)
    return signs.get(code & 0xFF, "\ufffd")


def _shading(settings: Any) -> frozenset[str]:
    shading = part_of(settings, "shd")
    if shading is None:
        return frozenset()
    fill = shading.get(W + "fill", "")
    return frozenset(
        [f"fill {fill}"] if re.fullmatch("[0-9A-Fa-f]{6}", fill) and _is_colour(fill) else []
    )


def _is_colour(given: str) -> bool:
    if not re.fullmatch("[0-9A-Fa-f]{6}", given):
        return given not in ("", "white")
    return is_colour(*bytes.fromhex(given))


def _lines(pieces: list[_Piece], number: int, *, heading: bool) -> Iterator[Line]:
    """A paragraph's, which has more than one if it has line breaks."""
    text = ""
    spans: list[Span] = []
    last: dict[str, int] = {}  # the index of each style's latest span
    for piece in [*pieces, _Piece("\n")]:
        if piece.text == "\n":
            yield Line(number, text.rstrip(), tuple(spans), heading=heading)
            text, spans, last = "", [], {}
            continue
        start = len(text)
        text += with_tabs(piece.text).replace("\n", " ")
        for style in piece.styles:
            if style != PICTURE and style in last and spans[last[style]].end == start:
                spans[last[style]] = spans[last[style]]._replace(end=len(text))
            else:
                last[style] = len(spans)
                spans.append(Span(style, start, len(text), piece.picture))
