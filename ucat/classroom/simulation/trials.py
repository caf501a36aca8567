"""What is tried, on whom, and what comes of it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.figures import Figures, figures_of, poorly_served
from ucat.adaptive.simulation import Outcome, Students, simulate
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_line import settings_line
from ucat.classroom.simulation.words import advice
from ucat.errors import UsageError
from ucat.files.bank.lines import format_number
from ucat.files.tables import parameters
from ucat.measurement.models import Floats
from ucat.progress import Progress, part, silent
from ucat.records import MAX_DIFFICULTY, Ended, Question
from ucat.text import count, shorten
from ucat.units import AVERAGE, PER_LOGIT, span_to_logits, to_logits, to_units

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
        try:
            whole = int("".join(students.replace(",", "").split()))
            return cls(whole, float(mean.replace(",", ".")), float(sd.replace(",", ".")))
        except ValueError:
            raise UsageError("Type a number in each box, such as 2000, 100 and 10.") from None

    def describe(self) -> str:
        who = count(self.students, "simulated student")
        return f"{who}, with mean {self.mean:g} and spread {self.sd:g} units"


@dataclass(frozen=True)
class Trial:
    """One design's simulation."""

    design: Design
    figures: Figures
    advice: list[str]  # in plain words

    @property
    def label(self) -> str:
        return settings_line(Settings(self.design))


@dataclass(frozen=True)
class Subject:
    """The questions to try, and the real answers to them, if there are any."""

    questions: Sequence[Question]
    names: Sequence[str]  # as a table of scores titles them
    notes: tuple[str, ...] = ()
    scores: NDArray[np.int8] | None = None

    @classmethod
    def of_bank(cls, questions: Sequence[Question]) -> "Subject":
        return cls(questions, [format_number(question.id) for question in questions])

    @classmethod
    def of_table(cls, path: Path) -> "Subject":
        table = parameters.read_items(path)
        unread = shorten(", ".join(table.unread), 200)
        notes = (f"{path}: these columns are not used: {unread}.",) if unread else ()
        return cls(table.questions, [question.text for question in table.questions], notes)

    def replaying(self, path: Path) -> "Subject":
        """Only the questions that the table has a column for are asked."""
        table = parameters.read_scores(path, self.names, [q.top_score for q in self.questions])
        absent, notes = table.scores[0] < 0, self.notes
        if absent.any():
            notes += (f"{path}: left out {count(int(absent.sum()), 'question')} with no column.",)
        if table.incomplete:
            notes += (f"{path}: left out {count(table.incomplete, 'student')} with gaps.",)
        questions = [
            replace(question, retired=True) if gone else question
            for question, gone in zip(self.questions, absent, strict=True)
        ]
        return Subject(questions, self.names, notes, table.scores)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in parameters.SUFFIXES


def try_designs(
    subject: Subject,
    designs: Sequence[Design],
    population: Population,
    seed: int,
    progress: Progress = silent,
) -> list[Trial]:
    """Every design meets the same students, who answer any one question the same way each time."""
    pool = BankArrays.from_questions(subject.questions)
    for design in designs:
        try:
            check_design(design, pool)
        except UsageError as error:
            raise UsageError(f"{design.name}: {error}" if designs[1:] else str(error)) from None
    trials = []
    for done, design in enumerate(designs):
        if subject.scores is None:
            mean, sd = to_logits(population.mean), span_to_logits(population.sd)
            students = Students.normal(population.students, seed, mean, sd)
        else:
            students = Students.replayed(pool, design, subject.scores, seed)
        share = part(progress, done / len(designs), (done + 1) / len(designs))
        trials.append(_try(pool, design, students, share))
    return trials


def _try(pool: BankArrays, design: Design, students: Students, progress: Progress) -> Trial:
    outcome = simulate(pool, design, students, progress)
    figures, unserved = figures_of(pool, design, outcome), _unserved(pool, design, outcome)
    replayed = students.scores is not None
    return Trial(design, figures, advice(pool, design, figures, unserved, replayed))


def _unserved(pool: BankArrays, design: Design, outcome: Outcome) -> Floats:
    """For each student whom the bank fails, the level that lacks questions, in units.

    With a pass mark, a student far from it is decided on any questions. Those who are left
    unsure need more at the mark.
    """
    if not design.cuts:
        return poorly_served(pool, design, outcome)
    cuts = np.array(design.cuts)
    marks = cuts[np.searchsorted((cuts[1:] + cuts[:-1]) / 2, to_units(outcome.truth))]
    thin = poorly_served(pool, replace(design, classify="sprt"), outcome)
    ran_out = outcome.ended == list(Ended).index(Ended.EXHAUSTED)
    lacking = ran_out | np.isin(marks.round(3), thin.round(3))
    needs: Floats = marks[lacking & (outcome.result.forced | design.uses_sprt)]
    return needs


def as_json(trials: Sequence[Trial], seed: int, logits: bool) -> dict[str, Any]:
    """The first design's figures, and every design's under "designs"."""
    each = [
        {
            "design": trial.label,
            **asdict(trial.figures.in_logits() if logits else trial.figures),
            "advice": trial.advice,
        }
        for trial in trials
    ]
    return {**each[0], "seed": seed, "scale": "logits" if logits else "units", "designs": each}
