"""The score that each structured design had before there were measures. It decides nothing.

It comes from the scored answers alone, with each difficulty as it was on the day, in units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ucat.adaptive.design.design import Design

PASSES_A_SET = 0.6 - 1e-9  # of its points


class ScoredAnswer(NamedTuple):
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


def own_score(design: Design, answers: Sequence[ScoredAnswer]) -> OwnScore | None:
    """None in any other design, and where there is no answer of the kind that it goes by."""
    if not answers:
        return None
    right = [answer.difficulty for answer in answers if answer.right]
    match design.select:
        case "two-stage" if right:
            return OwnScore("mean difficulty of the right answers", fmean(right))
        case "flexilevel":
            half = 0 if answers[-1].right else 0.5
            return OwnScore("flexilevel score", len(right) + half, is_difficulty=False)
        case "pyramidal":
            return OwnScore("mean difficulty", fmean(answer.difficulty for answer in answers))
        case "robbins-monro":
            return OwnScore("final difficulty", answers[-1].difficulty)
        case "stradaptive" if right:
            return OwnScore("hardest right answer", max(right))
        case "binet" | "testlets" if passed := _sets_passed(answers, design.set_size):
            return OwnScore("hardest set passed", max(passed))
    return None


def _sets_passed(answers: Sequence[ScoredAnswer], size: int) -> list[float]:
    """The mean difficulty of each. A set that was cut short doesn't count."""
    sets = [answers[first : first + size] for first in range(0, len(answers) - size + 1, size)]
    return [
        fmean(answer.difficulty for answer in each)
        for each in sets
        if fmean(answer.success for answer in each) >= PASSES_A_SET
    ]
