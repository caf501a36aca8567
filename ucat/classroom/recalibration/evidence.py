"""The answers that a recalibration may use, and whether they are enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.results.load import AnswerColumns, Results, load_results
from ucat.errors import UcatError
from ucat.files.bank.lines import format_number
from ucat.measurement.calibration.linking import TooLittleData
from ucat.progress import Progress
from ucat.records import Ended, Role
from ucat.text import count

MIN_SITTINGS = 5
MIN_ANSWERS = 3  # for a question's line to be rewritten


@dataclass(frozen=True, kw_only=True)
class Evidence:
    results: Results  # every sitting in the history, set-aside ones too
    answers: AnswerColumns  # those to calibrate with
    left_out: tuple[LeftOut, ...]


def load_undamaged(course: Course, progress: Progress) -> Results:
    results = load_results(course, progress)
    if results.damage:
        advice = "Nothing was changed. `ucat repair` keeps every undamaged sitting."
        raise UcatError("\n".join([*results.damage[:20], advice]))
    return results


def gather(course: Course, progress: Progress) -> Evidence:
    """Raises UcatError if there is nothing sound to recalibrate with."""
    everything = load_undamaged(course, progress)
    results = everything.filed()
    answers, reworded, removed = results.matching
    _require_rasch(course, answers)
    analysed = results.analysed[answers.sitting]
    warm_up = analysed & answers.asked_as(Role.WARM_UP)
    usable = answers.only(analysed & ~warm_up)
    unfinished = [s for s in everything.sittings if s.id in everything.in_journals]
    unfinished += (s for s in results.sittings if s.ended is Ended.UNFINISHED)
    kept_out = [s for s in results.sittings if s.left_out]
    left_out = (
        LeftOut.sittings(unfinished, "unfinished"),
        LeftOut.sittings(kept_out, "kept out of analyses by you"),
        LeftOut.answers(reworded, "the wording has changed"),
        LeftOut.answers(removed, "no longer in the bank"),
        LeftOut(noun="answer", number=int(warm_up.sum()), why="given in a warm-up"),
    )
    _require_enough(course, usable, left_out)
    return Evidence(results=results, answers=usable, left_out=left_out)


def _require_rasch(course: Course, answers: AnswerColumns) -> None:
    """A difficulty means something else beside a slope or guessing, even where a is 1."""
    questions = course.bank.questions
    answered = np.bincount(answers.question, minlength=len(questions))
    in_use = (q for q, times in zip(questions, answered, strict=True) if times or not q.retired)
    others = [question.id for question in in_use if not question.is_rasch]
    if others:
        raise UcatError(
            f"{course.path.name} has {count(len(others), 'question')} with a slope or guessing "
            f"(a, c or guess), starting with question {format_number(others[0])}. "
            "Recalibration fits the Rasch model, and would damage their values, so nothing was "
            "changed. To make it a Rasch bank, remove those attributes."
        )


def _require_enough(course: Course, answers: AnswerColumns, left_out: Sequence[LeftOut]) -> None:
    sittings = int(np.count_nonzero(np.bincount(answers.sitting)))
    if sittings < MIN_SITTINGS:
        lack = (
            f"{course.history.path.name} has {count(sittings, 'finished sitting')} to use, and "
            f"it takes at least {MIN_SITTINGS}"
        )
    elif np.count_nonzero(np.bincount(answers.question) >= MIN_ANSWERS) < 2:
        lack = f"hardly any question has been answered {MIN_ANSWERS} times"
    else:
        return
    aside = "".join(f"\nLeft out, {each}." for each in left_out if each.number)
    raise TooLittleData(f"There is too little to go on: {lack}. Give more tests first.{aside}")
