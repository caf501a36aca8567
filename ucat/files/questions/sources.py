"""Recognising a source of questions by its content, and reading it."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ucat.errors import UcatError, UsageError
from ucat.files import storage
from ucat.files.archive import ZIP_START, Package
from ucat.files.bank.layout import lay_out, looks_like_question
from ucat.files.bank.pictures import PictureFile
from ucat.files.bank.reader import MAX_LINES, parse_bank
from ucat.files.cipher import Keys
from ucat.files.questions import blackboard, gift, json_list, qti2
from ucat.files.questions.harvest import Found, Harvest, Remark
from ucat.files.questions.html_text import no_files
from ucat.files.questions.moodle_xml import read_moodle_xml
from ucat.files.questions.pictures import with_data
from ucat.files.questions.qti import QtiReader
from ucat.files.questions.sheets.columns import QuestionSheet, find_columns, told_columns
from ucat.files.questions.sheets.guess import best_columns
from ucat.files.questions.sheets.reader import NEEDS_HEADINGS, read_question_sheets, read_tables
from ucat.files.questions.typed import reader as typed_reader
from ucat.files.questions.typed.lines import Line
from ucat.files.questions.xml_stream import root_of
from ucat.files.storage import Form
from ucat.files.tables import reader as sheet_reader
from ucat.files.tables.reader import Row, Sheet
from ucat.progress import Progress, silent
from ucat.records import MAX_QUESTIONS
from ucat.text import shorten

FORMATS = "Word, typed text, spreadsheets, GIFT, Moodle XML, QTI, Blackboard text and its own banks"
PASTED = Path("the pasted text")
_WEB_PAGE = ("<!doctype html", "<html", "<table")  # some sites export one as .xls
_SAMPLE = 100_000
_A_BANK = "a ucat bank"
_MAX_ROWS = MAX_QUESTIONS + 1_000  # with room for titles and empty templates


def read_source(path: Path, keys: Keys | None = None, progress: Progress = silent) -> Harvest:
    """Raises WrongPassphrase for an encrypted bank that these keys don't open."""
    harvest = Harvest(path, progress)
    data = storage.read(path, keys)
    form = storage.form_of(path)
    # Any text that is named .sec passes for one of the original's scrambled banks.
    if form is Form.ORIGINAL and not _is_bank(data[:_SAMPLE].decode("latin-1")):
        data = path.read_bytes()
    if data.startswith(ZIP_START):
        _read_archive(Package(data, path), harvest)
    elif data.startswith(sheet_reader.OLD_OFFICE_START):
        harvest.format = "an Excel workbook"
        _read_sheets(
            sheet_reader.old_workbook_sheets(data, path, _MAX_ROWS, as_shown=True), harvest
        )
    else:
        _read_text(sheet_reader.plain_text(data, path), harvest)
        _load_pictures(harvest, PictureFile.beside(path, keys if form is Form.ENCRYPTED else None))
    return harvest


def read_pasted(text: str, progress: Progress = silent) -> Harvest:
    harvest = Harvest(PASTED, progress)
    if not text.strip():
        raise UcatError("Nothing was pasted. Copy the questions, and paste them here.")
    _read_text(text, harvest)
    _load_pictures(harvest, None)
    return harvest


def read_again(
    harvest: Harvest, tables: list[QuestionSheet], progress: Progress = silent
) -> Harvest:
    """The same sheets, with other columns."""
    again = Harvest(harvest.source, progress, format=harvest.format)
    read_tables(tables, again)
    return again


def with_columns(harvest: Harvest, holds: Sequence[str]) -> Harvest:
    """With each column as the teacher says, in every sheet that holds questions."""
    if not harvest.tables:
        raise UsageError(f"{harvest.source} is read as {harvest.format}, which has no columns.")
    known = [table for table in harvest.tables if table.columns] or harvest.tables
    tables = [
        QuestionSheet(sheet, told_columns(columns.header if columns else Row(0, []), holds))
        for sheet, columns in known
    ]
    return read_again(harvest, tables)


def why_nothing(harvest: Harvest) -> str:
    """For a source in which no question was even begun."""
    advice = NEEDS_HEADINGS
    if not harvest.tables:
        advice = "Type each question with its options below it, lettered A, B, C."
    return f"ucat reads {FORMATS}. {advice}"


