"""What a sheet's columns hold, while the teacher corrects it."""

from ucat.files.questions.sheets.columns import QuestionSheet, told_columns
from ucat.files.tables.reader import Row

MEANINGS = {
    "question": "The question",
    "option": "An option",
    "key": "The right answer",
    "options": "All the options",
    "wrong": "An answer that is wrong",
    "topic": "The topic",
    "difficulty": "The difficulty",
    "explanation": "The explanation",
    "passage": "A passage",
    "number": "The question's number",
    "skip": "Nothing to import",
}
_MAY_REPEAT = {"option", "wrong", "skip"}
_MAX_COLUMNS = 200
_SAMPLE = 50  # rows


class ColumnChoice:
    def __init__(self, table: QuestionSheet) -> None:
        self._sheet, known = table
        self._header = known.header if known else Row(0, [])
        width = min(max(len(row.cells) for row in self._sheet.rows), _MAX_COLUMNS)
        self.holds = [known.holds(column) if known else "skip" for column in range(width)]

    def meaning(self, column: int) -> str:
        name = self.holds[column]
        return MEANINGS.get(name, name.replace("_", " ").capitalize())

    def heading(self, column: int) -> str:
        return self._header.cell(column)

    def cells(self, column: int) -> str:
        return " · ".join(row.cell(column) for row in self._below()[:3])

    def _below(self) -> list[Row]:
        return [row for row in self._sheet.rows[:_SAMPLE] if row.number > self._header.number]

    def say(self, column: int, name: str) -> None:
        """A column that held the same gives it up."""
        if name not in _MAY_REPEAT:
            self.holds = ["skip" if held == name else held for held in self.holds]
        self.holds[column] = name

    def switch_headings(self) -> None:
        """The row of headings becomes a question, or the first question becomes the headings."""
        if self._header.cells:
            self._header = Row(self._header.number - 1, [])
        else:
            self._header = next(iter(self._below()), self._header)

    def table(self) -> QuestionSheet:
        """Raises UsageError if no column holds the question."""
        return QuestionSheet(self._sheet, told_columns(self._header, self.holds))
