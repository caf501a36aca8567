"""The menu's way to export results."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.display.figures import UNITS, Notation
from ucat.classroom.reports import document, exports
from ucat.classroom.reports.report import Report, make_report
from ucat.files.tables.writer import check_sheet_name
from ucat.progress import Progress
from ucat.tui.widgets.page import Page

_SPREADSHEET = "End the name in .xlsx for Excel, or in .csv."


class _Kind(NamedTuple):
    ending: str  # of the suggested name
    write: Callable[[Path, Report, Notation, Progress], None]
    advice: str
    files: Callable[[Path], list[Path]] = lambda path: [path]


_KINDS = {
    "Grades: a row for each sitting": _Kind("grades.xlsx", exports.write_grades, _SPREADSHEET),
    "Answers: a row for each answer": _Kind("answers.xlsx", exports.write_answers, _SPREADSHEET),
    "The whole report, as a page to print": _Kind(
        "report.html", document.write_page, "It opens in any browser, and shows some keys."
    ),
    "The response matrix: students by questions": _Kind(
        "matrix.csv", exports.write_matrix, _SPREADSHEET
    ),
    "Winsteps control and data files": _Kind(
        "winsteps.con",
        exports.write_winsteps,
        "This names the control file. The data go beside it, ending in .dat.",
        exports.winsteps_files,
    ),
}


async def export(page: Page, course: Course, report: Report | None = None) -> None:
    kind = await page.choose_value("Export what?", _KINDS)
    await _write(page, course, report, kind)


async def export_student(page: Page, course: Course, report: Report, name: str) -> None:
    ending = re.sub(r"\W+", "-", name)[:40] + ".html"
    write = partial(document.write_page, student=name)
    await _write(
        page, course, report, _Kind(ending, write, "It holds only this student's sittings.")
    )


async def _write(page: Page, course: Course, report: Report | None, kind: _Kind) -> None:
    def check(path: Path) -> None:
        check_targets(course, kind.files(path))
        if kind.advice == _SPREADSHEET:
            check_sheet_name(path)

    suggestion = course.path.absolute().with_name(f"{course.name}-{kind.ending}")
    message = f"{kind.advice} {exports.readable_warning(course)}".strip()
    path = await page.name_file("Export to", suggestion, message, check, kind.files)
    report = report or await page.wait_for("Reading the results", partial(make_report, course))
    await page.wait_for("Writing", partial(kind.write, path, report, UNITS))
    lines = [*map(str, kind.files(path)), exports.readable_warning(course), *report.notes]
    if report.damage:
        lines += ["The history is damaged, and this lacks what these lines held:", *report.damage]
    await page.tell("Exported", "\n".join(filter(None, lines)))
