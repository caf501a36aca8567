"""A long history's sittings, kept beside it as columns, so that its text is parsed only once.

The cache is never trusted over the history. It holds a digest of every byte that it was made from,
and is used only while the history starts with exactly those, followed by nothing but whole new
sittings. In any other case the text is read from its start, which finds whatever is wrong.
"""

import json
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import xxhash

from ucat import __version__
from ucat.errors import FaultyFile, UcatError
from ucat.files import disk, storage
from ucat.files.history.blocks import FORMAT, SITTING
from ucat.files.history.columns import SittingColumns
from ucat.files.history.file import History, HistoryFile, blocks_of
from ucat.files.history.labels import SittingLabel, Wanted
from ucat.files.history.packing import LAYOUT, packed, unpacked
from ucat.files.history.reader import BadBlock, BlockReader
from ucat.progress import Progress, silent
from ucat.records import MAX_SITTINGS, Sitting

_SMALLEST = 2**20  # bytes: a shorter history is read too quickly to need a cache
_SAVE_AFTER = 300  # fewer new sittings are quicker to read again than the cache is to write
# Another release may read the same text differently.
_MADE_BY = json.dumps([__version__, LAYOUT]).encode()
_SUM_LENGTH = xxhash.xxh3_128().digest_size


@dataclass(frozen=True, kw_only=True)
class _Cached:
    columns: SittingColumns
    newer: list[Sitting]  # read from the text that was added since
    notes: list[str]

    def history(self, wanted: Wanted | None = None) -> History:
        columns = SittingColumns.joined([self.columns, SittingColumns.of(self.newer)])
        if wanted:
            columns = columns.take(np.array([True, *map(wanted, columns.labels()[1:])]))
        return History(columns, self.notes)


def read_history(
    history: HistoryFile, progress: Progress = silent, wanted: Wanted | None = None
) -> History:
    """As `HistoryFile.read`, though it may give sittings that aren't wanted too."""
    try:
        found = _read(history, progress)
    except FaultyFile:
        if wanted is None:
            raise
        found = None  # the fault may be in a sitting that isn't wanted
    if isinstance(found, _Cached):
        return found.history(wanted)
    return found or history.read(progress, wanted=wanted)


def read_labels(history: HistoryFile, progress: Progress = silent) -> list[SittingLabel]:
    """Of a faulty history too."""
    with suppress(FaultyFile):
        match _read(history, progress):
            case _Cached() as cached:
                return SittingColumns.of(cached.history().sittings).labels()
            case History() as whole:
                return list(map(SittingLabel.of, whole.sittings))
    return list(history.labels(progress))


def _read(history: HistoryFile, progress: Progress) -> _Cached | History | None:
    """From the cache, or else whole and then cached. None for a history that gets no cache."""
    if not history.path.exists() or history.path.stat().st_size < _SMALLEST:
        return None
    if not history.is_appendable():  # how to decode it is a choice, or it is yet to be encrypted
        return None
    state = _state(history)
    cached = _load(history, progress)
    if cached and len(cached.newer) < _SAVE_AFTER:
        return cached
    whole = cached.history() if cached else history.read(progress)
    if whole.sittings and not whole.damage:
        with suppress(OSError, UcatError):  # it is read-only, or in use: the reading stands
            _save(history, whole, state)
    return whole


def _state(history: HistoryFile) -> tuple[int, int, int]:
    found = history.path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _load(history: HistoryFile, progress: Progress) -> _Cached | None:
    try:
        data = storage.read_secret(history.cache, history.keys)
    except (OSError, UcatError):
        return None
    checksum, data = data[:_SUM_LENGTH], data[_SUM_LENGTH:]
    if checksum != _checksum(data):
        return None
    columns, about = unpacked(data)
    with history.open(progress) as contents:
        if contents.digest(about["reach"]) != about["digest"]:
            return None
        contents.skip(about["reach"], records=about["records"])
        newer = _whole_sittings(contents) if contents.size > about["reach"] else []
    if newer is None or len(columns) + len(newer) > MAX_SITTINGS:
        return None
    identifiers = {sitting.id for sitting in newer}
    if len(identifiers) < len(newer) or not identifiers.isdisjoint(columns.column("id").values):
        return None  # one was written again
    notes = [f"{history.path}{note}" for note in about["notes"]]
    return _Cached(columns=columns, newer=newer, notes=notes)


def _whole_sittings(contents: storage.Contents) -> list[Sitting] | None:
    """None if there is anything but sittings as ucat adds them."""
    reader, sittings = BlockReader(), []
    blocks = blocks_of(contents, encoding="utf-8")
    if next(blocks):
        return None
    for block in blocks:
        try:
            sitting = reader.read(block)
        except BadBlock:
            return None
        if not (sitting and FORMAT in block and SITTING.search(block)):
            return None
        sittings.append(sitting)
    return None if contents.damage or contents.torn else sittings


def _save(history: HistoryFile, whole: History, state: tuple[int, int, int]) -> None:
    """`state` is the history's from before it was read."""
    with history.open() as contents:
        if not contents.ends_a_line():
            return
        about = {
            "reach": contents.size,
            "digest": contents.digest(contents.size),
            "records": storage.count_records(history.path, history.keys) if history.keys else 0,
            "notes": [note.removeprefix(str(history.path)) for note in whole.notes],
        }
    data = b"".join(packed(SittingColumns.of(whole.sittings), about))
    with history.locked(wait=0):
        # A student who was erased meanwhile must not come back, nor an encrypted history's text.
        if _state(history) == state:
            pieces = storage.pack([_checksum(data) + data], history.keys)
            disk.write(history.cache, pieces, like=history.path)


def _checksum(data: bytes) -> bytes:
    digest = xxhash.xxh3_128(_MADE_BY)
    digest.update(data)
    return digest.digest()
