"""A page of slips to cut up, each with one student's code."""

from collections.abc import Sequence
from pathlib import Path

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student, labelled
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.display import html

WARNING = "Anyone who reads a code can sit as that student. Delete the file once it is printed."


def with_codes_saved(course: Course) -> Plan:
    """A class list that was carried over, or a student typed into the file, has none yet."""
    plan = course.plan()
    if all(student.code for student in plan.roster.students):
        return plan
    return course.change_plan(lambda now: now.with_roster(now.roster))


def write_slips(path: Path, title: str, students: Sequence[Student]) -> None:
    html.write(path, "slips.html", title=title, students=labelled(students))
