"""What a supervisor asks for by name: encrypt, decrypt, a new passphrase, repair."""

from contextlib import ExitStack, suppress
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import FileKind, bank_files, history_files
from ucat.classroom.course.protection import conversion
from ucat.classroom.course.protection.sealing import Seals
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.decoding import note_of
from ucat.files.history import index
from ucat.files.history.file import HistoryFile
from ucat.files.history.text import is_history, records_of
from ucat.files.seal import HISTORY, Incident
from ucat.files.storage import Contents, Form, form_of

MIN_PASSPHRASE = 8
_HEAD = 1 << 16  # bytes, which are enough to tell a history from a bank
NO_RECOVERY = (
    "A lost passphrase can't be recovered: nobody, ucat included, can then open these files."
)


def check_new_passphrase(first: str, second: str) -> None:
    if first != second:
        raise UcatError("The two passphrases differ. Type them again.")
    if len(first) < MIN_PASSPHRASE:
        raise UcatError(
            f"Use at least {MIN_PASSPHRASE} characters in a passphrase. Four words do well."
        )


def require_not_plain(path: Path) -> None:
    """This and the next are checked before anyone is asked for a passphrase."""
    path.stat()  # or a mistyped name would count as plain
    if form_of(path) is Form.PLAIN:
        raise UcatError(f"{path}: this file isn't encrypted.")


def require_not_encrypted(path: Path) -> None:
    path.stat()
    if form_of(path) is Form.ENCRYPTED:
        raise UcatError(f"{path}: this file is already encrypted. See `ucat passphrase`.")


def encrypt(source: Path, target: Path, keys: Keys) -> None:
    """Write and verify an encrypted copy. The caller has asked before overwriting `target`."""
    HistoryFile(source).recover()
    if holds_history(source, keys):
        with HistoryFile(target, keys).seal.changing([HISTORY]):
            conversion.encrypt_copy(source, target, keys)
        return
    # The plain results stay until the bank first records one, and only these files are then taken.
    results = [file.path for file in history_files(_history_of(target, keys))]
    results.append(paths.default_history(target, encrypted=False))
    readable = list(filter(storage.is_readable, results))
    has_parts = any(file.kind is FileKind.PART for file in bank_files(source, encrypted=False))
    with Seals(target, keys).encrypting(readable, has_parts=has_parts):
        conversion.encrypt_parts(source, target, keys)
        conversion.encrypt_copy(source, target, keys)
    if _has_own_note(source, target):
        disk.copy(note_of(source), note_of(target))


def _has_own_note(source: Path, target: Path) -> bool:
    """The same bytes need the same encoding. Under one name, the two banks share its note."""
    theirs, ours = note_of(target), note_of(source)
    return ours.exists() and not (theirs.exists() and ours.samefile(theirs))


def _history_of(bank: Path, keys: Keys) -> HistoryFile:
    return HistoryFile(paths.default_history(bank, encrypted=True), keys)


def results_left_behind(source: Path, target: Path) -> Path | None:
    """The history of a bank that was encrypted under another name."""
    found = paths.find_history(source, None, encrypted=False)
    return found if found.exists() and found not in paths.default_histories(target) else None


def plain_copies(source: Path, target: Path) -> list[Path]:
    """A file that was encrypted to `target`, with its backups and settings."""
    return [
        file.path
        for file in bank_files(source, encrypted=False)
        if file.kind not in (FileKind.SEAL, FileKind.NOTE) and not file.path.samefile(target)
    ]


def readable_twins(course: Course) -> list[Path]:
    """The plain bank that was kept when this one was encrypted, with its backups."""
    if not course.encrypted:
        return []
    return plain_copies(paths.plain_name(course.path), course.path)


