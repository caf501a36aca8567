"""Results for other programs: grades, answers, the response matrix and Winsteps files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import still_matches
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.result import band_of, own_score_of
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.students import SittingRow
from ucat.errors import UcatError
from ucat.files.tables import winsteps
from ucat.files.tables.writer import Cell, write_sheet
from ucat.measurement.models import Ints
from ucat.progress import Progress, silent
from ucat.records import Role

T = TypeVar("T")

MAX_MATRIX_CELLS = 50_000_000
_GRADE_COLUMNS = (
    *("Name", "Date", "Measure", "Error", "Low", "High", "Bound", "Level", "Result", "Forced"),
    *("Questions", "Score", "Out of", "Seconds", "Ended", "Growth", "Growth error"),
    *("First measure", "Left out", "Practice", "Flags", "Sitting"),
    *("ID", "Class", "Test", "Percent", "Incomplete", "Own score"),
)
_ANSWER_COLUMNS = (
    *("Name", "Sitting", "Order", "Question", "Topic", "Text", "Difficulty", "Choice", "Option"),
    *("First choice", "Score", "Out of", "Role", "Seconds", "Analysed"),
)


def readable_warning(course: Course) -> str:
    if not (course.encrypted or course.history.keys):
        return ""
    return "These results are kept encrypted, but an export is not: anyone who has it can read it."


def _watched(items: Sequence[T], progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if not done % 50:
            progress(done / len(items))
        yield item


def write_grades(
    path: Path, report: Report, notation: Notation, progress: Progress = silent
) -> None:
    grades = (_grade(report, row, notation) for row in _watched(report.sittings, progress))
    columns = list(_GRADE_COLUMNS)
    if any(row.sitting.site for row in report.sittings):
        columns.append("Site")
    write_sheet(path, columns, ([grade.get(column) for column in columns] for grade in grades))


def _grade(report: Report, row: SittingRow, notation: Notation) -> dict[str, Cell]:
    """By column. One that doesn't apply to this sitting is missing."""
    digits = 2 if notation.logits else 1
    sitting = row.sitting
    scored = [answer for answer in sitting.answers if answer.role is Role.SCORED]
    cells: dict[str, Cell] = {
        "Name": sitting.name,
        "Result": sitting.decision,
        "Percent": sitting.latest_percent and round(sitting.latest_percent, 1),
        "Incomplete": "yes" if sitting.incomplete else "",
        "Forced": "yes" if sitting.forced else "",
        "Questions": row.length,
        "Score": sum(answer.score for answer in scored),
        "Out of": sum(answer.top_score for answer in scored),
        "Seconds": row.seconds and round(row.seconds),
        "Ended": str(sitting.ended),
        "Left out": "yes" if sitting.left_out else "",
        "Practice": "yes" if row.practice else "",
        "Flags": "; ".join(row.flags.values()),
        "Sitting": sitting.id,
        "ID": sitting.student_id,
        "Class": sitting.class_name,
        "Test": sitting.test,
        "Site": sitting.site,
    }
    if sitting.date:
        cells["Date"] = f"{sitting.date:%Y-%m-%d %H:%M}"
    if measure := row.measure:
        cells["Measure"] = round(notation.place(measure.ability), digits)
        cells["Error"] = round(notation.span(measure.se), digits)
        cells["Bound"] = measure.bound
        cells["Level"] = band_of(measure, report.rules.bands)
        if not measure.bound:
            cells["Low"] = round(notation.place(measure.ability - measure.se), digits)
            cells["High"] = round(notation.place(measure.ability + measure.se), digits)
    if own := own_score_of(sitting):
        cells["Own score"] = (
            round(notation.place(own.value), digits) if own.is_difficulty else own.value
        )
    if row.growth:
        cells["Growth"] = round(notation.span(row.growth.size), digits)
        cells["Growth error"] = round(notation.span(row.growth.se), digits)
    if sitting.measure:
        cells["First measure"] = round(notation.place(sitting.measure.ability), digits)
    return cells


def write_answers(
    path: Path, report: Report, notation: Notation, progress: Progress = silent
) -> None:
    write_sheet(path, _ANSWER_COLUMNS, _answers(report, notation, progress))


def _answers(report: Report, notation: Notation, progress: Progress) -> Iterator[list[Cell]]:
    bank = report.bank
    for row in _watched(report.sittings, progress):
        sitting, analysed = row.sitting, report.results.analysed[row.index]
        for order, answer in enumerate(sitting.answers):
            matches = still_matches(answer, bank)
            yield [
                sitting.name,
                sitting.id,
                order + 1,
                answer.id,
                bank[answer.id].topic if matches else None,
                answer.text,
                round(notation.place(answer.difficulty), 3),
                answer.choice,
                answer.option or answer.typed,
                answer.first_choice or answer.first_typed or None,
                answer.score,
                answer.top_score,
                str(answer.role),
                sitting.seconds[order] if sitting.seconds else None,
                "yes" if analysed and matches else "no",
            ]


def _responses(report: Report, progress: Progress) -> Iterator[tuple[str, Ints, Ints]]:
    """What recalibration uses: each analysed sitting's name, questions and scores."""
    given = report.analysis.answers.responses.only(report.analysis.in_earnest)
    edges = np.searchsorted(given.student, np.arange(len(report.sittings) + 1)).tolist()
    for row in _watched(report.sittings, progress):
        if (start := edges[row.index]) < (end := edges[row.index + 1]):
            name = row.name if row.sitting.name else ""
            yield name, given.question[start:end], given.score[start:end]


def write_matrix(path: Path, report: Report, _: Notation, progress: Progress = silent) -> None:
    identifiers = [str(question.id) for question in report.bank.questions]
    if len(identifiers) * len(report.sittings) > MAX_MATRIX_CELLS:
        raise UcatError(
            f"{path}: the matrix would be over the limit of {MAX_MATRIX_CELLS:,} cells. "
            "Export the answers or the Winsteps files instead."
        )

    def rows() -> Iterator[list[Cell]]:
        for name, questions, scores in _responses(report, progress):
            cells: list[Cell] = [name, *[None] * len(identifiers)]
            for question, score in zip(questions.tolist(), scores.tolist(), strict=True):
                cells[question + 1] = score
            yield cells

    write_sheet(path, ["Name", *identifiers], rows())


def write_winsteps(
    path: Path, report: Report, notation: Notation, progress: Progress = silent
) -> None:
    """The control file, and the data beside it at `winsteps.data_path`."""
    asked = [row.question.difficulty for row in report.questions if row.asked]
    mean = None if notation.logits or not asked else fmean(asked)
    rows = ((name, q.tolist(), s.tolist()) for name, q, s in _responses(report, progress))
    winsteps.write(path, report.title, report.bank.questions, rows, mean)


def winsteps_files(control: Path) -> list[Path]:
    return [control, winsteps.data_path(control)]
