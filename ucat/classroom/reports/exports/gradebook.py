"""A row for each student, absent ones too: their mark in one test, or in each of the term's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from ucat.classroom.course.plan.classes import Student
from ucat.classroom.reports.choices import Attempt
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.scope import Scope, StudentKey, key_of_student
from ucat.classroom.reports.statistics.students import SittingRows
from ucat.classroom.results.names import Who, who_sat
from ucat.files.tables.writer import Cell, write_sheet
from ucat.measurement.models import finite_or_none
from ucat.text import count, search_key

_FIRST_COLUMNS = ("Name", "ID", "Email", "Class", "Status", "Percent", "Grade")


@dataclass(frozen=True, kw_only=True)
class MarkEntry:
    """One student in one test."""

    status: str
    attempts: int = 0
    # Of the attempt that counts, if one does.
    has_mark: bool = False
    percent: float | None = None
    grade: str = ""
    day: str = ""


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
    scope, rows = report.scope, report.sittings
    students = {key_of_student(student): student for student in scope.expected}
    sat: dict[str, dict[StudentKey, list[int]]] = {}  # each student's attempts at each test
    if scope.test:
        sat[scope.test] = defaultdict(list)
    keys, tests = rows.student.tolist(), rows.columns.column("test").tolist()
    who, practice = who_sat(rows.columns), rows.practice.tolist()
    for index in report.in_time_order.tolist():
        key = keys[index]
        if key not in students:
            students[key] = scope.student_of(who[index]) or _unlisted(who[index], rows.name[index])
        if scope.test or not practice[index]:
            sat.setdefault(scope.test or tests[index], defaultdict(list))[key].append(index)

    marks = _Marks(rows)
    lines = {key: StudentLine(key=key, student=student) for key, student in students.items()}
    for test, attempts in sat.items():
        for student in Scope(scope.plan, test, scope.class_name).expected:
            if line := lines.get(key_of_student(student)):
                line.entries[test] = MarkEntry(status="absent")
        for key, sittings in attempts.items():
            lines[key].entries[test] = marks.entry(sittings, attempt)
    return Gradebook(
        tests={test: test or report.bank_title for test in sat},
        lines=sorted(
            lines.values(),
            key=lambda line: (search_key(line.student.class_name), search_key(line.student.name)),
        ),
    )


def _unlisted(who: Who, shown_name: str) -> Student:
    """With no ID, only the name as it is shown tells them from a namesake at another site."""
    name = shown_name if who.name and not who.student_id else who.name
    return Student(id=who.student_id, name=name, class_name=who.class_name)


class _Marks:
    """What a gradebook takes from each sitting."""

    def __init__(self, rows: SittingRows) -> None:
        self._rows = rows
        self._complete, self._practice = rows.complete.tolist(), rows.practice.tolist()
        self._percents, self._days = finite_or_none(rows.percent), rows.columns.days().tolist()
        self._grades = rows.columns.column("decision").tolist()

    def entry(self, sittings: Sequence[int], attempt: Attempt) -> MarkEntry:
        """Only an attempt with a mark can count, so a retake that was cut short costs nothing."""
        complete = [each for each in sittings if self._complete[each]]
        marked = [each for each in complete if not self._practice[each]] or complete
        if not marked:
            return MarkEntry(status=self._why_no_mark(sittings[-1]), attempts=len(sittings))
        match attempt:
            case Attempt.FIRST:
                chosen = marked[0]
            case Attempt.BEST:
                chosen = max(marked, key=lambda each: self._percents[each] or 0)
            case Attempt.LATEST:
                chosen = marked[-1]
        percent = self._percents[chosen]
        return MarkEntry(
            status="practice" if self._practice[chosen] else "done",
            attempts=len(sittings),
            has_mark=True,
            percent=None if percent is None else round(percent, 1),
            grade=self._grades[chosen],
            day=self._days[chosen],
        )

    def _why_no_mark(self, index: int) -> str:
        if self._rows.left_out[index]:
            return "left out"
        return "unfinished" if self._rows.unfinished[index] else "incomplete"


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
    return [entry.status, entry.percent, entry.grade, entry.day or None, entry.attempts]


def _term(line: StudentLine, book: Gradebook) -> list[Cell]:
    """The percent is the mean of the marks that there are: an absence isn't a zero."""
    percents = [entry.percent for entry in line.entries.values() if entry.percent is not None]
    status = f"{len(percents)} of {count(len(line.entries), 'test')}"
    if all(entry.status == "absent" for entry in line.entries.values()):
        status = "absent" if line.entries else "no test"
    cells: list[Cell] = [status, round(fmean(percents), 1) if percents else None, None]
    for test in book.tests:
        entry = line.entries.get(test, MarkEntry(status=""))
        cells += [entry.percent, entry.grade if entry.has_mark else entry.status]
    return cells
