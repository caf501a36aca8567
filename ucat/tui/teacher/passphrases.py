"""Asking for a passphrase: one that opens a file, or a new one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption
from ucat.errors import WrongPassphrase
from ucat.files.cipher import Keys
from ucat.progress import Progress
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.page import Page

T = TypeVar("T")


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
    return await reopened(page, course, keys)


async def reopened(page: Page, course: Course, keys: Keys) -> Course:
    return await page.wait_for(f"Opening {course.path.name}", lambda _: course.reopened(keys))
