"""Sittings as they stand under today's key, whether it was mended in ucat or by hand.

Answers are marked again; then each measure, percent and grade that rested on them is worked out
again, by the design that its sitting had. Nothing here writes.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.scoring import Mark
from ucat.classroom.course.course import Course
from ucat.classroom.display.result import is_surprising
from ucat.classroom.results.baselines import Baselines, BaselinesMemo
from ucat.classroom.results.load import AnswerColumns, Results
from ucat.classroom.results.remeasuring import allowing_for_guessing, score_again
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Ints
from ucat.progress import Progress
from ucat.records import Ended, Measure, QuestionId, Role, Sitting
from ucat.units import span_to_logits

_MENDED_MEMO = "mended"


def rescore(course: Course, results: Results, progress: Progress) -> dict[int, Sitting]:
    """By index in `results.sittings`, those that now differ from their record."""
    memo = BaselinesMemo.read(course, results)
    rescored = np.flatnonzero(results.holding(results.answers.rescored))
    standing = dict(zip(rescored.tolist(), results.columns.at(rescored), strict=True))
    if marks := _new_marks(results, memo, _rekeyed(course, results, memo), progress):
        gains = _gains(results)
        for index, (design, mark) in marks.items():
            standing[index] = _with_mark(results.columns[index], design, mark, gain=gains[index])
    _mark_again(results, standing)
    return standing


def mark_of(sitting: Sitting) -> Amendment:
    """What marking it again can change."""
    return Amendment(
        revised=sitting.revised,
        revised_percent=sitting.revised_percent,
        decision=sitting.decision,
        forced=sitting.forced,
    )


def mended_memo(course: Course, questions: Iterable[QuestionId]) -> dict[str, bytes]:
    """For `Course.save`: remember that measures were revised under these questions' new keys."""
    return {_MENDED_MEMO: json.dumps(sorted({*_mended(course), *questions})).encode()}


def _mended(course: Course) -> set[QuestionId]:
    with suppress(UcatError, ValueError, TypeError):
        return set(json.loads(course.memo(_MENDED_MEMO)))
    return set()


def _rekeyed(course: Course, results: Results, memo: BaselinesMemo) -> Bools:
    """The questions that may have had another key when a measure was revised."""
    mended = _mended(course)
    questions = results.bank.questions
    return np.array([q.id in mended or memo.is_rekeyed(q) for q in questions], dtype=bool)


def _with_other_points(results: Results) -> Bools:
    """The sittings in which today's key changes an answer that counts towards the measure."""
    return results.holding(results.answers.rescored & results.answers.asked_as(Role.SCORED))


def _new_marks(
    results: Results, memo: BaselinesMemo, rekeyed: Bools, progress: Progress
) -> dict[int, tuple[Design, Mark]]:
    """By index, for the sittings whose recorded mark no longer stands.

    One that no recalibration has marked again is measured with the difficulties of its day.
    """
    answers = results.answers
    unmeasured = ~results.columns.measures("latest").known
    # A key that went back to what it was leaves no rescored answer, but may leave a revision.
    revisions = results.columns.measures("revised")
    revised = revisions.known
    revised_under_another_key = revised & results.holding(rekeyed[answers.question])
    doubtful = _with_other_points(results) | unmeasured | revised_under_another_key
    doubtful |= revised & results.holding(answers.rescored)
    if not doubtful.any():
        return {}
    scored = answers.only(doubtful[answers.sitting] & answers.asked_as(Role.SCORED))
    if not len(scored):
        return {}
    as_asked = _marks(results, *_as_asked(results, memo, scored))
    progress(0.5)
    arrays = BankArrays.of(results.bank)
    today = _marks(results, arrays, scored.responses.only(revised[scored.sitting]))
    recalibrated = _may_be_recalibrated(results)

    def stands(index: int) -> bool:
        revision = revisions[index]
        return revision is not None and any(
            mark.measure
            and not _differs(revision, mark.measure, rasch=arrays.under(design).items.is_rasch)
            for design, mark in (as_asked[index], today[index])
        )

    return {
        index: today[index] if recalibrated[index] else found
        for index, found in as_asked.items()
        if not stands(index)
    }


