"""Erasing a student from a course, from every copy that ucat keeps of it, and from its backups.

Each file is replaced whole. After a crash, erasing again finishes the job.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ucat.classroom.course import histories, paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.inventory import FileKind, bank_files, history_files
from ucat.classroom.course.plan.file import plan_from_toml, plan_to_toml
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.settings.file import text_of
from ucat.classroom.housekeeping import backups
from ucat.classroom.housekeeping.erasing_memos import Rewritten, memo_without
from ucat.classroom.housekeeping.people import Person
from ucat.errors import UcatError
from ucat.files import backup, disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.events import name_in, opening_of
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal, journals
from ucat.files.history.labels import SittingLabel
from ucat.files.history.reader import BlockReader
from ucat.files.history.text import blocks_of
from ucat.progress import Cancelled, Progress, silent
from ucat.text import count

WHAT_HAPPENS = (
    "Their sittings and their place in a class go for good, from this bank's backups too. "
    "It can't be undone."
)
_UNCLAIMED = (
    "with this name and no ID stayed, and will now count as their namesake's. Look in Results."
)


@dataclass(kw_only=True)
class Erased:
    found: Person
    person: Person  # the same, as the files now being erased know them
    sittings: set[str] = field(default_factory=set)  # by identifier
    backups: int = 0
    gone: list[Path] = field(default_factory=list)  # backups and histories that have been moved
    left: list[str] = field(default_factory=list)  # where the student may still be, and what to do

    def lines(self) -> list[str]:
        looked = f" The same is done in {count(self.backups, 'backup')}." if self.backups else ""
        sittings = count(len(self.sittings), "sitting")
        return [
            f"Erased {self.found.student.name}, with {sittings}.{looked}",
            *self.left,
            *(f"{path} isn't there now. If you still have it, delete it." for path in self.gone),
            "Exports, printouts and copies that you made by hand are yours to delete.",
        ]


def erase(course: Course, person: Person, progress: Progress = silent) -> Erased:
    erased = Erased(found=person, person=person)
    _erase_in(course, erased)
    known = backups.known_backups(course)
    for history in histories.others(course):
        if history.path.exists():
            known += (
                each for each in _erase_in_other(course, history, erased) if each not in known
            )
        elif history.path not in paths.default_histories(course.path):
            erased.gone.append(history.path)
    for done, path in enumerate(known):
        with suppress(Cancelled):  # half an erasure is worse than a wait
            progress(done / len(known))
        if not path.exists():
            erased.gone.append(path)
            continue
        try:
            with backups.unpacked(path, course.keys) as kept:
                _erase_in(kept, erased)
                backups.pack(kept.path, kept.history, path, backup.read_note(path).made)
            erased.backups += 1
        except (UcatError, OSError):
            erased.left.append(
                f"{path} couldn't be changed: it is damaged, read-only or under an earlier "
                "passphrase. Delete it, and back up again."
            )
    return erased


def _erase_in_other(course: Course, history: HistoryFile, erased: Erased) -> list[Path]:
    """One that was named with `--history`. Returns the backups that were made of it."""
    try:
        other = histories.reopened(course, history)
        _erase_in(other, erased)
    except (UcatError, OSError):
        erased.left.append(
            f"{history.path} couldn't be changed, and may hold them. Erase again, naming it with "
            "--history."
        )
        return []
    return backups.known_backups(other)


def _erase_in(course: Course, erased: Erased) -> None:
    course.prepare_history()
    erased.person = erased.found.among(course.plan().roster)
    with course.changing():
        for history in _histories(course):
            _erase_in_history(history, erased, is_own=history is course.history)
        for encrypted in (False, True):
            _erase_in_settings(course, erased.person, encrypted=encrypted)
    for name in erased.person.names:
        integrity.forget(course, name)


def _histories(course: Course) -> list[HistoryFile]:
    """Its own, one of the other form, and those that the supervisor has set aside."""
    own = course.history
    twins = [
        own.path.with_suffix(suffix) for suffix in (paths.PLAIN_SUFFIX, paths.ENCRYPTED_SUFFIX)
    ]
    others = [path for path in {*twins, *paths.default_histories(course.path)} if path != own.path]
    for folder in own.path.parent.glob("set aside *"):
        others += (folder / path.name for path in {own.path, *twins})
    # With a history named beside it, a twin's name can be the bank's own.
    banks = {course.path.resolve().with_suffix(path.suffix) for path in twins}
    return [own, *(HistoryFile(p, course.keys) for p in others if p.resolve() not in banks)]


def _erase_in_history(history: HistoryFile, erased: Erased, *, is_own: bool) -> None:
    files = history_files(history)
    rewritten = Rewritten()
    for file in files:
        if file.kind is FileKind.HISTORY:
            rewritten = _rewrite(file.path, history.keys, erased, is_copy=not is_own)
        elif file.kind is FileKind.BACKUP:
            _rewrite(file.path, history.keys, erased, is_copy=True)
        elif file.kind in (FileKind.CACHE, FileKind.DRAFT):
            disk.remove(file.path)
    for journal in list(journals(history)):
        if _is_theirs(journal, history.keys, erased):
            erased.sittings.add(journal.sitting)
            for path in history.folder.glob(f"{journal.sitting}.*"):
                if path.suffix != ".lock":
                    disk.remove(path)
        else:
            journal.upgrade()
    for file in files:
        if file.kind is FileKind.MEMO:
            _erase_in_memo(file.path, history.keys, erased.sittings, rewritten)


def _keys_for(path: Path, keys: Keys | None) -> Keys | None:
    """A file is written back in the form that it had."""
    return None if storage.form_of(path) is storage.Form.PLAIN else keys


def _rewrite(path: Path, keys: Keys | None, erased: Erased, *, is_copy: bool) -> Rewritten:
    """A history without the student."""
    history, reader = HistoryFile(path, _keys_for(path, keys)), BlockReader()
    kept: list[str] = []
    removed = unclaimed = 0
    person = erased.person

    def others() -> Iterator[str]:
        nonlocal removed, unclaimed
        with history.open(lock=False) as contents:
            blocks = blocks_of(contents)
            yield next(blocks)
            for block in blocks:
                label, identifier = SittingLabel.read(block), reader.identify(block)
                theirs = person.owns(identifier=label.student_id, name=label.name, site=label.site)
                if theirs or identifier in erased.sittings:
                    erased.sittings.update(filter(None, [identifier]))
                    removed += 1
                    continue
                if identifier:
                    kept.append(identifier)
                is_here = person.site in (None, label.site)
                if not label.student_id and is_here and person.has_name(label.name):
                    unclaimed += 1
                yield block
        if not is_copy:
            contents.require_sound("Mend it with `ucat repair`, then erase.")

    try:
        disk.write(path, history.packed(others()))
    except UcatError:
        if not is_copy:
            raise
        erased.left.append(f"{path} couldn't be opened, and may hold them. Delete it.")
    if unclaimed and not is_copy and not any(_UNCLAIMED in line for line in erased.left):
        erased.left.append(f"{count(unclaimed, 'sitting')} {_UNCLAIMED}")
    return Rewritten(first=kept[0] if kept else "", removed=removed)


def _is_theirs(journal: Journal, keys: Keys | None, erased: Erased) -> bool:
    person = erased.person
    if journal.sitting in erased.sittings:
        return True
    if entries := journal.read():
        opened = opening_of(entries)
        return person.owns(identifier=opened.student, name=name_in(entries), site=opened.site)
    # What is left of a damaged one can only be searched.
    with suppress(UcatError), storage.Contents(journal.path, keys) as contents:
        text = b"".join(contents).decode(errors="replace")
        marks = [f'"student":{json.dumps(each)}' for each in person.ids]
        if '"student":' not in text or '"student":""' in text:
            marks = [f'"name":{json.dumps(each)}' for each in person.names]
        return any(mark in text for mark in marks)
    return False


def _erase_in_memo(path: Path, keys: Keys | None, sittings: set[str], history: Rewritten) -> None:
    with suppress(UcatError, ValueError):  # it is empty, or nothing can read it
        stored = json.loads(storage.read(path, keys))
        if (cleaned := memo_without(stored, sittings, history)) != stored:
            storage.write(path, json.dumps(cleaned).encode(), _keys_for(path, keys))


def _erase_in_settings(course: Course, person: Person, *, encrypted: bool) -> None:
    """A bank that was encrypted may still have its readable settings beside it."""
    for file in bank_files(course.path, encrypted=encrypted):
        if file.kind is FileKind.DRAFT:
            disk.remove(file.path)
    settings = paths.settings_of(course.path, encrypted=encrypted)
    for path in filter(Path.exists, (disk.backup_of(settings), settings)):
        if storage.form_of(path) is storage.Form.ENCRYPTED and course.keys is None:
            continue  # they are an encrypted bank's of the same name
        with disk.locked(disk.lock_of(settings)):
            plan = plan_from_toml(text_of(path, course.keys), path)
            if (cleaned := _plan_without(plan, person)) != plan:
                storage.write(path, plan_to_toml(cleaned).encode(), _keys_for(path, course.keys))


def _plan_without(plan: Plan, person: Person) -> Plan:
    for student in filter(None, map(plan.roster.by_id, person.ids)):
        plan = plan.without_student(student)
    for name in person.names:
        if person.owns(identifier="", name=name):
            plan = plan.without_name(name)
    return plan
