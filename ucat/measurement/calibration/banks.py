"""From a bank to a calibration's start, and from its estimates back to the bank's questions."""

import math
from typing import Any

import numpy as np

from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Start
from ucat.measurement.models import Items
from ucat.records import Bank, Question
from ucat.soundness import PARAMETER_RANGES

_TABLE_CHANCE = 0.2  # a table of parameters doesn't say how many options a question has
_FLOOR_RANGE = (0.01, 0.9)  # for a stated floor, as a start


def own_model(bank: Bank) -> Model:
    """The simplest model that has all that the bank states."""
    in_use = [question for question in bank if not question.retired]
    if any(question.guess is not None for question in in_use):
        return Model.ABILITY_GUESSING
    if any(question.c for question in in_use):
        return Model.THREE_PL
    if any(question.a != 1 for question in in_use):
        return Model.TWO_PL
    can_be_guessed = any(_chance(question, bank, Model.GUESSING) for question in in_use)
    return Model.GUESSING if bank.guessing and can_be_guessed and not bank.exact else Model.RASCH


def start_of(bank: Bank, model: Model) -> Start:
    """What the bank says, with one prior width for all its difficulties."""
    scales = [question.scale or f"\n{n}" for n, question in enumerate(bank)]
    states_floors = model.has_own_floors and own_model(bank).has_own_floors
    return Start(
        items=Items.from_questions(bank.questions),
        chance=np.array([_chance(question, bank, model) for question in bank]),
        # A share of 0 was chosen along with another model, and says nothing about this one.
        guessing=bank.guessing if bank.guessing and not states_floors else 1.0,
        rating_scale=np.unique(scales, return_inverse=True)[1],
        prior_group=np.zeros(len(bank), dtype=np.intp),
    )


def shape_at(items: Items, index: int) -> dict[str, Any]:
    """A question's slope and guessing, as its fields. What `items` lacks is a plain question's."""
    shape: dict[str, Any] = {"a": 1.0, "c": 0.0, "guess": None, "omega": 0.0}
    for name, (low, high) in PARAMETER_RANGES.items():
        if (values := getattr(items, name)) is not None:
            shape[name] = min(max(float(values[index]), low), high)
    if items.guess is None or items.guess[index] == -math.inf:
        shape |= {"guess": None, "omega": 0.0}
    return shape


def _chance(question: Question, bank: Bank, model: Model) -> float:
    if question.top_score > 1:
        return 0.0
    if model.has_own_floors and (question.c or question.guess is not None):
        stated = question.c if question.guess is None else 1 / (1 + math.exp(-question.guess))
        return min(max(stated, _FLOOR_RANGE[0]), _FLOOR_RANGE[1])
    if bank.exact:
        return _TABLE_CHANCE
    return 1 / len(question.options) if question.options else 0.0
