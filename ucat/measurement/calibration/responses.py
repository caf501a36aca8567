"""Answers as a calibration takes them, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Bools, Floats, Ints, Items


@dataclass(frozen=True)
class Responses:
    """Flat arrays with one entry an answer. Students and questions count from 0."""

    student: Ints
    question: Ints
    score: Ints

    @classmethod
    def from_matrix(cls, matrix: NDArray[np.number]) -> Self:
        """From students × questions, where NaN or a negative number means not asked."""
        student, question = np.nonzero(matrix >= 0)
        return cls(student, question, matrix[student, question].astype(np.intp))

    def __len__(self) -> int:
        return len(self.score)

    @property
    def students(self) -> int:
        return int(self.student.max(initial=-1)) + 1

    def only(self, keep: Bools) -> "Responses":
        if keep.all():
            return self
        return Responses(self.student[keep], self.question[keep], self.score[keep])

    def renumbered(self) -> tuple["Responses", Ints]:
        """With no gaps among students or questions; and each question's former number."""
        students, questions = np.bincount(self.student) > 0, np.bincount(self.question) > 0
        student, question = np.cumsum(students) - 1, np.cumsum(questions) - 1
        dense = Responses(student[self.student], question[self.question], self.score)
        return dense, np.flatnonzero(questions)

    def tally(self, items: Items) -> Floats:
        """How often each score was given, as questions × scores."""
        width = 2 if items.steps is None else items.steps.shape[1] + 1
        counts = np.bincount(self.question * width + self.score, minlength=len(items) * width)
        return counts.reshape(-1, width).astype(float)


class Fit(NamedTuple):
    items: Items
    se: Floats  # of each difficulty
    converged: bool
    ability_mean: float
    ability_sd: float
