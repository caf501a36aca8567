"""What a calibration left out, and what else a supervisor should know before accepting it."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ucat.classroom.recalibration.changes import QuestionChange, SittingChange
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence
from ucat.classroom.recalibration.left_out import LeftOut
from ucat.classroom.results.baselines import Baselines
from ucat.classroom.results.load import is_analysed
from ucat.measurement.calibration.calibrate import Calibration
from ucat.measurement.calibration.methods import Method
from ucat.measurement.models import Ints
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Ended
from ucat.text import count

_NOTABLE_SHIFT = 3.0  # units


def questions_left_out(
    bank: Bank, evidence: Evidence, calibration: Calibration, answers_used: Ints
) -> Iterator[LeftOut]:
    question, size = evidence.answers.question, len(bank.questions)
    asked = np.bincount(question, minlength=size) > 0
    linked = np.bincount(question[calibration.linked], minlength=size) > 0
    active = np.array([not each.retired for each in bank.questions])
    few = calibration.estimated & (answers_used < MIN_ANSWERS)
    extreme = linked & ~calibration.estimated
    yield LeftOut.questions(bank, active & ~asked, "no answers yet")
    yield LeftOut.questions(bank, few, f"fewer than {MIN_ANSWERS} answers to use")
    yield LeftOut.questions(bank, extreme, "all right or all wrong, for jmle")
    yield LeftOut.questions(bank, asked & ~linked, "no link to the other questions")


def sittings_left_out(
    evidence: Evidence, calibration: Calibration, changes: tuple[SittingChange, ...]
) -> Iterator[LeftOut]:
    results = evidence.results
    is_stray = np.zeros(len(results.sittings), dtype=bool)
    is_stray[evidence.answers.sitting[~calibration.linked]] = True
    strays = compress(results.sittings, is_stray)
    yield LeftOut.sittings(strays, "no question shared with the rest")

    unreadable = [s for s in results.with_unreadable_design() if is_analysed(s)]
    yield LeftOut.sittings(unreadable, "the design can't be read, so the measure stays as recorded")

    accounted_for = {change.sitting.id for change in changes} | {s.id for s in unreadable}
    linked = compress(results.sittings, results.analysed & ~is_stray)
    rest = (sitting for sitting in linked if sitting.id not in accounted_for)
    yield LeftOut.sittings(rest, "too few answers still count")


def notes_on(
    method: Method,
    *,
    baselines: Baselines,
    questions: tuple[QuestionChange, ...],
    sittings: tuple[SittingChange, ...],
    shift: float,
) -> Iterator[str]:
    if method is Method.JMLE and any(c.sitting.ended is not Ended.PAPER for c in sittings):
        yield (
            "jmle is for paper tests. On short adaptive sittings it can double the spread of the "
            "difficulties, and make the bank worse. The marginal method doesn't."
        )
    if overlaid := int(baselines.overlaid().sum()):
        yield (
            f"Another history has recalibrated {count(overlaid, 'question')} since this one did, "
            "and this would replace its results. To use both, merge the histories first."
        )
    if abs(shift) >= _NOTABLE_SHIFT and len(questions) < len(baselines.questions):
        yield (
            f"Holding the mean ability moves every re-estimated question by {shift:+.0f} units. "
            "The questions that were left out stay where they are."
        )
    if at_an_end := sum(c.after in (MIN_DIFFICULTY, MAX_DIFFICULTY) for c in questions):
        yield (
            f"{count(at_an_end, 'question')} would pass the end of the scale "
            f"({MIN_DIFFICULTY} to {MAX_DIFFICULTY}), and will stop there."
        )