def _may_be_recalibrated(results: Results) -> Bools:
    """A mended key revises a measure too, and its teacher may since have kept that mark.

    Every recalibration names its model in the sitting, but for one in which nobody guesses.
    """
    columns = results.columns
    nobody_guesses = ~(allowing_for_guessing(columns) & bool(results.bank.guessing))
    names_a_model = columns.column("revised_model").where(bool)
    return columns.measures("revised").known & (names_a_model | nobody_guesses)


def _marks(
    results: Results, arrays: BankArrays, responses: Responses
) -> dict[int, tuple[Design, Mark]]:
    return {
        index: (design, marks.mark(design, student))
        for batch, design, marks in score_again(arrays, results.columns, responses)
        for student, index in enumerate(batch.tolist())
    }


def _differs(revised: Measure, now: Measure, *, rasch: bool) -> bool:
    """Recalibration rounds difficulties, which moves a measure a little.

    One point moves it by its variance, so half of that tells the two apart. With slopes or
    floors a point may count for much less.
    """
    one_point = span_to_logits(min(revised.se, now.se)) ** 2
    tolerance = one_point / 2 if rasch else one_point / 8
    gap = abs(span_to_logits(revised.ability - now.ability))
    return gap > tolerance or revised.bound != now.bound


def _with_mark(sitting: Sitting, design: Design, mark: Mark, *, gain: int) -> Sitting:
    has_mark = not sitting.incomplete and sitting.ended is not Ended.UNFINISHED
    sitting = replace(
        sitting, revised=mark.measure, revised_percent=mark.percent if has_mark else None
    )
    if not (sitting.decision and mark.decision):
        return sitting
    # The error swells towards an extreme score, but a point more never weakens a pass.
    further_above = gain > 0 and mark.decision == design.grades[-1]
    further_below = gain < 0 and mark.decision == design.grades[0]
    was_sure = mark.decision == sitting.decision and not sitting.forced
    stays_sure = was_sure and (further_above or further_below)
    return replace(sitting, decision=mark.decision, forced=mark.forced and not stays_sure)


def _as_asked(
    results: Results, memo: BaselinesMemo, answers: AnswerColumns
) -> tuple[BankArrays, Responses]:
    """These answers, at the difficulties recorded with them.

    The bank gets a copy of a question for each difficulty that it was asked at. The copies are
    retired, so they can be scored, but leave the bank's centre and its percents alone.
    """
    questions, baselines = results.bank.questions, Baselines(results, memo).questions
    difficulties, difficulty_index = np.unique(answers.difficulty, return_inverse=True)
    pairs = difficulty_index * len(questions) + answers.question
    distinct_pairs, copy_index = np.unique(pairs, return_inverse=True)
    at_difficulty, copied = np.divmod(distinct_pairs, len(questions))
    copies = [
        replace(
            questions[index].rated(float(difficulties[difficulty])),
            steps=baselines[index].steps,
            retired=True,
        )
        for difficulty, index in zip(at_difficulty, copied, strict=True)
    ]
    responses = replace(answers.responses, question=len(questions) + copy_index)
    arrays = BankArrays.of(replace(results.bank, questions=(*questions, *copies)))
    return replace(arrays, original=np.append(np.arange(len(questions)), copied)), responses


def _gains(results: Results) -> Ints:
    """Each sitting's score under today's key, less its score on the day."""
    answers = results.answers
    changed = answers.only(answers.rescored & answers.asked_as(Role.SCORED))
    on_the_day = changed.recorded.map(attrgetter("score")).array(np.intp)
    gains = np.bincount(changed.sitting, changed.score - on_the_day, len(results.sittings))
    return gains.astype(np.intp)


def _mark_again(results: Results, standing: dict[int, Sitting]) -> None:
    """Give each rescored answer in `standing` today's score and verdict."""
    changed = results.answers.only(results.answers.rescored)
    for row in range(len(changed)):
        index, order = int(changed.sitting[row]), int(changed.order[row])
        sitting, score = standing[index], int(changed.score[row])
        top_score = results.bank.questions[changed.question[row]].top_score
        answers = list(sitting.answers)
        surprising = is_surprising(score, top_score, answers[order].difficulty, sitting.latest)
        answers[order] = replace(
            answers[order], score=score, top_score=top_score, surprising=surprising
        )
        standing[index] = replace(sitting, answers=tuple(answers))
