"""A row for each student, absent ones too: their mark in one test, or in each of the term's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from ucat.classroom.course.plan.classes import Student
from ucat.classroom.reports.choices import Attempt
from ucat.classroom.reports.growth import in_time_order, is_complete, is_practice
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.scope import Scope, StudentKey, key_of_student
from ucat.classroom.reports.students import SittingRow
from ucat.files.tables.writer import Cell, write_sheet
from ucat.records import Ended, Sitting
from ucat.text import count, search_key

_FIRST_COLUMNS = ("Name", "ID", "Email", "Class", "Status", "Percent", "Grade")


@dataclass(frozen=True, kw_only=True)
class MarkEntry:
    """One student in one test."""

    status: str
    sitting: Sitting | None = None  # the attempt that counts
    attempts: int = 0

    @property
    def percent(self) -> float | None:
        percent = self.sitting.latest_percent if self.sitting else None
        return None if percent is None else round(percent, 1)

    @property
    def grade(self) -> str:
        return self.sitting.decision if self.sitting else ""


@dataclass(frozen=True, kw_only=True)
class StudentLine:
    key: StudentKey
    student: Student
    entries: dict[str, MarkEntry] = field(default_factory=dict)  # for the tests that were theirs


@dataclass(frozen=True, kw_only=True)
class Gradebook:
    tests: dict[str, str]  # each one's name and its heading, oldest first
    lines: list[StudentLine]


def make_gradebook(report: Report, attempt: Attempt = Attempt.LATEST) -> Gradebook:
    """Practice has no place in it, unless the report is about that one test."""
    scope = report.scope
    students = {key_of_student(student): student for student in scope.expected}
    sat: dict[str, dict[StudentKey, list[Sitting]]] = {}
    if scope.test:
        sat[scope.test] = defaultdict(list)
    rows = {row.sitting.id: row for row in report.sittings}
    for sitting in in_time_order([row.sitting for row in report.sittings]):
        key = scope.key_of(sitting)
        if key not in students:
            students[key] = scope.student_of(sitting) or _unlisted(rows[sitting.id])
        if scope.test or not is_practice(sitting):
            sat.setdefault(scope.test or sitting.test, defaultdict(list))[key].append(sitting)

    lines = {key: StudentLine(key=key, student=student) for key, student in students.items()}
    for test, attempts in sat.items():
        for student in Scope(scope.plan, test, scope.class_name).expected:
            if line := lines.get(key_of_student(student)):
                line.entries[test] = MarkEntry(status="absent")
        for key, sittings in attempts.items():
            lines[key].entries[test] = _entry(sittings, attempt)
    return Gradebook(
        tests={test: test or report.bank_title for test in sat},
        lines=sorted(
            lines.values(),
            key=lambda line: (search_key(line.student.class_name), search_key(line.student.name)),
        ),
    )


def _unlisted(row: SittingRow) -> Student:
    """With no ID, only the name as it is shown tells them from a namesake at another site."""
    sitting = row.sitting
    name = row.name if sitting.name and not sitting.student_id else sitting.name
    return Student(id=sitting.student_id, name=name, class_name=sitting.class_name)


def _entry(sittings: Sequence[Sitting], attempt: Attempt) -> MarkEntry:
    """Only an attempt with a mark can count, so a retake that was cut short costs nothing."""
    complete = list(filter(is_complete, sittings))
    marked = [each for each in complete if not is_practice(each)] or complete
    if not marked:
        return MarkEntry(status=_why_no_mark(sittings[-1]), attempts=len(sittings))
    match attempt:
        case Attempt.FIRST:
            chosen = marked[0]
        case Attempt.BEST:
            chosen = max(marked, key=lambda each: each.latest_percent or 0)
        case Attempt.LATEST:
            chosen = marked[-1]
    status = "practice" if is_practice(chosen) else "done"
    return MarkEntry(status=status, sitting=chosen, attempts=len(sittings))


def _why_no_mark(sitting: Sitting) -> str:
    if sitting.left_out:
        return "left out"
    return "unfinished" if sitting.ended is Ended.UNFINISHED else "incomplete"


def write_gradebook(path: Path, book: Gradebook) -> None:
    if len(book.tests) > 1:
        headings = [
            f"{heading}: {what}" for heading in book.tests.values() for what in ("percent", "grade")
        ]
        rows = [[*_who(line.student), *_term(line, book)] for line in book.lines]
    else:
        headings = ["Date", "Attempts"]
        rows = [[*_who(line.student), *_one_test(line)] for line in book.lines]
    write_sheet(path, [*_FIRST_COLUMNS, *headings], rows)


def _who(student: Student) -> list[Cell]:
    return [student.name, student.id, student.email, student.class_name]


def _one_test(line: StudentLine) -> list[Cell]:
    entry = next(iter(line.entries.values()), MarkEntry(status="no test"))
    date = entry.sitting.date if entry.sitting else None
    day = f"{date:%Y-%m-%d}" if date else None
    return [entry.status, entry.percent, entry.grade, day, entry.attempts]


def _term(line: StudentLine, book: Gradebook) -> list[Cell]:
    """The percent is the mean of the marks that there are: an absence isn't a zero."""
    percents = [entry.percent for entry in line.entries.values() if entry.percent is not None]
    status = f"{len(percents)} of {count(len(line.entries), 'test')}"
    if all(entry.status == "absent" for entry in line.entries.values()):
        status = "absent" if line.entries else "no test"
    cells: list[Cell] = [status, round(fmean(percents), 1) if percents else None, None]
    for test in book.tests:
        entry = line.entries.get(test, MarkEntry(status=""))
        cells += [entry.percent, entry.grade if entry.sitting else entry.status]
    return cells
