"""A bank with classes and named tests, and sittings of them with marks that a test can state."""

from dataclasses import replace
from datetime import UTC, datetime

from tests.support import key_of, make_bank, make_sitting, write_bank, wrong_of
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, Student
from ucat.classroom.course.plan.plan import NamedTest, Plan, Purpose
from ucat.classroom.course.protection import encryption
from ucat.records import Measure

BANK = make_bank(12)
ANN_A = Student(id="s-101", name="Ann Lee", class_name="8A", email="ann.a@school.test")
BEN = Student(id="s-102", name="Ben Okoro", class_name="8A", email="ben@school.test")
CY = Student(id="s-103", name="Cy Zoë", class_name="8A")
ANN_B = Student(id="s-201", name="Ann Lee", class_name="8B", email="ann.b@school.test")
TESTS = (
    NamedTest(name="Week 1", purpose=Purpose.GRADED, classes=("8A", "8B")),
    NamedTest(name="Warm-up", purpose=Purpose.PRACTICE, classes=("8A",)),
    NamedTest(name="Week 2", purpose=Purpose.GRADED, classes=("8A",)),
)


def sat(student, test, day, percent, **fields):
    """On that day of March, with a measure of 50 units more than the percent, ± 3."""
    usual = {
        "id": f"{student.id}{test}{day}".encode().hex(),
        "student_id": student.id,
        "class_name": student.class_name,
        "test": test,
        "purpose": "practice" if test == "Warm-up" else "graded",
        "date": datetime(2026, 3, day, 9, tzinfo=UTC),
        "measure": Measure(50 + percent, 3),
        "percent": percent,
        "decision": "pass" if percent >= 50 else "fail",
    }
    choices = {n: key_of(n) if n * 100 <= percent * 12 else wrong_of(n) for n in range(1, 13)}
    return make_sitting(BANK, student.name, choices, **usual | fields)


TERM = (
    sat(ANN_A, "Week 1", 2, 40),
    sat(BEN, "Week 1", 2, 70),
    sat(ANN_B, "Week 1", 3, 90),
    sat(ANN_A, "Warm-up", 6, 95),
    sat(ANN_A, "Week 2", 9, 60),
    sat(BEN, "Week 2", 9, 80),
)


def school(
    folder, sittings=TERM, students=(ANN_A, BEN, CY, ANN_B), tests=TESTS, bank=BANK, keys=None
):
    path = write_bank(folder, bank)
    if keys:
        encryption.encrypt(path, path.with_suffix(".sec"), keys)
        path.unlink()
        path = path.with_suffix(".sec")
    course = Course(path, keys=keys)
    course.change_plan(lambda _: Plan(tests=tuple(tests)).with_roster(Roster(tuple(students))))
    course.add_sittings(sittings)
    return course


def change_student(course, student, **changes):
    changed = [replace(student, **changes)]
    course.change_plan(lambda plan: plan.with_roster(plan.roster.with_students(changed)))
