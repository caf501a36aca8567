"""A course as one file, and where its backups have been put."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from itertools import count
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import FileKind, bank_files, history_files
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.course.protection import conversion, encryption
from ucat.errors import UcatError, WrongPassphrase
from ucat.files import backup, storage
from ucat.files.cipher import Keys
from ucat.files.decoding import note_of
from ucat.files.history.file import HistoryFile

PLACES_MEMO = "backups"  # their paths, so that erasing a student can reach them
_IN_SIDE_FOLDER = re.compile(r"seal|[\w-]+\.(journal|tally|memo)")


def suggested_name(bank: Path, occasion: str = "backup") -> Path:
    """One that is free, in `backups` beside `histories`."""
    stem = f"{bank.stem}-{occasion}-{date.today()}"
    stems = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    candidates = (usual_folder(bank.absolute().parent) / f"{each}{backup.SUFFIX}" for each in stems)
    return next(path for path in candidates if not path.exists())


def usual_folder(of_banks: Path) -> Path:
    return paths.default_history(of_banks / "any", encrypted=False).parent.with_name("backups")


def check_name(course: Course, path: Path) -> None:
    check_targets(course, [path])
    if path.suffix.lower() != backup.SUFFIX:
        raise UcatError(f"{path}: end a backup's name in {backup.SUFFIX}.")


def back_up(course: Course, path: Path) -> None:
    """It refuses while a student sits, so that the files in it agree with each other."""
    check_name(course, path)
    with conversion.nobody_sitting(course.history):
        pack(course.path, course.history, path)
    remember(course, [path])


def pack(bank: Path, history: HistoryFile, path: Path, made: datetime | None = None) -> None:
    """No file is opened as a bank or a history, so a damaged course can be kept too."""
    note = backup.Note(bank=bank.name, made=made or datetime.now().astimezone())
    backup.write(path, note, contents(bank, history))


def contents(bank: Path, history: HistoryFile) -> dict[str, Path]:
    """By their names in a backup, which are those of a folder with just this course in it."""
    files = {
        file.path.name: file.path
        for encrypted in _forms(bank)
        for file in bank_files(bank, encrypted=encrypted)
        if file.kind in (FileKind.BANK, FileKind.PART, FileKind.NOTE, FileKind.SEAL)
    }
    for file in history_files(history):
        if file.kind is FileKind.HISTORY:
            secret = paths.is_secret_name(file.path)
            files[f"histories/{paths.default_history(bank, encrypted=secret).name}"] = file.path
        elif file.path.parent == history.folder and _is_kept(file.path.name):
            files[f"histories/{bank.stem}.ucat/{file.path.name}"] = file.path
    return files


def _forms(bank: Path) -> list[bool]:
    """Whether its parts are encrypted. Of a bank that has gone, nobody knows."""
    return [storage.form_of(bank) is storage.Form.ENCRYPTED] if bank.exists() else [False, True]


def _is_kept(name: str) -> bool:
    return bool(_IN_SIDE_FOLDER.fullmatch(name)) and name != f"{PLACES_MEMO}.memo"


@contextmanager
def unpacked(path: Path, keys: Keys | None) -> Iterator[Course]:
    """The course in a backup, in a folder of its own that is removed afterwards.

    Its bank is unchecked.
    """
    name = backup.read_note(path).bank
    with tempfile.TemporaryDirectory() as folder:
        bank = Path(folder).resolve() / name
        parts = [
            paths.part_of(bank, part, encrypted=encrypted)
            for part in paths.PARTS
            for encrypted in (False, True)
        ]
        own = {bank, note_of(bank), paths.seal_of(bank), *parts, *paths.default_histories(bank)}
        side_folder = HistoryFile(paths.default_history(bank, encrypted=False)).folder

        def may_hold(member: str) -> bool:
            file = bank.parent / member
            return file in own or (file.parent == side_folder and _is_kept(file.name))

        backup.unpack(path, bank.parent, may_hold)
        if not bank.exists():
            raise UcatError(f"{path}: this backup has no bank in it. Unzip it to get at the rest.")
        try:
            kept = Course(bank, keys=keys, unchecked=True)
        except WrongPassphrase:
            raise WrongPassphrase(
                f"{path}: this backup needs the passphrase that its bank had when it was made."
            ) from None
        yield kept


def remembered(course: Course) -> list[Path]:
    with suppress(UcatError, ValueError, TypeError):
        return list(map(Path, json.loads(course.memo(PLACES_MEMO))))
    return []


def remember(course: Course, backups: list[Path]) -> None:
    places = dict.fromkeys(str(path.resolve()) for path in [*remembered(course), *backups])
    history = course.history
    storage.write(history.memo_path(PLACES_MEMO), json.dumps(list(places)).encode(), history.keys)


def known_backups(course: Course) -> list[Path]:
    """Wherever they were written, though they may have gone since; and any beside the bank."""
    folder = usual_folder(course.path.absolute().parent)
    nearby = (
        path.resolve()
        for each in (folder, folder.parent, course.path.absolute().parent)
        for path in sorted(each.glob(f"*{backup.SUFFIX}"))
        if _is_backup_of(path, course)
    )
    return list(dict.fromkeys([*remembered(course), *nearby]))


def readable_backups(course: Course) -> list[Path]:
    return list(filter(_is_readable, known_backups(course)))


def encrypt_nearby(readable: list[Path], bank: Path, keys: Keys) -> int:
    """Those in the bank's own folders. They aren't removed, as they may be all there is of a year.

    One that is kept elsewhere stays readable: it is the way back from a lost passphrase.
    Returns how many were encrypted.
    """
    home = usual_folder(bank.absolute().parent).parent
    for path in readable:
        if not path.is_relative_to(home):
            continue
        with suppress(UcatError, OSError), unpacked(path, keys) as kept:  # `still_readable` says so
            target = paths.encrypted_name(kept.path)
            encryption.encrypt(kept.path, target, keys)
            encryption.remove_plain(kept.path, target, keys)
            pack(
                target,
                Course(target, keys=keys, unchecked=True).history,
                path,
                backup.read_note(path).made,
            )
    return sum(not _is_readable(path) for path in readable)


def still_readable(backups: list[Path]) -> str:
    """What to say of them, if anything."""
    if not (readable := "\n".join(map(str, filter(_is_readable, backups)))):
        return ""
    return (
        "Anyone can still read the keys and results in earlier backups. Keep them where students "
        f"can't reach them, or delete them and back up again:\n{readable}"
    )


def _is_readable(path: Path) -> bool:
    with suppress(UcatError, OSError):
        return backup.is_readable(path)
    return False


def _is_backup_of(path: Path, course: Course) -> bool:
    with suppress(UcatError, OSError):
        return Path(backup.read_note(path).bank).stem == course.name
    return False
