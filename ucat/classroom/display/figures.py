"""Figures in units or in logits, as numbers and as people read them."""

from dataclasses import dataclass
from typing import Protocol

from ucat.records import Measure
from ucat.units import Number, span_to_logits, to_logits, whole

SIGNS = {"": "", "at least": "≥", "at most": "≤"}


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
        return SIGNS[measure.bound] + self.place_text(measure.ability)

    def range_text(self, measure: Measure) -> str:
        """Empty for a bound, which has only one end."""
        if measure.bound:
            return ""
        low = self.place_text(measure.ability - measure.se)
        high = self.place_text(measure.ability + measure.se)
        return self.between(low, high)

    def between(self, low: str, high: str) -> str:
        # A dash would be taken for a minus sign among logits.
        return f"{low} to {high}" if self.logits else f"{low}–{high}"

    def gap_text(self, gap: Difference) -> str:
        digits = 2 if self.logits else 0
        return f"{self.span(gap.size):+z.{digits}f} ± {self.span(gap.se):.{digits}f}"


UNITS = Notation()
