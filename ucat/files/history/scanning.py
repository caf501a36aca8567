"""A history's text read straight into columns, with no Python step for each answer.

This is an index under `reader.py`, which gives every line its meaning: each distinct answer is read
by it once. A block that isn't laid out as ucat writes them is handed to it whole.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from ucat.files.history import reader
from ucat.files.history.coded import Bools, Coded, Numbers, Tuples, narrow
from ucat.files.history.columns import SittingColumns
from ucat.files.history.file import HistoryFile, Reading
from ucat.files.history.headings import Headings
from ucat.files.history.layout import Part, Run, runs_of
from ucat.files.history.lookup import UNREADABLE, QuickLookup
from ucat.files.history.text import decoded, split_blocks
from ucat.records import Sitting

T = TypeVar("T")

_ANSWER_PARTS = (Part.ANSWER, Part.SECONDS, Part.OPTION_ORDER)


class _Entries(Generic[T]):
    """One part of every answer, gathered run by run."""

    def __init__(self, lookup: QuickLookup[T]) -> None:
        self.lookup = lookup
        self._codes: list[Numbers] = []
        self._lengths: list[Numbers] = []

    def keep(self, codes: Numbers, lengths: Numbers) -> None:
        self._codes.append(narrow(codes, len(self.lookup.found)))
        self._lengths.append(lengths)

    def kept(self) -> Tuples[T]:
        entries = Coded(self.lookup.found, np.concatenate(self._codes))
        return Tuples(entries.take(slice(None)), np.concatenate(self._lengths))


class Scan:
    """One pass over a history's text, or over its end. Raises FaultyFile."""

    def __init__(self, history: HistoryFile, pieces: Iterable[bytes], whole: bool = False) -> None:
        self._reading = Reading(history.path)
        self._headings = Headings()
        self._answers = _Entries(QuickLookup(partial(self._reading.reader.read_answer, ours=True)))
        self._seconds = _Entries(QuickLookup(reader.read_seconds))
        self._orders = _Entries(QuickLookup(reader.read_option_order))
        self._regular = 0  # sittings so far
        self._handed_over: list[tuple[int, Sitting]] = []  # with how many of those stand above it

        for number, run in enumerate(runs_of(pieces)):
            if number == 0 and whole:
                # Halved, as later sittings may be shorter than these.
                history.refuse_too_many(usual_size=run.size // len(run) // 2 if len(run) else 100)
            self._read_top(run)
            self._read_irregular(run, regular=self._read_regular(run))
        self._reading.finish()
        self.columns = self._in_order()
        self.notes, self.preface = self._reading.notes, self._reading.preface
        self.has_made_up_ids = self._reading.reader.has_made_up_ids

    def _read_top(self, run: Run) -> None:
        preface, *blocks = map(decoded, split_blocks([run.above]))
        self._reading.preface += preface
        self._hand_over(blocks, line=run.line_at(0) + preface.count("\n"), above=self._regular)

    def _read_regular(self, run: Run) -> Bools:
        """Returns which stretches those were."""
        rows = {part: np.flatnonzero(run.parts == part) for part in _ANSWER_PARTS}
        owners = {part: run.stretch[found] for part, found in rows.items()}
        answered, timed, ordered = (np.bincount(o, minlength=len(run)) for o in owners.values())
        regular: Bools = run.regular & ((timed == 0) | (timed == answered))
        regular &= self._headings.read(run, with_option_orders=ordered > 0)

        def codes(part: Part, entries: _Entries[Any]) -> Numbers:
            """Only of the stretches that are still regular, as are `rows` and `owners` after it."""
            if not regular.all():
                wanted = regular[owners[part]]
                rows[part], owners[part] = rows[part][wanted], owners[part][wanted]
            return entries.lookup.codes(run.data, *run.values(part, rows[part]))

        answers = codes(Part.ANSWER, self._answers)
        regular[owners[Part.ANSWER][answers == UNREADABLE]] = False
        self._answers.keep(answers[regular[owners[Part.ANSWER]]], answered[regular])
        self._seconds.keep(codes(Part.SECONDS, self._seconds), timed[regular])

        # Where any answer has an order, every answer has an entry.
        shuffled, has_orders = codes(Part.OPTION_ORDER, self._orders), regular & (ordered > 0)
        orders = np.full(len(answers), self._orders.lookup[b""])
        orders[np.searchsorted(rows[Part.ANSWER], rows[Part.OPTION_ORDER]) - 1] = shuffled
        lengths = np.where(has_orders, answered, 0)[regular]
        self._orders.keep(orders[has_orders[owners[Part.ANSWER]]], lengths)

        self._headings.keep(regular)
        return regular

    def _read_irregular(self, run: Run, *, regular: Bools) -> None:
        self._reading.count(int(regular.sum()), line=1)
        above = self._regular + np.cumsum(regular)
        for index in np.flatnonzero(~regular).tolist():
            start, end = run.starts[index], run.ends[index]
            _, *blocks = map(decoded, split_blocks([run.data[start:end]]))
            self._hand_over(blocks, line=run.line_at(start), above=above[index])
        self._regular += int(regular.sum())

    def _hand_over(self, blocks: Iterable[str], *, line: int, above: int) -> None:
        for block in blocks:
            self._reading.count(1, line=line)
            if sitting := self._reading.read(block, line=line):
                self._handed_over.append((above, sitting))
            line += block.count("\n")

    def _in_order(self) -> SittingColumns:
        columns = SittingColumns(self._headings.kept()).with_columns(
            answers=self._answers.kept(),
            seconds=self._seconds.kept(),
            option_orders=self._orders.kept(),
        )
        if self._handed_over:
            above, sittings = zip(*self._handed_over, strict=True)
            columns = SittingColumns.joined([columns, SittingColumns.of(sittings)])
            if self._regular:
                late = np.arange(self._regular, len(columns))
                columns = columns.take(np.insert(np.arange(self._regular), above, late))
        return _without_repeats(columns)


def _without_repeats(columns: SittingColumns) -> SittingColumns:
    """As `HistoryFile.read`: a block that was cut short gives way to a later copy."""
    identifiers = columns.column("id")
    if len(identifiers.values) == len(columns):
        return columns
    wholeness = columns.wholeness()
    rows: dict[int, int] = {}
    for row, code in enumerate(identifiers.codes.tolist()):
        if code not in rows or wholeness[row] > wholeness[rows[code]]:
            rows[code] = row
    return columns.take(np.array(list(rows.values())))
