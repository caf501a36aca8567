"""The original UCAT's .SEC files. They open without a passphrase, and are never written.

`files/storage.py` reads one like any other file. Before its first change the user chooses a
passphrase, and it becomes an encrypted file of the same name. A history then converts as a plain
one does, and a bank through `convert_bank`.
"""

from collections.abc import Iterable
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.protection import conversion
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.storage import Form, form_of

ONLY_READ = "The original's .SEC files are only read. Changes are encrypted with a passphrase."


class NoPassphrase(UcatError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: the original's files have no passphrase. Use `ucat encrypt`.")


def is_among(files: Iterable[Path]) -> bool:
    return any(form_of(path) is Form.ORIGINAL for path in files)


def needs_passphrase(*, bank: Path, history: Path) -> bool:
    """Whether sittings can be recorded only once a passphrase is chosen."""
    return is_among([history]) or (is_among([bank]) and paths.is_secret_name(history))


def convert_bank(bank: Path, keys: Keys | None) -> None:
    """Encrypt it where it is, with its settings. The caller holds the bank's lock."""
    if keys is None:
        raise UcatError(f"{bank}: convert the original's file first, with `ucat encrypt`.")
    storage.keep_backup(bank, keys)
    # In this order, whichever form a crash leaves the bank in finds its own settings.
    conversion.encrypt_parts(bank, bank, keys)
    conversion.encrypt_copy(bank, bank, keys)
    for name in paths.PARTS:
        disk.remove(paths.part_of(bank, name, encrypted=False))
