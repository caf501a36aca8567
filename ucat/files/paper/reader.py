"""Results from paper and from other tools: laid out first, for the teacher to see, then read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ucat.errors import UcatError
from ucat.files.paper import cells
from ucat.files.paper.answers import guess_meaning, read_cells, settle_blanks
from ucat.files.paper.checks import (
    check_key_row,
    check_keys,
    check_points,
    check_totals,
)
from ucat.files.paper.columns import SheetLayout, lay_out
from ucat.files.paper.grid import Misfit
from ucat.files.paper.headings import QuestionTexts
from ucat.files.paper.meaning import Blank, CellMeaning, Holds, Students
from ucat.files.paper.people import known_heading
from ucat.files.paper.shapes import grid_of
from ucat.files.paper.sheet import OpenSheet, Paper, PaperResults, Readings, readings_of
from ucat.files.questions.harvest import Remark
from ucat.files.tables.headers import column_letters, label, row_address
from ucat.files.tables.reader import Row, read_sheets
from ucat.records import Bank
from ucat.text import MAX_NAME, one_line, shorten

_KEY_ROW = re.compile(
    r"(?:answer)?key|(?:correct|right)?answers?|correct|(?:correct|right)option|solutions?"
)
_SUMMARY_ROW = re.compile(
    r"(?:class|grand|overall|group)?(?:totals?|sum|average|mean|median)(?:score)?|maximum|"
    r"max(?:score|points|marks?)|(?:percent|%|number|#)(?:correct|right)?|difficulty|"
    r"pointspossible|outof|topic"
)


@dataclass(kw_only=True)
class ResultsFile:
    """A file's sheets, and what is guessed or told of them. The teacher may change any of it."""

    path: Path
    layouts: list[SheetLayout]
    unfit: list[tuple[str, Misfit]]  # sheets that have no students, by name
    meaning: CellMeaning | None = None
    blank: Blank | None = None

    @classmethod
    def open(cls, path: Path, bank: Bank, students: Students | None = None) -> "ResultsFile":
        sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
        if not sheets:
            raise UcatError(f"{path}: this file is empty. Check that it was saved.")
        file, texts = cls(path=path, layouts=[], unfit=[]), QuestionTexts(bank)
        for sheet in sheets:
            name = sheet.name if len(sheets) > 1 else ""
            try:
                grid = grid_of(sheet.rows, name, bank, texts, students)
                file.layouts.append(lay_out(grid, bank, texts))
            except Misfit as misfit:
                file.unfit.append((name, misfit))
        return file

    @property
    def wanted(self) -> list[SheetLayout]:
        """Beside its sheet of every answer, Kahoot has many that sum the same answers up."""
        raw = [layout for layout in self.layouts if layout.grid.regrouped and not layout.misfit]
        return raw or self.layouts

    def read(self) -> PaperResults:
        """Every sheet that fits the bank, since a workbook may have one for each class.

        Raises UnclearMarks or UnclearBlanks until `meaning` or `blank` says.
        """
        results, misfits = PaperResults(), list(self.unfit)
        wanted = self.wanted
        for layout in wanted:
            try:
                opened = OpenSheet(layout, self.named(layout.grid.sheet))
                sheet = _read_sheet(opened, self.meaning, self.blank)
            except Misfit as misfit:
                misfits.append((layout.grid.sheet, misfit))
            else:
                results.papers += sheet.papers
                results.skipped += sheet.skipped
                results.notes += sheet.notes
        if len(misfits) == len(self.unfit) + len(wanted):
            raise UcatError("\n".join(f"{self.named(s)}:{m.row}: {m.message}" for s, m in misfits))
        if spare := [each.grid.sheet for each in self.layouts if each not in wanted]:
            spare += (name for name, _ in self.unfit)
            del misfits[: len(self.unfit)]
            why = f"these sheets aren't used: {', '.join(map(shorten, spare))}"
            results.notes.append(Remark("the file", why))
        results.skipped += (
            Remark(row_address(name, each.row), f"the whole sheet: {each.message}")
            for name, each in misfits
        )
        return results

    def named(self, sheet: str) -> str:
        return f"{self.path} ({sheet})" if sheet else str(self.path)


def _read_sheet(sheet: OpenSheet, meaning: CellMeaning | None, blank: Blank | None) -> PaperResults:
    """Raises Misfit."""
    _check_columns(sheet)
    rows = _student_rows(sheet)
    meaning = meaning or guess_meaning(sheet, rows)
    rows = check_keys(sheet, rows)
    readings = read_cells(sheet, rows, meaning)
    if meaning is CellMeaning.SCORES:
        sheet.note("its numbers are read as scores, not as the options chosen")
    sat = []
    for row in rows:
        if any(each.answer for each in readings_of(row, readings).values()):
            sat.append(row)
        else:
            sheet.skip(row, "it has no answers")
    check_totals(sheet, sat, readings)
    check_points(sheet, sat, readings)
    settle_blanks(sheet, sat, readings, blank)
    sheet.results.papers = [_paper(sheet, row, readings, blank) for row in sat]
    return sheet.results


