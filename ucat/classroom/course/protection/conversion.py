"""Turning files from readable to encrypted: a history with all that is beside it, or a copy."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.inventory import FileKind, history_files
from ucat.classroom.course.merging import merge_locked
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal, desk, journals
from ucat.files.history.text import records_of
from ucat.files.seal import HISTORY

_UNREAD = (FileKind.CACHE, FileKind.DRAFT)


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
    if replacing and replacing.exists():
        move_sittings(replacing, history)
    # The history itself comes last: while it is readable, the conversion isn't over.
    files = [file.path for file in reversed(history_files(history)) if file.kind not in _UNREAD]
    encrypt_in_place(history, files)


def encrypt_in_place(history: HistoryFile, files: Sequence[Path]) -> None:
    """Those of these files of a history that are readable."""
    assert history.keys, "only a history with keys can be encrypted"
    if not any(map(storage.is_readable, files)):
        return
    with nobody_sitting(history), history.seal.changing([HISTORY]):
        remove_readable_leftovers(history)
        for path in filter(storage.is_readable, files):  # another PC may have been quicker
            disk.write(path, storage.pack(records_of(path, history.keys), history.keys))
            if path.suffix == ".journal":
                Journal(history, path.stem).enter_in_seal()


def remove_readable_leftovers(history: HistoryFile) -> None:
    """The caller holds all of the history's locks."""
    for file in history_files(history):
        if file.kind in _UNREAD and storage.is_readable(file.path):
            disk.remove(file.path)


def move_sittings(source: Path, history: HistoryFile) -> None:
    """Into an encrypted history. The source then goes, with its backups."""
    keys = history.keys
    assert keys, "only a history with keys can be encrypted"
    with nobody_sitting(history):
        if not source.exists():  # another PC has been quicker
            return
        is_a_copy = False
        if not history.path.exists():
            with history.seal.changing([HISTORY]):
                copied = encrypt_copy(source, history.path, keys)
            is_a_copy = copied == _digest(source, keys)  # or it has just gained a sitting
        sources = [HistoryFile(source, keys)]
        added = 0 if is_a_copy else merge_locked(history, sources).added
        # A second merge that finds nothing to add has read back what the first one wrote.
        if added and merge_locked(history, sources).added:
            raise UcatError(
                f"{history.path}: the sittings of {source} didn't read back. Try again."
            )
        remove_readable_leftovers(history)
        for path in (*disk.copies_of(source), source):
            disk.remove(path)


def take_over(source: HistoryFile, history: HistoryFile) -> None:
    """Encrypt a history under another bank's name, with its journals and memos, and remove it."""
    keys = history.keys
    assert keys, "only a history with keys can be encrypted"
    with nobody_sitting(source):
        files = history_files(source)
        for file in files:
            target = history.folder / file.path.name
            if file.kind in (FileKind.JOURNAL, FileKind.MEMO) and not target.exists():
                encrypt_copy(file.path, target, keys)
            if file.kind is FileKind.JOURNAL:
                Journal(history, target.stem).enter_in_seal()
        for file in files:
            if file.kind is not FileKind.HISTORY:
                disk.remove(file.path)
        move_sittings(source.path, history)


def encrypt_copy(source: Path, target: Path, keys: Keys) -> bytes:
    """Write `target`, and check that it reads back as `source` does. Returns their digest."""
    before = _digest(source, keys)
    disk.write(target, storage.pack(records_of(source, keys), keys))
    if _digest(target, keys) != before:
        raise UcatError(f"{target}: the encrypted file doesn't match {source}. Try again.")
    return before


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
