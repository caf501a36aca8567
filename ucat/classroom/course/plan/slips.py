"""A page of slips to cut up, each with one student's code."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, labelled
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.display import html
from ucat.errors import UcatError

WARNING = "Anyone who reads a code can sit as that student. Delete the file once it is printed."


def with_codes_saved(course: Course) -> Plan:
    """A class list that was carried over, or a student typed into the file, has none yet."""
    plan = course.plan()
    if all(student.code for student in plan.roster.students):
        return plan
    return course.change_plan(lambda now: now.with_roster(now.roster))


def write_slips(path: Path, title: str, students: Sequence[Student]) -> None:
    html.write(path, "slips.html", title=title, students=labelled(students))


def pages_beside(course: Course) -> list[Path]:
    """The pages of slips in the bank's folder that show any of its codes, whatever their names."""
    codes: list[bytes] = []
    with suppress(UcatError):  # faulty settings may be encrypted too
        students = course.plan().roster.students
        codes = [f'<p class="code">{each.code}</p>'.encode() for each in students if each.code]
    beside = course.path.parent.iterdir()
    pages = (path for path in beside if path.suffix.lower() in (".html", ".htm"))
    return sorted(path for path in pages if codes and _shows_any(path, codes))


def _shows_any(path: Path, codes: Sequence[bytes]) -> bool:
    with suppress(OSError):
        page = path.read_bytes()
        return b'<main class="slips">' in page and any(code in page for code in codes)
    return False
