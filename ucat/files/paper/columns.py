"""Finding, in a sheet of paper results, the header, the names and each question's column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ucat.files.bank.lines import read_id
from ucat.files.tables.headers import column_letters, label
from ucat.files.tables.reader import MAX_CELLS, Row, Sheet
from ucat.records import Bank, Question, QuestionId
from ucat.text import count, name_key, one_line, shorten

_PERSON = "(?:student|pupil|person|candidate|learner|testtaker|participant|respondent|examinee)s?"
_NAME = re.compile(rf"{_PERSON}(?:name)?|(?:full)?names?")
_FIRST = re.compile(rf"(?:{_PERSON})?(?:firstname|first|forename|givenname)")
_LAST = re.compile(rf"(?:{_PERSON})?(?:lastname|last|surname|familyname)")
_CODE = re.compile(
    rf"(?:{_PERSON}|roll)?(?:id|number|no|code|#)|idnumber|username|email(?:address)?"
)
_TOTAL = "(?:total|raw|scores?|sum|percent(?:age)?|grade|marks?|points|result|correct|right|%)"
_OTHER = re.compile(
    rf"(?:final|test|num|number|#|earned|possible)?{_TOTAL}{{1,3}}(?:(?:outof)?[0-9]{{1,3}})?|"
    r"rank|class|group|form|section|date|time(?:stamp)?|gender|sex|age|year|comments?|notes?"
)
_NUMBERED = re.compile(
    r"(?:question|item|no|[qi#])?[ ._#-]*([0-9]{1,15}(?:[.,][0-9]{1,6})?)[.):]?(?:$| )", re.I
)
_PREFIXED = re.compile(r"([^\W\d]{1,20}?)([0-9]{1,15})")
_ANSWER = re.compile(r"\(?[0-9A-Ia-iTt][.)]?0?|[-.✓✔✗✘]|NA|TRUE|FALSE")
_TITLE_ROWS = 30
_IN_ORDER = "its headings aren't the bank's identifiers, so its columns are the questions in order"

_Named = dict[int, QuestionId]  # the question that each column's heading names


class Misfit(Exception):
    """The sheet doesn't fit the bank."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row
        self.message = message


@dataclass(frozen=True)
class SheetLayout:
    rows: list[Row]  # those under the header
    names: list[int]  # the columns that make up a name
    questions: dict[int, Question]  # by column, from the left
    notes: list[str]

    def name(self, row: Row) -> str:
        return one_line(" ".join(map(row.cell, self.names)))


def find_answer_columns(sheet: Sheet, bank: Bank) -> SheetLayout:
    # Of two questions with one text, the one that is still asked.
    texts = {name_key(q.text): q.id for q in sorted(bank.questions, key=lambda q: not q.retired)}
    header, rows = _split(sheet.rows, texts)
    if not rows:
        raise Misfit(header.number, "there are no students here. Give each a row, under this one.")
    width = max(len(row.cells) for row in [header, *rows])
    if width * len(rows) > MAX_CELLS:
        raise Misfit(header.number, f"over the limit of {MAX_CELLS:,} cells. Split the sheet.")
    labels = [label(header.cell(column)) for column in range(width)]
    # The columns that might hold answers.
    open_columns = [column for column, heading in enumerate(labels) if not _is_known(heading)]
    named = _identifiers(header, texts) or _numbered_alike(labels, open_columns, bank)
    if named and all(identifier in bank.position for identifier in named.values()):
        questions, notes = _by_identifier(named, header, bank), []
    else:
        headed = (column for column in open_columns if labels[column] or not header.cells)
        columns = list(named) or [column for column in headed if _holds_answers(column, rows)]
        questions, notes = _by_position(columns, named, header, bank), [_IN_ORDER]
    others = [column for column in open_columns if column not in questions]
    names = _name_columns(labels)
    if not names:
        # The name stands left of the answers. With no header, it may be a first and a last name.
        first = min(questions)
        before = [column for column in others if column < first]
        names = before[:1] if header.cells else before[:2]
    notes += (
        f"{_column(header, column)}, names no question and is ignored"
        for column in others
        if column not in names and labels[column]
    )
    rows = [row for row in rows if row.cells != header.cells]  # long sheets repeat the header
    return SheetLayout(rows=rows, names=names, questions=questions, notes=notes)


