"""Students and their classes, and which student a sitting or a row of results belongs to."""

import hashlib
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ucat.classroom.course.settings.people import People
from ucat.errors import UcatError
from ucat.records import Sitting
from ucat.text import MAX_NAME, name_key, one_line, search_key

MAX_STUDENTS = 20_000
CARRIED_OVER = "Class list"  # the class that the open test's list of names becomes
CODE_LENGTH = 6
_CODE_LETTERS = "CDFGHJKMNPQRTVWXY346789"  # they spell no word, and none looks like another
_OWN_ID = "ucat-"


@dataclass(frozen=True, kw_only=True)
class Accommodations:
    extra_minutes: float = 0
    extra_percent: float = 0  # of a test's time limit
    high_contrast: bool = False
    wide_spacing: bool = False
    read_aloud: bool = False

    @property
    def extra_time(self) -> str:
        """As it is typed."""
        parts = [(self.extra_percent, "%"), (self.extra_minutes, " minutes")]
        return " and ".join(f"{amount:g}{unit}" for amount, unit in parts if amount)

    def in_words(self) -> str:
        parts = {
            f"+{self.extra_time}": self.extra_time,
            "contrast": self.high_contrast,
            "spacing": self.wide_spacing,
            "read aloud": self.read_aloud,
        }
        return ", ".join(words for words, wanted in parts.items() if wanted)

    def minutes_for(self, time_limit: float) -> float:
        return time_limit * (1 + self.extra_percent / 100) + self.extra_minutes


@dataclass(frozen=True, kw_only=True)
class Student:
    id: str
    name: str
    class_name: str = ""  # empty once they have left: their results stay theirs
    email: str = ""
    code: str = ""
    accommodations: Accommodations = Accommodations()
    earlier_ids: tuple[str, ...] = ()
    earlier_names: tuple[str, ...] = ()  # a sitting with one of these and no ID is theirs
    # Columns of the class's list that were kept, by heading, for `prior_from`.
    known: Mapping[str, float] = field(default_factory=dict, hash=False)

    def value_of(self, column: str) -> float | None:
        return next(
            (v for name, v in self.known.items() if name_key(name) == name_key(column)), None
        )

    @property
    def school_id(self) -> str:
        """Empty if the class's list had no IDs, so that ucat made this one up."""
        return "" if self.id.startswith(_OWN_ID) else self.id


