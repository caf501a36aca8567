"""The whole report from top to bottom, for a pipe or a page."""

from collections.abc import Iterator
from pathlib import Path

from ucat.classroom.display import html, svg
from ucat.classroom.display.blocks import Block, Finding, Heading, Map, TextTable, grid
from ucat.classroom.display.charts import Chart
from ucat.classroom.display.figures import Notation
from ucat.classroom.reports import details, overview, tables
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.students import SittingRow
from ucat.progress import Progress, silent

MOST_STUDENT_PAGES = 300
_MOST_QUESTION_DETAILS = 100
_STATISTICS = (
    "Infit and outfit are near 1 when answers fit. Displaced is how much harder a question proves "
    "than its rating, and drift how much harder it has become, each ± its error."
)


def class_report(report: Report, scale: Notation, pictures: bool = False) -> Iterator[Block]:
    yield from overview.summary(report, scale)
    if report.sittings:
        yield Heading("The class", major=True)
        yield grid(tables.class_fields(report, scale), report.sittings)
    if report.topics:
        yield Heading("Topics", major=True)
        yield from overview.topics(report, scale)
    yield Heading("Students against questions", major=True)
    yield from overview.the_map(report, scale)
    yield Heading("Precision", major=True)
    yield from overview.precision(report, scale)
    if not pictures:
        yield from overview.precision_table(report, scale)
    yield from _questions(report, scale)


def _questions(report: Report, scale: Notation) -> Iterator[Block]:
    rows = tables.by_urgency(report.questions)
    if not (asked := [row for row in rows if row.asked or row.on_trial]):
        return
    if flagged := [row for row in rows if row.flags][:_MOST_QUESTION_DETAILS]:
        yield Heading("Questions to look at", major=True)
        for row in flagged:
            yield Heading(f"Question {row.question.id}")
            yield from details.whole_question(row, scale)
    if report.comparison:
        yield Heading("Groups compared", major=True)
        yield from overview.groups(report)
        if compared := [row for row in rows if row.dif]:
            yield "How much harder each question is for a group than for the others, ± its error."
            yield grid(tables.dif_fields(report, scale), compared)
    yield Heading("The questions that were asked", major=True)
    yield _STATISTICS
    number, text, _, _, known, *_ = tables.question_fields(scale)
    _, difficulty, *statistics = tables.question_statistics(scale)
    yield grid([number, difficulty, known, *statistics, text], asked)


def student_report(report: Report, row: SittingRow, scale: Notation) -> Iterator[Block]:
    yield Heading(details.sitting_title(row), major=True)
    yield from details.whole_sitting(report, row, scale)


def write_page(
    path: Path,
    report: Report,
    scale: Notation,
    progress: Progress = silent,
    student: str | None = None,
) -> None:
    """With `student`, the page holds nothing about anyone else."""
    rows = report.sittings if student is None else report.require_student(student)
    parts: list[Block] = []
    if student is None:
        parts = [*map(Finding, report.damage), *report.notes, *class_report(report, scale, True)]
        if len(rows) > MOST_STUDENT_PAGES:
            parts.append(
                "A page for each sitting would be too many. Export a student on their own."
            )
            rows = []
    sections = [(parts, False)] * bool(parts)
    for done, row in enumerate(rows):
        progress(done / len(rows))
        sections.append((list(student_report(report, row, scale)), bool(sections)))
    pages = (html.section(map(_html, blocks), new_page) for blocks, new_page in sections)
    html.write(path, report.title, pages)


def _html(block: Block) -> str:
    match block:
        case Heading():
            return html.heading(block.text, block.major)
        case Finding():
            return html.paragraph(block.text, alert=True)
        case TextTable():
            return html.table(block.titles, block.rows, block.right)
        case Map():
            return svg.facing_bars(block.titles, block.rows)
        case Chart():
            return svg.chart(block)
    return html.paragraph(block)
