"""Working out a recalibration. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.course import Course
from ucat.classroom.recalibration import holding
from ucat.classroom.recalibration.account import (
    discarded_by,
    notes_on,
    questions_left_out,
    sittings_left_out,
)
from ucat.classroom.recalibration.changes import Preview, SittingChanges, differ
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence, gather
from ucat.classroom.recalibration.leaks import without_leaks
from ucat.classroom.recalibration.memo import ModelMemo
from ucat.classroom.recalibration.rewriting import Rewriting, guessing_after
from ucat.classroom.results.baselines import Baselines, BaselinesMemo
from ucat.classroom.results.names import shown_names_in
from ucat.classroom.results.remeasuring import NewMarks, allowing_for_guessing, marks_again
from ucat.classroom.results.sites import by_site
from ucat.files.history.coded import Coded
from ucat.files.history.columns import SittingColumns
from ucat.measurement.calibration.banks import own_model, start_of
from ucat.measurement.calibration.calibrate import Calibration, calibrate
from ucat.measurement.calibration.linking import TooLittleData, in_parts
from ucat.measurement.calibration.methods import Hold, Method, Model
from ucat.measurement.calibration.responses import Responses, Start
from ucat.measurement.calibration.validation import Comparison, compare
from ucat.measurement.models import Floats
from ucat.progress import Progress, part, silent
from ucat.records import Bank, RevisedModel, Role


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
    start = _start(starting_bank, baselines, model)
    evidence = without_leaks(evidence, start, model)
    trusted = by_site(evidence.trusted, results.columns)
    # Named tests share the bank out, so a practice and a test may have no question in common.
    is_shared = method is Method.MARGINAL and any(results.columns.column("test").values)
    if is_shared:
        trusted = in_parts(trusted)
    calibration = calibrate(
        start,
        trusted,
        method,
        model=model,
        linked_by_priors=is_shared,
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
    kept = results.columns.column("id").map(memo.kept.get).array(float)
    held = np.where(np.isnan(kept), held, kept)

    @cache
    def marks_at(shift: float) -> NewMarks:
        arrays = BankArrays.of(rewriting.unrounded(shift))  # rounding would move the mean
        return marks_again(arrays, results.columns, counted, revised_model)

    if hold is Hold.QUESTIONS:
        origin = holding.hold_questions(rewriting)
        new, questions = rewriting.written(origin.shift)
        marks = marks_again(BankArrays.of(new), results.columns, counted, revised_model)
    else:
        origin = holding.hold_students(
            rewriting,
            evidence,
            counted,
            measures_at=lambda shift: marks_at(shift).measures,
            standing=held,
            converted=converted,
            model=revised_model,
        )
        new, questions = rewriting.written(origin.shift)
        marks = marks_at(origin.shift)
    progress(0.75)
    sittings = _sitting_changes(
        results.columns,
        marks,
        revised_model,
        before=before,
        held=held,
        kept=kept,
        names=shown_names_in(course, results.columns),
    )

    left_out = (
        *evidence.left_out,
        *questions_left_out(bank, evidence, calibration, answers_used),
        *sittings_left_out(evidence, calibration, measured=marks.measures.known),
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
    in_use = (
        course.settings().design.guessing or allowing_for_guessing(evidence.results.columns).any()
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
    answers, given = evidence.answers, evidence.results.columns.tuples("answers")
    counted = answers.asked_as(Role.SCORED) & calibration.estimated[answers.question]
    kept = np.bincount(answers.sitting[counted], minlength=len(given))
    # A measure from under half of the scored answers would be worse than the one that stands.
    if (2 * kept < given.lengths).any():
        is_scored = given.entries.where(lambda answer: answer.role is Role.SCORED)
        scored = np.diff(np.concatenate([[0], np.cumsum(is_scored)])[given.edges])
        counted &= (2 * kept >= scored)[answers.sitting]
    return answers.responses.only(counted)


def _sitting_changes(
    sittings: SittingColumns,
    marks: NewMarks,
    model: RevisedModel,
    *,
    before: Floats,
    held: Floats,
    kept: Floats,
    names: Sequence[str],
) -> SittingChanges:
    """The arguments have an entry for every sitting, measured or not."""
    old, rows = sittings.column("decision"), np.arange(len(sittings))
    was_graded, is_graded = old.where(bool), marks.decision.where(bool)
    decision = Coded.joined([old, marks.decision]).take(
        np.where(was_graded & is_graded, len(rows) + rows, rows)
    )
    # A sitting that stopped the moment it was sure would lose that at the least change.
    stands = ~differ(decision, old) & (marks.stops_when_sure | ~is_graded)
    forced = np.where(stands | ~was_graded, sittings.column("forced").where(bool), marks.forced)
    percent = np.where(sittings.column("incomplete").where(bool), np.nan, marks.percent)
    measured = marks.measures.known
    return SittingChanges(
        recorded=sittings.take(measured),
        names=list(compress(names, measured.tolist())),
        before=before[measured],
        held=held[measured],
        after=marks.measures.take(measured),
        percent=percent[measured],
        decision=decision.take(measured),
        forced=forced[measured],
        model=model,
        kept=kept[measured],
    )
