"""A gradebook as the CSV files that Moodle's and Canvas's grade importers read.

The layouts follow `grade/import/csv/classes/load_data.php` in Moodle, and
`lib/gradebook_importer.rb` in Canvas. Each writer returns what the teacher should be told.
"""

from collections import Counter
from pathlib import Path

from ucat.classroom.course.plan.classes import Student
from ucat.classroom.reports.exports.gradebook import Gradebook, StudentLine
from ucat.errors import UcatError
from ucat.files.tables.writer import Cell, write_sheet
from ucat.text import name_key, some_of


class _Dash(float):
    """A lone minus sign. As text, it would get the apostrophe that guards against formulas."""

    def __str__(self) -> str:
        return "-"

    __repr__ = __str__


_MOODLES_NO_MARK = _Dash("nan")  # an empty cell isn't taken for none in a new grade item


def check_name(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise UcatError(f"{path}: end the name in .csv, which is what the importer reads.")


def write_moodle(path: Path, book: Gradebook) -> str:
    """Moodle finds students by one column, and gives a row where that is empty to the student in
    the row above. So there is only one such column, and no row without it.
    """
    _require_marks(book)
    emails = [line.student.email for line in book.lines]
    ids = [line.student.school_id for line in book.lines]
    heading, keys = "Email address", emails
    if len(set(ids) - {""}) > len(set(emails) - {""}):
        heading, keys = "ID number", ids
    uses = Counter(map(name_key, keys))
    rows: list[list[Cell]] = []
    left_out = []
    for key, line in zip(keys, book.lines, strict=True):
        if key and uses[name_key(key)] == 1:
            rows.append([key, line.student.name, *_percents(line, book, no_mark=_MOODLES_NO_MARK)])
        else:
            left_out.append(line.student.name)
    if not rows:
        raise UcatError(
            "Moodle finds students by email or ID number, and these have neither. "
            "Update the class from Moodle's list of participants first."
        )
    write_sheet(path, [heading, "Name", *book.tests.values()], rows)
    advice = (
        f"In Moodle, choose Grades, Import, CSV file. Map from and to '{heading}', and map each "
        "test to a grade item out of 100."
    )
    return advice + _left_out(left_out, f"with no {heading} of their own")


def write_canvas(path: Path, book: Gradebook) -> str:
    """Canvas tries its own ID, the SIS ID, the login, and then takes the first with the name.

    Its own ID stays empty: a school's number there could be another student's.
    """
    _require_marks(book)
    names = Counter(name_key(line.student.name) for line in book.lines)
    rows: list[list[Cell]] = [["Points Possible", "", "", "", "", *[100] * len(book.tests)]]
    left_out = []
    for line in book.lines:
        student = line.student
        if student.school_id or student.email or names[name_key(student.name)] == 1:
            rows.append([*_in_canvas(student), *_percents(line, book, no_mark="")])
        else:
            left_out.append(student.name)
    heading = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *book.tests.values()]
    write_sheet(path, heading, rows)
    advice = "In Canvas, choose Grades, then Import. Each test is out of 100 points."
    return advice + _left_out(left_out, "as namesakes with no ID or email")


def _in_canvas(student: Student) -> list[Cell]:
    return [student.name, "", student.school_id, student.email, student.class_name]


def _require_marks(book: Gradebook) -> None:
    if not any(entry.status == "done" for line in book.lines for entry in line.entries.values()):
        raise UcatError("There are no marks to send. Practice gives none.")


def _percents(line: StudentLine, book: Gradebook, *, no_mark: Cell) -> list[Cell]:
    entries = (line.entries.get(test) for test in book.tests)
    return [entry.percent if entry and entry.status == "done" else no_mark for entry in entries]


def _left_out(names: list[str], why: str) -> str:
    return f"\nLeft out, {why}: {some_of(names, 40)}. Enter their marks by hand." if names else ""
