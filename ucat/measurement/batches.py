"""Long arrays of answers, a batch of whole students or whole questions at a time.

A batch's working arrays fit in the processor's cache, and are in single precision. That is several
times quicker, and good to a few millionths of a logit, which is enough for a report's statistics.
Nobody's mark is worked out this way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.ability import Patterns
from ucat.measurement.models import Floats, Ints, Items

_ANSWERS = 2**15


def single(values: NDArray[Any]) -> Floats:
    return np.asarray(values, dtype=np.float32)


def single_items(items: Items) -> Items:
    return Items(**{name: single(each) for name, each in vars(items).items() if each is not None})


class Runs:
    """Answers that stand in the order of their groups, so that a group's sum is that of a run."""

    def __init__(self, group: Ints, groups: int) -> None:
        edges = np.searchsorted(group, np.arange(groups + 1))
        self.group, self.lengths = group, np.diff(edges)
        self._filled = np.flatnonzero(self.lengths)
        self._starts = edges[self._filled]

    def total(self, values: Floats | Ints) -> Floats:
        """Each group's sum. Several rows give several."""
        values = values if values.dtype.kind == "f" else single(values)
        sums = np.add.reduceat(values, self._starts, axis=-1)
        if len(self._filled) == len(self.lengths):
            return sums
        every = np.zeros((*values.shape[:-1], len(self.lengths)), sums.dtype)
        every[..., self._filled] = sums
        return every

    def spread(self, values: Floats) -> Floats:
        """From an entry a group to an entry an answer."""
        return np.repeat(values, self.lengths)


class WholeGroups(NamedTuple):
    answers: slice | Ints  # of the whole, in the order of their groups
    groups: slice
    group: Ints  # each answer's, numbered from 0 in this batch

    @property
    def size(self) -> int:
        """How many groups it has."""
        return int(self.groups.stop - self.groups.start)


def parts(answers: int) -> list[slice]:
    """At least one, so that no answers give empty results."""
    return [slice(first, first + _ANSWERS) for first in range(0, max(answers, 1), _ANSWERS)]


def counts_of(group: NDArray[Any], groups: int, weights: Floats | None = None) -> NDArray[Any]:
    """As `np.bincount`, which would first make a wide copy of each whole array."""
    totals = np.zeros(groups, np.intp if weights is None else float)
    for part in parts(len(group)):
        np.add.at(totals, group[part], 1 if weights is None else weights[part].astype(float))
    return totals


def order_by(group: Ints, groups: int) -> Ints:
    """It keeps the order within each group."""
    # numpy sorts 16 bits or fewer by their digits, which is several times quicker.
    return np.argsort(group.astype(np.min_scalar_type(groups)), kind="stable")


def batches(group: Ints, groups: int) -> Iterator[WholeGroups]:
    """Every group in turn, each whole. It is quickest if the answers are in order already."""
    order = None if (group[1:] >= group[:-1]).all() else order_by(group, groups)
    in_order = group if order is None else group[order]
    firsts = sorted({0, *in_order[_ANSWERS::_ANSWERS].tolist()})
    starts = [*in_order.searchsorted(np.array(firsts, group.dtype)).tolist(), len(group)]
    for (first, end), edges in zip(pairwise([*firsts, groups]), pairwise(starts), strict=True):
        part = slice(*edges)
        yield WholeGroups(
            answers=part if order is None else order[part],
            groups=slice(first, end),
            group=np.subtract(in_order[part], first, dtype=np.intp),
        )


@dataclass(frozen=True, kw_only=True)
class OrderedPatterns(Patterns):
    """In the order of their students, and in single precision."""

    @cached_property
    def _runs(self) -> Runs:
        return Runs(self.student, self.students)

    def total(self, values: Floats | Ints | None = None) -> Floats:
        return single(self._runs.lengths) if values is None else self._runs.total(single(values))


def ordered_patterns(batch: WholeGroups, items: Items, scores: Floats | Ints) -> Patterns:
    """From the questions and the scores of a batch of students' answers."""
    return OrderedPatterns(
        items=single_items(items), scores=single(scores), student=batch.group, students=batch.size
    )


def by_students(patterns: Patterns) -> Iterator[tuple[WholeGroups, Patterns]]:
    for batch in batches(patterns.student, patterns.students):
        items, scores = patterns.items.take(batch.answers), patterns.scores[batch.answers]
        yield batch, ordered_patterns(batch, items, scores)
