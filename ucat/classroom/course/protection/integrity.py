"""Whether a course's files can be trusted, and the supervisor's ways on when they can't."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ucat.classroom.course import paths
from ucat.classroom.course.inventory import FileKind, history_files
from ucat.classroom.course.protection import planted, renaming
from ucat.classroom.course.protection.findings import Amiss, Finding, about
from ucat.classroom.course.same_question import is_own_history, is_sample_of, sample_of
from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.history.events import name_in
from ucat.files.history.file import HistoryFile
from ucat.files.history.journal import Journal, desk, journals, sittings_in_journals
from ucat.files.seal import BrokenSeal, NeedsSupervisor
from ucat.text import name_key, some_of

if TYPE_CHECKING:
    from ucat.classroom.course.course import Course

_REWORDED_MEMO = "reworded"  # a sample of the bank that the supervisor called the same one
_MOST_NAMES = 12
_DAMAGED = "An unfinished sitting's journal is damaged, and answers may be missing from it."
_UNREADABLE = "An unfinished sitting's journal, {}, is damaged and can't be read."
_DELETED = "An unfinished sitting's journal has been deleted, with its answers."
_PUT_BACK = "A copy of the journal of a sitting that is over has been put back."


def findings(course: "Course") -> list[Finding]:
    """All that the supervisor has yet to decide on. Deciding on one may change the rest."""
    found = _about_files(course)
    if not any(finding.stops_all for finding in found):
        found += _replaced(course)
    return found + journal_findings(course.history)


def _about_files(course: "Course", *, only_stopping: bool = False) -> list[Finding]:
    if not course.bank_keys and paths.is_secret_name(course.path) and course.history.seal.exists:
        raise UcatError(
            f"{course.path}: this bank was encrypted, and a readable file has taken its place. "
            f"Put back {disk.backup_of(course.path).name} or another copy."
        )
    renamed = _renamed(course)
    if renamed and renamed.stops_all:
        return [renamed]
    found = planted.history_findings(course) if only_stopping else planted.findings(course)
    found += course.seals.findings(course.history)
    return [renamed, *found] if renamed else found


def in_turn(course: "Course") -> Iterator[Finding]:
    """The first finding, again and again, while the caller resolves each."""
    last = None
    while found := findings(course):
        if found[0] == last:
            raise UcatError(f"{last}\nThis couldn't be resolved. Check the folder's permissions.")
        last = found[0]
        yield last


def described(finding: Finding) -> str:
    """For the supervisor to decide by: a readable file's students are named."""
    if finding.amiss is Amiss.CHANGED:
        return f"{finding} To put things back from a backup or a copy, do that first."
    names = (
        list(dict.fromkeys(planted.names_in(finding.path)))
        if finding.amiss is Amiss.READABLE
        else []
    )
    if not any(names):
        return str(finding)
    return f"{finding} Students: {some_of(names, _MOST_NAMES)}."


def require_sound(course: "Course") -> None:
    """Before anything is recorded. It takes the same time however long the history is."""
    found = _about_files(course, only_stopping=True)
    if stopping := [str(finding) for finding in found if finding.stops_all]:
        raise NeedsSupervisor(*stopping)


def warnings(course: "Course") -> list[str]:
    """What stops nobody from beginning, but is the supervisor's to look at."""
    return [f"{finding} See `ucat resolve`." for finding in _about_files(course)]


def on_record(course: "Course") -> list[str]:
    """For reports: what is amiss now, and what the supervisor has gone on from."""
    now = [
        f"Not yet resolved: {finding} Open the bank's menu, or use `ucat resolve`."
        for finding in findings(course)
    ]
    past = [
        f"On record, {each.when:%Y-%m-%d %H:%M}: {about(each.student, each.what)}"
        for each in course.seals.incidents(course.history)
    ]
    return now + past


def forget(course: "Course", name: str) -> None:
    """Take an erased student's name off the record. What happened stays."""
    incidents = [
        replace(each, student="") if name_key(each.student) == name_key(name) else each
        for each in course.seals.incidents(course.history)
    ]
    course.seals.replace_incidents(course.history, incidents)


