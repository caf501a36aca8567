"""`ucat report` and `ucat export`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.outputs import check_targets
from ucat.classroom.display.figures import Notation
from ucat.classroom.reports.exports import data_files, lms, parents
from ucat.classroom.reports.exports.as_json import as_json
from ucat.classroom.reports.exports.gradebook import make_gradebook, write_gradebook
from ucat.classroom.reports.report import Report, make_report
from ucat.classroom.reports.scope import Scope
from ucat.classroom.reports.views import document
from ucat.cli import arguments
from ucat.cli.common import check_overwrite, progress_bar, say, warn
from ucat.cli.layout import show
from ucat.cli.opening import open_results
from ucat.errors import UcatError, UsageError
from ucat.files.tables.writer import check_sheet_name
from ucat.progress import part
from ucat.text import count


def show_report(given: arguments.Report) -> None:
    course = open_results(given.bank, given.history)
    notation = Notation(logits=given.logits)
    if given.html:
        sources = [given.groups] if given.groups else []
        _check_outputs(course, [given.html], force=given.force, sources=sources)
    report = _read(course, given)
    if given.groups:
        report.compare_groups(given.groups)
    if given.html:
        with progress_bar("Writing the page") as progress:
            document.write_page(given.html, report, notation, progress, given.student or None)
        tell = warn if given.as_json else say  # nothing but JSON may go to a script's input
        tell(f"Wrote {given.html}.")
        _warn_if_readable(course)
    if given.as_json:
        sys.stdout.writelines(as_json(report, notation, given.student))
        say()
    elif not given.html:
        _show_as_text(report, notation, given.student)
    _finish(report)


def _show_as_text(report: Report, notation: Notation, student: str) -> None:
    if student:
        for row in report.require_student(student):
            show(document.student_report(report, row, notation))
    else:
        say(f"{report.title}\n")
        show(document.class_report(report, notation))


def export(given: arguments.Export) -> None:
    choices = [
        (given.grades, data_files.write_grades),
        (given.answers, data_files.write_answers),
        (given.matrix, data_files.write_matrix),
    ]
    sheets = [(path, write) for path, write in choices if path]
    importers = [(given.moodle, lms.write_moodle), (given.canvas, lms.write_canvas)]
    for_lms = [(path, write) for path, write in importers if path]
    if not any([sheets, for_lms, given.gradebook, given.parents, given.winsteps]):
        raise UsageError(
            "Say what to export: --gradebook, --moodle, --canvas, --parents, --grades, --answers, "
            "--matrix or --winsteps, each with a file, as in --gradebook marks.xlsx."
        )
    course = open_results(given.bank, given.history)
    notation = Notation(logits=given.logits)
    sheet_files = [path for path, _ in [*sheets, *for_lms]]
    if given.gradebook:
        sheet_files.append(given.gradebook)
    winsteps_files = data_files.winsteps_files(given.winsteps) if given.winsteps else []
    _check_outputs(course, sheet_files + winsteps_files, force=given.force)
    for path in sheet_files:
        check_sheet_name(path)
    for path, _ in for_lms:
        lms.check_name(path)
    report = _read(course, given)
    if given.parents:
        _write_for_parents(course, report, given.parents, force=given.force)
    if given.gradebook:
        write_gradebook(given.gradebook, make_gradebook(report, given.attempt))
        say(f"Wrote {given.gradebook}.")
    for path, write_marks in for_lms:
        advice = write_marks(path, make_gradebook(report, given.attempt))
        say(f"Wrote {path}. {advice}")
    for path, write in sheets:
        with progress_bar("Writing") as progress:
            write(path, report, notation, progress)
        say(f"Wrote {path}.")
    if given.winsteps:
        with progress_bar("Writing") as progress:
            data_files.write_winsteps(given.winsteps, report, notation, progress)
        say(f"Wrote {' and '.join(map(str, winsteps_files))}.")
    _warn_if_readable(course)
    _finish(report)


def _write_for_parents(course: Course, report: Report, path: Path, *, force: bool) -> None:
    pages = parents.make_pages(report)
    files = parents.files_for(path, pages)
    check_targets(course, list(files))
    if any(map(Path.exists, files)):
        check_overwrite(path, force=force)
    with progress_bar("Writing") as progress:
        parents.write_pages(files, report.bank_title, progress)
    say(f"Wrote {path}: {count(len(pages), 'page')}.")


def _check_outputs(
    course: Course, targets: Sequence[Path], *, force: bool, sources: Sequence[Path] = ()
) -> None:
    check_targets(course, targets, sources)
    for path in targets:
        check_overwrite(path, force=force)


def _read(course: Course, given: arguments.Report | arguments.Export) -> Report:
    scope = Scope.named(course, given.test, given.class_name)
    with progress_bar("Reading the history") as progress:
        if isinstance(given, arguments.Export) or given.student:
            return make_report(course, progress, scope)
        report = make_report(course, part(progress, 0, 0.5), scope)
        report.work_out(part(progress, 0.5, 1))
        return report


def _warn_if_readable(course: Course) -> None:
    if warning := data_files.readable_warning(course):
        warn(warning)


def _finish(report: Report) -> None:
    """Damage fails the command, but only after all that can be shown has been."""
    for note in report.notes:
        warn(note)
    if report.damage:
        advice = "The output lacks what these lines held. `ucat repair` keeps the rest."
        raise UcatError("\n".join([*report.damage, advice]))
