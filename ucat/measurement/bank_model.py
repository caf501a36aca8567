"""The model of a bank whose students guess, and whose difficulties aren't exact.

A question with n options has the floor c = g/n, where g is the bank's guessing share:

    P = c + (1 − c)·L(θ − b),  b = d − ln(1 − 2c)

So the listed difficulty d stays the point of an even chance. Two options may have no such point,
and there b = d. P is then averaged over b ~ N(b, σ²), which flattens the curve by the slope

    a = 1/√(1 + k²σ²),  k = 16√3/(15π)

The questions typed easiest are partly those that were underrated, and a test that lets students
get two in three right asks mostly easy ones. So typed values may be shrunk towards the bank's mean.

A question with parameters of its own or partial credit is taken as stated, and so is a table.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ucat.measurement.models import Bools, Floats, Items
from ucat.records import Bank, Question
from ucat.units import AVERAGE, span_to_logits

TYPED_SD = 0.6  # logits between a teacher's value and the truth
PLACEHOLDER_SD = 1.2  # the same for 100, which is what one types for "I don't know"
# Of the distance from the bank's mean. Values that scatter about the truth need 0.2 and exact ones
# none, and nothing in a bank tells them apart. This is off by the least in the worse case.
_SHRINKAGE = 0.1
_K = 16 * math.sqrt(3) / (15 * math.pi)  # Φ(kx) is nearly the logistic curve


@dataclass(frozen=True, kw_only=True)
class BankModel:
    """Arrays have an entry for each question of the bank, retired ones too."""

    stated: Items  # just what the bank says: b is the listed difficulty
    chance: Floats  # 1/options where the guessing share applies, and 0 elsewhere
    sd: Floats  # σ; 0 for a question that is taken as stated
    guessing: float  # g, from 0 to 1
    typed: Bools  # the difficulty is a person's guess, and no placeholder

    @classmethod
    def of(cls, bank: Bank) -> Self:
        modelled = np.array([not bank.exact and _is_plain(q) for q in bank], dtype=bool)
        return cls(
            stated=Items.from_questions(bank.questions),
            chance=np.where(modelled, [1 / len(q.options) if q.options else 0 for q in bank], 0.0),
            sd=np.where(modelled, [_difficulty_sd(question) for question in bank], 0.0),
            guessing=bank.guessing,
            typed=modelled
            & np.array([q.se is None and q.difficulty != AVERAGE for q in bank], bool),
        )

    @property
    def floor(self) -> Floats:
        """c, for the questions that have none of their own."""
        return self.guessing * self.chance

    @property
    def offset(self) -> Floats:
        """b − d."""
        return even_chance_offset(self.chance, self.guessing)

    def with_floors(self) -> Items:
        """The curves if every difficulty were exact, as a calibration fits them."""
        if not self.floor.any():
            return self.stated
        own = 0.0 if self.stated.c is None else self.stated.c
        return replace(self.stated, b=self.stated.b + self.offset, c=own + self.floor)

    def items(self, shrunk_towards: float | None = None) -> Items:
        """The curves that students are measured with."""
        items = self.with_floors()
        if not self.sd.any():
            return items
        if shrunk_towards is not None:
            distance = np.where(self.typed, self.stated.b - shrunk_towards, 0.0)
            items = replace(items, b=items.b - _SHRINKAGE * distance)
        return replace(items, a=self.stated.slope / np.sqrt(1 + (_K * self.sd) ** 2))


def fitted_curves(stated: Items, chance: Floats, guessing: float) -> Items:
    """Those of a calibration's estimates, with the floors that its guessing share gives."""
    sd, typed = np.zeros_like(chance), np.zeros_like(chance, dtype=bool)
    return BankModel(
        stated=stated, chance=chance, sd=sd, guessing=guessing, typed=typed
    ).with_floors()


def even_chance_offset(chance: Floats, guessing: float) -> Floats:
    """b − d = −ln(1 − 2c), and 0 with two options."""
    offset: Floats = -np.log1p(-2 * np.where(chance < 0.5, guessing * chance, 0.0))
    return offset


def _is_plain(question: Question) -> bool:
    return question.is_rasch and question.top_score == 1


def _difficulty_sd(question: Question) -> float:
    if question.se is not None:
        return span_to_logits(question.se)
    return PLACEHOLDER_SD if question.difficulty == AVERAGE else TYPED_SD
