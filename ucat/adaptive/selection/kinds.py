"""Neighbouring places whose questions have the same curve, which is then worked out once.

Typed difficulties are whole units, so even a large bank may have few kinds of question.
"""

import numpy as np

from ucat.measurement.models import Floats, Items

_LARGE = 24  # questions of one kind, on average: a sitting seldom uses them up


class Kinds:
    """Unless it halves their number, each place is a kind of its own."""

    def __init__(self, items: Items, shift: Floats) -> None:
        """Both are indexed by place: see `SortedIndex`."""
        is_first = np.arange(len(items)) == 0
        for values in vars(items).values():
            if values is not None:
                is_first[1:] |= (values[1:] != values[:-1]).any(axis=tuple(range(1, values.ndim)))
        firsts = np.flatnonzero(is_first)
        self.firsts, self.sizes = firsts, np.diff(firsts, append=len(items))
        # How many questions are just like one taken at random, itself included.
        self.usual_size = float(self.sizes @ self.sizes / len(items))
        self.are_few = 2 * len(firsts) <= len(items)
        self.are_large = _LARGE * len(firsts) <= len(items)
        self.items = items.take(firsts) if self.are_few else items
        self.shift = shift[firsts] if self.are_few else shift
        self._is_shifted = bool(shift.any())

    def __len__(self) -> int:
        return len(self.items)

    def information(self, theta: Floats) -> Floats:
        """`theta` broadcasts against the kinds."""
        return self.items.information(theta - self.shift if self._is_shifted else theta)

    def probabilities(self, theta: Floats) -> Floats:
        return self.items.probabilities(theta - self.shift if self._is_shifted else theta)

    def spread(self, values: Floats) -> Floats:
        """From a last axis of kinds to one of places. It may be no copy."""
        return values.repeat(self.sizes, axis=-1) if self.are_few else values
