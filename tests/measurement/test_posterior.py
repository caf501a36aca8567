import math

import numpy as np
import pytest
from scipy import integrate, stats

from ucat.measurement.models import Items
from ucat.measurement.posterior import AbilityGrid, Posterior, grid_spacing, owen_update


@pytest.mark.parametrize(
    ("right", "worked"), [(1, (0.727915, 0.764476)), (0, (-0.042289, 0.564784))]
)
def test_owens_update_agrees_with_direct_integration(right, worked):
    def moment(power):
        def density(theta):
            chance = 0.2 + 0.8 * stats.norm.cdf(1.3 * (theta - 0.9))
            prior = math.exp(-((theta - 0.3) ** 2) / 1.6)
            return theta**power * prior * (chance if right else 1 - chance)

        return integrate.quad(density, -9, 9)[0]

    mean = moment(1) / moment(0)
    got = np.ravel(owen_update(*(np.array([x]) for x in (0.3, 0.8, 1.3, 0.9, 0.2, right))))
    assert got == pytest.approx([mean, moment(2) / moment(0) - mean**2], abs=1e-7)
    assert got == pytest.approx(worked, abs=1e-6)


def test_the_grids_posterior_agrees_with_direct_integration():
    b, scores = np.array([-1.0, 0.4, 1.2]), np.array([1, 0, 1])

    def moment(power):
        def density(theta):
            right = 1 / (1 + np.exp(b - theta))
            return (
                theta**power
                * stats.norm.pdf(theta, 0.5)
                * np.where(scores, right, 1 - right).prod()
            )

        return integrate.quad(density, -9, 9)[0]

    points = np.arange(-7, 8, grid_spacing(Items(b), length=3, prior_sd=1.0))
    posterior = Posterior(AbilityGrid(Items(b), points), mean=np.array([0.5]), sd=1.0)
    for question, score in enumerate(scores):
        posterior.update(np.array([0]), np.array([question]), np.array([score]))
    mean = moment(1) / moment(0)
    sd = math.sqrt(moment(2) / moment(0) - mean**2)
    assert (posterior.mean[0], posterior.sd[0]) == pytest.approx((mean, sd), abs=1e-6)
