"""A long history's sittings, kept beside it as columns, so that its text is parsed only once.

The cache is never trusted over the history. It holds a digest of every byte that it was made from,
and is used only while the history starts with exactly those, followed by nothing but whole new
sittings. In any other case the text is read from its start, which finds whatever is wrong.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields

import numpy as np
import xxhash

from ucat import __version__
from ucat.errors import FaultyFile, UcatError
from ucat.files import disk, storage
from ucat.files.history import index
from ucat.files.history.columns import SittingColumns
from ucat.files.history.file import History, HistoryFile
from ucat.files.history.labels import SittingLabel, Wanted
from ucat.files.history.packing import LAYOUT, packed, unpacked
from ucat.files.history.scanning import Scan
from ucat.files.history.text import utf8_of
from ucat.files.storage import Contents
from ucat.progress import Progress, silent
from ucat.records import MAX_SITTINGS

_SAVE_AFTER = 300  # fewer new sittings are quicker to read again than the cache is to write
_SUM_LENGTH = xxhash.xxh3_128().digest_size
_RECORD = 2**20  # bytes that are encrypted at a time


@dataclass(frozen=True, kw_only=True)
class Extent:
    """The bytes of a history that were read."""

    reach: int
    digest: str
    records: int  # if it is encrypted
    ends_a_line: bool  # if not, whatever is added may belong to its last sitting

    @classmethod
    def of(cls, contents: Contents) -> "Extent":
        return cls(
            reach=contents.size,
            digest=contents.digest(contents.size),
            records=contents.records,
            ends_a_line=contents.ends_a_line(),
        )


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    columns: SittingColumns
    extent: Extent
    notes: list[str]
    damage: list[str]
    unsaved: int = 0  # sittings that were read from the text, after those of the cache


# Another release may read the same text differently.
_MADE_BY = json.dumps([__version__, LAYOUT, [field.name for field in fields(Extent)]]).encode()


def read_history(
    history: HistoryFile, progress: Progress = silent, wanted: Wanted | None = None
) -> History:
    """As `HistoryFile.read`, though it may give sittings that aren't wanted too."""
    if not history.path.exists():
        return History()
    try:
        found = read_snapshot(history, progress)
    except FaultyFile:
        if wanted is None:
            raise
        return history.read(progress, wanted=wanted)  # the fault may be in one that isn't wanted
    columns = found.columns
    if wanted and columns:
        columns = columns.take(np.array([True, *map(wanted, columns.labels()[1:])], bool))
    return History(columns, found.notes, found.damage)


def read_labels(history: HistoryFile, progress: Progress = silent) -> list[SittingLabel]:
    """Of a faulty history too."""
    with suppress(FaultyFile, FileNotFoundError):
        return read_snapshot(history, progress).columns.labels()
    return list(history.labels(progress))


def read_snapshot(history: HistoryFile, progress: Progress = silent) -> Snapshot:
    """From the cache if it can be; and if not, the cache is made. Raises FaultyFile."""
    state = history.state()
    # If it isn't appendable, how to decode it is a choice, or it is yet to be encrypted.
    if not history.is_long() or not history.is_appendable():
        return scan(history, progress)
    cached = load(history, progress)
    if cached and cached.unsaved < _SAVE_AFTER:
        return cached
    found = cached or scan(history, progress)
    if found.columns and not found.damage:
        with suppress(OSError, UcatError):  # it is read-only, or in use: the reading stands
            pieces, renewed = cache_of(history, found), None
            if not cached and history.index.exists():  # which sees only an edit near the end
                renewed = index.of_columns(history, found.columns, found.extent.reach)
            with history.locked(wait=0):
                if history.state() == state:
                    if renewed:
                        index.save(history, renewed)
                    disk.write(history.cache, pieces, like=history.path)
    return found


def scan(history: HistoryFile, progress: Progress = silent, lock: bool = True) -> Snapshot:
    """From the text alone: no cache is read or written. Raises FaultyFile."""
    with history.open(progress, lock=lock) as contents:
        found = Scan(history, utf8_of(contents), whole=True)
        said = History(notes=found.notes)
        said.note_faults_of(contents)
        extent = Extent.of(contents)
    return Snapshot(columns=found.columns, extent=extent, notes=said.notes, damage=said.damage)


def load(history: HistoryFile, progress: Progress = silent, lock: bool = True) -> Snapshot | None:
    """The cache and the sittings added since. None if it is missing, or of no use."""
    try:
        data = storage.read_secret(history.cache, history.keys)
    except (OSError, UcatError):
        return None
    if data[-_SUM_LENGTH:] != _checksum([memoryview(data)[:-_SUM_LENGTH]]):
        return None
    cached, about = unpacked(data)
    extent, columns = Extent(**about["extent"]), cached
    with history.open(progress, lock=lock) as contents:
        if contents.digest(extent.reach) != extent.digest:
            return None
        if contents.size > extent.reach:
            newer = _added_since(history, contents, extent)
            if newer is None:
                return None
            columns, extent = SittingColumns.joined([cached, newer]), Extent.of(contents)
    if len(columns.column("id").values) < len(columns) or len(columns) > MAX_SITTINGS:
        return None  # one was written again, or there are too many
    notes = [f"{history.path}{note}" for note in about["notes"]]
    unsaved = len(columns) - len(cached)
    return Snapshot(columns=columns, extent=extent, notes=notes, damage=[], unsaved=unsaved)


def _added_since(history: HistoryFile, contents: Contents, known: Extent) -> SittingColumns | None:
    """None if there is anything but sittings as ucat adds them."""
    if not known.ends_a_line:
        return None
    contents.skip(known.reach, records=known.records)
    try:
        scan = Scan(history, utf8_of(contents, encoding="utf-8"))
    except FaultyFile:
        return None
    if scan.preface or scan.notes or scan.has_made_up_ids or contents.damage or contents.torn:
        return None
    return scan.columns


def cache_of(history: HistoryFile, snapshot: Snapshot) -> list[bytes]:
    """The bytes of its file."""
    about = {
        "extent": asdict(snapshot.extent),
        "notes": [note.removeprefix(str(history.path)) for note in snapshot.notes],
    }
    pieces = packed(snapshot.columns, about)
    pieces.append(_checksum(pieces))
    if history.keys:
        pieces = [each[at : at + _RECORD] for each in pieces for at in range(0, len(each), _RECORD)]
    return list(storage.pack(pieces, history.keys))


def _checksum(pieces: list[bytes] | list[memoryview]) -> bytes:
    digest = xxhash.xxh3_128(_MADE_BY)
    for piece in pieces:
        digest.update(piece)
    return digest.digest()
