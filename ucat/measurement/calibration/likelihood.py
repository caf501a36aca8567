"""The marginal likelihood of any answers under any of the models, with its derivatives.

Abilities are N(0, σ²), and are summed out over evenly spaced nodes z with normal weights A(z):

    ℓ = Σ over students of ln Σ over nodes of A(z)·∏ P(x | θ = σz)

Where students come from several populations, each one's weights are centred on its own offset m.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import matmul
from typing import Any

import numpy as np

from ucat.measurement.calibration.responses import Responses
from ucat.measurement.calibration.steps import at_least
from ucat.measurement.models import Floats, Items, logistic

_LAST_NODE = 5.0  # standard deviations of ability, each way
_MAX_NODES = 401
_BLOCK = 2048  # students at a time, so that the work stays in the processor's cache
_DENSE = 0.1  # share of filled cells from which a full matrix multiplies faster than a sparse one
_TINY = 1e-300
_NO_OFFSETS = np.zeros(0)


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The likelihood at one set of parameters, and its derivatives."""

    log_likelihood: float
    by_threshold: Floats  # questions × thresholds: ∂ℓ/∂(b + step k)
    by_log_slope: Floats  # ∂ℓ/∂ln a
    by_guess: Floats  # ∂ℓ/∂d
    by_omega: float  # ∂ℓ/∂ω, for one ω in all questions
    by_log_sd: float  # ∂ℓ/∂ln σ
    by_offset: Floats  # ∂ℓ/∂m, for each population
    answers_at_node: Floats  # questions × nodes: how many came from students there


