"""Trying each design on the same students, and what comes of it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.figures import Figures, Guessers, figures_of
from ucat.adaptive.gaps import unmet_needs
from ucat.adaptive.simulation import Students, simulate
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.simulation.predicted import predicted, regression_for
from ucat.classroom.simulation.subjects import Population, Subject
from ucat.classroom.simulation.words import advice
from ucat.errors import UsageError
from ucat.progress import Progress, part, silent
from ucat.units import span_to_logits, to_logits

_GUESSERS = 500


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One design's simulation."""

    design: Design
    figures: Figures
    advice: list[str]  # in plain words

    @property
    def label(self) -> str:
        return settings_line(Settings(self.design))


def try_designs(
    subject: Subject,
    designs: Sequence[Design],
    population: Population,
    seed: int,
    progress: Progress = silent,
) -> list[Trial]:
    """Every design meets the same students, who answer any one question the same way each time."""
    arrays = BankArrays.of(subject.bank)
    for design in designs:
        try:
            check_design(design, arrays)
        except UsageError as error:
            if len(designs) == 1:
                raise
            raise UsageError(f"{design.name}: {error}") from None
    trials = []
    for done, design in enumerate(designs):
        if subject.scores is None:
            mean, sd = to_logits(population.mean), span_to_logits(population.sd)
            students = Students.normal(population.students, seed, mean, sd)
        else:
            students = Students.replayed(arrays, design, subject.scores, seed)
        share = part(progress, done / len(designs), (done + 1) / len(designs))
        if design.prior_from:
            found = predicted(design, students, regression_for(design, subject.course))
            trial = _try(arrays, found.design, found.students, share)
            trials.append(replace(trial, design=design, advice=[*trial.advice, found.words]))
        else:
            trials.append(_try(arrays, design, students, share))
    return trials


def _try(arrays: BankArrays, design: Design, students: Students, progress: Progress) -> Trial:
    outcome = simulate(arrays, design, students, part(progress, 0, 0.95))
    figures = figures_of(arrays, design, outcome)
    if students.scores is None and (arrays.blind.any() or arrays.items.has_guessing):
        guessers = Students.guessers(min(len(students), _GUESSERS), int(students.seeds[0]))
        figures = replace(
            figures, guessers=_blindly(arrays, design, guessers, part(progress, 0.95, 1))
        )
    sentences = advice(
        arrays,
        design,
        figures,
        needs=unmet_needs(arrays, design, outcome),
        replayed=students.scores is not None,
    )
    return Trial(design=design, figures=figures, advice=sentences)


def _blindly(
    arrays: BankArrays, design: Design, guessers: Students, progress: Progress
) -> Guessers:
    # Each sits once, and apart from the class, whose counts steer these rules.
    alone = replace(
        design, max_exposure=None, pretest=0, start_from_last=False, avoid_repeats=False
    )
    return Guessers.of(design, simulate(arrays, alone, guessers, progress))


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
