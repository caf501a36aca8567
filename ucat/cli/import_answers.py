"""`ucat import-answers`."""

import re
from datetime import datetime

import typer

from ucat.classroom.course.course import Course
from ucat.classroom.results import paper
from ucat.cli import arguments, remarks
from ucat.cli.common import has_terminal, interactive, print_json, progress_bar, say, warn
from ucat.cli.opening import open_course
from ucat.errors import UcatError, UsageError
from ucat.files.paper.cells import UnclearBlanks, UnclearMarks
from ucat.files.paper.grid import Use
from ucat.files.paper.headings import identifier_in
from ucat.files.paper.meaning import Blank, Holds
from ucat.files.paper.reader import ResultsFile
from ucat.files.tables.headers import column_letters
from ucat.records import Bank
from ucat.text import count, shorten

_SAID_ALONE = [holds for holds in Holds if holds not in (Holds.ANSWER, Holds.POINTS, Holds.KEY)]
_MOST_SHOWN = 40  # students, before the question of whether to import them


def import_answers(given: arguments.ImportAnswers) -> None:
    course = open_course(given.bank, given.history, writing=not given.dry_run)
    target = paper.Target.named(course.plan(), test=given.test, class_name=given.class_name)
    file = paper.open_results(course, given.sheet, given.students)
    file.meaning, file.blank = given.marks, given.blank
    for said in given.column or []:
        _tell(file, said, course.bank)
    previewing = not given.as_json and (given.dry_run or (has_terminal() and not given.yes))
    if previewing:
        _show_columns(file)
    marked = _mark(course, file, target)
    if previewing:
        _show_students(marked, everyone=given.dry_run)
        remarks.show(marked.prospect, skipped=marked.skipped, notes=marked.notes)
        if given.dry_run or not marked.changes_history or not typer.confirm("\nImport them?", True):
            say("\nNothing was written.")
            return
    if not given.dry_run:
        paper.record(course, marked, replace=given.replace)
    if given.as_json:
        noticed = remarks.as_json(skipped=marked.skipped, notes=marked.notes)
        print_json({"imported": 0 if given.dry_run else len(marked.sittings), **noticed})
    else:
        if previewing:
            say(marked.sentence)
        else:
            remarks.show(marked.sentence, skipped=marked.skipped, notes=marked.notes)
        if marked.sittings:
            say(f"\nThey are in {course.history.path}. Next, use `ucat report` or `recalibrate`.")
    if marked.earlier and not given.replace:
        warn("If this sheet corrects an earlier one, run the command again with --replace.")


def _mark(course: Course, file: ResultsFile, target: paper.Target) -> paper.Marked:
    while True:
        try:
            with progress_bar("Reading") as progress:
                return paper.mark(course, file, datetime.now().astimezone(), target, progress)
        except UnclearMarks as error:
            options = " or ".join(f"--marks {meaning}" for meaning in error.meanings)
            raise UcatError(f"{error} Add {options}.") from None
        except UnclearBlanks as error:
            if not interactive():
                advice = (
                    "Add --blank wrong, or --blank not-asked if papers had different questions."
                )
                raise UcatError(f"{error} {advice}") from None
            warn(str(error))
            wrong = typer.confirm("Count a blank as wrong? (No: as not asked)", True, err=True)
            file.blank = Blank.WRONG if wrong else Blank.NOT_ASKED


def _tell(file: ResultsFile, said: str, bank: Bank) -> None:
    """`said` is such as `B=name` or `F=7`."""
    found = re.fullmatch(r"([A-Za-z]{1,3})=(.+)", said.strip())
    what = found[2].lower() if found else ""
    identifier = identifier_in(what, bare=True)
    if not found or (what not in _SAID_ALONE and identifier not in bank.position):
        raise UsageError(
            f"--column {said}: give a column's letter, =, and then a question's identifier or one "
            f"of {', '.join(_SAID_ALONE)}."
        )
    use = Use(Holds(what)) if identifier is None else Use(Holds.ANSWER, bank[identifier])
    columns = [
        (layout, column)
        for layout in file.layouts
        for column in range(len(layout.uses))
        if column_letters(column) == found[1].upper()
    ]
    if file.layouts and not columns:
        raise UsageError(f"--column {said}: the sheet has no such column.")
    for layout, column in columns:
        layout.tell(column, use)


def _show_columns(file: ResultsFile) -> None:
    for layout in file.wanted:
        say(f"The columns of {file.named(layout.grid.sheet)}, which --column can change:")
        for column, use in enumerate(layout.uses):
            say(f"  {column_letters(column):>3}  {layout.glimpse(column):<44}  {use.in_words}")
        say()


def _show_students(marked: paper.Marked, *, everyone: bool) -> None:
    shown = marked.sittings if everyone else marked.sittings[:_MOST_SHOWN]
    for _, sitting in shown:
        right = sum(answer.right for answer in sitting.answers)
        say(f"  {shorten(sitting.name):<40}  {right} of {len(sitting.answers)} right")
    if more := len(marked.sittings) - len(shown):
        say(f"  and {count(more, 'other')}")
    say()
