"""One way to read, write and append to a file, whether it is plain or encrypted."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, count
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

import xxhash

from ucat.errors import Fault, FaultyFile, UcatError, WrongPassphrase
from ucat.files import disk
from ucat.files.cipher import MAGIC, TOKEN_START, Cipher, Keys, Record
from ucat.progress import Progress, silent

MAX_BYTES = 256 * 2**20
_PIECE = 1 << 18
_MAX_TOKEN = MAX_BYTES * 4 // 3 + 1024  # the same in Base64, with Fernet's own fields
# A bank's key and difficulty lines, or a history's first line.
_READABLE = re.compile(rb"\n[1-9A-Ia-i] *\r?\n[0-9]|Test-taker")
# The original scrambled a .SEC by flipping one bit of each character. Twice gives it back.
_FLIP = bytes(byte ^ 16 if byte >= 32 else byte for byte in range(256))


class Form(Enum):
    PLAIN = auto()
    ENCRYPTED = auto()
    ORIGINAL = auto()  # the original UCAT's .SEC: read, never written


def form_of(path: Path) -> Form:
    """A file that doesn't exist counts as plain."""
    if not path.is_file():
        return Form.PLAIN
    with disk.open_to_read(path) as file:
        return _form(file.read(4096), path)


def is_readable(path: Path) -> bool:
    """Whether it exists and needs no passphrase, in one look: another PC may be removing it."""
    try:
        with disk.open_to_read(path) as file:
            return _form(file.read(4096), path) is not Form.ENCRYPTED
    except FileNotFoundError:
        return False


def _form(head: bytes, path: Path) -> Form:
    damaged_header = b" salt=" in head[:200] and b"\n" + TOKEN_START in head[:300]
    is_zip = head.startswith(b"PK\x03\x04")  # a backup holds encrypted files as they are
    if head.startswith(MAGIC) or (damaged_header and not is_zip):
        return Form.ENCRYPTED
    # The original went by the name. A plain file that is only named so shows its keys.
    plain = len(_READABLE.findall(head))
    flipped = len(_READABLE.findall(head.translate(_FLIP)))
    named = path.suffix.lower() == ".sec" or (".sec" in path.name.lower() and flipped)
    return Form.ORIGINAL if named and head and flipped >= plain else Form.PLAIN


