"""What gives a bank's secrets away, beside its own files."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.slips import pages_beside
from ucat.classroom.housekeeping.backups import readable_backups
from ucat.errors import UcatError
from ucat.files.cipher import Keys


@dataclass(kw_only=True)
class LeftReadable:
    backups: list[Path] = field(default_factory=list)
    named_histories: list[Path] = field(default_factory=list)
    slips: list[Path] = field(default_factory=list)


def left_readable(bank: Path, keys: Keys) -> LeftReadable:
    """Of a bank that is about to be encrypted."""
    left = LeftReadable()
    with suppress(UcatError):  # a history, or a faulty bank, may be encrypted too
        course = Course(bank, keys=keys, bank_only=True)
        left.backups = readable_backups(course)
        left.slips = pages_beside(course)
        left.named_histories = histories.readable_others(course)
    return left
