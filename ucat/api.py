"""ucat from Python: load a bank, run a design step by step, score, simulate and calibrate.

Figures are in units, as everywhere that people see them. docs/python.md has examples.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design, model_faults
from ucat.adaptive.engine import Engine
from ucat.adaptive.figures import Figures
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.classroom import simulation
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_file import with_design
from ucat.errors import UcatError, UsageError
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.files.tables.parameters import read_items
from ucat.measurement.calibration import calibrate as calibration
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Items
from ucat.records import Bank, Ended, Measure, Question, QuestionId, Role
from ucat.units import span_to_units, to_logits, to_units

__all__ = [
    "Bank",
    "Design",
    "Question",
    "Score",
    "Sitting",
    "UcatError",
    "calibrate",
    "load_bank",
    "load_design",
    "score",
    "simulate",
]


@dataclass(frozen=True)
class Score:
    measure: Measure | None  # None with no scored answer
    decision: str  # "pass", "fail" or a grade's name; empty with no cuts
    forced: bool


def load_bank(path: str | PathLike[str], passphrase: str | None = None) -> Bank:
    """A question file, or a parameter table (.csv, .tsv or .xlsx)."""
    if simulation.is_table(path := Path(path)):
        return Bank(read_items(path).questions)
    return BankFile.read(path, Keys(passphrase) if passphrase else None).bank


def load_design(name: str | PathLike[str] = "ucat", **options: Any) -> Design:
    """A named design or a TOML file, with any of its keys changed."""
    return with_design(Settings(), fspath(name)).override(**options).design


class Sitting:
    """One student's test, a step at a time. Nothing is written to disk."""

    def __init__(
        self, bank: Bank, design: Design | None = None, *, seed: int, start: float | None = None
    ) -> None:
        """`start` is this student's starting level, and the mean of a Bayesian prior."""
        self._bank, self._design = bank, design or load_design()
        pool = BankArrays.from_questions(bank.questions)
        check_design(self._design, pool)
        logits = None if start is None else to_logits(float(start))
        self._engine = Engine(pool, self._design, [seed], start=logits)

    @property
    def question(self) -> Question | None:
        """The question to answer, or None once the sitting has ended."""
        return None if self.ended else self._bank.questions[self._engine.question[0]]

    @property
    def role(self) -> Role | None:
        return None if self.ended else list(Role)[self._engine.role[0]]

    @property
    def ended(self) -> Ended | None:
        code = self._engine.ended[0]
        return list(Ended)[code] if code >= 0 else None

    def answer(self, points: int) -> None:
        """1 for right and 0 for wrong; `question.score(choice)` gives it for an option."""
        if (question := self.question) is None:
            raise UsageError("This sitting has ended.")
        self._engine.answer(_checked(question, points))

    def result(self) -> Score:
        """On the answers so far."""
        return _score_of(self._engine.result(), self._design)


def score(bank: Bank, answers: Mapping[QuestionId, int], design: Design | None = None) -> Score:
    """What a design reports for these points on these questions, in this order."""
    if unknown := [identifier for identifier in answers if identifier not in bank.position]:
        raise UsageError(f"The bank has no question {unknown[0]!r}.")
    design, pool = design or load_design(), BankArrays.from_questions(bank.questions)
    if faults := list(model_faults(design, pool)):
        raise UsageError("\n".join(faults))
    positions = [bank.position[identifier] for identifier in answers]
    points = [_checked(bank[identifier], given) for identifier, given in answers.items()]
    return _score_of(score_patterns(pool, design, [positions], [points]), design)


def simulate(
    bank: Bank,
    design: Design | None = None,
    *,
    students: int = 2000,
    mean: float = 100,
    sd: float = 10,
    seed: int = 1,
) -> Figures:
    """The figures of `ucat simulate`, under the names that its JSON has."""
    subject = simulation.Subject.of_bank(bank.questions)
    population = simulation.Population(students, mean, sd)
    return simulation.try_designs(subject, [design or load_design()], population, seed)[0].figures


def calibrate(bank: Bank, scores: ArrayLike, method: str = "marginal", prior: bool = True) -> Bank:
    """The bank with Rasch difficulties, their ranges and steps estimated from `scores`.

    `scores` is students × questions, in the bank's order, with NaN where one wasn't asked.
    """
    matrix = np.asarray(scores, dtype=float)
    if matrix.ndim != 2 or matrix.shape[1] != len(bank.questions) or (matrix % 1 > 0).any():
        raise UsageError("Give a table of whole scores: a row a student, a column a question.")
    if method not in tuple(calibration.Method):
        raise UsageError(f"The method is {' or '.join(calibration.Method)}, not {method!r}.")
    scales = [question.scale or f"\n{n}" for n, question in enumerate(bank.questions)]
    found = calibration.calibrate(
        Items.from_questions(bank.questions),
        Responses.from_matrix(matrix),
        method,
        prior=prior,
        scale=np.unique(scales, return_inverse=True)[1],
    )
    if not found.converged:
        raise UcatError("The calibration didn't converge. More answers may help.")
    questions = (_calibrated(question, found, n) for n, question in enumerate(bank.questions))
    return replace(bank, questions=tuple(questions))


def _calibrated(question: Question, found: calibration.Calibration, index: int) -> Question:
    if np.isnan(found.se[index]):
        return question
    difficulty, se = to_units(float(found.items.b[index])), span_to_units(float(found.se[index]))
    steps = question.steps
    if found.items.steps is not None and question.top_score > 1:
        steps = tuple(span_to_units(found.items.steps[index, : question.top_score]).tolist())
    around = (difficulty - se, difficulty + se)
    return replace(question, difficulty=difficulty, range=around, steps=steps)


def _checked(question: Question, points: int) -> int:
    if points not in range(question.top_score + 1):
        wanted = f"a score from 0 to {question.top_score}"
        raise UsageError(f"Question {question.id} takes {wanted}, not {points!r}.")
    return int(points)


def _score_of(result: Marks, design: Design) -> Score:
    decision = design.grades[result.decision[0]] if result.decision[0] >= 0 else ""
    return Score(result.measure(), decision, bool(result.forced[0]))
