"""What a fit left out, and what else a supervisor should know before accepting it."""

from collections.abc import Iterator

import numpy as np

from ucat.classroom.recalibration.changes import QuestionChange, SittingChange
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence, LeftOut
from ucat.classroom.results.baselines import Baselines
from ucat.classroom.results.load import is_analysed
from ucat.measurement.calibration.calibrate import Calibration, Method
from ucat.measurement.models import Ints
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Ended
from ucat.text import count

_NOTABLE_SHIFT = 3.0  # units


def left_out_of(
    bank: Bank,
    evidence: Evidence,
    fit: Calibration,
    answers: Ints,
    changes: tuple[SittingChange, ...],
) -> Iterator[LeftOut]:
    given, sittings = evidence.answers.responses, evidence.results.sittings
    asked = np.bincount(given.question, minlength=len(answers)) > 0
    linked = np.bincount(given.question[fit.linked], minlength=len(answers)) > 0
    active = np.array([not question.retired for question in bank.questions])
    few = fit.estimated & (answers < MIN_ANSWERS)
    yield LeftOut.questions(bank, active & ~asked, "no answers yet")
    yield LeftOut.questions(bank, few, f"fewer than {MIN_ANSWERS} answers to use")
    yield LeftOut.questions(bank, linked & ~fit.estimated, "all right or all wrong, for jmle")
    yield LeftOut.questions(bank, asked & ~linked, "no link to the other questions")
    apart = set(given.student[~fit.linked].tolist())
    yield LeftOut.sittings((sittings[i] for i in sorted(apart)), "no question shared with the rest")
    unreadable = [s for s in evidence.results.with_unreadable_design() if is_analysed(s)]
    yield LeftOut.sittings(unreadable, "the design can't be read, so the measure stays as recorded")
    accounted = {change.sitting.id for change in changes} | {s.id for s in unreadable}
    rest = (
        sittings[i] for i in np.flatnonzero(evidence.results.analysed).tolist() if i not in apart
    )
    yield LeftOut.sittings(
        (s for s in rest if s.id not in accounted), "too few answers still count"
    )


def notes_on(
    method: Method,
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
    if held := sum(c.after in (MIN_DIFFICULTY, MAX_DIFFICULTY) for c in questions):
        yield (
            f"{count(held, 'question')} would pass the end of the scale "
            f"({MIN_DIFFICULTY} to {MAX_DIFFICULTY}), and will stop there."
        )
