"""The journal of a sitting in progress: a line for each entry, in JSON with a checksum.

A journal is named by its sitting's random identifier, never by the student.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, suppress

from ucat.errors import UcatError, WrongPassphrase
from ucat.files import disk, storage
from ucat.files.history.events import Entry, Opened
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal_format import VERSION, Stored, read_entry, store_entry
from ucat.files.history.journal_format_1 import migrate
from ucat.files.storage import Contents, Form


def desk(history: HistoryFile) -> AbstractContextManager[None]:
    """Held briefly to find, claim or start a journal, so that no name gets two."""
    return disk.locked(history.folder / "sittings.lock")


def journals(history: HistoryFile) -> Iterator["Journal"]:
    for path in sorted(history.folder.glob("*.journal")):
        yield Journal(history, path.stem)


class Journal:
    def __init__(self, history: HistoryFile, sitting: str) -> None:
        self._keys = history.keys
        self.path = history.folder / f"{sitting}.journal"
        self._lock = self.path.with_suffix(".lock")
        self._held = ExitStack()
        self.damaged = False  # set by `read`: a line before the last is unreadable
        self._migrated: list[Entry] = []  # set by `read`, while the file is in format 1

    def claim(self) -> bool:
        """Take it for this process, unless the sitting is live somewhere."""
        try:
            self._held.enter_context(disk.locked(self._lock, wait=0))
        except disk.Busy:
            return False
        return True

    def release(self) -> None:
        self._held.close()
        if not self.path.exists():
            with suppress(OSError):
                self._lock.unlink()

    def start(self, opening: Entry) -> None:
        storage.write(self.path, _line(opening), self._keys)

    def add(self, entry: Entry) -> None:
        """The caller has claimed the journal, and then started or read it."""
        if self._migrated:
            # No file mixes two formats: it is replaced whole, or not at all.
            lines = b"".join(map(_line, [*self._migrated, entry]))
            storage.write(self.path, lines, self._keys)
            self._migrated = []
        else:
            storage.append(self.path, _line(entry), self._keys)

    def read(self) -> list[Entry]:
        """The opening first. Empty if it has gone, or is under another history's passphrase."""
        self.damaged, self._migrated = False, []
        try:
            with Contents(self.path, self._keys) as contents:
                data = b"".join(contents)
        except (FileNotFoundError, WrongPassphrase):
            return []
        except UcatError:
            self.damaged = True
            return []
        if self._keys and contents.form is not Form.ENCRYPTED:
            return []
        try:
            entries = self._entries(_sound_lines(data))
        except (LookupError, TypeError, ValueError):  # the checksums hold, but it is no journal
            entries = []
        self.damaged = not entries or entries[-1].number >= len(entries)
        return entries

    def delete(self) -> None:
        disk.remove(self.path)

    def _entries(self, lines: dict[int, Stored]) -> list[Entry]:
        version = lines[0]["format"]
        if version not in (1, VERSION):
            raise UcatError(f"{self.path}: a newer ucat began this sitting. Upgrade ucat.")
        stored = [lines[number] for number in sorted(lines)]
        if version == 1:
            stored = [migrate(line) for line in stored]
        entries = [read_entry(line) for line in stored]
        if not isinstance(entries[0].event, Opened):
            return []
        if version == 1:
            self._migrated = list(entries)
        return entries


def _line(entry: Entry) -> bytes:
    text = json.dumps(store_entry(entry), separators=(",", ":")).encode()
    return b"%b %08x\n" % (text, zlib.crc32(text))


def _sound_lines(data: bytes) -> dict[int, Stored]:
    """By number. A line cut short was never confirmed. One whose sync failed is written again."""
    lines = {}
    for line in data.split(b"\n"):
        text, _, checksum = line.rstrip(b"\r").rpartition(b" ")
        if text and checksum == b"%08x" % zlib.crc32(text):
            stored = json.loads(text)
            lines[stored["event"]] = stored
    return lines
