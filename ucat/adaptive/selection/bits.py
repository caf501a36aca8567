"""Sets of places, one set a student, at a bit a place, so that a search looks at 64 at a time.

A set is a row of 64-bit words. Its first and last words are sentinels: they are all ones, and
stop every search. Place p is bit p % 64 of word 1 + p // 64.
"""

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Bools, Ints

Bits = NDArray[np.uint64]
_ONE = np.uint64(1)
_ALL = np.uint64(2**64 - 1)
_WORD_START = ~63  # `place & _WORD_START` is the first place in the same word


def pack(mask: Bools) -> Bits:
    """From students × places."""
    octets = np.packbits(mask, axis=1, bitorder="little")
    size = octets.shape[1]
    words = np.zeros((len(mask), 1 + (size + 7) // 8 + 1), dtype="<u8")
    words.view(np.uint8)[:, 8 : 8 + size] = octets
    words[:, 0] = words[:, -1] = _ALL
    return words


def unpack(bits: Bits, places: int) -> Bools:
    """To students × places."""
    octets = bits.view(np.uint8)[:, 8:]
    return np.unpackbits(octets, axis=1, count=places, bitorder="little").view(bool)


def is_empty(bits: Bits) -> Bools:
    empty: Bools = np.bitwise_or.reduce(bits[:, 1:-1], axis=1) == 0
    return empty


def count(bits: Bits) -> Ints:
    members: Ints = np.bitwise_count(bits[:, 1:-1]).sum(axis=1, dtype=np.intp)
    return members


def listed(bits: Bits) -> Ints:
    """Sets × their members. A smaller set's row is filled up with a place that is no member.

    Each set must have some members, and fewer than 64, and must lack some place.
    """
    row, word = np.nonzero(bits[:, 1:-1])
    octets = bits[row, word + 1].view(np.uint8)
    entry, bit = np.divmod(np.flatnonzero(np.unpackbits(octets, bitorder="little")), 64)
    row, sizes = row[entry], count(bits)
    places = _lowest_bit(~bits[:, 1, None]).astype(np.intp).repeat(sizes.max(), axis=1)
    places[row, np.arange(len(row)) - (sizes.cumsum() - sizes)[row]] = word[entry] * 64 + bit
    return places


def has(bits: Bits, rows: Ints, places: Ints) -> Bools:
    word, bit = _locate(bits, rows, places)
    return ((bits.take(word) >> bit) & _ONE).astype(bool)


def has_each(bits: Bits, places: Ints) -> Bools:
    """From students × some places of each one's own."""
    starts = np.arange(8, bits.nbytes, 8 * bits.shape[1])  # past each first sentinel
    octets = starts.repeat(places.shape[1]).reshape(places.shape)
    octets += places >> 3
    members = bits.view(np.uint8).take(octets) >> (places.astype(np.uint8) & 7)
    return (members & 1).view(bool)


class Lists:
    """Lists of places, one a row, kept as octets and masks so as to be looked up in many sets."""

    _CELLS = 30_000  # at a time, to stay in the cache

    def __init__(self, places: NDArray[np.integer]) -> None:
        self._octets = (places >> 3).astype(np.int32) + 8  # past the first sentinel
        self._masks = (1 << (places & 7)).astype(np.uint8)

    def first_member(self, bits: Bits, lists: Ints, depth: int) -> Ints:
        """For each set, how far down its list the first member is. 0 if none is within `depth`."""
        octets, masks = self._octets[:, :depth], self._masks[:, :depth]
        if len(lists) < len(octets):
            octets, masks, lists = octets[lists], masks[lists], np.arange(len(lists))
        octets, masks = octets.astype(np.intp), masks.copy()
        depth, size = octets.shape[1], min(self._CELLS // octets.shape[1], len(lists))
        starts = (np.arange(size) * 8 * bits.shape[1]).repeat(depth).reshape(size, depth)
        found = np.empty_like(lists)
        for first in range(0, len(lists), size):
            some = slice(first, first + size)
            cells = octets.take(lists[some], axis=0)
            cells += starts[: len(cells)]
            members = bits[some].view(np.uint8).take(cells)
            members &= masks.take(lists[some], axis=0)
            members.astype(bool).argmax(axis=1, out=found[some])
        return found


def add(bits: Bits, rows: Ints, places: Ints) -> None:
    """A row may come several times."""
    word, bit = _locate(bits, rows, places)
    np.bitwise_or.at(bits.ravel(), word, _ONE << bit)


def remove(bits: Bits, rows: Ints, places: Ints) -> Bools:
    """Take one place from each of these sets. Returns whether it was there."""
    word, bit = _locate(bits, rows, places)
    before = bits.take(word)
    after = before & ~(_ONE << bit)
    bits.ravel()[word] = after
    removed: Bools = before != after
    return removed


def narrow(bits: Bits, wanted: Bits) -> Bits:
    """Only the wanted places. A set that has none of them stays as it is."""
    both = bits & wanted
    return np.where(is_empty(both)[:, None], bits, both)


def first_from(bits: Bits, rows: Ints, places: Ints) -> Ints:
    """The first member at or above each place; past the end where there is none."""
    word, bit = _locate(bits, rows, places)
    members = bits.take(word) >> bit
    found: Ints = places + _lowest_bit(members)
    searching = np.flatnonzero(members == 0)
    word, start = word[searching], places[searching] & _WORD_START
    while len(searching):
        word, start = word + 1, start + 64
        members = bits.take(word)
        found[searching] = start + _lowest_bit(members)
        empty = members == 0
        searching, word, start = searching[empty], word[empty], start[empty]
    return found


def last_up_to(bits: Bits, rows: Ints, places: Ints) -> Ints:
    """The last member at or below each place; negative where there is none."""
    word, bit = _locate(bits, rows, places)
    members = bits.take(word) << (np.uint64(63) - bit)
    found = places - 63 + _highest_bit(members)
    searching = np.flatnonzero(members == 0)
    word, start = word[searching], places[searching] & _WORD_START
    while len(searching):
        word, start = word - 1, start - 64
        members = bits.take(word)
        found[searching] = start + _highest_bit(members)
        empty = members == 0
        searching, word, start = searching[empty], word[empty], start[empty]
    return found


def _lowest_bit(words: Bits) -> NDArray[np.uint8]:
    # (w − 1) & ~w has a one for each of w's trailing zeros.
    return np.bitwise_count((words - _ONE) & ~words)


def _highest_bit(words: Bits) -> Ints:
    # A float's exponent. Thinning out runs of ones keeps the conversion from rounding up.
    biased_exponent = (words & ~(words >> _ONE)).astype(np.float64).view(np.int64) >> 52
    return biased_exponent - 1023


def _locate(bits: Bits, rows: Ints, places: Ints) -> tuple[Ints, Bits]:
    """Each place's word, as an index in the flattened sets, and its bit there."""
    word = places >> 6
    word += rows * bits.shape[1]
    word += 1
    return word, (places & 63).view(np.uint64)
