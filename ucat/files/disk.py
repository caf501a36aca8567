"""Writes that survive a crash, and locks."""

import errno
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, TypeVar

from ucat.errors import InUse, UcatError
from ucat.files import access

if sys.platform == "darwin":
    import fcntl

T = TypeVar("T")

LOCK_WAIT = 120.0  # seconds: longer than rewriting the largest history takes
_PIECE = 1 << 20
_SCAN_WAIT, _READ_WAIT = 1.0, 10.0  # seconds that Windows may refuse a rename for
_RETRY = 0.02  # seconds between tries
_DOCUMENTS = (".xlsx", ".csv", ".tsv", ".html", ".htm")  # exports, which no other ucat is reading


class Busy(UcatError):
    """Someone else holds the lock."""


@contextmanager
def locked(path: Path, wait: float = LOCK_WAIT) -> Iterator[None]:
    """Hold the system's lock on `path`. It is freed however the process ends."""
    import filelock  # slow to load, and many commands need no lock

    make_folder(path.parent)
    # Shared by every account in a lab, and released from whichever thread finishes the work.
    lock = filelock.FileLock(path, timeout=wait, thread_local=False, mode=0o666)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Busy(f"{path.parent}: another ucat is using these files. Try again.") from None
    try:
        yield
    finally:
        lock.release()


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        access.new_folder(folder)
        _sync_folder(folder.parent)


def backup_of(path: Path) -> Path:
    return path.with_name(path.name + ".bak")


def drafts_of(path: Path) -> list[Path]:
    """Where a crash during a rewrite may have left the file's contents."""
    return [draft_of(path), draft_of(backup_of(path))]


def copies_of(path: Path) -> list[Path]:
    return [backup_of(path), *drafts_of(path)]


def lock_of(path: Path) -> Path:
    if access.is_sticky(path.parent):  # there, filelock refuses a file that another account made
        return path.parent / ".ucat-locks" / f"{path.name}.lock"
    return path.with_name(f".{path.name}.lock")


def draft_of(path: Path) -> Path:
    return path.with_name(path.name + ".tmp")


def write(path: Path, chunks: Iterable[bytes], like: Path | None = None) -> None:
    """Create or replace a file: afterwards it is wholly old or wholly new.

    With `like`, it is open to the same accounts as that file.
    """
    path = path.resolve()
    _replace(_draft(path, chunks, like), path)


def write_private(path: Path, chunks: Iterable[bytes]) -> None:
    """For marks, codes and keys that no sitting needs: a shared folder doesn't open them up."""
    path = path.resolve()
    _replace(_draft(path, chunks, give_access=access.keep_private), path)


def open_to_read(path: Path) -> BufferedReader:
    """For a file that another ucat may be replacing. Windows refuses it during that moment."""
    return _patiently(lambda: path.open("rb"), wait=0 if path.is_dir() else _SCAN_WAIT)


def _patiently(attempt: Callable[[], T], *, wait: float) -> T:
    """Windows refuses a file that someone else is using, so there it is tried for so long."""
    if sys.platform == "win32":
        for _ in range(round(wait / _RETRY)):
            with suppress(PermissionError):
                return attempt()
            time.sleep(_RETRY)
    return attempt()


def copy(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        _replace(_draft(target, pieces_of(file), like=source), target)


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_PIECE), b"")


def append(path: Path, data: bytes) -> None:
    """Add to an existing file. The data is on the disk when this returns."""
    with _naming(path), path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            _write_all(file.fileno(), data)
            _sync(file.fileno())
        except OSError:
            with suppress(OSError):
                file.truncate(size)
            raise


def remove(path: Path) -> None:
    if path.exists():
        path.unlink(missing_ok=True)
        _sync_folder(path.parent)


def write_together(files: Mapping[Path, Iterable[bytes]], intent: Path) -> None:
    """Replace several files, all or none. Call `recover(intent)` first, under the same lock.

    The first rename is the point of no return, so a file that others may change without this
    lock (the bank) goes first, and is never overwritten by a later recovery.
    """
    paths = [path.resolve() for path in files]
    try:
        for path, chunks in zip(paths, files.values(), strict=True):
            _draft(path, chunks)
        names = [as_seen_from(intent.parent.resolve(), path) for path in paths]
        write(intent, [json.dumps(names).encode()])
        _rename(draft_of(paths[0]), paths[0])
    except BaseException:
        if not intent.exists():
            _discard(paths)
        raise
    finally:
        recover(intent)


def recover(intent: Path) -> None:
    """Complete, or undo, a `write_together` that a crash cut short."""
    if not intent.exists():
        return
    paths = [(intent.parent / name).resolve() for name in json.loads(intent.read_bytes())]
    if draft_of(paths[0]).exists():  # the first rename never happened
        remove(intent)
        _discard(paths)
        return
    _sync_folder(paths[0].parent)
    for path in paths[1:]:
        if draft_of(path).exists():
            _rename(draft_of(path), path)
            _sync_folder(path.parent)
    remove(intent)


def as_seen_from(folder: Path, path: Path) -> str:
    """The same on every PC that shares them, wherever it mounts them, if they are on one drive."""
    same_drive = path.anchor == folder.anchor
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def _draft(
    path: Path,
    chunks: Iterable[bytes],
    like: Path | None = None,
    give_access: Callable[[Path, Path], None] = access.give_access,
) -> Path:
    """Write and sync the file's next contents beside it, with its access or that of `like`."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "This is a folder", str(path))
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))
    make_folder(path.parent)
    draft = draft_of(path)
    try:
        with _naming(path), draft.open("wb", buffering=0) as file:
            give_access(draft, like or path)
            waiting = bytearray()
            for chunk in chunks:
                waiting += chunk
                if len(waiting) >= _PIECE:
                    _write_all(file.fileno(), waiting)
                    waiting = bytearray()
            _write_all(file.fileno(), waiting)
            _sync(file.fileno())
    except BaseException:
        _discard([path])
        raise
    return draft


def _discard(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            draft_of(path).unlink()


def _replace(draft: Path, path: Path) -> None:
    try:
        _rename(draft, path)
    except OSError:
        _discard([path])
        raise
    _sync_folder(path.parent)


def _rename(draft: Path, path: Path) -> None:
    # Another ucat or a virus scanner will soon let go of the target, but a spreadsheet won't.
    wait = _SCAN_WAIT if path.suffix.lower() in _DOCUMENTS else _READ_WAIT
    try:
        _patiently(lambda: draft.replace(path), wait=wait)
    except PermissionError:
        if access.is_sticky(path.parent):
            why = "In a sticky folder, only the account that made a file can replace it"
            raise PermissionError(errno.EPERM, why, str(path)) from None
        if sys.platform == "win32":
            raise InUse(errno.EACCES, "Another program has this file open", str(path)) from None
        raise


def _write_all(descriptor: int, data: bytes | bytearray) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left) :]


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        # There, fsync stops at the drive's cache. Network folders lack the stronger call.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _sync_folder(folder: Path) -> None:
    # Windows and some network folders can't sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Errors from a write name no file, or our draft: name the user's."""
    try:
        yield
    except OSError as error:
        if error.filename in (None, str(draft_of(path))):
            error.filename = str(path)
        raise
