"""Where the new scale's origin goes: the shift, in units, that leaves something where it was."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.classroom.recalibration.changes import Held
from ucat.classroom.recalibration.evidence import MIN_ANSWERS, Evidence
from ucat.classroom.recalibration.rewriting import Rewriting
from ucat.classroom.results.baselines import Baselines
from ucat.classroom.results.remeasuring import (
    abilities_again,
    allowing_for_guessing,
    marks_again,
    prior_sds,
)
from ucat.files.history.coded import Measures
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Bools, Floats
from ucat.records import Bank, RevisedModel, Role
from ucat.units import to_units

_NEAR_ENOUGH = 1e-4  # units, as measures are stored
_MOST_STEPS = 8
_MEASURED_SHARE = 0.2  # of the answers. Fewer are too few to hold a scale.
_MOSTLY_GUESSING = 8.0  # units that guessing added to a mean, past which it isn't worth holding
_ENOUGH_TO_TELL = 1000  # sittings, to say whether that is so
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
    measures_at: Callable[[float], Measures],
    standing: Floats,
    converted: bool,
    model: RevisedModel,
) -> Origin:
    """`standing` and `converted` are from `abilities_to_hold`. `counted` are what to measure by,
    and `measures_at` gives the measures that they lead to, after a shift.

    A typed difficulty that is off puts the same error into the students who met it, and holding
    their mean would hand that on to the measured questions. So a sitting that no recalibration
    has seen is compared on the measured questions alone, if that makes a difference.
    """
    sittings, bank = evidence.results.columns, rewriting.bank
    prior_sd = prior_sds(sittings, model)
    on_all = Origin(shift=_shift(measures_at, standing, prior_sd), held=Held.MEAN_ABILITY)
    measured = measured_questions(bank)
    unseen = ~sittings.measures("revised").known
    is_measured = measured[counted.question]
    on_trust = unseen[counted.student] & ~is_measured
    if not on_trust.any() or is_measured.mean() < _MEASURED_SHARE:
        return on_all
    trusting = np.bincount(counted.student[on_trust], minlength=len(sittings)) > 0
    sound = counted.only(~on_trust)
    on_measured = abilities_again(
        BankArrays.of(bank),
        sittings,
        sound.only(trusting[sound.student]),
        model if converted else None,
    )

    def sound_measures_at(shift: float) -> Measures:
        return marks_again(
            BankArrays.of(rewriting.unrounded(shift)), sittings, sound, model
        ).measures

    shift = _shift(sound_measures_at, np.where(trusting, on_measured, standing), prior_sd)
    if abs(shift - on_all.shift) < _DRAG:
        return on_all
    questions = int((measured & rewriting.calibration.estimated).sum())
    return replace(on_all, shift=shift, held=Held.MEAN_ON_MEASURED, questions=questions)


def _shift(measures_at: Callable[[float], Measures], before: Floats, prior_sd: Floats) -> float:
    """The one that keeps the mean of `before`. Each try measures everyone, so they must be few.

    A posterior's mean follows a shift only by 1 − SE²/σ², since its prior stays behind. That makes
    the first step Newton's. Any more are the secant method's, for questions may stay behind too.
    """
    gaps: dict[float, float] = {}
    shift = last = 0.0
    for _ in range(_MOST_STEPS + 1):
        after = measures_at(shift)
        known = after.known & ~np.isnan(before)
        gaps[shift] = float((before - after.ability)[known].mean()) if known.any() else 0.0
        if abs(gaps[shift]) < _NEAR_ENOUGH:
            break
        if shift == last:
            slope = 1 - float(((after.se / prior_sd)[known] ** 2).mean())
        else:
            slope = (gaps[last] - gaps[shift]) / (shift - last)
        last, shift = shift, shift + gaps[shift] / min(max(slope, 0.1), 2.0)
    return min(gaps, key=lambda tried: abs(gaps[tried]))


def standing_abilities(evidence: Evidence, baselines: Baselines, bank: Bank) -> Floats:
    """Each sitting's latest ability, or NaN. One that rests on an old key is measured on `bank`.

    Points gained from a mended key are the student's: holding the old mean would take them off
    the bank.
    """
    answers, results = evidence.answers, evidence.results
    latest = results.columns.measures("latest").ability
    on_old_key = _rests_on_old_key(evidence, baselines)
    if not on_old_key.any():
        return latest
    stale = answers.asked_as(Role.SCORED) & on_old_key[answers.sitting]
    rescored = abilities_again(BankArrays.of(bank), results.columns, answers.responses.only(stale))
    return np.where(np.isnan(rescored), latest, rescored)


def abilities_to_hold(
    evidence: Evidence, counted: Responses, *, standing: Floats, model: RevisedModel
) -> tuple[Floats, bool]:
    """`standing`; or, and then True, the same with the older measures allowing for guessing.

    Measures that ignore guessing are higher. Holding their mean would lift any newer sittings
    with them and, on a true-or-false bank, carry the questions far from their pass marks.
    """
    sittings = evidence.results.columns
    is_counted = np.bincount(counted.student, minlength=len(sittings)) > 0
    is_older = is_counted & ~allowing_for_guessing(sittings)
    if model is not RevisedModel.GUESSING or not is_older.any():
        return standing, False
    arrays = BankArrays.of(evidence.results.bank)

    def converted(which: Bools) -> Floats:
        return abilities_again(arrays, sittings, counted.only(which[counted.student]), model)

    if np.array_equal(is_older, is_counted):
        gains = standing - converted(_evenly_among(is_older, most=_ENOUGH_TO_TELL))
        if np.isnan(gains).all() or np.nanmean(gains) < _MOSTLY_GUESSING:
            return standing, False
    abilities = converted(is_older)
    return np.where(np.isnan(abilities), standing, abilities), True


def _evenly_among(which: Bools, *, most: int) -> Bools:
    indices = np.flatnonzero(which)
    chosen = np.zeros_like(which)
    chosen[indices[np.arange(most) * len(indices) // most]] = True
    return chosen


def _rests_on_old_key(evidence: Evidence, baselines: Baselines) -> Bools:
    """The sittings whose latest measure was taken under a key that has since been mended."""
    results, answers = evidence.results, evidence.results.answers
    revised = results.columns.measures("revised").known[answers.sitting]
    stale = np.where(revised, baselines.rekeyed()[answers.question], answers.rescored)
    return results.holding(stale)