def _read_archive(package: Package, harvest: Harvest) -> None:
    members = package.xml
    if any(name.startswith("word/document") for name in members):
        from ucat.files.questions.word.document import read_document  # python-docx is slow to load

        harvest.format = "a Word document"
        read_document(package, harvest)
        return
    is_excel = sheet_reader.is_workbook(members)
    if is_excel or sheet_reader.is_opendocument_sheet(package):
        harvest.format = "an Excel workbook" if is_excel else "a LibreOffice workbook"
        harvest.require_room(sheet_reader.full_rows(members))
        _read_sheets(sheet_reader.workbook_sheets(package, _MAX_ROWS, as_shown=True), harvest)
        return
    texts = {
        name: sheet_reader.plain_text(members.pop(name), harvest.source)
        for name in _in_order(members)
    }
    _read_xml(texts, harvest, package)
    if not harvest.format:
        raise UcatError(
            f"{harvest.source}: this archive or document holds no Canvas, Moodle or QTI export. "
            "Save a table as .xlsx or .csv, and a document as .docx or plain text, unzipped."
        )


def _in_order(members: dict[str, bytes]) -> list[str]:
    """As a QTI 2 package lists them. Canvas's own dialect says more than its cartridge's copy."""
    lists = [part for part in members.values() if b"temRef " in part or b"item-ref " in part]
    listing = b" ".join([*lists, members.get("imsmanifest.xml", b"")]).decode(errors="replace")
    places: dict[str, int] = {}
    for link in listing.split('href="')[1:]:
        places.setdefault(posixpath.basename(link.partition('"')[0]), len(places))

    def place(name: str) -> tuple[bool, int]:
        return not name.endswith(".qti"), places.get(posixpath.basename(name), len(places))

    return sorted(members, key=place)


def _read_xml(texts: dict[str, str], harvest: Harvest, package: Package | None = None) -> None:
    qti = QtiReader(harvest)
    for done, (name, text) in enumerate(texts.items()):
        root = root_of(text)
        files = partial(_member, package, name) if package else no_files
        if root == "quiz" and "<question" in text:  # Canvas's settings are a <quiz> too
            harvest.format = "Moodle XML"
            read_moodle_xml(text, harvest, name)
        elif root == "questestinterop":
            harvest.format = "QTI"
            qti.read(text, files, name)
        elif root in qti2.ITEMS:
            harvest.format = "QTI"
            harvest.progress(done / len(texts))
            qti2.read_item(text, harvest, files, name)
    qti.finish()


def _member(package: Package, naming: str, address: str) -> bytes | None:
    """The file that an address in the member `naming` means. Canvas starts it with $…$."""
    path = address.rpartition("$")[2].lstrip("/")
    for folder in (posixpath.dirname(naming), "web_resources", ""):
        if data := package.read(posixpath.normpath(posixpath.join(folder, path))):
            return data
    return None


def _read_text(text: str, harvest: Harvest) -> None:
    source = harvest.source
    sample = text[:_SAMPLE].replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise UcatError(f"{source}: this file is empty. Check that it was saved.")
    if root_of(text) in ("quiz", "questestinterop", *qti2.ITEMS):
        _read_xml({"": text}, harvest)
        return
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise UcatError(f"{source}: over the limit of {MAX_LINES:,} lines. Split it.")
    if _is_bank(sample):
        _read_bank(text, harvest)
        return
    if _read_json(text, harvest):
        return
    as_gift, as_typed = gift.likeness(sample), typed_reader.likeness(sample)
    sheet = _sample_sheet(sample, source)
    if sheet and (
        _is_headed(sheet, sample)
        or (blackboard.starts_like(sample) and blackboard.is_upload(sheet))
    ):
        _read_table(text, harvest)
    elif as_gift and as_gift >= as_typed:
        harvest.format = "GIFT"
        gift.read_gift(text, harvest)
    elif (
        sheet and _is_regular(sheet) and (not as_typed or _is_keyed(sheet)) and best_columns(sheet)
    ):
        _read_table(text, harvest)
    else:
        harvest.format = "typed text"
        typed_reader.read_typed(text, harvest)
        if not harvest.found and sheet and _is_regular(sheet):
            harvest.skipped, harvest.notes = [], []
            _read_table(text, harvest)
    if not harvest.found and sample.lstrip().lower().startswith(_WEB_PAGE):
        raise UcatError(
            f"{source}: this is a web page, whatever its name. Open it and copy its questions, "
            "or save it as .xlsx or .docx."
        )


