"""The questions that typed answers save, and coverage when a passage's answers hang together.

Run with `python -m tests.benchmarks.kinds`. Students come from `tests/world.py`, which shares no
code with ucat: slopes vary, difficulties are a teacher's guesses, and options are guessed.
"""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from tests.adaptive.world_study import students_of
from tests.classes import course_of
from tests.recalibrated_world import recalibrate, sittings_of
from tests.world import World, abilities
from ucat import api
from ucat.adaptive import dependence
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.simulation import Students, simulate
from ucat.files.bank.reader import parse_bank
from ucat.records import Accepted, Kind, Passage

STUDENTS, SIZE, ON_A_PASSAGE = 250, 120, 6


class Figures(NamedTuple):
    length: float
    error: float  # root mean square, in units
    coverage: float  # of the range of one standard error each way; 68% is honest

    def __str__(self):
        return f"{self.length:5.1f} questions, error {self.error:.1f}, coverage {self.coverage:.1%}"


def measured(cases, design=None):
    """Each case is a bank, true abilities in units, and every student's score on every question."""
    lengths, errors, covered = [], [], []
    for seed, (bank, truth, scores) in enumerate(cases):
        students = replace(Students.of((truth - 100) / 10, seed), scores=scores.astype(np.int8))
        marks = simulate(BankArrays.of(bank), design or named_design(), students).result
        lengths.append(marks.length)
        errors.append(10 * (marks.ability - students.ability))
        covered.append(np.abs(marks.ability - students.ability) <= marks.se)
    return Figures(np.mean(lengths), np.sqrt(np.mean(np.square(errors))), np.mean(covered))


def with_typed(share, options=4, banks=40):
    def case(seed):
        world, rng = World.drawn(seed, options=options, size=SIZE), np.random.default_rng(seed)
        truth, is_typed = abilities(STUDENTS, rng), np.arange(SIZE) < share * SIZE
        unguessed = replace(world, floor=0).scores(truth, rng)
        bank = parse_bank(world.bank_text()).bank
        bank = bank.with_questions(
            replace(q, options=(), key=0, kind=Kind.NUMBER, accepted=(Accepted("1"),))
            for q in bank.questions[: is_typed.sum()]
        )
        return bank, truth, np.where(is_typed, unguessed, world.scores(truth, rng))

    return measured(map(case, range(banks)))


def passage_case(seed, sd, students=STUDENTS):
    """On each passage, a student's ability is off by a normal amount with this SD, in units."""
    world, rng = World.drawn(seed, size=SIZE), np.random.default_rng(seed)
    truth, scores = abilities(students, rng), np.zeros((students, SIZE), np.int8)
    for first in range(0, SIZE, ON_A_PASSAGE):
        these = np.s_[:, first : first + ON_A_PASSAGE]
        scores[these] = world.scores(truth + rng.normal(0, sd, students), rng)[these]
    bank = parse_bank(world.bank_text()).bank
    bank = bank.with_questions(
        replace(q, passage=Passage(str((q.id - 1) // ON_A_PASSAGE), "Text")) for q in bank
    )
    return bank, truth, scores


def on_passages(sd, banks=40, **settings):
    cases = (passage_case(seed, sd) for seed in range(banks))
    return measured(cases, api.load_design("ucat", **settings))


def sure_on_passages(sd, name, banks=40):
    """At a pass mark of 100: the share of decisions that are sure, and of those, wrong."""
    design, sure, wrong = api.load_design(name, cuts=[100]), [], []
    for seed in range(banks):
        bank, truth, scores = passage_case(seed, sd)
        marks = simulate(BankArrays.of(bank), design, students_of(scores, seed)).result
        sure.append(~marks.forced)
        wrong += list((marks.decision != (truth >= 100))[~marks.forced])
    return np.mean(sure), np.mean(wrong)


def recalibrated_on_passages(sd, banks=10):
    """One class recalibrates the bank, and another then sits it."""

    def case(seed):
        bank, truth, scores = passage_case(seed, sd, students=2 * STUDENTS)
        with tempfile.TemporaryDirectory() as folder:
            rng = np.random.default_rng(seed)
            course = course_of(Path(folder), bank, sittings_of(bank, scores[:STUDENTS], rng))
            recalibrate(course)
            return course.bank, truth[STUDENTS:], scores[STUDENTS:]

    return measured(map(case, range(banks)))


if __name__ == "__main__":
    for options in (4, 5):
        for share in (0, 0.5, 1):
            print(f"{options} options, {share:4.0%} typed: {with_typed(share, options)}")
    for sd in (0, 5, 10, 15):
        print(f"Passage SD {sd:2}: {on_passages(sd)}")
        with patch.object(dependence, "CORRELATION", 0):
            print(f"  if it were ignored: {on_passages(sd)}")
        print(f"  after a recalibration: {recalibrated_on_passages(sd)}")
        for settings in ({"length": 60}, {"cuts": [100]}):
            print(f"  with {settings}: {on_passages(sd, **settings)}")
        for name in ("ucat", "mastery"):
            print(
                "  {}: {:.0%} sure, {:.1%} of them wrong".format(name, *sure_on_passages(sd, name))
            )
