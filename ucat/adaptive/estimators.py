"""Running estimates, which steer a sitting, and the measure that each design reports.

In the formulas, l′(θ) is the log-likelihood's gradient and I(θ) the test's information, both over
the scored answers so far. Under the Rasch model, l′ = Σ(x − P) and I = ΣP(1 − P).
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive.answer_log import AnswerLog, NewAnswers
from ucat.measurement import searches
from ucat.measurement.ability import (
    Estimate,
    maximum_likelihood,
    posterior_mode,
    standard_error,
    weighted_likelihood,
    wright,
)
from ucat.measurement.models import Floats, Ints, logistic, slice_if_all
from ucat.measurement.posterior import OGIVE, owen_update
from ucat.units import span_to_logits

_ANSWERS_A_BLOCK = 60_000
Columns = tuple[NDArray[Any], ...]  # each with an entry a student


class Estimator:
    """Maximum likelihood: the θ where l′(θ) = 0, with SE = 1/√I(θ).

    A subclass replaces the running estimate (`update`), the reported one (`report`), or both.
    """

    sequential = False  # whether `report` needs `update` to have seen every answer

    def __init__(self, log: AnswerLog, uniform: Floats) -> None:
        """`uniform` is one draw a student, for a design that starts at random."""
        self.log = log
        self.design = log.design
        self.ability = log.start.copy()
        self.running = self.ability if self._shown_as_it_is else self.ability.copy()
        self.se = np.full_like(self.ability, np.nan)
        # In Xiao's searches, the side of `ability` on which the score lies: −1, 0 or +1.
        self.side = np.zeros_like(self.ability)
        if not self.sequential:
            # Each student's latest report, and the number of answers that it was made from.
            self._reported = np.empty((len(Estimate._fields), log.students))
            self._reported_length = np.full(log.students, -1)

    @property
    def _shown_as_it_is(self) -> bool:
        """Whether `running` is always `ability`."""
        return False

    def update(self, new: NewAnswers) -> None:
        """Take in one more scored answer each, which the log already has.

        While a student's answers are all alike, the likelihood has no maximum. With a `step`, the
        estimate moves by that much instead (Patience, 1977).
        """
        estimate = self._latest_report(new.rows)
        ability = estimate.ability
        if self.design.step is not None:
            stepped = self.ability[new.rows] + estimate.bound * span_to_logits(self.design.step)
            ability = np.where(estimate.bound == 0, ability, stepped)
        self.ability[new.rows] = ability
        self.se[new.rows] = estimate.se

    def follow(self, new: NewAnswers) -> None:
        """After `update`, move the running estimate that people see, but never against the answer.

        Some methods leap from the start to the bank's range, whatever the first answer was, and a
        Newton step may still be catching up with earlier answers.
        """
        if self._shown_as_it_is:
            return
        before, after = self.running[new.rows], self.ability[new.rows]
        against = np.where(
            after > before, new.scores == 0, new.scores == self.log.arrays.top[new.questions]
        )
        self.running[new.rows] = np.where(against, before, after)

    def measure(self, rows: Ints) -> Estimate:
        """What goes on record, and what the stopping rules test."""
        estimate = self._latest_report(rows)
        if not self.log.arrays.has_passages or self.design.estimate in ("ucat-eap", "eap"):
            return estimate  # a posterior has allowed for passages already
        return estimate._replace(se=estimate.se * np.sqrt(self.log.design_effect(rows)))

    def report(self, rows: Ints) -> Estimate:
        """The method's own estimate, on the answers so far."""
        return maximum_likelihood(self.log.patterns(rows), near=self.log.peak(rows))

    def aim(self, rows: Ints) -> Floats:
        """The ability that the next question should be matched to."""
        return self.ability.take(rows)

    def band(self, rows: Ints) -> Floats | float:
        """The width of the band around the aim."""
        return span_to_logits(self.design.band)

    def _latest_report(self, rows: Ints) -> Estimate:
        """`report`, worked out once an answer, however many stopping rules ask for it."""
        if self.sequential:
            return self.report(rows)
        if len(stale := rows[self._reported_length[rows] != self.log.length[rows]]):
            self._reported[:, stale] = self._for_each(stale, self.report)
            self._reported_length[stale] = self.log.length[stale]
        ability, se, bound = self._reported.take(rows, axis=1)
        return Estimate(ability=ability, se=se, bound=bound.astype(np.intp))

    def _for_each(self, rows: Ints, work: Callable[[Ints], Columns]) -> Columns:
        """`work` that goes over every answer: once for twins, in blocks that stay in the cache."""
        if len(rows) == 1:
            return work(rows)
        _, picked, stand_in = self.log.twins.sample(rows)
        rows = rows[picked]
        size = _ANSWERS_A_BLOCK // max(int(self.log.length[rows].max()), 1) + 1
        blocks = [work(rows[first : first + size]) for first in range(0, len(rows), size)]
        return tuple(np.concatenate(parts)[stand_in] for parts in zip(*blocks, strict=True))

    def _gradient(self, rows: Ints) -> Columns:
        """l′ and I at the running estimate."""
        return self._for_each(
            rows, lambda some: self.log.patterns(some).gradient(self.ability[some])
        )


