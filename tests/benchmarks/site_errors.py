"""Where the error in the differences between three sites comes from.

    python -m tests.benchmarks.site_errors [STUDENTS_A_SITE] [RUNS]

Each row takes one source of error away from the classroom world's sites.
"""

import sys
from dataclasses import replace

import numpy as np

from tests.adaptive.world_study import bank_of
from tests.benchmarks.tables import head, row
from tests.recalibrated_world import engine_after
from tests.sites_world import MEANS
from tests.world import World, abilities
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.dealing import deal
from ucat.measurement.calibration.banks import start_of
from ucat.measurement.calibration.calibrate import calibrate
from ucat.measurement.calibration.methods import Model
from ucat.measurement.calibration.responses import Responses

SIZE = 90
GRID = np.arange(50.0, 151, 2)


def answers_at_sites(world, students, rng, split):
    """Everyone's answers, and each site's true mean."""
    bank, columns, means = bank_of(world), [], []
    dealt = deal(BankArrays.of(bank), len(MEANS)) | (not split)
    for site, mean in enumerate(MEANS):
        truth, own = abilities(students, rng, mean), np.flatnonzero(dealt[:, site])
        part = replace(bank, questions=tuple(bank.questions[index] for index in own))
        places, _, scores = engine_after(part, world.scores(truth, rng)[:, own], rng).answers()
        student, _ = given = np.nonzero(places >= 0)
        columns.append([student + site * students, own[places[given]], scores[given]])
        means.append(truth.mean())
    student, question, score = np.hstack(columns)
    sites = np.arange(len(MEANS) * students) // students
    return Responses(student=student, question=question, score=score, population=sites), means


def by_true_curves(world, given):
    """Each site's mean by EM, for one who knows every question's curve and the students' SD."""
    right = world.chances(GRID).T[given.question]
    logs = np.zeros((len(given.population), len(GRID)))
    np.add.at(logs, given.student, np.log(np.where(given.score[:, None], right, 1 - right)))
    means = np.full(len(MEANS), 100.0)
    for _ in range(30):
        weights = np.exp(logs - (GRID - means[given.population, None]) ** 2 / (2 * 10**2))
        means = (weights @ GRID / weights.sum(axis=1)).reshape(len(MEANS), -1).mean(axis=1)
    return means


def errors(seed, students, *, split=True, slope_sd=0.3, typed_truly=False, model=Model.GUESSING):
    world = World.drawn(seed, size=SIZE, slope_sd=slope_sd)
    if typed_truly:
        world = replace(world, typed=world.even.round())
    given, true = answers_at_sites(world, students, np.random.default_rng([seed, students]), split)
    if model is None:
        return by_true_curves(world, given) - true
    fit = calibrate(start_of(bank_of(world), model), given, model=model)
    return 100 + 10 * fit.population_means - true


def main(students=300, runs=100):
    head("", "Bias of a 10-unit difference", "Its RMSE", "All three within 1.5")
    for title, options in {
        "As ucat splits and fits": {},
        "Every site has the whole bank": {"split": False},
        "Slopes and floors are fitted too": {"model": Model.THREE_PL},
        "Every true slope is 1": {"slope_sd": 0},
        "Every true difficulty is typed": {"typed_truly": True},
        "Every true curve is known": {"model": None},
    }.items():
        found = np.array([errors(seed, students, **options) for seed in range(runs)])
        steps, within = np.diff(found), np.ptp(found, axis=1) <= 1.5
        row(
            title, f"{steps.mean():+.1f}", f"{np.mean(steps**2) ** 0.5:.2f}", f"{within.mean():.0%}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
