"""An XML file read one question at a time, with line numbers and within the limits."""

import re
from collections.abc import Collection, Iterator
from html import escape
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers.expat import ErrorString, ExpatError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from ucat.errors import Fault, FaultyFile
from ucat.progress import Progress

_MAX_DEPTH = 100
_MAX_TAGS = 25_000_000
_MAX_IN_ONE = 20_000  # elements of one question
_MAX_BETWEEN = 200_000  # elements from one question to the next
_MAX_TOKEN = 2**24  # bytes of one tag
_FEED = 2**20  # characters given to the parser at a time
_DECLARES = "this XML declares entities or rules of its own, as no export does. It is refused."
_PROLOGUE = r"(?:\s++|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE[^[>]*+(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(_PROLOGUE + r"<(?:\w+:)?([\w.-]+)[\s/>]", re.S)
# Moodle copies these from pasted text into its exports, though XML forbids them.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Piece(NamedTuple):
    line: int
    element: Element  # its tags have no namespace
    parents: tuple[tuple[str, dict[str, str]], ...]  # tags and attributes, outermost first


def root_of(text: str) -> str:
    """The outermost tag, or nothing if this isn't XML."""
    found = _ROOT.match(text[:100_000])
    return found[1] if found else ""


def pieces(text: str, source: str, tags: Collection[str], progress: Progress) -> Iterator[Piece]:
    """Each outermost element with one of these tags. The rest isn't kept."""
    body = _FORBIDDEN.sub(" ", text).strip()
    collector = _Collector(source, tags, lines_above=text.count("\n", 0, text.find("<")))
    if body.count("<") > _MAX_TAGS:
        raise collector.refusal(f"over the limit of {_MAX_TAGS:,} tags. Split it.")
    fed = 0
    try:
        for start in range(0, len(body), _FEED):
            part = body[start : start + _FEED]
            collector.parser.Parse(part, start + _FEED >= len(body))
            fed += len(part.encode())
            if fed - collector.parser.CurrentByteIndex > _MAX_TOKEN:
                raise collector.refusal("a tag here is over the limit of 16 MB. Export it again.")
            progress(start / len(body))
            yield from collector.ready
            collector.ready.clear()
    except ExpatError as error:
        message = f"the XML is broken here ({ErrorString(error.code)}). Mend it or export it again."
        raise collector.refusal(message) from None
    except DefusedXmlException:
        raise collector.refusal(_DECLARES) from None


class _Collector:
    """Builds a tree for each wanted element, and leaves it in `ready`."""

    def __init__(self, source: str, tags: Collection[str], lines_above: int) -> None:
        self.ready: list[Piece] = []
        self._source, self._tags, self._lines_above = source, tags, lines_above
        self._parents: list[tuple[str, dict[str, str]]] = []
        self._builder: TreeBuilder | None = None
        self._line = self._depth = self._size = 0
        # defusedxml's guards stay on the parser. Its tree has no line numbers, so we build ours.
        self.parser: Any = DefusedXMLParser().parser
        self.parser.ordered_attributes = False
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._data
        self.parser.AttlistDeclHandler = self._declared
        self.parser.DefaultHandlerExpand = self.parser.CommentHandler = None
        self.parser.ProcessingInstructionHandler = None

    def refusal(self, message: str) -> FaultyFile:
        line = self.parser.CurrentLineNumber + self._lines_above
        return FaultyFile(self._source, [Fault(line, message)])

    def _declared(self, *declaration: object) -> None:
        raise self.refusal(_DECLARES)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition("}")[2]
        self._depth += 1
        self._size += 1
        most = _MAX_IN_ONE if self._builder else _MAX_BETWEEN
        if self._depth > _MAX_DEPTH or self._size > most:
            raise self.refusal(
                "the tags here are past the limit of depth or number for a question."
            )
        if self._builder is None and tag in self._tags:
            self._builder, self._size = TreeBuilder(), 0
            self._line = self.parser.CurrentLineNumber + self._lines_above
        if self._builder is None:
            self._parents.append((tag, attributes))
        else:
            self._builder.start(tag, attributes)

    def _end(self, name: str) -> None:
        self._depth -= 1
        if self._builder is None:
            self._parents.pop()
            return
        element = self._builder.end(name.rpartition("}")[2])
        if self._depth == len(self._parents):
            self.ready.append(Piece(self._line, element, tuple(self._parents)))
            self._builder = None

    def _data(self, text: str) -> None:
        if self._builder is not None:
            self._builder.data(text)


def inner(element: Element | None) -> str:
    """An element's text. HTML that was pasted in unescaped is given back as HTML."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    return escape(element.text or "") + "".join(tostring(child, "unicode") for child in element)


def number(text: str | None) -> float:
    """0 for anything that is no number."""
    found = re.fullmatch(r"[-+]?[0-9]{1,9}(?:[.,][0-9]*)?", (text or "").strip())
    return float(found[0].replace(",", ".")) if found else 0.0
