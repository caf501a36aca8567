"""The menu's steps for making a bank, importing into one, and exporting one."""

from functools import partial
from pathlib import Path

from ucat.classroom.authoring import exporting, importing
from ucat.classroom.authoring.imported import Imported
from ucat.classroom.authoring.sheet_edits import edits_in
from ucat.classroom.course.course import Course
from ucat.classroom.course.paths import is_secret_name
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.files.questions.harvest import Harvest, Remark
from ucat.files.questions.sources import FORMATS, read_source
from ucat.files.storage import Form, form_of
from ucat.progress import Cancelled
from ucat.text import count, shorten
from ucat.tui.teacher.import_report import ImportReport
from ucat.tui.teacher.security import new_keys, with_keys
from ucat.tui.widgets.dialogs import Field
from ucat.tui.widgets.file_picker import typed_path
from ucat.tui.widgets.page import Page

_EXPORTS = {
    "A spreadsheet to edit (.xlsx)": ".xlsx",
    "A plain table (.csv)": ".csv",
    "GIFT, for Moodle (.gift)": ".gift",
}


async def create_bank(page: Page, folder: Path) -> tuple[Path, Keys | None]:
    path, keys = await _name_bank(page, "Create a new bank", folder / "questions.txt")
    await page.wait_for("Creating the bank", lambda _: importing.create_empty(path, keys))
    return path, keys


async def import_new_bank(page: Page, folder: Path) -> tuple[Path, Keys | None]:
    harvest = await _read(page, folder)
    suffix = ".sec" if form_of(harvest.source) is Form.ENCRYPTED else ".txt"
    found = f"Found {count(len(harvest.found), 'question')} in {harvest.source.name}."
    suggestion = folder / (harvest.source.stem.removesuffix(".gift") + suffix)
    path, keys = await _name_bank(page, "Name the new bank", suggestion, found)
    result = await page.wait_for(
        "Importing", lambda _: importing.into_new_bank(harvest, path, keys)
    )
    await _report(page, harvest, result, f"The new bank is {path.name}.")
    return path, keys


async def import_questions(page: Page, course: Course) -> None:
    harvest = await _read(page, course.path.parent, course.keys)
    edits = await page.wait_for("Comparing", lambda _: edits_in(harvest, course))
    update = bool(edits) and await page.choose_value(
        "Take the changes?",
        {
            "Change those questions, and add the new ones": True,
            "Only add; change nothing in the bank": False,
        },
        f"{harvest.source.name} was exported from this bank, and differs from it in "
        f"{count(len(edits), 'question')}. If one that students have answered is reworded, it is "
        "retired, and the new wording becomes a new question.",
    )
    result = await page.wait_for(
        "Importing", partial(importing.into_course, harvest, course, update)
    )
    total = count(len(course.bank.questions), "question")
    await _report(page, harvest, result, f"The bank now has {total}.")


async def _read(page: Page, folder: Path, keys: Keys | None = None) -> Harvest:
    """Ends the flow, having said why, if nothing in the file can be used."""
    path = await page.pick_file("Import questions", folder, f"ucat reads {FORMATS}.")
    harvest = await with_keys(page, path, partial(read_source, path), keys)
    if not harvest.found:
        await _report(page, harvest, Imported.of(harvest))
        raise Cancelled
    return harvest


async def _report(page: Page, harvest: Harvest, result: Imported, more: str = "") -> None:
    added = [
        Remark(found.where, f"question {found.question.id}", shorten(found.question.text, 200))
        for found in result.added
    ]
    lead = f"{result.sentence} {more}"
    await page.show(ImportReport(harvest.source.name, lead, result.skipped, result.notes, added))


async def _name_bank(
    page: Page, heading: str, suggestion: Path, message: str = ""
) -> tuple[Path, Keys | None]:
    def accept(text: str) -> Path:
        path = typed_path(text, suggestion.parent)
        if path.is_dir():
            raise UcatError("Type a name for the bank.")
        if path.suffix.lower() not in (".txt", ".sec", *exporting.SUFFIXES):
            path = path.with_name(path.name + suggestion.suffix)
        importing.check_new_bank(path)
        return path

    field = Field(f"Name, in {suggestion.absolute().parent}", importing.free_name(suggestion).name)
    advice = f"{message} A name that ends in .sec makes it encrypted.".strip()
    path = await page.ask(heading, [field], accept, advice)
    if is_secret_name(path):
        return path, await new_keys(page, "Choose a passphrase")
    return path, None


async def export_bank(page: Page, course: Course) -> None:
    warning = ""
    if course.encrypted:
        warning = "The export isn't encrypted: anyone who finds it can read the keys."
    suffix = await page.choose_value("Export as what?", _EXPORTS, warning)
    suggestion = course.path.with_suffix(suffix)
    check = partial(exporting.check_name, course)
    path = await page.name_file("Export the questions", suggestion, warning, check)
    await page.wait_for("Exporting", lambda _: exporting.export(course, path))
    back = "Edit it, then import it into this bank to take the changes. Leave the identifiers be."
    written = f"Wrote {count(len(course.bank.questions), 'question')} to {path}"
    await page.tell("Exported", written if suffix == ".gift" else f"{written}\n\n{back}")
