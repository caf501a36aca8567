"""Writing a bank, its sittings and its memos together: the work of `Course.save`."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ucat.classroom.course.protection import integrity
from ucat.classroom.course.protection.sealing import BANK
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history.blocks import Amendment
from ucat.files.seal import HISTORY
from ucat.progress import Progress
from ucat.records import Bank

if TYPE_CHECKING:
    from ucat.classroom.course.course import Course

Files = dict[Path, Iterable[bytes]]  # the new contents of each, in the order of their renaming


def save(
    course: "Course",
    *,
    bank: Bank | None,
    amendments: Mapping[str, Amendment],
    memos: Mapping[str, bytes],
    progress: Progress,
) -> None:
    """The history's lock is always taken before the bank's."""
    changed = course.file.changed_to(bank) if bank and bank != course.bank else None
    files: Files = {}
    splice = None
    with ExitStack() as locks:
        if amendments or memos:
            course.prepare_history()
            locks.enter_context(course.history.locked())
        history = course.history  # only now, as preparing it may give it another name
        if bank and changed:
            _hold_bank(course, locks)
            if zipped := course.pictures.with_added(bank.pictures):
                files[course.pictures.path] = storage.pack([zipped], course.bank_keys)
            files[course.path] = course.seals.packed_bank(changed.data)
        if amendments:
            from ucat.files.history.splicing import Splice  # numpy is slow to load

            locks.enter_context(history.seal.changing([HISTORY]))
            splice = Splice(history, amendments, progress)
            files[history.path] = splice.pieces()
            history.before_rewrite()
        for name, data in memos.items():
            files[history.memo_path(name)] = storage.pack([data], history.keys)
        _write(files, history.intent)
        if splice:
            splice.carry_over()
    if changed:
        course.file = changed
    if splice:
        splice.finish()


def _hold_bank(course: "Course", locks: ExitStack) -> None:
    """Lock it, see that it is still as it was read, and back it up."""
    if course.bank_keys and not course.seals.of_bank.exists:
        integrity.require_sound(course)  # or the rewrite would take its mark away
    locks.enter_context(course.seals.of_bank.changing([BANK, "pictures"]))
    locks.enter_context(disk.locked(disk.lock_of(course.path)))
    if storage.read(course.path, course.keys) != course.file.data:
        raise UcatError(
            f"{course.path}: the bank was changed elsewhere meanwhile, so nothing was saved. "
            "Open it again."
        )
    course.convert_if_original()
    storage.keep_backup(course.path, course.bank_keys)


def _write(files: Files, intent: Path) -> None:
    if len(files) > 1:
        disk.write_together(files, intent)
    elif files:
        [(path, pieces)] = files.items()
        disk.write(path, pieces)
