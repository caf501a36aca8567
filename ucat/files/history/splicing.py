"""Amending sittings: their headings are replaced, and every other byte is copied.

The cache and the index are carried over to the new file, by reading only those headings again.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import xxhash

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history import cache, index
from ucat.files.history.blocks import SITTING, Amendment, amend
from ucat.files.history.cache import Extent, Snapshot
from ucat.files.history.columns import FIELDS, SittingColumns, joined
from ucat.files.history.file import HistoryFile, split_blocks, utf8_of
from ucat.files.history.layout import Run, runs_of
from ucat.files.history.reader import RESPONSES, BlockReader
from ucat.files.history.scanning import Scan
from ucat.progress import Progress

_NOT_IN_HEADING = ("answers", "seconds", "option_orders")
_BLOCK_END = RESPONSES[1:].encode() + b"\n"


class Splice:
    """Make it, write its `pieces` over the history, and `carry_over`: all under the lock."""

    def __init__(
        self, history: HistoryFile, changes: Mapping[str, Amendment], progress: Progress
    ) -> None:
        self._history, self._changes, self._progress = history, changes, progress
        self._reader = BlockReader()
        self._had_index = history.index.exists()
        self._before = cache.load(history, lock=False)  # None once it can't be carried over
        self._headings: list[bytes] = []  # the new ones, each as a block with no answers
        self._written: Extent | None = None

    def pieces(self) -> Iterator[bytes]:
        digest, reach, last = xxhash.xxh3_128(), 0, b""
        for last in self._history.packed_bytes(self._blocks()):
            digest.update(last)
            reach += len(last)
            yield last
        self._written = Extent(
            reach=reach, digest=digest.hexdigest(), records=0, ends_a_line=last.endswith(b"\n")
        )

    def _blocks(self) -> Iterator[bytes]:
        with storage.Contents(self._history.path, self._history.keys, self._progress) as contents:
            for run in runs_of(utf8_of(contents)):
                yield from self._block_by_block(run.above)
                yield from self._spliced(run)
            if self._before and self._before.extent != Extent.of(contents):
                self._before = None  # an editor has just saved it
        contents.require_sound("`ucat repair` keeps every undamaged sitting.")

    def _spliced(self, run: Run) -> Iterator[bytes]:
        data = run.data
        columns = (run.regular, run.starts, run.heading_ends, run.ends)
        for regular, start, middle, end in zip(*(each.tolist() for each in columns), strict=True):
            heading = run.text(start, middle)
            identifier = SITTING.search(heading, 0, 4096)
            if not (regular and identifier):
                yield from self._block_by_block(run.text(start, end))
            elif change := self._changes.get(identifier[1]):
                new = amend(heading, identifier[1], change).encode()
                self._headings.append(new + _BLOCK_END)
                if "name" in change:  # which the block's last line repeats
                    yield amend(run.text(start, end), identifier[1], change).encode()
                else:
                    yield new + data[middle:end]
            else:
                yield data[start:end]

    def _block_by_block(self, text: str) -> Iterator[bytes]:
        preface, *blocks = split_blocks([text])
        yield preface.encode()
        for block in blocks:
            # All of the original's blocks get their identifier, so that twins stay apart.
            identifier, new = self._reader.identify(block), block
            if identifier:
                new = amend(block, identifier, self._changes.get(identifier, {}))
            if new != block:
                self._before = None
            yield new.encode()

    def carry_over(self) -> None:
        """A cache or an index that can't be written is made again when it is next wanted."""
        history = self._history
        with suppress(OSError, UcatError):
            if after := self._after():
                disk.write(history.cache, cache.cache_of(history, after), like=history.path)
                if self._had_index:
                    index.save(
                        history, index.of_columns(history, after.columns, after.extent.reach)
                    )

    def finish(self) -> None:
        """Once the lock is free: the next student mustn't wait for an index that was lost."""
        if self._had_index and not self._history.index.exists():
            index.read_index(self._history)

    def _after(self) -> Snapshot | None:
        history, before, written = self._history, self._before, self._written
        if not before or not written or before.notes:  # their line numbers may have moved
            return None
        new = Scan(history, self._headings).columns
        columns = _with_headings(before.columns, new)
        if columns is None or len(new) != len(self._headings):  # a block that is there twice
            return None
        if history.keys:
            written = replace(written, records=storage.count_records(history.path, history.keys))
        return Snapshot(columns=columns, extent=written, notes=[], damage=[])


def _with_headings(columns: SittingColumns, new: SittingColumns) -> SittingColumns | None:
    """None if one of them is of no sitting here."""
    row_of = {identifier: row for row, identifier in enumerate(columns.column("id").tolist())}
    replaced = [row_of.get(identifier, -1) for identifier in new.column("id").tolist()]
    if -1 in replaced:
        return None
    rows = np.arange(len(columns))
    rows[replaced] = len(columns) + np.arange(len(new))
    names = (name for name in FIELDS if name not in _NOT_IN_HEADING)
    return columns.with_columns(
        **{name: joined([columns.held[name], new.held[name]]).take(rows) for name in names}
    )
