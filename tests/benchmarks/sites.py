"""Three sites of the classroom world whose students differ by 10 units, on a bank of 90.

    python -m tests.benchmarks.sites [STUDENTS_A_SITE] [RUNS]

Each run is made twice: with no leak, and with a question that 80% of one site's students know.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.recalibrated_world import course_in, recalibrate
from tests.sites_world import MEANS, site_scores, sittings_at, worst_difference, worth_leaking
from tests.world import World
from ucat.classroom.authoring.splitting import plan_split
from ucat.classroom.reports.report import make_report


def trial(folder, students, seed, leaking):
    rng, world = np.random.default_rng([seed, students]), World.drawn(seed, size=90)
    course, true, leak = course_in(folder, world), [], None
    split = plan_split(course, len(MEANS))
    for number, (part, mean) in enumerate(zip(split.parts.values(), MEANS, strict=True)):
        leaked = worth_leaking(world, part, mean, rng) if leaking and number == seed % 3 else None
        leak = (leaked, part.site) if leaked else leak
        truth, scores = site_scores(world, mean, students, rng, leaked)
        course.add_sittings(sittings_at(part, scores, rng))
        true.append(truth.mean())
    recalibrate(course)
    report = make_report(course)
    found = [row.ability for row in report.sites.rows]
    plain = [
        np.mean([row.measure.ability for row in report.sittings if row.sitting.site == site])
        for site in split.parts
    ]
    odd = {(each.question.id, each.site) for each in report.sites.odd}
    errors = np.diff(found) - np.diff(true)
    return {
        "mean square error of a step": np.mean(errors**2),
        "bias of a step": errors.mean(),
        "steps within 1.5": np.mean(np.abs(errors) <= 1.5),
        "all three differences within 1.5": worst_difference(found, true) <= 1.5,
        "bias of a step, by mean measures": np.mean(np.diff(plain) - np.diff(true)),
        "link error": np.mean([row.link_se for row in report.sites.rows]),
        "percent gap": split.percent_gap,
        "leak found": leak in odd,
        "reports with a false flag": bool(odd - {leak}),
    }


if __name__ == "__main__":
    students, runs = [*map(int, sys.argv[1:]), *(300, 30)[len(sys.argv) - 1 :]]
    for leaking in (False, True):
        with tempfile.TemporaryDirectory() as name:
            rows = [trial(Path(name) / str(seed), students, seed, leaking) for seed in range(runs)]
        print("With a leak" if leaking else "With none")
        for figure in rows[0]:
            print(f"  {figure}: {np.mean([row[figure] for row in rows]):.2f}", flush=True)
