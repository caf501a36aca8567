"""Running estimates, which steer a sitting, and the measure that each design reports."""

import math

import numpy as np

from ucat.adaptive.answer_log import AnswerLog
from ucat.measurement import ability as estimates
from ucat.measurement import searches
from ucat.measurement.ability import Estimate, standard_error
from ucat.measurement.models import Floats, Ints, logistic, slice_if_all
from ucat.measurement.posterior import OGIVE, owen_update
from ucat.units import span_to_logits


class Estimator:
    """Maximum likelihood, which is also what a subclass reports unless it says otherwise."""

    sequential = False  # whether `report` needs `update` to have seen every answer

    def __init__(self, sheet: AnswerLog, luck: Floats) -> None:
        """`luck` is one uniform draw a student, for a design that starts at random."""
        self.sheet = sheet
        self.ability = sheet.start.copy()
        self.se = np.full_like(self.ability, np.nan)
        self.side = np.zeros_like(self.ability)  # where the score lies from an interval estimate
        self.begin(luck)

    def begin(self, luck: Floats) -> None:
        """Set up what a subclass keeps besides."""

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        """Take in one more scored answer each, which the sheet already has."""
        ability, se, bound = self.report(rows)
        if (step := self.sheet.design.step) is not None:
            stepped = self.ability[rows] + bound * span_to_logits(step)
            ability = np.where(bound == 0, ability, stepped)
        self.ability[rows], self.se[rows] = ability, se

    def report(self, rows: Ints) -> Estimate:
        return estimates.maximum_likelihood(self.sheet.patterns(rows))

    def aim(self, rows: Ints) -> Floats:
        """The ability that the next question should suit."""
        return self.ability[rows]

    def band(self, rows: Ints) -> Floats | float:
        """The width of the band around the aim."""
        return span_to_logits(self.sheet.design.band)


class Ucat(Estimator):
    """Linacre (2000): one Newton step an answer, with the information held to at least 1.

    The next band runs from the estimate if wrong to the estimate if right, whichever came true.
    """

    def begin(self, luck: Floats) -> None:
        self.ability -= 0.5 + 0.5 * luck
        self.if_wrong, self.if_right = self.ability.copy(), self.ability + 1

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        before, last = self.ability[rows], self.sheet.pool.items.take(questions)
        slope, information = self.sheet.patterns(rows).gradient(before)
        damped = np.maximum(information, 1.0)
        per_point = last.curve(before).weight / damped
        self.ability[rows] = ability = before + slope / damped
        self.se[rows] = standard_error(information)
        self.if_wrong[rows] = ability - per_point * scores
        self.if_right[rows] = ability + per_point * (last.top - scores)

    def aim(self, rows: Ints) -> Floats:
        if self.sheet.design.select != "band":
            return self.ability[rows]
        return (self.if_wrong[rows] + self.if_right[rows]) / 2

    def band(self, rows: Ints) -> Floats:
        return self.if_right[rows] - self.if_wrong[rows]


class Halkitis(Estimator):
    """Halkitis (1993): one Newton step an answer, steadied for 15 answers by two dummy ones."""

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        before = self.ability[rows]
        slope, information = self.sheet.patterns(rows).gradient(before)
        right, wrong = logistic(before - self.sheet.start[rows])
        dummies = self.sheet.length[rows] < 15
        slope += dummies * (wrong - right)
        information += dummies * 2 * right * wrong
        self.se[rows] = se = standard_error(information)
        self.ability[rows] = before + np.clip(slope * se**2, -2, 2)


class Warm(Estimator):
    def report(self, rows: Ints) -> Estimate:
        return estimates.weighted_likelihood(self.sheet.patterns(rows))


class Mode(Estimator):
    def report(self, rows: Ints) -> Estimate:
        sd = span_to_logits(self.sheet.design.prior_sd)
        return estimates.posterior_mode(self.sheet.patterns(rows), self.sheet.start[rows], sd)


class Mean(Estimator):
    """EAP (Bock and Mislevy, 1982). The sheet keeps the posterior up to date."""

    sequential = True

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        some, posterior = slice_if_all(rows, len(self.ability)), self.sheet.posterior
        self.ability[some], self.se[some] = posterior.mean[some], posterior.sd[some]

    def report(self, rows: Ints) -> Estimate:
        ability = np.where(self.sheet.length[rows] > 0, self.ability[rows], np.nan)
        return Estimate(ability, self.se[rows], np.zeros(len(rows), dtype=np.intp))


class Owen(Mean):
    """Owen (1975): a normal posterior, under the normal ogive nearest each question's curve."""

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        items, mean = self.sheet.pool.items.take(questions), self.ability[rows]
        sd = np.nan_to_num(self.se[rows], nan=span_to_logits(self.sheet.design.prior_sd))
        slope = np.broadcast_to(items.slope / OGIVE, mean.shape)
        mean, variance = owen_update(
            mean, sd**2, slope, items.b, items.guessing_chance(mean), scores
        )
        self.ability[rows], self.se[rows] = mean, np.sqrt(variance)


class Wright(Estimator):
    """Wright (1988): after question L, aim 2/L above or below it."""

    def begin(self, luck: Floats) -> None:
        self._aim = self.ability.copy()

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        super().update(rows, questions, scores)
        # Uneven steps settle where the chance of success is the rate asked for.
        rate = (self.sheet.design.success_rate or 50) / 100
        suited = self.sheet.pool.items.b[questions] + math.log(rate / (1 - rate))
        self._aim[rows] = suited + 4 * (scores - rate) / self.sheet.length[rows]

    def report(self, rows: Ints) -> Estimate:
        return estimates.wright(self.sheet.patterns(rows))

    def aim(self, rows: Ints) -> Floats:
        return self._aim[rows]


class Search(Estimator):
    """Xiao (1993): golden-section, dichotomous and Z-score searches of the bank's range."""

    def update(self, rows: Ints, questions: Ints, scores: Ints) -> None:
        design, patterns = self.sheet.design, self.sheet.patterns(rows)
        low, high = self.sheet.pool.span
        if design.estimate == "zss":
            found = searches.z_score_search(
                patterns, self.ability[rows], low, high, design.search_z
            )
        else:
            kept = searches.GOLDEN if design.estimate == "gsss" else searches.HALF
            found = searches.section_search(patterns, low, high, kept, design.search_z)
        self.ability[rows], self.side[rows] = found
        self.se[rows] = standard_error(patterns.gradient(found[0])[1])


ESTIMATORS: dict[str, type[Estimator]] = {
    "ucat": Ucat,
    "halkitis": Halkitis,
    "mle": Estimator,
    "wle": Warm,
    "map": Mode,
    "eap": Mean,
    "owen": Owen,
    "wright": Wright,
    "gsss": Search,
    "dss": Search,
    "zss": Search,
}
