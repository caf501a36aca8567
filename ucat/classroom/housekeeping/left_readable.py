"""Encrypting a bank, and doing away with all that would still give its secrets away."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.slips import pages_beside
from ucat.classroom.course.protection import encryption
from ucat.classroom.housekeeping.backups import encrypt_nearby, readable_backups, still_readable
from ucat.errors import UcatError
from ucat.files import disk
from ucat.files.cipher import Keys


@dataclass(kw_only=True)
class LeftReadable:
    source: Path
    target: Path
    keys: Keys
    backups: list[Path] = field(default_factory=list)
    named_histories: list[Path] = field(default_factory=list)
    slips: list[Path] = field(default_factory=list)

    def to_delete(self) -> list[Path]:
        return encryption.plain_copies(self.source, self.target) + self.slips

    def remove(self) -> int:
        """Backups and histories are encrypted instead. Returns how many backups were."""
        encryption.remove_plain(self.source, self.target, self.keys)
        for page in self.slips:
            disk.remove(page)
        encrypted = encrypt_nearby(self.backups, self.source, self.keys)
        histories.encrypt_others(self.named_histories, self.target, self.keys)
        return encrypted

    def warning(self) -> str:
        """Of the results and backups that can still be read, if any."""
        said = [histories.still_readable(self.named_histories), still_readable(self.backups)]
        return "\n".join(filter(None, said))


def encrypt_bank(source: Path, target: Path, keys: Keys) -> LeftReadable:
    """Write and verify an encrypted copy. The caller has asked before overwriting `target`."""
    left = LeftReadable(source=source, target=target, keys=keys)
    with suppress(UcatError):  # a history, or a faulty bank, may be encrypted too
        course = Course(source, keys=keys, bank_only=True)
        left.backups = readable_backups(course)
        left.slips = pages_beside(course)
        left.named_histories = histories.readable_others(course)
    encryption.encrypt(source, target, keys)
    return left
