"""The one way to load results: the history and the journals, matched to the bank as it is now."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucat import typed
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.same_question import require_own_history, still_matches
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.sitting.unfinished import read_journals
from ucat.files.history.coded import Coded, Numbers, Tuples, narrow
from ucat.files.history.columns import SittingColumns
from ucat.files.history.labels import Wanted
from ucat.files.history.reader import is_more_whole
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Floats, Ints
from ucat.progress import Progress, silent
from ucat.records import Answer, Bank, Ended, Question, QuestionId, Role, Sitting

_ROLE_NUMBERS = {role: number for number, role in enumerate(Role)}


class _Meanings(NamedTuple):
    """What each distinct answer means in the bank as it is now. See `AnswerColumns`."""

    question: Ints
    choice: NDArray[np.int8]
    score: Ints
    rescored: Bools
    role: NDArray[np.int8]
    difficulty: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class AnswerColumns:
    """An entry an answer, sitting by sitting and in the order given. Scores use today's key.

    A long history has millions, so each column is made when it is first used.
    """

    sitting: Ints  # index in `Results.sittings`
    order: Numbers  # index in that sitting's answers; narrow and unsigned
    recorded: Coded[Answer]  # its values may include answers that no entry has
    meanings: _Meanings  # of `recorded.values`

    def __len__(self) -> int:
        return len(self.sitting)

    @cached_property
    def question(self) -> Ints:
        """Its index in the bank."""
        return self.meanings.question[self.recorded.codes]

    @cached_property
    def choice(self) -> NDArray[np.int8]:
        """0 where only the score was recorded."""
        return self.meanings.choice[self.recorded.codes]

    @cached_property
    def score(self) -> Ints:
        return self.meanings.score[self.recorded.codes]

    @cached_property
    def rescored(self) -> Bools:
        """Whether today's key gives another score than was recorded."""
        return self._spread(self.meanings.rescored)

    @cached_property
    def role(self) -> NDArray[np.int8]:
        """Its index in list(Role)."""
        return self.meanings.role[self.recorded.codes]

    @cached_property
    def difficulty(self) -> Floats:
        """As recorded, in units."""
        return self.meanings.difficulty[self.recorded.codes]

    def asked_as(self, role: Role) -> Bools:
        return self._spread(self.meanings.role == _ROLE_NUMBERS[role])

    def _spread(self, distinct: Bools) -> Bools:
        if distinct.all() or not distinct.any():
            return np.full(len(self), distinct.any())
        return distinct[self.recorded.codes]

    def only(self, wanted: Bools) -> "AnswerColumns":
        if wanted.all():
            return self
        recorded = Coded(self.recorded.values, self.recorded.codes[wanted])
        return replace(
            self, sitting=self.sitting[wanted], order=self.order[wanted], recorded=recorded
        )

    @property
    def responses(self) -> Responses:
        """The three columns that measurement works on. Nothing is copied."""
        return Responses(student=self.sitting, question=self.question, score=self.score)


class Matching(NamedTuple):
    answers: AnswerColumns  # those that still count
    reworded: Counter[QuestionId]  # answers that don't, because the wording differs
    removed: Counter[QuestionId]  # or because the question is no longer in the bank


@dataclass(frozen=True, kw_only=True)
class Results:
    """Sittings as they were recorded. Their answers are matched to the bank when first used."""

    bank: Bank
    sittings: Sequence[Sitting]  # in the history's order, then those still in journals
    in_journals: frozenset[str] = frozenset()  # the identifiers of the latter
    history_id: str = ""  # its first sitting's: tells it from an earlier history of the same name
    notes: Sequence[str] = ()  # harmless faults, such as a write cut short
    damage: Sequence[str] = ()  # `sittings` lacks what these lines of the history held
    surely_own: bool = False  # recorded with a bank of this name, however it has been reworded

    @cached_property
    def columns(self) -> SittingColumns:
        """The same sittings, a field at a time. Iterating makes an object of each."""
        return SittingColumns.of(self.sittings)

    @cached_property
    def matching(self) -> Matching:
        """Raises AnotherBank."""
        if not self.surely_own:
            one_by_one = map(self.sittings.__getitem__, range(len(self.sittings)))
            require_own_history(self.bank, one_by_one)
        return _match(self.bank, self.columns.tuples("answers"))

    @property
    def answers(self) -> AnswerColumns:
        """Those that still count, of unfinished and left-out sittings too. Raises AnotherBank."""
        return self.matching.answers

    @cached_property
    def analysed(self) -> Bools:
        return self.columns.alike("left_out", "ended").where(is_analysed)

    def with_unreadable_design(self) -> list[Sitting]:
        """These can't be measured again, and keep the figures that they were given."""
        alike = self.columns.alike("design", "design_data", "rules_data")
        return self.columns.at(np.flatnonzero(alike.where(lambda each: design_of(each) is None)))

    def holding(self, answers: Bools) -> Bools:
        """For each sitting, whether it holds one of these answers."""
        return np.bincount(self.answers.sitting[answers], minlength=len(self.sittings)) > 0

    def only(self, wanted: Bools) -> "Results":
        return self if wanted.all() else replace(self, sittings=self.columns.take(wanted))

    def filed(self) -> "Results":
        """Without the sittings that are still in journals."""
        if not self.in_journals:
            return self
        return self.only(~self.columns.column("id").where(self.in_journals.__contains__))


