"""One sheet of results while it is read, and what comes of it."""

from dataclasses import dataclass, field

from ucat.files.paper.cells import CellReading, PaperAnswer
from ucat.files.paper.columns import SheetLayout
from ucat.files.paper.meaning import Holds
from ucat.files.paper.totals import points_in
from ucat.files.questions.harvest import Remark
from ucat.files.tables.names import full_name
from ucat.files.tables.reader import Row
from ucat.records import Question
from ucat.text import MAX_NAME, one_line, shorten

Readings = dict[int, dict[str, CellReading]]  # for each column, what each different cell in it says


@dataclass(frozen=True, kw_only=True)
class Paper:
    """One student's row."""

    where: str
    name: str
    ids: tuple[str, ...]  # a tool may give its own beside the school's
    email: str
    class_name: str
    time: str
    answers: list[tuple[Question, PaperAnswer]]

    @property
    def who(self) -> str:
        """Empty if nothing says."""
        return self.name or next(iter(self.ids), self.email)


@dataclass
class PaperResults:
    papers: list[Paper] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)


class OpenSheet:
    """`questions`, `points`, `keys` and `worth` are by the column of a question's answers."""

    def __init__(self, layout: SheetLayout, name: str) -> None:
        self.layout, self.grid = layout, layout.grid
        self.name = name  # of its file too, for messages
        answers = layout.by_question(Holds.ANSWER)
        self.questions = {column: q for column, q in answers.items() if not q.is_draft}
        self.points = self._beside(Holds.POINTS)
        self.keys = self._beside(Holds.KEY)
        self.worth = {column: self._worth_of(column) for column in self.questions}
        self.columns = {holds: layout.columns(holds) for holds in Holds}
        self.results = PaperResults(skipped=list(layout.grid.skipped))

    def _beside(self, holds: Holds) -> dict[int, int]:
        """For each column of answers that has one, its column of points or of keys."""
        found = {q.id: column for column, q in self.layout.by_question(holds).items()}
        return {column: found[q.id] for column, q in self.questions.items() if q.id in found}

    def _worth_of(self, column: int) -> float:
        """What the sheet gives for a right answer."""
        uses, top = self.layout.uses, self.questions[column].top_score
        if column not in self.points:
            return uses[column].out_of or top
        points = self.points[column]
        given = (points_in(cell) or 0 for cell in {row.cell(points) for row in self.grid.rows})
        return uses[points].out_of or max(given, default=0) or top

    def first(self, row: Row, holds: Holds) -> str:
        filled = (cell for column in self.columns[holds] if (cell := row.cell(column)))
        return one_line(next(filled, ""))[:MAX_NAME]

    def name_in(self, row: Row) -> str:
        first, last = self.first(row, Holds.FIRST_NAME), self.first(row, Holds.LAST_NAME)
        return full_name(name=self.first(row, Holds.NAME), first=first, last=last)[:MAX_NAME]

    def line(self, row: Row, column: int) -> int:
        return self.grid.turned[column] if self.grid.turned else row.number

    def note(self, why: str, row: Row | None = None, text: str = "") -> None:
        if row:
            remark = Remark(self.grid.where(row), why, self.name_in(row) or shorten(text))
        else:
            remark = Remark(f"sheet '{self.grid.sheet}'" if self.grid.sheet else "the sheet", why)
        self.results.notes.append(remark)

    def skip(self, row: Row, why: str) -> None:
        who = self.name_in(row) or shorten(" ".join(row.cells[:3]))
        self.results.skipped.append(Remark(self.grid.where(row), why, who))


def readings_of(row: Row, readings: Readings) -> dict[int, CellReading]:
    return {column: said[row.cell(column)] for column, said in readings.items()}
