"""People see units (10 to a logit, 100 is average); the mathematics is in logits."""

import math
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Number = TypeVar("Number", float, "NDArray[np.float64]")

AVERAGE = 100.0
PER_LOGIT = 10.0


def to_logits(units: Number) -> Number:
    """A place on the scale, in logits."""
    return (units - AVERAGE) / PER_LOGIT


def to_units(logits: Number) -> Number:
    """A place on the scale, in units."""
    return logits * PER_LOGIT + AVERAGE


def span_to_logits(units: Number) -> Number:
    """A distance or a standard error, in logits."""
    return units / PER_LOGIT


def span_to_units(logits: Number) -> Number:
    """A distance or a standard error, in units."""
    return logits * PER_LOGIT


def whole(units: float) -> int:
    """Round for display, halves upwards as people expect."""
    return math.floor(units + 0.5)


def wholes(units: "NDArray[np.float64]") -> "NDArray[np.float64]":
    """The same for an array, in which NaN stays."""
    return (units + 0.5) // 1