class Ucat(Estimator):
    """Linacre (2000): one Newton step an answer, θ ← θ + l′(θ)/max(I(θ), 1).

    It starts from 0.5 to 1 logit low, at random. The next band runs from the estimate had the
    last answer been wrong to the estimate had it been right, whichever came true.
    """

    def __init__(self, log: AnswerLog, uniform: Floats) -> None:
        super().__init__(log, uniform)
        self.ability -= 0.5 + 0.5 * uniform
        self.running[:] = self.ability
        self._if_wrong = self.ability.copy()
        self._if_right = self.ability + 1

    def update(self, new: NewAnswers) -> None:
        rows = new.rows
        before = self.ability[rows]
        gradient, information = self._gradient(rows)
        divisor = np.maximum(information, 1.0)
        ability = before + gradient / divisor
        self.ability[rows] = ability
        self.se[rows] = standard_error(information)

        answered = self.log.arrays.items.take(new.questions)
        per_point = answered.curve(before).weight / divisor  # how far one score point moves θ
        self._if_wrong[rows] = ability - per_point * new.scores
        self._if_right[rows] = ability + per_point * (answered.top - new.scores)

    def aim(self, rows: Ints) -> Floats:
        if self.design.select != "band":
            return self.ability[rows]
        return (self._if_wrong[rows] + self._if_right[rows]) / 2

    def band(self, rows: Ints) -> Floats:
        return self._if_right[rows] - self._if_wrong[rows]


class Halkitis(Estimator):
    """Halkitis (1993), as Linacre (2000) describes it: θ ← θ + l′(θ)/I(θ), once an answer.

    Two dummy answers steady the early steps: one right and one wrong, on Rasch questions whose
    difficulty is the start. They add (1 − P) + (0 − P) to l′, and 2P(1 − P) to I.
    """

    _DUMMIES_UNTIL = 15  # answers
    _LONGEST_STEP = 2  # logits

    def update(self, new: NewAnswers) -> None:
        rows = new.rows
        before = self.ability[rows]
        gradient, information = self._gradient(rows)
        p, q = logistic(before - self.log.start[rows])
        early = self.log.length[rows] < self._DUMMIES_UNTIL
        gradient += np.where(early, q - p, 0.0)
        information += np.where(early, 2 * p * q, 0.0)
        se = standard_error(information)
        step = np.clip(gradient * se**2, -self._LONGEST_STEP, self._LONGEST_STEP)
        self.ability[rows] = before + step
        self.se[rows] = se


class WeightedLikelihood(Estimator):
    """WLE (Warm, 1989): the θ where l′ + J/(2I) = 0, with J = ΣP′P″/(PQ)."""

    def report(self, rows: Ints) -> Estimate:
        return weighted_likelihood(self.log.patterns(rows))


class PosteriorMode(Estimator):
    """MAP: the θ where l′(θ) = (θ − μ)/σ², for a normal prior whose mean μ is the start."""

    def report(self, rows: Ints) -> Estimate:
        sd = span_to_logits(self.design.prior_sd)
        return posterior_mode(self.log.patterns(rows), mean=self.log.prior_mean[rows], sd=sd)


class PosteriorMean(Estimator):
    """EAP (Bock and Mislevy, 1982): the mean and SD of the posterior, which the log keeps."""

    sequential = True

    @property
    def _shown_as_it_is(self) -> bool:
        """The mean moves with the answer, unless that lowers the weight of others on a passage."""
        return not self.log.arrays.has_passages

    def update(self, new: NewAnswers) -> None:
        these = slice_if_all(new.rows, self.log.students)
        self.ability[these] = self.log.posterior.mean[these]
        self.se[these] = self.log.posterior.sd[these]

    def report(self, rows: Ints) -> Estimate:
        return Estimate(
            ability=np.where(self.log.length[rows] > 0, self.ability[rows], np.nan),
            se=self.se[rows],
            bound=np.zeros(len(rows), dtype=np.intp),
        )