def _check_columns(sheet: OpenSheet) -> None:
    layout, grid = sheet.layout, sheet.grid
    if layout.misfit:
        raise layout.misfit
    if not sheet.questions:
        raise Misfit(grid.header.number, "no column holds answers to a question with a key.")
    first: dict[object, int] = {}
    for column, question in sheet.questions.items():
        if (other := first.setdefault(question.id, column)) != column:
            both = f"columns {column_letters(other)} and {column_letters(column)}"
            why = f"{both} both name question {question.id}. Keep one."
            raise Misfit(grid.header.number, why)
    for note in (*grid.notes, *layout.notes):
        sheet.note(note)
    for column, question in layout.by_question(Holds.ANSWER).items():
        if column not in sheet.questions:
            sheet.note(f"question {question.id} has no key yet, so its answers aren't used")
    spare = sorted([*sheet.columns[Holds.NOTHING], *sheet.columns[Holds.TIME]])
    if unused := [c for c in spare if any(row.cell(c) for row in grid.rows)]:
        sheet.note(f"these columns aren't used: {', '.join(map(grid.column_name, unused))}")


def _student_rows(sheet: OpenSheet) -> list[Row]:
    """Without rows of totals, or the row of keys, which is checked on the way."""
    students = []
    first_answer = min(sheet.questions)
    for row in sheet.grid.rows:
        labels = [label(cell) for cell in row.cells[:first_answer] if cell]
        named = [label(name)] if (name := sheet.name_in(row)) else labels
        if named and all(map(_KEY_ROW.fullmatch, named)):
            check_key_row(sheet, row)
        elif (labels and _SUMMARY_ROW.fullmatch(labels[0])) or _is_averages(sheet, row):
            sheet.note("it isn't a student's, and isn't used", row, row.cell(0))
        else:
            students.append(row)
    is_remark = cache(lambda column, cell: cells.is_remark(cell, sheet.questions[column]))
    remarks = {row.number for row in students if _is_remarks(sheet, row, is_remark)}
    if 2 * len(remarks) > len(students):
        return students  # the sheet is another test's, as its cells' faults will show
    for row in students:
        if row.number in remarks:
            sheet.skip(row, "it holds remarks, not a student's answers")
    return [row for row in students if row.number not in remarks]


def _is_remarks(sheet: OpenSheet, row: Row, is_remark: Callable[[int, str], bool]) -> bool:
    """Topics, comments or "off sick", where a student's answers would be."""
    heading = known_heading(row.cell(0))
    if sheet.grid.turned and heading and heading.holds is Holds.NOTHING:
        return True
    filled = [c for c, question in sheet.questions.items() if row.cell(c) and question.options]
    unmarked = (c for c in filled if c not in sheet.points)  # a tool's own mark stands
    return 2 * sum(is_remark(c, row.cell(c)) for c in unmarked) > len(filled)


def _is_averages(sheet: OpenSheet, row: Row) -> bool:
    """Moodle's last row, in any language: it has a label, but no time, and no address."""
    about = [*sheet.columns[Holds.TIME], *sheet.columns[Holds.EMAIL]]
    marked = all(sheet.layout.uses[column].out_of for column in sheet.questions)
    return marked and bool(about) and row is sheet.grid.rows[-1] and not any(map(row.cell, about))


def _paper(sheet: OpenSheet, row: Row, readings: Readings, blank: Blank | None) -> Paper:
    answers = []
    for column, reading in readings_of(row, readings).items():
        question = sheet.questions[column]
        if reading.answer:
            answers.append((question, reading.answer))
        elif reading.blank and blank is Blank.WRONG:
            answers.append((question, cells.WRONG))
        if reading.note:
            cell = shorten(row.cell(column))
            sheet.note(f"question {question.id} has '{cell}': {reading.note}", row)
    ids = (one_line(row.cell(column))[:MAX_NAME] for column in sheet.columns[Holds.ID])
    email = sheet.first(row, Holds.EMAIL)
    return Paper(
        where=sheet.grid.where(row),
        name=sheet.name_in(row),
        ids=tuple(filter(None, ids)),
        email=email if "@" in email else "",
        class_name=sheet.first(row, Holds.CLASS),
        time=sheet.first(row, Holds.TIME),
        answers=answers,
    )
