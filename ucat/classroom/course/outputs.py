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
        if _belongs_to(path, course.path, course.history.path) or _is_among(path, sources):
            raise UcatError(f"{path}: this file is in use with the bank. Export to another name.")
        if _is_among(path, targets[:number]):
            raise UcatError(f"{path}: two exports would share this file. Give each its own name.")


def check_copy(source: Path, target: Path) -> None:
    """For a copy of one file, which may be a bank or a history. It may replace itself."""
    if _is_same_file(source, target):
        return
    is_sources_bank = target.exists() and _is_among(source, paths.default_histories(target))
    if is_sources_bank or _belongs_to(target, bank=source):
        raise UcatError(f"{target}: this file is in use with the bank. Choose another name.")


def check_no_sitting_lost(source: Path, target: Path, keys: Keys | None) -> None:
    """A copy may replace an earlier copy of a history, but not one that has more in it."""
    held = _sittings_in(target, keys)
    if not held:
        return
    if lost := held - _sittings_in(source, keys):
        raise UcatError(
            f"{target}: this history has {count(len(lost), 'sitting')} that {source} lacks. "
            "Choose another name, or join the two with `ucat merge`."
        )


def _sittings_in(path: Path, keys: Keys | None) -> set[str]:
    try:
        return {sitting.id for sitting in HistoryFile(path, keys).read(lock=False).sittings}
    except UcatError:  # no history, or not under this passphrase
        return set()


def _belongs_to(path: Path, bank: Path, history: Path | None = None) -> bool:
    """Whether it is a bank's file in either form, the backup of one, or in a history's folder."""
    histories = paths.default_histories(bank)
    if history:
        histories.append(history)
    if any(path.resolve().is_relative_to(HistoryFile(each).folder.resolve()) for each in histories):
        return True
    files = [bank, *histories, paths.seal_of(bank)]
    for name in paths.PARTS:
        files += (paths.part_of(bank, name, encrypted=form) for form in (False, True))
    return _is_among(path, [*files, *map(disk.backup_of, files)])


def _is_among(path: Path, others: Sequence[Path]) -> bool:
    return any(_is_same_file(path, other) for other in others)


def _is_same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()
