"""Which column of a sheet of questions holds what."""

import re
from dataclasses import dataclass, field

from ucat.files.tables.headers import label
from ucat.files.tables.reader import Row, Sheet

# For each role, its headings: the surest first.
_HEADINGS = {
    "text": "questiontext question stem questionstem itemtext prompt questions text item",
    "key": "rightoption correctoption correctchoice correctletter answernumber key answerkey "
    "correctanswer correctanswers rightanswer correct answer solution ans",
    "identifier": "identifier id questionid itemid question# questionnumber questionno # no number",
    "topic": "topic category subject strand unit chapter section theme",
    "difficulty": "difficulty difficultylevel itemdifficulty level",
    "explanation": "explanation answerexplanation feedback generalfeedback rationale",
    "kind": "questiontype type",
    "picture": "imagelink image imageurl picture",
    "time": "timelimit timeinseconds time",
    "pretest": "pretest",
    "retired": "retired",
    "calibration": "calibration",
    "attributes": "attributes",
}
_BY_POSITION = {"rightoption", "correctoption", "correctchoice", "correctletter", "answernumber"}
_OPTION = re.compile(
    r"(?:(?:answer)?(?:option|choice)|answer|alternative|response|opt|ans)?#?([a-z]|[0-9]{1,2})"
)
_WRONG = re.compile(r"(?:incorrect|wrong|distract[oe]r)(?:answer|option|choice)?[a-i0-9]?")
_TITLE_ROWS = 50


@dataclass
class Columns:
    """Indexes of columns. A role is one of the names in `_HEADINGS`."""

    header: Row
    roles: dict[str, int] = field(default_factory=dict)
    options: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)  # if so, the key's column holds the right one

    def cell(self, row: Row, role: str) -> str:
        return row.cell(self.roles.get(role))

    def heading(self, role: str) -> str:
        return label(self.cell(self.header, role))

    @property
    def ours(self) -> bool:
        """Whether ucat exported this sheet."""
        return (self.heading("identifier"), self.heading("key")) == ("identifier", "rightoption")

    @property
    def keyed_by_position(self) -> bool:
        """Kahoot, Blooket and Quizizz, known by their time limits, all number the key."""
        return self.heading("key") in _BY_POSITION or "time" in self.roles


def find_columns(sheet: Sheet) -> Columns | None:
    """From the first row that heads a question's column and a key's or two options'."""
    for row in sheet.rows[:_TITLE_ROWS]:
        columns = _columns(row)
        if "text" in columns.roles and ("key" in columns.roles or len(columns.options) > 1):
            return columns
    return None


def _columns(row: Row) -> Columns:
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
