"""Questions in a spreadsheet, a row each: read by their headings, and written."""

import re
from collections.abc import Callable
from dataclasses import replace
from statistics import median_low

from ucat.errors import UcatError
from ucat.files.bank.lines import write_difficulties
from ucat.files.questions import extras
from ucat.files.questions.harvest import (
    TRUE_FALSE,
    Candidate,
    Harvest,
    UnusableQuestion,
    another_kind,
)
from ucat.files.questions.sheet_columns import Columns, find_columns
from ucat.files.questions.sheet_keys import KeyColumn
from ucat.files.tables.headers import label, row_address
from ucat.files.tables.reader import Row, Sheet
from ucat.files.tables.writer import Cell
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Question
from ucat.text import one_line, shorten
from ucat.units import to_units

NEEDS_HEADINGS = (
    "A sheet of questions needs a row of headings, such as: Question, Option 1, Option 2, "
    "Option 3, Option 4, Right option."
)
_OTHER_KINDS = re.compile(
    "checkbox|blank|open|essay|poll|draw|match|numeri|short|order|sort|survey|slide|cloud|"
    "select$|multipleresponse|multipleanswer|response$"
)
_INSTRUCTIONS = re.compile(r"text of the question|.{0,80}\(required\)", re.I | re.S)
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MADE_A_DATE = re.compile(rf"[0-9]{{1,2}}-{_MONTH}|{_MONTH}-[0-9]{{2}}")
_FULL_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SHORT_NUMBER = re.compile(r"[0-9]{1,3}(?:[-/.,][0-9]{1,3})?")
_NUMBER = re.compile(r"[-+−]?\d{1,9}(?:[.,]\d{1,20})?(?:[eE][-+]?\d\d?)?")
_LEVELS = {"veryeasy": 80.0, "easy": 90.0, "medium": 100.0, "moderate": 100.0, "average": 100.0}
_LEVELS |= {"hard": 110.0, "difficult": 110.0, "veryhard": 120.0, "verydifficult": 120.0}
_OVERFLOWS = "it has more cells than headings. Put quotes round a text that holds {!r}"
_NO = {"", "no", "n", "false", "0"}
# The fields of Question that each role's column holds.
_FIELDS = {
    **{role: {role} for role in ("topic", "explanation", "pretest", "retired", "difficulty")},
    "attributes": {"a", "c", "guess", "omega", "scores", "steps", "scale"},
}


def read_question_sheets(sheets: list[Sheet], harvest: Harvest) -> None:
    headed = [(sheet, find_columns(sheet)) for sheet in sheets if sheet.rows]
    usable = [(sheet, columns) for sheet, columns in headed if columns]
    if not usable:
        raise UcatError(f"{harvest.source}: no sheet here holds questions. {NEEDS_HEADINGS}")
    for sheet in (sheet for sheet, columns in headed if not columns):
        harvest.note(
            row_address(sheet.name, sheet.rows[0].number), "this sheet has no question headings"
        )
    for sheet, columns in usable:
        _read_sheet(sheet if len(headed) > 1 else replace(sheet, name=""), columns, harvest)


def _read_sheet(sheet: Sheet, columns: Columns, harvest: Harvest) -> None:
    top = row_address(sheet.name, columns.header.number)
    if "key" not in columns.roles:
        raise UcatError(
            f"{harvest.source}: {top}: no column gives the key. Head one 'Right option'."
        )
    rows = [row for row in sheet.rows if _holds_question(row, columns)]
    harvest.require_room(len(rows))
    harvest.ours = harvest.ours or columns.ours
    harvest.lacks.update(*(names for role, names in _FIELDS.items() if role not in columns.roles))
    key_cells = ((columns.cell(row, "key"), _options(row, columns)) for row in rows)
    keys = KeyColumn(key_cells, by_position=columns.keyed_by_position)
    convert = _conversion(rows, columns)
    if convert is None:
        harvest.lacks.add("difficulty")
        harvest.note(
            top, "its difficulties aren't in units, where 100 is average, so all start at 100"
        )
    width = _usual_width(rows, columns)
    for done, row in enumerate(rows):
        harvest.progress(done / len(rows))
        with harvest.reading(row_address(sheet.name, row.number)) as entry:
            entry.text = columns.cell(row, "text")
            if sheet.separator and len(row.cells) > width:
                raise UnusableQuestion(_OVERFLOWS.format(sheet.separator))
            _read_wording(row, columns, keys, entry)
            if columns.cell(row, "picture") or row.number in sheet.pictured:
                raise UnusableQuestion("it needs a picture")
            if convert:
                _read_difficulty(columns.cell(row, "difficulty"), convert, entry)
            _read_the_rest(row, columns, entry)


def _usual_width(rows: list[Row], columns: Columns) -> int:
    """Remarks in a column with no heading are on many rows; a stray separator is on few."""
    headed = len(columns.header.cells)
    if len(rows) <= 2:
        return headed
    return max(headed, median_low(len(row.cells) for row in rows))


