"""Students a second against PyPI's mirt, and the memory that a million students take.

One thread, 500 Rasch questions, 30 each, EAP. Each side's best of several alternating rounds.
"""

import os

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

import subprocess  # noqa: E402
import sys  # noqa: E402
import tempfile  # noqa: E402
import time  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402

from tests.adaptive.banks import arrays_of, design  # noqa: E402
from ucat.adaptive.simulation import Students, simulate  # noqa: E402

DIFFICULTIES = np.random.default_rng(1).normal(size=500)
ROUNDS = 5
PEAK = """import resource, sys
from ucat.cli.main import main
try:
    main(sys.argv[1:])
finally:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(peak / 2 ** (20 if sys.platform == "darwin" else 10), file=sys.stderr)
"""


def ours(select, students):
    rules = design(select=select, estimate="eap", length=30)
    return simulate(arrays_of(DIFFICULTIES), rules, students).result.ability


def theirs(select, students):
    from mirt.cat import CATEngine
    from mirt.models import OneParameterLogistic

    model = OneParameterLogistic(n_items=len(DIFFICULTIES))
    model.set_parameters(difficulty=DIFFICULTIES)
    model._is_fitted = True
    control = None if select == "mfi" else select  # mirt counts it as exposure control
    engine = CATEngine(model, se_threshold=1e-6, max_items=30, exposure_control=control, seed=1)
    assert engine._can_use_rust_simulation() == (select == "mfi")
    return np.array([result.theta for result in engine.run_batch_simulation(students.ability)])


def compare(select, our_count, their_count):
    sides = {ours: Students.normal(our_count, 1), theirs: Students.normal(their_count, 1)}
    rate, error = dict.fromkeys(sides, 0.0), {}
    for _ in range(ROUNDS):
        for run, students in sides.items():
            start = time.process_time()
            ability = run(select, students)
            rate[run] = max(rate[run], len(students) / (time.process_time() - start))
            error[run] = np.sqrt(np.mean((ability - students.ability) ** 2))
    print(
        f"{select}: {rate[ours] / rate[theirs]:,.0f} times mirt"
        f" ({rate[ours]:,.0f} against {rate[theirs]:,.0f} students a second);"
        f" RMSE {error[ours]:.3f} against {error[theirs]:.3f} logits"
    )


def million():
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "items.csv")
        table.write_text("b\n" + "\n".join(map(str, DIFFICULTIES)), encoding="utf-8")
        options = "--students 1000000 --select mfi --estimate eap --length 30 --json"
        command = [sys.executable, "-c", PEAK, "simulate", str(table), *options.split()]
        peak = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    print(f"a million students: {float(peak):.0f} MB at the peak")


if __name__ == "__main__":
    million()  # first, since a child process starts with its parent's peak
    compare("mfi", 100_000, 3000)
    compare("randomesque", 50_000, 100)
