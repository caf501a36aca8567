"""Where the new scale's origin goes: the shift, in units, that leaves something where it was."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.course.settings.recorded import allows_for_guessing
from ucat.classroom.recalibration.changes import Held
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence
from ucat.classroom.recalibration.rewriting import Rewriting
from ucat.classroom.results.baselines import Baselines
from ucat.classroom.results.remeasuring import abilities_again
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Floats
from ucat.records import Bank, RevisedModel, Role
from ucat.units import to_units

_NEAR_ENOUGH = 1e-4  # units, as measures are stored
_MOST_STEPS = 8
_MEASURED_SHARE = 0.2  # of the answers. Fewer are too few to hold a scale.
_MOSTLY_GUESSING = 8.0  # units that guessing added to a mean, past which it isn't worth holding
_DRAG = 0.3  # units by which new questions may move the measured ones unremarked


@dataclass(frozen=True, kw_only=True)
class Origin:
    shift: float
    held: Held
    questions: int = 0  # how many measured questions it rests on


def measured_questions(bank: Bank) -> Bools:
    return np.array([question.se is not None for question in bank], dtype=bool)


def hold_questions(rewriting: Rewriting) -> Origin:
    """On the anchors or, with none, on the mean difficulty."""
    anchors, calibration = rewriting.anchors, rewriting.calibration
    standing = np.array([question.difficulty for question in rewriting.bank])
    back = standing - to_units(calibration.items.b)
    if anchors.any():
        shift = float(np.average(back[anchors], weights=calibration.se[anchors] ** -2))
        return Origin(shift=shift, held=Held.MEASURED_QUESTIONS, questions=int(anchors.sum()))
    shift = float(back[rewriting.answers >= MIN_ANSWERS].mean())
    return Origin(shift=shift, held=Held.MEAN_DIFFICULTY)


def hold_students(
    rewriting: Rewriting,
    evidence: Evidence,
    counted: Responses,
    *,
    standing: Floats,
    converted: bool,
    model: RevisedModel,
) -> Origin:
    """`standing` and `converted` are from `abilities_to_hold`. `counted` are what to measure by.

    A typed difficulty that is off puts the same error into the students who met it, and holding
    their mean would hand that on to the measured questions. So a sitting that no recalibration
    has seen is compared on the measured questions alone, if that makes a difference.
    """
    sittings, bank = evidence.results.sittings, rewriting.bank

    def gap_on(responses: Responses, before: Floats) -> Callable[[float], float]:
        def gap(shift: float) -> float:
            arrays = BankArrays.of(rewriting.unrounded(shift))
            gaps = before - abilities_again(arrays, sittings, responses, model)
            known = gaps[~np.isnan(gaps)]
            return fmean(known) if len(known) else 0.0

        return gap

    on_all = Origin(shift=_root(gap_on(counted, standing)), held=Held.MEAN_ABILITY)
    measured = measured_questions(bank)
    unseen = evidence.results.where(lambda sitting: sitting.revised is None)
    on_trust = unseen[counted.student] & ~measured[counted.question]
    if not on_trust.any() or measured[counted.question].mean() < _MEASURED_SHARE:
        return on_all
    trusting = np.bincount(counted.student[on_trust], minlength=len(sittings)) > 0
    sound = counted.only(~on_trust)
    on_measured = abilities_again(
        BankArrays.of(bank),
        sittings,
        sound.only(trusting[sound.student]),
        model if converted else None,
    )
    shift = _root(gap_on(sound, np.where(trusting, on_measured, standing)))
    if abs(shift - on_all.shift) < _DRAG:
        return on_all
    questions = int((measured & rewriting.calibration.estimated).sum())
    return replace(on_all, shift=shift, held=Held.MEAN_ON_MEASURED, questions=questions)


def _root(gap: Callable[[float], float]) -> float:
    """By the secant method. A measure with a prior follows a shift only most of the way."""
    shift, slope = 0.0, 1.0
    gaps = {shift: gap(shift)}
    for _ in range(_MOST_STEPS):
        if abs(gaps[shift]) < _NEAR_ENOUGH:
            break
        last, shift = shift, shift + gaps[shift] / slope
        gaps[shift] = gap(shift)
        slope = min(max((gaps[last] - gaps[shift]) / (shift - last), 0.1), 2.0)
    return min(gaps, key=lambda tried: abs(gaps[tried]))


def standing_abilities(evidence: Evidence, baselines: Baselines, bank: Bank) -> Floats:
    """Each sitting's latest ability, or NaN. One that rests on an old key is measured on `bank`.

    Points gained from a mended key are the student's: holding the old mean would take them off
    the bank.
    """
    answers, results = evidence.answers, evidence.results
    stale = answers.asked_as(Role.SCORED) & _rests_on_old_key(evidence, baselines)[answers.sitting]
    latest = np.array([s.latest.ability if s.latest else np.nan for s in results.sittings])
    if not stale.any():
        return latest
    rescored = abilities_again(BankArrays.of(bank), results.sittings, answers.responses.only(stale))
    return np.where(np.isnan(rescored), latest, rescored)


def abilities_to_hold(
    evidence: Evidence, counted: Responses, *, standing: Floats, model: RevisedModel
) -> tuple[Floats, bool]:
    """`standing`; or, and then True, the same with the older measures allowing for guessing.

    Measures that ignore guessing are higher. Holding their mean would lift any newer sittings
    with them and, on a true-or-false bank, carry the questions far from their pass marks.
    """
    results = evidence.results
    is_older = ~results.where(allows_for_guessing)
    if model is not RevisedModel.GUESSING or not is_older[counted.student].any():
        return standing, False
    older = counted.only(is_older[counted.student])
    converted = abilities_again(BankArrays.of(results.bank), results.sittings, older, model)
    gains = (standing - converted)[~np.isnan(standing - converted)]
    if len(older) == len(counted) and (not len(gains) or gains.mean() < _MOSTLY_GUESSING):
        return standing, False
    return np.where(np.isnan(converted), standing, converted), True


def _rests_on_old_key(evidence: Evidence, baselines: Baselines) -> Bools:
    """The sittings whose latest measure was taken under a key that has since been mended."""
    results, answers = evidence.results, evidence.results.answers
    revised = results.where(lambda sitting: sitting.revised is not None)[answers.sitting]
    stale = np.where(revised, baselines.rekeyed()[answers.question], answers.rescored)
    return results.holding(stale)
