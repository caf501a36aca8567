"""The whole report from top to bottom, for a pipe or a page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ucat.classroom.display import html
from ucat.classroom.display.blocks import Block, Finding, Heading, filled_table
from ucat.classroom.display.figures import Notation
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.views import details, overview, tables
from ucat.classroom.reports.views.class_table import class_columns
from ucat.classroom.reports.views.first_questions import first_questions
from ucat.classroom.reports.views.sites import sites_part
from ucat.progress import Progress, silent

MOST_STUDENT_PAGES = 300
_MOST_QUESTION_DETAILS = 100
_STATISTICS = (
    "Infit and outfit are near 1 when answers fit. So is the slope, or discrimination: near 0, a "
    "question doesn't tell strong students from weak ones. Displaced is how much harder it proves "
    "than its rating, and drift how much harder it has become, each ± its error."
)


def class_report(report: Report, notation: Notation, charts: bool = False) -> Iterator[Block]:
    if report.sittings or report.absent:
        yield from first_questions(report)
        yield Heading("In more detail", major=True)
    yield from overview.summary(report, notation)
    if report.sittings:
        yield Heading("The class", major=True)
        yield filled_table(class_columns(report, notation), report.sittings)
    if report.sites:
        yield Heading("Sites", major=True)
        yield from sites_part(report.sites, notation)
    if report.topics:
        yield Heading("Topics", major=True)
        yield from overview.topics(report)
        yield from overview.topic_statistics(report, notation)
    yield from overview.missed(report)
    yield Heading("Students against questions", major=True)
    yield from overview.the_map(report, notation)
    yield Heading("Precision", major=True)
    yield from overview.precision(report, notation)
    if not charts:
        yield from overview.precision_table(report, notation)
    yield from _questions(report, notation)


def _questions(report: Report, notation: Notation) -> Iterator[Block]:
    rows = tables.by_urgency(report.questions)
    if not (asked := [row for row in rows if row.asked or row.on_trial]):
        return
    if flagged := [row for row in rows if row.flags][:_MOST_QUESTION_DETAILS]:
        yield Heading("Questions to look at", major=True)
        for row in flagged:
            yield Heading(f"Question {row.question.id}")
            yield from details.whole_question(row, notation)
    if report.comparison:
        yield Heading("Groups compared", major=True)
        yield from overview.groups(report)
        if compared := [row for row in rows if row.dif]:
            yield "How much harder each question is for a group than for the others, ± its error."
            yield filled_table(tables.dif_columns(report, notation), compared)
    yield Heading("The questions that were asked", major=True)
    yield _STATISTICS
    number, text, _, _, known, *_ = tables.question_columns(notation)
    _, difficulty, *statistics = tables.question_statistics(notation)
    yield filled_table([number, difficulty, known, *statistics, text], asked)


def student_report(report: Report, row: SittingRow, notation: Notation) -> Iterator[Block]:
    yield Heading(details.sitting_title(row), major=True)
    yield from details.whole_sitting(report, row, notation)


def write_page(
    path: Path,
    report: Report,
    notation: Notation,
    progress: Progress = silent,
    student: str | None = None,
) -> None:
    """With `student`, the page holds nothing about anyone else."""
    rows: Sequence[SittingRow] = (
        report.sittings if student is None else report.require_student(student)
    )
    parts: list[Block] = []
    if student is None:
        parts = [
            *map(Finding, report.damage),
            *report.notes,
            *class_report(report, notation, charts=True),
        ]
        if len(rows) > MOST_STUDENT_PAGES:
            parts.append(
                "A page for each sitting would be too many. Export a student on their own."
            )
            rows = []
    sections = [parts] if parts else []
    for done, row in enumerate(rows):
        progress(done / len(rows))
        sections.append(list(student_report(report, row, notation)))
    html.write_report(path, report.title, sections)
