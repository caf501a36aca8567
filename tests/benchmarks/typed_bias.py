"""Where the classroom world's low measures come from: mean errors in units, over 16 worlds."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.recalibrated_world import course_in, engine_after, errors_of, recalibrate, sittings_of
from tests.world import World, abilities
from ucat.classroom.recalibration import Hold

RUNS = 16


def trial(folder, seed):
    rng, world = np.random.default_rng([seed, 150]), World.drawn(seed)
    new = abilities(400, rng)

    def bias(bank):
        return errors_of(engine_after(bank, world.scores(new, rng), rng).result(), new)[0].mean()

    exact = course_in(folder / "exact", replace(world, typed=np.rint(world.even))).bank
    typed = course_in(folder, world).bank
    sittings = sittings_of(typed, world.scores(abilities(150, rng), rng), rng)
    asked = [answer.id - 1 for sitting in sittings for answer in sitting.answers]
    figures = {
        "Questions asked, as typed, against 100": world.typed[asked].mean() - 100,
        "The same, against the truth": (world.typed - world.even)[asked].mean(),
        "Students on the true values": bias(exact),
        "Students on the typed values": bias(typed),
    }
    for hold in Hold:
        course = course_in(folder / hold, world)
        course.add_sittings(sittings)
        recalibrate(course, hold=hold)
        figures[f"Students after holding {hold}"] = bias(course.bank)
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        rows = [trial(Path(name) / str(seed), seed) for seed in range(RUNS)]
    for figure in rows[0]:
        print(f"{figure}: {np.mean([row[figure] for row in rows]):+.1f}")
