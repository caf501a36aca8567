"""Where an export or a copy may be written: never over a bank's own files."""

from collections.abc import Sequence
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.files import disk
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.text import count


def check_targets(course: Course, targets: Sequence[Path], sources: Sequence[Path] = ()) -> None:
    """Refuses the course's own files, the `sources` that the job reads, and a name used twice."""
    for number, path in enumerate(targets):
        if _is_own(path, course.path, course.history.path) or _is_among(path, sources):
            raise UcatError(f"{path}: this file is in use with the bank. Export to another name.")
        if _is_among(path, targets[:number]):
            raise UcatError(f"{path}: two exports would share this file. Give each its own name.")


def check_copy(source: Path, target: Path) -> None:
    """For a copy of one file, which may be a bank or a history. It may replace itself."""
    if _is_among(target, [source]):
        return
    if _is_own(target, source) or (target.exists() and _is_among(source, _histories_of(target))):
        raise UcatError(f"{target}: this file is in use with the bank. Choose another name.")


def check_no_sitting_lost(source: Path, target: Path, keys: Keys | None) -> None:
    """A copy may replace an earlier copy of a history, but not one that has more in it."""
    if (held := _sittings_in(target, keys)) and (lost := held - _sittings_in(source, keys)):
        raise UcatError(
            f"{target}: this history has {count(len(lost), 'sitting')} that {source} lacks. "
            "Choose another name, or join the two with `ucat merge`."
        )


def _sittings_in(path: Path, keys: Keys | None) -> set[str]:
    try:
        return {sitting.id for sitting in HistoryFile(path, keys).read(lock=False).sittings}
    except UcatError:  # no history, or not under this passphrase
        return set()


def _histories_of(bank: Path) -> list[Path]:
    return [paths.default_history(bank, suffix) for suffix in (".txt", ".sec")]


def _is_own(path: Path, bank: Path, *named: Path) -> bool:
    histories = [*named, *_histories_of(bank)]
    own = [bank, *histories, *(paths.settings_of(bank, encrypted) for encrypted in (False, True))]
    folders = (HistoryFile(history).folder.resolve() for history in histories)
    inside = any(map(path.resolve().is_relative_to, folders))
    return inside or _is_among(path, [*own, *map(disk.backup_of, own)])


def _is_among(path: Path, others: Sequence[Path]) -> bool:
    return any(
        path.samefile(other)
        if path.exists() and other.exists()
        else path.resolve() == other.resolve()
        for other in others
    )
