"""Response models, in logits, with no scaling constant.

A right-or-wrong question is either known or guessed:

    P = L + (1 − L)·g,  Q = 1 − P
    L = logistic(a(θ − b))    the chance of knowing the answer
    g = c + (1 − c)·G         the chance of guessing it
    G = logistic(ωθ + d)      the part of guessing that depends on ability

With G = 0 this is the 3PL (Birnbaum, 1968); with c = 0 too, the 2PL; with a = 1 too, Rasch.
With a = 1 and c = 0 it is the 1PL with ability-based guessing (San Martin et al., 2006).

A partial-credit question (Wright and Masters, 1982) has no guessing, and for each score k

    P(k)/P(k − 1) = exp(a(θ − b − step k))
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ucat.records import Question
from ucat.units import span_to_logits, to_logits

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

_MAX_EXPONENT = 300.0  # exp of this, and its square, are finite
_MAX_SINGLE_EXPONENT = 40.0  # the same, in single precision


class Curve(NamedTuple):
    """A question at one ability. A score x adds weight·(x − expected) to d ln L/dθ."""

    expected: Floats
    weight: Floats | float
    information: Floats


def slice_if_all(rows: Ints, size: int) -> Ints | slice:
    """Ascending indices, as a slice if they are all there: that is several times quicker."""
    return slice(None) if len(rows) == size else rows


def logistic(x: Floats) -> tuple[Floats, Floats]:
    """1/(1 + e⁻ˣ) and its complement, each accurate far into its tail."""
    most = _MAX_SINGLE_EXPONENT if np.result_type(x) == np.float32 else _MAX_EXPONENT
    odds_against = np.exp(np.minimum(-x, most))
    probability = 1 / (1 + odds_against)
    odds_against *= probability
    return probability, odds_against


@dataclass(frozen=True)
class Items:
    """Questions' parameters, as arrays of one shape that broadcast against abilities.

    A parameter that no question uses is None, so that a Rasch bank pays for nothing else.
    """

    b: Floats
    _: KW_ONLY
    a: Floats | None = None
    c: Floats | None = None
    guess: Floats | None = None  # d; −inf for a question with none
    omega: Floats | None = None  # given whenever `guess` is
    steps: Floats | None = None  # offsets from b on one more axis; +inf past the top score

    @classmethod
    def from_questions(cls, questions: Sequence[Question]) -> Self:
        b = to_logits(np.array([q.difficulty for q in questions], dtype=float))
        a = np.array([q.a for q in questions], dtype=float)
        c = np.array([0.0 if _has_partial_credit(q) else q.c for q in questions], dtype=float)
        guess = omega = None
        if any(q.guess is not None for q in questions):
            guess = np.array(
                [
                    -np.inf if q.guess is None or _has_partial_credit(q) else q.guess
                    for q in questions
                ]
            )
            omega = np.array([q.omega for q in questions], dtype=float)
        return cls(
            b,
            a=a if (a != 1).any() else None,
            c=c if c.any() else None,
            guess=guess,
            omega=omega,
            steps=_steps_of(questions),
        )

    def __len__(self) -> int:
        return len(self.b)

    def take(self, index: Any) -> "Items":
        """The questions at an index array of any shape."""
        return Items(
            self.b[index],
            a=None if self.a is None else self.a[index],
            c=None if self.c is None else self.c[index],
            guess=None if self.guess is None else self.guess[index],
            omega=None if self.omega is None else self.omega[index],
            steps=None if self.steps is None else self.steps[index],
        )

    def distinct(self) -> tuple["Items", Ints]:
        """One question of each kind, and each question's index among them.

        Difficulties are mostly whole units, so even a large bank has few kinds.
        """
        given = [values for values in vars(self).values() if values is not None]
        rows = np.ascontiguousarray(np.column_stack(given))
        as_bytes = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()  # far quicker to sort
        _, first, kind = np.unique(as_bytes, return_index=True, return_inverse=True)
        return self.take(first), kind

    @property
    def has_guessing(self) -> bool:
        return self.c is not None or self.guess is not None

    @property
    def is_rasch(self) -> bool:
        """Whether the total score is sufficient for ability; true of partial credit too."""
        return self.a is None and not self.has_guessing

    @property
    def slope(self) -> Floats | float:
        """a, which is 1 where none is given."""
        return 1.0 if self.a is None else self.a

    @property
    def top(self) -> Ints:
        """Each question's highest score."""
        if self.steps is None:
            return np.ones(self.b.shape, dtype=np.intp)
        top: Ints = np.isfinite(self.steps).sum(axis=-1)
        return top

    @property
    def steepness(self) -> Floats:
        """(a + |ω|)·m, for a top score of m. It bounds how fast the curves change."""
        omega = 0 if self.omega is None else np.abs(self.omega)
        return np.asarray((self.slope + omega) * self.top, dtype=float)

    def without_guessing(self) -> "Items":
        return Items(self.b, a=self.a, steps=self.steps)

    def guessing_chance(self, theta: Floats) -> Floats:
        """g = c + (1 − c)·G."""
        by_ability, _ = self._guessing_by_ability(theta)
        return self._above_floor(by_ability)

    def probabilities(self, theta: Floats) -> Floats:
        """P(k) for each score, from 0 to the highest of any question, on a new last axis."""
        if self.steps is None:
            right, wrong = logistic(self._logit(theta))
            probabilities = np.stack([wrong, right], axis=-1)
        else:
            probabilities = self._category_probabilities(theta, self.steps)
        if self.has_guessing:
            guessed = probabilities[..., 0] * self.guessing_chance(theta)
            probabilities[..., 0] -= guessed
            probabilities[..., 1] += guessed
        return probabilities

    def log_probabilities(self, theta: Floats) -> Floats:
        """ln P(k), which is kept finite for a score that a question doesn't have."""
        return np.log(np.maximum(self.probabilities(theta), 1e-300))

    def expected(self, theta: Floats) -> Floats:
        """The expected score Σ k·P(k), which for a right-or-wrong question is P."""
        known, _ = self._moments_without_guessing(theta)
        if not self.has_guessing:
            return known
        return known + (1 - known) * self.guessing_chance(theta)

    def information(self, theta: Floats) -> Floats:
        """Fisher's information: I = P′²/(PQ), or for partial credit a²·Var(score)."""
        return self.curve(theta).information

    def curve(self, theta: Floats) -> Curve:
        """The expected score, Birnbaum's (1968) best scoring weight, and the information.

        w = P′/(PQ) = (aL + ωG)/P,  which is a where nobody guesses
        I = w²·Var(score)
        """
        moments = self._moments_without_guessing(theta)
        return self._curve(moments, self._guessing_by_ability(theta))

    def _curve(
        self, moments: tuple[Floats, Floats], by_guessing: tuple[Floats | float, Floats | float]
    ) -> Curve:
        (known, known_variance), (by_ability, omega) = moments, by_guessing
        if not self.has_guessing:
            information = known_variance if self.a is None else self.a**2 * known_variance
            return Curve(expected=known, weight=self.slope, information=information)
        guessing = self._above_floor(by_ability)
        expected = known + (1 - known) * guessing
        hazard = self.slope * known
        if self.guess is not None:
            hazard += omega * by_ability
        weight = hazard / expected
        # w²PQ, with PQ in a form that is also the variance of a partial-credit score.
        information = known_variance / known
        information *= 1 - guessing
        information *= hazard
        information *= weight
        return Curve(expected=expected, weight=weight, information=information)

    def curve_and_warm_term(self, theta: Floats) -> tuple[Curve, Floats]:
        """Warm's (1989) J = P′P″/(PQ). For partial credit, a³ times the third central moment.

        With the hazard h = P′/Q = aL + ωG, whose derivative is h′ = a²L(1 − L) + ω²G(1 − G),

            J = I·P″/P′ = I·(h′/h − h)
        """
        known, known_variance = moments = self._moments_without_guessing(theta)
        by_ability, omega = by_guessing = self._guessing_by_ability(theta)
        expected, weight, information = curve = self._curve(moments, by_guessing)
        hazard = weight * expected
        derivative = self.slope**2 * known_variance + omega**2 * by_ability * (1 - by_ability)
        right_or_wrong: Floats = information * (derivative / hazard - hazard)
        if self.steps is None:
            return curve, right_or_wrong
        probabilities = self._category_probabilities(theta, self.steps)
        deviations = np.arange(probabilities.shape[-1]) - known[..., None]
        third_moment = (probabilities * deviations**3).sum(axis=-1)
        return curve, np.where(self.top > 1, self.slope**3 * third_moment, right_or_wrong)

    def sample(self, theta: Floats, uniform: Floats) -> Ints:
        """Scores drawn from the model: the highest k with P(score ≥ k) above a uniform number."""
        if self.steps is None:
            return (uniform < self.expected(theta)).astype(np.intp)
        at_least = np.cumsum(self.probabilities(theta)[..., :0:-1], axis=-1)
        scores: Ints = (uniform[..., None] < at_least).sum(axis=-1)
        return scores

    def _logit(self, theta: Floats) -> Floats:
        """a(θ − b)."""
        return theta - self.b if self.a is None else self.a * (theta - self.b)

    def _guessing_by_ability(self, theta: Floats) -> tuple[Floats | float, Floats | float]:
        """G and ω, which are both 0 in a bank with no ability-based guessing."""
        if self.guess is None or self.omega is None:
            return 0.0, 0.0
        by_ability, _ = logistic(self.omega * theta + self.guess)
        return by_ability, self.omega

    def _above_floor(self, by_ability: Floats | float) -> Floats:
        c = np.zeros_like(self.b) if self.c is None else self.c
        return c if self.guess is None else c + (1 - c) * by_ability

    def _category_probabilities(self, theta: Floats, steps: Floats) -> Floats:
        """P(k) ∝ exp Σ a(θ − b − step j), summed over j from 1 to k."""
        logit = np.maximum(self._logit(theta), -_MAX_EXPONENT)
        step_logits = steps if self.a is None else steps * self.a[..., None]
        # Scores are the first axis in memory, since numpy is slow along a short last one.
        exponents = np.zeros((steps.shape[-1] + 1, *logit.shape), np.result_type(logit, steps))
        for k in range(steps.shape[-1]):
            exponents[k + 1] = exponents[k] + (logit - step_logits[..., k])
        numerators = np.exp(exponents - exponents.max(axis=0))
        probabilities: Floats = np.moveaxis(numerators / numerators.sum(axis=0), 0, -1)
        return probabilities

    def _moments_without_guessing(self, theta: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the score: L and L(1 − L) for a right-or-wrong question."""
        if self.steps is None:
            right, wrong = logistic(self._logit(theta))
            return right, right * wrong
        probabilities = self._category_probabilities(theta, self.steps)
        scores = np.arange(probabilities.shape[-1])
        mean = np.maximum((probabilities * scores).sum(axis=-1), 1e-150)  # it is divided by
        variance = (probabilities * (scores - mean[..., None]) ** 2).sum(axis=-1)
        return mean, variance


def _has_partial_credit(question: Question) -> bool:
    return bool(question.scores) and question.top_score > 1


def _steps_of(questions: Sequence[Question]) -> Floats | None:
    """Questions × steps. Among partial-credit questions, a right-or-wrong one has one step of 0."""
    partial = {index: q for index, q in enumerate(questions) if _has_partial_credit(q)}
    if not partial:
        return None
    steps = np.full((len(questions), max(q.top_score for q in partial.values())), np.inf)
    steps[:, 0] = 0.0
    for index, question in partial.items():
        steps[index, : question.top_score] = question.steps or 0.0
    return span_to_logits(steps)


def finite_or_none(values: Floats) -> list[float | None]:
    """For records and reports, in which a figure that is missing is None."""
    listed: list[float | None] = values.tolist()
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        listed[index] = None
    return listed
