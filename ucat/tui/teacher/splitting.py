"""The menu's way to split a bank among sites."""

from pathlib import Path

from ucat.classroom.authoring import splitting
from ucat.classroom.course.course import Course
from ucat.errors import UcatError
from ucat.tui.teacher.passphrases import new_keys
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.file_picker import typed_path
from ucat.tui.widgets.page import Page


async def split_bank(page: Page, course: Course) -> None:
    about = "Each site gets a part that covers the topics, from easy to hard."
    split = await page.ask_slowly(
        "Split among sites",
        Field("How many sites?", "3"),
        lambda typed, _: splitting.plan_split(course, _number(typed)),
        about,
    )
    beside = course.path.absolute().parent

    def accept(text: str) -> Path:
        folder = typed_path(text, beside)
        splitting.check_folder(course, split, folder)
        return folder

    field = Field("Folder", f"{course.name} sites")
    folder = await page.ask("Write the parts to", [field], accept, f"It goes in {beside}")
    keys = []
    ways = {"Each site has its own": True, "They all have this bank's": False}
    if course.encrypted and await page.choose_value("Which passphrase?", ways):
        keys = [await new_keys(page, f"The passphrase for {name}") for name in split.parts]
    said = await page.wait_for(
        "Writing", lambda _: splitting.write_parts(course, split, folder, keys)
    )
    await page.tell("The bank is split", f"{split.summary}\n\n{said}")


def _number(text: str) -> int:
    if text not in map(str, range(2, splitting.MAX_SITES + 1)):
        raise UcatError(f"Type a number from 2 to {splitting.MAX_SITES}.")
    return int(text)
