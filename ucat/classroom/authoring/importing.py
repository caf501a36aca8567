"""Another tool's questions into a bank."""

from pathlib import Path

from ucat.classroom.authoring import editing, exporting
from ucat.classroom.authoring.imported import Imported
from ucat.classroom.authoring.intake import as_additions, as_new_bank
from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.files.questions.harvest import Harvest
from ucat.files.questions.sources import PASTED
from ucat.progress import Progress, silent
from ucat.records import MAX_QUESTIONS, Bank


def check_new_bank(path: Path) -> None:
    if path.suffix.lower() in exporting.SUFFIXES:
        raise UcatError(f"{path}: a bank's name ends in .txt, or in .sec to encrypt it.")
    if path.exists():
        raise UcatError(f"{path}: this file already exists. Choose another name.")


def free_name(path: Path) -> Path:
    """This name, or with a number after it. Banks that share a stem would share a history."""
    suffixes = (paths.PLAIN_SUFFIX, paths.ENCRYPTED_SUFFIX)
    name, number = path, 1
    while any(name.with_suffix(suffix).exists() for suffix in suffixes):
        number += 1
        name = path.with_stem(f"{path.stem} {number}")
    return name


def create_empty(path: Path, keys: Keys | None = None) -> None:
    check_new_bank(path)
    BankFile.create(path, Bank(()), keys)


def into_new_bank(harvest: Harvest, path: Path, keys: Keys | None = None) -> Imported:
    """The source's identifiers are kept, where it has them."""
    check_new_bank(path)
    result = as_new_bank(harvest)
    if result.usable:
        questions = tuple(found.question for found in result.added)
        BankFile.create(path, Bank(questions, harvest.title), keys)
    return result


def preview(
    harvest: Harvest, course: Course | None, update: bool = False, progress: Progress = silent
) -> Imported:
    """What importing would do, into this course or into a new bank. Nothing is written."""
    if course is None:
        return as_new_bank(harvest)
    course.reload()
    bank, first_id = course.bank, course.next_id()
    if harvest.source != PASTED and course.path.samefile(harvest.source):
        raise UcatError(f"{course.path}: this is the bank itself. Choose another file.")
    # Any text with no questions reads as a bank that is all title.
    if not bank.questions and "\n" in bank.title:
        raise UcatError(f"{course.path}: this file exists, and isn't a bank. Choose another name.")
    if not bank.questions and first_id == 1:
        return as_new_bank(harvest)
    return as_additions(harvest, course, first_id=first_id, update=update, progress=progress)


def into_course(
    harvest: Harvest, course: Course, update: bool = False, progress: Progress = silent
) -> Imported:
    """Appends. With `update`, edited rows of the bank's own export change their questions."""
    result = preview(harvest, course, update, progress)
    changed = course.bank.with_questions(found.question for found in result.updated + result.added)
    if len(changed.questions) > MAX_QUESTIONS:
        raise UcatError(
            f"{course.path}: it would be over the limit of {MAX_QUESTIONS:,} questions, so "
            "nothing was added. Import into another bank."
        )
    progress(1)
    editing.save(course, changed)
    return result
