"""Each question's baseline: where it stood before this history's answers were first used.

Every recalibration starts from there, so that no answer counts twice. A memo beside the history
says which value on the difficulty line it is. Without the memo, the answers do: each records the
difficulty it was asked at. A depth is an index in that line, from its oldest value.
"""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ucat import typed
from ucat.classroom.course.course import Course
from ucat.classroom.course.difficulty_line import line_of
from ucat.classroom.results import other_histories
from ucat.classroom.results.load import Results
from ucat.errors import UcatError
from ucat.files.bank.lines import format_number
from ucat.measurement.models import Bools, Ints
from ucat.records import Bank, Question, QuestionId, Role
from ucat.units import AVERAGE

BASELINES_MEMO = "starts"
_MEASURED, _GUESSED, _UNKNOWN = range(3)  # how well a baseline is known

Steps = tuple[float, ...]


class QuestionMemo(NamedTuple):
    """What the last recalibration knew of a question. Stored as a list, in this order."""

    depth: int  # of the baseline
    baseline: float
    written_depth: int  # of the difficulty that it wrote
    option_scores: list[int]


class StepsMemo(NamedTuple):
    """The same for a set of steps, which keep no earlier values in the bank."""

    baseline: Steps
    written: Steps


@dataclass(kw_only=True)
class BaselinesMemo:
    questions: dict[QuestionId, QuestionMemo] = field(default_factory=dict)
    steps: dict[str, StepsMemo] = field(default_factory=dict)  # by `steps_owner`
    sittings: int = 0  # how many the history had

    @classmethod
    def read(cls, course: Course, results: Results) -> "BaselinesMemo":
        """This history's, or else that of a copy of it. Empty if there is none to be read.

        A history is known by its first sitting, so an earlier one of the same name doesn't count.
        """
        stored = list(other_histories.memos(course, BASELINES_MEMO))
        with suppress(UcatError):
            stored.insert(0, course.memo(BASELINES_MEMO))
        memos = list(filter(None, map(cls._from, stored)))
        own = next((memo for first, memo in memos if first == results.history_id), cls())
        # What a history that has since been merged into this one wrote is this one's own work.
        identifiers = results.columns.column("id").values
        for merged in (memo for first, memo in memos if first in identifiers):
            for identifier in own.questions.keys() & merged.questions.keys():
                known, theirs = own.questions[identifier], merged.questions[identifier]
                depth = max(known.written_depth, theirs.written_depth)
                own.questions[identifier] = known._replace(written_depth=depth)
        return own

    @classmethod
    def _from(cls, stored: bytes) -> "tuple[str, BaselinesMemo] | None":
        """With the identifier of its history's first sitting."""
        with suppress(ValueError, KeyError, TypeError):
            saved = json.loads(stored)
            questions = {identifier: QuestionMemo(*row) for identifier, row in saved["traces"]}
            steps = {
                owner: StepsMemo(baseline=tuple(baseline), written=tuple(written))
                for owner, (baseline, written) in saved["steps"]
            }
            memo = cls(questions=questions, steps=steps, sittings=saved.get("sittings", 0))
            return saved["first"], memo
        return None

    def packed(self, results: Results) -> bytes:
        saved = {
            "first": results.history_id,
            "sittings": len(results.sittings),
            "traces": list(self.questions.items()),
            "steps": list(self.steps.items()),
        }
        return json.dumps(saved).encode()

    def is_rekeyed(self, question: Question) -> bool:
        """Whether its key has changed since the last recalibration."""
        known = self.questions.get(question.id)
        return known is not None and known.option_scores != option_scores(question)


def option_scores(question: Question) -> list[int]:
    """They differ when the key does. For a typed question, a checksum of each accepted answer."""
    if question.is_typed:
        return [zlib.crc32(typed.in_words(accepted).encode()) for accepted in question.accepted]
    return [question.score(choice) for choice in range(1, len(question.options) + 1)]


def steps_owner(question: Question) -> str:
    """Its rating scale, or else the question itself: equal for questions that share their steps."""
    return f"scale {question.scale}" if question.scale else format_number(question.id)


