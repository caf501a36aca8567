"""Abilities from whole patterns of answers: maximum likelihood, Warm's, MAP and Wright's.

Below, ℓ(θ) is a student's log-likelihood and I(θ) is the information of the questions asked.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ucat.measurement.models import Bools, Floats, Ints, Items
from ucat.measurement.roots import TOLERANCE, Equation, solve

EXTREME = 0.3  # score points in from all wrong or all right
NEAR = 0.3  # logits: a root is within this of a point said to be near it
_FEWEST_POINTS, _MOST_POINTS = 64, 2048  # of a scan for the highest of several maxima
_SCAN_CELLS = 20_000  # points × answers at a time
_SCAN_MARGIN = 5.0  # logits past the easiest and the hardest question


class Estimate(NamedTuple):
    """One entry a student; NaN for a student with no answers."""

    ability: Floats
    se: Floats
    bound: Ints  # +1 for "at least", −1 for "at most", else 0


@dataclass(frozen=True, kw_only=True)
class Patterns:
    """Students' answers as flat arrays, one entry an answer, in any order."""

    items: Items  # the question of each answer
    scores: Floats | Ints
    student: Ints
    students: int

    @classmethod
    def of(cls, items: Items, student: Ints, question: Ints, scores: Ints, students: int) -> Self:
        """From a bank's `items`, and for each answer its student's and its question's index."""
        return cls(items=items.take(question), scores=scores, student=student, students=students)

    def total(self, values: Floats | Ints | None = None) -> Floats:
        """Each student's sum of `values`, or number of answers. Several rows give several."""
        if values is not None and values.ndim == 2:
            rows = len(values)
            cells = self.student + self.students * np.arange(rows)[:, None]
            sums = np.bincount(cells.ravel(), values.ravel(), rows * self.students)
            return sums.astype(float, copy=False).reshape(rows, self.students)
        return np.bincount(self.student, values, self.students).astype(float, copy=False)

    def only(self, keep: Bools) -> "Patterns":
        """The students marked in `keep`, numbered again from 0."""
        if keep.all():
            return self
        answers = np.flatnonzero(keep.take(self.student))
        new_number = np.cumsum(keep) - 1
        return type(self)(
            items=self.items.take(answers),
            scores=self.scores[answers],
            student=new_number[self.student[answers]],
            students=int(keep.sum()),
        )

    def gradient(self, theta: Floats) -> tuple[Floats, Floats]:
        """ℓ′(θ) = Σ w·(x − E), for scores x with expectation E and weight w; and I(θ)."""
        expected, weight, information = self.items.curve(theta.take(self.student, axis=-1))
        return self.total(weight * (self.scores - expected)), self.total(information)

    def test_information(self, theta: Floats) -> Floats:
        """I(θ)."""
        return self.total(self.items.information(theta.take(self.student, axis=-1)))

    def at_each(self, points: Floats, function: Callable[[Floats], Floats]) -> Floats:
        """Points × students: a function of these answers, in blocks that stay in the cache."""
        size = max(_SCAN_CELLS // max(len(self.student), 1), 1)
        firsts = range(0, len(points), size)
        return np.concatenate([function(points[first : first + size]) for first in firsts])

    def gradient_among(self, keep: Bools) -> Equation:
        return self.only(keep).gradient

    def extreme(self) -> Ints:
        """+1 where every answer has the top score, −1 where every one has none."""
        score, top = self.total(self.scores), self.total(self.items.top)
        side: Ints = (score == top).astype(np.intp) - (score == 0)
        return side

    def mean_difficulty(self) -> Floats:
        return self.total(self.items.b) / np.maximum(self.total(), 1)


@dataclass(frozen=True, kw_only=True)
class EvenPatterns(Patterns):
    """As many answers from each student: everyone's first, then everyone's second, and so on."""

    def total(self, values: Floats | Ints | None = None) -> Floats:
        # For one student, numpy would add in another order, and differ in the last bit.
        if values is None or self.students < 2:
            return super().total(values)
        by_turn = values.reshape(*values.shape[:-1], -1, self.students)
        total: Floats = by_turn.sum(axis=-2, dtype=float)
        return total

    def only(self, keep: Bools) -> Patterns:
        kept = np.flatnonzero(keep)
        if len(kept) == self.students:
            return self
        firsts = np.arange(0, len(self.student), self.students)[:, None]
        answers = (firsts + kept).ravel()
        return EvenPatterns(
            items=self.items.take(answers),
            scores=self.scores[answers],
            student=np.tile(np.arange(len(kept)), len(firsts)),
            students=len(kept),
        )


def standard_error(information: Floats) -> Floats:
    """1/√I."""
    return 1 / np.sqrt(np.maximum(information, 1e-12))


def maximum_likelihood(patterns: Patterns, near: Floats | None = None) -> Estimate:
    """The root of ℓ′(θ) = 0 at which ℓ is highest, with error 1/√I (Birnbaum, 1968).

    An extreme score has no maximum, and is measured 0.3 points in from it. With guessing, a
    score no better than chance has none either, and counts as all wrong. So does one whose
    maximum lies over 5 logits below the easiest question.

    `near` spares the search among several roots: see `RunningLikelihood.peak`.
    """
    bound = patterns.extreme()
    if not patterns.items.has_guessing:
        return _with_errors(patterns, _ability_without_guessing(patterns, bound), bound=bound)
    ability = np.full(patterns.students, np.nan) if near is None else near.copy()
    unknown = np.isnan(ability) & (bound == 0)
    if (known := ~unknown & (bound == 0)).any():
        start, theirs = ability[known], patterns.only(known)
        ability[known] = solve(
            theirs.gradient,
            start,
            low=start - NEAR,
            high=start + NEAR,
            among=theirs.gradient_among,
            within=TOLERANCE / 10,
        )
    if unknown.any():
        theirs = patterns.only(unknown)
        ability[unknown], has_maximum = _highest_root(
            theirs, theirs.gradient, among=theirs.gradient_among
        )
        bound[unknown] = np.where(has_maximum, 0, -1)
    extreme = bound != 0
    if extreme.any():
        ability[extreme] = _ability_without_guessing(patterns.only(extreme), bound[extreme])
    return _with_errors(patterns, ability, bound=bound)


def weighted_likelihood(patterns: Patterns) -> Estimate:
    """The root of ℓ′(θ) + J/(2I) = 0, which is finite for extreme scores too (Warm, 1989)."""
    equation = _warm_equation(patterns)

    def among(keep: Bools) -> Equation:
        return _warm_equation(patterns.only(keep))

    if patterns.items.is_rasch:
        ability = solve(equation, patterns.mean_difficulty(), among=among)
    else:
        ability, _ = _highest_root(patterns, equation, among=among)
    return _with_errors(patterns, ability)


def _warm_equation(patterns: Patterns) -> Equation:
    def equation(theta: Floats) -> tuple[Floats, Floats]:
        curve, j = patterns.items.curve_and_warm_term(theta.take(patterns.student, axis=-1))
        gradient = patterns.total(curve.weight * (patterns.scores - curve.expected))
        information = patterns.total(curve.information)
        return gradient + patterns.total(j) / (2 * np.maximum(information, 1e-300)), information

    return equation


def posterior_mode(patterns: Patterns, mean: Floats, sd: float) -> Estimate:
    """MAP under the prior N(μ, σ²), with error 1/√(I + 1/σ²)."""
    equation = mode_equation(patterns, mean, sd)
    if patterns.items.has_guessing:
        ability, _ = _highest_root(patterns, equation, scan_includes=mean)
    else:
        ability = solve(equation, mean)
    return _with_errors(patterns, ability, prior_precision=1 / sd**2)


def mode_equation(patterns: Patterns, mean: Floats | float, sd: float) -> Equation:
    """ℓ′(θ) − (θ − μ)/σ² = 0, with the posterior's precision I + 1/σ² as its information."""

    def equation(theta: Floats) -> tuple[Floats, Floats]:
        gradient, information = patterns.gradient(theta)
        return gradient - (theta - mean) / sd**2, information + 1 / sd**2

    return equation


def wright(patterns: Patterns) -> Estimate:
    """θ = mean difficulty + ln(R/W), with error √(L/(R·W)), for R right and W wrong of L.

    Wright (1988), as Linacre (2000) gives it.
    """
    length = patterns.total()
    length[length == 0] = np.nan
    right = np.clip(patterns.total(patterns.scores), EXTREME, length - EXTREME)
    wrong = length - right
    return Estimate(
        ability=patterns.mean_difficulty() + np.log(right / wrong),
        se=np.sqrt(length / (right * wrong)),
        bound=patterns.extreme(),
    )


def ability_for_score(items: Items, wanted: Floats, lowest: Floats | None = None) -> Floats:
    """For each question, the θ at which its expected score E is `wanted`. E′ = I/w."""

    def shortfall(theta: Floats) -> tuple[Floats, Floats]:
        curve = items.curve(theta)
        return wanted - curve.expected, curve.information / curve.weight

    return solve(shortfall, items.b, low=lowest)


def _ability_without_guessing(patterns: Patterns, bound: Ints) -> Floats:
    """Maximum likelihood, guessing aside, with each bounded student's score moved inwards.

    The 0.3 points are shared among the student's answers, in proportion to their top scores.
    """
    top = patterns.items.top
    possible = np.maximum(patterns.total(top), 1)
    side = bound[patterns.student]
    inset = top * (EXTREME / possible)[patterns.student]
    scores = np.where(side == 0, patterns.scores, np.where(side > 0, top - inset, inset))
    adjusted = replace(patterns, items=patterns.items.without_guessing(), scores=scores)
    earned = np.clip(adjusted.total(scores), EXTREME, possible - EXTREME)
    start = patterns.mean_difficulty() + np.log(earned / (possible - earned))
    return solve(adjusted.gradient, start, among=adjusted.gradient_among)


def _highest_root(
    patterns: Patterns,
    equation: Equation,
    *,
    scan_includes: Floats | None = None,
    among: Callable[[Bools], Equation] | None = None,
) -> tuple[Floats, Bools]:
    """The highest of several maxima, and whether it is higher than the scan's lowest ability.

    The equation is a derivative, so its integral, by the trapezium rule, is the height.
    """
    points = _scan_points(patterns, scan_includes)
    values = patterns.at_each(points, lambda some: equation(some)[0])
    # From here on, a row is an interval between two points, and a column is a student.
    left, right = values[:-1], values[1:]
    has_root = (left > 0) & (right <= 0)
    areas = (left + right) / 2
    area_up_to_root = left**2 / (2 * np.where(has_root, left - right, 1.0))
    heights = np.where(has_root, np.cumsum(areas, axis=0) - areas + area_up_to_root, -np.inf)
    best = heights.argmax(axis=0)
    past_scan = (values[-1] > 0) & ~has_root.any(axis=0)  # very flat questions put it there
    best[past_scan] = len(points) - 2
    students = np.arange(patterns.students)
    low, high = points[best, students], points[best + 1, students]
    furthest = np.where(past_scan, high + _SCAN_MARGIN, high)
    roots = solve(equation, (low + high) / 2, low=low, high=furthest, among=among)
    return roots, past_scan | (heights[best, students] > 0)


def _scan_points(patterns: Patterns, includes: Floats | None) -> Floats:
    """Points × students: evenly spaced abilities, past both ends of each student's questions.

    A peak can be as narrow as 1/a, so the points are no further apart than that.
    """
    low = patterns.mean_difficulty() if includes is None else includes.copy()
    high = low.copy()
    np.minimum.at(low, patterns.student, patterns.items.b)
    np.maximum.at(high, patterns.student, patterns.items.b)
    widest = (high - low).max(initial=0) + 2 * _SCAN_MARGIN
    needed = int(widest * np.max(patterns.items.slope, initial=0))
    number = min(max(needed, _FEWEST_POINTS), _MOST_POINTS)
    return np.linspace(low - _SCAN_MARGIN, high + _SCAN_MARGIN, number)


def _with_errors(
    patterns: Patterns, ability: Floats, *, bound: Ints | None = None, prior_precision: float = 0.0
) -> Estimate:
    if bound is None:
        bound = np.zeros(patterns.students, dtype=np.intp)
    answered = patterns.total() > 0
    information = patterns.test_information(ability)
    return Estimate(
        ability=np.where(answered, ability, np.nan),
        se=np.where(answered, standard_error(information + prior_precision), np.nan),
        bound=np.where(answered, bound, 0),
    )
