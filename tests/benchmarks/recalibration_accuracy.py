"""How near recalibration comes to the true difficulties, on simulated adaptive sittings.

Every figure is from the files as written: whole units, with left-out questions as they stood.
"""

import tempfile
from pathlib import Path

import numpy as np

from tests.classes import adaptive_class, bank_at, course_of
from ucat.adaptive.design.storage import named_designs
from ucat.classroom.recalibration import Method, Model, accept, preview
from ucat.errors import UcatError
from ucat.measurement.models import Items

# Students, questions, the SD of the teacher's errors (None: every question typed as 100), runs.
CASES = [
    (30, 40, 0.6, 30),
    (150, 60, 0.6, 30),
    (150, 60, 0.0, 30),
    (150, 60, None, 30),
    (1000, 200, 0.6, 4),
    (3000, 100, 0.6, 4),
]


def logits(bank):
    return Items.from_questions(bank.questions).b


def honest_class(bank, truth, abilities, random, design=None):
    """Wrong choices vary. Were they all the first wrong option, they would look off-test."""
    slips = random.spawn(1)[0]

    def choose(question, score):
        options = range(1, len(question.options) + 1)
        fitting = [option for option in options if question.score(option) == score]
        return fitting[slips.integers(len(fitting))]

    return adaptive_class(bank, truth, abilities, random, design, choose)


def one_run(folder, students, questions, error, seed):
    """The centred RMSE of the teacher, jmle and marginal; and how often a range holds the truth."""
    random = np.random.default_rng(seed)
    truth = random.normal(0, 1.2, questions)
    bank = bank_at(truth * 0 if error is None else random.normal(truth, error))
    course = course_of(
        folder, bank, honest_class(bank, truth, random.normal(size=students), random)
    )
    try:
        joint = (logits(preview(course, Method.JMLE).new) - truth).std()
    except UcatError:
        joint = np.nan
    found = preview(course, model=Model.RASCH)
    misses = np.array([c.after / 10 - truth[bank.position[c.old.id]] for c in found.questions])
    held = np.abs(misses - misses.mean()) <= [c.se / 10 for c in found.questions]
    return (logits(bank) - truth).std(), joint, (logits(found.new) - truth).std(), held.mean()


def ten_against_one(folder, design, seed):
    """In units: the largest gap after centring, and how far the bank's mean has drifted."""
    random = np.random.default_rng(seed)
    truth = random.normal(0, 1.2, 60)
    bank = bank_at(random.normal(truth, 0.6))
    course, sittings = course_of(folder / "ten", bank), []
    for _ in range(10):
        group = honest_class(course.bank, truth, random.normal(1, 1, 30), random, design)
        course.add_sittings(group)
        accept(course, preview(course, model=Model.RASCH))
        sittings += group
    once = preview(course_of(folder / "one", bank, sittings), model=Model.RASCH).new
    gaps = (logits(course.bank) - logits(once)) * 10
    drift = (logits(course.bank) - logits(bank)).mean() * 10
    return np.abs(gaps - gaps.mean()).max(), drift


def repeated(job, runs, *arguments):
    rows = []
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(job(Path(folder), *arguments, seed))
    return np.array(rows)


def main():
    print("students questions error | teacher  jmle  marginal | in range | jmle refused")
    for *case, runs in CASES:
        rows = repeated(one_run, runs, *case)
        teacher, joint, marginal, held = np.nanmean(rows, axis=0)
        print(
            f"{case[0]:8} {case[1]:9} {case[2]!s:>5} | {teacher:7.2f} {joint:5.2f} {marginal:9.2f} "
            f"| {held:8.0%} | {np.isnan(rows[:, 1]).sum()} of {runs}"
        )
    print("Ten recalibrations against one, in units, over 10 runs:")
    for name in ("original",):
        gap, drift = repeated(ten_against_one, 10, named_designs()[name]).T
        print(
            f"  {name}: largest gap {gap.max():.2f}; "
            f"mean drift {drift.mean():+.2f} on average, {np.abs(drift).max():.2f} at most"
        )


if __name__ == "__main__":
    main()
