"""The one way to load results: the history and the journals, matched to the bank as it is now."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucat import typed
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.same_question import require_own_history, still_matches
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.sitting.unfinished import read_journals
from ucat.files.history.columns import number_objects
from ucat.files.history.labels import Wanted
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Floats, Ints
from ucat.progress import Progress, silent
from ucat.records import Answer, Bank, Ended, Question, QuestionId, Role, Sitting

_ROLE_NUMBERS = {role: number for number, role in enumerate(Role)}


@dataclass(frozen=True, kw_only=True)
class AnswerColumns:
    """An entry an answer, sitting by sitting and in the order given. Scores use today's key."""

    sitting: Ints  # index in `Results.sittings`
    order: NDArray[np.int32]  # index in that sitting's answers
    question: Ints  # index in the bank
    choice: NDArray[np.int8]  # 0 where only the score was recorded
    score: Ints
    rescored: Bools  # today's key gives another score than was recorded
    role: NDArray[np.int8]  # index in list(Role)
    difficulty: Floats  # as recorded, in units

    def __len__(self) -> int:
        return len(self.sitting)

    def asked_as(self, role: Role) -> Bools:
        asked: Bools = self.role == _ROLE_NUMBERS[role]
        return asked

    def only(self, wanted: Bools) -> "AnswerColumns":
        if wanted.all():
            return self
        return AnswerColumns(**{f.name: getattr(self, f.name)[wanted] for f in fields(self)})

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
    def matching(self) -> Matching:
        """Raises AnotherBank."""
        if not self.surely_own:
            require_own_history(self.bank, self.sittings)
        return _match(self.bank, self.sittings)

    @property
    def answers(self) -> AnswerColumns:
        """Those that still count, of unfinished and left-out sittings too. Raises AnotherBank."""
        return self.matching.answers

    @cached_property
    def analysed(self) -> Bools:
        return self.where(is_analysed)

    def with_unreadable_design(self) -> list[Sitting]:
        """These can't be measured again, and keep the figures that they were given."""
        return [sitting for sitting in self.sittings if design_of(sitting) is None]

    def where(self, condition: Callable[[Sitting], bool]) -> Bools:
        """For each sitting, whether it meets the condition."""
        return np.fromiter(map(condition, self.sittings), bool, len(self.sittings))

    def holding(self, answers: Bools) -> Bools:
        """For each sitting, whether it holds one of these answers."""
        return np.bincount(self.answers.sitting[answers], minlength=len(self.sittings)) > 0

    def only(self, condition: Callable[[Sitting], bool]) -> "Results":
        return replace(self, sittings=list(filter(condition, self.sittings)))

    def filed(self) -> "Results":
        """Without the sittings that are still in journals."""
        return self.only(lambda sitting: sitting.id not in self.in_journals)


def is_analysed(sitting: Sitting) -> bool:
    return not sitting.left_out and sitting.ended is not Ended.UNFINISHED


def load_results(
    course: Course, progress: Progress = silent, wanted: Wanted | None = None
) -> Results:
    """Raises FaultyFile for a history that can't be read.

    `wanted` spares the work of reading other sittings, though a few of them may be there too.
    """
    # Journals first: a sitting that is filed meanwhile is then found twice, and never missed.
    journals = read_journals(course)
    waiting = {sitting.id: sitting for sitting in journals.sittings}
    history = course.read_history(progress, wanted)
    for sitting in history.sittings:
        waiting.pop(sitting.id, None)
    return Results(
        bank=course.bank,
        sittings=[*history.sittings, *waiting.values()],
        in_journals=frozenset(waiting),
        history_id=history.sittings[0].id if history.sittings else "",
        notes=history.notes + integrity.on_record(course),
        surely_own=course.has_own_history
        or any(sitting.bank_name == course.name for sitting in history.sittings),
        damage=history.damage,
    )


def number_answers(sittings: Sequence[Sitting]) -> tuple[list[Answer], Ints]:
    """The distinct answers; and for each answer given, in order, its index among them.

    Work on an answer is then done once, however many students gave it.
    """
    return number_objects(list(chain.from_iterable(sitting.answers for sitting in sittings)))


def _match(bank: Bank, sittings: Sequence[Sitting]) -> Matching:
    distinct, numbers = number_answers(sittings)
    times_given = np.bincount(numbers).tolist()
    matches = np.array([still_matches(answer, bank) for answer in distinct], dtype=bool)
    kept = matches[numbers]

    reworded: Counter[QuestionId] = Counter()
    removed: Counter[QuestionId] = Counter()
    for number in np.flatnonzero(~matches).tolist():
        identifier = distinct[number].id
        lost = reworded if identifier in bank.position else removed
        lost[identifier] += times_given[number]

    lengths = np.array([len(sitting.answers) for sitting in sittings], dtype=np.intp)
    sitting = np.repeat(np.arange(len(sittings)), lengths)
    order = np.arange(len(numbers)) - (np.cumsum(lengths) - lengths)[sitting]

    # Each column is worked out for the distinct answers that match, then spread over all.
    matched = [distinct[number] for number in np.flatnonzero(matches).tolist()]
    spread = (np.cumsum(matches) - 1)[numbers[kept]]
    score = np.array([_score_today(a, bank[a.id]) for a in matched], dtype=np.intp)
    answers = AnswerColumns(
        sitting=sitting[kept],
        order=order[kept].astype(np.int32),
        question=np.array([bank.position[a.id] for a in matched], dtype=np.intp)[spread],
        choice=np.array([a.choice or 0 for a in matched], dtype=np.int8)[spread],
        score=score[spread],
        rescored=(score != np.array([a.score for a in matched]))[spread],
        role=np.array([_ROLE_NUMBERS[a.role] for a in matched], dtype=np.int8)[spread],
        difficulty=np.array([a.difficulty for a in matched], dtype=float)[spread],
    )
    return Matching(answers=answers, reworded=reworded, removed=removed)


def _score_today(answer: Answer, question: Question) -> int:
    if answer.typed:
        return typed.score(question, answer.typed)
    if answer.choice:
        return question.score(answer.choice)
    # A paper sheet said only right or wrong. With no choice to mark again, that stands.
    return question.top_score if answer.right else min(answer.score, question.top_score)
