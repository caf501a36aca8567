"""The marks' accuracy: `python -m tests.benchmarks.classroom_world [marks|flags|speed]`."""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.adaptive import world_study as study
from tests.benchmarks.tables import head, row
from tests.classes import course_of
from tests.world import WORLDS, World
from ucat import api
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.simulation import Students, simulate
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.topics import student_topics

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


def flags(banks=10, students=300):
    """Sound questions, rated exactly and with equal slopes, so that every flag is false."""
    head("Options", "Design", "Flags a bank", "Sittings flagged", "A topic stands out")
    for options in (2, 4):
        for name in ("original", "ucat"):
            questions, flagged, standing_out = Counter(), [], []
            kind = {"options": options, "slope_sd": 0}
            for seed, world, _, scores in study.classes(kind, banks, students):
                bank = study.bank_of(replace(world, typed=world.even))
                bank = bank.with_questions(replace(q, topic="ABCD"[q.id % 4]) for q in bank)
                sittings = study.recorded(bank, api.load_design(name), scores, seed)
                with tempfile.TemporaryDirectory() as folder:
                    report = make_report(course_of(Path(folder), bank, sittings))
                for each in report.questions:
                    questions.update([*each.flags, *(["displaced"] if each.displaced else [])])
                questions["topic"] += sum(bool(topic.side) for topic in report.topics)
                flagged += [bool(each.flags.keys() - {"off-test"}) for each in report.sittings]
                for index in range(30):
                    topics = student_topics(report.analysis, index)
                    standing_out.append(any(topic.side for topic in topics))
            found = ", ".join(f"{flag} {n / banks:.1f}" for flag, n in questions.items() if n)
            row(options, name, found, f"{np.mean(flagged):.1%}", f"{np.mean(standing_out):.1%}")


def speed():
    head("Questions", "Design", "Students a second")
    for size in (60, 1000):
        arrays = BankArrays.of(study.bank_of(World.drawn(1, size=size)))
        for name in ("original", "ucat"):
            start = time.process_time()
            simulate(arrays, api.load_design(name), Students.normal(20_000, 1))
            row(size, name, f"{20_000 / (time.process_time() - start):,.0f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("marks", "flags", "speed"):
        {"marks": marks, "flags": flags, "speed": speed}[part]()
