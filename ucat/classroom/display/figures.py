"""Figures in units or in logits, as numbers and as people read them."""

from collections import Counter
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ucat.files.history.coded import Coded, Measures
from ucat.files.history.columns import SittingColumns
from ucat.files.history.combining import distinct, together
from ucat.measurement.models import Floats, Ints
from ucat.records import Measure
from ucat.units import Number, span_to_logits, to_logits, whole, wholes

_SIGNS = {"": "", "at least": "≥", "at most": "≤"}


class Difference(Protocol):
    @property
    def size(self) -> float: ...

    @property
    def se(self) -> float: ...


@dataclass(frozen=True)
class Notation:
    """How figures are written: in units, or in logits. Every method takes units.

    A place is a point on the scale, such as an ability or a difficulty. A span is a distance
    along it, such as an error.
    """

    logits: bool = False

    @property
    def name(self) -> str:
        return "logits" if self.logits else "units"

    def place(self, units: Number) -> Number:
        return to_logits(units) if self.logits else units

    def span(self, units: Number) -> Number:
        return span_to_logits(units) if self.logits else units

    def place_text(self, units: float) -> str:
        return f"{to_logits(units):z.2f}" if self.logits else str(whole(units))

    def span_text(self, units: float) -> str:
        return f"{span_to_logits(units):.2f}" if self.logits else f"{units:.1f}"

    def measure_text(self, measure: Measure) -> str:
        return _SIGNS[measure.bound] + self.place_text(measure.ability)

    def range_text(self, measure: Measure) -> str:
        """Empty for a bound, which has only one end."""
        if measure.bound:
            return ""
        low = self.place_text(measure.ability - measure.se)
        high = self.place_text(measure.ability + measure.se)
        return self._between(low, high)

    def measure_texts(self, measures: Measures) -> Coded[str]:
        """`measure_text` for each, or empty."""
        both = together(measures.bound, self._place_texts(measures.ability))
        return both.map(lambda each: _SIGNS[each[0]] + each[1])

    def range_texts(self, measures: Measures) -> Coded[str]:
        se = np.where(measures.bound.where(bool), np.nan, measures.se)
        low, high = (self._place_texts(measures.ability + way * se) for way in (-1, 1))
        return together(low, high).map(lambda ends: self._between(*ends) if ends[0] else "")

    def _place_texts(self, units: Floats) -> Coded[str]:
        places = distinct(units if self.logits else wholes(units))
        return places.map(lambda place: "" if place is None else self.place_text(place))

    def _between(self, low: str, high: str) -> str:
        # A dash would be taken for a minus sign among logits.
        return f"{low} to {high}" if self.logits else f"{low}–{high}"

    def gap_text(self, gap: Difference) -> str:
        digits = 2 if self.logits else 0
        return f"{self.span(gap.size):+z.{digits}f} ± {self.span(gap.se):.{digits}f}"


UNITS = Notation()


def tally_of_grades(sittings: SittingColumns, indices: Ints) -> str:
    """`12 pass, 3 fail`, the best first. Empty if none of these has a grade."""
    decisions = sittings.column("decision")
    graded = indices[decisions.where(bool)[indices]]
    best_first = np.argsort(-np.nan_to_num(sittings.latest_percents()[graded]), kind="stable")
    grades = Counter(decisions.take(graded[best_first]).tolist())
    return ", ".join(f"{number:,} {grade}" for grade, number in grades.items())
