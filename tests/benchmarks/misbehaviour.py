"""What cheating and scripts do to a recalibration: `python -m tests.benchmarks.misbehaviour`."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.tables import head, row
from tests.recalibrated_world import course_in, sittings_of
from tests.world import World, abilities
from ucat.classroom import recalibration

RUNS, SIZES = 8, (30, 150)
WAYS = (
    "Are honest",
    "A tenth have the key",
    "Each five copy 80% from one of them",
    "All copy 80% from one",
    "A script: right just below a level",
)


def scores_of(way, world, students, rng):
    truth = abilities(students, rng)
    honest, number = world.scores(truth, rng), np.arange(students)
    copies = rng.random(honest.shape) < 0.8
    return [
        honest,
        np.where(number[:, None] < students // 10, 1, honest),
        np.where(copies, honest[number // 5 * 5], honest),
        np.where(copies, honest[0], honest),
        world.even < truth[:, None],
    ][WAYS.index(way)]


def outcome(way, students):
    """The new difficulties' centred RMSE, and how often the teacher is stopped or told."""
    errors, told = [], 0
    for seed in range(RUNS):
        world, rng = World.drawn(seed), np.random.default_rng(seed)
        with tempfile.TemporaryDirectory() as folder:
            course = course_in(Path(folder), world)
            scores = scores_of(way, world, students, rng)
            course.add_sittings(sittings_of(course.bank, scores, rng))
            found = recalibration.preview(course)
        if found.converged:
            errors.append(np.std([question.difficulty for question in found.new] - world.even))
            told += any("students copy" in note for note in found.notes)
    parts = [f"{np.mean(errors):.1f}"] if errors else []
    counts = {"told": told, "refused": RUNS - len(errors)}
    return ", ".join(parts + [f"{what} in {runs}" for what, runs in counts.items() if runs])


if __name__ == "__main__":
    head("The students", *(f"{size} students" for size in SIZES))
    for way in WAYS:
        row(way, *(outcome(way, size) for size in SIZES))
