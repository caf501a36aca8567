"""Where the blocks of a history and their parts lie, found in many lines at once.

This is an index under `reader.py`. It knows only the layout that ucat writes. Any other stretch of
text is marked as irregular, and is left to that reader.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ucat.files.history.blocks import NAME
from ucat.files.history.coded import Bools
from ucat.files.history.lookup import WIDEST, Places
from ucat.files.history.reader import OPTION_ORDER, QUESTION, RESPONSES, SECONDS
from ucat.files.history.text import split_blocks
from ucat.files.storage import MAX_BYTES

_RUN = 2**21  # bytes that are worked on at once: few enough to stay in the processor's cache
_WORD = 8  # bytes that are compared as one number
_LINE_FEED, _SPACE, _TAB = b"\n \t"


class Part(IntEnum):
    """Each runs from the line that has its label to the next such line."""

    HEADING = 0
    ANSWER = 1
    SECONDS = 2
    OPTION_ORDER = 3
    RESPONSES = 4
    ODD = 5  # an indented line, or another spelling of a block's first


_LABELS = {
    Part.HEADING: f"{NAME}:".encode(),
    Part.ANSWER: QUESTION[1:].encode(),
    Part.SECONDS: SECONDS[1:].encode(),
    Part.OPTION_ORDER: OPTION_ORDER[1:].encode(),
    Part.RESPONSES: RESPONSES[1:].encode(),
}
_BLOCK_START = b"\n" + _LABELS[Part.HEADING]
_PADDING = b"\n" * WIDEST  # so that the last line can be looked at as any other

_MAY_FOLLOW = np.zeros((len(Part), len(Part)), bool)  # by a part, then by the one after it
_MAY_FOLLOW[: Part.RESPONSES, [Part.ANSWER, Part.RESPONSES]] = True
_MAY_FOLLOW[Part.ANSWER, [Part.SECONDS, Part.OPTION_ORDER]] = True
_MAY_FOLLOW[Part.SECONDS, Part.OPTION_ORDER] = True
_MAY_FOLLOW[Part.RESPONSES, Part.HEADING] = True


def runs_of(pieces: Iterable[bytes]) -> Iterator["Run"]:
    """The text in runs of whole blocks. The first also has whatever stands above them."""
    held: list[bytes | memoryview] = []
    size, enough, line = 0, _RUN, 1
    for piece in chain(pieces, [None]):
        if piece is not None:
            held.append(piece)
            size += len(piece)
            if size < enough:
                continue
        data = b"".join([*held, _PADDING])
        end = size if piece is None else _last_block_start(data, size)
        held, size = [memoryview(data)[end:size]], size - end
        # A huge block mustn't be copied over and over, nor grow far past the limit.
        enough = _RUN + min(2 * size, MAX_BYTES)
        if end or piece is None:
            run = Run(data, end, first_line=line)
            line = run.line_at(end)
            yield run


def _last_block_start(data: bytes, size: int) -> int:
    if usual := data.rfind(_BLOCK_START) + 1:
        return usual
    *_, last = split_blocks([data[:size]])
    return size - len(last)


class Run:
    """The first `size` bytes of `data`, cut into stretches at each block's usual first line.

    A regular stretch is one whole block. An irregular one may hold several, or one cut short.
    So may the text `above` the first stretch.
    """

    def __init__(self, data: bytes, size: int, *, first_line: int) -> None:
        self.data, self.size, self._first_line = data, size, first_line
        self._words = np.ndarray(len(data) - _WORD + 1, "<u8", data, strides=(1,))
        self._line_feeds = np.flatnonzero(np.frombuffer(data, np.uint8, size) == _LINE_FEED)
        self._lines = np.zeros(len(self._line_feeds) + 1, np.intp)  # where each starts
        np.add(self._line_feeds, 1, out=self._lines[1:])
        starts, parts = self._find_parts(self._lines[: np.searchsorted(self._lines, size)])
        headings = np.flatnonzero(parts == Part.HEADING)
        first = headings[0] if len(headings) else len(parts)

        # An entry a part, without those above the first block.
        self.parts, self._starts = parts[first:], starts[first:]
        self._ends = np.append(self._starts[1:], size)[: len(self.parts)]
        self.stretch = np.cumsum(self.parts == Part.HEADING) - 1

        # An entry a stretch.
        self.starts, self.heading_ends = starts[headings], self._ends[headings - first]
        self.ends = np.append(self.starts[1:], size)[: len(headings)]
        following = np.append(self.parts[1:], Part.HEADING)[: len(self.parts)]
        self.regular: Bools = np.ones(len(headings), bool)
        self.regular[self.stretch[~_MAY_FOLLOW[self.parts, following]]] = False

        self.above = data[: self.starts[0] if len(headings) else size]

    def __len__(self) -> int:
        return len(self.starts)

    def line_at(self, place: int) -> int:
        return self._first_line + int(np.searchsorted(self._line_feeds, place))

    def values(self, part: Part, rows: Places) -> tuple[Places, Places]:
        """The start and end of what follows the label in these parts, less the last line feed."""
        return self._starts[rows] + len(_LABELS[part]), self._ends[rows] - 1

    def heading_lines(self) -> tuple[Places, Places, Places]:
        """Each line's stretch, its start and its end."""
        first, after = np.searchsorted(self._line_feeds, [self.starts, self.heading_ends])
        counts = after - first
        stretch = np.repeat(np.arange(len(self)), counts)
        lines = np.arange(len(stretch)) + (after - np.cumsum(counts))[stretch]
        return stretch, self._lines[lines], self._line_feeds[lines]

    def _find_parts(self, lines: Places) -> tuple[Places, NDArray[np.int8]]:
        beginnings = self._words[lines]
        parts = np.full(len(lines), -1, np.int8)
        first_bytes = beginnings.astype(np.uint8)
        parts[(first_bytes == _SPACE) | (first_bytes == _TAB)] = Part.ODD
        for part, label in _LABELS.items():
            found = np.flatnonzero(beginnings == _word(label, 0))
            if part is Part.HEADING:
                parts[found] = Part.ODD
            for offset in range(len(label) - _WORD, 0, -_WORD):
                later = self._words[lines.take(found) + offset]
                found = found.compress(later == _word(label, offset))
            parts[found] = part
        found = np.flatnonzero(parts >= 0)
        return lines.take(found), parts.take(found)


def _word(label: bytes, offset: int) -> np.uint64:
    return np.uint64(int.from_bytes(label[offset : offset + _WORD], "little"))
