import numpy as np
import pytest

from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Items


@pytest.mark.parametrize("own", [8, 60], ids=["dense", "sparse"])
def test_two_populations_keep_their_distance_and_their_own_questions_their_level(own):
    """Each student is asked the 4 common questions, and 8 of their population's own."""
    rng, population = np.random.default_rng(0), np.arange(4000) % 2
    abilities, truth = rng.normal(2.0 * population - 1, 1), rng.normal(0, 0.7, 4 + 2 * own)
    chosen = 4 + own * population[:, None] + rng.random((4000, own)).argsort(axis=1)[:, :8]
    question = np.hstack([np.tile(np.arange(4), (4000, 1)), chosen]).ravel()
    student = np.repeat(np.arange(4000), 12)
    score = rng.random(len(student)) < 1 / (1 + np.exp(truth[question] - abilities[student]))
    given = {"student": student, "question": question, "score": score.astype(np.intp)}

    def fitted(**more):
        fit = calibrate(Items(np.zeros(len(truth))), Responses(**given, **more), prior=False)
        errors = fit.items.b - truth
        return fit, errors[4 + own :].mean() - errors[4 : 4 + own].mean()

    fit, tilt = fitted(population=population)
    assert fit.converged
    assert np.diff(fit.population_means)[0] == pytest.approx(2, abs=0.12)
    assert fit.ability_sd == pytest.approx(1, abs=0.06)
    assert abs(tilt) < 0.12
    assert fitted()[1] < -0.5
