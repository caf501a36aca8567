"""Paper results: a row a student, and a column a question."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files.paper.cells import (
    PaperAnswer,
    UnclearMarks,
    is_spelt_out,
    kind_of,
    read_mark,
)
from ucat.files.paper.columns import AnswerColumns, Misfit, lay_out
from ucat.files.paper.meaning import CellMeaning
from ucat.files.questions.harvest import Remark
from ucat.files.questions.sheet_keys import option_at, option_reading
from ucat.files.tables.headers import column_letters, label, place
from ucat.files.tables.reader import Row, read_sheets
from ucat.records import Bank, Question
from ucat.text import MAX_NAME, count, shorten

_KEY_ROW = re.compile(
    r"(?:answer)?key|(?:correct|right)?answers?|correct|(?:correct|right)option|solutions?"
)
_SUMMARY_ROW = re.compile(
    r"(?:class|grand)?(?:totals?|sum|average|mean|median)(?:score)?|maximum|max(?:score|points|marks?)|"
    r"(?:percent|%|number|#)(?:correct|right)?|difficulty|pointspossible|outof|topic"
)
_MOST_FAULTS = 50


@dataclass(frozen=True)
class Paper:
    where: str
    name: str
    marks: list[tuple[Question, PaperAnswer]]


@dataclass
class Results:
    papers: list[Paper] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)


def read_results(path: Path, bank: Bank, kind: CellMeaning | None = None) -> Results:
    """Every sheet that fits the bank, since a workbook may have one for each class."""
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    if not sheets:
        raise UcatError(f"{path}: this file is empty. Check that it was saved.")
    results, misfits = Results(), []
    for sheet in sheets:
        name = sheet.name if len(sheets) > 1 else ""
        try:
            _SheetReader(path, name, lay_out(sheet, bank), results).read(kind)
        except Misfit as misfit:
            row, message = misfit.args
            misfits.append((_file(path, name), Fault(row, message)))
            results.skipped.append(Remark(place(name, row), f"the whole sheet: {message}"))
    if len(misfits) == len(sheets):
        raise UcatError("\n".join(str(FaultyFile(file, [fault])) for file, fault in misfits))
    return results


def _file(path: Path, sheet: str) -> str:
    return f"{path} ({sheet})" if sheet else str(path)


class _SheetReader:
    def __init__(self, path: Path, sheet: str, layout: AnswerColumns, results: Results) -> None:
        self._file, self._sheet = _file(path, sheet), sheet
        self._layout, self._results = layout, results

    def read(self, kind: CellMeaning | None) -> None:
        layout, students, first = self._layout, [], min(self._layout.questions)
        for row in layout.rows:
            labels = [label(cell) for cell in row.cells[:first] if cell]
            if labels and all(map(_KEY_ROW.fullmatch, labels)):
                self._check_key(row)
            elif not (labels and _SUMMARY_ROW.fullmatch(labels[0])):
                students.append(row)
        meanings = self._meanings(students, kind)
        whole = f"sheet '{self._sheet}'" if self._sheet else "the sheet"
        self._results.notes += (Remark(whole, note) for note in layout.notes)
        for row in students:
            where, name = place(self._sheet, row.number), layout.name(row)[:MAX_NAME]
            cells = (
                (q, meanings[column][row.cell(column)]) for column, q in layout.questions.items()
            )
            marks = [(question, mark) for question, mark in cells if mark]
            if marks:
                self._results.papers.append(Paper(where, name, marks))
            elif name:
                self._results.skipped.append(Remark(where, "it has no answers", name))

    def _check_key(self, row: Row) -> None:
        """A key that is mostly another's shows a misplaced column."""
        keys = [
            (question, option_at(cell) or option_reading(cell, question.options), cell)
            for column, question in self._layout.questions.items()
            if (cell := row.cell(column))
        ]
        if all(cell == "1" for _, _, cell in keys):
            return  # the scores of a perfect paper
        wrong = [
            (q, cell) for q, key, cell in keys if key != q.key and cell != q.options[q.key - 1]
        ]
        if len(wrong) > max(len(keys) / 2, 1):
            raise Misfit(
                row.number,
                f"this key differs from the bank's for {count(len(wrong), 'question')}. Check that "
                "the columns, and each question's options, are in the bank's order.",
            )
        for question, cell in wrong:
            why = (
                f"its key to question {question.id} is {shorten(cell)}. The bank's counts: option "
            )
            why += str(question.key)
            self._results.notes.append(Remark(place(self._sheet, row.number), why))

    def _meanings(
        self, rows: list[Row], kind: CellMeaning | None
    ) -> dict[int, dict[str, PaperAnswer | None]]:
        """For each column, what each different cell in it says."""
        questions = self._layout.questions
        texts = {column: {row.cell(column) for row in rows} for column in questions}
        cells = [(questions[column], cell) for column in questions for cell in texts[column]]
        spelt_out = kind is not CellMeaning.SCORES and is_spelt_out(cells)
        try:
            kind = CellMeaning.OPTIONS if spelt_out else kind or kind_of(cells)
        except UnclearMarks as cause:
            raise UnclearMarks(f"{self._file}: {cause}") from None
        meanings: dict[int, dict[str, PaperAnswer | None]] = {column: {} for column in questions}
        wrong: dict[tuple[int, str], str] = {}
        for column, question in questions.items():
            for cell in texts[column]:
                try:
                    meanings[column][cell] = read_mark(cell, question, kind, spelt_out)
                except ValueError as wanted:
                    wrong[column, cell] = (
                        f"column {column_letters(column)} has '{shorten(cell)}', but question "
                        f"{question.id} takes {wanted}. Mend the cell, or empty it."
                    )
        if wrong:
            places = ((row.number, (c, row.cell(c))) for row in rows for c in questions)
            faults = (Fault(number, wrong[cell]) for number, cell in places if cell in wrong)
            raise FaultyFile(self._file, islice(faults, _MOST_FAULTS))
        if kind is CellMeaning.SCORES:
            self._layout.notes.append("its numbers are read as scores, not as the options chosen")
        return meanings
