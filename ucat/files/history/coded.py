"""The three shapes in which a field of many sittings is held, with no object for each sitting."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, pairwise
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ucat.records import Measure

T = TypeVar("T")
U = TypeVar("U")
Numbers = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Rows = Numbers | Bools | slice

_BATCH = 2000  # tuples made at a time, so that the lists they are made from stay small


def narrow(codes: Numbers, values: int) -> Numbers:
    """In the smallest unsigned type that can point into so many values."""
    return codes.astype(np.min_scalar_type(values), copy=False)


def _number_objects(values: Sequence[T]) -> tuple[list[T], NDArray[np.intp]]:
    """The distinct objects; and for each of `values`, its index among them.

    The history's reader makes equal values one object, and telling objects apart is far quicker
    than comparing them. Equal values that aren't shared are listed twice.
    """
    addresses = np.fromiter(map(id, values), np.uint64, len(values))
    _, places, numbers = np.unique(addresses, return_index=True, return_inverse=True)
    return [values[place] for place in places.tolist()], numbers


@dataclass(frozen=True, eq=False)
class Coded(Generic[T]):
    """Row `i` is `values[codes[i]]`, so work on a value is done once, however many rows have it.

    The codes are narrow and unsigned: widen them before any arithmetic.
    """

    values: Sequence[T]
    codes: Numbers

    @staticmethod
    def of(rows: Iterable[U]) -> "Coded[U]":
        """Its values are distinct, and in the order in which they first come."""
        rows = list(rows)
        places = dict(zip(dict.fromkeys(rows), count()))
        if len(places) == 1:
            return Coded.same(rows[0], len(rows))
        dtype = np.min_scalar_type(len(places))
        if len(places) == len(rows):
            return Coded(rows, np.arange(len(rows), dtype=dtype))
        return Coded(list(places), np.fromiter(map(places.__getitem__, rows), dtype, len(rows)))

    @staticmethod
    def same(value: U, rows: int) -> "Coded[U]":
        return Coded([value] if rows else [], np.zeros(rows, np.uint8))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> T:
        return self.values[int(self.codes[row])]

    def tolist(self) -> list[T]:
        if len(self) < len(self.values):
            return [self.values[code] for code in self.codes.tolist()]
        rows: list[T] = self._table[self.codes].tolist()
        return rows

    @cached_property
    def _table(self) -> NDArray[np.object_]:
        return np.fromiter(self.values, object, len(self.values))

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        """As floats, None is NaN."""
        return np.array(self.values, dtype)[self.codes]

    def counts(self) -> Counter[T]:
        """How many rows have each value."""
        distinct = self.merged()
        times = np.bincount(distinct.codes, minlength=len(distinct.values)).tolist()
        return +Counter(dict(zip(distinct.values, times, strict=True)))

    def where(self, condition: Callable[[T], object]) -> Bools:
        return np.fromiter(map(condition, self.values), bool, len(self.values))[self.codes]

    def map(self, change: Callable[[T], U]) -> "Coded[U]":
        """Values that come out equal become one."""
        return Coded(list(map(change, self.values)), self.codes).merged()

    def merged(self) -> "Coded[T]":
        """With equal values listed once."""
        distinct = Coded.of(self.values)
        if len(distinct.values) == len(self.values):
            return self
        return Coded(distinct.values, distinct.codes[self.codes])

    def take(self, rows: Rows) -> "Coded[T]":
        """Without the values that none of these rows has."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        if used.all():
            return Coded(self.values, codes)
        values = list(compress(self.values, used.tolist()))
        return Coded(values, narrow(np.cumsum(used) - 1, len(values))[codes])

    @staticmethod
    def joined(parts: "Sequence[Coded[U]]") -> "Coded[U]":
        """End to end. A value that several parts have is listed for each, until it is `merged`."""
        values = list(chain.from_iterable(part.values for part in parts))
        codes = np.concatenate(
            [part.codes for part in parts], dtype=np.min_scalar_type(len(values)), casting="unsafe"
        )
        row = before = 0
        for part in parts:
            codes[row : row + len(part)] += before
            row, before = row + len(part), before + len(part.values)
        return Coded(values, codes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Measures:
    """In units. NaN where a sitting has none."""

    ability: Floats
    se: Floats
    bound: Coded[str]

    @staticmethod
    def of(rows: Iterable[Measure | None]) -> "Measures":
        absent = Measure(np.nan, np.nan)
        measures = [measure or absent for measure in rows]
        return Measures(
            ability=np.array([measure.ability for measure in measures], float),
            se=np.array([measure.se for measure in measures], float),
            bound=Coded.of(measure.bound for measure in measures),
        )

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.ability)

    def __len__(self) -> int:
        return len(self.ability)

    def __getitem__(self, row: int) -> Measure | None:
        ability = float(self.ability[row])
        return None if np.isnan(ability) else Measure(ability, float(self.se[row]), self.bound[row])

    def tolist(self) -> list[Measure | None]:
        known = self.take(self.known)
        made = map(Measure, known.ability.tolist(), known.se.tolist(), known.bound.tolist())
        return [next(made) if is_known else None for is_known in self.known.tolist()]

    def take(self, rows: Rows) -> "Measures":
        return Measures(ability=self.ability[rows], se=self.se[rows], bound=self.bound.take(rows))

    @staticmethod
    def joined(parts: Sequence["Measures"]) -> "Measures":
        return Measures(
            ability=np.concatenate([part.ability for part in parts]),
            se=np.concatenate([part.se for part in parts]),
            bound=Coded.joined([part.bound for part in parts]),
        )

    def merged(self) -> "Measures":
        return Measures(ability=self.ability, se=self.se, bound=self.bound.merged())


