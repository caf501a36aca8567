"""Turning a history, and everything kept beside it, from plain to encrypted."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ucat.classroom.course import paths as places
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


def companions(history: HistoryFile) -> list[Path]:
    """The files beside a history that hold names or questions."""
    kept = [*history.folder.glob("*.journal"), *history.folder.glob("*.memo")]
    copies = [disk.backup_of(history.path), history.damaged_copy]
    return [path for path in kept + copies if path.exists()]


def encrypt_in_place(history: HistoryFile) -> None:
    """Each file is replaced whole, so after a crash the next start carries on."""

    def readable() -> list[Path]:
        paths = [*companions(history), history.index, history.path]
        return list(filter(storage.is_readable, paths))

    if not readable():
        return
    with nobody_sitting(history):
        for draft in [*history.folder.glob("*.tmp"), *disk.drafts_of(history.path)]:
            disk.remove(draft)
        for path in readable():
            disk.write(path, storage.pack(records_of(path, history.keys), history.keys))


def encrypt_copy(source: Path, target: Path, keys: Keys) -> None:
    """Write `target`, and check that it reads back as `source` does."""
    before = _digest(source, keys)
    disk.write(target, storage.pack(records_of(source, keys), keys))
    if _digest(target, keys) != before:
        raise UcatError(f"{target}: the encrypted file doesn't match {source}. Try again.")


def encrypt_settings(bank: Path, encrypted_bank: Path, keys: Keys) -> None:
    """An encrypted bank reads only encrypted settings, so they go along with it."""
    plain, encrypted = places.settings_of(bank, False), places.settings_of(encrypted_bank, True)
    if plain.exists():
        encrypt_copy(plain, encrypted, keys)


def _digest(path: Path, keys: Keys) -> bytes:
    digest = hashlib.sha256()
    for record in records_of(path, keys):
        digest.update(record)
    return digest.digest()


def absorb(history: HistoryFile, plain: Path) -> None:
    """Move the sittings of NAME.txt into NAME.sec. The plain file goes once they read back."""
    assert history.keys
    with nobody_sitting(history):
        if not plain.exists():
            return
        if not history.path.exists():
            encrypt_copy(plain, history.path, history.keys)
        # The second merge reads back what the first one wrote.
        for _ in range(2):
            if not merge_locked(history, [HistoryFile(plain, history.keys)]).added:
                for path in (*disk.copies_of(plain), plain):
                    disk.remove(path)
                return
        raise UcatError(f"{history.path}: the sittings of {plain} didn't read back. Try again.")
