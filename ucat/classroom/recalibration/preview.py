"""Working out a recalibration. Nothing here writes."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.recorded import allows_for_guessing
from ucat.classroom.recalibration import holding
from ucat.classroom.recalibration.account import (
    discarded_by,
    notes_on,
    questions_left_out,
    sittings_left_out,
)
from ucat.classroom.recalibration.changes import Preview, SittingChange
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence, gather
from ucat.classroom.recalibration.memo import ModelMemo
from ucat.classroom.recalibration.rewriting import Rewriting, guessing_after
from ucat.classroom.results.baselines import Baselines, BaselinesMemo
from ucat.classroom.results.names import shown_names_in
from ucat.classroom.results.remeasuring import score_again
from ucat.classroom.results.sites import by_site
from ucat.measurement.calibration.banks import own_model, start_of
from ucat.measurement.calibration.calibrate import Calibration, calibrate
from ucat.measurement.calibration.linking import TooLittleData
from ucat.measurement.calibration.methods import Hold, Method, Model
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.calibration.validation import Comparison, compare
from ucat.measurement.models import Floats
from ucat.progress import Progress, part, silent
from ucat.records import Bank, RevisedModel, Role, Sitting


def preview(
    course: Course,
    method: Method = Method.MARGINAL,
    progress: Progress = silent,
    *,
    model: Model | None = None,
    hold: Hold = Hold.STUDENTS,
) -> Preview:
    """Raises UcatError, in plain words, where the history can't recalibrate this bank."""
    course.require_questions()
    bank, evidence = course.bank, gather(course, part(progress, 0, 0.5))
    results = evidence.results
    is_chosen = model is not None or method is Method.JMLE
    model = model or _usual_model(course, evidence, method)
    baselines = Baselines(results, BaselinesMemo.read(course, results))
    memo = ModelMemo.read(course, results)
    starting_bank = memo.starting_bank(bank, baselines)
    trusted = by_site(evidence.trusted, results.sittings)
    calibration = calibrate(
        _start(starting_bank, baselines, model),
        trusted,
        method,
        model=model,
        progress=part(progress, 0.5, 0.65),
    )
    if not calibration.converged:
        return Preview(method=method, model=model, converged=False, old=bank, new=bank)
    answers_used = np.bincount(evidence.trusted.question[calibration.used], minlength=len(bank))
    if np.count_nonzero(answers_used >= MIN_ANSWERS) < 2:
        raise TooLittleData(
            f"There is too little to go on: hardly any question has {MIN_ANSWERS} answers that "
            f"the {method} method can use. Give more tests first."
        )

    # A measured value can't stay as it is if it is to mean something else.
    same_meaning = own_model(bank) is model or not (model.is_rich or own_model(bank).is_rich)
    anchoring = hold is Hold.QUESTIONS and same_meaning
    sets_guessing = is_chosen or model is Model.GUESSING
    rewriting = Rewriting(
        bank=bank,
        calibration=calibration,
        model=model,
        guessing=guessing_after(bank, calibration, model) if sets_guessing else bank.guessing,
        answers=answers_used,
        anchors=holding.measured_questions(bank) & calibration.estimated & anchoring,
    )
    counted, revised_model = _counted(evidence, calibration), _revised_model(method, model)
    # A recalibration under a wrong key has spoiled today's values, so the baselines measure those.
    before = holding.standing_abilities(evidence, baselines, starting_bank)
    held, converted = holding.abilities_to_hold(
        evidence, counted, standing=before, model=revised_model
    )
    held = np.array([memo.kept.get(s.id, h) for s, h in zip(results.sittings, held, strict=True)])
    if hold is Hold.QUESTIONS:
        origin = holding.hold_questions(rewriting)
    else:
        origin = holding.hold_students(
            rewriting, evidence, counted, standing=held, converted=converted, model=revised_model
        )
    progress(0.75)
    new, questions = rewriting.written(origin.shift)
    # Rounding would move the mean that was just held.
    measuring = new if hold is Hold.QUESTIONS else rewriting.unrounded(origin.shift)
    changes = _sitting_changes(
        measuring,
        evidence,
        counted,
        revised_model,
        before=before,
        held=held,
        kept=memo.kept,
        names=shown_names_in(course, results.sittings),
    )
    sittings = tuple(change for _, change in sorted(changes, key=lambda pair: pair[0]))

    left_out = (
        *evidence.left_out,
        *questions_left_out(bank, evidence, calibration, answers_used),
        *sittings_left_out(evidence, calibration, sittings),
    )
    found = Preview(
        method=method,
        model=model,
        converged=True,
        old=bank,
        new=new,
        questions=questions,
        sittings=sittings,
        answers=int(answers_used.sum()),
        held=origin.held,
        held_on=origin.questions,
        converted=converted,
        comparison=_comparison(
            starting_bank, baselines, trusted.only(calibration.used), model, progress
        ),
        left_out=tuple(each for each in left_out if each.number),
        discards=discarded_by(baselines) if new != bank else "",
        history_id=results.history_id,
        memo=baselines.memo(new).packed(results),
        model_memo=ModelMemo.between(starting_bank, new),
    )
    notes = notes_on(found, evidence=evidence, baselines=baselines, shift=origin.shift)
    return replace(found, notes=tuple(notes))


