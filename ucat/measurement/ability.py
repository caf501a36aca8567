"""Abilities from whole patterns of answers: maximum likelihood, Warm's, MAP and Wright's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ucat.measurement.models import Bools, Floats, Ints, Items

EXTREME = 0.3  # score points in from all wrong or all right
_TOLERANCE = 1e-7
_SCAN_POINTS = 64
_SCAN_CELLS = 20_000  # points × answers at a time
_SCAN_MARGIN = 5.0  # logits past the easiest and the hardest question


class Estimate(NamedTuple):
    """One entry a student; NaN for a student with no answers."""

    ability: Floats
    se: Floats
    bound: Ints  # +1 for "at least", −1 for "at most", else 0


@dataclass(frozen=True)
class Patterns:
    """Ragged answers as flat arrays, one entry an answer, in any order."""

    items: Items  # the question of each answer
    scores: Floats | Ints
    student: Ints
    students: int

    @classmethod
    def of(cls, items: Items, student: Ints, question: Ints, scores: Ints, students: int) -> Self:
        """From a bank's `items`, and for each answer its student's and its question's index."""
        return cls(items.take(question), scores, student, students)

    def total(self, values: Floats | Ints | None = None) -> Floats:
        """Each student's sum of `values`, or number of answers. Several rows give several."""
        if values is not None and values.ndim == 2:
            cells = self.student + self.students * np.arange(len(values))[:, None]
            sums = np.bincount(cells.ravel(), values.ravel(), len(values) * self.students)
            return sums.astype(float, copy=False).reshape(len(values), self.students)
        return np.bincount(self.student, values, self.students).astype(float, copy=False)

    def only(self, keep: Bools) -> "Patterns":
        kept = keep[self.student]
        student = (np.cumsum(keep) - 1)[self.student[kept]]
        return Patterns(self.items.take(kept), self.scores[kept], student, int(keep.sum()))

    def gradient(self, theta: Floats) -> tuple[Floats, Floats]:
        """The log-likelihood's slope, and the test's information."""
        expected, weight, information = self.items.curve(theta.take(self.student, axis=-1))
        return self.total(weight * (self.scores - expected)), self.total(information)

    def log_likelihood(self, theta: Floats) -> Floats:
        scores = self.scores.astype(np.intp, copy=False)
        return self.total(self.items.log_likelihood(theta[self.student], scores))

    def extreme(self) -> Ints:
        """+1 where every answer has the top score, −1 where every one has none."""
        score, top = self.total(self.scores), self.total(self.items.top)
        side: Ints = (score == top).astype(np.intp) - (score == 0)
        return side

    def mean_difficulty(self) -> Floats:
        return self.total(self.items.b) / np.maximum(self.total(), 1)


# An estimating equation: its value, which falls through zero at a maximum, and about how fast.
Equation = Callable[[Floats], tuple[Floats, Floats]]


def standard_error(information: Floats) -> Floats:
    return 1 / np.sqrt(np.maximum(information, 1e-12))


def maximum_likelihood(patterns: Patterns) -> Estimate:
    """The likelihood's highest maximum. An extreme score is measured 0.3 points in from it.

    With guessing, a score no better than chance has no maximum, and counts as all wrong.
    """
    bound = patterns.extreme()
    if not patterns.items.has_guessing:
        return _finish(patterns, _measure_inside(patterns, bound), bound)
    ability, found = _highest_root(patterns, patterns.gradient)
    bound = np.where((bound == 0) & ~found, -1, bound)
    if (ends := bound != 0).any():
        ability[ends] = _measure_inside(patterns.only(ends), bound[ends])
    return _finish(patterns, ability, bound)


def weighted_likelihood(patterns: Patterns) -> Estimate:
    """Warm (1989): the root of slope + J/(2I), which is finite for extreme scores too."""

    def equation(theta: Floats) -> tuple[Floats, Floats]:
        slope, information = patterns.gradient(theta)
        skew = patterns.total(patterns.items.warm_term(theta.take(patterns.student, axis=-1)))
        return slope + skew / (2 * np.maximum(information, 1e-300)), information

    if patterns.items.is_rasch:
        ability = solve(equation, patterns.mean_difficulty())
    else:
        ability, _ = _highest_root(patterns, equation)
    return _finish(patterns, ability, np.zeros(patterns.students, dtype=np.intp))


