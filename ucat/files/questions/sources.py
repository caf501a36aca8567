"""Recognising a source of questions by its content, and reading it."""

import re
from contextlib import suppress
from pathlib import Path

from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.archive import ZIP_START, xml_members
from ucat.files.bank.layout import lay_out, looks_like_question
from ucat.files.bank.reader import parse_bank
from ucat.files.cipher import Keys
from ucat.files.questions import aiken, gift
from ucat.files.questions.harvest import Found, Harvest
from ucat.files.questions.moodle_xml import read_moodle_xml
from ucat.files.questions.qti import QtiReader
from ucat.files.questions.sheet import NEEDS_HEADINGS, read_question_sheets
from ucat.files.questions.sheet_columns import find_columns
from ucat.files.questions.xml_stream import root_of
from ucat.files.storage import Form
from ucat.files.tables import reader as sheet_reader
from ucat.progress import Progress, silent
from ucat.records import MAX_QUESTIONS

FORMATS = "Aiken, GIFT, Moodle XML, Canvas (QTI 1.2), CSV, TSV, XLSX and ucat's own banks"
_SAMPLE = 100_000
_MAX_LINES = 50 * MAX_QUESTIONS
_MAX_ROWS = MAX_QUESTIONS + 1_000  # with room for titles and empty templates
_DECLARED = re.compile(rb"\s*<\?xml[^>]{0,80}encoding=.((?:iso-8859|windows|koi8)-\w{1,4})", re.I)
_NEWER_QTI = "this is QTI 2 or 3. Export it as QTI 1.2, as Moodle XML or as a spreadsheet."


def read_source(path: Path, keys: Keys | None = None, progress: Progress = silent) -> Harvest:
    """Raises WrongPassphrase for an encrypted bank that these keys don't open."""
    harvest = Harvest(path, progress)
    data = storage.read(path, keys)
    # Any text that is named .sec passes for one of the original's scrambled banks.
    if storage.form_of(path) is Form.ORIGINAL and not _is_bank(data[:_SAMPLE].decode("latin-1")):
        data = path.read_bytes()
    if data.startswith(ZIP_START):
        _read_archive(xml_members(data, path), harvest)
    else:
        _read_text(_text_of(data, path), harvest)
    return harvest


def _text_of(data: bytes, source: Path) -> str:
    """XML may name its encoding, but editors save it as UTF-8 without changing the name."""
    if declared := _DECLARED.match(data):
        for encoding in ("utf-8", declared[1].decode().lower()):
            with suppress(LookupError, UnicodeError):
                return data.decode("cp1252" if encoding == "iso-8859-1" else encoding)
    return sheet_reader.plain_text(data, source)


def _read_archive(members: dict[str, bytes], harvest: Harvest) -> None:
    if sheet_reader.is_workbook(members):
        harvest.format = "an Excel workbook"
        harvest.require_room(sheet_reader.full_rows(members))
        sheets = sheet_reader.workbook_sheets(members, harvest.source, _MAX_ROWS)
        read_question_sheets(sheets, harvest)
        return
    # Canvas's own dialect says more than the cartridge's copy of the same quiz.
    names = sorted(members, key=lambda name: not name.endswith(".qti"))
    texts = {name: _text_of(members.pop(name), harvest.source) for name in names}
    roots = _read_xml(texts, harvest)
    if harvest.format:
        return
    advice = "Save a table as .xlsx or .csv, and a document as plain text (.txt), unzipped."
    problem = f"this archive or document holds no Canvas or Moodle export. {advice}"
    raise UcatError(f"{harvest.source}: {_NEWER_QTI if _is_newer_qti(roots) else problem}")


def _read_xml(texts: dict[str, str], harvest: Harvest) -> set[str]:
    """Reads those that hold questions, and returns the root tags of all."""
    roots = {name: root_of(text) for name, text in texts.items()}
    qti = QtiReader(harvest)
    for name, text in texts.items():
        if roots[name] == "quiz" and "<question" in text:  # Canvas's settings are a <quiz> too
            harvest.format = "Moodle XML"
            read_moodle_xml(text, harvest, name)
        elif roots[name] == "questestinterop":
            harvest.format = "QTI"
            qti.read(text, name)
    qti.finish()
    return set(roots.values())


def _is_newer_qti(roots: set[str]) -> bool:
    return bool(roots & {"assessmentItem", "assessmentTest", "qti-assessment-item"})


def _read_text(text: str, harvest: Harvest) -> None:
    source = harvest.source
    sample = text[:_SAMPLE].replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise UcatError(f"{source}: this file is empty. Check that it was saved.")
    root = root_of(text)
    if _is_newer_qti({root}):
        raise UcatError(f"{source}: {_NEWER_QTI}")
    if root in ("quiz", "questestinterop"):
        _read_xml({"": text}, harvest)
        return
    if max(text.count("\n"), text.count("\r")) > _MAX_LINES:
        raise UcatError(f"{source}: over the limit of {_MAX_LINES:,} lines. Split it.")
    as_gift, as_aiken = gift.likeness(sample), aiken.likeness(sample)
    if _is_bank(sample):
        _read_bank(text, harvest)
    elif _has_headings(sample, source) or not (as_gift or as_aiken):
        _read_table(text, harvest)
    elif as_gift >= as_aiken:
        harvest.format = "GIFT"
        gift.read_gift(text, harvest)
    else:
        harvest.format = "Aiken"
        aiken.read_aiken(text, harvest)


def _is_bank(sample: str) -> bool:
    blocks = lay_out(sample).blocks
    # A table's numbered rows pass for identifier, key and difficulty, but a real key is short.
    questions = [
        block for block in blocks if looks_like_question(block) and len(block[-2].text) <= 3
    ]
    return len(questions) > len(blocks) / 3


def _read_bank(text: str, harvest: Harvest) -> None:
    parsed = parse_bank(text, harvest.source)
    harvest.format = "a ucat bank"
    harvest.ours = True
    harvest.title = parsed.bank.title
    for question, block in zip(parsed.bank.questions, parsed.layout.blocks, strict=True):
        harvest.found.append(
            Found(where=f"line {block[0].first}", question=question, identifier=question.id)
        )


def _has_headings(sample: str, source: Path) -> bool:
    # Without its quotes, since the sample may end inside a cell.
    for text in (sample, sample.replace('"', "")):
        with suppress(UcatError):
            return find_columns(sheet_reader.text_sheet(text, source)) is not None
    return False


def _read_table(text: str, harvest: Harvest) -> None:
    sheet = sheet_reader.text_sheet(text, harvest.source, _MAX_ROWS)
    if not find_columns(sheet):
        raise UcatError(
            f"{harvest.source}: no questions are recognised here. ucat reads {FORMATS}. "
            + NEEDS_HEADINGS
        )
    harvest.format = "a table"
    read_question_sheets([sheet], harvest)
