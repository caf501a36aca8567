"""The fitter on real answers: the percent that it leads to, and the 2PL beside PyPI's mirt.

For the percent, half of the students calibrate a bank typed 100 throughout, and the others'
answers are replayed through the default design. The speed needs the `bench` extra.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import time
from pathlib import Path

import numpy as np

from tests.recalibrated_world import replayed_percents
from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Items

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"


def scores_of(name):
    return np.genfromtxt(REFERENCE / f"{name}.csv", delimiter=",", skip_header=1)[:, 1:]


def against_mirt():
    import mirt

    matrix = scores_of("medical_responses").astype(int)
    wanted = np.genfromtxt(REFERENCE / "medical_2pl_items.csv", delimiter=",", names=True)

    def ours():
        given = Responses.from_matrix(matrix)
        items = calibrate(Items(np.zeros(100)), given, model="2pl", prior=False).items
        return items.a, items.b

    def theirs():
        fit = mirt.fit_mirt(
            matrix, model="2PL", accelerate="squarem", compute_standard_errors=False
        )
        return fit.model.parameters["discrimination"], fit.model.parameters["difficulty"]

    times = {ours: [], theirs: []}
    for _ in range(8):
        for job, taken in times.items():
            start = time.process_time()
            job()
            taken.append(time.process_time() - start)
    for job, taken in times.items():
        off = np.abs(np.array(job()) - [wanted["a_2pl"], wanted["b_2pl"]]).max()
        print(f"2PL, {job.__name__}: {min(taken):.3f} s, and at most {off:.4f} from R's mirt")
    print(f"{min(times[theirs]) / min(times[ours]):.1f} times as fast as PyPI's mirt; want 2")


if __name__ == "__main__":
    for name, options in (("medical_responses", 4), ("iqitems_scored", 6)):
        bank, percent, real = replayed_percents(scores_of(name), options)
        print(
            f"{name}: guessing {bank.guessing:.0%}; the percent is {(percent - real).mean():+.1f} "
            f"points from the real total on average, with SD {(percent - real).std():.1f}"
        )
    against_mirt()
