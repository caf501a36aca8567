"""Readable files among a course's encrypted ones, which anyone could have written."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from ucat.classroom.course import paths
from ucat.classroom.course.inventory import FileKind, history_files
from ucat.classroom.course.protection import conversion
from ucat.classroom.course.protection.findings import Amiss, Finding
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history.events import name_in
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal
from ucat.files.seal import NeedsSupervisor

if TYPE_CHECKING:
    from ucat.classroom.course.course import Course


def require_own_hand(course: "Course") -> None:
    """Before a guarded history is read: a plain one in its place is nobody's results."""
    if found := history_findings(course):
        raise NeedsSupervisor(str(found[0]))


def readable_files(course: "Course") -> list[Path]:
    """Those of the history that aren't encrypted, though they should be."""
    history = course.history
    unread = (FileKind.CACHE, FileKind.DRAFT, FileKind.SEAL, FileKind.TALLY)
    files = [file.path for file in history_files(history) if file.kind not in unread]
    if (twin := course.plain_history) != history.path:
        files.append(twin)
    return [path for path in files if storage.is_readable(path)]


def findings(course: "Course") -> list[Finding]:
    return _among(readable_files(course), course) if course.guarded else []


def history_findings(course: "Course") -> list[Finding]:
    """Only of the history itself, which takes one look."""
    path = course.history.path
    return _among([path], course) if storage.is_readable(path) and course.guarded else []


def _among(readable: list[Path], course: "Course") -> list[Finding]:
    return [
        Finding(
            amiss=Amiss.READABLE,
            path=path,
            what=f"{path.parent.name}/{path.name} isn't encrypted, so anyone could have "
            f"written it.{_holding(path)}",
            stops_all=path == course.history.path,
        )
        for path in readable
        if not course.seals.vouches_for(path)
    ]


def _holding(path: Path) -> str:
    """How many, but not whose: this goes on record."""
    if path.suffix == ".journal":
        return " It holds an unfinished sitting."
    with suppress(UcatError, OSError):
        return f" Sittings in it: {len(HistoryFile(path).read(lock=False).sittings):,}."
    return ""


def names_in(path: Path) -> list[str]:
    with suppress(UcatError, OSError):
        if path.suffix != ".journal":
            return [each.name for each in HistoryFile(path).read(lock=False).sittings]
        history = HistoryFile(path.parent.with_suffix(paths.PLAIN_SUFFIX))
        return [name_in(Journal(history, path.stem).read())]
    return []


def take_in(course: "Course", path: Path) -> None:
    history = course.history
    if path == course.plain_history != history.path:
        course.refuse_another_bank(HistoryFile(path))
        conversion.move_sittings(path, history)
    else:
        if path == history.path and history.seal.exists:
            with history.seal.editing() as sealed:
                history.seal.restamp(sealed, history.seal.files)
        conversion.encrypt_in_place(history, [path])


def set_aside(history: HistoryFile, files: list[Path], *, copy: bool = False) -> Path:
    """Into a new folder, where they lie as they did beside the history."""
    home = history.path.parent
    folder = next(f for f in (home / f"set aside {n}" for n in count(1)) if not f.exists())
    for path in files:
        disk.copy(path, folder / path.relative_to(home))
    if not copy:
        for path in files:
            disk.remove(path)
    return folder
