"""Checking what a caller passes in, so that a slip gets a plain error and never a wrong figure."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucat.adaptive.bank_arrays import BankArrays
from ucat.errors import UsageError
from ucat.measurement.models import Floats
from ucat.records import MAX_DIFFICULTY, Bank, Question
from ucat.soundness import PARAMETER_RANGES, scoring_faults

_SCALE = (-200, MAX_DIFFICULTY)  # a parameter table reaches 30 logits below the average
_STEPS = (-600, 600)
_MOST_FAULTS = 20


def plain(value: Any) -> Any:
    """With Python's own numbers and lists in place of numpy's."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return value


def whole_number(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer):
        raise UsageError(f"{name} must be a whole number, not {value!r:.40}.")
    return int(value)


def number(name: str, value: Any) -> float:
    if not _is_within(value, -math.inf, math.inf):
        raise UsageError(f"{name} must be a number, not {value!r:.40}.")
    return float(value)


def on_the_scale(name: str, value: Any) -> float:
    if not _is_within(value, *_SCALE):
        raise UsageError(_out_of_range(name, value, *_SCALE))
    return float(value)


def points_for(question: Question, points: Any) -> int:
    if plain(points) not in range(question.top_score + 1):
        wanted = f"a score from 0 to {question.top_score}"
        raise UsageError(f"Question {question.id} takes {wanted}, not {points!r:.40}.")
    return int(points)


def score_matrix(bank: Bank, scores: ArrayLike) -> Floats:
    """Students × questions, with NaN where one wasn't asked, or was masked."""
    wanted = "Give a table of whole scores: a row a student, a column a question."
    try:
        matrix = np.asarray(scores, dtype=float)
    except (TypeError, ValueError):
        raise UsageError(wanted) from None
    if matrix.ndim != 2 or matrix.shape[1] != len(bank):
        raise UsageError(wanted)
    if isinstance(scores, np.ma.MaskedArray):
        matrix = np.where(scores.mask, np.nan, matrix)
    tops = np.array([question.top_score for question in bank])
    sound = np.isnan(matrix) | ((matrix >= 0) & (matrix <= tops) & (matrix == np.floor(matrix)))
    if not sound.all():
        row, column = np.argwhere(~sound)[0]
        raise UsageError(
            f"scores[{row}, {column}] is {matrix[row, column]:g}, but that question takes a whole "
            f"score from 0 to {tops[column]}, or NaN if it wasn't asked."
        )
    return matrix


def arrays_of(bank: Bank) -> BankArrays:
    check_bank(bank)
    return BankArrays.of(bank)


def check_bank(bank: Bank) -> None:
    if not isinstance(bank, Bank) or not all(isinstance(each, Question) for each in bank):
        raise UsageError("Give a Bank of Questions, such as load_bank(path) returns.")
    if not bank.questions:
        raise UsageError("The bank has no questions.")
    faults = [f"Question {each.id}: {fault}" for each in bank for fault in _faults(each)]
    if not _is_within(bank.guessing, 0, 1):
        faults.append(_out_of_range("The bank's guessing", bank.guessing, 0, 1))
    if not faults and len(bank.position) < len(bank):
        twice = next(q.id for n, q in enumerate(bank) if bank.position[q.id] != n)
        faults.append(f"Two questions have the identifier {twice}. Change one.")
    if faults:
        raise UsageError("\n".join(faults[:_MOST_FAULTS]))


def _faults(question: Question) -> Iterator[str]:
    for name, (low, high) in {"difficulty": _SCALE, **PARAMETER_RANGES}.items():
        value = getattr(question, name)
        if not _is_within(value, low, high) and not (name == "guess" and value is None):
            yield _out_of_range(name, value, low, high)
    for step in question.steps:
        if not _is_within(step, *_STEPS):
            yield _out_of_range("each step", step, *_STEPS)
    options = len(question.options)
    if question.accepted or (question.is_draft and question.retired):
        if question.scores or question.steps:
            yield "partial credit needs options and a key."
    elif not isinstance(question.key, int | np.integer) or not 1 <= question.key <= options:
        yield f"key must be an option's number, from 1 to {options}, not {question.key!r:.40}."
    elif not all(isinstance(score, int | np.integer) for score in question.scores):
        yield "'scores' must be whole numbers."
    else:
        yield from scoring_faults(question)
    if question.c and question.guess is not None:
        yield "c and guess are two models of guessing. Give only one."
    if question.top_score > 1 and (question.c or question.guess is not None):
        yield "partial credit can't be combined with c or guess."


def _is_within(value: Any, low: float, high: float) -> bool:
    """False for NaN, as every comparison with it is."""
    return isinstance(value, int | float | np.integer | np.floating) and bool(low <= value <= high)


def _out_of_range(name: str, value: object, low: float, high: float) -> str:
    return f"{name} must be a number from {low:g} to {high:g}, not {value!r:.40}."
