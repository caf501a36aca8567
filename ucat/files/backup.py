"""A backup: a zip archive of a course's files, each as it lay on the disk, encrypted or not.

Its note, `ucat-backup.json`, is a stored format: {"format": 1, "bank": its name, "made": when}.
"""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

from ucat.errors import UcatError
from ucat.files import disk, storage, zip_members
from ucat.files.cipher import MAGIC

VERSION = 1
SUFFIX = ".zip"
_QUICKLY = 2  # on a history, a third of the default level's time for a quarter more bytes
_NOTE = "ucat-backup.json"
_LONGEST_NOTE = 4096
_MAX_MEMBERS = 50_000
_MAX_RATIO = 500  # a history shrinks about 30 times, and a run of one byte 1,000 times
_HARMLESS_SIZE = 64 * 2**20  # bytes, at any ratio
_FILE_NAME = re.compile(r"[^\x00-\x1f/\\]{1,255}")


@dataclass(frozen=True, kw_only=True)
class Note:
    bank: str  # its file's name
    made: datetime


def write(path: Path, note: Note, files: Mapping[str, Path]) -> None:
    """`files` by their names in the archive. It is read back before it takes the name."""
    stored = {"format": VERSION, "bank": note.bank, "made": note.made.isoformat()}
    with tempfile.TemporaryFile() as draft:
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=_QUICKLY, strict_timestamps=False
        ) as archive:
            archive.writestr(_NOTE, json.dumps(stored))
            for name, source in files.items():
                archive.write(source, name, _packing_of(source))
        # Opened again: on Windows, one that is being written still has backslashes in its names.
        with zipfile.ZipFile(draft) as archive:
            if archive.testzip():
                raise UcatError(f"{path}: the backup didn't read back. Try again.")
        draft.seek(0)
        disk.write_private(path, disk.pieces_of(draft))


def _packing_of(source: Path) -> int:
    """Encrypted text shrinks by only a quarter, and takes five times as long to try."""
    is_encrypted = storage.form_of(source) is storage.Form.ENCRYPTED
    return zipfile.ZIP_STORED if is_encrypted else zipfile.ZIP_DEFLATED


def read_note(path: Path) -> Note:
    with _opened(path) as archive:
        try:
            stored = json.loads(zip_members.read(archive, archive.getinfo(_NOTE), _LONGEST_NOTE))
            if stored["format"] != VERSION:
                raise UcatError(f"{path}: a newer ucat made this backup. Upgrade ucat to read it.")
            if _is_file_name(stored["bank"]):
                return Note(bank=stored["bank"], made=datetime.fromisoformat(stored["made"]))
        except (LookupError, TypeError, ValueError):
            pass
    raise UcatError(f"{path}: this isn't a backup that ucat made.")


def is_readable(path: Path) -> bool:
    """Whether the bank in it needs no passphrase."""
    name = read_note(path).bank
    with _opened(path) as archive:
        if name not in archive.namelist():
            return False
        return zip_members.read(archive, archive.getinfo(name), len(MAGIC)) != MAGIC


def unpack(path: Path, folder: Path, may_hold: Callable[[str], bool]) -> None:
    """Into an empty folder. Nothing is written unless `may_hold` accepts every name."""
    with _opened(path) as archive:
        members = [each for each in archive.infolist() if each.filename != _NOTE]
        _require_within_limits(members, path, folder)
        for member in members:
            name = member.filename
            if not all(map(_is_file_name, name.split("/"))) or not may_hold(name):
                raise UcatError(
                    f"{path}: this holds {name[:80]!r}, which no backup of ucat's does."
                )
        for member in members:
            target = folder / member.filename
            target.parent.mkdir(parents=True, exist_ok=True)
            with zip_members.opened(archive, member) as source, target.open("wb") as file:
                shutil.copyfileobj(source, file)


def _is_file_name(name: str) -> bool:
    """Whether it stays inside its folder, on any system."""
    is_dots = not name.strip(". ")
    return bool(_FILE_NAME.fullmatch(name)) and not is_dots and not PureWindowsPath(name).drive


def _require_within_limits(members: list[zipfile.ZipInfo], path: Path, folder: Path) -> None:
    size = sum(member.file_size for member in members)
    too_large = size > max(_HARMLESS_SIZE, _MAX_RATIO * path.stat().st_size)
    if too_large or len(members) > _MAX_MEMBERS or not all(map(zip_members.is_bounded, members)):
        raise UcatError(f"{path}: this archive is unlike any backup of ucat's, and wasn't opened.")
    if size > shutil.disk_usage(folder).free:
        raise UcatError(f"{path}: unpacking this takes {size // 2**20:,} MB, which isn't free.")


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except zip_members.DAMAGE:
        raise UcatError(f"{path}: this file is damaged, or isn't a backup of ucat's.") from None
