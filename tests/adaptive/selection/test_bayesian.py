import numpy as np
import pytest
from scipy.special import expit

from tests.adaptive.banks import arrays_of, design, sat
from tests.adaptive.selection.steps import after


@pytest.mark.parametrize("select", ["mpwi", "mei", "mepv", "mepwi"])
@pytest.mark.parametrize("seed", range(6))
def test_bayesian_criteria_agree_with_direct_integration(select, seed):
    random = np.random.default_rng(seed)
    a, b, c = (random.uniform(*ends, 40) for ends in ((0.6, 2.2), (-3, 3), (0, 0.25)))
    answers, mean = list(enumerate(random.integers(2, size=seed))), random.normal()

    def right(theta, j):
        return c[j] + (1 - c[j]) / (1 + np.exp(-a[j] * (theta - b[j])))

    def information(theta, questions):
        derivative = [(right(theta + 1e-5, j) - right(theta - 1e-5, j)) / 2e-5 for j in questions]
        spread = [right(theta, j) * (1 - right(theta, j)) + 1e-300 for j in questions]
        return (np.square(derivative) / spread).sum(axis=0)

    grid = np.linspace(-9, 9, 1801)
    posterior = np.exp(-0.5 * ((grid - mean) / 1.2) ** 2)
    for j, score in answers:
        posterior *= right(grid, j) if score else 1 - right(grid, j)
    posterior /= posterior.sum()

    def merit(j):
        test, total = [*range(seed), j], 0
        for joint in (posterior * right(grid, j), posterior * (1 - right(grid, j))):
            then = joint / joint.sum()
            total += joint.sum() * {
                "mpwi": lambda then: posterior @ information(grid, [j]),
                "mei": lambda then: information(then @ grid, test),
                "mepv": lambda then: -(then @ (grid - then @ grid) ** 2),
                "mepwi": lambda then: then @ information(grid, test),
            }[select](then)
        return total

    rules = design(select=select, estimate="eap", prior_sd=12, length=10)
    engine = after(arrays_of(b, a=a.tolist(), c=c.tolist()), rules, answers, start=mean)
    assert engine.ability[0] == pytest.approx(posterior @ grid, abs=1e-5)
    assert engine.question[0] == max(range(seed, 40), key=merit)


@pytest.mark.parametrize("floor", [0, 0.5])
@pytest.mark.parametrize("select", ["mfi", "mpwi", "mei", "mepv"])
def test_choices_and_measures_are_right_at_every_slope_that_a_bank_accepts(select, floor):
    random, grid = np.random.default_rng(1), np.arange(-7, 7, 0.01)
    a = np.exp(random.uniform(np.log(0.01), np.log(20), 60))
    b, c = random.normal(0, 1.5, 60), random.uniform(0, floor, 60)

    def chances(theta):
        """Of a wrong and a right answer to each question, on the last axis."""
        return (1 - c) * expit(a * (b - theta)), c + (1 - c) * expit(a * (theta - b))

    def information(theta):
        wrong, right = chances(theta)
        return (a * expit(a * (theta - b))) ** 2 * wrong / right

    likelihoods, on_grid = np.array(chances(grid[:, None])), information(grid[:, None])

    def merits(posterior, asked):
        chance = posterior @ likelihoods
        mean, then = posterior @ grid, (posterior * grid) @ likelihoods / chance
        if select == "mepv":
            return (chance * (then - mean) ** 2).sum(axis=0)
        if select == "mei":
            answered = information(then[..., None])[..., asked].sum(axis=-1)
            return (chance * (answered + information(then))).sum(axis=0)
        return information(mean) if select == "mfi" else posterior @ on_grid

    rules = design(select=select, estimate="eap", length=12)
    engine, _ = sat(arrays_of(b, a=a.tolist(), c=c.tolist()), rules, 300)
    questions, _, scores = engine.answers()
    for student in range(12):
        posterior = np.exp(-(grid**2) / 2)
        for step, question in enumerate(questions[student]):
            asked = questions[student, :step]
            merit = merits(posterior / posterior.sum(), asked)
            assert merit[question] > 0.997 * np.delete(merit, asked).max()
            posterior *= likelihoods[scores[student, step], :, question]
        mean = posterior @ grid / posterior.sum()
        assert engine.ability[student] == pytest.approx(mean, abs=1e-5)