def _read_json(text: str, harvest: Harvest) -> bool:
    """False if it is no JSON list of questions. A typed question may quote some other list."""
    listed, chat = json_list.as_sheet(text), ""
    if not listed:
        fenced, chat = json_list.out_of_chat(text)
        listed = json_list.as_sheet(fenced)
        if not listed or typed_reader.likeness(chat[:_SAMPLE]) or not find_columns(listed):
            return False
    harvest.format = "a JSON list"
    read_question_sheets([listed], harvest)
    if chat:
        harvest.note("the text round the list", "taken for a remark, not part of a question", chat)
    return True


def _is_bank(sample: str) -> bool:
    blocks = lay_out(sample).blocks
    # A table's numbered rows pass for identifier, key and difficulty, but a real key is short.
    questions = [
        block for block in blocks if looks_like_question(block) and len(block[-2].text) <= 3
    ]
    return len(questions) > len(blocks) / 3


def _read_bank(text: str, harvest: Harvest) -> None:
    parsed = parse_bank(text, harvest.source)
    harvest.format = _A_BANK
    harvest.ours = True
    harvest.title = parsed.bank.title
    for question, block in zip(parsed.bank.questions, parsed.layout.blocks, strict=True):
        harvest.found.append(
            Found(where=f"line {block[0].first}", question=question, identifier=question.id)
        )


def _load_pictures(harvest: Harvest, pictures: PictureFile | None) -> None:
    """A bank keeps its pictures in a file beside it."""
    if harvest.format != _A_BANK:
        return
    listed, harvest.found = harvest.found, []
    for found in listed:
        if not found.question.pictures:
            harvest.found.append(found)
        elif pictures and all(map(pictures.has, found.question.pictures)):
            harvest.found.append(replace(found, question=with_data(found.question, pictures)))
        else:
            why = "it needs a picture that isn't with its bank"
            harvest.skipped.append(Remark(found.where, why, shorten(found.question.text, 80)))


def _sample_sheet(sample: str, source: Path) -> Sheet | None:
    # Without its quotes, since the sample may end inside a cell.
    for text in (sample, sample.replace('"', "")):
        with suppress(UcatError):
            return sheet_reader.text_sheet(text, source)
    return None


def _is_headed(sheet: Sheet, sample: str) -> bool:
    """Headings below typed questions are only those of a table of keys."""
    columns = find_columns(sheet)
    if not columns:
        return False
    above = sample.split("\n")[: columns.header.number - 1]
    return not typed_reader.likeness("\n".join(above))


def _is_regular(sheet: Sheet) -> bool:
    """Prose has commas too, but not on nearly every line."""
    split = sum(len(row.cells) > 1 for row in sheet.rows)
    return split > 0 and split >= 0.8 * (len(sheet.rows) - 2) and split >= len(sheet.rows) / 2


def _is_keyed(sheet: Sheet) -> bool:
    columns = best_columns(sheet)
    return bool(columns and "key" in columns.roles and columns.has_options)


def _read_table(text: str, harvest: Harvest) -> None:
    harvest.format = "a table"
    sheet = sheet_reader.text_sheet(text, harvest.source, _MAX_ROWS)
    if sheet.separator == "|":  # Markdown's table, in which stars make a cell bold
        for row in sheet.rows:
            for column, cell in enumerate(row.cells):
                if len(cell) > 4 and cell[:2] == cell[-2:] == "**":
                    row.cells[column] = cell[2:-2]
                    sheet.emphasised.add((row.number, column))
    _read_sheets([sheet], harvest)


def _read_sheets(sheets: list[Sheet], harvest: Harvest) -> None:
    filled = [sheet for sheet in sheets if sheet.rows]
    if len(filled) == 1 and blackboard.is_upload(filled[0]) and not find_columns(filled[0]):
        blackboard.read_blackboard(filled[0], harvest)
    elif len(filled) == 1 and all(len(row.cells) == 1 for row in filled[0].rows):
        lines = [
            Line(row.number, text) for row in filled[0].rows for text in row.cells[0].split("\n")
        ]
        typed_reader.read_lines(lines, harvest, "row")  # typed text, pasted into one column
    else:
        read_question_sheets(sheets, harvest)
