"""How often each of the report's other flags is raised, on honest classes and on planted faults.

python -m tests.benchmarks.report_flags [CLASSES]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.classes import adaptive_class, bank_at, course_of
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.reports.report import make_report
from ucat.classroom.reports.topics import student_topics
from ucat.measurement.fit import Residuals
from ucat.measurement.models import Items
from ucat.records import Bank

SIZE = 60
DRIFTING, UNFAIR, BLIND = 29, 30, 31  # in the middle of the bank, so that they are often asked


def _bank():
    questions = bank_at(np.linspace(-2.5, 2.5, SIZE)).questions
    return Bank(tuple(replace(q, topic="ABCD"[n % 4]) for n, q in enumerate(questions)))


def report_on(folder, seed, students, planted=False, length=None):
    """Two groups, half a logit apart in ability. The later sittings are half a logit up too."""
    random = np.random.default_rng(seed)
    bank = _bank()
    design = Settings(named_design("original")).override(length=length).design
    true = Items.from_questions(bank.questions).b + random.normal(0, 0.3, SIZE)
    sittings, lines = [], ["Name,Group"]
    for later, group in np.ndindex(2, 2):
        b, a = true.copy(), np.ones(SIZE)
        if planted:
            b[DRIFTING] -= 1.5 * later
            b[UNFAIR] += 1.5 * group
            a[BLIND] = 1e-6
        abilities = random.normal((later + group - 1) / 2, 1, students // 4)
        for sitting in adaptive_class(bank, Items(b, a=a), abilities, random, design):
            sittings.append(replace(sitting, name=sitting.id))
            lines.append(f"{sitting.id},{'XY'[group]}")
    report = make_report(course_of(folder, bank, sittings))
    (folder / "groups.csv").write_text("\n".join(lines), encoding="utf-8")
    report.compare_groups(folder / "groups.csv")
    return report


def reports(runs, *arguments, **options):
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as name:
            yield report_on(Path(name), seed, *arguments, **options)


def honest(runs, students, length):
    shares = {}
    for report in reports(runs, students, length=length):
        for kind in ("misfit", "drift", "dif"):
            found = any(kind in row.flags for row in report.questions)
            shares.setdefault(f"banks with any {kind}", []).append(found)
        for kind in ("misfit", "cusum"):
            shares.setdefault(f"sittings, {kind}", []).extend(
                kind in r.flags for r in report.sittings
            )
        shares.setdefault("sittings, a topic", []).extend(
            any(topic.side for topic in student_topics(report.analysis, n)) for n in range(30)
        )
    print(f"honest, {students} students, length {length or 'to 7 units'}:")
    print("  " + "; ".join(f"{name} {np.mean(found):.1%}" for name, found in shares.items()))


def planted(runs, students):
    faults = {"drift": DRIFTING, "dif": UNFAIR, "misfit": BLIND}
    found = [
        [(kind in r.questions[n].flags, r.questions[n].asked) for kind, n in faults.items()]
        for r in reports(runs, students, planted=True)
    ]
    means = zip(faults, np.mean(found, axis=0), strict=True)
    print(f"planted, {students} students:")
    print("  " + "; ".join(f"{kind} {share:.0%} ({n:.0f} answers)" for kind, (share, n) in means))


def giving_up(length, students=2000):
    """Students who answer honestly, then at random from half-way."""
    random, pool = np.random.default_rng(1), BankArrays.from_questions(_bank().questions)
    design = Settings(named_design("original")).override(length=length).design
    engine, ability = Engine(pool, design, np.arange(students)), random.normal(0, 1, students)
    for turn in range(length):
        chance = pool.items.take(engine.question).expected(ability) if 2 * turn < length else 0.2
        engine.answer(random.random(students) < chance)
    questions, _, scores = (each.ravel() for each in engine.answers())
    student = np.repeat(np.arange(students), length)
    residuals = Residuals.of(pool.items.take(questions), engine.result().ability[student], scores)
    alarms = residuals.cusum(student, students).alarm
    print(f"guessing from half-way through {length} questions: cusum {alarms.mean():.0%}")


def main(runs=50):
    for students, length in ((152, None), (152, 30), (2000, None)):
        honest(runs, students, length)
    for students in (152, 600, 2000):
        planted(runs, students)
    for length in (10, 30):
        giving_up(length)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
