"""Finding the one person who is to be erased, in a course or in its backups."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ucat.classroom.course import histories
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
    site: str | None = None  # of someone with no ID: one name at two sites is two people
    backup: str = ""  # its name, if they are no longer in the course itself

    def __str__(self) -> str:
        student = self.student
        facts = [student.class_name, student.id and f"ID {student.id}", student.email]
        if self.backup:
            facts.append(f"in {self.backup}")
        return ", ".join(filter(None, [self.name_and_site, *facts]))

    @property
    def name_and_site(self) -> str:
        name = self.student.name
        return name if self.site is None else f"{name}, {self.site or 'no site'}"

    @property
    def ids(self) -> list[str]:
        return list(filter(None, [self.student.id, *self.student.earlier_ids]))

    @property
    def names(self) -> list[str]:
        return [self.student.name, *self.student.earlier_names]

    def owns(self, *, identifier: str, name: str, site: str | None = None) -> bool:
        """A record with only a name is nobody's, if two students have that name."""
        if identifier:
            return name_key(identifier) in map(name_key, self.ids)
        is_elsewhere = site is not None and self.site not in (None, site)
        if is_elsewhere or not self.has_name(name):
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
    if not typed.strip():
        raise UcatError("Type the student's name or ID.")
    people = list(_people_in(course))
    for history in histories.others(course):
        with suppress(UcatError, OSError):
            people += _people_in(histories.reopened(course, history))
    for path in backups.known_backups(course):
        with suppress(UcatError, OSError), backups.unpacked(path, course.keys) as kept:
            people += _people_in(kept, path.name)
    if by_id := [each for each in people if each.owns(identifier=typed, name="")]:
        return by_id[:1]
    if at_site := [
        each
        for each in people
        if each.site is not None and name_key(each.name_and_site) == name_key(typed)
    ]:
        return at_site[:1]
    named = [each for each in people if each.has_name(typed)]
    found: list[Person] = []
    # A name with no ID is the same person as the one who has both.
    for person in [each for each in named if each.ids] or _one_a_site(named):
        if not any(each.owns(identifier=person.student.id, name="") for each in found):
            found.append(person)
    if not found:
        raise UcatError(
            f"No student has the ID or the name '{shorten(typed)}'. Check its spelling."
        )
    return found


def _one_a_site(named: list[Person]) -> list[Person]:
    by_site: dict[str | None, Person] = {}
    for person in named:
        by_site.setdefault(person.site, person)
    if len(by_site) > 1:
        return list(by_site.values())
    return [replace(person, site=None) for person in by_site.values()]


def _people_in(course: Course, backup: str = "") -> Iterator[Person]:
    roster = course.plan().roster
    for student in roster.students:
        yield Person(student=student, roster=roster, backup=backup)
    recorded = [(label.student_id, label.name, label.site) for label in course.history.labels()]
    for journal in journals(course.history):
        if entries := journal.read():
            opened = opening_of(entries)
            recorded.append((opened.student, name_in(entries), opened.site))
    for identifier, name, site in dict.fromkeys(recorded):
        if roster.owner(identifier=identifier, name=name) is None:
            student, own_site = Student(id=identifier, name=name), None if identifier else site
            yield Person(student=student, roster=roster, site=own_site, backup=backup)
