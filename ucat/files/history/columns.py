"""Sittings as columns: a table of each field's distinct values, and arrays that point into it.

Packed, they are a numpy archive with the tables as JSON. Nothing in it can run when it is read.
"""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ucat.files.history.labels import SittingLabel
from ucat.records import Answer, Ended, Interruption, Measure, RevisedModel, Role, Sitting

T = TypeVar("T")
Numbers = NDArray[np.integer[Any]]

FIELDS = [field.name for field in fields(Sitting)]
_TUPLES = ("answers", "seconds", "option_orders", "passed_over", "interruptions")
_BATCH = 2000  # sittings made at a time, so that the lists they are made from stay small


class _Form(NamedTuple):
    """How a value, or an entry of a tuple, is kept in JSON's types."""

    store: Callable[[Any], Any]
    restore: Callable[[Any], Any]


_MEASURE = _Form(attrgetter("ability", "se", "bound"), lambda kept: Measure(*kept))
_FORMS = {
    "date": _Form(datetime.isoformat, datetime.fromisoformat),
    "ended": _Form(str, Ended),
    "measure": _MEASURE,
    "revised": _MEASURE,
    "revised_model": _Form(str, RevisedModel),
    "option_orders": _Form(list, tuple),
    "answers": _Form(
        lambda answer: {field.name: getattr(answer, field.name) for field in fields(Answer)},
        lambda kept: Answer(**kept | {"role": Role(kept["role"])}),
    ),
    "interruptions": _Form(
        lambda each: asdict(each) | {"when": each.when.isoformat()},
        lambda kept: Interruption(**kept | {"when": datetime.fromisoformat(kept["when"])}),
    ),
}


def number_objects(values: Sequence[T]) -> tuple[list[T], NDArray[np.intp]]:
    """The distinct objects; and for each of `values`, its index among them.

    The history's reader makes equal values one object, and telling objects apart is far quicker
    than comparing them. Equal values that aren't shared are only listed twice.
    """
    addresses = np.fromiter(map(id, values), np.uint64, len(values))
    in_order = np.sort(addresses)
    distinct = np.concatenate([in_order[:1], in_order[1:][in_order[1:] != in_order[:-1]]])
    numbers = np.searchsorted(distinct, addresses)
    places = np.empty(len(distinct), np.intp)
    places[numbers] = np.arange(len(values))
    return [values[place] for place in places.tolist()], numbers


def with_values(sittings: Sequence[Sitting], **columns: Sequence[Any]) -> list[Sitting]:
    """As `dataclasses.replace` on each, given each one's new values by field."""
    return _made(len(sittings), lambda name: columns.get(name) or map(attrgetter(name), sittings))


def _made(count: int, column: Callable[[str], Iterable[Any]]) -> list[Sitting]:
    """Filled a field at a time, which is several times quicker than a frozen class's `__init__`."""
    sittings = [object.__new__(Sitting) for _ in range(count)]
    for name in FIELDS:
        list(map(getattr(Sitting, name).__set__, sittings, column(name)))
    return sittings


@dataclass(frozen=True)
class SittingColumns:
    tables: dict[str, list[Any]]  # by field: its distinct values, in JSON's types
    numbers: dict[str, Numbers]  # each sitting's place in the table, or each entry's of a tuple
    lengths: dict[str, Numbers]  # of each sitting's tuple

    @classmethod
    def of(cls, sittings: Sequence[Sitting]) -> Self:
        columns = cls({}, {}, {})
        for name in FIELDS:
            values = list(map(attrgetter(name), sittings))
            if name in _TUPLES:
                columns.lengths[name] = np.fromiter(map(len, values), np.uint32, len(values))
                values = list(chain.from_iterable(values))
            table, numbers = number_objects(values)
            if name in _TUPLES:  # those of different readings are equal without being shared
                places: dict[Any, int] = {}
                numbers = np.array([places.setdefault(v, len(places)) for v in table])[numbers]
                table = list(places)
            if form := _FORMS.get(name):
                table = [None if value is None else form.store(value) for value in table]
            columns.tables[name] = table
            columns.numbers[name] = numbers.astype(np.min_scalar_type(len(table)))
        return columns

    def __len__(self) -> int:
        return len(self.numbers["id"])

    def labels(self) -> list[SittingLabel]:
        days = (date[:10] if date else "" for date in self._stored("date"))
        columns = (days if name == "day" else self._stored(name) for name in SittingLabel._fields)
        return list(map(SittingLabel._make, zip(*columns, strict=True)))

    def sittings(self, wanted: Sequence[bool] | None = None) -> list[Sitting]:
        """All, or those marked. What was one object is one again."""
        keep = np.ones(len(self), bool) if wanted is None else np.array(wanted, bool)
        return _made(int(keep.sum()), lambda name: self._values(name, keep))

    def _stored(self, name: str) -> Iterator[Any]:
        return map(self.tables[name].__getitem__, self.numbers[name].tolist())

    def _values(self, name: str, keep: NDArray[np.bool_]) -> list[Any]:
        """One field of each sitting that is kept."""
        if name not in _TUPLES:
            numbers = self.numbers[name][keep]
            return list(self._restored(name, numbers)[numbers])
        numbers = self.numbers[name][np.repeat(keep, self.lengths[name])]
        table = self._restored(name, numbers)
        edges = [0, *np.cumsum(self.lengths[name][keep]).tolist()]
        tuples: list[tuple[Any, ...]] = []
        for first in range(0, len(edges) - 1, _BATCH):
            batch = edges[first : first + _BATCH + 1]
            entries = tuple(table[numbers[batch[0] : batch[-1]]].tolist())
            tuples += (entries[start - batch[0] : end - batch[0]] for start, end in pairwise(batch))
        return tuples

    def _restored(self, name: str, numbers: Numbers) -> NDArray[np.object_]:
        """A field's table, in which at least the values at `numbers` are as a Sitting has them."""
        table = np.fromiter(self.tables[name], object, len(self.tables[name]))
        if form := _FORMS.get(name):
            needed = np.zeros(len(table), bool)
            needed[numbers] = True
            values = (None if kept is None else form.restore(kept) for kept in table[needed])
            table[needed] = np.fromiter(values, object)
        return table

    def packed(self, about: dict[str, Any]) -> bytes:
        text = json.dumps({"about": about, "tables": self.tables}).encode()
        arrays: dict[str, Any] = {f"{name} lengths": each for name, each in self.lengths.items()}
        arrays |= self.numbers
        archive = io.BytesIO()
        np.savez(archive, text=np.frombuffer(text, np.uint8), **arrays)
        return archive.getvalue()

    @classmethod
    def unpacked(cls, data: bytes) -> tuple[Self, dict[str, Any]]:
        """With the `about` that they were packed with."""
        with np.load(io.BytesIO(data)) as archive:
            text = json.loads(archive["text"].tobytes())
            numbers = {name: archive[name] for name in FIELDS}
            lengths = {name: archive[f"{name} lengths"] for name in _TUPLES}
        return cls(text["tables"], numbers, lengths), text["about"]
