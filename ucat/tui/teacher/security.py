"""The menu's steps that involve a passphrase."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from ucat.classroom.course import histories, merging, paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.course.protection import encryption
from ucat.classroom.housekeeping import backups
from ucat.classroom.housekeeping.left_readable import left_readable
from ucat.errors import UcatError, WrongPassphrase
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.progress import Progress
from ucat.tui.widgets.dialogs import Buttons, Field
from ucat.tui.widgets.page import Page

T = TypeVar("T")
_REMOVE = "Remove the readable files?"


async def open_course(page: Page, bank: Path, known: Keys | None) -> Course:
    return await with_keys(page, bank, lambda keys, _: Course(bank, None, keys), known)


async def with_keys(
    page: Page,
    path: Path,
    job: Callable[[Keys | None, Progress], T],
    keys: Keys | None = None,
    message: str = "",
) -> T:
    """Do a job, asking for the passphrase only if it turns out to need one."""
    message = message or f"{path.name}, or its history, is encrypted."
    while True:
        try:
            return await page.wait_for(f"Opening {path.name}", partial(job, keys))
        except WrongPassphrase:
            keys = await page.ask("Passphrase", [Field("Type it", secret=True)], Keys, message)
            message = "Wrong passphrase. Check Caps Lock, and try again."


async def new_keys(page: Page, heading: str, message: str = "") -> Keys:
    def accept(first: str, second: str) -> Keys:
        encryption.check_new_passphrase(first, second)
        return Keys(first)

    fields = [Field("New passphrase", secret=True), Field("The same again", secret=True)]
    return await page.ask(heading, fields, accept, f"{message} {encryption.NO_RECOVERY}".strip())


async def convert_original(page: Page, course: Course) -> Course:
    message = "The original UCAT's .SEC files are only read. Changes are saved encrypted."
    keys = await new_keys(page, "Choose a passphrase", message)
    return await _reopened(page, course, keys)


async def _reopened(page: Page, course: Course, keys: Keys) -> Course:
    return await page.wait_for(f"Opening {course.path.name}", lambda _: course.reopened(keys))


async def manage(page: Page, course: Course) -> Course:
    """Returns the course as it stands afterwards."""
    if storage.form_of(course.path) is not storage.Form.ENCRYPTED:
        return await _encrypt(page, course)
    ways: dict[str, Callable[[Page, Course], Awaitable[Course | None]]] = {
        "Change the passphrase": _change_passphrase,
        "Write readable copies": _decrypt,
        "Mend a damaged history": _repair,
    }
    if readable_twins(course):
        ways["Remove the readable bank beside it"] = _remove_twins
    way = await page.choose_value("Encryption", ways, f"{course.path.name} is encrypted.")
    reopened = await way(page, course)
    return reopened or course


async def _encrypt(page: Page, course: Course) -> Course:
    source, target = course.path, paths.encrypted_name(course.path)
    if target.exists() and not await page.confirm(
        f"Replace {target.name}?", f"{target} exists already.", "Replace"
    ):
        return course
    message = f"This writes {target.name}, and encrypts the results too."
    keys = course.keys or await new_keys(page, "Encrypt this bank", message)
    beside = await page.wait_for("Encrypting", lambda _: left_readable(source, keys))
    earlier, named, codes = beside.backups, beside.named_histories, beside.slips
    await page.wait_for("Encrypting", lambda _: encryption.encrypt(source, target, keys))
    encrypted = await page.wait_for("Encrypting", lambda _: course.moved_to(target, keys))
    if plain := encryption.plain_copies(source, target) + codes:
        question = f"{target.name} is written, and has been checked. {_still_readable(plain)}"
        if earlier:
            question += " Removing them also encrypts the backups in this folder."
        if await page.show(Buttons(_REMOVE, question, ["Remove", "Keep"])) == 0:
            remove = partial(encryption.remove_plain, source, target, keys)
            await page.wait_for("Removing", lambda _: remove())
            for path in codes:
                disk.remove(path)
            await page.wait_for(
                "Encrypting", lambda _: backups.encrypt_nearby(earlier, source, keys)
            )
            encrypt_named = partial(histories.encrypt_others, named, target, keys)
            if left := await page.wait_for("Encrypting", lambda _: encrypt_named()):
                await page.tell("Some results are readable", left)
    await page.wait_for("Encrypting", lambda _: histories.index_again(encrypted.history.path, keys))
    if in_backups := backups.still_readable(earlier):
        await page.tell("Some backups are readable", in_backups)
    return encrypted


def _still_readable(files: list[Path]) -> str:
    names = "\n".join(path.name for path in files)
    return (
        f"Students could still read:\n\n{names}\n\nIf the questions came from "
        "a document or a spreadsheet, take that off this PC too."
    )


def readable_twins(course: Course) -> list[Path]:
    """The plain bank that was kept when this one was encrypted, with its backups."""
    if not course.encrypted:
        return []
    return encryption.plain_copies(paths.plain_name(course.path), course.path)


async def _remove_twins(page: Page, course: Course) -> None:
    twins = readable_twins(course)
    question = f"{_still_readable(twins)} Edits made only to the readable bank will be lost."
    if await page.confirm(_REMOVE, question, "Remove", "Keep"):
        for path in twins:
            disk.remove(path)


async def _change_passphrase(page: Page, course: Course) -> Course:
    old = course.keys
    new = await new_keys(page, "Change the passphrase")
    assert old
    change = partial(histories.change_passphrase, old, new, course.history.path, course.path)
    _, left = await page.wait_for("Encrypting", lambda _: change())
    changed = await _reopened(page, course, new)
    await page.tell("The passphrase is changed", left or "It opens the bank and its results.")
    return changed


async def _decrypt(page: Page, course: Course) -> None:
    files = {"The questions": course.path}
    if storage.form_of(course.history.path) is not storage.Form.PLAIN:
        files["The history"] = course.history.path
    warning = "Anyone who finds the copy can read it."
    source = await page.choose_value("A readable copy of what?", files, warning)
    name = f"{source.stem}{'' if source == course.path else ' history'} (readable).txt"
    target = await page.name_file(
        "Write a readable copy",
        course.path.with_name(name),
        warning,
        lambda path: check_targets(course, [path]),
    )
    read = await page.wait_for(
        "Decrypting", lambda _: encryption.decrypt(source, target, course.keys)
    )
    read.require_sound(f"The undamaged sittings are in {target}.")
    await page.tell("Written", str(target))


async def _repair(page: Page, course: Course) -> None:
    history = await page.wait_for("Reading the history", course.read_history)
    if not history.damage:
        await page.tell("Nothing to mend", "The history isn't damaged.")
        return
    kept = f"Mending keeps the {len(history.sittings):,} undamaged sittings, and the damaged file."
    if await page.confirm("The history is damaged", "\n".join([kept, "", *history.damage]), "Mend"):
        await page.wait_for("Mending", lambda _: encryption.repair(course.history))
        await page.tell("Mended", f"The damaged file is now {course.history.damaged_copy}")


async def merge_into(page: Page, course: Course) -> None:
    message = "Choose the other PC's history: it is in the histories folder there."
    path = await page.pick_file("Merge results", course.history.path.parent.parent, message)

    def opening(keys: Keys | None, _: Progress) -> HistoryFile:
        if storage.form_of(path) is storage.Form.ENCRYPTED:
            storage.try_keys(path, keys)
            if not course.history.keys:
                raise UcatError("That history is encrypted and this one isn't. Encrypt this first.")
        return HistoryFile(path, keys)

    def merge(progress: Progress) -> merging.Merged:
        course.refuse_another_bank(other)
        course.prepare_history()
        return merging.merge(course.history, [other], progress)

    own_passphrase = "The other PC's results have a passphrase of their own. Type that one."
    other = await with_keys(page, path, opening, course.keys, own_passphrase)
    await page.tell("Merged", (await page.wait_for("Merging", merge)).sentence)
