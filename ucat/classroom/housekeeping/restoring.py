"""Putting a backup's files back. Whatever they replace is named first, and kept as a backup."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import FileKind, history_files
from ucat.classroom.course.protection import conversion
from ucat.classroom.housekeeping import backups
from ucat.classroom.reports.words import days
from ucat.classroom.results.load import load_results
from ucat.errors import UcatError, explain
from ucat.files import backup, disk
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.text import count, some_of


@dataclass(frozen=True, kw_only=True)
class Restoring:
    source: Path
    bank: Path  # where it goes
    keys: Keys | None
    made: str
    replaces: bool  # some of the course's files are there now
    losses: list[str]  # what is there now, and isn't in the backup

    @property
    def warning(self) -> str:
        lines = [f"{self.bank} goes back to how it was on {self.made}.", *self.losses]
        return "\n".join([*lines, "What is there now is kept, as another backup."])


def prepare(source: Path, folder: Path, keys: Keys | None) -> Restoring:
    """Writes nothing there. Raises WrongPassphrase if the backup needs other keys."""
    note = backup.read_note(source)
    bank = folder / note.bank
    if not bank.exists() and (folder / "banks" / note.bank).exists():
        bank = folder / "banks" / note.bank  # whose history is this folder's
    with backups.unpacked(source, keys) as kept:
        kept.file.checked()
        history = _history_for(bank, kept)
        _refuse_other_form(bank, history, kept)
        replaces = bool(backups.contents(bank, history))
        losses = []
        if replaces:
            try:
                losses = list(_losses(Course(bank, keys=keys), kept))
            except (UcatError, OSError) as error:
                why = explain(error).partition("\n")[0]
                losses = [f"What is there now may be newer, but can't be compared. {why}"]
    made = f"{note.made:%Y-%m-%d at %H:%M}"
    return Restoring(
        source=source, bank=bank, keys=keys, made=made, replaces=replaces, losses=losses
    )


def _history_for(bank: Path, kept: Course) -> HistoryFile:
    secret = paths.is_secret_name(kept.history.path)
    return HistoryFile(paths.default_history(bank, encrypted=secret), kept.history.keys)


def _refuse_other_form(bank: Path, history: HistoryFile, kept: Course) -> None:
    """Readable and encrypted files of one name would share their journals and memos."""
    others = [path for path in paths.default_histories(bank) if path != history.path]
    if not kept.encrypted and paths.encrypted_name(bank) != bank:
        others.append(paths.encrypted_name(bank))
    if other := next(filter(Path.exists, others), None):
        raise UcatError(
            f"{other}: only one of this and the backup is encrypted, so they can't share a folder. "
            "Restore to another folder."
        )


def _losses(now: Course, kept: Course) -> Iterator[str]:
    held = {sitting.id: sitting for sitting in load_results(kept).sittings}
    sittings = load_results(now).sittings
    if newer := [sitting for sitting in sittings if sitting.id not in held]:
        names = some_of(list(dict.fromkeys(sitting.name for sitting in newer)))
        when = f", {days(newer)}" if days(newer) else ""
        yield f"The backup lacks {count(len(newer), 'sitting')}{when}: {names}."
    if changed := sum(held.get(sitting.id, sitting) != sitting for sitting in sittings):
        yield f"Changed since, or carried on: {count(changed, 'sitting')}."
    questions = [question.id for question in now.bank if question not in kept.bank]
    questions += (question.id for question in kept.bank if question.id not in now.bank)
    if questions:
        yield f"Questions added, removed, edited or recalibrated since: {some_of(questions)}."
    if now.plan() != kept.plan():
        yield "The classes, tests or settings have changed since."


def restore(restoring: Restoring) -> str:
    """Returns what to tell the teacher."""
    bank, said = restoring.bank, f"Restored {restoring.bank}, as it was on {restoring.made}."
    places, current = [restoring.source], None
    with suppress(UcatError, OSError):
        current = Course(bank, keys=restoring.keys)
        places += backups.remembered(current)
    with backups.unpacked(restoring.source, restoring.keys) as kept, ExitStack() as stack:
        history = _history_for(bank, kept)
        new = {
            _place_of(name, bank, history): file
            for name, file in backups.contents(kept.path, kept.history).items()
        }
        if current and current.bank_keys and kept.bank_keys:
            # It is sealed anew, and its record of incidents stays. Otherwise the backup's own
            # seals come along, and change in one step with the files.
            stack.enter_context(current.changing())
            seals = {paths.seal_of(bank), history.seal.path}
        else:
            stack.enter_context(conversion.nobody_sitting(history))
            seals = set()
        stack.enter_context(disk.locked(disk.lock_of(bank)))
        old = list(backups.contents(bank, history).values())
        if old:
            places.append(backups.suggested_name(bank, "before-restoring"))
            backups.pack(bank, history, places[-1])
            said += f" What it replaced is in {places[-1]}."
        old += (file.path for file in history_files(history) if file.kind is FileKind.CACHE)
        old.append(history.memo_path(backups.PLACES_MEMO))  # it may be under another passphrase
        pieces = {path: _pieces(file) for path, file in new.items() if path not in seals}
        disk.write_together(pieces, history.intent)
        for path in set(old) - set(new) - seals:
            disk.remove(path)
    backups.remember(Course(bank, keys=restoring.keys, unchecked=True), places)
    return said


def _place_of(name: str, bank: Path, history: HistoryFile) -> Path:
    first, _, rest = name.partition("/")
    return history.path.parent / rest if rest else bank.with_name(first)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from disk.pieces_of(file)
