"""Recalibration's processor time and memory: against PyPI's mirt, and at ten times the size.

Needs the `bench` extra. `--wide` adds 10,000 questions, which writes a history of 1.5 GB.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import multiprocessing
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from tests.benchmarks.costs import UCAT, compile_ucat, cost
from tests.benchmarks.synthetic import synthetic
from ucat.classroom.course.course import Course
from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.models import Items


def best(job, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def our_fit(data, runs=5):
    start, responses = Items.from_questions(data.bank.questions), data.responses
    return best(lambda: calibrate(start, responses), runs)


def their_fit(data):
    """Its time when warm and on a process's first call, its difficulties, and their questions."""
    matrix = np.full((len(data.asked), len(data.difficulty)), -1)
    np.put_along_axis(matrix, data.asked, data.right, axis=1)
    mixed = (matrix == 0).any(axis=0) & (matrix == 1).any(axis=0)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return (*fresh.submit(_fit_mirt, np.ascontiguousarray(matrix[:, mixed])).result(), mixed)


def _fit_mirt(matrix):
    import mirt

    options = {"model": "1PL", "accelerate": "squarem", "compute_standard_errors": False}
    first, _ = best(lambda: mirt.fit_mirt(matrix, **options), 1)
    warm, fit = best(lambda: mirt.fit_mirt(matrix, **options), 2)
    return warm, first, fit.model.parameters["difficulty"]


def command(data, runs, *options, cached=False):
    """Seconds and peak megabytes of `ucat recalibrate`, each run on fresh files."""
    found = []
    with tempfile.TemporaryDirectory() as name:
        fresh, used = Path(name) / "fresh", Path(name) / "used"
        bank, _ = data.write(fresh)
        if cached:
            Course(bank).read_history()  # as any report does
        for _ in range(runs):
            shutil.copytree(fresh, used)
            found.append(cost([*UCAT, "recalibrate", used / bank.name, "--json", *options]))
            shutil.rmtree(used)
    return min(found)


def against_mirt(data):
    theirs, first, difficulty, mixed = their_fit(data)
    ours, fit = our_fit(data)
    errors = [(b - data.difficulty[mixed]).std() for b in (fit.items.b[mixed], difficulty)]
    print(f"  fit: {theirs / ours:.1f} times mirt's speed ({ours:.2f} s, {theirs:.2f} s); want 8")
    print(f"  error: {errors[0]:.3f} logits, mirt's {errors[1]:.3f}; want no larger")
    for label, options, target in (("saving", [], 1), ("preview", ["--dry-run"], 0.5)):
        cold, warm = (command(data, 2, *options, cached=cached)[0] for cached in (False, True))
        print(
            f"  {label}: {warm / theirs:.2f} of mirt's repeated fit ({warm:.2f} s), and with no "
            f"cache {cold / theirs:.2f} ({cold:.2f} s); want {target}"
        )
    print(f"  mirt's first fit in a process takes {first:.2f} s")


def tenfold(questions):
    small, large = synthetic(10_000, questions), synthetic(100_000, questions)
    fit = our_fit(large, 2)[0] / our_fit(small)[0]
    (quick, _), (slow, peak) = command(small, 3), command(large, 1)
    print(
        f"ten times the sittings, {questions:,} questions: the fit takes {fit:.1f} times as long, "
        f"the command {slow / quick:.1f} times ({slow:.1f} s, {peak:.0f} MB); want 12, and 1,000 MB"
    )


if __name__ == "__main__":
    compile_ucat()
    for seed in (1, 2, 3):
        print(f"Sample {seed}")
        against_mirt(synthetic(10_000, 500, seed=seed))
    tenfold(500)
    if "--wide" in sys.argv:
        tenfold(10_000)