def remove_plain(source: Path, target: Path, keys: Keys) -> None:
    """Remove the plain copies, and encrypt what is kept beside them."""
    if holds_history(target, keys):
        # The source may have gained a sitting since it was encrypted.
        replaced = None if source.samefile(target) else source
        conversion.encrypt_history(HistoryFile(target, keys), replacing=replaced)
    elif storage.read(source, keys) != storage.read(target, keys):
        raise UcatError(f"{source}: this file has changed since it was encrypted, so it stays.")
    else:
        if left := results_left_behind(source, target):
            course = Course(target, keys=keys)
            course.prepare_history()
            course.refuse_another_bank(HistoryFile(left, keys))
            conversion.take_over(HistoryFile(left, keys), course.history)
        elif any(history.exists() for history in paths.default_histories(target)):
            Course(target, keys=keys).prepare_history()
    for path in plain_copies(source, target):
        disk.remove(path)
    if _has_own_note(source, target):
        disk.remove(note_of(source))


def decrypt(source: Path, target: Path, keys: Keys | None) -> Contents:
    """Write the undamaged records as plain text. What was wrong is in the result."""
    with Contents(source, keys) as contents:
        if not any(contents):
            contents.require_sound()  # with nothing to salvage, nothing is written
    with Contents(source, keys) as contents:
        disk.write(target, contents)
    pictures = paths.part_of(source, "pictures", encrypted=True)
    if pictures.exists() and not holds_history(source, keys):
        storage.write(
            paths.part_of(target, "pictures", encrypted=False), storage.read(pictures, keys)
        )
    return contents


def holds_history(path: Path, keys: Keys | None) -> bool:
    """An empty file counts as a history that nobody has sat yet."""
    head = b""
    with Contents(path, keys) as contents:
        for piece in contents:
            head += piece[:_HEAD]
            if len(head) >= _HEAD:
                break
    return not head or is_history(head)


def change_passphrase(old: Keys, new: Keys, history: Path, bank: Path | None = None) -> list[Path]:
    """Encrypt a history, its bank and all that is beside them anew: all files or none."""
    history_file = HistoryFile(history, old)
    with ExitStack() as locks:
        locks.enter_context(conversion.nobody_sitting(history_file))
        locks.enter_context(history_file.kept())
        indexed = _index_of(history_file)
        files = []
        if bank:
            locks.enter_context(disk.locked(disk.lock_of(bank)))
            files += bank_files(bank, encrypted=True)
        files += history_files(history_file)
        encrypted = []
        for file in files:
            if file.kind in (FileKind.CACHE, FileKind.DRAFT):
                disk.remove(file.path)
            # A damaged copy can't be read whole, so it keeps the old passphrase.
            elif file.path != history_file.damaged_copy and form_of(file.path) is Form.ENCRYPTED:
                encrypted.append(file.path)
        # Each keeps its identifier, so the seals hold as they are, and cover nothing up.
        anew = {
            path: storage.pack(records_of(path, old), new, storage.identifier_of(path, old))
            for path in encrypted
        }
        disk.write_together(anew, history_file.intent)
        if indexed:  # the sittings are the same, and no student should wait for them to be read
            _save_index(indexed, HistoryFile(history, new))
    return encrypted


def _index_of(history: HistoryFile) -> index.Index | None:
    """Up to date. None unless the history is encrypted, and has one."""
    if history.index.exists() and form_of(history.path) is Form.ENCRYPTED:
        with suppress(UcatError, OSError):
            return index.read_index(history)
    return None


def _save_index(indexed: index.Index, history: HistoryFile) -> None:
    with suppress(OSError):  # it is made again when it is missing
        indexed.reach = history.path.stat().st_size
        indexed.digest = index.digest_to(history, indexed.reach)
        index.save(history, indexed)


def repair(history: HistoryFile) -> None:
    """Rewrite a damaged history with its undamaged sittings. The damaged file is kept beside it."""
    with history.locked():
        disk.copy(history.path, history.damaged_copy)
        disk.remove(history.index)
        if history.seal.exists:
            with history.seal.editing() as sealed:
                what = f"{history.path.name} was damaged. The supervisor kept its sound sittings."
                sealed.incidents.append(Incident.now(what))
                sealed.changing.add(HISTORY)
        with history.seal.changing([HISTORY]):
            disk.write(history.path, history.packed(history.blocks(salvage=True)))
