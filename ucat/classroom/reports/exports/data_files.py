"""Results for other programs: grades, answers, the response matrix and Winsteps files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import still_matches
from ucat.classroom.display.figures import Notation
from ucat.classroom.display.result import has_own_score, own_score_of
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.views.class_table import levels
from ucat.errors import UcatError
from ucat.files.history.coded import Coded, Tuples
from ucat.files.history.columns import SittingColumns
from ucat.files.history.combining import distinct, replaced
from ucat.files.tables import winsteps
from ucat.files.tables.writer import Cell, write_sheet
from ucat.measurement.models import Bools, Floats, Ints
from ucat.progress import Progress, silent
from ucat.records import Answer

T = TypeVar("T")

MAX_MATRIX_CELLS = 50_000_000
_ANSWER_COLUMNS = (
    *("Name", "Sitting", "Order", "Question", "Topic", "Text", "Difficulty", "Choice", "Option"),
    *("First choice", "Score", "Out of", "Role", "Seconds", "Analysed"),
)


def readable_warning(course: Course) -> str:
    if not (course.encrypted or course.history.keys):
        return ""
    return "These results are kept encrypted, but an export is not: anyone who has it can read it."


def _watched(items: Iterable[T], total: int, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if not done % 50:
            progress(done / total)
        yield item


def write_grades(
    path: Path, report: Report, notation: Notation, progress: Progress = silent
) -> None:
    columns = _grade_columns(report, notation)
    rows = zip(*columns.values(), strict=True)
    write_sheet(path, list(columns), _watched(rows, len(report.sittings), progress))


def _grade_columns(report: Report, notation: Notation) -> dict[str, Sequence[Cell]]:
    rows, digits = report.sittings, 2 if notation.logits else 1
    sittings, ability, flags = rows.columns, rows.measure.ability, rows.conduct.flags
    reach = np.where(rows.measure.bound.where(bool), np.nan, rows.measure.se)

    def places(units: Floats) -> list[Cell]:
        return _rounded(notation.place(units), digits)

    def spans(units: Floats) -> list[Cell]:
        return _rounded(notation.span(units), digits)

    def field(name: str) -> list[Cell]:
        return sittings.column(name).tolist()

    def yes(name: str) -> list[str]:
        return _yes(sittings.column(name).where(bool))

    dates = sittings.held["date"]  # as ISO text
    assert isinstance(dates, Coded)
    columns: dict[str, Sequence[Cell]] = {
        "Name": field("name"),
        "Date": [date[:16] for date in dates.tolist()],
        "Measure": places(ability),
        "Error": spans(rows.measure.se),
        "Low": places(ability - reach),
        "High": places(ability + reach),
        "Bound": rows.measure.bound.tolist(),
        "Level": levels(report).tolist(),
        "Result": field("decision"),
        "Forced": yes("forced"),
        "Questions": rows.length.tolist(),
        "Score": rows.total(attrgetter("score")).tolist(),
        "Out of": rows.total(attrgetter("top_score")).tolist(),
        "Seconds": distinct(np.rint(rows.seconds)).map(lambda s: s and round(s)).tolist(),
        "Ended": sittings.column("ended").map(str).tolist(),
        "Growth": spans(rows.growth.size),
        "Growth error": spans(rows.growth.se),
        "First measure": places(sittings.measures("measure").ability),
        "Left out": yes("left_out"),
        "Practice": _yes(rows.practice),
        "Flags": ["; ".join(flags[n].values()) if n in flags else "" for n in range(len(rows))],
        "Sitting": field("id"),
        "ID": field("student_id"),
        "Class": field("class_name"),
        "Test": field("test"),
        "Percent": _rounded(rows.percent, 1),
        "Incomplete": yes("incomplete"),
        "Own score": _own_scores(sittings, notation, digits),
    }
    if any(sittings.column("site").values):
        columns["Site"] = field("site")
    return columns


def _rounded(values: Floats, digits: int) -> list[Cell]:
    """NaN is an empty cell."""
    rounded = np.round(values, digits)
    # numpy multiplies first, so near a half it may go the other way than the figure as shown.
    near_a_half = np.abs(np.abs(values - rounded) * 10**digits - 0.5) < 1e-6
    rounded[near_a_half] = [round(value, digits) for value in values[near_a_half].tolist()]
    cells: list[Cell] = distinct(rounded + 0.0).tolist()  # adding 0 takes the sign off −0
    return cells


def _yes(marked: Bools) -> list[str]:
    return Coded(["", "yes"], marked.astype(np.uint8)).tolist()


def _own_scores(sittings: SittingColumns, notation: Notation, digits: int) -> list[Cell]:
    cells: list[Cell] = [None] * len(sittings)
    structured = np.flatnonzero(sittings.alike("design_data", "ended").where(has_own_score))
    for index, sitting in zip(structured.tolist(), sittings.at(structured), strict=True):
        if own := own_score_of(sitting):
            value = own.value
            cells[index] = round(notation.place(value), digits) if own.is_difficulty else value
    return cells


def write_answers(
    path: Path, report: Report, notation: Notation, progress: Progress = silent
) -> None:
    write_sheet(path, _ANSWER_COLUMNS, _answers(report, notation, progress))


def _answers(report: Report, notation: Notation, progress: Progress) -> Iterator[list[Cell]]:
    bank, sittings = report.bank, report.sittings.columns

    def cells_of(answer: Answer) -> tuple[list[Cell], bool]:
        """From "Question" to "Role"; and whether it still counts."""
        matches = still_matches(answer, bank)
        cells: list[Cell] = [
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
        ]
        return cells, matches

    given, times = sittings.tuples("answers"), sittings.tuples("seconds")
    written = Coded(list(map(cells_of, given.entries.values)), given.entries.codes)
    answers = Tuples(written, given.lengths)
    names, identifiers = sittings.column("name"), sittings.column("id")
    for index in _watched(range(len(sittings)), len(sittings), progress):
        name, identifier, analysed = (
            names[index],
            identifiers[index],
            report.results.analysed[index],
        )
        seconds = times[index]
        for order, (cells, matches) in enumerate(answers[index]):
            taken = seconds[order] if seconds else None
            yield [
                name,
                identifier,
                order + 1,
                *cells,
                taken,
                "yes" if analysed and matches else "no",
            ]


def _responses(report: Report, progress: Progress) -> Iterator[tuple[str, Ints, Ints]]:
    """What recalibration uses: each analysed sitting's name, questions and scores."""
    rows, given = (
        report.sittings,
        report.analysis.answers.responses.only(report.analysis.in_earnest),
    )
    edges = np.searchsorted(given.student, np.arange(len(rows) + 1)).tolist()
    names = replaced(rows.name, ~rows.columns.column("name").where(bool), "").tolist()
    for name, (start, end) in _watched(
        zip(names, pairwise(edges), strict=True), len(rows), progress
    ):
        if start < end:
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
    positions = np.flatnonzero(np.bincount(report.analysis.answers.question)).tolist()
    asked = [report.bank.questions[position].difficulty for position in positions]
    mean = None if notation.logits or not asked else fmean(asked)
    rows = ((name, q.tolist(), s.tolist()) for name, q, s in _responses(report, progress))
    winsteps.write(path, report.title, report.bank.questions, rows, mean)


def winsteps_files(control: Path) -> list[Path]:
    return [control, winsteps.data_path(control)]
