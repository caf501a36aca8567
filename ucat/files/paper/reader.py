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
    meaning_of,
    read_answer,
)
from ucat.files.paper.columns import Misfit, SheetLayout, find_answer_columns
from ucat.files.paper.meaning import CellMeaning
from ucat.files.questions.harvest import Remark
from ucat.files.questions.sheet_keys import option_at, option_reading
from ucat.files.tables.headers import column_letters, label, row_address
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
    """One student's row."""

    where: str
    name: str
    answers: list[tuple[Question, PaperAnswer]]


@dataclass
class PaperResults:
    papers: list[Paper] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)


def read_results(path: Path, bank: Bank, kind: CellMeaning | None = None) -> PaperResults:
    """Every sheet that fits the bank, since a workbook may have one for each class."""
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    if not sheets:
        raise UcatError(f"{path}: this file is empty. Check that it was saved.")
    results, misfits = PaperResults(), []
    for sheet in sheets:
        name = sheet.name if len(sheets) > 1 else ""
        try:
            columns = find_answer_columns(sheet, bank)
            _SheetReader(path, name, columns, results).read(kind)
        except Misfit as misfit:
            misfits.append(FaultyFile(_file(path, name), [Fault(misfit.row, misfit.message)]))
            why = f"the whole sheet: {misfit.message}"
            results.skipped.append(Remark(row_address(name, misfit.row), why))
    if len(misfits) == len(sheets):
        raise UcatError("\n".join(map(str, misfits)))
    return results


def _file(path: Path, sheet: str) -> str:
    return f"{path} ({sheet})" if sheet else str(path)


class _SheetReader:
    """Adds one sheet's papers and remarks to `results`."""

    def __init__(self, path: Path, sheet: str, columns: SheetLayout, results: PaperResults) -> None:
        self._file = _file(path, sheet)
        self._sheet = sheet
        self._columns = columns
        self._questions = columns.questions
        self._results = results

    def read(self, meaning: CellMeaning | None) -> None:
        students = self._student_rows()
        answer_in = self._read_cells(students, meaning)
        whole = f"sheet '{self._sheet}'" if self._sheet else "the sheet"
        self._results.notes += (Remark(whole, note) for note in self._columns.notes)
        for row in students:
            where = row_address(self._sheet, row.number)
            name = self._columns.name(row)[:MAX_NAME]
            answers = [
                (question, answer)
                for column, question in self._questions.items()
                if (answer := answer_in[column][row.cell(column)])
            ]
            if answers:
                self._results.papers.append(Paper(where=where, name=name, answers=answers))
            elif name:
                self._results.skipped.append(Remark(where, "it has no answers", name))

    def _student_rows(self) -> list[Row]:
        """Without rows of totals, or the row of keys, which is checked on the way."""
        students = []
        first_answer = min(self._questions)
        for row in self._columns.rows:
            labels = [label(cell) for cell in row.cells[:first_answer] if cell]
            if labels and all(map(_KEY_ROW.fullmatch, labels)):
                self._check_key(row)
            elif not (labels and _SUMMARY_ROW.fullmatch(labels[0])):
                students.append(row)
        return students

    def _check_key(self, row: Row) -> None:
        """A key that is mostly another's shows a misplaced column."""
        keys = [
            (question, cell)
            for column, question in self._questions.items()
            if (cell := row.cell(column))
        ]
        if all(cell == "1" for _, cell in keys):
            return  # the scores of a perfect paper
        wrong = [(question, cell) for question, cell in keys if not _names_key(cell, question)]
        if len(wrong) > max(len(keys) / 2, 1):
            raise Misfit(
                row.number,
                f"this key differs from the bank's for {count(len(wrong), 'question')}. Check that "
                "the columns, and each question's options, are in the bank's order.",
            )
        for question, cell in wrong:
            why = (
                f"its key to question {question.id} is {shorten(cell)}. "
                f"The bank's counts: option {question.key}"
            )
            self._results.notes.append(Remark(row_address(self._sheet, row.number), why))

    def _read_cells(
        self, rows: list[Row], meaning: CellMeaning | None
    ) -> dict[int, dict[str, PaperAnswer | None]]:
        """For each column, what each different cell in it says."""
        questions = self._questions
        texts = {column: {row.cell(column) for row in rows} for column in questions}
        cells = [(questions[column], cell) for column in questions for cell in texts[column]]
        spelt_out = meaning is not CellMeaning.SCORES and is_spelt_out(cells)
        if spelt_out:
            meaning = CellMeaning.OPTIONS
        elif meaning is None:
            try:
                meaning = meaning_of(cells)
            except UnclearMarks as cause:
                raise UnclearMarks(f"{self._file}: {cause}") from None

        answers: dict[int, dict[str, PaperAnswer | None]] = {column: {} for column in questions}
        unreadable: dict[tuple[int, str], str] = {}
        for column, question in questions.items():
            for cell in texts[column]:
                try:
                    answers[column][cell] = read_answer(
                        cell, question, meaning, spelt_out=spelt_out
                    )
                except ValueError as wanted:
                    unreadable[column, cell] = (
                        f"column {column_letters(column)} has '{shorten(cell)}', but question "
                        f"{question.id} takes {wanted}. Mend the cell, or empty it."
                    )
        if unreadable:
            faults = (
                Fault(row.number, message)
                for row in rows
                for column in questions
                if (message := unreadable.get((column, row.cell(column))))
            )
            raise FaultyFile(self._file, islice(faults, _MOST_FAULTS))
        if meaning is CellMeaning.SCORES:
            self._columns.notes.append("its numbers are read as scores, not as the options chosen")
        return answers


def _names_key(cell: str, question: Question) -> bool:
    named = option_at(cell) or option_reading(cell, question.options)
    return named == question.key or cell == question.options[question.key - 1]
