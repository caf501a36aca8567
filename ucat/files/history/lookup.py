"""Stretches of a text, each distinct one read once and known from then on by a code."""

from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ucat.files.history.coded import Numbers
from ucat.files.history.reader import BadBlock

T = TypeVar("T")
Places = NDArray[np.intp]
Words = NDArray[np.uint64]  # a row a text: its bytes, eight to a number, then zeros

UNREADABLE = -1
_WIDTHS = (8, 16, 32, 64, 96, 128, 160, 192, 256, 320, 384, 512, 768, 1024)  # of rows, in bytes
WIDEST = _WIDTHS[-1]
_SLOT_BITS = 20
_MIXERS = np.cumprod(np.full(WIDEST // 8, 0x9E3779B97F4A7C15, np.uint64))  # any large odd numbers


class Lookup(dict[bytes, int], Generic[T]):
    """`read` gives a text's value, or raises BadBlock. Looking it up again runs no Python."""

    def __init__(self, read: Callable[[str], T]) -> None:
        self._read = read
        self.found: list[T] = []  # by code

    def __missing__(self, text: bytes) -> int:
        try:
            self.found.append(self._read(text.decode(errors="replace")))
        except BadBlock:
            return UNREADABLE
        code = self[text] = len(self.found) - 1
        return code

    def codes(self, data: bytes, starts: Places, ends: Places) -> Numbers:
        texts = [data[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        return np.fromiter(map(self.__getitem__, texts), np.int32, len(texts))


class QuickLookup(Lookup[T]):
    """For millions of texts that mostly repeat: no object is made of one that was seen before.

    A hash names the one earlier text that it may be, and every byte is compared with that one's.
    Whatever differs is looked up as usual. The byte after each text must not be zero, and `data`
    must go on for `WIDEST` bytes after the last.
    """

    def __init__(self, read: Callable[[str], T]) -> None:
        super().__init__(read)
        self._slots = np.zeros(2**_SLOT_BITS, np.int32)  # by hash: a row of `_Seen`
        self._seen = {width: _Seen(width) for width in _WIDTHS}

    def codes(self, data: bytes, starts: Places, ends: Places) -> Numbers:
        codes = np.empty(len(starts), np.int32)
        sizes = np.searchsorted(_WIDTHS, ends + 1 - starts)
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            rows = np.flatnonzero(sizes == size)
            if size < len(_WIDTHS):
                codes[rows] = self._of_width(_WIDTHS[size], data, starts[rows], ends[rows])
            else:
                codes[rows] = super().codes(data, starts[rows], ends[rows])
        return codes

    def _of_width(self, width: int, data: bytes, starts: Places, ends: Places) -> Numbers:
        seen = self._seen[width]
        words = windows(data, starts, width).view(np.uint64)
        # With the byte after it, a text differs from a longer one that ends in zeros.
        words &= _masks(width).take(ends + 1 - starts, axis=0)
        slots = words @ _MIXERS[: width // 8] >> np.uint64(64 - _SLOT_BITS)
        likely = self._slots.take(slots.view(np.int64))
        codes = seen.codes.take(likely, mode="clip")
        differing = np.flatnonzero(words != seen.words.take(likely, axis=0, mode="clip"))
        if len(differing):
            known, others = len(self.found), np.flatnonzero(np.bincount(differing // (width // 8)))
            codes[others] = super().codes(data, starts[others], ends[others])
            distinct, first = np.unique(codes[others], return_index=True)
            new = others[first[distinct >= known]]
            self._slots[slots[new]] = seen.add(words[new], codes[new])
        return codes


class _Seen:
    """The texts of one width. The rows not yet in use are zeros, which no text is."""

    def __init__(self, width: int) -> None:
        self.words: Words = np.zeros((1, width // 8), np.uint64)
        self.codes = np.zeros(1, np.int32)
        self._used = 0

    def add(self, words: Words, codes: Numbers) -> Places:
        """Returns their rows."""
        rows = self._used + np.arange(len(codes))
        self._used += len(codes)
        if self._used > len(self.codes):
            self.words = np.pad(self.words, [(0, self._used), (0, 0)])
            self.codes = np.pad(self.codes, (0, self._used))
        self.words[rows], self.codes[rows] = words, codes
        return rows


def windows(data: bytes, starts: Places, width: int) -> NDArray[np.uint8]:
    """A row for each start, with a copy of so many bytes from there on."""
    every = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    return every[starts].view(np.uint8).reshape(len(starts), width)


@cache
def _masks(width: int) -> Words:
    """Row `n` keeps the first `n` bytes."""
    return (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(np.uint64)