class Baselines:
    """`questions` are the bank's, each at its baseline. Every array is in the bank's order."""

    def __init__(self, results: Results, memo: BaselinesMemo) -> None:
        self._results, self._memo = results, memo
        self._today = results.bank.questions
        asked_at = _first_asked_at(results)
        self._depths = [self._depth(q, asked_at.get(q.id)) for q in self._today]
        self._steps = self._baseline_steps()
        self.questions = [
            replace(q, difficulty=line_of(q)[depth].difficulty, steps=self._steps[steps_owner(q)])
            for q, depth in zip(self._today, self._depths, strict=True)
        ]

    def scales(self) -> Ints:
        """Equal numbers for questions that share their steps."""
        numbers = {owner: number for number, owner in enumerate(self._steps)}
        return np.array([numbers[steps_owner(question)] for question in self.questions])

    def kinds(self) -> Ints:
        """Whether each baseline was measured, is a teacher's guess, or says nothing.

        Each kind gets its own prior width, so that new questions in a good bank are free to move.
        """
        kinds = np.full(len(self.questions), _MEASURED, dtype=np.intp)
        for index, question in enumerate(self._today):
            baseline = self.questions[index].difficulty
            if any(value.is_typed and value.difficulty == baseline for value in line_of(question)):
                kinds[index] = _UNKNOWN if baseline == AVERAGE else _GUESSED
        answers = self._results.answers
        kinds[answers.question[answers.asked_as(Role.PRETEST)]] = _UNKNOWN
        return kinds

    def rekeyed(self) -> Bools:
        """The questions whose key has changed since the last recalibration."""
        return np.array([self._memo.is_rekeyed(question) for question in self.questions])

    def overlaid(self) -> Bools:
        """The questions that another history has recalibrated since this one did."""
        known = self._memo.questions
        return np.array(
            [
                q.id in known and len(q.earlier) > max(known[q.id].written_depth, depth)
                for q, depth in zip(self._today, self._depths, strict=True)
            ]
        )

    def sittings_lacking(self) -> int:
        """How many fewer this history has than when the bank was last recalibrated from it."""
        return max(self._memo.sittings - len(self._results.sittings), 0)

    def memo(self, written: Bank) -> BaselinesMemo:
        """What to remember, once `written` has replaced the bank."""
        memo = BaselinesMemo()
        answered = np.flatnonzero(np.bincount(self._results.answers.question))
        for index in answered.tolist():
            new, baseline = written.questions[index], self.questions[index]
            memo.questions[new.id] = QuestionMemo(
                depth=self._depths[index],
                baseline=baseline.difficulty,
                written_depth=len(new.earlier),
                option_scores=option_scores(new),
            )
            if new.top_score > 1:
                memo.steps[steps_owner(new)] = StepsMemo(baseline=baseline.steps, written=new.steps)
        return memo

    def _depth(self, question: Question, asked_at: float | None) -> int:
        line, known = line_of(question), self._memo.questions.get(question.id)
        if known and known.depth < len(line) and line[known.depth].difficulty == known.baseline:
            depth = known.depth
        elif asked_at is None:
            depth = len(line) - 1
        else:  # with no match, the whole line has been retyped since
            depth = next((d for d, value in enumerate(line) if value.difficulty == asked_at), 0)
        # A difficulty that a teacher has typed since is a fresh start.
        return max([depth, *(d for d, value in enumerate(line) if value.is_typed)])

    def _baseline_steps(self) -> dict[str, Steps]:
        members: dict[str, list[int]] = {}
        for index, question in enumerate(self._today):
            members.setdefault(steps_owner(question), []).append(index)
        return {owner: self._steps_of(owner, indices) for owner, indices in members.items()}

    def _steps_of(self, owner: str, members: list[int]) -> Steps:
        standing = [self._today[index].steps for index in members if self._today[index].steps]
        if not standing:
            return ()
        if known := self._memo.steps.get(owner):
            retyped = (steps for steps in standing if steps != known.written)
            return next(retyped, known.baseline)
        if any(self._depths[index] < len(self._today[index].earlier) for index in members):
            return ()  # this history has moved them, and the memo is lost: they start level
        return standing[0]


def _first_asked_at(results: Results) -> dict[QuestionId, float]:
    """For each question in a revised sitting, its difficulty when it was first asked in one."""
    answers, questions = results.answers, results.bank.questions
    revised = results.columns.measures("revised").known
    rows = np.flatnonzero(revised[answers.sitting])
    never = len(answers)
    first_row = np.full(len(questions), never)
    np.minimum.at(first_row, answers.question[rows], rows)
    return {
        question.id: float(answers.difficulty[row])
        for question, row in zip(questions, first_row.tolist(), strict=True)
        if row != never
    }