class Contents:
    """A file's plain bytes, in pieces, as far as the file reached when it was opened.

    Reading an encrypted file yields its sound records, and fills `damage` and `torn`.
    `start` is a byte at which an earlier reading ended.
    """

    def __init__(
        self, path: Path, keys: Keys | None, progress: Progress = silent, start: int = 0
    ) -> None:
        self.path = path
        self.form = form_of(path)
        self.damage: list[Fault] = []
        self.torn: list[int] = []  # lines whose writing was cut short
        self.records = 0  # up to the last sound one that was read
        self._keys, self._progress, self._start = keys, progress, start
        self._next_record = None if start else 0  # its number, if that is known
        self._digest, self._digested = xxhash.xxh3_128(), 0
        self._file = disk.open_to_read(path)
        self.size = os.fstat(self._file.fileno()).st_size

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[bytes]:
        if self.form is Form.ENCRYPTED:
            yield from self._records()
            return
        self._file.seek(self._start)
        while piece := self._file.read(min(_PIECE, self._left())):
            self._digest_on(piece)
            yield piece.translate(_FLIP) if self.form is Form.ORIGINAL else piece

    def digest(self, reach: int) -> str:
        """Of the file's first bytes, as they are on the disk. None of them is read twice.

        So a later call must reach at least as far as this one, and as the reading has.
        """
        position = self._file.tell()
        self._file.seek(self._digested)
        while piece := self._file.read(max(min(_PIECE, self._left(), reach - self._digested), 0)):
            self._digest_on(piece)
        self._file.seek(position)
        return self._digest.hexdigest()

    def _digest_on(self, just_read: bytes) -> None:
        if self._file.tell() - len(just_read) == self._digested:
            self._digest.update(just_read)
            self._digested += len(just_read)

    def skip(self, start: int, *, records: int) -> None:
        """Read from this byte on. In an encrypted file, so many records stand before it."""
        self._start, self._next_record, self.records = start, records, records

    def ends_a_line(self) -> bool:
        self._file.seek(max(self.size - 1, 0))
        last = self._file.read(1)
        self._file.seek(0)
        return last == b"\n"

    def require_sound(self, advice: str = "Restore it from a backup.") -> None:
        if self.damage:
            faults = (Fault(fault.line, f"{fault.message} {advice}") for fault in self.damage)
            raise FaultyFile(self.path, faults)

    def _left(self) -> int:
        """Bytes still to read. It reports the progress too."""
        done = self._file.tell()
        self._progress(done / max(self.size, 1))
        return max(self.size - done, 0)

    def _records(self) -> Iterator[bytes]:
        cipher = _cipher(self._file, self._keys, self.path)
        if cipher.file is None:
            self._damaged(1, "its first line was altered")
            self._file.seek(0)
        if self._start:
            self._file.seek(self._start)
        else:
            self.digest(self._file.tell())  # the header
        expected = self._next_record
        missing: dict[int, int] = {}  # record number -> the line where it should have been
        unreadable = 0  # lines since the last sound record
        for line, text, record in self._lines(cipher):
            if record is None:
                if expected == 0 or text.endswith(b"\n"):
                    self._damaged(line, "this record was altered or cut short")
                else:
                    self.torn.append(line)
                unreadable += 1
                continue
            cipher.file = cipher.file or record.file
            if expected is None:
                expected = record.number
            if record.file != cipher.file:
                self._damaged(line, "this record belongs to another file")
            elif record.number >= expected:
                # Unreadable lines, reported already, account for as many of the skipped numbers.
                skipped = range(expected, record.number)
                missing |= dict.fromkeys(skipped[unreadable:], line)
                unreadable = 0
                self.records = expected = record.number + 1
                yield record.data
            elif missing.pop(record.number, None):
                self._damaged(line, "this record is out of order")
                yield record.data
            else:
                self._damaged(line, "this record is repeated")
        if expected == 0 and not unreadable:
            self._damaged(2, "its records are missing")
        for line in sorted(set(missing.values())):
            self._damaged(line, "a record is missing before this line")

    def _lines(self, cipher: Cipher) -> Iterator[tuple[int, bytes, Record | None]]:
        """Each line's number, its bytes and its record, which is None if it can't be opened."""
        line = 1 if self._file.tell() else 0
        while text := self._file.readline(min(_MAX_TOKEN, self._left())):
            self._digest_on(text)
            line += 1
            token = text.rstrip(b"\r\n")
            if record := cipher.open(token):
                yield line, text, record
            elif salvaged := _open_line(token, cipher):
                self._damaged(line, "the end of a line was altered")
                yield from ((line, text, record) for record in salvaged)
            elif token and line > 1:
                yield line, text, None

    def _damaged(self, line: int, how: str) -> None:
        self.damage.append(Fault(line, f"the file is damaged: {how}."))


def _open_line(line: bytes, cipher: Cipher) -> list[Record]:
    """Its record, or the sound records on it if a line feed became another byte."""
    line = line.rstrip(b"\r\n")
    if record := cipher.open(line):
        return [record]
    tokens = [TOKEN_START + piece for piece in line.split(TOKEN_START, 3)[1:]]
    opened = (cipher.open(token) or cipher.open(token[:-1]) for token in tokens)
    return [record for record in opened if record]


def _cipher(file: BinaryIO, keys: Keys | None, path: Path) -> Cipher:
    if keys is None:
        raise WrongPassphrase(f"{path}: this file is encrypted, and needs its passphrase.")
    return Cipher.from_header(file.readline(512), keys, path)


def try_keys(path: Path, keys: Keys | None) -> None:
    """Raise WrongPassphrase unless these keys open this encrypted file."""
    with disk.open_to_read(path) as file:
        _cipher(file, keys, path)


def read(path: Path, keys: Keys | None = None) -> bytes:
    """The whole of a file that is of no use in part, such as a bank."""
    with Contents(path, keys) as contents:
        if contents.size > (_MAX_TOKEN if contents.form is Form.ENCRYPTED else MAX_BYTES):
            raise UcatError(f"{path}: this file is over the limit of 256 MB. Split it.")
        data = b"".join(contents)
    contents.require_sound()
    return data


def read_secret(path: Path, keys: Keys | None) -> bytes:
    """As `read`, but with keys the file must be encrypted: anyone can write a plain one."""
    if keys and is_readable(path):
        raise UcatError(f"{path}: this file should be encrypted, and isn't.")
    return read(path, keys)


def identifier_of(path: Path, keys: Keys | None) -> str:
    """An encrypted file's. Every record repeats it, so a forged header opens none of them."""
    with disk.open_to_read(path) as file:
        return (_cipher(file, keys, path).file or b"").decode()


