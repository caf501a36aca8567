"""Recorded answers set against the bank as it is now: which still count, and what they score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ucat.classroom.course.same_question import AnotherBank, still_matches
from ucat.records import Answer, Bank, Question, QuestionId, Role, Sitting

_OWN_SHARE = 0.2  # with fewer matching answers, the history is another bank's


@dataclass(frozen=True)
class Scored:
    """The answers that still count, a row each, in the order given. Scores use today's key."""

    sittings: Sequence[Sitting]
    sitting: NDArray[np.int32]  # index in `sittings`
    place: NDArray[np.int32]  # index in that sitting's answers
    question: NDArray[np.int32]  # index in the bank
    choice: NDArray[np.int8]  # 0 where only the score was recorded
    score: NDArray[np.int8]
    rescored: NDArray[np.bool_]  # the key has changed this answer's score
    role: NDArray[np.int8]  # index in list(Role)
    difficulty: NDArray[np.float64]  # as recorded, in units
    changed: Counter[QuestionId]  # answers left out because the wording differs
    removed: Counter[QuestionId]  # and because the question is no longer in the bank


def score_history(bank: Bank, sittings: Sequence[Sitting]) -> Scored:
    """Raises AnotherBank. Unfinished and left-out sittings are for the caller to set aside."""
    # A history shares its equal answers, so each distinct one is compared only once.
    answers = list(chain.from_iterable(sitting.answers for sitting in sittings))
    addresses = np.fromiter(map(id, answers), np.uint64, len(answers))
    _, firsts, kind, counts = np.unique(addresses, True, True, True)
    changed: Counter[QuestionId] = Counter()
    removed: Counter[QuestionId] = Counter()
    rows = np.full((len(firsts), 6), -1.0)
    roles = list(Role)
    for row, (first, times) in enumerate(zip(firsts.tolist(), counts.tolist(), strict=True)):
        answer = answers[first]
        if still_matches(answer, bank):
            question = bank[answer.id]
            score = question.score(answer.choice) if answer.choice else _score(answer, question)
            rows[row] = (
                *(bank.position[answer.id], answer.choice or 0, score, score != answer.score),
                *(roles.index(answer.role), answer.difficulty),
            )
        else:
            (changed if answer.id in bank.position else removed)[answer.id] += times
    kept = (rows[:, 0] >= 0)[kind]
    if kept.sum() < _OWN_SHARE * len(answers):
        raise AnotherBank
    lengths = np.fromiter((len(sitting.answers) for sitting in sittings), np.int64, len(sittings))
    sitting = np.repeat(np.arange(len(sittings), dtype=np.int32), lengths)
    place = np.arange(len(answers)) - (np.cumsum(lengths) - lengths)[sitting]
    kind = kind[kept]
    return Scored(
        sittings=sittings,
        sitting=sitting[kept],
        place=place[kept].astype(np.int32),
        question=rows[:, 0].astype(np.int32)[kind],
        choice=rows[:, 1].astype(np.int8)[kind],
        score=rows[:, 2].astype(np.int8)[kind],
        rescored=rows[:, 3].astype(np.bool_)[kind],
        role=rows[:, 4].astype(np.int8)[kind],
        difficulty=rows[kind, 5],
        changed=changed,
        removed=removed,
    )


def _score(answer: Answer, question: Question) -> int:
    """With no choice to rescore, the mark stands."""
    return question.top_score if answer.right else min(answer.score, question.top_score)
