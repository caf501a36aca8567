"""A bank as each sitting knew it. Sittings that knew the same bank share one set of arrays.

numpy is imported at first use, so that the name screen needn't wait for it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from ucat.adaptive.design.design import Design
from ucat.files.history.events import Answered, Entry, Opened, opening_of, without_past
from ucat.records import Bank, Ended, Question, QuestionId
from ucat.units import to_logits

if TYPE_CHECKING:
    from ucat.adaptive.bank_arrays import BankArrays
    from ucat.adaptive.engine import Engine
    from ucat.adaptive.scoring import Mark
    from ucat.measurement.models import Ints

_MOST_PARTS = 8  # that are kept ready. A test's part of the bank seldom changes


class BankState:
    def __init__(self, bank: Bank, held_back: frozenset[QuestionId] = frozenset()) -> None:
        """`held_back` has the questions that the front end can't show, or other tests keep."""
        self.bank, self.held_back = bank, held_back
        self._withholding: dict[frozenset[QuestionId], BankState] = {}
        self._part_of: BankState | None = None

    def withholding(self, withheld: Iterable[QuestionId]) -> "BankState":
        """With these held back too."""
        held = self.held_back | (self.bank.position.keys() & withheld)
        if held == self.held_back:
            return self
        if held not in self._withholding:
            if len(self._withholding) >= _MOST_PARTS:
                self._withholding.clear()
            self._withholding[held] = BankState(self.bank, held)
            self._withholding[held]._part_of = self
        return self._withholding[held]

    def can_ask(self, identifier: QuestionId) -> bool:
        if identifier not in self.bank.position or identifier in self.held_back:
            return False
        return self.bank[identifier].in_use

    @cached_property
    def arrays(self) -> "BankArrays":
        from ucat.adaptive.bank_arrays import BankArrays

        held = [self.bank.position[identifier] for identifier in self.held_back]
        whole = self._part_of.arrays if self._part_of else BankArrays.of(self.bank)
        return whole.without(held)

    @cached_property
    def difficulties(self) -> dict[QuestionId, float]:
        return {question.id: question.difficulty for question in self.bank.questions}

    @cached_property
    def errors(self) -> dict[QuestionId, float]:
        """Of the difficulties that have been measured."""
        return {q.id: se for q in self.bank.questions if (se := q.se) is not None}

    @cached_property
    def thresholds(self) -> dict[QuestionId, tuple[float, ...]]:
        return {question.id: question.steps for question in self.bank.questions if question.scores}

    def warm_up(self) -> None:
        """Load and work out now what a first sitting would wait for."""
        import_module("ucat.adaptive.engine")
        _ = self.arrays, self.difficulties, self.errors, self.thresholds

    def check(self, design: Design) -> None:
        """Raise UsageError if this bank can't give what the design asks for."""
        from ucat.adaptive.design.feasibility import check_design

        check_design(design, self.arrays)

    def is_incomplete(self, mark: "Mark", ended: Ended, design: Design) -> bool:
        from ucat.adaptive.completeness import is_incomplete

        return is_incomplete(mark, ended, design, self.arrays)

    def engine(self, design: Design, opened: Opened) -> "Engine":
        """A batch of one student, at the start."""
        from ucat.adaptive.engine import Engine
        from ucat.adaptive.selection.exposure import Usage

        return Engine(
            self.arrays,
            design,
            [opened.seed],
            start=None if opened.start is None else [to_logits(opened.start)],
            avoid=self._by_position(dict.fromkeys(opened.avoid, 1))[None] > 0,
            usage=Usage(
                sittings=opened.earlier_sittings,
                asked=self._by_position(opened.times_asked),
                passed_over=self._by_position(opened.times_passed_over),
            ),
        )

    def _by_position(self, counts: Mapping[QuestionId, int]) -> "Ints":
        import numpy as np

        found = np.zeros(len(self.bank.questions), np.intp)
        for identifier, times in counts.items():
            if identifier in self.bank.position:
                found[self.bank.position[identifier]] = times
        return found


class BankStates:
    """Today's bank, and the earlier states of it that unfinished sittings began on."""

    def __init__(self, bank: Bank, held_back: frozenset[QuestionId] = frozenset()) -> None:
        self.today = BankState(bank, held_back)
        self._by_differences: dict[tuple[float, tuple[Question, ...]], BankState] = {
            (bank.guessing, ()): self.today
        }

    def as_it_was(self, entries: Sequence[Entry]) -> BankState:
        """Today's bank with the figures that a journal began with, and the questions it asked."""
        guessing, questions = differences = opening_of(entries).guessing, self._differences(entries)
        if differences not in self._by_differences:
            bank = replace(self.today.bank.with_questions(questions), guessing=guessing)
            self._by_differences[differences] = BankState(bank, self.today.held_back)
        return self._by_differences[differences].withholding(opening_of(entries).withheld)

    def _differences(self, entries: Sequence[Entry]) -> tuple[Question, ...]:
        bank = self.today.bank
        different: dict[QuestionId, Question] = {}
        errors = opening_of(entries).errors
        for entry in entries:
            match entry.event:
                case Opened() as opened:
                    different = self._recalibrated_since(opened)
                case Answered(question=asked):
                    known = asked.id in bank.position
                    if not known or without_past(different.get(asked.id, bank[asked.id])) != asked:
                        different[asked.id] = _with_error(asked, errors.get(asked.id))
        return tuple(different.values())

    def _recalibrated_since(self, opened: Opened) -> dict[QuestionId, Question]:
        """Those questions, with the figures that they had then."""
        found = {}
        for question in self.today.bank.questions:
            difficulty = opened.difficulties.get(question.id, question.difficulty)
            steps = opened.thresholds.get(question.id, question.steps)
            if len(steps) not in (0, question.top_score):  # its scores have been edited
                steps = question.steps
            se = (
                opened.errors.get(question.id)
                if question.id in opened.difficulties
                else question.se
            )
            if (difficulty, steps, se) != (question.difficulty, question.steps, question.se):
                then = replace(question, difficulty=difficulty, steps=steps)
                found[question.id] = _with_error(then, se)
        return found


def _with_error(question: Question, se: float | None) -> Question:
    if se is None:
        return replace(question, range=None)
    return replace(question, range=(question.difficulty - se, question.difficulty + se))
