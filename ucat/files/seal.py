"""A seal: an encrypted note of what some encrypted files should be.

Encryption shows that a record is genuine, but not that a file or its end is still there. A seal
does. It is one record, replaced whole, so it has no end to cut off. It only ever lags behind the
files, and a rewrite is announced in it first, so a crash at any point leaves it true.
"""

import json
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from threading import get_ident
from typing import Any

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys

VERSION = 1
HISTORY = "history"  # the name of the one sealed file that grows
WAY_ON = "The supervisor decides how to go on: in ucat's menu, or with `ucat resolve BANK`."


class NeedsSupervisor(UcatError):
    def __init__(self, *found: str) -> None:
        super().__init__("\n".join([*found, WAY_ON]))


class BrokenSeal(NeedsSupervisor):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: this seal was altered or replaced.")


class Difference(Enum):
    MISSING = auto()
    SHORTENED = auto()
    REPLACED = auto()
    ADDED = auto()


@dataclass(frozen=True, kw_only=True)
class Stamp:
    file: str  # the random identifier in its header, which is new at each rewrite
    records: int  # at least


@dataclass(frozen=True, kw_only=True)
class Incident:
    """Something that was found, and that the supervisor went on from."""

    when: datetime
    what: str
    student: str = ""  # apart from `what`, so that it can be erased

    @classmethod
    def now(cls, what: str, student: str = "") -> "Incident":
        when = datetime.now().astimezone()
        return cls(when=when, what=what, student=student)


