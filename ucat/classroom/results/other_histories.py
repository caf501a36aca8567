"""The other histories that a bank has been recalibrated from.

One of them may be this history under another name. Its memo then says where the questions stood
before these answers were first used. The named ones are listed beside the bank's own history.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.history.file import HistoryFile

_LIST_MEMO = "named"


def note_use(course: Course) -> None:
    """Before a recalibration is saved. A history that is listed in vain does no harm."""
    if course.has_own_history:
        return
    own = _own(course)
    name = paths.as_seen_from(own.folder, course.history.path.resolve())
    if name not in (listed := _listed(course)):
        with suppress(PermissionError):
            storage.write(own.memo_path(_LIST_MEMO), json.dumps([*listed, name]).encode(), own.keys)


def memos(course: Course, name: str) -> Iterator[bytes]:
    """Each other history's memo of this name. 1.0.0 kept no list, so neighbours are asked too."""
    own = _own(course)
    named = (HistoryFile(Path(os.path.normpath(own.folder / each))) for each in _listed(course))
    found = [history.memo_path(name) for history in (own, *named)]
    mine = course.history.memo_path(name)
    found += sorted(course.history.path.parent.glob(f"*.ucat/{mine.name}"))
    for path in dict.fromkeys(path.resolve() for path in found):
        if path != mine.resolve():
            with suppress(UcatError, OSError):
                yield storage.read_secret(path, course.history.keys)


def _own(course: Course) -> HistoryFile:
    return HistoryFile(paths.default_history(course.path, encrypted=False), course.bank_keys)


def _listed(course: Course) -> list[str]:
    own = _own(course)
    with suppress(UcatError, OSError, ValueError):
        return list(json.loads(storage.read_secret(own.memo_path(_LIST_MEMO), own.keys)))
    return []
