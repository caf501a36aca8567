"""Which of a course's students each row of a sheet of results is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from ucat.classroom.course.plan.classes import Roster, Student
from ucat.files.paper.sheet import Paper
from ucat.text import name_key, search_key

_MOST_GUESSES = 50  # each one searches the whole class


class Match(NamedTuple):
    student: Student | None = None
    note: str = ""
    own_id: str = ""  # of someone who isn't listed, where that is the school's or all there is


class Matcher:
    """By ID, then email, then name. `expected` are those in the class, or sitting the test."""

    def __init__(self, roster: Roster, expected: Sequence[Student], papers: list[Paper]) -> None:
        self._roster = roster
        self._expected = {student.id for student in expected}
        self._by_number = _grouped(roster.students, lambda each: [_digits(each.school_id)])
        self._by_words = _grouped(
            roster.students, lambda each: map(_words, (each.name, *each.earlier_names))
        )
        self._by_first_name = _grouped(expected, lambda each: search_key(each.name).split()[:1])
        self._names = {name_key(student.name): student.name for student in expected}
        self._guesses = 0
        # Many tools number students in their own way.
        self._has_school_ids = any(map(self._by_id, papers))

    def match(self, paper: Paper) -> Match:
        only_id = paper.ids[0] if paper.ids and not paper.name else ""
        if not self._expected:
            return Match(own_id=only_id)
        named = self._by_name(paper)
        emailed = self._roster.matching(email=paper.email) if paper.email else []
        if student := self._by_id(paper) or _only(emailed):
            if (other := _only(named)) and other != student:
                return Match(other, f"its ID or email is {student.name}'s, but it goes by the name")
            return self._listed(student)
        if self._has_school_ids and paper.ids and named and all(s.school_id for s in named):
            note = f"the class list has this name with another ID than {paper.ids[0]}"
            return Match(note=note, own_id=paper.ids[0])
        if student := _only(named):
            return self._listed(student)
        if named:
            return Match(note="several students have this name. Add a column of IDs or emails")
        if student := _only(self._by_first_name.get(search_key(paper.name), [])):
            return Match(student, f"this is taken to be {student.name}")
        return Match(note=self._unlisted(paper) if paper.who else "", own_id=only_id)

    def _listed(self, student: Student) -> Match:
        if student.id in self._expected:
            return Match(student)
        where = f"in {student.class_name}" if student.class_name else "in no class now"
        return Match(student, f"this student is {where}")

    def _by_id(self, paper: Paper) -> Student | None:
        exact = (self._roster.by_id(identifier) for identifier in paper.ids)
        # A spreadsheet drops leading zeros, and a scanner adds them.
        loose = (_only(self._by_number.get(_digits(identifier), [])) for identifier in paper.ids)
        return next(filter(None, exact), None) or next(filter(None, loose), None)

    def _by_name(self, paper: Paper) -> list[Student]:
        if not paper.name:
            return []
        exact = self._roster.matching(name=paper.name)
        named = exact or self._by_words.get(_words(paper.name), [])
        named = [student for student in named if student.id in self._expected] or named
        return [s for s in named if name_key(s.class_name) == name_key(paper.class_name)] or named

    def _unlisted(self, paper: Paper) -> str:
        why = f"this {'name' if paper.name else 'student'} isn't on the class list"
        self._guesses += 1
        if self._guesses <= _MOST_GUESSES:
            for near in get_close_matches(name_key(paper.name), self._names, n=1, cutoff=0.8):
                why += f". If it is {self._names[near]}, correct the name in the reports"
        return why


def _only(students: list[Student]) -> Student | None:
    return students[0] if len(students) == 1 else None


def _words(name: str) -> str:
    """Equal for `Zoë Day` and `DAY, Zoe`."""
    return " ".join(sorted(re.findall(r"\w+", search_key(name))))


def _digits(identifier: str) -> str:
    return identifier.lstrip("0") if identifier.isdecimal() else ""


def _grouped(
    students: Iterable[Student], keys: Callable[[Student], Iterable[str]]
) -> dict[str, list[Student]]:
    groups = defaultdict(list)
    for student in students:
        for key in set(keys(student)) - {""}:
            groups[key].append(student)
    return dict(groups)
