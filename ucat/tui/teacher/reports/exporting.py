"""The menu's way to export results."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.display.figures import UNITS, Notation
from ucat.classroom.reports.choices import Attempt
from ucat.classroom.reports.exports import data_files, lms, parents
from ucat.classroom.reports.exports.gradebook import Gradebook, make_gradebook, write_gradebook
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.views import document
from ucat.classroom.results.names import name_and_site
from ucat.files.tables.writer import check_sheet_name
from ucat.progress import Progress
from ucat.records import Sitting
from ucat.text import count
from ucat.tui.widgets.page import Page

_SPREADSHEET = "End the name in .xlsx for Excel, or in .csv."


class _Kind(NamedTuple):
    ending: str  # of the suggested name
    write: Callable[[Path, Report, Notation, Progress], None]
    advice: str
    check_name: Callable[[Path], None] | None = None
    files: Callable[[Path], list[Path]] = lambda path: [path]


_sheet = partial(_Kind, advice=_SPREADSHEET, check_name=check_sheet_name)
_KINDS = {
    "Grades: a row for each sitting": _sheet("grades.xlsx", data_files.write_grades),
    "Answers: a row for each answer": _sheet("answers.xlsx", data_files.write_answers),
    "The whole report, as a page to print": _Kind(
        "report.html", document.write_page, "It opens in any browser, and shows some keys."
    ),
    "The response matrix: students by questions": _sheet("matrix.csv", data_files.write_matrix),
    "Winsteps control and data files": _Kind(
        "winsteps.con",
        data_files.write_winsteps,
        "This names the control file. The data go beside it, ending in .dat.",
        files=data_files.winsteps_files,
    ),
}


async def export(page: Page, course: Course, report: Report) -> None:
    usual = {
        "Gradebook: a row for each student": _export_gradebook,
        "A page for each student's parents": _export_for_parents,
        "Marks for Moodle or Canvas": _export_for_lms,
        "More: every sitting, every answer, the whole report": _export_more,
    }
    way = await page.choose_value("Export what?", usual, report.scope.title)
    await way(page, course, report)


async def export_student(page: Page, course: Course, report: Report, sitting: Sitting) -> None:
    ending = re.sub(r"\W+", "-", sitting.name)[:40] + ".html"
    write = partial(document.write_page, student=sitting.student_id or name_and_site(sitting))
    kind = _Kind(ending, write, "It holds only this student's sittings, and is for you.")
    await _write(page, course, report, kind)


async def _export_more(page: Page, course: Course, report: Report) -> None:
    await _write(page, course, report, await page.choose_value("Which?", _KINDS))


async def _gradebook(page: Page, report: Report) -> Gradebook:
    """Which attempt counts is asked only if somebody has had two."""
    book = make_gradebook(report)
    if all(entry.attempts < 2 for line in book.lines for entry in line.entries.values()):
        return book
    attempts = {f"The {attempt}": attempt for attempt in Attempt}
    return make_gradebook(report, await page.choose_value("Which attempt counts?", attempts))


async def _export_gradebook(page: Page, course: Course, report: Report) -> None:
    book = await _gradebook(page, report)
    path = await _ask_where(page, course, report, "gradebook.xlsx", _SPREADSHEET, check_sheet_name)
    await page.wait_for("Writing", lambda _: write_gradebook(path, book))
    await _tell_done(page, course, report, [str(path)])


async def _export_for_lms(page: Page, course: Course, report: Report) -> None:
    writers = {"Moodle": lms.write_moodle, "Canvas": lms.write_canvas}
    name = list(writers)[await page.choose("For which?", list(writers))]
    book = await _gradebook(page, report)
    path = await _ask_where(page, course, report, f"{name.lower()}.csv", "", lms.check_name)
    advice = await page.wait_for("Writing", lambda _: writers[name](path, book))
    await _tell_done(page, course, report, [str(path), advice])


async def _export_for_parents(page: Page, course: Course, report: Report) -> None:
    ways = {
        "One file to print, with a sheet for each student": "parents.html",
        "A folder with a file for each student, to send": "parents",
    }
    ending = await page.choose_value("To print, or to send?", ways)
    pages = await page.wait_for("Making the pages", lambda _: parents.make_pages(report))
    path = await _ask_where(page, course, report, ending, "The pages open in any browser.")
    files = parents.files_for(path, pages)
    check_targets(course, list(files))
    await page.wait_for("Writing", partial(parents.write_pages, files, report.bank_title))
    await _tell_done(page, course, report, [str(path), f"{count(len(pages), 'page')}."])


async def _write(page: Page, course: Course, report: Report, kind: _Kind) -> None:
    path = await _ask_where(
        page, course, report, kind.ending, kind.advice, kind.check_name, kind.files
    )
    await page.wait_for("Writing", partial(kind.write, path, report, UNITS))
    await _tell_done(page, course, report, list(map(str, kind.files(path))))


async def _ask_where(
    page: Page,
    course: Course,
    report: Report,
    ending: str,
    advice: str,
    check_name: Callable[[Path], None] | None = None,
    files: Callable[[Path], list[Path]] = lambda path: [path],
) -> Path:
    def check(path: Path) -> None:
        check_targets(course, files(path))
        if check_name:
            check_name(path)

    words = [course.name, *re.findall(r"\w+", report.scope.title[:60]), ending]
    suggestion = course.path.absolute().with_name("-".join(words))
    message = f"{advice} {data_files.readable_warning(course)}".strip()
    return await page.name_file("Export to", suggestion, message, check, files)


async def _tell_done(page: Page, course: Course, report: Report, lines: list[str]) -> None:
    lines = [*lines, data_files.readable_warning(course), *report.notes]
    if report.damage:
        lines += ["The history is damaged, and this lacks what these lines held:", *report.damage]
    await page.tell("Exported", "\n".join(filter(None, lines)))
