"""The score that each structured design had before there were measures. It decides nothing.

It comes from the scored answers alone, with each difficulty as it was on the day, in units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ucat.adaptive.design.design import Design

PASSES_A_SET = 0.6 - 1e-9  # of its points


class Attempt(NamedTuple):
    difficulty: float
    success: float  # the share of its points that were won

    @property
    def right(self) -> bool:
        return self.success > 0.5


@dataclass(frozen=True)
class OwnScore:
    name: str
    value: float
    is_difficulty: bool = True  # in units; or else it counts answers


def own_score(design: Design, attempts: Sequence[Attempt]) -> OwnScore | None:
    """None in any other design, and where there is no answer of the kind that it goes by."""
    if not attempts:
        return None
    right = [attempt.difficulty for attempt in attempts if attempt.right]
    match design.select:
        case "two-stage" if right:
            return OwnScore("mean difficulty of the right answers", fmean(right))
        case "flexilevel":
            half = 0 if attempts[-1].right else 0.5
            return OwnScore("flexilevel score", len(right) + half, is_difficulty=False)
        case "pyramidal":
            return OwnScore("mean difficulty", fmean(attempt.difficulty for attempt in attempts))
        case "robbins-monro":
            return OwnScore("final difficulty", attempts[-1].difficulty)
        case "stradaptive" if right:
            return OwnScore("hardest right answer", max(right))
        case "binet" | "testlets" if passed := _sets_passed(attempts, design.set_size):
            return OwnScore("hardest set passed", max(passed))
    return None


def _sets_passed(attempts: Sequence[Attempt], size: int) -> list[float]:
    """The mean difficulty of each. A set that was cut short doesn't count."""
    sets = [attempts[first : first + size] for first in range(0, len(attempts) - size + 1, size)]
    return [
        fmean(attempt.difficulty for attempt in each)
        for each in sets
        if fmean(attempt.success for attempt in each) >= PASSES_A_SET
    ]
