"""Sets of places, one set a student, at a bit a place, so that a search looks at 64 at a time.

A set is a row of words. Its first and last words are all ones, and stop every search.
"""

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Bools, Ints

Bits = NDArray[np.uint64]
_ONE = np.uint64(1)


def pack(mask: Bools) -> Bits:
    """From students × places."""
    packed = np.packbits(mask, axis=1, bitorder="little")
    words = np.zeros((len(mask), -(-packed.shape[1] // 8) + 2), dtype="<u8")
    words.view(np.uint8)[:, 8 : 8 + packed.shape[1]] = packed
    words[:, [0, -1]] = np.iinfo(np.uint64).max
    return words


def unpack(bits: Bits, places: int) -> Bools:
    octets = bits.view(np.uint8)[:, 8:]
    return np.unpackbits(octets, axis=1, count=places, bitorder="little").view(bool)


def has(bits: Bits, rows: Ints, places: Ints) -> Bools:
    word, bit = _locate(bits, rows, places)
    return ((bits.take(word) >> bit) & _ONE).astype(bool)


def remove(bits: Bits, rows: Ints, places: Ints) -> Bools:
    """Take one place from each of these sets. Returns whether it was there."""
    word, bit = _locate(bits, rows, places)
    before = bits.take(word)
    bits.ravel()[word] = after = before & ~(_ONE << bit)
    removed: Bools = before != after
    return removed


def narrow(bits: Bits, wanted: Bits) -> Bits:
    """Only the wanted places, in each set that has any of them."""
    both = bits & wanted
    return np.where(both[:, 1:-1].any(axis=1, keepdims=True), both, bits)


def first_from(bits: Bits, rows: Ints, places: Ints) -> Ints:
    """The first member at or above each place; past the end where there is none."""
    word, bit = _locate(bits, rows, places)
    rest = bits.take(word) >> bit
    found: Ints = places + np.bitwise_count((rest - _ONE) & ~rest)  # its trailing zeros
    on = np.flatnonzero(rest == 0)
    word, base = word[on], places[on] & ~63
    while len(on):
        word, base = word + 1, base + 64
        rest = bits.take(word)
        found[on] = base + np.bitwise_count((rest - _ONE) & ~rest)
        on, word, base = on[rest == 0], word[rest == 0], base[rest == 0]
    return found


def last_up_to(bits: Bits, rows: Ints, places: Ints) -> Ints:
    """The last member at or below each place; negative where there is none."""
    word, bit = _locate(bits, rows, places)
    rest = bits.take(word) << (np.uint64(63) - bit)
    found = places - 63 + _highest_bit(rest)
    on = np.flatnonzero(rest == 0)
    word, base = word[on], places[on] & ~63
    while len(on):
        word, base = word - 1, base - 64
        rest = bits.take(word)
        found[on] = base + _highest_bit(rest)
        on, word, base = on[rest == 0], word[rest == 0], base[rest == 0]
    return found


def _highest_bit(words: Bits) -> Ints:
    # A float's exponent. Thinning out runs of ones keeps the conversion from rounding up.
    exponent = (words & ~(words >> _ONE)).astype(np.float64).view(np.int64) >> 52
    return exponent - 1023


def _locate(bits: Bits, rows: Ints, places: Ints) -> tuple[Ints, Bits]:
    return rows * bits.shape[1] + (places >> 6) + 1, (places & 63).astype(np.uint64)