def _split(rows: list[Row], texts: dict[str, QuestionId]) -> tuple[Row, list[Row]]:
    """The header and the rows under it. The header is empty if the sheet has none."""
    filled = [sum(map(bool, row.cells)) for row in rows[:_TITLE_ROWS]]
    # Titles fill few cells.
    least = min(max(max(filled) / 2, 3), max(filled))
    wide = [index for index, size in enumerate(filled) if size >= least]
    for index in wide:
        if _is_header(rows[index], texts):
            return rows[index], rows[index + 1 :]
        if _is_student(rows[index]):
            break
    top = wide[0]
    if _is_student(rows[top]):
        above = [n for n in range(top) if filled[n] > 1 and _is_header(rows[n], texts)]
        if not above:
            return Row(rows[top].number, []), rows[top:]
        top = above[-1]
    return rows[top], rows[top + 1 :]


def _is_header(row: Row, texts: dict[str, QuestionId]) -> bool:
    named = _identifiers(row, texts)
    numbers = list(named.values())
    counted = len(numbers) > 2 and numbers == sorted(set(numbers))
    spelt = sum(not _ANSWER.fullmatch(row.cells[column]) for column in named) > 1
    return counted or spelt or any(_is_personal(label(cell)) for cell in row.cells)


def _is_student(row: Row) -> bool:
    cells = [cell for cell in row.cells[1:] if cell]
    # With nothing in the corner, different numbers head the columns.
    return bool(cells and (row.cells[0] or len(set(cells)) < len(cells))) and _look_like_answers(
        cells
    )


def _holds_answers(column: int, rows: list[Row]) -> bool:
    return _look_like_answers([cell for row in rows[:200] if (cell := row.cell(column))])


def _look_like_answers(cells: list[str]) -> bool:
    """At least half of them."""
    return 2 * sum(bool(_ANSWER.fullmatch(cell)) for cell in cells) >= len(cells)


def _is_known(heading: str) -> bool:
    """As that of a name, a total, a date or the like."""
    return _is_personal(heading) or bool(_OTHER.fullmatch(heading))


def _is_personal(heading: str) -> bool:
    return any(pattern.fullmatch(heading) for pattern in (_NAME, _FIRST, _LAST, _CODE))


def _name_columns(labels: list[str]) -> list[int]:
    whole, first, last, code = (
        [column for column, heading in enumerate(labels) if pattern.fullmatch(heading)]
        for pattern in (_NAME, _FIRST, _LAST, _CODE)
    )
    whole.sort(key=lambda column: "name" not in labels[column])
    if last:
        return (first or whole)[:1] + last[:1]
    return (whole or first or code)[:1]


def _identifiers(header: Row, texts: dict[str, QuestionId]) -> _Named:
    """For headings such as `7`, `Q7` or the question's own text."""
    named: _Named = {}
    for column, cell in enumerate(header.cells):
        if not cell.isdigit() and name_key(cell) in texts:
            named[column] = texts[name_key(cell)]
        elif number := _NUMBERED.match(one_line(cell)):
            named[column] = read_id(number[1].replace(",", "."))
    return named


def _numbered_alike(labels: list[str], columns: list[int], bank: Bank) -> _Named:
    """For headings such as `Frage 7`, with one word throughout, if the bank has them all."""
    found = {column: each for column in columns if (each := _PREFIXED.fullmatch(labels[column]))}
    if len(found) < max(len(columns) / 2, 2) or len({each[1] for each in found.values()}) > 1:
        return {}
    named: _Named = {column: int(each[2]) for column, each in found.items()}
    return named if bank.position.keys() >= set(named.values()) else {}


def _by_identifier(named: _Named, header: Row, bank: Bank) -> dict[int, Question]:
    columns: dict[QuestionId, int] = {}
    for column, identifier in named.items():
        if (other := columns.setdefault(identifier, column)) != column:
            both = f"columns {column_letters(other)} and {column_letters(column)}"
            raise Misfit(header.number, f"{both} both name question {identifier}. Keep one.")
    return {column: bank[identifier] for column, identifier in named.items()}


def _by_position(
    columns: Sequence[int], named: _Named, header: Row, bank: Bank
) -> dict[int, Question]:
    strangers = [column for column, identifier in named.items() if identifier not in bank.position]
    asked = [question for question in bank.questions if not question.retired]
    # Among real identifiers, a stranger is a slip.
    if len(strangers) == len(named) or list(named.values()) == list(range(1, len(named) + 1)):
        for questions in (asked, bank.questions):
            if columns and len(questions) == len(columns):
                return dict(zip(columns, questions, strict=True))
    advice = "Head each column with its question's identifier, as in 7 or Q7"
    if 0 < len(strangers) < len(named):
        column = _column(header, strangers[0])
        raise Misfit(header.number, f"{column}, names no question here. {advice}, or remove it.")
    raise Misfit(
        header.number,
        f"the sheet has {count(len(columns), 'column')} of answers, "
        f"and the bank {count(len(asked), 'question')}. {advice}.",
    )


def _column(header: Row, column: int) -> str:
    return f"column {column_letters(column)}, '{shorten(header.cell(column))}'"