@dataclass(frozen=True)
class Roster:
    """Every student of a course. IDs, emails and names match in any letter case."""

    students: tuple[Student, ...] = ()

    @cached_property
    def classes(self) -> dict[str, list[Student]]:
        classes = defaultdict(list)
        for student in self.students:
            if student.class_name:
                classes[student.class_name].append(student)
        return {name: classes[name] for name in sorted(classes, key=search_key)}

    def class_named(self, typed: str) -> str:
        """The class's own spelling of its name."""
        for name in self.classes:
            if name_key(name) == name_key(typed):
                return name
        advice = f"Use {', '.join(self.classes)}." if self.classes else "Add it first."
        raise UcatError(f"There is no class '{typed}'. {advice}")

    def in_classes(self, names: Iterable[str]) -> list[Student]:
        return [student for name in names for student in self.classes.get(name, [])]

    def by_id(self, identifier: str) -> Student | None:
        return self._by_id.get(name_key(identifier))

    def by_code(self, typed: str) -> Student | None:
        return self._by_code.get(code_key(typed))

    def student_of(self, sitting: Sitting) -> Student | None:
        return self.owner(identifier=sitting.student_id, name=sitting.name)

    def owner(self, *, identifier: str, name: str) -> Student | None:
        """Whose sitting it is. With only a name it is nobody's, if two students have that name."""
        if identifier:
            return self.by_id(identifier)
        key = name_key(name)
        found = self._by_earlier_name.get(key) or self._by_name.get(key, [])
        return found[0] if len(found) == 1 else None

    def matching(self, *, identifier: str = "", email: str = "", name: str = "") -> list[Student]:
        """By the surest of those given that finds anyone. Several students are namesakes."""
        if student := self.by_id(identifier):
            return [student]
        if found := self._by_email.get(name_key(email)):
            return found
        named = self._by_name.get(name_key(name)) or self._by_earlier_name.get(name_key(name), [])
        # Someone with another ID or email is another person, whatever their name.
        return [
            student
            for student in named
            if not (identifier and student.school_id) and not (email and student.email)
        ]

    def with_students(self, students: Iterable[Student]) -> "Roster":
        """Each replaces the one with its ID, or goes last."""
        merged = {student.id: student for student in (*self.students, *students)}
        return Roster(tuple(merged.values()))

    def with_codes(self) -> "Roster":
        """Each student gets a code that nobody else has, unless they have one."""
        taken, students = set(self._by_code), []
        for student in self.students:
            if self.by_code(student.code) is not student:
                code = _new_code()
                while code in taken:
                    code = _new_code()
                taken.add(code)
                student = replace(student, code=code)
            students.append(student)
        return Roster(tuple(students))

    @cached_property
    def _by_id(self) -> dict[str, Student]:
        earlier = {name_key(old): each for each in self.students for old in each.earlier_ids}
        return earlier | {name_key(student.id): student for student in self.students}

    @cached_property
    def _by_code(self) -> dict[str, Student]:
        return {code_key(each.code): each for each in reversed(self.students) if each.code}

    @cached_property
    def _by_email(self) -> dict[str, list[Student]]:
        return _grouped((student.email, student) for student in self.students if student.email)

    @cached_property
    def _by_name(self) -> dict[str, list[Student]]:
        return _grouped((student.name, student) for student in self.students)

    @cached_property
    def _by_earlier_name(self) -> dict[str, list[Student]]:
        return _grouped((name, each) for each in self.students for name in each.earlier_names)


def _grouped(pairs: Iterable[tuple[str, Student]]) -> dict[str, list[Student]]:
    groups = defaultdict(list)
    for text, student in pairs:
        groups[name_key(text)].append(student)
    return dict(groups)


def labelled(students: Sequence[Student]) -> dict[str, Student]:
    """Each under their name. Namesakes get their class, or within a class their ID or a number."""
    named = Counter(name_key(each.name) for each in students)
    in_class = Counter((name_key(each.name), each.class_name) for each in students)
    so_far: Counter[tuple[str, str]] = Counter()
    labels = {}
    for student in students:
        key, label = (name_key(student.name), student.class_name), student.name
        so_far[key] += 1
        if in_class[key] > 1:
            label += f" ({student.school_id or f'{student.class_name} no. {so_far[key]}'.strip()})"
        elif named[name_key(student.name)] > 1:
            label += f" ({student.class_name or 'no class'})"
        labels[label] = student
    return labels


def checked_name(typed: str, of: str) -> str:
    if not 0 < len(name := one_line(typed)) <= MAX_NAME:
        raise UcatError(f"Give the {of} a name, of at most {MAX_NAME} characters.")
    return name


def new_id() -> str:
    """Random, so that no newcomer inherits the results of a student who was removed."""
    return _OWN_ID + secrets.token_hex(5)


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(CODE_LENGTH))


def code_from(secret: str) -> str:
    """One that looks like a student's, and follows from the secret."""
    digest = hashlib.sha256(secret.encode()).digest()
    return "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in digest[:CODE_LENGTH])


def code_key(typed: str) -> str:
    """Letter case, spaces and hyphens don't matter."""
    return "".join(letter for letter in typed.upper() if letter.isalnum())


def carried_over(people: People) -> tuple[Student, ...]:
    """A list of names as a class. The IDs follow from the names, as they aren't stored yet."""
    return tuple(
        Student(
            id=_OWN_ID + hashlib.sha256(name_key(name).encode()).hexdigest()[:10],
            name=name,
            class_name=CARRIED_OVER,
            accommodations=Accommodations(extra_minutes=people.extra_minutes(name)),
            earlier_names=(name,),
        )
        for name in people.class_list
    )
