"""The journal of a sitting in progress: a line for each entry, in JSON with a checksum.

A journal is named by its sitting's random identifier, never by the student.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ucat.errors import UcatError, WrongPassphrase
from ucat.files import disk, storage
from ucat.files.history.events import Entry, Mended, Opened, name_in, opening_of
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal_format import VERSION, Stored, read_entry, store_entry
from ucat.files.history.journal_format_1 import migrate
from ucat.files.history.tally import Tally
from ucat.files.seal import BrokenSeal
from ucat.files.storage import Contents, Form


def desk(history: HistoryFile) -> AbstractContextManager[None]:
    """Held briefly to find, claim or start a journal, so that no name gets two."""
    return disk.locked(history.folder / "sittings.lock")


def sittings_in_journals(history: HistoryFile) -> list[str]:
    return sorted(path.stem for path in history.folder.glob("*.journal"))


def journals(history: HistoryFile) -> Iterator["Journal"]:
    for sitting in sittings_in_journals(history):
        yield Journal(history, sitting)


class Journal:
    def __init__(self, history: HistoryFile, sitting: str) -> None:
        self.sitting = sitting
        self.path = history.folder / f"{sitting}.journal"
        self._keys, self._seal = history.keys, history.seal
        self._tallied = False
        self._held = ExitStack()
        # What `read` found.
        self.damaged = False  # something other than a crash has taken entries from it
        self.put_back = False  # it is a copy, and its sitting is over
        self.left_over = False  # a crash kept it from being deleted, or from ever being used
        self.began_by = ""  # as the seal has it
        self._migrated: list[Entry] = []  # while the file is in format 1

    # Each student who signs in lists everyone's journal, and uses these of hardly any.

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self.path, self._keys)

    @cached_property
    def _lock(self) -> Path:
        return self.path.with_suffix(".lock")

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
        self.enter_in_seal()

    def add(self, entry: Entry) -> None:
        """The caller has claimed the journal, and then started or read it."""
        if self._migrated:
            self._rewrite([*self._migrated, entry])  # no file mixes two formats
        else:
            storage.append(self.path, _line(entry), self._keys)
        if self._tallied:
            self._tally.update(entry.number + 1)

    def upgrade(self) -> None:
        """Rewrite it if `read` found format 1, which holds the whole class list."""
        if self._migrated:
            self._rewrite(self._migrated)

    def sync_tally(self) -> None:
        """For a moment when nobody waits. Until then, a power cut may leave the tally behind."""
        if self._tallied:
            self._tally.sync()

    def read(self) -> list[Entry]:
        """The opening first. Empty if it has gone, or there is nothing in it to go on with."""
        entries = self._checked()
        if self.damaged or self.put_back:  # or another PC began or ended it during the look
            entries = self._checked()
        return entries

    def mend(self, entries: Sequence[Entry]) -> None:
        """Go on with a damaged journal's remaining entries, and note that in it."""
        last = entries[-1]
        lost = max(last.number + 1, self._tally.read() or 0) - len(entries)
        note = replace(last, event=Mended(lost=lost), date=datetime.now().astimezone())
        self._rewrite([replace(each, number=n) for n, each in enumerate([*entries, note])])
        self.enter_in_seal()

    def delete(self) -> None:
        if self._seal.exists:
            with self._seal.editing() as sealed:
                sealed.sittings.pop(self.sitting, None)
                still_there = (each for each in sealed.over if self.path.with_stem(each).exists())
                sealed.over = {self.sitting, *still_there}
                self._seal.note_growth(sealed)  # the sitting may just have been filed
        disk.remove(self._tally.path)
        disk.remove(self.path)

    def enter_in_seal(self) -> None:
        """As it is now."""
        if self._seal.exists:
            name = self.start_tally()
            with self._seal.editing() as sealed:
                sealed.sittings[self.sitting] = name

    def start_tally(self) -> str:
        """Returns the student's name, for the seal."""
        entries = self._stored_entries()
        self._tally.create(entries[-1].number + 1 if entries else 0)
        self._tallied = True
        return name_in(entries)

    def _rewrite(self, entries: Sequence[Entry]) -> None:
        storage.write(self.path, b"".join(map(_line, entries)), self._keys)
        self._migrated = []

    def _checked(self) -> list[Entry]:
        """The tally is read before the journal and the seal after, as they are written after."""
        self.put_back = self.left_over = self._tallied = False
        if not self._seal.exists:
            return self._stored_entries()
        tally = self._tally.read()
        entries = self._stored_entries()
        try:
            sealed = self._seal.read()
        except (BrokenSeal, FileNotFoundError):  # a finding of its own
            return entries
        if self.sitting in sealed.sittings:
            self._tallied, self.began_by = True, sealed.sittings[self.sitting]
            if entries and opening_of(entries).sitting != self.sitting:
                entries = []
            self.damaged |= not entries or tally is None or tally > entries[-1].number + 1
            self.damaged &= self.path.exists()
            return entries
        if entries and self.path.exists():
            self.left_over = self.sitting in sealed.over or len(entries) == 1
            self.put_back, self.began_by = not self.left_over, name_in(entries)
            self.damaged = False
        return []

    def _stored_entries(self) -> list[Entry]:
        self.damaged, self._migrated = False, []
        try:
            with Contents(self.path, self._keys) as contents:
                data = b"".join(contents)
        except (FileNotFoundError, WrongPassphrase):  # gone, or another history's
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
