"""How many entries a sealed journal has, kept beside it so that its end can't be cut off.

It changes at every answer, so it is one short record that is overwritten where it lies. That is
done after the journal is synced, so a crash can only leave it too low, which raises no alarm.
"""

from contextlib import suppress
from pathlib import Path

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys

_TRIES = 3  # a read can meet another process's write


class Tally:
    def __init__(self, journal: Path, keys: Keys | None) -> None:
        self.path = journal.with_suffix(".tally")
        self._keys = keys

    def read(self) -> int | None:
        """None if it is missing, or isn't this journal's own."""
        for _ in range(_TRIES):
            try:
                data = storage.read_secret(self.path, self._keys)
            except FileNotFoundError:
                return None
            except UcatError:
                continue
            sitting, _space, entries = data.partition(b" ")
            return int(entries) if sitting == self.path.stem.encode() else None
        return None

    def create(self, entries: int) -> None:
        storage.write(self.path, self._data(entries), self._keys)

    def update(self, entries: int) -> None:
        with suppress(UcatError, OSError):  # the answer is saved, whatever happens here
            storage.overwrite(self.path, self._data(entries), self._keys)

    def sync(self) -> None:
        with suppress(OSError):
            disk.append(self.path, b"")

    def _data(self, entries: int) -> bytes:
        return f"{self.path.stem} {entries:010}".encode()