@dataclass(kw_only=True)
class Sealed:
    """What a seal says. `histories` and `readable` are a bank's, and the sittings a history's."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    stamps: dict[str, Stamp] = field(default_factory=dict)
    changing: set[str] = field(default_factory=set)  # these names may be old, new or gone
    histories: dict[str, str] = field(default_factory=dict)  # the `id` of each one's own seal
    readable: set[str] = field(default_factory=set)  # digests of plain files seen on encrypting
    sittings: dict[str, str] = field(default_factory=dict)  # who began each unfinished one
    over: set[str] = field(default_factory=set)  # sittings whose journals are being deleted
    incidents: list[Incident] = field(default_factory=list)


class Seal:
    """`files` are the ones that it covers, under names that stay when a bank is renamed."""

    def __init__(self, path: Path, keys: Keys | None, files: Mapping[str, Path]) -> None:
        self.path, self.files, self._keys = path, files, keys
        self._changer: int | None = None  # the thread that is inside `changing`

    @property
    def exists(self) -> bool:
        return self._keys is not None and self.path.exists()

    def read(self) -> Sealed:
        try:
            stored = json.loads(storage.read_secret(self.path, self._keys))
            if stored["format"] == VERSION:
                return _from_stored(stored)
        except (UcatError, LookupError, TypeError, ValueError):
            raise BrokenSeal(self.path) from None
        raise UcatError(f"{self.path}: a newer ucat wrote this file. Upgrade ucat to open it.")

    def write(self, sealed: Sealed) -> None:
        """The caller holds the lock."""
        storage.write(self.path, json.dumps(_stored(sealed)).encode(), self._keys)

    @contextmanager
    def locked(self, *, to_read: bool = False) -> Iterator[None]:
        """Held only for moments. While it is, no change can be announced."""
        with ExitStack() as stack:
            try:
                stack.enter_context(disk.locked(disk.lock_of(self.path)))
            except OSError:
                if not to_read:  # a read-only copy can be checked all the same
                    raise
            yield

    @contextmanager
    def editing(self) -> Iterator[Sealed]:
        with self.locked():
            sealed = self.read()
            yield sealed
            self.write(sealed)

    def differences(self, sealed: Sealed) -> dict[str, Difference]:
        found = {}
        for name in self.files:
            if name in sealed.changing:
                continue
            if difference := _difference(sealed.stamps.get(name), self._stamp(name)):
                found[name] = difference
        return found

    def require_unchanged(self, sealed: Sealed, names: Collection[str]) -> None:
        """Or writing to them would cover up what was done."""
        if changed := [name for name in self.differences(sealed) if name in names]:
            said = (f"{self.files[name]}: this file isn't as ucat left it." for name in changed)
            raise NeedsSupervisor(*said)

    def restamp(self, sealed: Sealed, names: Collection[str]) -> None:
        """Take these files as they are now."""
        for name in list(names):
            sealed.changing.discard(name)
            if name in self.files and (stamp := self._stamp(name)):
                sealed.stamps[name] = stamp
            else:
                sealed.stamps.pop(name, None)

    def note_growth(self, sealed: Sealed) -> None:
        if HISTORY not in sealed.changing and not self.differences(sealed):
            self.restamp(sealed, [HISTORY])

    @contextmanager
    def changing(self, names: Collection[str]) -> Iterator[None]:
        """Around any rewrite or removal of these files. Without a seal, it does nothing."""
        if not names or not self.exists or self._changer == get_ident():
            yield
            return
        with disk.locked(self._changers_lock):
            with self.editing() as sealed:
                self.require_unchanged(sealed, names)
                sealed.changing.update(names)
            self._changer, disk_failed = get_ident(), False
            try:
                yield
            except OSError:
                disk_failed = True  # as after a crash, a joint rewrite may be half done
                raise
            finally:
                self._changer = None
                if not disk_failed:
                    with suppress(OSError, BrokenSeal):
                        self._close_changes()

    def settle(self) -> None:
        """Close a change that a crash left open, so that it can't serve as a cover.

        The caller has first recovered any joint rewrite that was cut short.
        """
        with suppress(OSError, disk.Busy), disk.locked(self._changers_lock, wait=0):
            self._close_changes()

    def _close_changes(self) -> None:
        with self.editing() as sealed:
            self.restamp(sealed, sealed.changing)

    @property
    def _changers_lock(self) -> Path:
        return disk.lock_of(self.path.with_name(f"{self.path.name}.changing"))

    def _stamp(self, name: str) -> Stamp | None:
        path = self.files[name]
        if not path.exists():
            return None
        try:
            identifier = storage.identifier_of(path, self._keys)
            records = storage.count_records(path, self._keys) if name == HISTORY else 0
        except UcatError:  # readable, or under another passphrase
            return Stamp(file="", records=0)
        return Stamp(file=identifier, records=records)


def _difference(sealed: Stamp | None, found: Stamp | None) -> Difference | None:
    if sealed is None:
        return Difference.ADDED if found else None
    if found is None:
        return Difference.MISSING
    if found.file != sealed.file:
        return Difference.REPLACED
    return Difference.SHORTENED if found.records < sealed.records else None


def _stored(sealed: Sealed) -> dict[str, object]:
    return {
        "format": VERSION,
        "id": sealed.id,
        "files": {name: [stamp.file, stamp.records] for name, stamp in sealed.stamps.items()},
        "changing": sorted(sealed.changing),
        "histories": sealed.histories,
        "readable": sorted(sealed.readable),
        "sittings": sealed.sittings,
        "over": sorted(sealed.over),
        "incidents": [
            {"when": each.when.isoformat(), "what": each.what, "student": each.student}
            for each in sealed.incidents
        ],
    }


def _from_stored(stored: dict[str, Any]) -> Sealed:
    return Sealed(
        id=stored["id"],
        stamps={
            name: Stamp(file=file, records=records)
            for name, (file, records) in stored["files"].items()
        },
        changing=set(stored["changing"]),
        histories=stored["histories"],
        readable=set(stored["readable"]),
        sittings=stored["sittings"],
        over=set(stored["over"]),
        incidents=[
            Incident(
                when=datetime.fromisoformat(each["when"]),
                what=each["what"],
                student=each["student"],
            )
            for each in stored["incidents"]
        ],
    )
