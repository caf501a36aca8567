"""What the last recalibration must tell the next one, beside the difficulties' baselines.

The guessing share, slopes and floors keep no earlier values in the bank. Without their baselines
here, the same answers would count twice: once in the prior, and once as evidence.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from ucat.classroom.course.course import Course
from ucat.classroom.results import other_histories
from ucat.classroom.results.baselines import Baselines
from ucat.classroom.results.load import Results
from ucat.errors import UcatError
from ucat.records import Bank, Question, QuestionId

MODEL_MEMO = "model"

T = TypeVar("T")


class Shape(NamedTuple):
    """A question's slope and guessing. The defaults are a plain question's."""

    a: float = 1.0
    c: float = 0.0
    guess: float | None = None
    omega: float = 0.0

    @classmethod
    def of(cls, question: Question) -> "Shape":
        return cls(a=question.a, c=question.c, guess=question.guess, omega=question.omega)

    def on(self, question: Question) -> Question:
        return question if Shape.of(question) == self else replace(question, **self._asdict())


@dataclass(frozen=True, kw_only=True)
class ModelMemo:
    """Each pair is a baseline, and what was written over it."""

    guessing: tuple[float, float] | None = None
    shapes: dict[QuestionId, tuple[Shape, Shape]] = field(default_factory=dict)
    # The abilities that were found for the sittings whose old marks the teacher kept.
    kept: dict[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, course: Course, results: Results) -> "ModelMemo":
        """What these answers have written, from this history, a copy of it or one merged into it.

        A history is known by its first sitting.
        """
        stored = b""
        with suppress(UcatError):
            stored = course.memo(MODEL_MEMO)
        own = cls._from(stored, {results.history_id})
        firsts = {results.history_id, *results.columns.column("id").values}
        others = (cls._from(each, firsts) for each in other_histories.memos(course, MODEL_MEMO))
        memos, bank = list(filter(None, [own, *others])), results.bank
        if not memos and any(results.columns.column("revised_model").values):
            # This history has taught the bank its share, and the memo is lost.
            return cls(guessing=(Bank.guessing, bank.guessing))
        shapes = {}
        for question in bank:
            if pairs := [memo.shapes[question.id] for memo in memos if question.id in memo.shapes]:
                shapes[question.id] = _traced_back(Shape.of(question), pairs)
        return cls(
            guessing=_traced_back(bank.guessing, filter(None, (memo.guessing for memo in memos))),
            shapes=shapes,
            kept=own.kept if own else {},
        )

    @classmethod
    def _from(cls, stored: bytes, firsts: set[str]) -> "ModelMemo | None":
        """None unless its history began with one of these sittings."""
        with suppress(ValueError, KeyError, TypeError):
            saved = json.loads(stored)
            if saved["first"] in firsts:
                baseline, written = map(float, saved["guessing"])
                return cls(
                    guessing=(baseline, written),
                    shapes={id_: (Shape(*old), Shape(*new)) for id_, (old, new) in saved["shapes"]},
                    kept={id_: float(ability) for id_, ability in saved["kept"]},
                )
        return None

    @classmethod
    def between(cls, start: Bank, written: Bank) -> "ModelMemo":
        shapes = (
            (old.id, Shape.of(old), Shape.of(new)) for old, new in zip(start, written, strict=True)
        )
        return cls(
            guessing=(start.guessing, written.guessing),
            shapes={id_: (old, new) for id_, old, new in shapes if old != new},
        )

    def packed(self, history_id: str) -> bytes:
        saved = {
            "first": history_id,
            "guessing": self.guessing,
            "shapes": list(self.shapes.items()),
            "kept": list(self.kept.items()),
        }
        return json.dumps(saved).encode()

    def starting_bank(self, bank: Bank, baselines: Baselines) -> Bank:
        """Everything at its baseline. A value that was retyped since is a new start."""
        questions = []
        for question in baselines.questions:
            baseline, written = self.shapes.get(question.id, (Shape(), None))
            questions.append(baseline.on(question) if Shape.of(question) == written else question)
        guessing = bank.guessing
        if self.guessing and self.guessing[1] == guessing:
            guessing = self.guessing[0]
        return replace(bank, questions=tuple(questions), guessing=guessing)


def _traced_back(today: T, pairs: Iterable[tuple[T, T]]) -> tuple[T, T]:
    """The baseline of today's value, and that value. One history may have built on another's."""
    baselines = {written: baseline for baseline, written in pairs if baseline != written}
    value = today
    while value in baselines:
        value = baselines.pop(value)
    return value, today
