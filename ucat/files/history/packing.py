"""Columns as bytes: a line of JSON with their values, then their arrays as they lie in memory.

Nothing in them can run when they are read. Only the release that wrote them reads them.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import fields
from datetime import datetime
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.files.history.coded import Coded, Measures, Tuples, narrow
from ucat.files.history.columns import FIELDS, MEASURES, TUPLES, AnyColumn, SittingColumns, filled
from ucat.files.history.combining import combinations
from ucat.records import Answer, Ended, Interruption, RevisedModel, Role

_ALIGNMENT = 8  # bytes
_RECORDS: dict[str, type[Any]] = {"answers": Answer, "interruptions": Interruption}
# Values that JSON gives back as another type.
_RESTORED: dict[str, Callable[[Any], Any]] = {
    "ended": Ended,
    "revised_model": RevisedModel,
    "option_orders": tuple,
    "answers.role": Role,
    "interruptions.when": datetime.fromisoformat,
}
LAYOUT = [FIELDS, *([field.name for field in fields(kind)] for kind in _RECORDS.values())]


def packed(columns: SittingColumns, about: dict[str, Any]) -> list[bytes]:
    store = _Store()
    for name, held in columns.held.items():
        store.put(name, held)
    shapes = {name: (array.dtype.str, len(array)) for name, array in store.arrays.items()}
    head = json.dumps({"about": about, "values": store.values, "arrays": shapes}).encode() + b"\n"
    pieces = [head, *(array.tobytes() for array in store.arrays.values())]
    return [piece + bytes(-len(piece) % _ALIGNMENT) for piece in pieces]


def unpacked(data: bytes) -> tuple[SittingColumns, dict[str, Any]]:
    """With the `about` that they were packed with. Their arrays are views of `data`."""
    offset = data.index(b"\n") + 1
    head, store = json.loads(data[:offset]), _Store()
    store.values = head["values"]
    for name, (dtype, length) in head["arrays"].items():
        offset += -offset % _ALIGNMENT
        store.arrays[name] = np.frombuffer(data, dtype, length, offset)
        offset += store.arrays[name].nbytes
    return SittingColumns({name: store.field(name) for name in FIELDS}), head["about"]


class _Store:
    def __init__(self) -> None:
        self.values: dict[str, Sequence[Any]] = {}
        self.arrays: dict[str, NDArray[Any]] = {}

    def put(self, name: str, held: AnyColumn) -> None:
        match held:
            case Measures():
                self.arrays |= {f"{name}.ability": held.ability, f"{name}.se": held.se}
                self.put(name, held.bound)
            case Tuples():
                self.arrays[f"{name}.lengths"] = narrow(held.lengths, held.lengths.max(initial=0))
                if name in _RECORDS:
                    self._put_records(name, held.entries)
                else:
                    self.put(name, held.entries.merged())
            case Coded():
                self.values[name], self.arrays[name] = held.values, held.codes

    def _put_records(self, name: str, records: Coded[Any]) -> None:
        """Their table is itself kept as columns, and equal records in it become one."""
        table = {}
        for field in fields(_RECORDS[name]):
            values = map(attrgetter(field.name), records.values)
            table[field.name] = Coded.of(map(str, values) if field.name == "when" else values)
        codes, first = combinations(list(table.values()))
        self.arrays[name] = narrow(codes, len(first))[records.codes]
        for field_name, column in table.items():
            self.put(f"{name}.{field_name}", column.take(first))

    def field(self, name: str) -> AnyColumn:
        if name in MEASURES:
            ability, se = self.arrays[f"{name}.ability"], self.arrays[f"{name}.se"]
            return Measures(ability=ability, se=se, bound=self._coded(name))
        if name in TUPLES:
            entries = self._records(name) if name in _RECORDS else self._coded(name)
            return Tuples(entries, self.arrays[f"{name}.lengths"].astype(np.intp))
        return self._coded(name)

    def _coded(self, name: str) -> Coded[Any]:
        values, restore = self.values[name], _RESTORED.get(name)
        return Coded(list(map(restore, values)) if restore else values, self.arrays[name])

    def _records(self, name: str) -> Coded[Any]:
        kind = _RECORDS[name]
        count = len(self.arrays[f"{name}.{fields(kind)[0].name}"])
        records = filled(kind, count, lambda field: self._coded(f"{name}.{field}").tolist())
        return Coded(records, self.arrays[name])
