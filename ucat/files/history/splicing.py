"""Amending sittings: their headings are replaced, and every other byte is copied.

The cache and the index are carried over to the new file, with the same changes made to them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import xxhash

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history import cache, index
from ucat.files.history.blocks import DECIMALS, SITTING, Amendment, amend, format_field
from ucat.files.history.cache import Extent, Snapshot
from ucat.files.history.coded import Coded, Measures
from ucat.files.history.columns import AnyColumn, SittingColumns, overwritten
from ucat.files.history.file import REPAIR_ADVICE, HistoryFile
from ucat.files.history.reader import LINE_READERS, QUESTION, BlockReader, read_name
from ucat.files.history.text import decoded, split_blocks, utf8_of
from ucat.progress import Progress

_FIRST_ANSWER = QUESTION.encode()


class Splice:
    """Make it, write its `pieces` over the history, and `carry_over`: all under the lock."""

    def __init__(
        self, history: HistoryFile, changes: Mapping[str, Amendment], progress: Progress
    ) -> None:
        self._history, self._changes, self._progress = history, changes, progress
        self._reader = BlockReader()
        self._had_index = history.index.exists()
        self._before = cache.load(history, lock=False)  # None once it can't be carried over
        self._amended: list[str] = []  # the identifiers of the blocks that were spliced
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
            blocks = split_blocks(utf8_of(contents))
            yield next(blocks)
            yield from map(self._spliced, blocks)
            if self._before and self._before.extent != Extent.of(contents):
                self._before = None  # an editor has just saved it
        contents.require_sound(REPAIR_ADVICE)

    def _spliced(self, block: bytes) -> bytes:
        above, label, answers = block.partition(_FIRST_ANSWER)
        heading = decoded(above)
        stated = SITTING.search(heading, 0, 4096)
        if not stated:
            return self._given_an_identifier(decoded(block)).encode()
        identifier = stated[1]
        change = self._changes.get(identifier)
        if not change:
            return block
        self._amended.append(identifier)
        if "name" in change:  # which the block's last line repeats
            return amend(decoded(block), identifier, change).encode()
        return amend(heading, identifier, change).encode() + label + answers

    def _given_an_identifier(self, block: str) -> str:
        """All of the original's blocks get one, so that twins stay apart."""
        identifier = self._reader.identify(block)
        if not identifier:
            return block
        self._before = None
        return amend(block, identifier, self._changes.get(identifier, {}))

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
        changes = {identifier: self._changes[identifier] for identifier in self._amended}
        columns = _with_changes(before.columns, changes)
        if columns is None or len(changes) != len(self._amended):  # a block that is there twice
            return None
        if history.keys:
            written = replace(written, records=storage.count_records(history.path, history.keys))
        return Snapshot(columns=columns, extent=written, notes=[], damage=[])


def _with_changes(
    columns: SittingColumns, changes: Mapping[str, Amendment]
) -> SittingColumns | None:
    """None if one of them is of no sitting here."""
    row_of = {identifier: row for row, identifier in enumerate(columns.column("id").tolist())}
    if not changes.keys() <= row_of.keys():
        return None
    by_field: dict[str, dict[int, Any]] = defaultdict(dict)
    for identifier, change in changes.items():
        for name, value in change.items():
            by_field[name][row_of[identifier]] = value
    held = {
        name: overwritten(columns.held[name], list(by_row), _as_read(name, list(by_row.values())))
        for name, by_row in by_field.items()
    }
    return columns.with_columns(**held)


def _as_read(name: str, values: list[Any]) -> AnyColumn:
    """As they come back from the text, which rounds and tidies them."""
    if name == "revised":
        exact = Measures.of(values)
        ability, se = (
            np.array([round(figure, DECIMALS) for figure in figures.tolist()])
            for figures in (exact.ability, exact.se)
        )
        return Measures(ability=ability, se=se, bound=exact.bound)
    read = read_name if name == "name" else LINE_READERS[name]
    return Coded.of(values).map(
        lambda value: read("" if value is None else format_field(name, value))
    )
