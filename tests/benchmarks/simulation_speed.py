"""Students a second against PyPI's mirt, and the memory that large simulations take.

One thread, 500 questions, 30 each. Each side's best of several alternating rounds, in processor
time. mirt's side is always its Rust loop, with `mfi` and `eap` on the 2PL bank. Name some rows,
or `memory`, to run only those.
"""

import os

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

import subprocess  # noqa: E402
import sys  # noqa: E402
import tempfile  # noqa: E402
import time  # noqa: E402
from dataclasses import replace  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402

from tests.adaptive.banks import arrays_of, design, questions_of  # noqa: E402
from ucat.adaptive.bank_arrays import BankArrays  # noqa: E402
from ucat.adaptive.simulation import Students, simulate  # noqa: E402
from ucat.records import Bank  # noqa: E402

_random = np.random.default_rng(1)
DIFFICULTIES = _random.normal(size=500)
SLOPES = _random.lognormal(0, 0.3, 500)
FLOORS = _random.uniform(0.1, 0.25, 500)
RASCH = arrays_of(DIFFICULTIES)
TWO_PL = arrays_of(DIFFICULTIES, a=SLOPES.tolist())
THREE_PL = arrays_of(DIFFICULTIES, a=SLOPES.tolist(), c=FLOORS.tolist())
TYPED = BankArrays.of(Bank(tuple(questions_of(DIFFICULTIES))))  # unsure, and open to guessing


def rules(select, estimate="eap", **options):
    return design(select=select, estimate=estimate, length=30, **options)


# Each row's bank, design and number of students.
ROWS = {
    "rasch": (RASCH, rules("mfi"), 100_000),
    "2pl": (TWO_PL, rules("mfi"), 50_000),
    "3pl": (THREE_PL, rules("mfi"), 50_000),
    "default": (TYPED, design("ucat", length=30), 30_000),
    "randomesque": (RASCH, rules("randomesque"), 30_000),
    "mepv": (TWO_PL, rules("mepv"), 8000),
    "mle": (THREE_PL, rules("mfi", "mle"), 8000),
    "progressive": (TWO_PL, rules("progressive"), 8000),
    "golden-section": (THREE_PL, design("golden-section", length=30), 8000),
    "dichotomous-search": (THREE_PL, design("dichotomous-search", length=30), 8000),
    "z-score": (THREE_PL, design("z-score", length=30), 8000),
    "exposure": (TWO_PL, rules("mfi", max_exposure=0.2), 30_000),
}
THEIR_STUDENTS = Students.normal(2000, 1)
ROUNDS = 3
PEAK = """import resource, sys
from ucat.cli.main import main
try:
    main(sys.argv[1:])
finally:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(peak / 2 ** (20 if sys.platform == "darwin" else 10), file=sys.stderr)
"""


def theirs(students):
    from mirt.cat import CATEngine
    from mirt.models import TwoParameterLogistic

    model = TwoParameterLogistic(n_items=len(DIFFICULTIES))
    model.set_parameters(difficulty=DIFFICULTIES, discrimination=SLOPES)
    model._is_fitted = True
    engine = CATEngine(model, se_threshold=1e-6, max_items=30, seed=1)
    assert engine._can_use_rust_simulation()
    return np.array([result.theta for result in engine.run_batch_simulation(students.ability)])


def compare(row):
    arrays, chosen, count = ROWS[row]

    def ours(students):
        # A copy has none of the bank's tables, so building them is timed too.
        return simulate(replace(arrays), chosen, students).result.ability

    sides = {ours: Students.normal(count, 1), theirs: THEIR_STUDENTS}
    rate, error = dict.fromkeys(sides, 0.0), {}
    for _ in range(ROUNDS):
        for run, students in sides.items():
            start = time.process_time()
            ability = run(students)
            rate[run] = max(rate[run], len(students) / (time.process_time() - start))
            error[run] = np.sqrt(np.mean((ability - students.ability) ** 2))
    print(
        f"{row}: {rate[ours] / rate[theirs]:.1f} times mirt"
        f" ({rate[ours]:,.0f} against {rate[theirs]:,.0f} students a second);"
        f" RMSE {error[ours]:.3f} against {error[theirs]:.3f} logits",
        flush=True,
    )


def memory(students, questions):
    random = np.random.default_rng(1)
    rows = zip(random.lognormal(0, 0.3, questions), random.normal(size=questions), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "items.csv")
        table.write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in rows), encoding="utf-8")
        options = f"--students {students} --select mfi --estimate eap --length 30 --json"
        command = [sys.executable, "-c", PEAK, "simulate", str(table), *options.split()]
        peak = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    print(f"{students:,} students, {questions:,} questions: {float(peak):.0f} MB at the peak")


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["memory", *ROWS]
    if "memory" in wanted:  # first, since a child process starts with its parent's peak
        memory(students=1_000_000, questions=500)
        memory(students=1000, questions=100_000)
    for name in ROWS:
        if name in wanted:
            compare(name)
