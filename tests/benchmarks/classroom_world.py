"""The marks' accuracy: `python -m tests.benchmarks.classroom_world [PART ...]`."""

import sys
import time

import numpy as np

from tests.adaptive import world_study as study
from tests.benchmarks.tables import head, row
from tests.world import WORLDS, World
from ucat import api
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.simulation import Students, simulate
from ucat.measurement.reliability import reliability

BANKS, STUDENTS = 30, 300


def marks():
    def accuracy(kind, name, **population):
        found = study.accuracy(kind, api.load_design(name), BANKS, STUDENTS, **population)
        return "{:.0f}, {:.1f}, {:.0%}".format(*found), f"{found[3]:+.1f}"

    head("World", "`original`", "`ucat`", "`ucat`, class N(110, 12)", "Percent too high by")
    for title, kind in WORLDS.items():
        figures, percent = accuracy(kind, "ucat")
        strong, _ = accuracy(kind, "ucat", mean=110, sd=12)
        row(title, accuracy(kind, "original")[0], figures, strong, percent)
    head("World", "Sure but wrong, at 90", "At 100", "Guessers who pass at 90", "If the share is 0")
    for title, kind in (WORLDS | {"True or false, all 100": {"options": 2, "flat": True}}).items():
        wrong = [study.wrong_sure_decisions(kind, cut, BANKS, STUDENTS) for cut in (90, 100)]
        passing = [study.guessers_passing(kind, BANKS, STUDENTS, share) for share in (1.0, 0.0)]
        row(title, *(f"{share:.1%}" for share in wrong + passing))


def reliabilities():
    head("World", "Students' SD 6", "10", "15", "`original`, at 10")
    for title, kind in WORLDS.items():
        cells = []
        for name, sd in (("ucat", 6), ("ucat", 10), ("ucat", 15), ("original", 10)):
            design, pairs = api.load_design(name), []
            prior_sd = design.prior_sd / 10 if design.uses_prior else np.inf
            for seed, world, truth, scores in study.classes(kind, BANKS, STUDENTS, sd=sd):
                found = study.marks_in(world, design, scores, seed)
                reported = reliability(found.ability, found.se, prior_sd).value
                pairs.append([reported, np.corrcoef(found.ability, truth)[0, 1] ** 2])
            cells.append("{:.2f}, {:.2f}".format(*np.mean(pairs, axis=0)))
        row(title, *cells)


def speed():
    head("Questions", "Design", "Students a second")
    for size in (60, 1000):
        arrays = BankArrays.of(study.bank_of(World.drawn(1, size=size)))
        for name in ("original", "ucat"):
            start = time.process_time()
            simulate(arrays, api.load_design(name), Students.normal(20_000, 1))
            row(size, name, f"{20_000 / (time.process_time() - start):,.0f}")


if __name__ == "__main__":
    parts = {"marks": marks, "reliability": reliabilities, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