class UcatPosterior(PosteriorMean):
    """Linacre's band on a posterior: from the mean had the last answer been wrong, to had it been
    right, whichever came true.

    The mean before is the average of the two, m = p·m′ + (1 − p)·m″, where p was the chance of the
    score that was given. So the other mean m″ needs no second posterior.
    """

    _FIRST_BAND = 1.0  # logits, just below the start

    def __init__(self, log: AnswerLog, uniform: Floats) -> None:
        super().__init__(log, uniform)
        self.ability[:] = self.running[:] = log.prior_mean
        self._aim = log.start - self._FIRST_BAND / 2
        self._band = np.full_like(self.ability, self._FIRST_BAND)
        # A start of one's own aims the questions as that prior would, but is kept out of the mark.
        self._pull = (log.start - log.prior_mean) / span_to_logits(self.design.prior_sd) ** 2

    def update(self, new: NewAnswers) -> None:
        these = slice_if_all(new.rows, self.log.students)
        before = self.ability[these].copy()
        super().update(new)
        after = self.ability[these]
        other_chance = np.maximum(1 - self.log.posterior.last_chance[these], 1e-6)
        from_other = ((after - before) / other_chance).round(9)  # m′ − m″
        self._band[these] = np.abs(from_other)
        self._aim[these] = after + self._pull[these] * self.se[these] ** 2
        if self.design.select == "band":
            self._aim[these] -= from_other / 2

    def aim(self, rows: Ints) -> Floats:
        return self._aim[rows]

    def band(self, rows: Ints) -> Floats:
        return self._band[rows]


class Owen(PosteriorMean):
    """Owen (1975): after each answer, the normal that has the posterior's mean and variance.

    His update is for normal ogives. The one nearest a logistic curve has the slope a/1.702.
    """

    def update(self, new: NewAnswers) -> None:
        answered = self.log.arrays.items.take(new.questions)
        mean = self.ability[new.rows]
        sd = np.nan_to_num(self.se[new.rows], nan=span_to_logits(self.design.prior_sd))
        mean, variance = owen_update(
            mean=mean,
            variance=sd**2,
            a=np.broadcast_to(answered.slope / OGIVE, mean.shape),
            b=answered.b,
            c=answered.guessing_chance(mean),
            right=new.scores,
        )
        self.ability[new.rows] = mean
        self.se[new.rows] = np.sqrt(variance)


class Wright(Estimator):
    """Wright (1988), as Linacre (2000) describes it: θ = mean difficulty + ln(R/W).

    After question L, of difficulty b, it aims at b + 2/L if right and b − 2/L if wrong. For a
    success rate r, we make that b + logit(r) + 4(x − r)/L: uneven steps, which balance where the
    chance of success is r. At r = ½ they are Wright's.
    """

    def __init__(self, log: AnswerLog, uniform: Floats) -> None:
        super().__init__(log, uniform)
        self._aim = self.ability.copy()

    def update(self, new: NewAnswers) -> None:
        super().update(new)
        rate = (self.design.success_rate or 50) / 100
        location = self.log.arrays.items.b[new.questions] + math.log(rate / (1 - rate))
        self._aim[new.rows] = location + 4 * (new.scores - rate) / self.log.length[new.rows]

    def report(self, rows: Ints) -> Estimate:
        return wright(self.log.patterns(rows))

    def aim(self, rows: Ints) -> Floats:
        return self._aim[rows]


class Search(Estimator):
    """Xiao (1993): golden-section, dichotomous and Z-score searches of the bank's range.

    The estimate is the first point tested where the score x is within zσ of its expectation.
    """

    def update(self, new: NewAnswers) -> None:
        point, side, information = self._for_each(new.rows, self._search)
        self.ability[new.rows] = point
        self.side[new.rows] = side
        self.se[new.rows] = standard_error(information)

    def _search(self, rows: Ints) -> searches.Found:
        patterns, z = self.log.patterns(rows), self.design.search_z
        low, high = self.log.arrays.span
        if self.design.estimate == "zss":
            point = self.ability[rows]
            return searches.z_score_search(patterns, point=point, low=low, high=high, z=z)
        kept = searches.GOLDEN if self.design.estimate == "gsss" else searches.HALF
        return searches.section_search(patterns, low=low, high=high, kept=kept, z=z)


_BY_NAME: dict[str, type[Estimator]] = {
    "ucat-eap": UcatPosterior,
    "ucat": Ucat,
    "halkitis": Halkitis,
    "mle": Estimator,
    "wle": WeightedLikelihood,
    "map": PosteriorMode,
    "eap": PosteriorMean,
    "owen": Owen,
    "wright": Wright,
    "gsss": Search,
    "dss": Search,
    "zss": Search,
}


def estimator_for(log: AnswerLog, uniform: Floats) -> Estimator:
    """The design's estimator, on a log that is still empty."""
    return _BY_NAME[log.design.estimate](log, uniform)
