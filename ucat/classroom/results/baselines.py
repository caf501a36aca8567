"""Where each question stood before this history's answers were first used.

Every recalibration starts from there, so that no answer counts twice. A memo beside the history
says which value on the difficulty line it is. Without the memo, the answers do: each records the
difficulty it was asked at.
"""

from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import PRETEST
from ucat.classroom.course.difficulty_line import is_typed, line_of
from ucat.classroom.results.load import Scored
from ucat.classroom.results.memos import StartsMemo, Steps, Trace, marks_of
from ucat.files.bank.lines import format_number
from ucat.measurement.models import Bools, Ints
from ucat.records import Bank, Question, QuestionId
from ucat.units import AVERAGE


def scale_of(question: Question) -> str:
    """Equal for questions that share their steps."""
    return f"scale {question.scale}" if question.scale else format_number(question.id)


class Starts:
    def __init__(self, bank: Bank, scored: Scored, memo: StartsMemo) -> None:
        self._bank, self._scored, self._memo = bank, scored, memo
        asked_at = _first_asked_at(bank, scored)
        self._depths = [self._depth(q, asked_at.get(q.id)) for q in bank.questions]
        self._steps = self._starting_steps()
        self.questions = [
            replace(q, difficulty=line_of(q)[depth].difficulty, steps=self._steps[scale_of(q)])
            for q, depth in zip(bank.questions, self._depths, strict=True)
        ]

    def scales(self) -> Ints:
        numbers = {scale: number for number, scale in enumerate(self._steps)}
        return np.array([numbers[scale_of(q)] for q in self.questions])

    def kinds(self) -> Ints:
        """0 for a measured start, 1 for a teacher's guess, 2 for a placeholder or a pretest one.

        Each kind gets its own prior width, so that new questions in a good bank are free to move.
        """
        kinds = np.zeros(len(self.questions), dtype=np.intp)
        for place, (now, start) in enumerate(
            zip(self._bank.questions, self.questions, strict=True)
        ):
            if any(is_typed(v) and v.difficulty == start.difficulty for v in line_of(now)):
                kinds[place] = 1 + (start.difficulty == AVERAGE)
        kinds[self._scored.question[self._scored.role == PRETEST]] = 2
        return kinds

    def rekeyed(self) -> Bools:
        """The questions whose key has changed since the last recalibration."""
        return np.array([self._memo.is_rekeyed(question) for question in self.questions])

    def overlaid(self) -> Bools:
        """The questions that another history has recalibrated since this one did."""
        traces = self._memo.traces
        return np.array(
            [
                q.id in traces and len(q.earlier) > max(traces[q.id].written_depth, depth)
                for q, depth in zip(self._bank.questions, self._depths, strict=True)
            ]
        )

    def memo(self, written: Bank) -> StartsMemo:
        """What to remember, once `written` has replaced the bank."""
        memo = StartsMemo()
        answered = np.bincount(self._scored.question, minlength=len(self.questions)) > 0
        for place in np.flatnonzero(answered).tolist():
            new, start = written.questions[place], self.questions[place]
            depth = self._depths[place]
            memo.traces[new.id] = Trace(depth, start.difficulty, len(new.earlier), marks_of(new))
            if new.top_score > 1:
                memo.steps[scale_of(new)] = (start.steps, new.steps)
        return memo

    def _depth(self, question: Question, asked_at: float | None) -> int:
        line, trace = line_of(question), self._memo.traces.get(question.id)
        if trace and trace.depth < len(line) and line[trace.depth].difficulty == trace.start:
            depth = trace.depth
        elif asked_at is None:
            depth = len(line) - 1
        else:  # with no match, the whole line has been retyped since
            depth = next((d for d, value in enumerate(line) if value.difficulty == asked_at), 0)
        return max([depth, *(d for d, value in enumerate(line) if is_typed(value))])

    def _starting_steps(self) -> dict[str, Steps]:
        """Steps keep no earlier values in the bank. If the memo has lost them, they start level."""
        members: dict[str, list[int]] = {}
        for place, question in enumerate(self._bank.questions):
            members.setdefault(scale_of(question), []).append(place)
        starts = {}
        for scale, places in members.items():
            questions = [self._bank.questions[place] for place in places]
            standing = [q.steps for q in questions if q.steps]
            if scale in self._memo.steps:
                start, written = self._memo.steps[scale]
                retyped = (steps for steps in standing if steps != written)
                starts[scale] = next(retyped, start) if standing else ()
            else:
                pairs = zip(questions, places, strict=True)
                used = any(self._depths[place] < len(q.earlier) for q, place in pairs)
                starts[scale] = standing[0] if standing and not used else ()
        return starts


def _first_asked_at(bank: Bank, scored: Scored) -> dict[QuestionId, float]:
    """For each question in a revised sitting, its difficulty when it was first asked in one."""
    revised = np.array([sitting.revised is not None for sitting in scored.sittings], dtype=bool)
    rows = np.flatnonzero(revised[scored.sitting])
    first = np.full(len(bank.questions), len(scored.question))
    np.minimum.at(first, scored.question[rows], rows)
    return {
        bank.questions[place].id: float(scored.difficulty[first[place]])
        for place in np.flatnonzero(first < len(scored.question)).tolist()
    }
