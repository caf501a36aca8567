"""What a calibration takes, and the estimates that either method gives back."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ucat.measurement.models import Bools, Floats, Ints, Items


@dataclass(frozen=True, kw_only=True)
class Responses:
    """Flat arrays with one entry an answer. Students and questions count from 0."""

    student: Ints
    question: Ints
    score: Ints
    # For each student, where they come from populations with means of their own, such as sites.
    population: Ints | None = None

    @classmethod
    def from_matrix(cls, matrix: NDArray[np.number]) -> Self:
        """From students × questions, where NaN or a negative number means not asked."""
        student, question = np.nonzero(matrix >= 0)
        score = matrix[student, question].astype(np.intp)
        return cls(student=student, question=question, score=score)

    def __len__(self) -> int:
        return len(self.score)

    @property
    def students(self) -> int:
        return int(self.student.max(initial=-1)) + 1

    def only(self, keep: Bools) -> "Responses":
        if keep.all():
            return self
        return replace(
            self, student=self.student[keep], question=self.question[keep], score=self.score[keep]
        )

    def renumbered(self) -> tuple["Responses", Ints]:
        """With no gaps among students or questions; and each question's former number."""
        student_present = np.bincount(self.student) > 0
        question_present = np.bincount(self.question) > 0
        if student_present.all() and question_present.all():
            return self, np.arange(len(question_present))
        question = (np.cumsum(question_present) - 1)[self.question]
        return replace(self.without_gaps(), question=question), np.flatnonzero(question_present)

    def without_gaps(self) -> "Responses":
        """With no gaps among students. The questions and the populations keep their numbers."""
        present = np.bincount(self.student) > 0
        return replace(
            self,
            student=(np.cumsum(present) - 1)[self.student],
            population=None if self.population is None else self.population[present.nonzero()],
        )

    def tally(self, items: Items) -> Floats:
        """How often each score was given, as questions × scores."""
        categories = 2 if items.steps is None else items.steps.shape[1] + 1
        cell = self.question * categories + self.score
        counts = np.bincount(cell, minlength=len(items) * categories)
        return counts.reshape(-1, categories).astype(float)


@dataclass(frozen=True, kw_only=True)
class Start:
    """What is known before the answers. Arrays have an entry a question."""

    items: Items  # the priors' centres, as the bank states them
    chance: Floats  # the floor if students guessed blindly; 0 where they can't
    guessing: float  # the share of that floor to start from
    rating_scale: Ints  # equal numbers, and equal starting steps, for questions that share steps
    prior_group: Ints  # questions of one group share the width of their difficulties' prior

    @classmethod
    def of(cls, items: Items) -> Self:
        """Questions that share no steps, and that nobody can guess."""
        return cls(
            items=items,
            chance=np.zeros(len(items)),
            guessing=1.0,
            rating_scale=np.arange(len(items)),
            prior_group=np.zeros(len(items), dtype=np.intp),
        )

    def take(self, index: Ints) -> "Start":
        return Start(
            items=self.items.take(index),
            chance=self.chance[index],
            guessing=self.guessing,
            rating_scale=self.rating_scale[index],
            prior_group=self.prior_group[index],
        )


@dataclass(frozen=True, kw_only=True)
class Solution:
    """For the questions that a method was given."""

    items: Items  # as a bank would state them
    se: Floats  # of each difficulty
    converged: bool
    ability_mean: float
    ability_sd: float
    guessing: float = 0.0  # the bank's share of 1/options
    # Each population's mean less `ability_mean`, in units of `ability_sd`, which is within them.
    offsets: Floats = field(default_factory=lambda: np.zeros(0))


def shifted(items: Items, logits: float) -> Items:
    """The same curves, moved up the scale."""
    if items.guess is None or items.omega is None:
        return replace(items, b=items.b + logits)
    return replace(items, b=items.b + logits, guess=items.guess - items.omega * logits)
