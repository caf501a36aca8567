"""An entry in the list of what a recalibration leaves out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ucat.files.bank.lines import format_number
from ucat.files.history.columns import SittingColumns
from ucat.measurement.models import Bools
from ucat.records import Bank, QuestionId
from ucat.text import count


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """Questions, sittings or answers that were left out for one reason."""

    noun: str
    number: int
    why: str
    which: tuple[str, ...] = ()  # the names of the students or questions

    def __str__(self) -> str:
        return f"{count(self.number, self.noun)}: {self.why}"

    @classmethod
    def sittings(cls, sittings: SittingColumns, which: Bools, why: str) -> Self:
        names = tuple(sittings.column("name").take(which).tolist())
        return cls(noun="sitting", number=len(names), why=why, which=names)

    @classmethod
    def questions(cls, bank: Bank, which: Bools, why: str) -> Self:
        names = _question_names(bank.questions[index].id for index in np.flatnonzero(which))
        return cls(noun="question", number=len(names), why=why, which=names)

    @classmethod
    def answers(cls, by_question: Counter[QuestionId], why: str) -> Self:
        names = _question_names(by_question)
        return cls(noun="answer", number=by_question.total(), why=why, which=names)


def _question_names(identifiers: Iterable[QuestionId]) -> tuple[str, ...]:
    return tuple(f"Question {format_number(identifier)}" for identifier in sorted(identifiers))
