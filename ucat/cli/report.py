"""`ucat report` and `ucat export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ucat.cli.common import (
    BankArgument,
    ForceOption,
    HistoryArgument,
    JsonOption,
    LogitsOption,
    check_overwrite,
    open_results,
    print_json,
    progress_bar,
    say,
    warn,
)
from ucat.errors import UcatError, UsageError

if TYPE_CHECKING:
    from ucat.classroom.course.course import Course
    from ucat.classroom.reports.report import Report


def _file(purpose: str) -> Any:
    return typer.Option(metavar="FILE", help=purpose)


def report(
    bank: BankArgument,
    history: HistoryArgument = None,
    html: Annotated[Path | None, _file("Write one printable page instead.")] = None,
    student: Annotated[str, typer.Option(metavar="NAME", help="Report on one student.")] = "",
    groups: Annotated[Path | None, _file("Compare groups (DIF): names, and their groups.")] = None,
    as_json: JsonOption = False,
    logits: LogitsOption = False,
    force: ForceOption = False,
) -> None:
    """Show what the class and the questions did, and any key that looks wrong."""
    from ucat.classroom.display.figures import Notation
    from ucat.classroom.reports import document
    from ucat.classroom.reports.as_json import as_json as json_of
    from ucat.cli.layout import show

    course, scale = open_results(bank, history), Notation(logits)
    _check(course, [html] if html else [], force, [groups] if groups else [])
    found = _read(course)
    if groups:
        found.compare_groups(groups)
    if html:
        with progress_bar("Writing the page") as progress:
            document.write_page(html, found, scale, progress, student or None)
        (warn if as_json else say)(f"Wrote {html}.")
        _warn_if_readable(course)
    if as_json:
        print_json(json_of(found, scale, student))
    elif student and not html:
        for row in found.require_student(student):
            show(document.student_report(found, row, scale))
    elif not html:
        say(f"{found.title}\n")
        show(document.class_report(found, scale))
    _finish(found)


def export(
    bank: BankArgument,
    history: HistoryArgument = None,
    grades: Annotated[Path | None, _file("A row a sitting, as .csv or .xlsx.")] = None,
    answers: Annotated[Path | None, _file("A row an answer, as .csv or .xlsx.")] = None,
    matrix: Annotated[Path | None, _file("Sittings by questions, as .csv or .xlsx.")] = None,
    winsteps: Annotated[Path | None, _file("A control file; its data go in NAME.dat.")] = None,
    logits: LogitsOption = False,
    force: ForceOption = False,
) -> None:
    """Write grades, answers, the response matrix or Winsteps files, scored by today's key."""
    from ucat.classroom.display.figures import Notation
    from ucat.classroom.reports import exports
    from ucat.files.tables.writer import check_sheet_name

    sheets = [path for path in (grades, answers, matrix) if path]
    if not sheets and not winsteps:
        raise UsageError(
            "Say what to export: --grades, --answers, --matrix or --winsteps, each with a file, "
            "as in --grades grades.xlsx."
        )
    course = open_results(bank, history)
    _check(course, sheets + (exports.winsteps_files(winsteps) if winsteps else []), force)
    for sheet in sheets:
        check_sheet_name(sheet)
    found = _read(course)
    for path, write in (
        (grades, exports.write_grades),
        (answers, exports.write_answers),
        (matrix, exports.write_matrix),
        (winsteps, exports.write_winsteps),
    ):
        if path:
            with progress_bar("Writing") as progress:
                write(path, found, Notation(logits), progress)
            written = exports.winsteps_files(path) if path is winsteps else [path]
            say(f"Wrote {' and '.join(map(str, written))}.")
    _warn_if_readable(course)
    _finish(found)


def _check(
    course: "Course", targets: list[Path], force: bool, sources: list[Path] | None = None
) -> None:
    from ucat.classroom.course.outputs import check_targets

    check_targets(course, targets, sources or [])
    for path in targets:
        check_overwrite(path, force)


def _read(course: "Course") -> "Report":
    from ucat.classroom.reports.report import make_report

    with progress_bar("Reading the history") as progress:
        return make_report(course, progress)


def _warn_if_readable(course: "Course") -> None:
    from ucat.classroom.reports.exports import readable_warning

    if warning := readable_warning(course):
        warn(warning)


def _finish(found: "Report") -> None:
    for note in found.notes:
        warn(note)
    if found.damage:
        advice = "The output lacks what these lines held. `ucat repair` keeps the rest."
        raise UcatError("\n".join([*found.damage, advice]))
