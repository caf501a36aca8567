"""The one list of the files that belong to a course.

Encrypting, a new passphrase, renaming, the seal and the check on outputs all go by it. A new kind
of file is either a part, named in `paths.PARTS`, or a memo, which needs no entry. Only files
that exist are listed, and no locks, which hold nothing.
"""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ucat.classroom.course import paths
from ucat.files import disk
from ucat.files.decoding import note_of
from ucat.files.history.file import HistoryFile


class FileKind(Enum):
    BANK = auto()
    PART = auto()  # beside the bank, and as secret as it: the settings, for one
    NOTE = auto()  # the encoding that was chosen for the bank: never secret
    HISTORY = auto()
    JOURNAL = auto()
    TALLY = auto()  # how many entries an encrypted journal has
    MEMO = auto()  # beside the history, and as secret as it: the undo data, for one
    SEAL = auto()  # what an encrypted course's files should be
    BACKUP = auto()  # an earlier or a damaged state of one of the others
    CACHE = auto()  # made again when it is missing
    DRAFT = auto()  # left by a crash during a rewrite, and never read


@dataclass(frozen=True)
class CourseFile:
    path: Path
    kind: FileKind


def bank_files(bank: Path, *, encrypted: bool) -> list[CourseFile]:
    files = _with_copies(bank, FileKind.BANK)
    files.append(CourseFile(bank.with_name(f"{bank.name}~"), FileKind.BACKUP))  # a text editor's
    for name in paths.PARTS:
        files += _with_copies(paths.part_of(bank, name, encrypted=encrypted), FileKind.PART)
    files.append(CourseFile(note_of(bank), FileKind.NOTE))
    files.append(CourseFile(paths.seal_of(bank), FileKind.SEAL))
    return [file for file in files if file.path.exists()]


def history_files(history: HistoryFile) -> list[CourseFile]:
    files = _with_copies(history.path, FileKind.HISTORY)
    files.append(CourseFile(history.damaged_copy, FileKind.BACKUP))
    files.append(CourseFile(history.index, FileKind.CACHE))
    in_folder = {
        "*.journal": FileKind.JOURNAL,
        "*.tally": FileKind.TALLY,
        "*.memo": FileKind.MEMO,
        "*.cache": FileKind.CACHE,
        "*.orders": FileKind.CACHE,
        "seal": FileKind.SEAL,
        "*.tmp": FileKind.DRAFT,
    }
    for pattern, kind in in_folder.items():
        files += (CourseFile(path, kind) for path in sorted(history.folder.glob(pattern)))
    return [file for file in files if file.path.exists()]


def _with_copies(path: Path, kind: FileKind) -> list[CourseFile]:
    drafts = [CourseFile(draft, FileKind.DRAFT) for draft in disk.drafts_of(path)]
    return [CourseFile(path, kind), CourseFile(disk.backup_of(path), FileKind.BACKUP), *drafts]
