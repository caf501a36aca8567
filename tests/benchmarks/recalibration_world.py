"""The default design in the classroom world, after a recalibration on 150 or 1,500 students.

Coverage is the share of true abilities within one error of the measure: of the students who were
recalibrated on, and of new ones. Blind guessers sit with a pass mark of 90, and unchanged students
sit once before the recalibration and once after it.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.recalibrated_world import course_in, engine_after, errors_of, recalibrate, sittings_of
from tests.world import WORLDS, World, abilities
from ucat.classroom.course.settings.settings import Settings

NEW_STUDENTS = 500
HEADINGS = ("Share", "Revised", "New", "RMSE", "Bias", "Length", "Guessers pass", "Clear growth")


def trial(folder, kind, students, seed):
    rng, world = np.random.default_rng([seed, students]), World.drawn(seed, **kind)
    course, truth = course_in(folder, world), abilities(students, rng)
    course.add_sittings(sittings_of(course.bank, world.scores(truth, rng), rng))
    found = recalibrate(course)
    who = [int(change.sitting.name[1:]) for change in found.sittings]
    revised, revised_se = np.array([(c.after.ability, c.after.se) for c in found.sittings]).T

    new = abilities(NEW_STUDENTS, rng)
    marks = engine_after(course.bank, world.scores(new, rng), rng).result()
    error, se = errors_of(marks, new)
    passing = Settings().override(cuts=[90]).design
    blind = engine_after(course.bank, world.blind_scores(NEW_STUDENTS, rng), rng, passing).result()
    again = engine_after(course.bank, world.scores(truth[who], rng), rng).result()
    growth, again_se = errors_of(again, revised)
    return (
        course.bank.guessing,
        np.mean(np.abs(revised - truth[who]) <= revised_se),
        np.mean(np.abs(error) <= se),
        np.sqrt(np.mean(error**2)),
        error.mean(),
        marks.length.mean(),
        np.mean(blind.decision == 1),
        np.mean(np.abs(growth) > 2 * np.hypot(revised_se, again_se)),
    )


def study(kind, students, runs):
    with tempfile.TemporaryDirectory() as name:
        rows = [trial(Path(name) / str(seed), kind, students, seed) for seed in range(runs)]
    return dict(zip(HEADINGS, np.mean(rows, axis=0), strict=True))


if __name__ == "__main__":
    print("| World | Students | " + " | ".join(HEADINGS) + " |")
    for students, runs in ((150, 8), (1500, 3)):
        if sys.argv[1:] and str(students) not in sys.argv[1:]:
            continue
        for name, kind in WORLDS.items():
            figures = study(kind, students, runs).values()
            line = "{:.0%} | {:.0%} | {:.0%} | {:.1f} | {:+.1f} | {:.0f} | {:.1%} | {:.1%}"
            print(f"| {name} | {students:,} | {line.format(*figures)} |", flush=True)
