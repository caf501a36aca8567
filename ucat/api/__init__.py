"""ucat from Python: load a bank, run a design step by step, score, simulate and calibrate.

Figures are in units, as everywhere that people see them. docs/reference/python.md has examples.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ucat.adaptive.answer_log import SCORED
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design, model_faults
from ucat.adaptive.engine import Engine
from ucat.adaptive.figures import Figures
from ucat.adaptive.own_scores import OwnScore, ScoredAnswer, own_score
from ucat.adaptive.priors import FEWEST_STUDENTS, Regression
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.api import arguments
from ucat.api.matrices import Analysis, analyse, calibrate
from ucat.classroom import simulation
from ucat.classroom.course.settings.file import with_design
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import UcatError, UsageError
from ucat.files.bank.file import BankFile
from ucat.files.cipher import Keys
from ucat.files.tables.parameters import read_items
from ucat.records import Bank, Ended, Measure, Question, QuestionId, Role
from ucat.units import to_logits

__all__ = [
    "Analysis",
    "Bank",
    "Design",
    "OwnScore",
    "Question",
    "Regression",
    "Score",
    "Simulation",
    "Sitting",
    "UcatError",
    "analyse",
    "calibrate",
    "learn_prior",
    "load_bank",
    "load_design",
    "score",
    "simulate",
]


DesignArgument = Design | str | PathLike[str] | None  # a name or a file is loaded


@dataclass(frozen=True)
class Score:
    measure: Measure | None  # None with no scored answer
    decision: str  # "pass", "fail" or a grade's name; empty with no cuts
    forced: bool
    percent: float | None = None  # of the whole bank
    own_score: OwnScore | None = None  # a structured design's, as its paper has it


@dataclass(frozen=True, kw_only=True)
class Simulation(Figures):
    advice: list[str]  # in plain words


def load_bank(path: str | PathLike[str], passphrase: str | None = None) -> Bank:
    """A question file, or a parameter table (.csv, .tsv or .xlsx). Drafts come retired."""
    path = Path(path)
    if simulation.is_table(path):
        return Bank(read_items(path).questions, exact=True)
    bank = BankFile.read(path, Keys(passphrase) if passphrase else None).bank
    # In a bank that a program makes, a key of 0 is a slip in counting, and is refused.
    return bank.with_questions(replace(q, retired=True) for q in bank if q.is_draft)


def load_design(name: str | PathLike[str] = "ucat", **options: Any) -> Design:
    """A named design or a TOML file, with any of its keys changed."""
    return with_design(Settings(), fspath(name)).override(**arguments.plain(options)).design


def _design(given: DesignArgument) -> Design:
    if given is None:
        return load_design()
    if isinstance(given, str | PathLike):
        return load_design(given)
    if not isinstance(given, Design):
        raise UsageError(f"design must be a Design, or the name of one, not {given!r:.40}.")
    return given


class Sitting:
    """One student's test, a step at a time. Nothing is written to disk."""

    def __init__(
        self, bank: Bank, design: DesignArgument = None, *, seed: int, start: float | None = None
    ) -> None:
        """`start` is this student's starting level, and a prior's mean, but for `ucat-eap`'s."""
        self._bank, self._design = bank, _design(design)
        arrays = arguments.arrays_of(bank)
        check_design(self._design, arrays)
        logits = None if start is None else to_logits(arguments.on_the_scale("start", start))
        seeds = [arguments.whole_number("seed", seed)]
        self._engine = Engine(arrays, self._design, seeds, start=logits)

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
        self._engine.answer(arguments.points_for(question, points))

    def result(self) -> Score:
        """On the answers so far."""
        positions, roles, points = (table[0].tolist() for table in self._engine.answers())
        answers = [
            (self._bank.questions[position], given)
            for position, role, given in zip(positions, roles, points, strict=True)
            if role == SCORED
        ]
        return _score_of(self._engine.result(), self._design, answers)


def score(bank: Bank, answers: Mapping[QuestionId, int], design: DesignArgument = None) -> Score:
    """What a design reports for these points on these questions, in this order."""
    design, arrays = _design(design), arguments.arrays_of(bank)
    if not isinstance(answers, Mapping):
        raise UsageError("answers must map identifiers to points, as in {21: 1, 31: 0}.")
    if unknown := [identifier for identifier in answers if identifier not in bank.position]:
        raise UsageError(f"The bank has no question {unknown[0]!r}.")
    if faults := list(model_faults(design, arrays)):
        raise UsageError("\n".join(faults))
    positions = [bank.position[identifier] for identifier in answers]
    points = [
        arguments.points_for(bank[identifier], given) for identifier, given in answers.items()
    ]
    marks = score_patterns(arrays, design, [positions], [points])
    return _score_of(marks, design, zip((bank[each] for each in answers), points, strict=True))


def learn_prior(known: Iterable[float], measures: Iterable[float]) -> Regression:
    """From something known of each earlier student, and their measures in the same order."""
    values = [arguments.number("known", each) for each in known]
    abilities = [arguments.number("measures", each) for each in measures]
    if len(values) != len(abilities) or not all(map(math.isfinite, values + abilities)):
        raise UsageError("known and measures need one finite number for each student.")
    if regression := Regression.learnt(values, abilities):
        return regression
    raise UsageError(f"A prior needs {FEWEST_STUDENTS} students, whose known values differ.")


def simulate(
    bank: Bank,
    design: DesignArgument = None,
    *,
    students: int = 2000,
    mean: float = 100,
    sd: float = 10,
    seed: int = 1,
) -> Simulation:
    """The figures of `ucat simulate`, under the names that its JSON has."""
    arguments.check_bank(bank)
    subject = simulation.Subject.of_bank(bank)
    population = simulation.Population(
        students=arguments.whole_number("students", students),
        mean=arguments.number("mean", mean),
        sd=arguments.number("sd", sd),
    )
    seed = arguments.whole_number("seed", seed)
    (trial,) = simulation.try_designs(subject, [_design(design)], population, seed)
    return Simulation(**vars(trial.figures), advice=trial.advice)


def _score_of(result: Marks, design: Design, answers: Iterable[tuple[Question, int]]) -> Score:
    mark = result.mark(design)
    attempts = [ScoredAnswer(q.difficulty, points / q.top_score) for q, points in answers]
    own = own_score(design, attempts)
    return Score(mark.measure, mark.decision, mark.forced, mark.percent, own)
