"""The journal of a sitting in progress: a line for each event, in JSON with a checksum.

A journal is named by its sitting's random identifier, never by the student.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import asdict
from typing import Any

from ucat.errors import UcatError, WrongPassphrase
from ucat.files import disk, storage
from ucat.files.history.file import HistoryFile
from ucat.files.storage import Contents, Form
from ucat.records import Question

Event = dict[str, Any]
VERSION = 1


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
        self.damaged = False  # set by `events`: a line before the last is unreadable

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

    def start(self, opening: Event) -> None:
        storage.write(self.path, _line({"format": VERSION, **opening}), self._keys)

    def add(self, event: Event) -> None:
        storage.append(self.path, _line(event), self._keys)

    def events(self) -> list[Event]:
        """Empty if it has gone, or if it belongs to a history under another passphrase."""
        try:
            with Contents(self.path, self._keys) as contents:
                lines = b"".join(contents).split(b"\n")
        except (FileNotFoundError, WrongPassphrase):
            return []
        except UcatError:
            self.damaged = True
            return []
        if self._keys and contents.form is not Form.ENCRYPTED:
            return []
        events: dict[int, Event] = {}
        for line in lines:
            # A line cut short was never confirmed. One whose sync failed is written again.
            text, _, checksum = line.rstrip(b"\r").rpartition(b" ")
            if text and checksum == b"%08x" % zlib.crc32(text):
                event = json.loads(text)
                events[event["event"]] = event
        self.damaged = len(events) <= max(events, default=0)
        if 0 not in events:
            return []
        if events[0].get("format") != VERSION:
            raise UcatError(f"{self.path}: a newer ucat began this sitting. Upgrade ucat.")
        return [events[number] for number in sorted(events)]

    def delete(self) -> None:
        disk.remove(self.path)


def _line(event: Event) -> bytes:
    text = json.dumps(event, separators=(",", ":")).encode()
    return b"%b %08x\n" % (text, zlib.crc32(text))


def pack_question(question: Question) -> Event:
    """What it takes to record and measure an answer, even if the bank changes meanwhile."""
    unneeded = {"range", "earlier", "was"}
    return {name: value for name, value in asdict(question).items() if name not in unneeded}


def unpack_question(event: Event) -> Question:
    fields: Event = {k: tuple(v) if isinstance(v, list) else v for k, v in event.items()}
    return Question(**fields)
