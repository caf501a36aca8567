"""The marginal likelihood of Rasch and partial-credit answers, with its derivatives.

Abilities are N(0, σ²), and are summed out over evenly spaced nodes z with normal weights A(z):

    ℓ = Σ over students of ln Σ over nodes of A(z)·∏ P(x | θ = σz)

This is the only part of the marginal method that depends on the response model.
"""

import math
from dataclasses import dataclass

import numpy as np

from ucat.measurement.calibration.responses import Responses
from ucat.measurement.calibration.steps import at_least
from ucat.measurement.models import Floats, Items

_LAST_NODE = 5.0  # standard deviations of ability, each way
_MAX_NODES = 401
_BLOCK = 2048  # students at a time, so that the work stays in the processor's cache


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The likelihood at one set of parameters, and what the students' posteriors there expect."""

    log_likelihood: float
    by_threshold: Floats  # questions × thresholds: ∂ℓ/∂(b + step k)
    by_log_sd: float  # ∂ℓ/∂ln σ
    probabilities: Floats  # questions × nodes × scores
    answers_at_node: Floats  # questions × nodes: how many came from students there


class MarginalLikelihood:
    """The total score r is sufficient, so one sparse product serves every student and node:

        ln ∏ P(x | θ) = Σ ln P(0 | θ) over the questions asked + rθ − Σ the thresholds passed

    The last term doesn't depend on θ, and stands outside the sum over nodes.
    """

    def __init__(self, start: Items, responses: Responses) -> None:
        from scipy.sparse import csr_array, hstack  # slow to load

        self.students = responses.students
        self.tally = responses.tally(start)
        self._observed_at_least = at_least(self.tally)
        cells = (responses.student.astype(np.int32), responses.question.astype(np.int32))
        self._asked = csr_array((np.ones(len(responses)), cells))  # students × questions
        # A student's row: the questions asked, then r to multiply θ, then 1 to multiply ln A.
        total_scores = np.bincount(responses.student, responses.score)
        last_columns = csr_array(np.column_stack([total_scores, np.ones(self.students)]))
        rows = csr_array(hstack([self._asked, last_columns], format="csr"))
        self._blocks = [rows[first : first + _BLOCK] for first in range(0, self.students, _BLOCK)]
        self._transposed_blocks = [block.astype(np.float32).T for block in self._blocks]
        # A question's information is at most top²/4. This is that bound for a long sitting.
        self._most_information = (
            float(np.quantile(np.asarray(self._asked @ start.top**2), 0.95)) / 4
        )

    def nodes(self, sd: float) -> Floats:
        """In standard deviations, and at most 1.5 of a long sitting's posterior SDs apart."""
        spacing = min(0.5, 1.5 / math.sqrt(1 + self._most_information * sd**2))
        number = min(2 * math.ceil(_LAST_NODE / spacing) + 1, _MAX_NODES)
        return np.linspace(-_LAST_NODE, _LAST_NODE, number)

    def evaluate(self, items: Items, sd: float, nodes: Floats) -> Evaluation:
        """Each derivative is the posterior mean of the one for known abilities:

        ∂ℓ/∂(threshold k) = the expected number of scores of k or more − the observed number
        ∂ℓ/∂ln σ = Σ over nodes of θ·(the score of the students there − its expectation)
        """
        theta = sd * nodes
        probabilities = items.take(np.s_[:, None]).probabilities(theta)
        log_zero = np.log(np.maximum(probabilities[..., 0], 1e-300))
        log_node_weights = -(nodes**2) / 2 - np.log(np.exp(-(nodes**2) / 2).sum())
        log_marginal, column_sums = self._integrate(np.vstack([log_zero, theta, log_node_weights]))
        answers_at_node, score_at_node = column_sums[:-2], column_sums[-2]

        thresholds = items.b[:, None] if items.steps is None else items.b[:, None] + items.steps
        observed = self._observed_at_least
        thresholds_passed = float((np.where(observed > 0, thresholds, 0) * observed).sum())
        expected = at_least(probabilities) * answers_at_node[..., None]
        return Evaluation(
            log_likelihood=log_marginal - thresholds_passed,
            by_threshold=expected.sum(axis=1) - observed,
            by_log_sd=float((score_at_node - expected.sum(axis=(0, 2))) @ theta),
            probabilities=probabilities,
            answers_at_node=answers_at_node,
        )

    def information(self, evaluation: Evaluation, sd: float) -> Floats:
        """About each difficulty: that for known abilities, less what not knowing them loses.

        With n answers of mean information i, from students with posterior variances v, it is

            n·i − i²·Σv,  where v = 1/(1/σ² + Σ i over the student's questions)
        """
        probabilities = evaluation.probabilities
        scores = np.arange(probabilities.shape[-1])
        score_variance = probabilities @ scores**2 - (probabilities @ scores) ** 2
        for_known_abilities = (evaluation.answers_at_node * score_variance).sum(axis=1)
        answers = self.tally.sum(axis=1)
        per_answer = np.maximum(for_known_abilities, 0) / answers
        posterior_variance = 1 / (self._asked @ per_answer + 1 / sd**2)
        lost = per_answer**2 * (self._asked.T @ posterior_variance)
        information: Floats = answers * per_answer - lost
        return information

    def _integrate(self, log_terms: Floats) -> tuple[float, Floats]:
        """Σ ln Σ exp(row·log_terms), and each column of the rows summed by posterior weight.

        `log_terms` and the sums are both columns × nodes.
        """
        log_marginal, column_sums = 0.0, np.zeros_like(log_terms)
        for block, transposed in zip(self._blocks, self._transposed_blocks, strict=True):
            # Nodes × students, worked on in place: numpy is far quicker along the long axis.
            posterior = (block @ log_terms).T.copy()
            peak = posterior.max(axis=0)
            posterior -= peak
            np.maximum(posterior, -50, out=posterior)  # far smaller numbers are slow
            marginal = np.exp(posterior, out=posterior).sum(axis=0)
            log_marginal += float((np.log(marginal) + peak).sum())
            # The line search needs ℓ in double precision. Single is ample for the gradient.
            weights = posterior.astype(np.float32)
            weights *= (1 / marginal).astype(np.float32)
            column_sums += transposed @ weights.T
        return log_marginal, column_sums
