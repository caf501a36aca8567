"""Sittings as they stand under today's key, whether it was mended in ucat or by hand."""

from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import SCORED
from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.display.result import is_surprising
from ucat.classroom.results.deciding import decide_again
from ucat.classroom.results.load import Scored
from ucat.classroom.results.memos import StartsMemo, mended_keys
from ucat.classroom.results.remeasuring import measure_again
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools
from ucat.progress import Progress
from ucat.records import Bank, Measure, Sitting
from ucat.units import span_to_logits


def rescore(course: Course, bank: Bank, scored: Scored, progress: Progress) -> dict[int, Sitting]:
    """By index, the sittings that differ from their record."""
    sittings, pool = scored.sittings, BankArrays.from_questions(bank.questions)
    changed = _any(scored, scored.rescored)
    revised = np.array([s.revised is not None for s in sittings], dtype=bool)
    unmeasured = np.array([s.latest is None for s in sittings], dtype=bool)
    # A key that went back to what it was leaves no rescored answer, but may leave a revision.
    doubtful = changed | unmeasured | revised & _any(scored, _rekeyed(course, bank, scored))
    rows = doubtful[scored.sitting] & (scored.role == SCORED)
    columns = (scored.sitting, scored.question, scored.score)
    responses = Responses(*(column[rows].astype(np.intp) for column in columns))
    standing = {index: sittings[index] for index in np.flatnonzero(changed).tolist()}
    moved = _any(scored, scored.rescored & (scored.role == SCORED))
    for index, measure in measure_again(bank, pool.items, sittings, responses, progress).items():
        old = sittings[index].revised
        if (
            _differs(old, measure, pool.items.is_rasch)
            if old
            else moved[index] or unmeasured[index]
        ):
            standing[index], moved[index] = replace(sittings[index], revised=measure), True
    decided = [index for index in standing if moved[index] and sittings[index].decision]
    for index, decision, forced in decide_again(course, bank, scored, decided):
        standing[index] = replace(standing[index], decision=decision, forced=forced)
    _mark_again(bank, scored, standing)
    return standing


def _any(scored: Scored, answers: Bools) -> Bools:
    """The sittings that hold one of these answers."""
    return np.bincount(scored.sitting[answers], minlength=len(scored.sittings)) > 0


def _rekeyed(course: Course, bank: Bank, scored: Scored) -> Bools:
    """The answers to questions that may have had another key when a measure was revised."""
    mended, memo = mended_keys(course), StartsMemo.read(course, scored.sittings)
    rekeyed = [q.id in mended or memo.is_rekeyed(q) for q in bank.questions]
    return np.array(rekeyed, dtype=bool)[scored.question]


def _differs(revised: Measure, now: Measure, rasch: bool) -> bool:
    """Recalibration rounds a Rasch bank's difficulties, which moves a measure a little.

    One point moves it by its variance, so half of that tells the two apart.
    """
    point = span_to_logits(min(revised.se, now.se)) ** 2
    gap = abs(span_to_logits(revised.ability - now.ability))
    return gap > (point / 2 if rasch else 1e-4) or revised.bound != now.bound


def _mark_again(bank: Bank, scored: Scored, standing: dict[int, Sitting]) -> None:
    columns = (scored.sitting, scored.place, scored.question, scored.score)
    rows = zip(*(column[scored.rescored].tolist() for column in columns), strict=True)
    for index, place, question, score in rows:
        sitting, top = standing[index], bank.questions[question].top_score
        answers = list(sitting.answers)
        surprising = is_surprising(score, top, answers[place].difficulty, sitting.latest)
        answers[place] = replace(answers[place], score=score, top_score=top, surprising=surprising)
        standing[index] = replace(sitting, answers=tuple(answers))
