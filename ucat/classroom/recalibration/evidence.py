"""The answers that a recalibration may use, and an account of all that it leaves out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ucat.adaptive.answer_log import SCORED, WARM_UP
from ucat.classroom.course.course import Course
from ucat.classroom.results.load import Scored, score_history
from ucat.classroom.sitting.unfinished import unfinished
from ucat.errors import UcatError
from ucat.files.bank.lines import format_number
from ucat.measurement.calibration.linking import TooLittleData
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools
from ucat.progress import Progress
from ucat.records import Bank, Ended, QuestionId, Sitting
from ucat.text import count

MIN_SITTINGS = 5
MIN_ANSWERS = 3  # for a question's line to be rewritten


@dataclass(frozen=True)
class LeftOut:
    """Questions, sittings or answers that were left out for one reason."""

    noun: str
    number: int
    why: str
    which: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{count(self.number, self.noun)}: {self.why}"

    @classmethod
    def sittings(cls, sittings: Iterable[Sitting], why: str) -> "LeftOut":
        names = tuple(sitting.name for sitting in sittings)
        return cls("sitting", len(names), why, names)

    @classmethod
    def questions(cls, bank: Bank, which: Bools, why: str) -> "LeftOut":
        names = _named(bank.questions[place].id for place in np.flatnonzero(which))
        return cls("question", len(names), why, names)


@dataclass(frozen=True)
class Evidence:
    scored: Scored  # every answer that still matches the bank, set-aside ones too
    wanted: Bools  # for each sitting: it is finished, and not left out
    responses: Responses  # the answers to calibrate with; a student is an index in `sittings`
    counts: Bools  # for each of those: it counts towards the measure, unlike a pretest answer
    left_out: tuple[LeftOut, ...]

    @property
    def sittings(self) -> Sequence[Sitting]:
        return self.scored.sittings


def read_sittings(course: Course, progress: Progress) -> list[Sitting]:
    history = course.read_history(progress)
    if history.damage:
        advice = "Nothing was changed. `ucat repair` keeps every undamaged sitting."
        raise UcatError("\n".join([*history.damage[:20], advice]))
    return history.sittings


def gather(course: Course, progress: Progress) -> Evidence:
    """Raises UcatError if there is nothing sound to recalibrate with."""
    waiting = {sitting.id: sitting for sitting in unfinished(course)}
    sittings = read_sittings(course, progress)
    for sitting in sittings:
        waiting.pop(sitting.id, None)
        if sitting.ended is Ended.UNFINISHED:
            waiting[sitting.id] = sitting
    scored = score_history(course.bank, sittings)
    _require_rasch(course, scored)
    wanted = np.array([not (s.left_out or s.id in waiting) for s in sittings], dtype=bool)
    warm_up = wanted[scored.sitting] & (scored.role == WARM_UP)
    usable = wanted[scored.sitting] & ~warm_up
    columns = (scored.sitting, scored.question, scored.score)
    responses = Responses(*(column[usable].astype(np.intp) for column in columns))
    left_out = (
        LeftOut.sittings(waiting.values(), "unfinished"),
        LeftOut.sittings((s for s in sittings if s.left_out), "kept out of analyses by you"),
        LeftOut(
            "answer", scored.changed.total(), "the wording has changed", _named(scored.changed)
        ),
        LeftOut("answer", scored.removed.total(), "no longer in the bank", _named(scored.removed)),
        LeftOut("answer", int(warm_up.sum()), "given in a warm-up"),
    )
    _require_enough(course, responses, left_out)
    counts = scored.role[usable] == SCORED
    return Evidence(scored, wanted, responses, counts, left_out)


def _named(identifiers: Iterable[QuestionId]) -> tuple[str, ...]:
    return tuple(f"Question {format_number(identifier)}" for identifier in sorted(identifiers))


def _require_rasch(course: Course, scored: Scored) -> None:
    """A difficulty means something else beside a slope or guessing, even where a is 1."""
    questions = course.bank.questions
    answered = np.bincount(scored.question, minlength=len(questions))
    pairs = zip(questions, answered, strict=True)
    if others := [q.id for q, answers in pairs if not q.is_rasch and (answers or not q.retired)]:
        raise UcatError(
            f"{course.path.name} has {count(len(others), 'question')} with a slope or guessing "
            f"(a, c or guess), starting with question {format_number(others[0])}. "
            "Recalibration fits the Rasch model, and would damage their values, so nothing was "
            "changed. To make it a Rasch bank, remove those attributes."
        )


def _require_enough(course: Course, responses: Responses, left_out: Sequence[LeftOut]) -> None:
    sittings = int(np.count_nonzero(np.bincount(responses.student)))
    if sittings < MIN_SITTINGS:
        lack = (
            f"{course.history.path.name} has {count(sittings, 'finished sitting')} to use, and "
            f"it takes at least {MIN_SITTINGS}"
        )
    elif np.count_nonzero(np.bincount(responses.question) >= MIN_ANSWERS) < 2:
        lack = f"hardly any question has been answered {MIN_ANSWERS} times"
    else:
        return
    aside = "".join(f"\nLeft out, {each}." for each in left_out if each.number)
    raise TooLittleData(f"There is too little to go on: {lack}. Give more tests first.{aside}")
