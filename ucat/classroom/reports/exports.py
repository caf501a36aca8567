"""Results for other programs: grades, answers, the response matrix and Winsteps files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import still_matches
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.result import band_of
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
_GRADES = (
    *("Name", "Date", "Measure", "Error", "Low", "High", "Bound", "Level", "Result", "Forced"),
    *("Questions", "Score", "Out of", "Seconds", "Ended", "Growth", "Growth error"),
    *("First measure", "Left out", "Practice", "Flags", "Sitting"),
)
_ANSWERS = (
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


def write_grades(path: Path, report: Report, scale: Notation, progress: Progress = silent) -> None:
    rows = (_grade(report, row, scale) for row in _watched(report.sittings, progress))
    write_sheet(path, _GRADES, rows)


def _grade(report: Report, row: SittingRow, scale: Notation) -> list[Cell]:
    def place(units: float) -> float:
        return round(scale.place(units), 1 + scale.logits)

    def span(units: float) -> float:
        return round(scale.span(units), 1 + scale.logits)

    sitting, growth, first = row.sitting, row.growth, row.sitting.measure
    scored = [answer for answer in sitting.answers if answer.role is Role.SCORED]
    cells: list[Cell] = [sitting.name, f"{sitting.date:%Y-%m-%d %H:%M}" if sitting.date else None]
    if m := row.measure:
        ends = [None if m.bound else place(m.ability + side * m.se) for side in (-1, 1)]
        cells += [place(m.ability), span(m.se), *ends, m.bound, band_of(m, report.rules.bands)]
    else:
        cells += [None] * 6
    cells += [sitting.decision, "yes" * sitting.forced, row.length]
    cells += [sum(answer.score for answer in scored), sum(answer.top_score for answer in scored)]
    cells += [row.seconds and round(row.seconds), str(sitting.ended)]
    cells += [span(growth.size), span(growth.se)] if growth else [None, None]
    cells += [place(first.ability) if first else None, "yes" * sitting.left_out]
    return [*cells, "yes" * row.practice, "; ".join(row.flags.values()), sitting.id]


def write_answers(path: Path, report: Report, scale: Notation, progress: Progress = silent) -> None:
    write_sheet(path, _ANSWERS, _answers(report, scale, progress))


def _answers(report: Report, scale: Notation, progress: Progress) -> Iterator[list[Cell]]:
    bank = report.bank
    for row in _watched(report.sittings, progress):
        sitting, analysed = row.sitting, report.analysis.analysed[row.index]
        for place, a in enumerate(sitting.answers):
            matches = still_matches(a, bank)
            yield [
                *(sitting.name, sitting.id, place + 1, a.id, bank[a.id].topic if matches else None),
                *(a.text, round(scale.place(a.difficulty), 3), a.choice, a.option, a.first_choice),
                *(a.score, a.top_score, str(a.role)),
                sitting.seconds[place] if sitting.seconds else None,
                "yes" if analysed and matches else "no",
            ]


def _responses(report: Report, progress: Progress) -> Iterator[tuple[str, Ints, Ints]]:
    """What recalibration uses: each analysed sitting's name, questions and scores."""
    analysis = report.analysis
    columns = (analysis.sitting, analysis.question, analysis.score)
    sitting, question, score = (column[analysis.in_earnest] for column in columns)
    edges = np.searchsorted(sitting, np.arange(len(report.sittings) + 1)).tolist()
    for row in _watched(report.sittings, progress):
        if (start := edges[row.index]) < (end := edges[row.index + 1]):
            yield row.sitting.name, question[start:end], score[start:end]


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
            for place, score in zip(questions.tolist(), scores.tolist(), strict=True):
                cells[place + 1] = score
            yield cells

    write_sheet(path, ["Name", *identifiers], rows())


def write_winsteps(
    path: Path, report: Report, scale: Notation, progress: Progress = silent
) -> None:
    """The control file, and the data beside it at `winsteps.data_path`."""
    asked = [row.question.difficulty for row in report.questions if row.asked]
    mean = None if scale.logits or not asked else fmean(asked)
    rows = ((name, q.tolist(), s.tolist()) for name, q, s in _responses(report, progress))
    winsteps.write(path, report.title, report.bank.questions, rows, mean)


def winsteps_files(control: Path) -> list[Path]:
    return [control, winsteps.data_path(control)]
