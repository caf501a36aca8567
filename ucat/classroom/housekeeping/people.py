"""Finding the one person who is to be erased, in a course or in its backups."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Roster, Student
from ucat.classroom.housekeeping import backups
from ucat.errors import UcatError
from ucat.files.history.events import name_in, opening_of
from ucat.files.history.journal import journals
from ucat.text import name_key, shorten


@dataclass(frozen=True, kw_only=True)
class Person:
    student: Student  # with no ID, for someone who only ever typed a name
    roster: Roster  # the one that they were found in, which knows their namesakes
    backup: str = ""  # its name, if they are no longer in the course itself

    def __str__(self) -> str:
        student = self.student
        facts = [student.class_name, student.id and f"ID {student.id}", student.email]
        if self.backup:
            facts.append(f"in {self.backup}")
        return ", ".join(filter(None, [student.name, *facts]))

    @property
    def ids(self) -> list[str]:
        return list(filter(None, [self.student.id, *self.student.earlier_ids]))

    @property
    def names(self) -> list[str]:
        return [self.student.name, *self.student.earlier_names]

    def owns(self, *, identifier: str, name: str) -> bool:
        """A record with only a name is nobody's, if two students have that name."""
        if identifier:
            return name_key(identifier) in map(name_key, self.ids)
        if not self.has_name(name):
            return False
        owner = self.roster.owner(identifier="", name=name)
        return owner.id == self.student.id if owner else not self.roster.matching(name=name)

    def among(self, roster: Roster) -> "Person":
        """In another year's files, a bare name may mean someone else."""
        return replace(self, roster=roster) if roster.matching(name=self.student.name) else self

    def has_name(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.names)


def find_people(course: Course, typed: str) -> list[Person]:
    """Whoever has this ID, or else everyone with this name. Raises UcatError if nobody has."""
    people = list(_people_in(course))
    for path in backups.known_backups(course):
        with suppress(UcatError, OSError), backups.unpacked(path, course.keys) as kept:
            people += _people_in(kept, path.name)
    if by_id := [each for each in people if each.owns(identifier=typed, name="") and typed]:
        return by_id[:1]
    named = [each for each in people if each.has_name(typed) and typed.strip()]
    found: list[Person] = []
    # A name with no ID is the same person as the one who has both.
    for person in [each for each in named if each.ids] or named[:1]:
        if not any(each.owns(identifier=person.student.id, name="") for each in found):
            found.append(person)
    if not found:
        raise UcatError(
            f"No student has the ID or the name '{shorten(typed)}'. Check its spelling."
        )
    return found


def _people_in(course: Course, backup: str = "") -> Iterator[Person]:
    roster = course.plan().roster
    for student in roster.students:
        yield Person(student=student, roster=roster, backup=backup)
    recorded = [(label.student_id, label.name) for label in course.history.labels()]
    for journal in journals(course.history):
        if entries := journal.read():
            recorded.append((opening_of(entries).student, name_in(entries)))
    for identifier, name in dict.fromkeys(recorded):
        if roster.owner(identifier=identifier, name=name) is None:
            yield Person(student=Student(id=identifier, name=name), roster=roster, backup=backup)