class MarginalLikelihood:
    """With a row for each student and a column for each score on each question, marked 1 where
    it was given, one matrix product serves every student and node:

        ln (A·∏ P(x | θ)) = row·(a table of ln P by column and node) + ln A

    A question that everyone answered needs no column for 0: its ln P(0) joins ln A, and its other
    columns take ln P(k) − ln P(0). That halves the work on a paper test. A population has a column
    too, which takes the difference between its own ln A and the common one.
    """

    def __init__(self, start: Items, responses: Responses) -> None:
        self.students = responses.students
        self.tally = responses.tally(start)
        self._universal = self.tally.sum(axis=1) == self.students
        self._has_column = self.tally > 0  # questions × scores
        self._has_column[self._universal, 0] = False
        self.population_sizes = np.zeros(0, dtype=np.intp)
        if responses.population is not None:
            self.population_sizes = np.bincount(responses.population[: self.students])
        self._blocks = _indicator_blocks(responses, self._has_column)
        self._transposed_blocks = [block.T for block in self._blocks]
        # A question's information is at most top²/4. This is that bound for a long sitting.
        self._most_information = (
            float(np.quantile(self._by_student(start.top.astype(float) ** 2), 0.95)) / 4
        )

    def nodes(self, sd: float, offsets: Floats = _NO_OFFSETS) -> Floats:
        """In standard deviations, and at most 1.5 of a long sitting's posterior SDs apart."""
        spacing = min(0.5, 1.5 / math.sqrt(1 + self._most_information * sd**2))
        last = _LAST_NODE + float(np.abs(offsets).max(initial=0))
        number = min(2 * math.ceil(last / spacing) + 1, _MAX_NODES)
        return np.linspace(-last, last, number)

    def each_student(self, items: Items, sd: float, offsets: Floats = _NO_OFFSETS) -> Floats:
        """Each student's term of ℓ. A population that `offsets` doesn't reach has 0."""
        offsets = np.append(offsets, np.zeros(len(self.population_sizes)))
        offsets = offsets[: len(self.population_sizes)]
        nodes = self.nodes(sd, offsets)
        table = self._table(items.take(np.s_[:, None]).probabilities(sd * nodes), nodes, offsets)
        return np.concatenate([log_marginal for log_marginal, _ in self._posteriors(table)])

    def evaluate(
        self, items: Items, sd: float, nodes: Floats, offsets: Floats = _NO_OFFSETS
    ) -> Evaluation:
        """Guessing is given as `guess` and `omega`, which can stand for a plain floor too.

        Each derivative is the posterior mean of the one for known abilities. With R the observed
        number of scores of k or more at a node less the expected number, and the models' symbols,

            ∂ℓ/∂(a(θ − b − step k)) = R·L/P,  which is R where nobody guesses
            ∂ℓ/∂(ωθ + d) = R·G/P
        """
        theta, on_nodes = sd * nodes, _with_plain_floors(items).take(np.s_[:, None])
        # The nodes lie side by side in memory, as in `counts`: numpy is slow along a short axis.
        probabilities = on_nodes.probabilities(theta).swapaxes(1, 2).copy().swapaxes(1, 2)
        log_likelihood, sums = self._expected_counts(self._table(probabilities, nodes, offsets))
        counts, students_at_node = self._by_score(sums), sums[-1 - len(offsets) : -1]
        expected_z = np.exp(_log_weights(nodes, offsets)) @ nodes
        answers_at_node = counts.sum(axis=-1)
        by_logit = at_least(counts - probabilities * answers_at_node[..., None])
        by_guess_logit = np.zeros_like(answers_at_node)
        if items.guess is not None:
            right = np.maximum(probabilities[..., 1], _TINY)
            guessing = on_nodes.guessing_chance(theta)
            known = on_nodes.without_guessing().expected(theta)
            by_guess_logit = by_logit[..., 0] * (guessing / right)
            by_logit[..., 0] *= np.where(guessing > 0, known / right, 1)

        slope = np.broadcast_to(items.slope, len(items))
        by_threshold = -slope[:, None] * by_logit.sum(axis=1)
        thresholds = items.b[:, None] if items.steps is None else items.b[:, None] + items.steps
        thresholds = np.where(np.isfinite(thresholds), thresholds, 0)
        by_log_theta = slope * (by_logit.sum(axis=-1) @ theta)
        by_omega = by_guess_logit @ theta
        through_guessing = 0.0 if items.omega is None else items.omega @ by_omega
        return Evaluation(
            log_likelihood=log_likelihood,
            by_threshold=by_threshold,
            by_log_slope=by_log_theta + (by_threshold * thresholds).sum(axis=1),
            by_guess=by_guess_logit.sum(axis=1),
            by_omega=float(by_omega.sum()),
            by_log_sd=float(by_log_theta.sum() + through_guessing),
            by_offset=students_at_node @ nodes - self.population_sizes * expected_z,
            answers_at_node=answers_at_node,
        )

    def information(self, for_known_abilities: Floats, sd: float) -> Floats:
        """About each difficulty: that for known abilities, less what not knowing them loses.

        With n answers of mean information i, from students with posterior variances v, it is

            n·i − i²·Σv,  where v = 1/(1/σ² + Σ i over the student's questions)
        """
        answers = self.tally.sum(axis=1)
        per_answer = np.maximum(for_known_abilities, 0) / np.maximum(answers, 1)
        posterior_variance = 1 / (self._by_student(per_answer) + 1 / sd**2)
        information: Floats = answers * per_answer - per_answer**2 * self._by_question(
            posterior_variance
        )
        return information

    def _by_student(self, of_question: Floats) -> Floats:
        """Summed over the questions that each student was asked."""
        own = np.where(self._universal, 0, of_question)[np.nonzero(self._has_column)[0]]
        of_populations = np.zeros(len(self.population_sizes))
        by_column = np.concatenate([own, of_populations, [of_question[self._universal].sum()]])
        single = by_column.astype(np.float32)
        return np.concatenate([block @ single for block in self._blocks], dtype=float)

    def _by_question(self, of_student: Floats) -> Floats:
        """Summed over the students who were asked each question."""
        parts = np.split(of_student.astype(np.float32), range(_BLOCK, self.students, _BLOCK))
        by_column = sum(map(matmul, self._transposed_blocks, parts))
        sums: Floats = self._by_score(np.asarray(by_column)[:, None]).sum(axis=(1, 2))
        return sums

    def _table(self, probabilities: Floats, nodes: Floats, offsets: Floats) -> Floats:
        """Columns × nodes, from questions × nodes × scores."""
        logs = np.log(np.maximum(probabilities, _TINY)).transpose(0, 2, 1)
        log_zero = logs[self._universal, 0]
        logs[self._universal] -= log_zero[:, None]
        common = _log_weights(nodes, np.zeros(1))
        of_populations = _log_weights(nodes, offsets) - common
        return np.vstack([logs[self._has_column], of_populations, log_zero.sum(axis=0) + common])

    def _by_score(self, column_sums: Floats) -> Floats:
        """Questions × nodes × scores, from columns × nodes."""
        sums = np.zeros((*self._has_column.shape, column_sums.shape[1]))
        sums[self._has_column] = column_sums[: -1 - len(self.population_sizes)]
        sums[self._universal, 0] = column_sums[-1] - sums[self._universal].sum(axis=1)
        return sums.transpose(0, 2, 1)

    def _expected_counts(self, table: Floats) -> tuple[float, Floats]:
        """ℓ, and each column's sum over the students at each node, by their posteriors."""
        log_likelihood, column_sums = 0.0, np.zeros_like(table)
        blocks = zip(self._posteriors(table), self._transposed_blocks, strict=True)
        for (log_marginal, weights), transposed in blocks:
            log_likelihood += float(log_marginal.sum())
            column_sums += transposed @ weights.T
        return log_likelihood, column_sums

    def _posteriors(self, table: Floats) -> Iterator[tuple[Floats, Any]]:
        """For each block, its students' terms of ℓ, and their weights as nodes × students.

        Single precision is ample for each student, and far quicker.
        """
        single = table.astype(np.float32)
        for block in self._blocks:
            # Nodes × students, worked on in place: numpy is far quicker along the long axis.
            posterior = np.ascontiguousarray((block @ single).T)
            peak = posterior.max(axis=0)
            posterior -= peak
            np.maximum(posterior, -50, out=posterior)  # far smaller numbers are slow
            marginal = np.exp(posterior, out=posterior).sum(axis=0)
            posterior *= 1 / marginal
            yield np.log(marginal, dtype=float) + peak, posterior


