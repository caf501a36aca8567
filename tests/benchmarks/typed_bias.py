"""What roughly typed difficulties do to the measures: mean errors in units."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.benchmarks.tables import head, row
from tests.recalibrated_world import course_in, engine_after, errors_of, recalibrate, sittings_of
from tests.world import World, abilities
from ucat import api
from ucat.classroom.recalibration import Hold

RUNS = 30


def worlds(seed):
    """Nothing in the three banks' files tells which is which."""
    world, rng = World.drawn(seed), np.random.default_rng([seed, 5])
    typed = np.rint(rng.normal(100, np.sqrt(12**2 - 6**2), len(world.even)))
    scattered = typed + rng.normal(0, 6, len(typed))
    return {
        "Typed values scatter about the truth": world,
        "Typed values are exact": replace(world, typed=np.rint(world.even)),
        "The truth scatters about the typed values": replace(world, typed=typed, even=scattered),
    }


def biases(folder, world, seed):
    rng = np.random.default_rng([seed, 150])
    new = abilities(400, rng)
    scores = world.scores(new, rng)

    def bias(bank, design=None):
        return errors_of(engine_after(bank, scores, rng, design).result(), new)[0].mean()

    typed = course_in(folder, world).bank
    found = [bias(typed, api.load_design("ucat", shrink_typed=False)), bias(typed)]
    sittings = sittings_of(typed, world.scores(abilities(150, rng), rng), rng)
    for hold in Hold:
        course = course_in(folder / hold, world)
        course.add_sittings(sittings)
        recalibrate(course, hold=hold)
        found.append(bias(course.bank))
    return found


if __name__ == "__main__":
    head("", "Not shrunk", "The default", *(f"After holding `{hold}`" for hold in Hold))
    for title in worlds(0):
        with tempfile.TemporaryDirectory() as name:
            rows = [biases(Path(name) / str(n), worlds(n)[title], n) for n in range(RUNS)]
        row(title, *(f"{mean:+.1f}" for mean in np.mean(rows, axis=0)))
