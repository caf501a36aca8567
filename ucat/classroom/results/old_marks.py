"""Sittings that were recorded with no percent, as reports show them. Nothing here writes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.completeness import CUT_SHORT, FEWEST
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_value
from ucat.adaptive.percent import PercentCurve
from ucat.classroom.course.settings.recorded import allows_for_guessing, design_of
from ucat.files.history.columns import with_values
from ucat.records import Bank, Ended, Measure, Sitting
from ucat.units import span_to_logits, to_logits


def with_percents(bank: Bank, sittings: Sequence[Sitting]) -> list[Sitting]:
    """Each percent is worked out from the measure, by the curves that gave that measure."""
    shown = list(sittings)
    by_guessing: dict[bool, list[tuple[int, Measure]]] = defaultdict(list)
    for index, sitting in enumerate(sittings):
        if sitting.latest_percent is None and _has_mark(sitting):
            design = design_of(sitting) or Design()
            shown[index] = sitting = _agreeing_with_its_grade(sitting, design)
            if measure := sitting.latest:
                by_guessing[allows_for_guessing(sitting)].append((index, measure))
    if not by_guessing or not bank.questions:
        return shown
    arrays = BankArrays.of(bank)
    for guessing, measured in by_guessing.items():
        percents = PercentCurve.of(arrays.with_guessing if guessing else arrays).expected(
            to_logits(np.array([measure.ability for _, measure in measured])),
            span_to_logits(np.array([measure.se for _, measure in measured])),
        )
        indices = [index for index, _ in measured]
        marked = _with_latest_percents([shown[index] for index in indices], percents.tolist())
        for index, sitting in zip(indices, marked, strict=True):
            shown[index] = sitting
    return shown


def _with_latest_percents(sittings: list[Sitting], percents: list[float]) -> list[Sitting]:
    pairs = list(zip(sittings, percents, strict=True))
    return with_values(
        sittings,
        percent=[s.percent if s.revised else percent for s, percent in pairs],
        revised_percent=[percent if s.revised else s.revised_percent for s, percent in pairs],
    )


def _has_mark(sitting: Sitting) -> bool:
    too_short = sitting.ended in CUT_SHORT and len(sitting.answers) < FEWEST
    return not (too_short or sitting.incomplete or sitting.ended is Ended.UNFINISHED)


def _agreeing_with_its_grade(sitting: Sitting, design: Design) -> Sitting:
    """Release 1.0.0 revised measures but not grades. A grade is shown with its own measure."""
    if not (sitting.decision and sitting.measure and sitting.revised) or design.cuts_are_percents:
        return sitting

    def agrees(measure: Measure) -> bool:
        grade = sum(measure.ability >= cut_value(cut) for cut in design.cuts)
        return design.grades[grade] == sitting.decision

    if agrees(sitting.measure) and not agrees(sitting.revised):
        return replace(sitting, revised=None)
    return sitting
