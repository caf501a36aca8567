"""Sittings that were recorded with no percent, as reports show them. Nothing here writes."""

from dataclasses import replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.completeness import CUT_SHORT, FEWEST
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_value
from ucat.adaptive.percent import PercentCurve
from ucat.classroom.course.settings.recorded import design_of
from ucat.classroom.results.remeasuring import allowing_for_guessing
from ucat.files.history.columns import SittingColumns
from ucat.files.history.combining import distinct
from ucat.measurement.models import Bools
from ucat.records import Bank, Ended, Measure, Sitting
from ucat.units import span_to_logits, to_logits


def with_percents(bank: Bank, sittings: SittingColumns) -> SittingColumns:
    """Each percent is worked out from the measure, by the curves that gave that measure."""
    lacking = np.isnan(sittings.latest_percents()) & _have_marks(sittings)
    if not lacking.any():
        return sittings
    graded = lacking & sittings.column("decision").where(bool) & sittings.measures("revised").known
    doubtful = np.flatnonzero(graded)
    pairs = zip(doubtful.tolist(), sittings.at(doubtful), strict=True)
    sittings = sittings.with_sittings(
        {index: replace(each, revised=None) for index, each in pairs if _outgrew_its_grade(each)}
    )
    measures = sittings.measures("latest")
    lacking &= measures.known
    if not lacking.any() or not bank.questions:
        return sittings

    arrays, percents = BankArrays.of(bank), np.full(len(sittings), np.nan)
    guessing = allowing_for_guessing(sittings)
    for guesses in set(guessing[lacking].tolist()):
        rows = lacking & (guessing == guesses)
        percents[rows] = PercentCurve.of(arrays.with_guessing if guesses else arrays).expected(
            to_logits(measures.ability[rows]), span_to_logits(measures.se[rows])
        )
    revised = sittings.measures("revised").known
    filled = {"percent": lacking & ~revised, "revised_percent": lacking & revised}
    return sittings.with_columns(
        **{
            name: distinct(np.where(rows, percents, sittings.column(name).array(float)))
            for name, rows in filled.items()
        }
    )


def _have_marks(sittings: SittingColumns) -> Bools:
    ended = sittings.column("ended")
    too_short = ended.where(CUT_SHORT.__contains__) & (sittings.lengths("answers") < FEWEST)
    unfinished = ended.where(lambda each: each is Ended.UNFINISHED)
    return ~(too_short | unfinished | sittings.column("incomplete").where(bool))


def _outgrew_its_grade(sitting: Sitting) -> bool:
    """Release 1.0.0 revised measures but not grades. A grade is shown with its own measure."""
    design = design_of(sitting) or Design()
    if not (sitting.measure and sitting.revised) or design.cuts_are_percents:
        return False

    def agrees(measure: Measure) -> bool:
        grade = sum(measure.ability >= cut_value(cut) for cut in design.cuts)
        return design.grades[grade] == sitting.decision

    return agrees(sitting.measure) and not agrees(sitting.revised)
