"""`ucat encrypt`, `decrypt`, `passphrase`, `repair` and `merge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucat.cli.common import (
    ForceOption,
    HistoryOption,
    check_overwrite,
    confirm,
    new_keys,
    progress_bar,
    say,
    warn,
    with_keys,
)
from ucat.errors import UcatError
from ucat.text import count

if TYPE_CHECKING:
    from ucat.files.cipher import Keys

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A bank or a history.")]
OutOption = Annotated[Path | None, typer.Option("-o", "--output", help="The file to write.")]


def encrypt(
    file: FileArgument,
    output: OutOption = None,
    force: ForceOption = False,
    remove_plain: Annotated[
        bool, typer.Option("--remove-plain", help="Then remove the plain file and its backups.")
    ] = False,
) -> None:
    """Encrypt a bank or a history, as NAME.sec. Scripts set UCAT_PASSPHRASE."""
    from ucat.classroom.course import encryption, outputs, paths

    encryption.require_form(file, encrypted=False)
    target = output or paths.encrypted_name(file)
    outputs.check_copy(file, target)
    check_overwrite(target, force)
    keys = new_keys()
    outputs.check_no_sitting_lost(file, target, keys)
    encryption.encrypt(file, target, keys)
    say(f"Wrote {target}, and checked that it reads back.")
    plain = ", ".join(map(str, encryption.plain_copies(file, target)))
    if not plain or remove_plain or confirm(f"Remove the readable {plain}?"):
        encryption.remove_plain(file, target, keys)
        say(f"Removed {plain}." if plain else "No readable copy is left.")
    else:
        say(f"Students can still read {plain}.")


def decrypt(file: FileArgument, output: OutOption = None, force: ForceOption = False) -> None:
    """Write an encrypted bank or history as plain text, NAME.txt."""
    from ucat.classroom.course import encryption, outputs, paths

    encryption.require_form(file, encrypted=True)
    target = output or paths.plain_name(file)
    if target.exists() and target.samefile(file):
        raise UcatError(f"{file}: name another file for the plain text, with -o.")
    outputs.check_copy(file, target)
    check_overwrite(target, force)
    keys = _keys_of(file)
    outputs.check_no_sitting_lost(file, target, keys)
    contents = encryption.decrypt(file, target, keys)
    for line in contents.torn:
        warn(f"{file}:{line}: a record's writing was cut short. It is skipped.")
    contents.require_sound(f"The undamaged sittings are in {target}.")
    say(f"Wrote {target}. Anyone can read it.")


def passphrase(file: FileArgument, history: HistoryOption = None) -> None:
    """Change the passphrase of a bank and its history. Scripts set UCAT_NEW_PASSPHRASE too."""
    from ucat.classroom.course import encryption, paths

    encryption.require_form(file, encrypted=True)
    old = _keys_of(file)
    if old is None:
        raise UcatError(f"{file}: the original's files have no passphrase. Use `ucat encrypt`.")
    bank = None if encryption.holds_history(file, old) else file
    history = paths.find_history(bank, history, encrypted=True) if bank else file
    changed = encryption.change_passphrase(old, new_keys("UCAT_NEW_PASSPHRASE"), history, bank)
    say(f"The new passphrase now opens {count(len(changed), 'file')}.")


def repair(history: Annotated[Path, typer.Argument(help="An encrypted history.")]) -> None:
    """Keep the undamaged sittings of a damaged encrypted history."""
    from ucat.classroom.course import encryption
    from ucat.files.history.file import HistoryFile

    encryption.require_form(history, encrypted=True)
    file = HistoryFile(history, _keys_of(history))
    before = file.read()
    if not before.damage:
        say(f"{history} isn't damaged.")
        return
    for line in before.damage:
        warn(line)
    encryption.repair(file)
    say(f"Kept {count(len(before.sittings), 'sitting')}. The damaged file is {file.damaged_copy}.")


def merge(
    histories: Annotated[list[Path], typer.Argument(help="The histories to join.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", help="A new history, or one to add to.")
    ],
) -> None:
    """Join histories, with no sitting twice. If any is encrypted, so is the result."""
    from ucat.classroom.course import merging
    from ucat.files.history.file import HistoryFile
    from ucat.files.storage import Form, form_of

    # The output comes first, so that it keeps its own passphrase.
    keys: dict[Path, Keys | None] = {}
    known = None
    for path in [output, *histories]:
        keys[path] = _keys_of(path, known)
        known = known or keys[path]
    if not known and any(form_of(path) is Form.ORIGINAL for path in keys):
        known = new_keys()
    sources = [HistoryFile(path, keys[path]) for path in histories]
    with progress_bar("Merging") as progress:
        say(merging.merge(HistoryFile(output, known), sources, progress).sentence)


def _keys_of(path: Path, first_try: "Keys | None" = None) -> "Keys | None":
    from ucat.files import storage

    def opening(keys: "Keys | None") -> "Keys | None":
        storage.try_keys(path, keys)
        return keys

    encrypted = storage.form_of(path) is storage.Form.ENCRYPTED
    return with_keys(opening, first_try) if encrypted else None