def _usual_model(course: Course, evidence: Evidence, method: Method) -> Model:
    """The bank's own, unless no test of it allows for guessing."""
    model = own_model(course.bank)
    if model is not Model.GUESSING:
        return model
    in_use = course.settings().design.guessing or any(
        map(allows_for_guessing, evidence.results.sittings)
    )
    return model if in_use and method is Method.MARGINAL else Model.RASCH


def _revised_model(method: Method, model: Model) -> RevisedModel:
    if method is Method.JMLE:
        return RevisedModel.RASCH
    return RevisedModel.OWN if model is Model.RASCH else RevisedModel.GUESSING


def _start(bank: Bank, baselines: Baselines, model: Model) -> Start:
    return replace(start_of(bank, model), prior_group=baselines.kinds())


def _comparison(
    bank: Bank, baselines: Baselines, responses: Responses, model: Model, progress: Progress
) -> Comparison | None:
    if not model.is_rich:
        return None
    starts = {each: _start(bank, baselines, each) for each in (model, Model.GUESSING)}
    return compare(
        starts, responses, model=model, against=Model.GUESSING, progress=part(progress, 0.8, 1)
    )


def _counted(evidence: Evidence, calibration: Calibration) -> Responses:
    """The answers that sittings are measured by again, off-test ones too."""
    answers, sittings = evidence.answers, evidence.results.sittings
    counted = answers.asked_as(Role.SCORED) & calibration.estimated[answers.question]
    # A measure from a remnant of the answers would be worse than the one that stands.
    kept = np.bincount(answers.sitting[counted], minlength=len(sittings)).tolist()
    counted &= np.array(list(map(_keeps_half, sittings, kept)))[answers.sitting]
    return answers.responses.only(counted)


def _keeps_half(sitting: Sitting, kept: int) -> bool:
    """Of its scored answers."""
    if 2 * kept >= len(sitting.answers):  # nearly always, and it saves looking at each answer
        return True
    return 2 * kept >= sum(answer.role is Role.SCORED for answer in sitting.answers)


def _sitting_changes(
    bank: Bank,
    evidence: Evidence,
    counted: Responses,
    model: RevisedModel,
    *,
    before: Floats,
    held: Floats,
    kept: dict[str, float],
    names: list[str],
) -> Iterator[tuple[int, SittingChange]]:
    """Each with its index among the sittings."""
    sittings, standing = evidence.results.sittings, before.tolist()
    indices = np.flatnonzero(np.bincount(counted.student)).tolist()
    for batch, design, marks in score_again(BankArrays.of(bank), sittings, counted, indices, model):
        for student, index in enumerate(batch):
            sitting, mark = sittings[index], marks.mark(design, student)
            if mark.measure is None:
                continue
            decision = mark.decision if sitting.decision and mark.decision else sitting.decision
            # A sitting that stopped the moment it was sure would lose that at the least change.
            stands = decision == sitting.decision and (design.stops_when_sure or not mark.decision)
            change = SittingChange(
                sitting=sitting,
                name=names[index],
                before=None if math.isnan(standing[index]) else standing[index],
                held=float(held[index]),
                after=mark.measure,
                percent=None if sitting.incomplete else mark.percent,
                decision=decision,
                forced=sitting.forced if stands or not decision else mark.forced,
                model=model,
                kept=kept.get(sitting.id),
            )
            yield index, change
