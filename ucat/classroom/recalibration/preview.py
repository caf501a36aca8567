"""Working out a recalibration. Nothing here writes."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.course.difficulty_line import range_around, with_estimate
from ucat.classroom.recalibration.account import notes_on, questions_left_out, sittings_left_out
from ucat.classroom.recalibration.changes import (
    STORED_PRECISION,
    Preview,
    QuestionChange,
    SittingChange,
)
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence, gather
from ucat.classroom.results.baselines import Baselines, BaselinesMemo, steps_owner
from ucat.classroom.results.remeasuring import measure_again
from ucat.measurement.calibration.calibrate import Calibration, calibrate
from ucat.measurement.calibration.linking import TooLittleData
from ucat.measurement.calibration.methods import Method
from ucat.measurement.calibration.responses import Start
from ucat.measurement.models import Bools, Floats, Ints, Items
from ucat.progress import Progress, part, silent
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Bank, Measure, Question, Role, Sitting
from ucat.units import span_to_units, to_units


def preview(
    course: Course, method: Method = Method.MARGINAL, progress: Progress = silent
) -> Preview:
    """Raises UcatError, in plain words, where the history can't recalibrate this bank."""
    course.require_questions()
    bank, evidence = course.bank, gather(course, part(progress, 0, 0.6))
    baselines = Baselines(evidence.results, BaselinesMemo.read(course, evidence.results))
    start = Items.from_questions(baselines.questions)
    calibration = calibrate(
        replace(Start.of(start), rating_scale=baselines.scales(), prior_group=baselines.kinds()),
        evidence.answers.responses,
        method,
        progress=part(progress, 0.65, 0.85),
    )
    if not calibration.converged:
        return Preview(method=method, converged=False, old=bank, new=bank)
    answers_used = np.bincount(evidence.answers.question[calibration.used], minlength=len(start))
    if np.count_nonzero(answers_used >= MIN_ANSWERS) < 2:
        raise TooLittleData(
            f"There is too little to go on: hardly any question has {MIN_ANSWERS} answers that "
            f"the {method} method can use. Give more tests first."
        )

    arrays = BankArrays.from_questions(bank.questions)
    after = _new_measures(arrays, evidence, calibration, part(progress, 0.85, 1))
    before = _standing_abilities(arrays, evidence, baselines, sittings=after)
    # Students and questions move by one shift, which holds the mean ability.
    shift = fmean(before[index] - after[index].ability for index in before) if before else 0.0
    sittings = tuple(
        SittingChange(
            sitting=evidence.results.sittings[index],
            before=before.get(index),
            after=Measure(ability=measure.ability + shift, se=measure.se, bound=measure.bound),
        )
        for index, measure in after.items()
    )
    new, questions = _question_changes(bank, calibration, answers_used=answers_used, shift=shift)

    left_out = (
        *evidence.left_out,
        *questions_left_out(bank, evidence, calibration, answers_used),
        *sittings_left_out(evidence, calibration, sittings),
    )
    notes = notes_on(
        method, baselines=baselines, questions=questions, sittings=sittings, shift=shift
    )
    return Preview(
        method=method,
        converged=True,
        old=bank,
        new=new,
        questions=questions,
        sittings=sittings,
        answers=int(answers_used.sum()),
        left_out=tuple(each for each in left_out if each.number),
        notes=tuple(notes),
        memo=baselines.memo(new).packed(evidence.results),
    )


def _new_measures(
    arrays: BankArrays, evidence: Evidence, calibration: Calibration, progress: Progress
) -> dict[int, Measure]:
    """By index among the sittings, on the calibrated questions and before the shift."""
    answers, sittings = evidence.answers, evidence.results.sittings
    counted = answers.asked_as(Role.SCORED) & calibration.linked
    counted &= calibration.estimated[answers.question]
    # A measure from a remnant of the answers would be worse than the one that stands.
    kept = np.bincount(answers.sitting[counted], minlength=len(sittings)).tolist()
    counted &= np.array(list(map(_keeps_half, sittings, kept)))[answers.sitting]
    calibrated = replace(arrays, items=calibration.items)
    return measure_again(calibrated, sittings, answers.responses.only(counted), progress)


def _keeps_half(sitting: Sitting, kept: int) -> bool:
    """Of its scored answers."""
    if 2 * kept >= len(sitting.answers):  # nearly always, and it saves looking at each answer
        return True
    return 2 * kept >= sum(answer.role is Role.SCORED for answer in sitting.answers)


def _standing_abilities(
    arrays: BankArrays, evidence: Evidence, baselines: Baselines, *, sittings: Iterable[int]
) -> dict[int, float]:
    """The latest ability of each of `sittings` that has one, under today's keys.

    Points gained from a mended key are the student's: holding the old mean would take them off
    the bank.
    """
    answers, recorded = evidence.answers, evidence.results.sittings
    stale = answers.asked_as(Role.SCORED) & _rests_on_old_key(evidence, baselines)[answers.sitting]
    rescored = measure_again(arrays, recorded, answers.responses.only(stale))
    standing = {index: rescored.get(index) or recorded[index].latest for index in sittings}
    return {index: measure.ability for index, measure in standing.items() if measure}


def _rests_on_old_key(evidence: Evidence, baselines: Baselines) -> Bools:
    """The sittings whose latest measure was taken under a key that has since been mended."""
    results, answers = evidence.results, evidence.results.answers
    revised = results.where(lambda sitting: sitting.revised is not None)[answers.sitting]
    stale = np.where(revised, baselines.rekeyed()[answers.question], answers.rescored)
    return results.holding(stale)


def _question_changes(
    bank: Bank, calibration: Calibration, *, answers_used: Ints, shift: float
) -> tuple[Bank, tuple[QuestionChange, ...]]:
    """The bank as it would be written, and a change for each question with enough answers."""
    rewritten = np.flatnonzero(answers_used >= MIN_ANSWERS).tolist()
    questions = list(bank.questions)
    if calibration.items.steps is not None:
        questions = _with_steps(questions, calibration.items.steps, rewritten)
    after = np.clip(to_units(calibration.items.b) + shift, MIN_DIFFICULTY, MAX_DIFFICULTY).tolist()
    se = span_to_units(calibration.se).tolist()
    changes = []
    for index in rewritten:
        questions[index] = _with_difficulty(questions[index], after[index], se[index])
        change = QuestionChange(
            old=bank.questions[index],
            new=questions[index],
            after=after[index],
            se=se[index],
            answers=int(answers_used[index]),
        )
        changes.append(change)
    return replace(bank, questions=tuple(questions)), tuple(changes)


def _with_steps(questions: list[Question], steps: Floats, rewritten: list[int]) -> list[Question]:
    """A rating scale's steps go to all its questions, answered or not."""
    by_owner = {}
    for index in rewritten:
        question = questions[index]
        if question.top_score > 1:
            units = span_to_units(steps[index, : question.top_score]).tolist()
            # Adding 0.0 turns −0.0 into 0.0.
            by_owner[steps_owner(question)] = tuple(round(step, 1) + 0.0 for step in units)
    return [replace(q, steps=by_owner.get(steps_owner(q), q.steps)) for q in questions]


def _with_difficulty(question: Question, after: float, se: float) -> Question:
    """A rerun on the same answers adds nothing to the line."""
    same_difficulty = abs(after - question.difficulty) < 0.5 + STORED_PRECISION
    if same_difficulty and question.range == range_around(question.difficulty, se):
        return question
    return with_estimate(question, after, se)
