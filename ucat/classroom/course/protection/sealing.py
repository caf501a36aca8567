"""An encrypted course's two seals, and how each is held in place.

A sealed bank starts with an empty record, so its seal can't go unnoticed. The bank's seal covers
the bank and its parts, and names each history's seal. That one covers the history, and names each
journal, whose tally covers its end. Nothing here reads more than the ends of a file.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.protection.findings import Amiss, Finding
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import journals
from ucat.files.seal import HISTORY, BrokenSeal, Difference, Incident, Seal, Sealed

BANK = "bank"
_MARK = b""  # adds nothing to the bank's text, and can't be removed without damage

_HOW = {
    Difference.MISSING: "has been deleted or moved",
    Difference.SHORTENED: "has lost its end: at least one sitting is gone",
    Difference.REPLACED: "has been replaced by another file, or by an older copy",
    Difference.ADDED: "wasn't put here by ucat",
}
_ALONE = (
    "{} has been used before, and is here without the files that it had then. If it was copied "
    "here by itself, all is well, and it starts with no results."
)


class Seals:
    """`keys` are None unless the bank itself is encrypted."""

    def __init__(self, bank: Path, keys: Keys | None) -> None:
        self._bank, self._keys = bank, keys
        parts = {name: paths.part_of(bank, name, encrypted=True) for name in paths.PARTS}
        self.of_bank = Seal(paths.seal_of(bank), keys, {BANK: bank, **parts})

    def packed_bank(self, data: bytes) -> Iterator[bytes]:
        return storage.pack([_MARK, data] if self.of_bank.exists else [data], self._keys)

    def knows(self, history: HistoryFile) -> bool:
        """Whether this history has ever been sealed."""
        return history.seal.exists or self._name_of(history) in self._read_or_empty().histories

    # Checking

    def findings(self, history: HistoryFile) -> list[Finding]:
        """Each link is read before the one that it holds in place, as another PC may be sealing."""
        if not self.of_bank.exists:
            lost = self._is_marked(self._bank) and not self.of_bank.exists
            return ([self._lost(self.of_bank, history)] if lost else []) + _check(history.seal)
        found = _check(self.of_bank)
        with self.of_bank.locked(to_read=True):
            expected = self._read_or_empty().histories.get(self._name_of(history))
            if expected and not history.seal.exists:
                return [*found, self._lost(history.seal, history)]
            with suppress(BrokenSeal):  # which the next check reports
                if expected and history.seal.read().id != expected:
                    return [*found, _changed(history.seal.path, _HOW[Difference.REPLACED])]
        return found + _check(history.seal)

    def _lost(self, seal: Seal, history: HistoryFile) -> Finding:
        if history.path.exists():
            return _changed(seal.path, "is missing. It showed whether other files were changed")
        return Finding(amiss=Amiss.CHANGED, path=seal.path, what=_ALONE.format(self._bank.name))

    # Sealing

    def establish(self, history: HistoryFile | None = None) -> None:
        """Seal whatever isn't yet. The caller has seen that there are no findings."""
        if self._keys is None:
            return
        if history and not history.seal.exists:
            with history.locked():
                if not history.seal.exists:
                    _seal_history(history)
        # Where the bank's folder is closed to this account, it is closed to the student too.
        with suppress(OSError):
            with self.of_bank.locked():
                if not self.of_bank.exists:
                    self._seal_bank(Sealed())
                if history:
                    self._name_seal_of(history)
            for path in (disk.backup_of(self._bank), self._bank):
                self._mark(path)

    def accept(self, finding: Finding, history: HistoryFile) -> None:
        """Take one changed file as it is now."""
        if finding.path == self.of_bank.path:
            with self.of_bank.locked():
                self._seal_bank(Sealed(incidents=self.incidents(history)))
        elif finding.path == history.seal.path:
            with history.locked():
                _seal_history(history)
                if self.of_bank.exists:
                    with self.of_bank.locked():
                        self._name_seal_of(history)
        else:
            for seal in (self.of_bank, history.seal):
                if names := [name for name, path in seal.files.items() if path == finding.path]:
                    with seal.editing() as sealed:
                        seal.restamp(sealed, names)

    @contextmanager
    def lifted(self, history: HistoryFile) -> Iterator[None]:
        """While any of the files may change. The caller holds all of the history's locks.

        A crash leaves the history unsealed, as 1.0.0 did, and the next start seals it again.
        """
        if not self.of_bank.exists:
            disk.remove(history.seal.path)
            yield
            self.establish(history)
            return
        with self.of_bank.changing(self.of_bank.files):
            with self.of_bank.editing() as sealed:
                sealed.histories.pop(self._name_of(history), None)
            disk.remove(history.seal.path)
            try:
                yield
            finally:
                history.recover()
                self.establish(history)

    @contextmanager
    def encrypting(self, readable: Collection[Path], *, has_parts: bool) -> Iterator[None]:
        """While the bank is written from a plain one. `readable` are its results, as they are now.

        A bank with nothing to lose stays unsealed, so that it can go from PC to PC by itself.
        """
        if not (readable or has_parts or self.of_bank.exists):
            yield
            return
        with self.of_bank.locked():
            sealed = self._read_or_empty()  # an earlier bank's may be under another passphrase
            sealed.changing.update(self.of_bank.files)
            sealed.readable = set(map(_digest, readable))
            self.of_bank.write(sealed)
        with self.of_bank.changing(self.of_bank.files):
            yield
            self.establish()

    def _seal_bank(self, sealed: Sealed) -> None:
        self.of_bank.restamp(sealed, self.of_bank.files)
        self.of_bank.write(sealed)

    def _name_seal_of(self, history: HistoryFile) -> None:
        sealed, name, identifier = (
            self.of_bank.read(),
            self._name_of(history),
            history.seal.read().id,
        )
        if sealed.histories.get(name) != identifier:
            sealed.histories[name] = identifier
            self.of_bank.write(sealed)

    def _name_of(self, history: HistoryFile) -> str:
        """The same on every PC. The bank's own history keeps its name when the bank is renamed."""
        own = HistoryFile(paths.default_history(self._bank, encrypted=True))
        folder, here = history.folder.resolve(), self._bank.absolute().parent.resolve()
        if folder == own.folder.resolve():
            return ""
        return disk.as_seen_from(here, folder)

    def _is_marked(self, path: Path) -> bool:
        return self._keys is not None and storage.count_records(path, self._keys) > 1

    def _mark(self, path: Path) -> None:
        """The backup too, or putting it back would take the mark away."""
        with suppress(UcatError, FileNotFoundError):  # a backup may be damaged, or not there
            if self._is_marked(path):
                return
            with self.of_bank.changing([BANK]), disk.locked(disk.lock_of(self._bank)):
                disk.write(path, self.packed_bank(storage.read_secret(path, self._keys)))

    def _read_or_empty(self) -> Sealed:
        with suppress(BrokenSeal):
            if self.of_bank.exists:
                return self.of_bank.read()
        return Sealed()

    # Plain files that were there when the bank was encrypted

    def stop_vouching(self) -> None:
        if self._read_or_empty().readable:
            with self.of_bank.editing() as sealed:
                sealed.readable = set()

    def vouches_for(self, path: Path) -> bool:
        """An empty history has nobody in it. An emptied journal is another matter."""
        known = self._read_or_empty().readable
        try:
            if path.suffix != ".journal" and not path.stat().st_size:
                return True
            return bool(known) and _digest(path) in known
        except FileNotFoundError:  # another PC has just encrypted it
            return True

    # The record, which is in both seals, so that deleting one doesn't lose it

    def incidents(self, history: HistoryFile) -> list[Incident]:
        found: list[Incident] = []
        for seal in (self.of_bank, history.seal):
            with suppress(BrokenSeal):
                if seal.exists:
                    found += seal.read().incidents
        return sorted(dict.fromkeys(found), key=lambda incident: incident.when)

    def record(self, history: HistoryFile, what: str, student: str = "") -> None:
        incident = Incident.now(what, student)
        self.replace_incidents(history, [*self.incidents(history), incident])

    def replace_incidents(self, history: HistoryFile, incidents: list[Incident]) -> None:
        for seal in (self.of_bank, history.seal):
            if seal.exists:
                with suppress(BrokenSeal), seal.editing() as sealed:
                    sealed.incidents = incidents


