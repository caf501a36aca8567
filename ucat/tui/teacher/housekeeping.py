"""The menu's way to back up, restore, erase a student and start a new year."""

from functools import partial
from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.housekeeping import backups, erasing, new_year, restoring
from ucat.classroom.housekeeping.people import find_people
from ucat.files.backup import read_note
from ucat.files.cipher import Keys
from ucat.progress import Cancelled
from ucat.tui.teacher.passphrases import open_course, with_keys
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.file_picker import typed_path
from ucat.tui.widgets.page import Page


async def housekeeping(page: Page, course: Course) -> Course:
    """Returns the course as it stands afterwards."""
    ways = {
        "Back up everything, as one file": _back_up,
        "Restore from a backup": _restore,
        "Erase a student": _erase,
        "Start a new year": _new_year,
    }
    way = await page.choose_value("Housekeeping", ways)
    return await way(page, course)


async def _back_up(page: Page, course: Course) -> Course:
    secrecy = "It opens with the bank's passphrase." if course.encrypted else "Anyone can read it."
    message = (
        f"It holds the questions, classes, tests and results. {secrecy} To put it on another "
        "drive, type the whole path."
    )
    suggestion, check = backups.suggested_name(course.path), partial(backups.check_name, course)
    path = await page.name_file("Back up to", suggestion, message, check)
    await page.wait_for("Backing up", lambda _: backups.back_up(course, path))
    await page.tell("Backed up", str(path))
    return course


async def _restore(page: Page, course: Course) -> Course:
    bank, keys = await restore_backup(page, course.path.absolute().parent, course.keys)
    if bank.samefile(course.path):
        return await open_course(page, course.path, keys)
    return course


async def restore_backup(
    page: Page, folder: Path, keys: Keys | None = None
) -> tuple[Path, Keys | None]:
    """Returns the bank that was restored, and its keys."""
    usual = backups.usual_folder(folder)
    source = await page.pick_file("Which backup?", usual if usual.is_dir() else folder)
    read_note(source)  # which refuses any other file, before more is asked
    message = "To look at an earlier year without changing this one, name a new folder."
    field = Field("Folder", str(folder.absolute()))
    target = await page.ask("Restore to", [field], lambda text: typed_path(text, folder), message)
    prepared = await with_keys(
        page,
        source,
        lambda tried, _: restoring.prepare(source, target, tried),
        keys,
        "This backup is encrypted, with the passphrase that the bank had then.",
    )
    if prepared.replaces and not await page.confirm("Restore it?", prepared.warning, "Restore"):
        raise Cancelled
    await page.tell(
        "Restored", await page.wait_for("Restoring", lambda _: restoring.restore(prepared))
    )
    return prepared.bank, prepared.keys


async def _erase(page: Page, course: Course) -> Course:
    people = await page.ask_slowly(
        "Erase a student", Field("Their name or ID"), lambda typed, _: find_people(course, typed)
    )
    person = people[await page.choose("Which one?", list(map(str, people))) if people[1:] else 0]
    if await page.confirm("Erase this student?", f"{person}\n\n{erasing.WHAT_HAPPENS}", "Erase"):
        erased = await page.wait_for("Erasing", partial(erasing.erase, course, person))
        await page.tell("Not quite done" if erased.left else "Erased", "\n\n".join(erased.lines()))
    return course


async def _new_year(page: Page, course: Course) -> Course:
    if await page.confirm("Start a new year?", new_year.WHAT_HAPPENS, "Start it"):
        kept = await page.wait_for("Backing up", lambda _: new_year.start_new_year(course))
        await page.tell("A new year has begun", f"The old one is in {kept}")
    return course
