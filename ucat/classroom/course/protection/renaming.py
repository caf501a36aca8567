"""Results and settings that a renamed bank has left behind, and bringing them along."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.inventory import FileKind, bank_files
from ucat.classroom.course.protection import conversion
from ucat.classroom.course.protection.sealing import BANK
from ucat.classroom.course.same_question import is_begun_on, is_own_history
from ucat.classroom.course.settings.owner import is_owner
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.bank.file import BankFile
from ucat.files.bank.pictures import PictureFile
from ucat.files.cipher import Keys
from ucat.files.history.events import opening_of, questions_asked
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import journals
from ucat.files.seal import Seal
from ucat.records import Bank

_SITTINGS_READ = 20  # of each history that might be the bank's


@dataclass(frozen=True, kw_only=True)
class FormerName:
    bank: Path  # which is no longer there
    sure: bool  # 1.0.0's files name no bank, so they may have been another's
    has_results: bool = True


def former_name(path: Path, file: BankFile, keys: Keys | None) -> FormerName | None:
    """`keys` are None unless it is encrypted. Only files with no bank need its questions read."""
    if keys and (sealed_as := _sealed_as(path, keys)):
        return FormerName(bank=sealed_as, sure=True)
    if pictured_as := _pictured_as(path, file, keys):
        return FormerName(bank=pictured_as, sure=True)
    if any(history.exists() for history in paths.default_histories(path)):
        return None if keys else _set_up_as(path, file)
    own = paths.default_history(path, encrypted=keys is not None)
    for history in sorted(own.parent.glob(f"*{own.suffix}")):
        former = path.with_name(history.stem + path.suffix)
        if _is_taken(former, own.parent.parent) or storage.is_readable(history) == bool(keys):
            continue
        with suppress(UcatError, OSError):  # another bank's, under its own passphrase
            names = _names_recorded(HistoryFile(history, keys), file.bank)
            if names and path.stem not in names:
                return FormerName(bank=former, sure=former.stem in names)
    return None if keys else _set_up_as(path, file)


def _set_up_as(path: Path, file: BankFile) -> FormerName | None:
    """The bank has no settings, and some lie beside it with no bank. Neither has results."""
    own = paths.settings_of(path, encrypted=False)
    if own.exists():
        return None
    ending, found = own.name.removeprefix(path.stem), []
    for other in sorted(path.parent.glob(f"*{ending}")):
        former = path.with_name(other.name.removesuffix(ending) + path.suffix)
        with suppress(UcatError, OSError):
            if _is_taken(former, path.parent) or _has_results(former) or _has_results(path):
                continue
            if (owner := is_owner(file.bank, other)) is not False:
                found.append(FormerName(bank=former, sure=bool(owner), has_results=False))
    return max(found, key=lambda former: former.sure, default=None)


def _has_results(bank: Path) -> bool:
    history = HistoryFile(paths.find_history(bank, None, encrypted=False))
    if not history.path.exists():
        return False
    with history.open(lock=False) as contents:
        return any(True for _ in history.sittings(contents))


def _sealed_as(path: Path, keys: Keys) -> Path | None:
    """A seal with no bank beside it knows this very file."""
    for seal in sorted(path.parent.glob("*.seal")):
        former = seal.with_suffix("")
        if not former.exists():
            with suppress(UcatError, OSError, KeyError):
                stamp = Seal(seal, keys, {}).read().stamps[BANK]
                if stamp.file == storage.identifier_of(path, keys):
                    return former
    return None


def _pictured_as(path: Path, file: BankFile, keys: Keys | None) -> Path | None:
    """The bank lacks its pictures, and a file with no bank beside it has them all."""
    own = PictureFile.beside(path, keys).path
    if own.exists():
        return None
    ending = own.name.removeprefix(path.stem)
    for other in sorted(path.parent.glob(f"*{ending}")):
        former = path.with_name(other.name.removesuffix(ending) + path.suffix)
        with suppress(UcatError, OSError):  # another bank's, under its own passphrase
            wanted = [] if _is_taken(former, path.parent) else file.bank.pictures
            if wanted and all(map(PictureFile(other, keys).has, wanted)):
                return former
    return None


def _is_taken(former: Path, home: Path) -> bool:
    """Whether a bank still has that name, in either form and in either place."""
    suffixes = {former.suffix, paths.PLAIN_SUFFIX, paths.ENCRYPTED_SUFFIX, ""}
    folders = {former.parent, home, home / "banks"}
    return any((f / f"{former.stem}{suffix}").is_file() for f in folders for suffix in suffixes)


def _names_recorded(history: HistoryFile, bank: Bank) -> set[str]:
    """The bank's names in what this history holds. Empty if none of that is this bank's."""
    names: set[str] = set()
    with history.open(lock=False) as contents:
        sittings = list(islice(history.sittings(contents), _SITTINGS_READ))
    if any(each.site != bank.site and each.bank_name == history.path.stem for each in sittings):
        return names  # another site's, which has been brought here to be merged
    if any(sitting.answers for sitting in sittings) and is_own_history(bank, sittings):
        names = {sitting.bank_name for sitting in sittings}
    for journal in journals(history):
        if entries := journal.read():
            opened, asked = opening_of(entries), questions_asked(entries)
            if (opened.sample or asked) and is_begun_on(bank, opened.sample, asked):
                names.add(opened.bank_name)
    return names


def bring_along(former: Path, path: Path, keys: Keys | None) -> None:
    """Rename the files of `former`. What it is found by goes last, so this can be done again."""
    encrypted = keys is not None
    old = HistoryFile(paths.default_history(former, encrypted=encrypted), keys)
    if old.folder.exists():
        with conversion.nobody_sitting(old):
            pass  # Windows can't rename a folder whose locks are held
    new = HistoryFile(paths.default_history(path, encrypted=encrypted), keys)
    files = bank_files(former, encrypted=encrypted)
    seals = [file.path for file in files if file.kind is FileKind.SEAL]
    beside = [file.path for file in files if file.kind is not FileKind.SEAL]
    for source in [*beside, disk.backup_of(old.path), old.damaged_copy]:
        _rename(source, source.with_name(source.name.replace(former.stem, path.stem, 1)))
    if old.folder.exists():
        disk.make_folder(new.folder)
        for source in old.folder.iterdir():
            if source.suffix == ".lock":
                source.unlink()
            else:
                _rename(source, new.folder / source.name)
        with suppress(OSError):
            old.folder.rmdir()
    _rename(old.path, new.path)
    for seal in seals:
        _rename(seal, paths.seal_of(path))


def _rename(source: Path, target: Path) -> None:
    if source.exists() and not target.exists():
        source.rename(target)
