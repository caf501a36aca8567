"""The histories that a bank has been used with. The named ones are listed beside its own."""

import json
import os
from contextlib import suppress
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import history_files
from ucat.classroom.course.protection import encryption
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.files.history.index import read_index

_LIST_MEMO = "named"


def note_use(course: Course) -> None:
    """Before a sitting or a recalibration. A history that is listed in vain does no harm."""
    if course.has_own_history:
        return
    own = _own(course)
    name = disk.as_seen_from(own.folder, course.history.path.resolve())
    if name not in (listed := _listed(course)):
        with suppress(OSError):  # a read-only folder may be why a history was named
            storage.write(own.memo_path(_LIST_MEMO), json.dumps([*listed, name]).encode(), own.keys)


def others(course: Course) -> list[HistoryFile]:
    """All but the one in use. Some may be gone."""
    folder = _own(course).folder
    named = [Path(os.path.normpath(folder / each)) for each in _listed(course)]
    if not course.has_own_history:
        named.insert(0, paths.default_history(course.path, encrypted=course.encrypted))
    found = []
    for name in named:
        path = paths.find_history(course.path, name, encrypted=course.encrypted)
        if path.resolve() != course.history.path.resolve():
            found.append(HistoryFile(path, None if storage.is_readable(path) else course.keys))
    return found


def meant_by(chosen: Path, keys: Keys | None) -> Path:
    """Whoever is asked for results may well choose their bank. Raises WrongPassphrase."""
    beside = paths.find_history(chosen, None, encrypted=not storage.is_readable(chosen))
    return beside if beside.exists() and not encryption.holds_history(chosen, keys) else chosen


def reopened(course: Course, history: HistoryFile) -> Course:
    """The same bank, with one of the others. Raises UcatError if that needs other keys."""
    named = None if history.path in paths.default_histories(course.path) else history.path
    return Course(course.path, named, course.keys, unchecked=True)


def readable_others(course: Course) -> list[Path]:
    return [each.path for each in others(course) if storage.is_readable(each.path)]


def index_again(history: Path, keys: Keys) -> None:
    """A history loses its index when it is encrypted. No student should wait for the new one."""
    with suppress(UcatError, OSError):  # whoever next reads it is told what is wrong
        if storage.form_of(history) is storage.Form.ENCRYPTED:
            read_index(HistoryFile(history, keys))


def encrypt_others(readable: list[Path], bank: Path, keys: Keys) -> None:
    """Each where it is, once their bank is encrypted. `still_readable` names any that can't be."""
    for path in readable:
        with suppress(UcatError, OSError):
            course = Course(bank, path, keys)
            course.prepare_history()
            note_use(course)


def still_readable(named: list[Path]) -> str:
    """What to say of them, if anything."""
    left = ", ".join(map(str, filter(storage.is_readable, named)))
    return f"Students can still read the results in {left}." if left else ""


def change_passphrase(
    old: Keys, new: Keys, history: Path, bank: Path | None
) -> tuple[list[Path], str]:
    """Of a history and its bank, and then of each of the bank's others.

    Returns the files that changed, and what to say of any history that couldn't.
    """
    rest = _encrypted_others(bank, history, old) if bank else []
    changed = encryption.change_passphrase(old, new, history, bank)
    left = []
    for path in rest:
        try:
            changed += encryption.change_passphrase(old, new, path)
        except (UcatError, OSError):  # in use, damaged, or under yet another passphrase
            left.append(f"{path} keeps the passphrase that it had. See `ucat passphrase`.")
    return changed, "\n".join(left)


def _encrypted_others(bank: Path, history: Path, keys: Keys) -> list[Path]:
    """With any that has only journals or memos so far."""
    with suppress(UcatError):
        found = others(Course(bank, history, keys, unchecked=True))
        return [each.path for each in found if each.keys and history_files(each)]
    return []


def _own(course: Course) -> HistoryFile:
    return HistoryFile(paths.default_history(course.path, encrypted=False), course.bank_keys)


def _listed(course: Course) -> list[str]:
    own = _own(course)
    with suppress(UcatError, OSError, ValueError):
        return list(json.loads(storage.read_secret(own.memo_path(_LIST_MEMO), own.keys)))
    return []
