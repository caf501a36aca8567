"""Making and changing classes, so that every student keeps their own results and nobody else's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import (
    CARRIED_OVER,
    MAX_STUDENTS,
    Roster,
    Student,
    checked_name,
    new_id,
)
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.settings.people import People
from ucat.errors import UcatError
from ucat.files.tables.class_list import Listed
from ucat.text import count, name_key, some_of

_MOST_NAMED = 6


@dataclass(kw_only=True)
class Enrolment:
    """What a list does to a class."""

    plan: Plan
    class_name: str
    changes: dict[str, list[str]] = field(default_factory=dict)  # names, by what happens to them

    def lines(self) -> list[str]:
        students = self.plan.roster.classes[self.class_name]
        lines = [f"{self.class_name} has {count(len(students), 'student')}."]
        names = Counter(name_key(student.name) for student in students)
        twice = dict.fromkeys(each.name for each in students if names[name_key(each.name)] > 1)
        for what, who in (self.changes | {"Namesakes, kept apart": list(twice)}).items():
            if who:
                lines.append(f"{what}: {some_of(who, _MOST_NAMED, width=120)}.")
        return lines


def enrol(course: Course, name: str, listed: Sequence[Listed], *, whole: bool = True) -> Enrolment:
    """Save `enrolment`."""
    done = []

    def change(plan: Plan) -> Plan:
        done.append(enrolment(plan, name, listed, whole=whole))
        return done[0].plan

    course.change_plan(change)
    return done[0]


def enrolment(plan: Plan, name: str, listed: Sequence[Listed], *, whole: bool = True) -> Enrolment:
    """If the list is the `whole` class, those who aren't on it leave. Their results stay."""
    roster, name = plan.roster, own_spelling(plan.roster, checked_name(name, "class"))
    # A sheet of the whole year may say who is in which class.
    listed = [each for each in listed if name_key(each.class_name) == name_key(name)] or listed
    known = _recognised(roster, name, listed, whole)
    students = {student.id: student for student in roster.students}
    changes: dict[str, list[str]] = {"New": [], "Moved here": [], "Renamed": [], "Left": []}
    for number, row in enumerate(listed):
        before = known.get(number)
        after = _updated(roster, before or Student(id=row.id or new_id(), name=row.name), row)
        students[(before or after).id] = replace(after, class_name=name)
        if not before:
            changes["New"].append(row.name)
        elif before.class_name != name:
            changes["Moved here"].append(row.name)
        elif before.name != after.name:
            changes["Renamed"].append(f"{before.name} to {row.name}")
    staying = {student.id for student in known.values()}
    for student in roster.classes.get(name, []):
        if whole and student.id not in staying:
            students[student.id] = replace(student, class_name="")
            changes["Left"].append(student.name)
    if len(students) > MAX_STUDENTS:
        raise UcatError(f"A bank has at most {MAX_STUDENTS:,} students. Start a new year.")
    plan = plan.with_roster(Roster(tuple(students.values())))
    return Enrolment(plan=plan, class_name=name, changes=changes)


def with_known_values(plan: Plan, listed: Sequence[Listed]) -> Plan:
    """The students who are on this list gain its kept columns. Nobody joins, moves or leaves."""
    students = []
    for row in listed:
        alike = plan.roster.matching(identifier=row.id, email=row.email, name=row.name)
        if row.known and len(alike) == 1:
            students.append(replace(alike[0], known={**alike[0].known, **row.known}))
    if not students:
        raise UcatError(
            "Nobody with a number in that column is in a class here. Add the class first."
        )
    return plan.with_roster(plan.roster.with_students(students))


def own_spelling(roster: Roster, name: str) -> str:
    return next((each for each in roster.classes if name_key(each) == name_key(name)), name)


def _recognised(
    roster: Roster, class_name: str, listed: Sequence[Listed], whole: bool
) -> dict[int, Student]:
    """The student that each row is, by its index. IDs go first, then emails, then names."""
    found = {n: student for n, row in enumerate(listed) if (student := roster.by_id(row.id))}
    names = {name_key(row.name) for row in listed}
    for number, student in found.items():
        _refuse_roll_number(roster, class_name, listed[number], student, names)
    taken = {student.id for student in found.values()}
    emails = Counter(name_key(row.email) for row in listed)
    for number, row in enumerate(listed):
        for student in roster.matching(email=row.email) if number not in found else []:
            # Brothers and sisters may share a parent's address.
            renamed = (
                whole and student.class_name == class_name and emails[name_key(row.email)] == 1
            )
            same = renamed or name_key(student.name) == name_key(row.name)
            if same and student.id not in taken and not (row.id and student.school_id):
                found[number] = student
                taken.add(student.id)
                break
    # By name alone, someone in another class is a namesake. So is one who is added to their own.
    near = (CARRIED_OVER, "", class_name) if whole else (CARRIED_OVER, "")
    rest = {number: row for number, row in enumerate(listed) if number not in found}
    rows_named = Counter(name_key(row.name) for row in rest.values())
    for number, row in rest.items():
        alike = roster.matching(identifier=row.id, email=row.email, name=row.name)
        alike = [each for each in alike if each.id not in taken and each.class_name in near]
        alike = [each for each in alike if each.class_name == class_name] or alike
        if len(alike) > 1 and (row.id or row.email or len(alike) > rows_named[name_key(row.name)]):
            raise UcatError(
                f"There are {len(alike)} students named {row.name}, and the list doesn't say "
                "which is meant. Under Classes in the menu, give each an ID or take one out."
            )
        rows_named[name_key(row.name)] -= 1
        if alike:
            found[number] = alike[0]
            taken.add(alike[0].id)
    return found


