"""Work on a whole matrix of scores: students × questions, with NaN where one wasn't asked."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ucat.adaptive.design.design import Design
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.scoring import score_patterns
from ucat.api import arguments
from ucat.errors import UcatError, UsageError
from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.calibration import calibrate as calibration
from ucat.measurement.calibration.banks import own_model, shape_at, start_of
from ucat.measurement.calibration.methods import Method, Model
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.dimensions import first_contrast
from ucat.measurement.discrimination import discriminations
from ucat.measurement.displacement import displacements
from ucat.measurement.fit import Residuals
from ucat.measurement.leave_one_out import leave_one_out
from ucat.measurement.models import Floats, Ints
from ucat.measurement.reliability import reliability
from ucat.records import Bank, Question
from ucat.units import span_to_logits, span_to_units, to_units

Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """Arrays follow the matrix's rows or columns. NaN or None means too little to go on."""

    ability: Floats
    se: Floats
    bound: Ints  # +1 for "at least", −1 for "at most", else 0
    percent: Floats
    student_infit: Floats
    student_outfit: Floats
    question_infit: Floats
    question_outfit: Floats
    discrimination: Floats
    reliability: float | None
    separation: float | None
    first_contrast: float | None
    measures_one_thing: bool | None


def calibrate(
    bank: Bank,
    scores: ArrayLike,
    method: str = "marginal",
    prior: bool = True,
    *,
    model: str | None = None,
) -> Bank:
    """The bank with its difficulties, ranges, steps and the model's other values estimated.

    The model is the bank's own unless one is named. With `prior=False` it is plain marginal
    maximum likelihood, which for a bank with no `a`, `c` or `guess` means the Rasch model.
    """
    arguments.check_bank(bank)
    matrix = arguments.score_matrix(bank, scores)
    how = _one_of(Method, "method", method)
    fitted = own_model(bank) if model is None else _one_of(Model, "model", model)
    if model is None and fitted is Model.GUESSING and (how is Method.JMLE or not prior):
        fitted = Model.RASCH
    if fitted is Model.GUESSING and bank.exact:
        raise UsageError("A table of parameters has no options to guess among. Try the 3pl.")
    found = calibration.calibrate(
        start_of(bank, fitted), Responses.from_matrix(matrix), how, model=fitted, prior=prior
    )
    if not found.converged:
        raise UcatError("The calibration didn't converge. More answers may help.")
    questions = tuple(_calibrated(question, found, n) for n, question in enumerate(bank))
    return replace(bank, questions=questions, guessing=found.guessing)


def analyse(bank: Bank, scores: ArrayLike) -> Analysis:
    """Every student's measure, and the fit of students and questions, on the bank as it stands.

    Measures are by maximum likelihood, as in Winsteps. Where the bank has a share of guessing,
    which would make those wild, they are the default design's.
    """
    arrays = arguments.arrays_of(bank)
    matrix = arguments.score_matrix(bank, scores)
    given, (students, questions) = Responses.from_matrix(matrix), matrix.shape
    design = named_design() if arrays.model.with_floors().has_guessing else Design(estimate="mle")
    asked = ~np.isnan(matrix)
    marks = score_patterns(
        arrays,
        design,
        np.where(asked, np.arange(questions), -1),
        np.where(asked, matrix, -1).astype(np.intp),
    )
    measured = marks.length > 0
    items = arrays.under(design).items
    patterns = Patterns.of(items, given.student, given.question, given.score, students)
    # Residuals are about the likelihood's peak, and an extreme score has none.
    peak = maximum_likelihood(patterns)
    fitted = given.only((peak.bound == 0)[given.student])
    residuals = Residuals.of(
        items.take(fitted.question), peak.ability[fitted.student], fitted.score
    )
    by_student = residuals.mean_squares(fitted.student, students)
    by_question = residuals.mean_squares(fitted.question, questions)
    others = leave_one_out(patterns, np.ones(len(given), dtype=bool))
    displacement = displacements(others, given.question, questions)
    prior_sd = span_to_logits(design.prior_sd) if design.uses_prior else np.inf
    found = reliability(marks.ability[measured], marks.se[measured], prior_sd)
    contrast = first_contrast(residuals, fitted.student, fitted.question)
    return Analysis(
        ability=np.where(measured, to_units(marks.ability), np.nan),
        se=np.where(measured, span_to_units(marks.se), np.nan),
        bound=marks.bound,
        percent=np.where(measured, marks.percent, np.nan),
        student_infit=by_student.infit,
        student_outfit=by_student.outfit,
        question_infit=by_question.infit,
        question_outfit=by_question.outfit,
        discrimination=discriminations(others, given.question, displacement),
        reliability=found.value if found else None,
        separation=found.separation if found else None,
        first_contrast=contrast.eigenvalue if contrast else None,
        measures_one_thing=contrast.is_one_thing if contrast else None,
    )


def _one_of(choices: type[Choice], name: str, given: str) -> Choice:
    if not isinstance(given, str) or given.lower() not in tuple(choices):
        *others, last = choices
        raise UsageError(f"The {name} is {', '.join(others)} or {last}, not {given!r:.40}.")
    return choices(given.lower())


def _calibrated(question: Question, found: calibration.Calibration, index: int) -> Question:
    shape = shape_at(found.items, index)
    if np.isnan(found.se[index]):
        return replace(question, **shape)
    difficulty, se = to_units(float(found.items.b[index])), span_to_units(float(found.se[index]))
    steps = question.steps
    if found.items.steps is not None and question.top_score > 1:
        steps = tuple(span_to_units(found.items.steps[index, : question.top_score]).tolist())
    around = (difficulty - se, difficulty + se)
    return replace(question, difficulty=difficulty, range=around, steps=steps, **shape)
