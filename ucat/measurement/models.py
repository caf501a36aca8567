"""Response models, in logits, with no scaling constant.

A right-or-wrong question has P = L + (1 − L)·g. L = logistic(a(θ − b)) is knowing the answer,
and g = c + (1 − c)·logistic(ωθ + d) is guessing it. That covers Rasch, the 2PL, the 3PL and the
1PL with ability-based guessing (San Martin, del Pino and De Boeck, 2006). A partial-credit
question (Masters, 1982) has P(k)/P(k − 1) = exp(a(θ − b − step k)), and no guessing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ucat.records import Question
from ucat.units import span_to_logits, to_logits

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


class Curve(NamedTuple):
    """A question at one ability. The log-likelihood's slope is weight × (score − expected)."""

    expected: Floats
    weight: Floats | float
    information: Floats


def slice_if_all(rows: Ints, size: int) -> Ints | slice:
    """Ascending indices, as a slice if they are all there: that is several times quicker."""
    return slice(None) if len(rows) == size else rows


def logistic(x: Floats) -> tuple[Floats, Floats]:
    """The logistic of x and its complement, each accurate far into its tail."""
    odds_against = np.exp(np.minimum(-x, 300.0))
    chance = 1 / (1 + odds_against)
    return chance, odds_against * chance


