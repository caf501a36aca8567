"""Many sittings, held a field at a time. A `Sitting` is made only when one is asked for."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ucat.files.history.coded import Coded, Floats, Measures, Rows, Tuples, narrow
from ucat.files.history.combining import combinations
from ucat.files.history.labels import SittingLabel
from ucat.files.history.reader import wholeness
from ucat.records import Sitting

T = TypeVar("T")
AnyColumn = Coded[Any] | Measures | Tuples[Any]

FIELDS = [field.name for field in fields(Sitting)]
MEASURES = ("measure", "revised")
TUPLES = ("answers", "seconds", "option_orders", "passed_over", "interruptions")


def filled(kind: type[T], count: int, column: Callable[[str], Iterable[Any]]) -> list[T]:
    """Records filled a field at a time: several times quicker than a frozen class's `__init__`."""
    records = [object.__new__(kind) for _ in range(count)]
    for name in kind.__slots__:  # type: ignore[attr-defined]
        deque(map(getattr(kind, name).__set__, records, column(name)), maxlen=0)
    return records


class SittingColumns(Sequence[Sitting]):
    """Indexing makes one sitting, and iterating makes them all. Each is made once.

    In `held`, dates are ISO text or empty: they are slow to make, and equal across time zones.
    """

    def __init__(self, held: Mapping[str, AnyColumn]) -> None:
        self.held = held
        self._made: dict[int, Sitting] = {}
        self._all: list[Sitting] | None = None

    @classmethod
    def of(cls, sittings: Sequence[Sitting]) -> "SittingColumns":
        if isinstance(sittings, SittingColumns):
            return sittings
        columns = cls({name: _held(name, map(attrgetter(name), sittings)) for name in FIELDS})
        columns._all = list(sittings)
        return columns

    # A field of every sitting

    def column(self, name: str) -> Coded[Any]:
        """Any field that is no measure or tuple. Its values are distinct, and all in use."""
        held = self.held[name]
        assert isinstance(held, Coded)
        return Coded(list(map(_date, held.values)), held.codes) if name == "date" else held

    def days(self) -> Coded[str]:
        """As 2026-01-31, or empty."""
        dates = self.held["date"]
        assert isinstance(dates, Coded)
        return dates.map(lambda text: text[:10])

    def measures(self, name: Literal["measure", "revised", "latest"]) -> Measures:
        if name == "latest":
            first, revised = self.measures("measure"), self.measures("revised")
            rows = np.arange(len(self))
            both = Measures.joined([first, revised]).merged()
            return both.take(np.where(revised.known, len(self) + rows, rows))
        held = self.held[name]
        assert isinstance(held, Measures)
        return held

    def latest_percents(self) -> Floats:
        """NaN where there is none."""
        first, revised = (self.column(name).array(float) for name in ("percent", "revised_percent"))
        return np.where(self.measures("revised").known, revised, first)

    def tuples(self, name: str) -> Tuples[Any]:
        held = self.held[name]
        assert isinstance(held, Tuples)
        return held

    def entries(self, name: str) -> Coded[Any]:
        """Those of every sitting's tuple, end to end. A value may be listed more than once."""
        return self.tuples(name).entries

    def lengths(self, name: str) -> NDArray[np.intp]:
        return self.tuples(name).lengths

    def alike(self, *names: str) -> Coded[Sitting]:
        """One sitting stands for all that agree with it in these fields."""
        codes, first = combinations([self.column(name) for name in names])
        return Coded(self.at(first), narrow(codes, len(first)))

    def wholeness(self) -> list[tuple[bool, int]]:
        """For choosing between two copies of a sitting."""
        endings, answers = self.column("ended").tolist(), self.lengths("answers").tolist()
        return list(map(wholeness, endings, answers))

    def labels(self) -> list[SittingLabel]:
        columns = (self.days() if f == "day" else self.column(f) for f in SittingLabel._fields)
        return list(map(SittingLabel._make, zip(*(c.tolist() for c in columns), strict=True)))

    # Other columns from these

    def take(self, rows: Rows) -> "SittingColumns":
        """By a mask, or by indices."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return SittingColumns({name: held.take(rows) for name, held in self.held.items()})

    @staticmethod
    def joined(parts: Sequence["SittingColumns"]) -> "SittingColumns":
        filled_parts = [part for part in parts if len(part)]
        if len(filled_parts) < 2:
            return filled_parts[0] if filled_parts else SittingColumns.of([])
        return SittingColumns(
            {name: _joined([part.held[name] for part in filled_parts]) for name in FIELDS}
        )

    def with_columns(self, **held: AnyColumn) -> "SittingColumns":
        return SittingColumns({**self.held, **held})

    def with_sittings(self, sittings: Mapping[int, Sitting]) -> "SittingColumns":
        """Each takes the place of the one at its index."""
        if not sittings:
            return self
        new = self.of(list(sittings.values())).held
        return SittingColumns(
            {name: overwritten(self.held[name], list(sittings), new[name]) for name in FIELDS}
        )

    # As a sequence

    def at(self, indices: NDArray[np.intp]) -> list[Sitting]:
        """As indexing with each, but quicker for many."""
        wanted = indices.tolist()
        if self._all is None and len(wanted) > 50:
            self._made = dict(zip(wanted, self.take(indices), strict=True)) | self._made
        return [self[index] for index in wanted]

    def __len__(self) -> int:
        return len(self.held["id"])

    @overload
    def __getitem__(self, index: int) -> Sitting: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sitting]: ...
    def __getitem__(self, index: int | slice) -> Sitting | list[Sitting]:
        if self._all is not None:
            return self._all[index]
        if isinstance(index, slice):
            return self.at(np.arange(len(self))[index])
        row = range(len(self))[index]
        if row not in self._made:
            values: dict[str, Any] = {name: held[row] for name, held in self.held.items()}
            values["date"] = _date(values["date"])
            self._made[row] = Sitting(**values)
        return self._made[row]

    def __iter__(self) -> Iterator[Sitting]:
        if self._all is None:
            columns = {**self.held, "date": self.column("date")}
            made = filled(Sitting, len(self), lambda name: columns[name].tolist())
            for row, sitting in self._made.items():
                made[row] = sitting
            self._all = made
        return iter(self._all)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


def overwritten(column: AnyColumn, rows: list[int], new: AnyColumn) -> AnyColumn:
    """`new` has an entry for each of these rows."""
    sources = np.arange(len(column))
    sources[rows] = len(column) + np.arange(len(rows))
    return _joined([column, new]).take(sources)


def _joined(parts: Sequence[Any]) -> AnyColumn:
    """One field of several runs of sittings, end to end."""
    whole: AnyColumn = type(parts[0]).joined(parts).merged()
    return whole


def _held(name: str, rows: Iterable[Any]) -> AnyColumn:
    if name in MEASURES:
        return Measures.of(rows)
    if name in TUPLES:
        return Tuples.of(rows)
    if name == "date":
        return Coded.of(date.isoformat(" ") if date else "" for date in rows)
    return Coded.of(rows)


def _date(text: str) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
