"""Turning files from readable to encrypted: a history with all that is beside it, or a copy."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.inventory import Kind, history_files
from ucat.classroom.course.merging import merge_locked
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile, records_of
from ucat.files.history.journal import desk, journals


@contextmanager
def nobody_sitting(history: HistoryFile) -> Iterator[None]:
    """Hold every lock of a history, or refuse if a sitting is under way."""
    with desk(history), ExitStack() as claims:
        for journal in journals(history):
            if not journal.claim():
                raise disk.Busy("A student is sitting a test with this history. Try again after.")
            claims.callback(journal.release)
        with history.locked():
            yield


def encrypt_history(history: HistoryFile, *, replacing: Path | None = None) -> None:
    """Leave nothing of a history readable. Each file is replaced whole, so a crash does no harm.

    `replacing` is a readable history of another name. Its sittings move in, and then it goes.
    """
    keys = history.keys
    assert keys, "only a history with keys can be encrypted"
    if replacing and replacing.exists():
        with nobody_sitting(history):
            if replacing.exists():  # another PC may have been quicker
                _move_sittings(replacing, history, keys)
    if _readable_files(history):
        with nobody_sitting(history):
            for file in history_files(history):
                if file.kind is Kind.DRAFT:
                    disk.remove(file.path)
            for path in _readable_files(history):
                disk.write(path, storage.pack(records_of(path, keys), keys))


def _readable_files(history: HistoryFile) -> list[Path]:
    """The history itself comes last: while it is readable, the conversion isn't over."""
    files = [file.path for file in reversed(history_files(history)) if file.kind is not Kind.DRAFT]
    return [path for path in files if storage.is_readable(path)]


def _move_sittings(plain: Path, history: HistoryFile, keys: Keys) -> None:
    source = HistoryFile(plain, keys)
    if not history.path.exists():
        encrypt_copy(plain, history.path, keys)
    added = merge_locked(history, [source]).added
    # A second merge that finds nothing to add has read back what the first one wrote.
    if added and merge_locked(history, [source]).added:
        raise UcatError(f"{history.path}: the sittings of {plain} didn't read back. Try again.")
    for path in (*disk.copies_of(plain), plain):
        disk.remove(path)


def encrypt_copy(source: Path, target: Path, keys: Keys) -> None:
    """Write `target`, and check that it reads back as `source` does."""
    before = _digest(source, keys)
    disk.write(target, storage.pack(records_of(source, keys), keys))
    if _digest(target, keys) != before:
        raise UcatError(f"{target}: the encrypted file doesn't match {source}. Try again.")


def encrypt_parts(bank: Path, encrypted_bank: Path, keys: Keys) -> None:
    """An encrypted bank reads only encrypted parts, so they go along with it."""
    for name in paths.PARTS:
        plain = paths.part_of(bank, name, encrypted=False)
        if plain.exists():
            encrypt_copy(plain, paths.part_of(encrypted_bank, name, encrypted=True), keys)


def _digest(path: Path, keys: Keys) -> bytes:
    digest = hashlib.sha256()
    for record in records_of(path, keys):
        digest.update(record)
    return digest.digest()
