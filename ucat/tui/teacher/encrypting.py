"""The menu's way to encrypt a bank, and to look after an encrypted one."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from ucat.classroom.course import histories, paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.course.protection import encryption
from ucat.classroom.housekeeping.left_readable import encrypt_bank
from ucat.files import disk, storage
from ucat.tui.teacher.passphrases import new_keys, reopened
from ucat.tui.widgets.dialogs import Buttons
from ucat.tui.widgets.page import Page

_REMOVE = "Remove the readable files?"


async def manage_encryption(page: Page, course: Course) -> Course:
    """Returns the course as it stands afterwards."""
    if storage.form_of(course.path) is not storage.Form.ENCRYPTED:
        return await _encrypt(page, course)
    ways: dict[str, Callable[[Page, Course], Awaitable[Course | None]]] = {
        "Change the passphrase": _change_passphrase,
        "Write a readable copy": _decrypt,
        "Mend a damaged history": _repair,
    }
    if encryption.readable_twins(course):
        ways["Remove the readable bank beside it"] = _remove_twins
    way = await page.choose_value("Encryption", ways, f"{course.path.name} is encrypted.")
    return await way(page, course) or course


async def _encrypt(page: Page, course: Course) -> Course:
    source, target = course.path, paths.encrypted_name(course.path)
    if target.exists() and not await page.confirm(
        f"Replace {target.name}?", f"{target} exists already.", "Replace"
    ):
        return course
    message = f"This writes {target.name}, and encrypts the results too."
    keys = course.keys or await new_keys(page, "Encrypt this bank", message)
    left = await page.wait_for("Encrypting", lambda _: encrypt_bank(source, target, keys))
    encrypted = await page.wait_for("Encrypting", lambda _: course.moved_to(target, keys))
    if plain := left.to_delete():
        question = f"{target.name} is written, and has been checked. {_still_readable(plain)}"
        if left.backups:
            question += " Remove also encrypts the backups in this folder."
        if await page.show(Buttons(_REMOVE, question, ["Remove", "Keep"])) == 0:
            await page.wait_for("Removing", lambda _: left.remove())
    await page.wait_for("Encrypting", lambda _: histories.index_again(encrypted.history.path, keys))
    if warning := left.warning():
        await page.tell("Some results are readable", warning)
    return encrypted


def _still_readable(files: list[Path]) -> str:
    names = "\n".join(path.name for path in files)
    return (
        f"Students could still read:\n\n{names}\n\nTake any other copy off this PC too: "
        "the document that the questions came from, an export, or sites' parts."
    )


async def _remove_twins(page: Page, course: Course) -> None:
    twins = encryption.readable_twins(course)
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
    changed = await reopened(page, course, new)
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
