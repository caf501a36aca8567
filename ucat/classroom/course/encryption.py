"""What a supervisor asks for by name: encrypt, decrypt, a new passphrase, repair."""

from contextlib import ExitStack
from pathlib import Path

from ucat.classroom.course import conversion
from ucat.classroom.course import paths as places
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile, is_history, records_of
from ucat.files.storage import Contents, Form, form_of

MIN_PASSPHRASE = 8
NO_RECOVERY = (
    "A lost passphrase can't be recovered: nobody, ucat included, can then open these files."
)


def check_new_passphrase(first: str, second: str) -> None:
    if first != second:
        raise UcatError("The two passphrases differ. Type them again.")
    if len(first) < MIN_PASSPHRASE:
        raise UcatError(f"Use at least {MIN_PASSPHRASE} characters. Four words do well.")


def require_form(path: Path, encrypted: bool) -> None:
    """Checked before anyone is asked for a passphrase."""
    path.stat()
    if encrypted and form_of(path) is Form.PLAIN:
        raise UcatError(f"{path}: this file isn't encrypted.")
    if not encrypted and form_of(path) is Form.ENCRYPTED:
        raise UcatError(f"{path}: this file is already encrypted. See `ucat passphrase`.")


def encrypt(source: Path, target: Path, keys: Keys) -> None:
    """Write and verify an encrypted copy. The caller has asked before overwriting `target`."""
    HistoryFile(source).recover()
    conversion.encrypt_settings(source, target, keys)
    conversion.encrypt_copy(source, target, keys)


def plain_copies(source: Path, target: Path) -> list[Path]:
    """A file that was encrypted to `target`, with its backups and settings."""
    names = [*disk.copies_of(source), source.with_name(f"{source.name}~")]
    names.append(places.settings_of(source, encrypted=False))
    return [path for path in (source, *names) if path.exists() and not path.samefile(target)]


def remove_plain(source: Path, target: Path, keys: Keys) -> None:
    """Remove the plain copies, and encrypt what is kept beside them."""
    if holds_history(target, keys):
        history = HistoryFile(target, keys)
        if not source.samefile(target):
            conversion.absorb(history, source)  # with any sitting added since
        conversion.encrypt_in_place(history)
    else:
        if storage.read(source, keys) != storage.read(target, keys):
            raise UcatError(f"{source}: this file has changed since it was encrypted, so it stays.")
        if any(places.default_history(target, suffix).exists() for suffix in (".txt", ".sec")):
            Course(target, keys=keys).prepare_history()
    for path in plain_copies(source, target):
        disk.remove(path)


def decrypt(source: Path, target: Path, keys: Keys | None) -> Contents:
    """Write the undamaged records as plain text. What was wrong is in the result."""
    with Contents(source, keys) as contents:
        if any(contents):
            with Contents(source, keys) as contents:
                disk.write(target, contents)
        else:
            contents.require_sound()
            disk.write(target, [])
    return contents


def holds_history(path: Path, keys: Keys | None) -> bool:
    with Contents(path, keys) as contents:
        head = b""
        for piece in contents:
            if len(head := head + piece[: 1 << 16]) >= 1 << 16:
                break
    return not head or is_history(head)


def change_passphrase(old: Keys, new: Keys, history: Path, bank: Path | None = None) -> list[Path]:
    """Encrypt a history, its bank and all that is beside them anew: all files or none."""
    file = HistoryFile(history, old)
    with ExitStack() as locks:
        locks.enter_context(conversion.nobody_sitting(file))
        paths = [history, *conversion.companions(file)]
        if bank:
            locks.enter_context(disk.locked(disk.lock_of(bank)))
            paths[:0] = bank, disk.backup_of(bank), places.settings_of(bank, encrypted=True)
        paths = [p for p in paths if form_of(p) is Form.ENCRYPTED and p != file.damaged_copy]
        disk.remove(file.index)
        disk.write_together({p: storage.pack(records_of(p, old), new) for p in paths}, file.intent)
    return paths


def repair(history: HistoryFile) -> None:
    """Rewrite a damaged history with its undamaged sittings. The damaged file is kept beside it."""
    with history.locked():
        disk.copy(history.path, history.damaged_copy)
        disk.remove(history.index)
        disk.write(history.path, history.packed(history.amended({}, salvage=True)))
