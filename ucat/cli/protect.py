"""`ucat encrypt`, `decrypt`, `passphrase` and `repair`."""

from ucat.classroom.course import histories, outputs, paths
from ucat.classroom.course.protection import encryption, original_sec
from ucat.classroom.housekeeping.left_readable import encrypt_bank
from ucat.cli import arguments
from ucat.cli.common import check_overwrite, confirm, say, warn
from ucat.cli.opening import keys_of, new_keys
from ucat.errors import UcatError
from ucat.files.history.file import HistoryFile
from ucat.files.seal import HISTORY
from ucat.text import count


def encrypt(given: arguments.Encrypt) -> None:
    source = given.file
    encryption.require_not_encrypted(source)
    target = given.output or paths.encrypted_name(source)
    outputs.check_copy(source, target)
    check_overwrite(target, force=given.force)
    keys = new_keys()
    outputs.check_no_sitting_lost(source, target, keys)
    left = encrypt_bank(source, target, keys)
    say(f"Wrote {target}, and checked that it reads back.")
    readable = ", ".join(map(str, left.to_delete()))
    if readable and not given.remove_plain and not confirm(f"Remove the readable {readable}?"):
        say(f"Students can still read {readable}.")
        if warning := left.warning():
            say(warning)
        if behind := encryption.results_left_behind(source, target):
            say(f"Its results stay with it, in {behind}. --remove-plain would take them along.")
        return
    if encrypted := left.remove():
        say(f"Encrypted {count(encrypted, 'backup')} too.")
    if readable:
        say(f"Removed {readable}.")
    if warning := left.warning():
        say(warning)
    elif not readable:
        say("No readable copy is left.")
    histories.index_again(paths.default_history(target, encrypted=True), keys)


def decrypt(given: arguments.Decrypt) -> None:
    source = given.file
    encryption.require_not_plain(source)
    target = given.output or paths.plain_name(source)
    if target.exists() and target.samefile(source):
        raise UcatError(f"{source}: name another file for the plain text, with -o.")
    outputs.check_copy(source, target)
    check_overwrite(target, force=given.force)
    keys = keys_of(source)
    outputs.check_no_sitting_lost(source, target, keys)
    contents = encryption.decrypt(source, target, keys)
    for line in contents.torn:
        warn(f"{source}:{line}: a record's writing was cut short. It is skipped.")
    contents.require_sound(f"The undamaged sittings are in {target}.")
    say(f"Wrote {target}. Anyone can read it.")


def change_passphrase(given: arguments.Passphrase) -> None:
    encryption.require_not_plain(given.file)
    old = keys_of(given.file)
    if old is None:
        raise original_sec.NoPassphrase(given.file)
    if encryption.holds_history(given.file, old):
        bank, history = None, given.file
    else:
        bank, history = given.file, paths.find_history(given.file, given.history, encrypted=True)
    changed, left = histories.change_passphrase(old, new_keys("UCAT_NEW_PASSPHRASE"), history, bank)
    say(f"The new passphrase now opens {count(len(changed), 'file')}.")
    if left:
        say(left)


def repair(given: arguments.Repair) -> None:
    encryption.require_not_plain(given.history)
    file = HistoryFile(given.history, keys_of(given.history))
    from ucat.files.history import cache  # numpy is slow to load, and only this command needs it

    before = cache.scan(file)
    if not before.damage:
        if file.seal.exists:
            file.seal.require_unchanged(file.seal.read(), [HISTORY])
        say(f"{file.path} isn't damaged.")
        return
    for line in before.damage:
        warn(line)
    encryption.repair(file)
    say(f"Kept {count(len(before.columns), 'sitting')}. The damaged file is {file.damaged_copy}.")