def _check(seal: Seal) -> list[Finding]:
    if not seal.exists:
        return []
    try:
        if seal.read().changing:
            seal.settle()
        with seal.locked(to_read=True):
            differences = seal.differences(seal.read())
    except BrokenSeal:
        return [_changed(seal.path, "has been altered. It showed whether other files were changed")]
    except FileNotFoundError:  # another PC has lifted it
        return []
    return [_changed(seal.files[name], _HOW[how]) for name, how in differences.items()]


def _changed(path: Path, how: str) -> Finding:
    return Finding(amiss=Amiss.CHANGED, path=path, what=f"{_named(path)} {how}.")


def _named(path: Path) -> str:
    """With its folder, since a bank and its history have one name."""
    return f"{path.absolute().parent.name}/{path.name}"


def _seal_history(history: HistoryFile) -> None:
    """The caller holds the history's lock."""
    sealed = Sealed()
    for journal in journals(history):
        # A readable one is left out, and a damaged one keeps its gaps.
        if storage.form_of(journal.path) is storage.Form.ENCRYPTED:
            sealed.sittings[journal.sitting] = journal.start_tally()
    history.seal.restamp(sealed, [HISTORY])
    with history.seal.locked():
        history.seal.write(sealed)


def _digest(path: Path) -> str:
    with disk.open_to_read(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
