"""What a design is tried on: the questions, and the students, made up or real."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ucat.classroom.course.course import Course
from ucat.errors import UsageError
from ucat.files.bank.lines import format_number
from ucat.files.tables import parameters
from ucat.records import MAX_DIFFICULTY, Bank
from ucat.text import count, shorten
from ucat.units import AVERAGE, PER_LOGIT

MAX_STUDENTS = 2_000_000
MAX_SPREAD = 200


@dataclass(frozen=True)
class Population:
    """Simulated students, whose abilities are normal. In units."""

    students: int = 2000
    mean: float = AVERAGE
    sd: float = PER_LOGIT

    def __post_init__(self) -> None:
        if not 1 <= self.students <= MAX_STUDENTS:
            raise UsageError(f"The number of students must be from 1 to {MAX_STUDENTS:,}.")
        if not 1 <= self.mean <= MAX_DIFFICULTY:
            raise UsageError(f"The students' mean must be from 1 to {MAX_DIFFICULTY} units.")
        if not 0 <= self.sd <= MAX_SPREAD:
            raise UsageError(f"The students' spread must be from 0 to {MAX_SPREAD} units.")

    @classmethod
    def typed(cls, students: str, mean: str, sd: str) -> "Population":
        """A comma groups digits in the count, and is a decimal point in the others."""
        try:
            return cls(
                students=int("".join(students.replace(",", "").split())),
                mean=float(mean.replace(",", ".")),
                sd=float(sd.replace(",", ".")),
            )
        except ValueError:
            raise UsageError("Type a number in each box, such as 2000, 100 and 10.") from None

    def describe(self) -> str:
        who = count(self.students, "simulated student")
        return f"{who}, with mean {self.mean:g} and spread {self.sd:g} units"


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The questions to try, and the real answers to them, if there are any."""

    bank: Bank
    names: Sequence[str]  # as a table of scores titles them
    notes: tuple[str, ...] = ()
    scores: NDArray[np.int8] | None = None  # students × questions
    course: Course | None = None  # whose classes and history `prior_from` goes by

    @classmethod
    def of_course(cls, course: Course) -> "Subject":
        return replace(cls.of_bank(course.bank), course=course)

    @classmethod
    def of_bank(cls, bank: Bank) -> "Subject":
        return cls(bank=bank, names=[format_number(question.id) for question in bank])

    @classmethod
    def of_table(cls, path: Path) -> "Subject":
        table = parameters.read_items(path)
        unread = shorten(", ".join(table.unread), 200)
        notes = (f"{path}: these columns are not used: {unread}.",) if unread else ()
        return cls(
            bank=Bank(table.questions, exact=True),
            names=[question.text for question in table.questions],
            notes=notes,
        )

    def replaying(self, path: Path) -> "Subject":
        """Only the questions that the table has a column for are asked."""
        table = parameters.read_scores(path, self.names, [q.top_score for q in self.bank])
        absent, notes = table.scores[0] < 0, self.notes
        if absent.any():
            notes += (f"{path}: left out {count(int(absent.sum()), 'question')} with no column.",)
        if table.incomplete:
            notes += (f"{path}: left out {count(table.incomplete, 'student')} with gaps.",)
        pairs = zip(self.bank, absent, strict=True)
        bank = self.bank.with_questions(replace(q, retired=True) for q, gone in pairs if gone)
        return replace(self, bank=bank, notes=notes, scores=table.scores)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in parameters.SUFFIXES
