"""What the other histories that a bank has been recalibrated from remember.

One of them may be this history under another name. Its memo then says where the questions stood
before these answers were first used.
"""

from collections.abc import Iterator
from contextlib import suppress

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.files import storage


def memos(course: Course, name: str) -> Iterator[bytes]:
    """Each other history's memo of this name. 1.0.0 kept no list, so neighbours are asked too."""
    found = [history.memo_path(name) for history in histories.others(course)]
    mine = course.history.memo_path(name)
    found += sorted(course.history.path.parent.glob(f"*.ucat/{mine.name}"))
    for path in dict.fromkeys(path.resolve() for path in found):
        if path != mine.resolve():
            with suppress(UcatError, OSError):
                yield storage.read_secret(path, course.history.keys)