def count_records(path: Path, keys: Keys | None) -> int:
    """Up to the last sound one, reading only the end of an encrypted file."""
    with disk.open_to_read(path) as file:
        last = _end_of(file, _cipher(file, keys, path)).last
    return last.number + 1 if last else 0


def overwrite(path: Path, data: bytes, keys: Keys | None) -> None:
    """Replace an encrypted file's one record by another of the same length, with no sync."""
    with path.open("r+b") as file:
        cipher = _cipher(file, keys, path)
        if cipher.file:
            file.seek(file.tell())  # from reading to writing
            file.write(cipher.seal(0, data))


def pack(records: Iterable[bytes], keys: Keys | None, identifier: str = "") -> Iterator[bytes]:
    """The bytes of a new file: encrypted if there are keys.

    Only the same records under a new passphrase keep their file's `identifier`.
    """
    if keys is None:
        yield from records
        return
    cipher, header = Cipher.create(keys, identifier)
    yield header
    # Even an empty file has a record, so that a file with none is known to be cut short.
    rest = iter(records)
    for number, record in enumerate(chain([next(rest, b"")], rest)):
        yield cipher.seal(number, record)


def write(path: Path, data: bytes, keys: Keys | None = None) -> None:
    disk.write(path, pack([data], keys))


def keep_backup(path: Path, keys: Keys | None) -> None:
    """Copy a file to FILE.bak. With keys, the copy is encrypted even if the file isn't yet."""
    if not path.exists():
        return
    backup = disk.backup_of(path)
    if keys and form_of(path) is not Form.ENCRYPTED:
        with Contents(path, None) as contents:
            disk.write(backup, pack(contents, keys))
    else:
        disk.copy(path, backup)


def append(path: Path, record: bytes, keys: Keys | None) -> None:
    """Add a record to an existing file, reading only its ends. The caller holds its lock."""
    with path.open("r+b") as file:
        kept, added = _continued(file, path, [record], keys)
        if kept < file.seek(0, os.SEEK_END):
            file.truncate(kept)
    disk.append(path, b"".join(added))


def extended(path: Path, records: Iterable[bytes], keys: Keys | None) -> Iterator[bytes]:
    """The bytes that appending each record would leave, for adding all or none."""
    with disk.open_to_read(path) as file:
        kept, added = _continued(file, path, records, keys)
        file.seek(0)
        while piece := file.read(min(_PIECE, kept - file.tell())):
            yield piece
    yield from added


def _continued(
    file: BinaryIO, path: Path, records: Iterable[bytes], keys: Keys | None
) -> tuple[int, Iterator[bytes]]:
    """How many of the file's bytes stay, and those that follow them."""
    kept = os.fstat(file.fileno()).st_size
    if form_of(path) is Form.ENCRYPTED:
        cipher = _cipher(file, keys, path)
        if cipher.file is None:
            raise UcatError(f"{path}:1: the file is damaged. Mend it with `ucat repair`.")
        end = _end_of(file, cipher)
        kept -= end.torn  # half a token can never be read
        numbers = count(end.damaged + (end.last.number + 1 if end.last else 0))
        # The file may have been encrypted with its last line unfinished.
        records = _on_a_new_line(records, after=end.last.data if end.last else b"")
        records = map(cipher.seal, numbers, records)
    file.seek(max(kept - 1, 0))
    return kept, _on_a_new_line(records, after=file.read(1))


def _on_a_new_line(records: Iterable[bytes], *, after: bytes) -> Iterator[bytes]:
    line_feed = b"\n" if after and not after.endswith(b"\n") else b""
    for record in records:
        yield line_feed + record
        line_feed = b""


@dataclass(frozen=True, kw_only=True)
class _End:
    last: Record | None  # the last sound one
    damaged: int  # lines after it, each of which had a number
    torn: int  # bytes of a last line whose writing was cut short


def _end_of(file: BinaryIO, cipher: Cipher) -> _End:
    first = file.tell()  # where the records start
    size = file.seek(0, os.SEEK_END)
    window = 1 << 14  # bytes read from the end: more each time, until a sound record is in them
    while True:
        start = file.seek(max(size - window, first))
        *lines, tail = file.read().split(b"\n")
        if (lines or start == first) and _open_line(tail, cipher):
            lines, tail = [*lines, tail], b""
        damaged = 0
        for line in reversed(lines if start == first else lines[1:]):
            if (found := _open_line(line, cipher)) and found[-1].file == cipher.file:
                return _End(last=found[-1], damaged=damaged, torn=len(tail))
            if line.strip():
                damaged += 1
        if start == first:
            return _End(last=None, damaged=damaged, torn=len(tail))
        window *= 4
