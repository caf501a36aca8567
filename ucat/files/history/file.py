"""A history on the disk: streamed when read, appended to and rewritten under one lock."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from threading import get_ident

from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.labels import SittingLabel, Wanted
from ucat.files.history.reader import BadBlock, BlockReader, is_more_whole
from ucat.files.history.text import MAX_LINE, blocks_of, with_encoding
from ucat.files.seal import HISTORY, Seal
from ucat.files.storage import Contents, Form
from ucat.progress import Progress, silent
from ucat.records import MAX_SITTINGS, Sitting

REPAIR_ADVICE = "`ucat repair` keeps every undamaged sitting."
_LONG = 2**20  # bytes
_TOO_MANY = "a history holds at most {:,} sittings. Split it."
_TORN = "a sitting was cut short before its answers were written, and is skipped."


@dataclass
class History:
    sittings: Sequence[Sitting] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # harmless, such as a write cut short
    damage: list[str] = field(default_factory=list)  # `sittings` lacks what these lines held

    def note_faults_of(self, contents: Contents) -> None:
        """What decrypting found, once it has all been read."""
        self.notes += (f"{contents.path}:{line}: {_TORN}" for line in contents.torn)
        self.damage += (f"{contents.path}:{f.line}: {f.message}" for f in contents.damage)


class Reading:
    """One pass over a history's blocks, and what is wrong with them."""

    def __init__(self, path: Path, notes: list[str] | None = None) -> None:
        self.reader = BlockReader()
        self.notes = [] if notes is None else notes
        self.preface = ""  # what stands above the first block
        self.blocks = 0
        self._path = path
        self._faults: list[Fault] = []

    def count(self, blocks: int, *, line: int) -> None:
        self.blocks += blocks
        if self.blocks > MAX_SITTINGS:
            raise FaultyFile(self._path, [Fault(line, _TOO_MANY.format(MAX_SITTINGS))])

    def read(self, block: str, *, line: int) -> Sitting | None:
        try:
            if sitting := self.reader.read(block):
                return sitting
            self.notes.append(f"{self._path}:{line}: {_TORN}")
        except BadBlock as bad:
            above = block.count("\n", 0, max(block.find(bad.text), 0))
            self._faults.append(Fault(line + above, bad.message))
        return None

    def finish(self) -> None:
        """Raises FaultyFile."""
        if not self.blocks and self.preface.strip("\0\x1a \n").count("\n") > 2:
            message = "this isn't a history: it holds no sitting. Name another file."
            self._faults.append(Fault(1, message))
        if self._faults:
            raise FaultyFile(self._path, self._faults)


