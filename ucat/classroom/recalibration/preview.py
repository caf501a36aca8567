"""Working out a recalibration. Nothing here writes."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.course.difficulty_line import range_around, with_estimate
from ucat.classroom.recalibration.account import left_out_of, notes_on
from ucat.classroom.recalibration.changes import DUST, Preview, QuestionChange, SittingChange
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence, gather
from ucat.classroom.results.baselines import Baselines, BaselinesMemo, steps_owner
from ucat.classroom.results.remeasuring import measure_again
from ucat.measurement.calibration.calibrate import Calibration, Method, calibrate
from ucat.measurement.calibration.linking import TooLittleData
from ucat.measurement.models import Bools, Ints, Items
from ucat.progress import Progress, part, silent
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Measure, Question, Role
from ucat.units import span_to_units, to_units


def preview(
    course: Course, method: Method = Method.MARGINAL, progress: Progress = silent
) -> Preview:
    """Raises UcatError, in plain words, where the history can't recalibrate this bank."""
    course.require_questions()
    bank, evidence = course.bank, gather(course, part(progress, 0, 0.6))
    baselines = Baselines(evidence.results, BaselinesMemo.read(course, evidence.results))
    start = Items.from_questions(baselines.questions)
    fit = calibrate(
        Items(start.b, steps=start.steps),
        evidence.answers.responses,
        method,
        scale=baselines.scales(),
        kind=baselines.kinds(),
        progress=part(progress, 0.65, 0.85),
    )
    if not fit.converged:
        return Preview(method, False, bank, bank)
    answers = np.bincount(evidence.answers.question[fit.used], minlength=len(start))
    if np.count_nonzero(answers >= MIN_ANSWERS) < 2:
        raise TooLittleData(
            f"There is too little to go on: hardly any question has {MIN_ANSWERS} answers that "
            f"the {method} method can use. Give more tests first."
        )
    sittings, shift = _sitting_changes(bank, evidence, baselines, fit, part(progress, 0.85, 1))
    new, questions = _question_changes(bank, fit, answers, shift)
    left_out = (*evidence.left_out, *left_out_of(bank, evidence, fit, answers, sittings))
    return Preview(
        method=method,
        converged=True,
        old=bank,
        new=new,
        questions=questions,
        sittings=sittings,
        answers=int(answers.sum()),
        left_out=tuple(each for each in left_out if each.number),
        notes=tuple(notes_on(method, baselines, questions, sittings, shift)),
        memo=baselines.memo(new).packed(evidence.results),
    )


def _sitting_changes(
    bank: Bank, evidence: Evidence, baselines: Baselines, fit: Calibration, progress: Progress
) -> tuple[tuple[SittingChange, ...], float]:
    """The new measures, and the shift that holds their mean."""
    given, sittings = evidence.answers.responses, evidence.results.sittings
    arrays = BankArrays.from_questions(bank.questions)
    scored = evidence.answers.asked_as(Role.SCORED)
    counted = scored & fit.linked & fit.estimated[given.question]
    # A measure from a remnant of the answers would be worse than the one that stands.
    kept = np.bincount(given.student[counted], minlength=len(sittings))
    counted &= _at_least_half(evidence, kept)[given.student]
    after = measure_again(replace(arrays, items=fit.items), sittings, given.only(counted), progress)
    stale = given.only(scored & _rescored(evidence, baselines)[given.student])
    rescored = measure_again(arrays, sittings, stale)
    standing = {index: rescored.get(index) or sittings[index].latest for index in after}
    before = {index: measure.ability for index, measure in standing.items() if measure}
    shift = fmean(before[index] - after[index].ability for index in before) if before else 0.0
    changes = (
        SittingChange(sittings[index], before.get(index), Measure(m.ability + shift, m.se, m.bound))
        for index, m in after.items()
    )
    return tuple(changes), shift


def _at_least_half(evidence: Evidence, kept: Ints) -> Bools:
    return np.array(
        [
            2 * number >= len(sitting.answers)
            or 2 * number >= sum(answer.role is Role.SCORED for answer in sitting.answers)
            for sitting, number in zip(evidence.results.sittings, kept.tolist(), strict=True)
        ]
    )


def _rescored(evidence: Evidence, baselines: Baselines) -> Bools:
    """The sittings whose standing measure rests on a key that has since been mended.

    The points that they gain are theirs: holding their old mean would take them off the bank.
    """
    results, answers = evidence.results, evidence.results.answers
    revised = results.where(lambda sitting: sitting.revised is not None)[answers.sitting]
    stale = np.where(revised, baselines.rekeyed()[answers.question], answers.rescored)
    return results.holding(stale)


def _question_changes(
    bank: Bank, fit: Calibration, answers: Ints, shift: float
) -> tuple[Bank, tuple[QuestionChange, ...]]:
    places = np.flatnonzero(answers >= MIN_ANSWERS).tolist()
    questions = list(bank.questions)
    if fit.items.steps is not None:
        graded = ((questions[p], span_to_units(fit.items.steps[p]).tolist()) for p in places)
        steps = {
            steps_owner(question): tuple(round(step, 1) + 0.0 for step in row[: question.top_score])
            for question, row in graded
            if question.top_score > 1
        }
        # A rating scale's steps go to all its questions, answered or not.
        questions = [replace(q, steps=steps.get(steps_owner(q), q.steps)) for q in questions]
    after = np.clip(to_units(fit.items.b) + shift, MIN_DIFFICULTY, MAX_DIFFICULTY).tolist()
    se = span_to_units(fit.se).tolist()
    for p in places:
        questions[p] = _with_difficulty(questions[p], after[p], se[p])
    changes = (
        QuestionChange(bank.questions[p], questions[p], after[p], se[p], int(answers[p]))
        for p in places
    )
    return replace(bank, questions=tuple(questions)), tuple(changes)


def _with_difficulty(question: Question, after: float, se: float) -> Question:
    """A rerun on the same answers adds nothing to the line."""
    now = question.difficulty
    stands = question.range == range_around(now, se) and abs(after - now) < 0.5 + DUST
    return question if stands else with_estimate(question, after, se)
