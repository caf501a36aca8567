"""Questions in a spreadsheet, a row each."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from statistics import median_low

from ucat.errors import UcatError
from ucat.files.questions import difficulty, extras
from ucat.files.questions.harvest import Candidate, Harvest
from ucat.files.questions.html_text import readable
from ucat.files.questions.pictures import checked_picture, from_base64
from ucat.files.questions.reasons import NO_KEY, UnusableQuestion, another_kind, needs
from ucat.files.questions.sheets.columns import Columns, QuestionSheet
from ucat.files.questions.sheets.guess import best_columns
from ucat.files.questions.sheets.keys import KeyColumn, marked_option
from ucat.files.questions.sheets.option_rows import with_a_row_a_question
from ucat.files.questions.sheets.options import options_in, under_question, without_labels
from ucat.files.questions.typed.words import true_or_false
from ucat.files.tables.headers import label, row_address
from ucat.files.tables.reader import Row, Sheet
from ucat.files.tables.worksheet import NO_VALUE
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Picture
from ucat.text import one_line, shorten

NEEDS_HEADINGS = (
    "A sheet of questions is surest with a row of headings, such as: Question, Option 1, "
    "Option 2, Option 3, Option 4, Right option."
)
_TYPED_KINDS = re.compile("blank|numeri|number|short|typeanswer|^text|^fib$")
_OTHER_KINDS = re.compile(
    "checkbox|open|essay|poll|draw|match|order|^sort|survey|slide|cloud|"
    "select$|multipleresponse|multipleanswer|response$"
)
_INSTRUCTIONS = re.compile(r"text of the question|.{0,80}\(required\)", re.I | re.S)
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MADE_A_DATE = re.compile(rf"[0-9]{{1,2}}-{_MONTH}|{_MONTH}-[0-9]{{2}}")
_FULL_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SHORT_NUMBER = re.compile(r"[0-9]{1,3}(?:[-/.,][0-9]{1,3})?")
_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|ERROR!|###+)|Err:\d{3}")
_ABOUT_ERRORS = re.compile(r"excel|spreadsheet|formula|\berror", re.I)
# A question about HTML may quote a tag, so only these show that a cell is written in it.
_WRITTEN_IN_HTML = re.compile(
    r"^<(p|div|b)\b.*</\1>(?:$|&)|\w<(su[bp])>[^<]+</\2>|\S ?<br ?/?> ?\w", re.S
)
_SHOWS_PICTURE = re.compile(r"<img\s[^<>]*src=|!\[[^]\n]{0,200}\]\(", re.I)
_ABOUT_HTML = re.compile(r"\b(?:html|tags?|attribute|markdown)\b", re.I)
_OVERFLOWS = "it has more cells than headings. Put quotes round a text that holds {!r}"
_NO = {"", "no", "n", "false", "0"}
# The fields of Question that each role's column holds.
_FIELDS = {
    **{role: {role} for role in ("topic", "explanation", "pretest", "retired", "difficulty")},
    **{role: {role} for role in ("passage", "picture")},
    "attributes": {"a", "c", "guess", "omega", "scores", "steps", "scale"},
}


def read_question_sheets(sheets: list[Sheet], harvest: Harvest) -> None:
    filled = [with_a_row_a_question(sheet) for sheet in sheets if sheet.rows]
    if len(filled) == 1 and not filled[0].name.startswith("table "):
        filled = [replace(filled[0], name="")]
    tables = [QuestionSheet(sheet, best_columns(sheet)) for sheet in filled]
    if any(table.columns and not table.columns.guessed for table in tables):
        # Beside a sheet with known headings, one with no key is more likely instructions.
        tables = [
            table._replace(columns=None)
            if table.columns and table.columns.guessed and "key" not in table.columns.roles
            else table
            for table in tables
        ]
    if not tables:
        raise UcatError(f"{harvest.source}: this workbook is empty. Check that it was saved.")
    read_tables(tables, harvest)


def read_tables(tables: list[QuestionSheet], harvest: Harvest) -> None:
    harvest.tables += tables
    for sheet, columns in tables:
        if columns:
            _SheetReader(sheet, columns, harvest).read()
        else:
            where = row_address(sheet.name, sheet.rows[0].number)
            harvest.note(where, "this sheet has no question headings, and its cells show none")


class _SheetReader:
    def __init__(self, sheet: Sheet, columns: Columns, harvest: Harvest) -> None:
        self._sheet, self._columns, self._harvest = sheet, columns, harvest
        self._top = row_address(sheet.name, columns.header.number or 1)
        self._rows = [row for row in sheet.rows if _holds_question(row, columns)]
        harvest.require_room(len(self._rows))
        self._options = {row.number: self._options_of(row) for row in self._rows}
        key_cells = ((columns.cell(row, "key"), self._options[row.number]) for row in self._rows)
        self._keys = KeyColumn(key_cells, columns)

    def read(self) -> None:
        columns, harvest, sheet = self._columns, self._harvest, self._sheet
        harvest.ours = harvest.ours or columns.ours
        harvest.lacks.update(*(names for r, names in _FIELDS.items() if r not in columns.roles))
        self._note_the_layout()
        convert = self._conversion()
        width = _usual_width(self._rows, columns)
        passages = self._passage_rows()
        for done, row in enumerate(self._rows):
            harvest.progress(done / len(self._rows))
            with harvest.reading(row_address(sheet.name, row.number)) as entry:
                entry.text = columns.cell(row, "text")
                if not columns.has_options:
                    entry.text = under_question(entry.text)[0]
                if sheet.separator and len(row.cells) > width:
                    raise UnusableQuestion(_OVERFLOWS.format(sheet.separator))
                self._read_answers(row, entry)
                self._read_pictures(row, entry)
                if row.number in passages:
                    self._read_passage(passages[row.number], entry)
                if convert:
                    _read_difficulty(columns.cell(row, "difficulty"), convert, entry)
                _read_the_rest(row, columns, entry)

    def _note_the_layout(self) -> None:
        columns, note = self._columns, partial(self._harvest.note, self._top)
        if columns.guessed:
            note(f"from their cells, the columns are taken as: {columns.in_words()}")
        if self._keys.remark:
            note(self._keys.remark)
        used = columns.used()
        unused: dict[int, str] = {}
        for row in self._rows:
            for column, cell in enumerate(row.cells):
                if cell and column not in used:
                    unused.setdefault(column, cell)
        for column, cell in sorted(unused.items())[:50]:
            if unused[column] != "1" or column:  # a first column that counts the rows says nothing
                note(f"column {columns.name(column)} isn't used", cell)
        asked = {row.number for row in self._rows}
        for row in self._sheet.rows:
            worded = [cell for cell in row.cells if len(cell) > 4]
            below = row.number > columns.header.number and row.cells != columns.header.cells
            if below and worded and row.number not in asked and not columns.cell(row, "passage"):
                where = row_address(self._sheet.name, row.number)
                self._harvest.note(where, "this row holds no question", worded[0])
        for number in sorted(self._sheet.pictures.keys() - asked):
            if number == 0:
                note("its pictures can't be matched to rows, and are left out. Save it as .xlsx")
            elif number > columns.header.number:
                where = row_address(self._sheet.name, number)
                self._harvest.note(where, "a picture here lies on no question, and is left out")

    def _conversion(self) -> Callable[[float], float] | None:
        columns = self._columns
        if columns.ours:
            return float
        cells = [columns.cell(row, "difficulty") for row in self._rows]
        heading = columns.cell(columns.header, "difficulty")
        convert = difficulty.conversion(heading, cells)
        if convert is None:
            self._harvest.lacks.add("difficulty")
            why = "isn't in units, where 100 is average, so all difficulties start at 100"
            self._harvest.note(
                self._top, f"column {columns.name(columns.roles['difficulty'])} {why}"
            )
        return convert

    def _options_of(self, row: Row) -> list[str]:
        columns = self._columns
        options = [row.cell(column) for column in columns.options]
        if listed := columns.cell(row, "options"):
            options = options_in(listed)
        elif not columns.has_options:
            options = under_question(columns.cell(row, "text"))[1]
        return options if columns.ours else without_labels(options)

    def _read_answers(self, row: Row, entry: Candidate) -> None:
        columns = self._columns
        key_cell, options = columns.cell(row, "key"), self._options[row.number]
        kind = columns.cell(row, "kind")
        is_typed = _TYPED_KINDS.search(label(kind))
        if not is_typed and _OTHER_KINDS.search(label(kind)):
            raise another_kind(kind)
        wrong = [row.cell(column) for column in columns.wrong]
        if not columns.ours:
            _require_whole(entry.text, [key_cell, *options, *wrong])
        unit = columns.cell(row, "unit")
        if forms := columns.cell(row, "accepted"):
            entry.accept(forms.split("\n"), unit)
        elif is_typed:  # Quizizz keeps the accepted answers where options would be
            entry.accept_as_written("\n".join(filter(None, options)) or key_cell, unit)
        elif any(wrong) and not any(options):
            # In the sheet's order the key would always come first.
            entry.options = sorted([key_cell, *wrong], key=_natural)
            entry.key = entry.options.index(key_cell) + 1
        elif any(options):
            self._read_key(row, key_cell, list(options), entry)
        elif truth := true_or_false(key_cell):
            entry.options, entry.key = truth
        elif columns.ours and not key_cell:
            entry.make_draft("no key: it has no accepted answer")
        elif key_cell and not re.fullmatch("[A-E]", key_cell):
            entry.accept_as_written(key_cell, unit)
        else:
            raise UnusableQuestion("it has no options")

    def _read_key(self, row: Row, key_cell: str, options: list[str], entry: Candidate) -> None:
        entry.options = options
        with entry.or_draft():
            if key_cell:
                entry.key = self._keys.key(key_cell, options)
            elif "key" in self._columns.roles:
                entry.make_draft(NO_KEY)
            else:
                cells = [(row.number, column) for column in self._columns.options]
                emphasised = [cell in self._sheet.emphasised for cell in cells]
                entry.key, entry.options = marked_option(options, emphasised)

    def _read_pictures(self, row: Row, entry: Candidate) -> None:
        columns = self._columns
        placed = self._sheet.pictures.get(row.number, [])
        on_options = [each for each in placed if each.column in columns.options]
        if len(on_options) > 1:
            raise needs("a picture in an option")
        if not columns.ours:
            entry.text = _without_html(entry.text, entry.pictures)
            entry.options = [_without_html(option, None, entry.text) for option in entry.options]
        entry.pictures += self._pictures(row, "picture")

    def _pictures(self, row: Row, role: str) -> list[Picture]:
        """For the role `picture`, that is all on the row that aren't the passage's."""
        columns = self._columns
        description = columns.cell(row, f"{role}_description")
        named = columns.cell(row, role)
        if named.startswith("data:"):
            return [checked_picture(partial(from_base64, named), description)]
        of_passage = {columns.roles.get("passage_picture"), columns.roles.get("passage")}
        placed = [
            checked_picture(each.read, description or ("" if columns.ours else each.description))
            for each in self._sheet.pictures.get(row.number, [])
            if (each.column in of_passage) == (role != "picture")
        ]
        if named.casefold() not in {*_NO, "none", "-"} and not placed:
            raise needs("a picture that isn't in this file")
        return placed

    def _passage_rows(self) -> dict[int, Row]:
        """For each question with a passage, the row that holds it."""
        columns = self._columns
        rows = [row for row in self._sheet.rows if row.number > columns.header.number]
        if columns.ours:
            roles = ("passage", "passage_name")
            return {r.number: r for r in rows if any(columns.cell(r, role) for role in roles)}
        cells = [columns.cell(row, "passage") for row in rows]
        # Where it is repeated on each of its rows, an empty cell means that there is none.
        repeated = any(above and above == below for above, below in pairwise(cells))
        holders: dict[int, Row] = {}
        holder, last = None, 0
        for row, cell in zip(rows, cells, strict=True):
            if cell or repeated or row.number > last + 1:
                holder = row if cell.strip("-") else None
            elif holder and holder.number == last:
                why = "its passage goes with the rows below too, up to the next or an empty row"
                self._harvest.note(row_address(self._sheet.name, last), why)
            if holder:
                holders[row.number] = holder
            last = row.number
        return holders

    def _read_passage(self, row: Row, entry: Candidate) -> None:
        text, name = (self._columns.cell(row, role) for role in ("passage", "passage_name"))
        entry.set_passage(text, self._pictures(row, "passage_picture"), name)


def _usual_width(rows: list[Row], columns: Columns) -> int:
    """Remarks in a column with no heading are on many rows; a stray separator is on few."""
    headed = len(columns.header.cells) or max(columns.used()) + 1
    if len(rows) <= 2 and columns.header.cells:
        return headed
    return max(headed, median_low([len(row.cells) for row in rows] or [0]))


def _holds_question(row: Row, columns: Columns) -> bool:
    """Templates have instructions and numbered empty rows, and long sheets repeat the header."""
    if row.number <= columns.header.number or row.cells == columns.header.cells:
        return False
    text = columns.cell(row, "text")
    if len(columns.cell(row, "key")) > 20 and _INSTRUCTIONS.match(text):
        return False
    if text.casefold() == "total" and not any(row.cell(column) for column in columns.options):
        return False
    if text and not text.strip("-: "):
        return False  # the rule under the headings of a Markdown table
    return bool(text) or any(map(row.cell, columns.options + columns.wrong))


def _require_whole(text: str, answers: list[str]) -> None:
    """Raises UnusableQuestion if the spreadsheet has spoiled a cell."""
    if NO_VALUE in (text, *answers):
        raise UnusableQuestion(
            "a cell holds a formula with no stored value. Open the workbook and save it again"
        )
    among_numbers = any(map(_SHORT_NUMBER.fullmatch, answers[1:]))
    for cell in (text, *answers):
        if _ERROR.fullmatch(cell) and (cell is text or not _ABOUT_ERRORS.search(text)):
            raise UnusableQuestion(f"a cell shows the error {cell}")
        full = _FULL_DATE.fullmatch(cell) and (among_numbers or re.search(r"\d/\d|fraction", text))
        if full or _MADE_A_DATE.fullmatch(cell):
            raise UnusableQuestion(
                f"the spreadsheet made a date, {cell}, of an option such as 1/2. "
                "Format the cell as text and type it again"
            )


def _without_html(cell: str, pictures: list[Picture] | None, question: str = "") -> str:
    if "<" not in cell and "![" not in cell:
        return cell
    if _ABOUT_HTML.search(re.sub("<[^<>]*>", "", question or cell)):
        return cell
    if _SHOWS_PICTURE.search(cell) or _WRITTEN_IN_HTML.search(cell):
        return readable(cell, "markdown", pictures=pictures)
    return cell


def _natural(option: str) -> tuple[float, str]:
    return difficulty.number_in(option) or 0, option.casefold()


def _read_difficulty(cell: str, convert: Callable[[float], float], entry: Candidate) -> None:
    if not cell:
        return
    number = difficulty.number_in(cell)
    units = difficulty.of_word(cell) if number is None else convert(number)
    if units and MIN_DIFFICULTY <= units <= MAX_DIFFICULTY:
        entry.fields["difficulty"] = units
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