@dataclass(frozen=True)
class Items:
    """Parameter arrays of one shape, which broadcast against abilities.

    A parameter that no question uses is None, so that a Rasch bank pays for nothing else.
    """

    b: Floats
    a: Floats | None = None
    c: Floats | None = None
    guess: Floats | None = None  # d; −inf for a question with none
    omega: Floats | None = None  # given whenever `guess` is
    steps: Floats | None = None  # offsets from b on one more axis; +inf past the top score

    @classmethod
    def from_questions(cls, questions: Sequence[Question]) -> Self:
        b = to_logits(np.array([q.difficulty for q in questions], dtype=float))
        a = np.array([q.a for q in questions], dtype=float)
        c = np.array([0.0 if q.scores and q.top_score > 1 else q.c for q in questions], dtype=float)
        guess = omega = None
        if any(q.guess is not None for q in questions):
            guess = np.array(
                [-np.inf if q.guess is None or q.top_score > 1 else q.guess for q in questions]
            )
            omega = np.array([q.omega for q in questions], dtype=float)
        return cls(
            b,
            a if (a != 1).any() else None,
            c if c.any() else None,
            guess,
            omega,
            _steps(questions),
        )

    def __len__(self) -> int:
        return len(self.b)

    def take(self, index: Any) -> "Items":
        """The questions at an index array of any shape."""
        parts = (self.a, self.c, self.guess, self.omega, self.steps)
        return Items(self.b[index], *(None if part is None else part[index] for part in parts))

    @property
    def has_guessing(self) -> bool:
        return self.c is not None or self.guess is not None

    @property
    def is_rasch(self) -> bool:
        """Whether the total score says everything; true of partial credit too."""
        return self.a is None and not self.has_guessing

    @property
    def slope(self) -> Floats | float:
        return 1.0 if self.a is None else self.a

    @property
    def top(self) -> Ints:
        """Each question's highest score."""
        if self.steps is None:
            return np.ones(self.b.shape, dtype=np.intp)
        top: Ints = np.isfinite(self.steps).sum(axis=-1)
        return top

    def without_guessing(self) -> "Items":
        return Items(self.b, self.a, steps=self.steps)

    def guessing_chance(self, theta: Floats) -> Floats:
        """g, the chance of guessing right."""
        return self._over_floor(self._wise_guess(theta)[0])

    chance = guessing_chance

    def probabilities(self, theta: Floats) -> Floats:
        """The chance of each score, from 0 to the highest of any question, on a new last axis."""
        if self.steps is None:
            right, wrong = logistic(self._lead(theta))
            chances = np.stack([wrong, right], axis=-1)
        else:
            chances = self._categories(theta, self.steps)
        if self.has_guessing:
            guessed = chances[..., 0] * self.guessing_chance(theta)
            chances[..., 0] -= guessed
            chances[..., 1] += guessed
        return chances

    def expected(self, theta: Floats) -> Floats:
        """The expected score, which for a right-or-wrong question is P."""
        known = self._moments(theta)[0]
        return known + (1 - known) * self.guessing_chance(theta) if self.has_guessing else known

    def information(self, theta: Floats) -> Floats:
        """Fisher's information, P′²/(PQ)."""
        return self.curve(theta).information

    def curve(self, theta: Floats) -> Curve:
        known, variance = self._moments(theta)
        if not self.has_guessing:
            return Curve(known, self.slope, variance if self.a is None else self.a**2 * variance)
        wise, omega = self._wise_guess(theta)
        chance = self._over_floor(wise)
        expected = known + (1 - known) * chance
        weight = (self.slope * known + omega * wise) / expected
        # PQ, in a form that is also the variance of a partial-credit score.
        spread = variance * (1 - chance) * expected / known
        return Curve(expected, weight, weight**2 * spread)

    def warm_term(self, theta: Floats) -> Floats:
        """Warm's J = P′P″/(PQ), or the third moment of a partial-credit score."""
        expected, weight, information = self.curve(theta)
        known, variance = self._moments(theta)
        wise, omega = self._wise_guess(theta)
        rise = weight * expected  # P′/Q
        bend = self.slope**2 * variance + omega**2 * wise * (1 - wise)
        skew: Floats = information * (bend / rise - rise)
        if self.steps is None:
            return skew
        chances = self._categories(theta, self.steps)
        third = (chances * (np.arange(chances.shape[-1]) - known[..., None]) ** 3).sum(axis=-1)
        return np.where(self.top > 1, self.slope**3 * third, skew)

    def log_likelihood(self, theta: Floats, scores: Ints) -> Floats:
        chances = self.probabilities(theta)
        index = np.broadcast_to(scores, chances.shape[:-1])[..., None]
        chance: Floats = np.take_along_axis(chances, index, axis=-1)[..., 0]
        return np.log(np.maximum(chance, 1e-300))

    def sample(self, theta: Floats, uniform: Floats) -> Ints:
        """Scores drawn from the model, by one uniform number each."""
        if self.steps is None:
            return (uniform < self.expected(theta)).astype(np.intp)
        at_least = np.cumsum(self.probabilities(theta)[..., :0:-1], axis=-1)
        scores: Ints = (uniform[..., None] < at_least).sum(axis=-1)
        return scores

    def _lead(self, theta: Floats) -> Floats:
        return theta - self.b if self.a is None else self.a * (theta - self.b)

    def _over_floor(self, wise: Floats | float) -> Floats:
        floor = np.zeros_like(self.b) if self.c is None else self.c
        return floor + (1 - floor) * wise

    def _wise_guess(self, theta: Floats) -> tuple[Floats | float, Floats | float]:
        if self.guess is None or self.omega is None:
            return 0.0, 0.0
        return logistic(self.omega * theta + self.guess)[0], self.omega

    def _categories(self, theta: Floats, steps: Floats) -> Floats:
        scaled = steps if self.a is None else steps * self.a[..., None]
        climbs = np.cumsum(np.maximum(self._lead(theta), -300.0)[..., None] - scaled, axis=-1)
        logs = np.concatenate([np.zeros_like(climbs[..., :1]), climbs], axis=-1)
        weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
        chances: Floats = weights / weights.sum(axis=-1, keepdims=True)
        return chances

    def _moments(self, theta: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the score, guessing aside."""
        if self.steps is None:
            right, wrong = logistic(self._lead(theta))
            return right, right * wrong
        chances = self._categories(theta, self.steps)
        scores = np.arange(chances.shape[-1])
        mean = np.maximum((chances * scores).sum(axis=-1), 1e-150)  # it is divided by
        return mean, (chances * (scores - mean[..., None]) ** 2).sum(axis=-1)


def _steps(questions: Sequence[Question]) -> Floats | None:
    graded = [(i, q) for i, q in enumerate(questions) if q.scores and q.top_score > 1]
    if not graded:
        return None
    steps = np.full((len(questions), max(q.top_score for _, q in graded)), np.inf)
    steps[:, 0] = 0.0
    for index, question in graded:
        steps[index, : question.top_score] = question.steps or 0.0
    return span_to_logits(steps)
