"""How often each of the report's other flags is raised, on honest classes and on planted faults.

    python -m tests.benchmarks.report_flags [CLASSES]

Students of the classroom world sit the default design. They guess, slopes vary and difficulties are
a teacher's guesses, none of which is a fault.
"""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.adaptive.world_study import bank_of
from tests.classes import course_of
from tests.recalibrated_world import sittings_of
from tests.world import World, abilities
from ucat import api
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.engine import Engine
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.statistics.topics import student_topics
from ucat.measurement.fit import Residuals

FAULTS = {"drift": 0, "dif": 1, "misfit": 2}  # the questions that they are planted in
OFTEN_ASKED = 92  # units: the difficulty that those are given


def report_on(seed, students, planted=False, length=None, apart=5, **kind):
    """Two groups, `apart` units apart in ability. The later sittings are that much up too."""
    random, world = np.random.default_rng(seed), World.drawn(seed, **kind)
    if planted:
        world.even[:3], world.typed[:3], world.slopes[:3] = OFTEN_ASKED, OFTEN_ASKED, (1, 1, 0)
    bank = bank_of(world)
    bank = bank.with_questions(replace(q, topic="ABCD"[q.id % 4]) for q in bank)
    design, sittings, lines = api.load_design("ucat", length=length), [], ["Name,Group"]
    for later, group in np.ndindex(2, 2):
        even = world.even.copy()
        if planted:
            even[FAULTS["drift"]] -= 15 * later
            even[FAULTS["dif"]] += 15 * group
        truth = abilities(students // 4, random, 100 + apart * (later + group - 1))
        scores = replace(world, even=even).scores(truth, random)
        for sitting in sittings_of(bank, scores, random, design):
            sittings.append(replace(sitting, name=sitting.id))
            lines.append(f"{sitting.id},{'XY'[group]}")
    with tempfile.TemporaryDirectory() as name:
        report = make_report(course_of(Path(name), bank, sittings))
        (groups := Path(name) / "groups.csv").write_text("\n".join(lines), encoding="utf-8")
        report.compare_groups(groups)
    return world, report


def honest(runs, students, **options):
    shares, slopes = defaultdict(list), []
    for seed in range(runs):
        world, report = report_on(seed, students, **options)
        for kind in ("wrong key", *FAULTS):
            shares[f"banks, {kind}"].append(any(kind in row.flags for row in report.questions))
        shares["banks, a topic"].append(any(topic.side for topic in report.topics))
        slopes += list(world.slopes[["misfit" in row.flags for row in report.questions]])
        for kind in ("misfit", "cusum"):
            shares[f"sittings, {kind}"] += [kind in row.flags for row in report.sittings]
        shares["sittings, a topic"] += [
            any(topic.side for topic in student_topics(report.analysis, n)) for n in range(30)
        ]
    print(f"honest, {students} students, {options}:")
    print("  " + "; ".join(f"{name} {np.mean(found):.1%}" for name, found in shares.items()))
    print("  true slopes of the questions with misfit:", np.sort(slopes).round(2), flush=True)


def planted(runs, students):
    reports = (report_on(seed, students, planted=True)[1] for seed in range(runs))
    found = [
        [(kind in r.questions[n].flags, r.questions[n].asked) for kind, n in FAULTS.items()]
        for r in reports
    ]
    means = zip(FAULTS, np.mean(found, axis=0), strict=True)
    print(f"planted, {students} students:")
    print("  " + "; ".join(f"{kind} {share:.0%} ({n:.0f} answers)" for kind, (share, n) in means))


def giving_up(length, students=2000):
    """Students who answer honestly, then at random from half-way."""
    random, world = np.random.default_rng(1), World.drawn(1)
    design, everyone = api.load_design("ucat", length=length), np.arange(students)
    engine = Engine(BankArrays.of(bank_of(world)), design, everyone)
    trying = world.scores(abilities(students, random), random)
    blind = world.blind_scores(students, random)
    for turn in range(length):
        engine.answer((trying if 2 * turn < length else blind)[everyone, engine.question])
    questions, _, scores = (each.ravel() for each in engine.answers())
    student, asked = np.repeat(everyone, length), engine.arrays.items.take(questions)
    alarms = Residuals.of(asked, engine.result().ability[student], scores).cusum(student, students)
    print(f"guessing from half-way through {length} questions: cusum {alarms.alarm.mean():.0%}")


def main(runs=50):
    for options in ({}, {"options": 2}, {"flat": True}):
        honest(runs, 152, **options)
    honest(runs, 2000)
    honest(runs, 2000, apart=10)
    for students in (152, 600, 2000):
        planted(runs, students)
    for length in (20, 40):
        giving_up(length)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