def is_analysed(sitting: Sitting) -> bool:
    return not sitting.left_out and sitting.ended is not Ended.UNFINISHED


def load_results(
    course: Course, progress: Progress = silent, wanted: Wanted | None = None
) -> Results:
    """Raises FaultyFile for a history that can't be read.

    `wanted` leaves other sittings out, though a few of them may be there too.
    """
    # Journals first: a sitting that is filed meanwhile is then found twice, and never missed.
    journals = read_journals(course)
    waiting = {sitting.id: sitting for sitting in journals.sittings}
    history = course.read_history(progress, wanted)
    filed = SittingColumns.of(history.sittings)
    identifiers, counted = filed.column("id"), np.ones(len(filed), bool)
    for identifier in waiting.keys() & identifiers.values:
        row = identifiers.tolist().index(identifier)
        if is_more_whole(waiting[identifier], than=filed[row]):  # a crash cut its filing short
            counted[row] = False
        else:
            del waiting[identifier]
    in_journals = SittingColumns.of(list(waiting.values()))
    return Results(
        bank=course.bank,
        sittings=SittingColumns.joined([filed.take(counted), in_journals]),
        in_journals=frozenset(waiting),
        history_id=identifiers[0] if filed else "",
        notes=history.notes + integrity.on_record(course),
        surely_own=course.has_own_history or course.name in filed.column("bank_name").values,
        damage=history.damage,
    )


def _match(bank: Bank, given: Tuples[Answer]) -> Matching:
    """Each distinct answer is matched and marked once, however many students gave it."""
    recorded, lengths = given.entries, given.lengths
    sitting = np.repeat(np.arange(len(lengths)), lengths)
    order: Numbers = np.arange(len(recorded), dtype=np.uint32)
    order -= np.repeat(given.edges[:-1].astype(np.uint32), lengths)
    order = narrow(order, lengths.max(initial=0))

    reworded: Counter[QuestionId] = Counter()
    removed: Counter[QuestionId] = Counter()
    matches = np.array([still_matches(answer, bank) for answer in recorded.values], dtype=bool)
    if not matches.all():
        kept = matches[recorded.codes]
        unmatched = recorded.take(~kept)
        for answer, times in zip(unmatched.values, np.bincount(unmatched.codes), strict=True):
            lost = reworded if answer.id in bank.position else removed
            lost[answer.id] += int(times)
        sitting, order, recorded = sitting[kept], order[kept], recorded.take(kept)

    distinct = recorded.values
    question = [bank.position[answer.id] for answer in distinct]
    asked = map(bank.questions.__getitem__, question)
    score = np.fromiter(map(_score_today, distinct, asked), np.intp, len(distinct))
    meanings = _Meanings(
        question=np.array(question, dtype=np.intp),
        choice=np.array([answer.choice or 0 for answer in distinct], dtype=np.int8),
        score=score,
        rescored=score != np.array([answer.score for answer in distinct]),
        role=np.array([_ROLE_NUMBERS[answer.role] for answer in distinct], dtype=np.int8),
        difficulty=np.array([answer.difficulty for answer in distinct], dtype=float),
    )
    answers = AnswerColumns(sitting=sitting, order=order, recorded=recorded, meanings=meanings)
    return Matching(answers=answers, reworded=reworded, removed=removed)


def _score_today(answer: Answer, question: Question) -> int:
    if answer.typed:
        return typed.score(question, answer.typed)
    if answer.choice:
        return question.score(answer.choice)
    # A paper sheet said only right or wrong. With no choice to mark again, that stands.
    return question.top_score if answer.right else min(answer.score, question.top_score)