def posterior_mode(patterns: Patterns, mean: Floats, sd: float) -> Estimate:
    """MAP under a normal prior, whose precision adds to the information."""

    def equation(theta: Floats) -> tuple[Floats, Floats]:
        slope, information = patterns.gradient(theta)
        return slope - (theta - mean) / sd**2, information + 1 / sd**2

    if patterns.items.has_guessing:
        ability, _ = _highest_root(patterns, equation, mean)
    else:
        ability = solve(equation, mean)
    return _finish(patterns, ability, np.zeros(patterns.students, dtype=np.intp), 1 / sd**2)


def wright(patterns: Patterns) -> Estimate:
    """Wright (1988): mean difficulty + ln(R/W), with error √(L/(R·W))."""
    length = patterns.total()
    length[length == 0] = np.nan
    right = np.clip(patterns.total(patterns.scores), EXTREME, length - EXTREME)
    wrong = length - right
    ability = patterns.mean_difficulty() + np.log(right / wrong)
    return Estimate(ability, np.sqrt(length / (right * wrong)), patterns.extreme())


def solve(
    equation: Equation, start: Floats, low: Floats | None = None, high: Floats | None = None
) -> Floats:
    """Roots by the secant method, bisecting whenever a step would leave the bracket.

    Each root stops moving once found, so it doesn't depend on the others in the batch.
    """
    theta, before, value_before = start, start, np.full_like(start, np.nan)
    low = np.full_like(start, -np.inf) if low is None else low
    high = np.full_like(start, np.inf) if high is None else high
    going = np.ones(start.shape, dtype=bool)
    for turn in range(100):
        value, fall = equation(theta)
        low, high = np.where(value > 0, theta, low), np.where(value < 0, theta, high)
        with np.errstate(divide="ignore", invalid="ignore"):
            secant = (value_before - value) / (theta - before)
            fall = np.where(secant > 0, secant, np.maximum(fall, 1e-12))
            stride = 2.0 + turn  # grows, so that a root far from the start is reached
            step = np.minimum(np.maximum(value / fall, -stride), stride)
            moved = theta + step
            moved = np.where((moved < low) | (moved > high), (low + high) / 2, moved)
        before, value_before = theta, value
        theta = np.where(going, moved, theta)
        going &= np.abs(theta - before) > _TOLERANCE
        if not going.any():
            break
    return theta


def _measure_inside(patterns: Patterns, bound: Ints) -> Floats:
    """Maximum likelihood without guessing, with the scores of bounded students moved inwards."""
    top = patterns.items.top
    most = np.maximum(patterns.total(top), 1)
    side, inset = bound[patterns.student], top * (EXTREME / most)[patterns.student]
    scores = np.where(side == 0, patterns.scores, np.where(side > 0, top - inset, inset))
    inside = Patterns(patterns.items.without_guessing(), scores, patterns.student, len(bound))
    score = np.clip(inside.total(scores), EXTREME, most - EXTREME)
    return solve(inside.gradient, patterns.mean_difficulty() + np.log(score / (most - score)))


def _highest_root(
    patterns: Patterns, equation: Equation, also: Floats | None = None
) -> tuple[Floats, Bools]:
    """The root where the equation's integral is highest, and whether it beats the far left."""
    low = patterns.mean_difficulty() if also is None else also.copy()
    high = low.copy()
    np.minimum.at(low, patterns.student, patterns.items.b)
    np.maximum.at(high, patterns.student, patterns.items.b)
    grid = np.linspace(low - _SCAN_MARGIN, high + _SCAN_MARGIN, _SCAN_POINTS)
    block = max(_SCAN_CELLS // max(len(patterns.student), 1), 1)
    values = np.concatenate([equation(grid[n : n + block])[0] for n in range(0, len(grid), block)])
    left, right = values[:-1], values[1:]
    crossing = (left > 0) & (right <= 0)
    areas = (left + right) / 2
    last_part = left**2 / (2 * np.where(crossing, left - right, 1.0))
    heights = np.where(crossing, np.cumsum(areas, axis=0) - areas + last_part, -np.inf)
    cell, students = heights.argmax(axis=0), np.arange(patterns.students)
    beyond = (values[-1] > 0) & ~crossing.any(axis=0)  # very flat questions put it past the scan
    cell[beyond] = _SCAN_POINTS - 2
    low, high = grid[cell, students], grid[cell + 1, students]
    roots = solve(equation, (low + high) / 2, low, high + _SCAN_MARGIN * beyond)
    return roots, beyond | (heights[cell, students] > 0)


def _finish(patterns: Patterns, ability: Floats, bound: Ints, prior: float = 0.0) -> Estimate:
    answered = patterns.total() > 0
    se = standard_error(patterns.gradient(ability)[1] + prior)
    return Estimate(
        np.where(answered, ability, np.nan), np.where(answered, se, np.nan), bound * answered
    )
