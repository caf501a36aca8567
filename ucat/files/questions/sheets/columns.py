"""Which column of a sheet of questions holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ucat.errors import UsageError
from ucat.files.tables.headers import column_letters, label
from ucat.files.tables.reader import Row, Sheet
from ucat.text import shorten

# For each role, its headings: the surest first.
_HEADINGS = {
    "text": "questiontext question stem questionstem itemtext prompt questions text item",
    "key": "rightoption correctoption correctchoice correctletter answernumber key answerkey "
    "correctanswer correctanswers rightanswer correctindex answerindex correctanswerindex correct "
    "answer solution ans",
    "options": "options choices answeroptions answerchoices alternatives answers",
    "accepted": "acceptedanswers",
    "unit": "answerunit",
    "passage": "passage readingpassage passagetext readingtext stimulus context",
    "passage_name": "passagename",
    "passage_picture": "passagepicture",
    "passage_picture_description": "passagepicturedescription",
    "picture_description": "picturedescription imagedescription alttext",
    "identifier": "identifier id questionid itemid question# questionnumber questionno # no number",
    "topic": "topic category subject strand unit chapter section theme",
    "difficulty": "difficulty difficultylevel itemdifficulty level",
    "explanation": "explanation answerexplanation feedback generalfeedback rationale",
    "kind": "questiontype type",
    "picture": "imagelink image imageurl picture diagram figure",
    "time": "timelimit timeinseconds time",
    "pretest": "pretest",
    "retired": "retired",
    "calibration": "calibration",
    "attributes": "attributes",
}
_BY_POSITION = {"rightoption", "correctoption", "correctchoice", "correctletter", "answernumber"}
_OPTION = re.compile(
    r"(?:(?:answer)?(?:option|choice)|answer|alternative|response|opt|ans)?#?([a-r]|[0-9]{1,2})"
)
_WRONG = re.compile(r"(?:incorrect|wrong|distract[oe]r)(?:answer|option|choice)?[a-i0-9]?")
_TITLE_ROWS = 50
# What a teacher can say that a column holds: its name for scripts, and its role.
HOLDS = {"question": "text", "option": "option", "key": "key", "options": "options"}
HOLDS |= {"wrong": "wrong", "topic": "topic", "difficulty": "difficulty"}
HOLDS |= {"explanation": "explanation", "passage": "passage", "number": "identifier", "skip": ""}


@dataclass
class Columns:
    """Indexes of columns. A role is one of the names in `_HEADINGS`."""

    header: Row
    roles: dict[str, int] = field(default_factory=dict)
    options: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)  # if so, the key's column holds the right one
    guessed: bool = False  # from the cells, at least in part

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self.roles.get(role))

    def heading(self, role: str) -> str:
        return label(self.cell(self.header, role))

    def name(self, column: int) -> str:
        heading = shorten(self.header.cell(column))
        return f"'{heading}'" if heading else column_letters(column)

    def used(self) -> set[int]:
        """Time limits only show which tool wrote the sheet."""
        read = (column for role, column in self.roles.items() if role != "time")
        return {*read, *self.options, *self.wrong}

    def holds(self, column: int) -> str:
        """One of HOLDS, or the role of a rarer column."""
        if column in self.options or column in self.wrong:
            return "option" if column in self.options else "wrong"
        role = next((role for role, at in self.roles.items() if at == column), "")
        return next((name for name in HOLDS if HOLDS[name] == role), role)

    def in_words(self) -> str:
        """As `--columns` takes them."""
        return ",".join(map(self.holds, range(max(self.used()) + 1)))

    @property
    def has_options(self) -> bool:
        return bool(self.options or self.wrong) or "options" in self.roles

    @cached_property
    def ours(self) -> bool:
        """Whether ucat exported this sheet."""
        return (self.heading("identifier"), self.heading("key")) == ("identifier", "rightoption")

    @property
    def keyed_by_position(self) -> bool:
        """Kahoot, Blooket and Quizizz, known by their time limits, all number the key."""
        return self.heading("key") in _BY_POSITION or "time" in self.roles


class QuestionSheet(NamedTuple):
    sheet: Sheet
    columns: Columns | None  # None if it isn't known to hold questions


def told_columns(header: Row, holds: Sequence[str]) -> Columns:
    """As the teacher says, from the first column on. Raises UsageError."""
    columns = Columns(header)
    for column, name in enumerate(holds):
        role = HOLDS.get(name, name)
        if role in ("option", "wrong"):
            (columns.options if role == "option" else columns.wrong).append(column)
        elif role in columns.roles:
            raise UsageError(f"Only one column can hold the {name}.")
        elif role in _HEADINGS:
            columns.roles[role] = column
        elif role:
            raise UsageError(f"No column holds '{shorten(name)}'. Use: {', '.join(HOLDS)}.")
    if "text" not in columns.roles:
        raise UsageError("One column must hold the question.")
    return columns


def find_columns(sheet: Sheet) -> Columns | None:
    """From the first row that heads a question's column and a key's or options'."""
    for row in sheet.rows[:_TITLE_ROWS]:
        columns = columns_of(row)
        answered = columns.roles.keys() & {"key", "options"} or len(columns.options) > 1
        if "text" in columns.roles and answered:
            return columns
    return None


def columns_of(row: Row) -> Columns:
    labels = [label(cell) for cell in row.cells[:200]]
    columns = Columns(row, wrong=[n for n, name in enumerate(labels) if _WRONG.fullmatch(name)])
    for role, headings in _HEADINGS.items():
        if name := next((name for name in headings.split() if name in labels), ""):
            columns.roles[role] = labels.index(name)
    columns.options = _numbered_options(labels)
    if not columns.options:
        alike = [n for n, name in enumerate(labels) if name in ("option", "choice", "answer")]
        if len(alike) > 1:
            columns.options = alike
            if columns.roles.get("key") in alike:
                del columns.roles["key"]
    if "options" in columns.roles and (columns.options or columns.wrong):
        listed = columns.roles.pop("options")  # so "Answers" heads the keys, if anything
        if labels[listed] == "answers":
            columns.roles.setdefault("key", listed)
    elif columns.heading("options") == "answers" and "key" not in columns.roles:
        columns.roles["key"] = columns.roles.pop("options")
    return columns


def _numbered_options(labels: list[str]) -> list[int]:
    """The columns with headings such as "Option 2" or "B", in the order of those."""
    numbers = {
        column: found[1] for column, name in enumerate(labels) if (found := _OPTION.fullmatch(name))
    }
    # Beside "Option 1", a bare "a" or "b" is something else, such as a model's parameter.
    worded = [column for column, number in numbers.items() if number != labels[column]]
    bare = [column for column, number in numbers.items() if number < "k"]
    return sorted(worded or bare, key=lambda column: numbers[column].zfill(2))