class HistoryFile:
    """`keys`, if given, open it and encrypt whatever is written to it or beside it."""

    def __init__(self, path: Path, keys: Keys | None = None) -> None:
        self.path, self.keys = path, keys
        # NAME.txt and NAME.sec share the folder, so that encrypting moves no journal.
        stem = path.stem if path.suffix.lower() in (".txt", ".sec") else path.name
        self.folder = path.parent / f"{stem}.ucat"
        self.intent = self.folder / "intent"  # see `disk.write_together`
        self.index = self.folder / "index"
        self.cache = self.folder / "sittings.cache"
        self.damaged_copy = path.parent / f"{path.name}.damaged"
        self.seal = Seal(self.folder / "seal", keys, {HISTORY: path})
        self._keeper: int | None = None  # the thread that is inside `kept`

    def memo_path(self, name: str) -> Path:
        return self.folder / f"{name}.memo"

    @contextmanager
    def locked(self, wait: float = disk.LOCK_WAIT) -> Iterator[None]:
        with ExitStack() as lock:
            if self._keeper != get_ident():
                lock.enter_context(disk.locked(self.folder / "history.lock", wait))
            disk.recover(self.intent)
            yield

    @contextmanager
    def kept(self) -> Iterator[None]:
        """For a thread that holds the lock through a long job, whose steps ask for it again."""
        self._keeper = get_ident()
        try:
            yield
        finally:
            self._keeper = None

    def recover(self) -> None:
        """Complete or undo a rewrite that a crash cut short."""
        if self.intent.exists():
            with self.locked():
                pass

    def open(self, progress: Progress = silent, start: int = 0, lock: bool = True) -> Contents:
        """The lock is held only to open it, so a long read keeps no student waiting."""
        with ExitStack() as stack:
            if lock and self.folder.is_dir():
                with suppress(OSError):  # a read-only copy can be read all the same
                    stack.enter_context(self.locked())
            return Contents(self.path, self.keys, progress, start)

    def read(
        self, progress: Progress = silent, lock: bool = True, wanted: Wanted | None = None
    ) -> History:
        """With `wanted`, only those sittings and the first, by which a history is known."""
        history = History()
        if not self.path.exists():
            return history
        self.refuse_too_many()
        found: dict[str, Sitting] = {}
        with self.open(progress, lock=lock) as contents:
            for sitting in self.sittings(contents, history.notes, wanted):
                if sitting.id not in found or is_more_whole(sitting, than=found[sitting.id]):
                    found[sitting.id] = sitting
        history.sittings = list(found.values())
        history.note_faults_of(contents)
        return history

    def labels(self, progress: Progress = silent) -> Iterator[SittingLabel]:
        if self.path.exists():
            with self.open(progress) as contents:
                yield from map(SittingLabel.read, islice(blocks_of(contents), 1, None))

    def refuse_too_many(self, usual_size: int = 100) -> None:
        """Counting the sittings' first lines is far quicker than reading them.

        It is spared where sittings of the `usual_size`, in bytes, couldn't be too many.
        """
        if self.path.stat().st_size < usual_size * MAX_SITTINGS:
            return
        encrypted = storage.form_of(self.path) is Form.ENCRYPTED
        # An encrypted file has a line for each sitting, a header and a first record of its own.
        sittings = -2 if encrypted else 0
        with disk.open_to_read(self.path) as file:
            while piece := file.read(1 << 22) + file.readline(MAX_LINE):
                if encrypted:
                    sittings += piece.count(b"\n")
                else:
                    sittings += (b"\n" + piece).count(b"\nTest-taker's name:")
        if sittings > MAX_SITTINGS:
            raise FaultyFile(self.path, [Fault(1, _TOO_MANY.format(MAX_SITTINGS))])

    def sittings(
        self, contents: Contents, notes: list[str] | None = None, wanted: Wanted | None = None
    ) -> Iterator[Sitting]:
        """Each block's sitting, repeats included. Raises FaultyFile once the rest is read."""
        reading, blocks = Reading(self.path, notes), blocks_of(contents)
        reading.preface = next(blocks)
        line = reading.preface.count("\n") + 1
        for block in blocks:
            reading.count(1, line=line)
            is_wanted = not wanted or reading.blocks == 1 or wanted(SittingLabel.read(block))
            if is_wanted and (sitting := reading.read(block, line=line)):
                yield sitting
            line += block.count("\n")
        reading.finish()

    def holds(self, sitting: str) -> bool:
        """Whether a sitting's block is here, whole. The caller holds the lock."""
        if not self.path.exists():
            return False
        with Contents(self.path, self.keys) as contents:
            copies = (block for block in blocks_of(contents) if f"\nSitting: {sitting}\n" in block)
            return any("\nResponses=" in block for block in copies)

    def make_appendable(self) -> None:
        """Create the file, or convert it to the form that appends take; prove it writable."""
        if not self.is_appendable():
            with self.locked():
                if not self.is_appendable():
                    self.replace(self.blocks())
        self.path.open("r+b").close()

    def state(self) -> tuple[int, int, int]:
        """What was read is cached only if this is still the same, under the lock.

        A student who was erased meanwhile must not come back, nor an encrypted history's text.
        """
        found = self.path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns

    def edition(self) -> tuple[int, int]:
        """Changes at a rewrite, but not at an append. Only this PC can compare two of them.

        A file's number may come back after two rewrites, so the time of its backup is there too.
        """
        number = self.path.stat().st_ino
        try:
            return number, disk.backup_of(self.path).stat().st_mtime_ns
        except FileNotFoundError:
            return number, 0

    def is_long(self) -> bool:
        """Whether it is worth keeping as columns. Any other is read in a moment."""
        return self.path.stat().st_size >= _LONG

    def is_appendable(self) -> bool:
        if not self.path.exists():
            return False
        with Contents(self.path, self.keys) as contents:
            wanted = Form.ENCRYPTED if self.keys else Form.PLAIN
            return contents.form is wanted and with_encoding(contents)[0] == "utf-8"

    def append(self, block: str) -> None:
        """The caller holds the lock, and has called `make_appendable`."""
        if self.keys is None and storage.form_of(self.path) is not Form.PLAIN:
            raise UcatError(f"{self.path}: this history is now encrypted. Start ucat again.")
        if self.seal.exists:
            self.seal.require_unchanged(self.seal.read(), [HISTORY])
        storage.append(self.path, block.encode(), self.keys)

    def blocks(self, salvage: bool = False) -> Iterator[str]:
        """As they are now. The caller holds the lock."""
        if not self.path.exists():
            return
        with Contents(self.path, self.keys) as contents:
            yield from blocks_of(contents)
        if not salvage:
            contents.require_sound(REPAIR_ADVICE)

    def packed(self, blocks: Iterable[str]) -> Iterator[bytes]:
        return self.packed_bytes(block.encode() for block in blocks)

    def packed_bytes(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        if self.keys is None and storage.form_of(self.path) is not Form.PLAIN:
            raise UcatError(f"{self.path}: convert this file first, with `ucat encrypt`.")
        return storage.pack(filter(None, blocks), self.keys)

    def replace(self, blocks: Iterable[str]) -> None:
        """Rewrite the file, keeping a backup. The caller holds the lock."""
        with self.seal.changing([HISTORY]):
            self.before_rewrite()
            disk.write(self.path, self.packed(blocks))

    def extend(self, blocks: Iterable[str]) -> None:
        """Add many sittings, all or none. The caller holds the lock."""
        if not self.is_appendable():
            ended = (b if b.endswith("\n") or not b else b + "\n" for b in self.blocks())
            self.replace(chain(ended, blocks))
            return
        # It starts with the same bytes, so the cache and the index can read on.
        with self.seal.changing([HISTORY]):
            storage.keep_backup(self.path, self.keys)
            records = (block.encode() for block in blocks)
            disk.write(self.path, storage.extended(self.path, records, self.keys))

    def before_rewrite(self) -> None:
        storage.keep_backup(self.path, self.keys)
        disk.remove(self.index)
        disk.remove(self.cache)
