"""The answers that a recalibration may use, and whether they are enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.results.load import AnswerColumns, Results, load_results
from ucat.classroom.results.repeats import after_the_key
from ucat.classroom.sitting.off_test import signs_among
from ucat.errors import UcatError
from ucat.measurement.calibration.linking import TooLittleData
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools
from ucat.progress import Progress
from ucat.records import Ended, Role, Sitting
from ucat.text import count

MIN_SITTINGS = 5
MIN_ANSWERS = 3  # for a question's line to be rewritten
OFF_TEST = "maybe not trying, so measured again but not used for the questions"
REMEMBERED = "the student had been shown the right answer before"


@dataclass(frozen=True, kw_only=True)
class Evidence:
    results: Results  # every sitting in the history, set-aside ones too
    answers: AnswerColumns  # those to measure sittings by
    trusted: Responses  # those to calibrate with: the same, without off-test or remembered ones
    mostly_off_test: bool  # so many look off-test that they are trusted after all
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
    course.refuse_another_bank(course.history)  # which reports would still show
    results = everything.filed()
    answers, reworded, removed = results.matching
    analysed = results.analysed[answers.sitting]
    warm_up = analysed & answers.asked_as(Role.WARM_UP)
    usable = answers.only(analysed & ~warm_up)
    flagged = np.zeros(len(results.sittings), dtype=bool)
    flagged[list(_signs(results))] = True
    flagged &= ~results.columns.column("put_back").where(bool)
    # Signs that most sittings show say more about the test, such as that a script typed it in.
    mostly_off_test = bool(2 * flagged.sum() > results.analysed.sum())
    if mostly_off_test:
        flagged[:] = False
    remembered = after_the_key(results, usable)
    trusted = usable.only(~flagged[usable.sitting] & ~remembered)
    unfinished = _that_ended(everything, Ended.UNFINISHED)
    unfinished[len(results.sittings) :] = True  # those still in journals
    kept_out = results.columns.column("left_out").where(bool)
    left_out = (
        LeftOut.sittings(everything.columns, unfinished, "unfinished"),
        LeftOut.sittings(results.columns, kept_out, "kept out of analyses by you"),
        LeftOut.sittings(results.columns, flagged, OFF_TEST),
        LeftOut.answers(reworded, "the wording has changed"),
        LeftOut.answers(removed, "no longer in the bank"),
        LeftOut(noun="answer", number=int(warm_up.sum()), why="given in a warm-up"),
        LeftOut(noun="answer", number=int(remembered.sum()), why=REMEMBERED),
    )
    _require_enough(course, trusted, left_out)
    return Evidence(
        results=results,
        answers=usable,
        trusted=trusted.responses,
        mostly_off_test=mostly_off_test,
        left_out=left_out,
    )


def off_test_sittings(course: Course, progress: Progress) -> list[tuple[Sitting, list[str]]]:
    """Those that the teacher may put back or take out again, each with its signs."""
    results = load_undamaged(course, progress).filed()
    return [(results.sittings[index], signs) for index, signs in _signs(results).items()]


def _signs(results: Results) -> dict[int, list[str]]:
    """Of being off-test, by index."""
    judged = results.analysed & ~_that_ended(results, Ended.PAPER)
    found = signs_among(results.columns, results.bank)
    return {index: signs for index, signs in found.items() if judged[index]}


def _that_ended(results: Results, how: Ended) -> Bools:
    return results.columns.column("ended").where(lambda ended: ended is how)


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