@dataclass(frozen=True, eq=False)
class Tuples(Generic[T]):
    """A tuple for each sitting, such as its answers, with their entries end to end."""

    entries: Coded[T]
    lengths: NDArray[np.intp]

    @staticmethod
    def of(rows: Iterable[tuple[U, ...]]) -> "Tuples[U]":
        rows = list(rows)
        values, codes = _number_objects(list(chain.from_iterable(rows)))
        lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        return Tuples(Coded(values, narrow(codes, len(values))), lengths)

    @cached_property
    def edges(self) -> NDArray[np.intp]:
        """Where each tuple starts among the entries, and then where the last ends."""
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> tuple[T, ...]:
        codes = self.entries.codes[self.edges[row] : self.edges[row + 1]]
        return tuple(map(self.entries.values.__getitem__, codes.tolist()))

    def tolist(self) -> list[tuple[T, ...]]:
        if not len(self.entries):
            return [()] * len(self)
        table = np.fromiter(self.entries.values, object, len(self.entries.values))
        tuples: list[tuple[T, ...]] = []
        for first in range(0, len(self), _BATCH):
            edges = self.edges[first : first + _BATCH + 1]
            entries = tuple(table[self.entries.codes[edges[0] : edges[-1]]].tolist())
            tuples += (entries[start:end] for start, end in pairwise((edges - edges[0]).tolist()))
        return tuples

    def map(self, change: Callable[[T], U]) -> "Tuples[U]":
        return Tuples(self.entries.map(change), self.lengths)

    def take(self, rows: Rows) -> "Tuples[T]":
        lengths = self.lengths[rows]
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            return Tuples(self.entries.take(rows.astype(bool).repeat(self.lengths)), lengths)
        moved_by = self.edges[:-1][rows] - (np.cumsum(lengths) - lengths)
        places: Numbers = np.arange(lengths.sum())
        places += np.repeat(moved_by, lengths)
        return Tuples(self.entries.take(places), lengths)

    @staticmethod
    def joined(parts: "Sequence[Tuples[U]]") -> "Tuples[U]":
        entries = Coded.joined([part.entries for part in parts])
        return Tuples(entries, np.concatenate([part.lengths for part in parts]))

    def merged(self) -> "Tuples[T]":
        """Unchanged: comparing answers would cost more than listing a few of them twice."""
        return self