def resolve(course: "Course", finding: Finding, *, keep: bool = False) -> str:
    """Go on from a finding, and say how. `keep` counts only where it has a `choice`."""
    history, done = course.history, "The supervisor went on from there."
    match finding.amiss:
        case Amiss.RENAMED if keep:
            renaming.bring_along(finding.path, course.path, course.bank_keys)
            course.find_history()
            return f"The files of {finding.path.name} now go with {course.path.name}."
        case Amiss.RENAMED:
            if not course.seals.of_bank.exists:
                course.seals.establish()
            if history.path.exists():  # then it is the seal that was renamed, and not the bank
                course.seals.record(history, f"{finding.what} The supervisor left them there.")
            history.make_appendable()
            if not course.encrypted and not course.has_settings:
                course.save_settings(course.settings())  # or the old ones would be offered again
            return f"{course.path.name} starts with no results."
        case Amiss.REPLACED if keep:
            sample = json.dumps(list(sample_of(course.bank).items())).encode()
            storage.write(history.memo_path(_REWORDED_MEMO), sample, history.keys)
            return "The results stay with the bank."
        case Amiss.REPLACED:
            with course.changing():
                files = history_files(history)
                folder = planted.set_aside(
                    history, [f.path for f in files if f.kind is not FileKind.TALLY]
                )
            return f"The old results are in {folder}. `ucat report BANK HISTORY` shows them."
        case Amiss.READABLE if keep:
            planted.take_in(course, finding.path)
            done = "The supervisor took it in."
        case Amiss.READABLE:
            done = f"It was moved to {planted.set_aside(history, [finding.path]).name}."
        case Amiss.JOURNAL:
            _mend(history, finding)
        case Amiss.CHANGED:
            course.seals.accept(finding, history)
    if not course.seals.of_bank.exists and not course.seals.findings(history):
        course.seals.establish()
    course.seals.record(history, f"{finding.what} {done}", finding.student)
    return done


# Journals


def journal_findings(history: HistoryFile) -> list[Finding]:
    found = _deleted_journals(history)
    for journal in journals(history):
        entries = journal.read()
        if finding := journal_finding(journal, name_in(entries)):
            found.append(finding)
    return found


def require_journals_of(course: "Course", names: Iterable[str]) -> None:
    """Before a student begins. The seal knows whose a journal was, even if it has gone."""
    history, wanted = course.history, set(map(name_key, names))
    if not history.seal.exists:
        return
    found, began = _deleted_journals(history), history.seal.read().sittings
    for sitting in sittings_in_journals(history):
        if sitting not in began or name_key(began[sitting]) in wanted:
            journal = Journal(history, sitting)
            if finding := journal_finding(journal, name_in(journal.read())):
                found.append(finding)
    if own := [str(finding) for finding in found if name_key(finding.student) in wanted]:
        raise NeedsSupervisor(*own)


def _deleted_journals(history: HistoryFile) -> list[Finding]:
    if not history.seal.exists:
        return []
    with suppress(BrokenSeal, FileNotFoundError), history.seal.locked(to_read=True):
        began = history.seal.read().sittings
        gone = began.keys() - set(sittings_in_journals(history))
        return [_of_journal(Journal(history, s).path, _DELETED, began[s]) for s in sorted(gone)]
    return []


def journal_finding(journal: Journal, name: str) -> Finding | None:
    """For a journal that has just been read. `name` is empty if it couldn't be."""
    if journal.put_back:
        return _of_journal(journal.path, _PUT_BACK, journal.began_by or name)
    if journal.damaged and name:
        return _of_journal(journal.path, _DAMAGED, name)
    if journal.damaged:
        return _of_journal(journal.path, _UNREADABLE.format(journal.path.name), journal.began_by)
    return None


def _of_journal(path: Path, what: str, student: str) -> Finding:
    return Finding(amiss=Amiss.JOURNAL, path=path, what=what, student=student, stops_all=False)


def _mend(history: HistoryFile, finding: Finding) -> None:
    """What is left of a sitting goes on. A journal with nothing to go on with is removed."""
    journal = Journal(history, finding.path.stem)
    with desk(history):
        if not journal.claim():
            raise UcatError("This sitting is going on in another window. Try again after it.")
        try:
            if entries := journal.read():
                journal.mend(entries)
            else:
                if journal.path.exists() and not journal.put_back:
                    planted.set_aside(history, [journal.path], copy=True)
                journal.delete()
        finally:
            journal.release()


# A bank that was renamed or replaced


def _renamed(course: "Course") -> Finding | None:
    is_settled = course.seals.of_bank.exists and course.history.path.exists()
    if is_settled or not course.has_own_history:
        return None
    former = renaming.former_name(course.path, course.file, course.bank_keys)
    if former is None:
        return None
    left = "results and settings" if former.has_results else "settings, classes and tests"
    return Finding(
        amiss=Amiss.RENAMED,
        path=former.bank,
        what=f"{course.path.name} seems to have been renamed from {former.bank.name}. Its "
        f"{left} are still under that name.",
        stops_all=former.sure,
    )


def is_reworded(course: "Course") -> bool:
    """Whether the supervisor has said that the history is this bank's, as it reads now."""
    with suppress(UcatError, ValueError):
        return is_sample_of(course.bank, dict(json.loads(course.memo(_REWORDED_MEMO))))
    return False


def _replaced(course: "Course") -> list[Finding]:
    history = course.history
    if not history.path.exists() or is_reworded(course):
        return []
    with suppress(UcatError), history.open(lock=False) as contents:
        if not is_own_history(course.bank, history.sittings(contents)):
            what = (
                f"The results in {history.path.parent.name}/{history.path.name} are of questions "
                f"that {course.path.name} no longer has, so they keep their first marks."
            )
            return [Finding(amiss=Amiss.REPLACED, path=history.path, what=what)]
    return []
