"""Taking a decision again after a key has changed, with all else as it was on the day."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import SCORED
from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.results.baselines import Starts
from ucat.classroom.results.load import Scored
from ucat.classroom.results.memos import StartsMemo
from ucat.classroom.results.remeasuring import score_again
from ucat.measurement.calibration.responses import Responses
from ucat.records import Bank


def decide_again(
    course: Course, bank: Bank, scored: Scored, indices: Sequence[int]
) -> Iterator[tuple[int, str, bool]]:
    """Each of these sittings' index, its decision, and whether that is forced."""
    if not indices:
        return
    pool, responses = _as_asked(course, bank, scored, indices)
    gains = _gains(scored)
    for batch, design, result in score_again(pool, scored.sittings, responses, indices):
        for index, grade, forced in zip(batch, result.decision, result.forced, strict=True):
            if grade < 0:
                continue
            old, decision = scored.sittings[index], design.grades[grade]
            # The error swells towards an extreme score, but a point more never weakens a pass.
            away = gains[index] and grade == (len(design.cuts) if gains[index] > 0 else 0)
            stays_sure = away and decision == old.decision and not old.forced
            yield index, decision, bool(forced and not stays_sure)


def _as_asked(
    course: Course, bank: Bank, scored: Scored, indices: Sequence[int]
) -> tuple[BankArrays, Responses]:
    """The answers, at the difficulties recorded with them. No recalibration moves any of this."""
    starts = Starts(bank, scored, StartsMemo.read(course, scored.sittings)).questions
    rows = np.isin(scored.sitting, indices) & (scored.role == SCORED)
    values, value = np.unique(scored.difficulty[rows], return_inverse=True)
    pairs, pair = np.unique(value * len(starts) + scored.question[rows], return_inverse=True)
    # Retired copies can be scored, but leave the bank's centre and span alone.
    asked = [
        replace(starts[n % len(starts)], difficulty=float(values[n // len(starts)]), retired=True)
        for n in pairs.tolist()
    ]
    sitting, score = (column[rows].astype(np.intp) for column in (scored.sitting, scored.score))
    return BankArrays.from_questions([*starts, *asked]), Responses(
        sitting, len(starts) + pair, score
    )


def _gains(scored: Scored) -> list[int]:
    """Each sitting's score under today's key, less its score on the day."""
    gains = [0] * len(scored.sittings)
    rows = scored.rescored & (scored.role == SCORED)
    columns = (column[rows].tolist() for column in (scored.sitting, scored.place, scored.score))
    for index, place, score in zip(*columns, strict=True):
        gains[index] += score - scored.sittings[index].answers[place].score
    return gains
