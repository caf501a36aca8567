"""Errors that people are meant to read."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class UcatError(Exception):
    """A fault in the user's files or passphrase. The message says how to mend it."""


class UsageError(UcatError):
    """Options or settings that can't be honoured together."""


class WrongPassphrase(UcatError):
    """The file is sound, but this passphrase doesn't open it."""


class InUse(PermissionError):
    """Windows won't replace a file that another program has open."""


@dataclass(frozen=True, slots=True)
class Fault:
    line: int
    message: str


class FaultyFile(UcatError):
    """Every fault of one file, as `FILE:LINE: message` lines."""

    def __init__(self, path: Path | str, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        super().__init__("\n".join(f"{path}:{f.line}: {f.message}" for f in self.faults))


def explain(error: UcatError | OSError) -> str:
    """The message for an error that is the user's or the disk's, not the program's."""
    if isinstance(error, UcatError):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return f"{error.filename}: there is no such file or folder. Check the name."
    if isinstance(error, InUse):
        return f"{error.filename}: another program, such as Excel, has this file open. Close it."
    # Windows has no error of its own for opening a folder.
    denied_on_windows = sys.platform == "win32" and isinstance(error, PermissionError)
    if isinstance(error, IsADirectoryError) or (
        denied_on_windows and error.filename and Path(error.filename).is_dir()
    ):
        return f"{error.filename}: this is a directory. Name a file."
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Check the folder's permissions and free space."