def _with_plain_floors(items: Items) -> Items:
    """The same curves. Where guessing doesn't depend on ability, they are quicker to work out."""
    if items.guess is None or items.omega is None or items.omega.any() or items.c is not None:
        return items
    floor = np.where(np.isfinite(items.guess), logistic(items.guess)[0], 0.0)
    return replace(items, c=floor, guess=None, omega=None)


def _log_weights(nodes: Floats, offsets: Floats) -> Floats:
    """ln A, as offsets × nodes."""
    logs = -((nodes - offsets[:, None]) ** 2) / 2
    weights: Floats = logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)
    return weights


def _indicator_blocks(responses: Responses, has_column: Any) -> list[Any]:
    """The students' rows, with a last column of ones, as full or sparse matrices."""
    students, scores = responses.students, int(has_column.sum())
    ones, placed, population = scores, np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp)
    if responses.population is not None:
        placed, population = np.arange(students), scores + responses.population[:students]
        ones = int(population.max()) + 1
    # A score that has no column is sent to the column of ones.
    column_of = np.where(has_column.ravel(), np.cumsum(has_column) - 1, ones)
    column = column_of[responses.question * has_column.shape[1] + responses.score]
    rows: Any
    if len(responses) > _DENSE * students * ones:
        rows = np.zeros((students, ones + 1), dtype=np.float32)
        rows.ravel()[responses.student * (ones + 1) + column] = 1
        rows[placed, population] = rows[:, ones] = 1
    else:
        from scipy.sparse import csr_array  # slow to load

        kept = column < ones
        cells = (
            np.concatenate([responses.student[kept], placed, np.arange(students)], dtype=np.int32),
            np.concatenate([column[kept], population, np.full(students, ones)], dtype=np.int32),
        )
        rows = csr_array((np.ones(len(cells[0]), dtype=np.float32), cells))
    return [rows[first : first + _BLOCK] for first in range(0, students, _BLOCK)]
