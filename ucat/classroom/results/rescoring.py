"""Sittings as they stand under today's key, whether it was mended in ucat or by hand.

Answers are marked again; then the measures and decisions that rested on them are worked out
again, each by the design that its sitting had. Nothing here writes.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.display.result import is_surprising
from ucat.classroom.results.baselines import Baselines, BaselinesMemo
from ucat.classroom.results.load import Results
from ucat.classroom.results.remeasuring import measure_again, score_again
from ucat.errors import UcatError
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Ints
from ucat.progress import Progress
from ucat.records import Measure, QuestionId, Role, Sitting
from ucat.units import span_to_logits

_MENDED_MEMO = "mended"


def rescore(course: Course, results: Results, progress: Progress) -> dict[int, Sitting]:
    """By index in `results.sittings`, those that now differ from their record."""
    memo = BaselinesMemo.read(course, results)
    measures = _new_measures(results, _rekeyed(course, results, memo), progress)
    rescored = np.flatnonzero(results.holding(results.answers.rescored)).tolist()
    standing = {index: results.sittings[index] for index in rescored}
    for index, measure in measures.items():
        standing[index] = replace(results.sittings[index], revised=measure)

    moved = _with_other_points(results)
    moved[list(measures)] = True
    to_decide = [index for index in standing if moved[index] and standing[index].decision]
    for index, decision, forced in _decide_again(results, memo, to_decide):
        standing[index] = replace(standing[index], decision=decision, forced=forced)

    _mark_again(results, standing)
    return standing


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


def _new_measures(results: Results, rekeyed: Bools, progress: Progress) -> dict[int, Measure]:
    """By index, for the sittings whose recorded measure no longer stands."""
    answers = results.answers
    unmeasured = results.where(lambda sitting: sitting.latest is None)
    # A key that went back to what it was leaves no rescored answer, but may leave a revision.
    revised = results.where(lambda sitting: sitting.revised is not None)
    revised_under_another_key = revised & results.holding(rekeyed[answers.question])
    doubtful = results.holding(answers.rescored) | unmeasured | revised_under_another_key

    arrays = BankArrays.from_questions(results.bank.questions)
    responses = answers.responses.only(doubtful[answers.sitting] & answers.asked_as(Role.SCORED))
    measures = measure_again(arrays, results.sittings, responses, progress)
    outdated = _with_other_points(results) | unmeasured

    def is_new(index: int, measure: Measure) -> bool:
        if revision := results.sittings[index].revised:
            return _differs(revision, measure, rasch=arrays.items.is_rasch)
        return bool(outdated[index])

    return {index: measure for index, measure in measures.items() if is_new(index, measure)}


def _differs(revised: Measure, now: Measure, *, rasch: bool) -> bool:
    """Recalibration rounds a Rasch bank's difficulties, which moves a measure a little.

    One point moves it by its variance, so half of that tells the two apart.
    """
    one_point = span_to_logits(min(revised.se, now.se)) ** 2
    tolerance = one_point / 2 if rasch else 1e-4
    gap = abs(span_to_logits(revised.ability - now.ability))
    return gap > tolerance or revised.bound != now.bound


def _decide_again(
    results: Results, memo: BaselinesMemo, indices: Sequence[int]
) -> Iterator[tuple[int, str, bool]]:
    """Each one's index, decision and whether that is forced. All but the key is as on the day."""
    if not indices:
        return
    arrays, responses = _as_asked(results, memo, indices)
    gains = _gains(results)
    for batch, design, marks in score_again(arrays, results.sittings, responses, indices):
        for index, grade, forced in zip(batch, marks.decision, marks.forced, strict=True):
            if grade < 0:
                continue
            old, decision = results.sittings[index], design.grades[grade]
            # The error swells towards an extreme score, but a point more never weakens a pass.
            further_above = gains[index] > 0 and grade == len(design.cuts)
            further_below = gains[index] < 0 and grade == 0
            was_sure = decision == old.decision and not old.forced
            stays_sure = was_sure and (further_above or further_below)
            yield index, decision, bool(forced and not stays_sure)


def _as_asked(
    results: Results, memo: BaselinesMemo, indices: Sequence[int]
) -> tuple[BankArrays, Responses]:
    """These sittings' answers, at the difficulties recorded with them: no recalibration moves any.

    The bank gets a copy of a question for each difficulty that it was asked at. The copies are
    retired, so they can be scored, but leave the bank's centre and span alone.
    """
    baselines = Baselines(results, memo).questions
    wanted = np.isin(results.answers.sitting, indices) & results.answers.asked_as(Role.SCORED)
    answers = results.answers.only(wanted)
    difficulties, difficulty_index = np.unique(answers.difficulty, return_inverse=True)
    pairs = difficulty_index * len(baselines) + answers.question
    distinct_pairs, copy_index = np.unique(pairs, return_inverse=True)
    copies = [
        replace(baselines[question], difficulty=float(difficulties[difficulty]), retired=True)
        for difficulty, question in zip(*np.divmod(distinct_pairs, len(baselines)), strict=True)
    ]
    responses = replace(answers.responses, question=len(baselines) + copy_index)
    return BankArrays.from_questions([*baselines, *copies]), responses


def _gains(results: Results) -> Ints:
    """Each sitting's score under today's key, less its score on the day."""
    answers = results.answers
    changed = answers.only(answers.rescored & answers.asked_as(Role.SCORED))
    where = zip(changed.sitting.tolist(), changed.order.tolist(), strict=True)
    on_the_day = [results.sittings[index].answers[order].score for index, order in where]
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