def _holds_question(row: Row, columns: Columns) -> bool:
    """Templates have instructions and numbered empty rows, and long sheets repeat the header."""
    if row.number <= columns.header.number or row.cells == columns.header.cells:
        return False
    text = columns.cell(row, "text")
    if len(columns.cell(row, "key")) > 20 and _INSTRUCTIONS.match(text):
        return False
    return bool(text) or any(map(row.cell, columns.options + columns.wrong))


def _options(row: Row, columns: Columns) -> list[str]:
    return [row.cell(column) for column in columns.options]


def _read_wording(row: Row, columns: Columns, keys: KeyColumn, entry: Candidate) -> None:
    key_cell = columns.cell(row, "key")
    if _OTHER_KINDS.search(label(kind := columns.cell(row, "kind"))):
        raise another_kind(kind)
    options = _options(row, columns)
    if columns.wrong and not columns.options:
        # In the sheet's order the key would always come first.
        options = sorted([key_cell, *map(row.cell, columns.wrong)], key=_natural)
        entry.key = options.index(key_cell) + 1
    elif any(options):
        entry.key = keys.key(key_cell, options)
    elif key_cell.casefold() in ("true", "false", "t", "f"):
        options = list(TRUE_FALSE)
        entry.key = 2 if key_cell[0] in "Ff" else 1
    elif key_cell:
        raise another_kind("short answer")
    else:
        raise UnusableQuestion("it has no options")
    entry.options = options
    among_numbers = any(map(_SHORT_NUMBER.fullmatch, options))
    for option in options:
        if _MADE_A_DATE.fullmatch(option) or (among_numbers and _FULL_DATE.fullmatch(option)):
            raise UnusableQuestion(
                f"the spreadsheet made a date, {option}, of an option such as 1/2. "
                "Format the cell as text and type it again"
            )


def _natural(option: str) -> tuple[float, str]:
    return _number(option) or 0, option.casefold()


def _number(text: str) -> float | None:
    return float(text.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(text) else None


def _conversion(rows: list[Row], columns: Columns) -> Callable[[float], float] | None:
    """What turns the column's numbers into units. None for ratings, such as 1 to 5."""
    cells = (_number(columns.cell(row, "difficulty")) for row in rows)
    numbers = [number for number in cells if number is not None]
    if not numbers or columns.ours or max(numbers) > 10:
        return float
    if min(numbers) < 0 or "logit" in columns.cell(columns.header, "difficulty").casefold():
        return lambda logits: round(to_units(logits), 2)
    return None


def _read_difficulty(cell: str, convert: Callable[[float], float], entry: Candidate) -> None:
    if not cell:
        return
    number = _number(cell)
    difficulty = _LEVELS.get(label(cell), 0.0) if number is None else convert(number)
    if MIN_DIFFICULTY <= difficulty <= MAX_DIFFICULTY:
        entry.fields["difficulty"] = difficulty
    else:
        wanted = f"a number from {MIN_DIFFICULTY} to {MAX_DIFFICULTY}"
        entry.notes.append(f"its difficulty '{shorten(cell)}' isn't {wanted}, so it starts at 100")


def _read_the_rest(row: Row, columns: Columns, entry: Candidate) -> None:
    entry.identifier = extras.read_identifier(columns.cell(row, "identifier"))
    entry.fields |= {role: columns.cell(row, role) for role in ("topic", "explanation")}
    for flag in ("pretest", "retired"):
        entry.fields[flag] = columns.cell(row, flag).casefold() not in _NO
    if columns.ours:
        extras.read_calibration(entry, columns.cell(row, "calibration"))
        extras.read_attributes(entry, one_line(columns.cell(row, "attributes")))


def question_table(bank: Bank) -> tuple[list[str], list[list[Cell]]]:
    """A header and rows for `write_sheet`. The last two columns appear only if they are used."""
    width = max([4, *(len(question.options) for question in bank.questions)])
    header = ["Identifier", "Question", *(f"Option {n}" for n in range(1, width + 1))]
    header += ["Right option", "Topic", "Difficulty", "Explanation", "Pretest", "Retired"]
    header += ["Attributes", "Calibration"]
    rows = [_row(question, width) for question in bank.questions]
    kept = [n for n in range(len(header)) if n < len(header) - 2 or any(row[n] for row in rows)]
    return [header[n] for n in kept], [[row[n] for n in kept] for row in rows]


def _row(question: Question, width: int) -> list[Cell]:
    difficulty = question.difficulty
    cells: list[Cell] = [
        question.id,
        question.text,
        *question.options,
        *[""] * (width - len(question.options)),
        question.key,
        question.topic,
        int(difficulty) if difficulty == int(difficulty) else difficulty,
        question.explanation,
        "yes" if question.pretest else "",
        "yes" if question.retired else "",
        extras.write_attributes(replace(question, topic="", pretest=False, retired=False)),
        write_difficulties(question) if question.range else "",
    ]
    return [None if cell == "" else cell for cell in cells]