def _refuse_roll_number(
    roster: Roster, class_name: str, row: Listed, owner: Student, names: set[str]
) -> None:
    """Numbers that start again in each class, or shift, would give one child another's results."""
    if name_key(owner.name) == name_key(row.name):
        return
    if row.email and name_key(row.email) == name_key(owner.email):
        return
    is_a_classmate = any(each.class_name == class_name for each in roster.matching(name=row.name))
    if owner.class_name != class_name or is_a_classmate or name_key(owner.name) in names:
        raise UcatError(
            f"The list gives {row.name} the ID {row.id}, which is {owner.name}'s. An ID must be "
            "one student's for good. Mend it, or take the column of IDs out."
        )


def _updated(roster: Roster, student: Student, row: Listed) -> Student:
    """What the row leaves empty stays as it is."""
    if row.extra_minutes is not None and row.extra_percent is not None:
        special = replace(
            student.accommodations, extra_minutes=row.extra_minutes, extra_percent=row.extra_percent
        )
        student = replace(student, accommodations=special)
    fresh = set(map(name_key, row.known))
    older = {name: value for name, value in student.known.items() if name_key(name) not in fresh}
    student = replace(student, known=older | row.known)
    if row.id and not roster.by_id(row.id):
        student = with_id(student, row.id)
    return with_name(roster, replace(student, email=row.email or student.email), row.name)


def with_id(student: Student, identifier: str) -> Student:
    if name_key(identifier) == name_key(student.id):
        return student
    earlier = [each for each in student.earlier_ids if name_key(each) != name_key(identifier)]
    return replace(student, id=identifier, earlier_ids=(*earlier, student.id))


def with_name(roster: Roster, student: Student, name: str) -> Student:
    """Sittings that have only the old name stay theirs, if they were."""
    owner, earlier = roster.owner(identifier="", name=student.name), student.earlier_names
    was_theirs = owner and owner.id in (student.id, *student.earlier_ids)
    if was_theirs and name_key(student.name) not in map(name_key, (name, *earlier)):
        earlier = (*earlier, student.name)
    return replace(student, name=name, earlier_names=earlier)


def with_student(plan: Plan, before: Student, after: Student) -> Plan:
    """One student changed. The open test's list follows, and leaves their extra time to them."""
    roster, people = plan.roster, plan.settings.people
    other = roster.by_id(after.id)
    if other and other.id != before.id:
        raise UcatError(f"{after.id} is {other.name}'s ID.")
    if roster.owner(identifier="", name=before.name) == before:
        old = name_key(before.name)
        names = [after.name if name_key(each) == old else each for each in people.class_list]
        people = People(
            class_list=tuple({name_key(each): each for each in names}.values()),
            extra_time={who: n for who, n in people.extra_time.items() if name_key(who) != old},
        )
    students = tuple(after if each.id == before.id else each for each in roster.students)
    plan = replace(plan, settings=replace(plan.settings, people=people))
    return plan.with_roster(Roster(students))


def with_class_renamed(plan: Plan, old: str, typed: str) -> Plan:
    new = checked_name(typed, "class")
    if name_key(new) != name_key(old) and own_spelling(plan.roster, new) in plan.roster.classes:
        raise UcatError(f"There is a class {new} already.")
    moved = [replace(student, class_name=new) for student in plan.roster.classes.get(old, [])]
    tests = tuple(
        replace(test, classes=tuple({new if each == old else each: 0 for each in test.classes}))
        for test in plan.tests
    )
    return replace(plan.with_roster(plan.roster.with_students(moved)), tests=tests)


def without_class(plan: Plan, name: str) -> Plan:
    """Its students stay known, in no class, so that they keep their results."""
    leavers = [replace(student, class_name="") for student in plan.roster.in_classes([name])]
    return plan.with_roster(plan.roster.with_students(leavers))


def with_class_copied(plan: Plan, students: Sequence[Student]) -> Plan:
    """Another bank's class, with its codes, so that the same slips serve for both."""
    listed = [Listed(line=0, name=each.name, id=each.id, email=each.email) for each in students]
    plan = enrolment(plan, students[0].class_name, listed).plan
    copies = [
        replace(here, code=student.code, accommodations=student.accommodations)
        for student in students
        if (here := plan.roster.by_id(student.id))
    ]
    return plan.with_roster(plan.roster.with_students(copies))
