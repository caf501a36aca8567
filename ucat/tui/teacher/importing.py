"""The menu's steps for making a bank, importing into one, and exporting one."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from ucat.classroom.authoring import exporting, importing
from ucat.classroom.authoring.imported import Imported
from ucat.classroom.authoring.sheet_edits import edits_in
from ucat.classroom.course.course import Course
from ucat.classroom.course.paths import is_secret_name
from ucat.errors import UcatError
from ucat.files.cipher import Keys
from ucat.files.questions.harvest import Harvest
from ucat.files.questions.sheets.columns import QuestionSheet
from ucat.files.questions.sources import FORMATS, PASTED, read_again, read_pasted, read_source
from ucat.files.storage import Form, form_of
from ucat.progress import Cancelled
from ucat.text import count
from ucat.tui.teacher.column_choice import ColumnsPage
from ucat.tui.teacher.draft_keys import DraftKeys
from ucat.tui.teacher.import_preview import ImportPreview, Next
from ucat.tui.teacher.passphrases import new_keys, open_course, with_keys
from ucat.tui.teacher.paste import PastePage
from ucat.tui.widgets.dialogs import Buttons, Field
from ucat.tui.widgets.file_picker import typed_path
from ucat.tui.widgets.page import Page, or_cancelled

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
    return await _new_bank(page, folder, or_cancelled(await _previewed(page, harvest, None)))


async def paste_new_bank(page: Page, folder: Path) -> tuple[Path, Keys | None]:
    return await _new_bank(page, folder, await _pasted(page, None))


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
    await _add(page, course, or_cancelled(await _previewed(page, harvest, course, update)), update)


async def paste_questions(page: Page, course: Course, text: str = "") -> None:
    """With `text`, which was pasted already, the preview comes first."""
    await _add(page, course, await _pasted(page, course, text))


async def key_drafts(page: Page, course: Course) -> None:
    await page.show(DraftKeys(course))


async def _read(page: Page, folder: Path, keys: Keys | None = None) -> Harvest:
    path = await page.pick_file("Import questions", folder, f"ucat reads {FORMATS}.")
    return await with_keys(page, path, partial(read_source, path), keys)


async def _pasted(page: Page, course: Course | None, text: str = "") -> Harvest:
    """Going back from the preview shows the text again, to mend."""
    while True:
        if text:
            try:
                read = await page.wait_for("Reading", partial(read_pasted, text))
            except UcatError as error:
                await page.tell("That can't be read", str(error))
            else:
                if harvest := await _previewed(page, read, course):
                    return harvest
        paste = PastePage(text)
        await page.show(paste)
        text = or_cancelled(paste.text)


async def _previewed(
    page: Page, harvest: Harvest, course: Course | None, update: bool = False
) -> Harvest | None:
    """As the teacher accepts it, perhaps with other columns. None if they go back."""
    while True:
        result = await page.wait_for("Reading", partial(importing.preview, harvest, course, update))
        preview = ImportPreview(harvest.source.name, result, has_columns=bool(harvest.tables))
        await page.show(preview)
        if preview.next is not Next.COLUMNS:
            return harvest if preview.next is Next.IMPORT else None
        with suppress(Cancelled):
            tables = await _with_other_columns(page, harvest.tables)
            harvest = await page.wait_for("Reading", partial(read_again, harvest, tables))


async def _with_other_columns(page: Page, tables: list[QuestionSheet]) -> list[QuestionSheet]:
    index = 0
    if len(tables) > 1:
        index = await page.choose("Which sheet?", [table.sheet.name for table in tables])
    columns = ColumnsPage(tables[index])
    await page.show(columns)
    return [*tables[:index], or_cancelled(columns.chosen), *tables[index + 1 :]]


async def _new_bank(page: Page, folder: Path, harvest: Harvest) -> tuple[Path, Keys | None]:
    name = "questions.txt"
    if harvest.source != PASTED:
        suffix = ".sec" if form_of(harvest.source) is Form.ENCRYPTED else ".txt"
        name = harvest.source.stem.removesuffix(".gift") + suffix
    path, keys = await _name_bank(page, "Name the new bank", folder / name)
    result = await page.wait_for(
        "Importing", lambda _: importing.into_new_bank(harvest, path, keys)
    )
    if await _wants_keys(page, result, f"The new bank is {path.name}."):
        await key_drafts(page, await open_course(page, path, keys))
    return path, keys


async def _add(page: Page, course: Course, harvest: Harvest, update: bool = False) -> None:
    result = await page.wait_for(
        "Importing", partial(importing.into_course, harvest, course, update)
    )
    total = count(len(course.bank.questions), "question")
    if await _wants_keys(page, result, f"The bank now has {total}."):
        await key_drafts(page, course)


async def _wants_keys(page: Page, result: Imported, more: str) -> bool:
    """Says what was imported, and offers to go through any drafts."""
    said = f"{result.sentence} {more}"
    if not any(found.question.is_draft and found.question.options for found in result.added):
        await page.tell("Imported", said)
        return False
    ways = ["Give the keys now", "Later"]
    said += "\n\nNo student is asked a draft until it has a key."
    return await page.show(Buttons("Imported", said, ways)) == 0


async def _name_bank(page: Page, heading: str, suggestion: Path) -> tuple[Path, Keys | None]:
    def accept(text: str) -> Path:
        path = typed_path(text, suggestion.parent)
        if path.is_dir():
            raise UcatError("Type a name for the bank.")
        if path.suffix.lower() not in (".txt", ".sec", *exporting.SUFFIXES):
            path = path.with_name(path.name + suggestion.suffix)
        importing.check_new_bank(path)
        return path

    field = Field(f"Name, in {suggestion.absolute().parent}", importing.free_name(suggestion).name)
    advice = "A name that ends in .sec makes it encrypted."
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
    written = await page.wait_for("Exporting", lambda _: exporting.export(course, path))
    back = "Edit it, then import it into this bank to take the changes. Leave the first column be."
    await page.tell("Exported", written if suffix == ".gift" else f"{written}\n\n{back}")
