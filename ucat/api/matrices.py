"""Work on a whole matrix of scores: students × questions, with NaN where one wasn't asked."""

from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ucat.api import arguments
from ucat.errors import UcatError, UsageError
from ucat.measurement.calibration import calibrate as calibration
from ucat.measurement.calibration.banks import own_model, start_of, with_shape
from ucat.measurement.calibration.methods import Method, Model
from ucat.measurement.calibration.responses import Responses
from ucat.records import Bank, Question
from ucat.units import span_to_units, to_units

Choice = TypeVar("Choice", bound=StrEnum)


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


def _one_of(choices: type[Choice], name: str, given: str) -> Choice:
    if not isinstance(given, str) or given.lower() not in tuple(choices):
        *others, last = choices
        raise UsageError(f"The {name} is {', '.join(others)} or {last}, not {given!r:.40}.")
    return choices(given.lower())


def _calibrated(question: Question, found: calibration.Calibration, index: int) -> Question:
    question = with_shape(question, found.items, index)
    if np.isnan(found.se[index]):
        return question
    difficulty, se = to_units(float(found.items.b[index])), span_to_units(float(found.se[index]))
    steps = question.steps
    if found.items.steps is not None and question.top_score > 1:
        steps = tuple(span_to_units(found.items.steps[index, : question.top_score]).tolist())
    around = (difficulty - se, difficulty + se)
    return replace(question, difficulty=difficulty, range=around, steps=steps)
