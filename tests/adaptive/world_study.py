"""Designs tried in the classroom world, whose students answer by code of their own."""

from dataclasses import replace

import numpy as np

from tests.classes import choice_for
from tests.world import World, abilities
from ucat import api
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.simulation import Students, simulate, sittings
from ucat.classroom.display.result import answer_of
from ucat.files.bank.reader import parse_bank
from ucat.records import Ended, Sitting


def bank_of(world, guessing=1.0):
    return replace(parse_bank(world.bank_text()).bank, guessing=guessing)


def students_of(scores, seed):
    return replace(Students.of(np.zeros(len(scores)), seed), scores=scores)


def marks_in(world, design, scores, seed, guessing=1.0):
    arrays = BankArrays.of(bank_of(world, guessing))
    return simulate(arrays, design, students_of(scores, seed)).result


def classes(kind, banks, students, mean=100, sd=10):
    """For each of several banks: its seed, its world, true abilities and everyone's answers."""
    for seed in range(banks):
        world, random = World.drawn(seed, **kind), np.random.default_rng(seed)
        truth = abilities(students, random, mean, sd)
        yield seed, world, truth, world.scores(truth, random)


def accuracy(kind, design, banks, students, mean=100, sd=10):
    """The mean length, the RMSE in units, the coverage, and the percent's mean error."""
    rows = []
    for seed, world, truth, scores in classes(kind, banks, students, mean, sd):
        marks = marks_in(world, design, scores, seed)
        error = 100 + 10 * marks.ability - truth
        covered = np.abs(error) <= 10 * marks.se
        rows.append([marks.length, error**2, covered, marks.percent - world.percents(truth)])
    length, squared, coverage, percent = np.mean(rows, axis=(0, 2))
    return length, squared**0.5, coverage, percent


def wrong_sure_decisions(kind, cut, banks, students, name="ucat"):
    design, wrong = api.load_design(name, cuts=[cut]), []
    for seed, world, truth, scores in classes(kind, banks, students):
        marks = marks_in(world, design, scores, seed)
        wrong += list((marks.decision != (truth >= cut))[~marks.forced])
    return np.mean(wrong)


def guessers_passing(kind, banks, students, guessing=1.0, name="ucat", cuts=(90,)):
    """`guessing` is the share that the bank's file states."""
    design, passed = api.load_design(name, cuts=list(cuts)), []
    for seed in range(banks):
        world = World.drawn(seed, **kind)
        scores = world.blind_scores(students, np.random.default_rng(seed))
        passed.append(marks_in(world, design, scores, seed, guessing).decision > 0)
    return np.mean(passed)


def recorded(bank, design, scores, seed):
    """Sittings for a history. A wrong answer is any of the wrong options."""
    random, found = np.random.default_rng(seed), []
    for engine in sittings(BankArrays.of(bank), design, students_of(scores, seed)):
        marks, (questions, _, points) = engine.result(), engine.answers()
        for n, ended in enumerate(engine.ended):
            mark, answers = marks.mark(design, n), []
            for place, score in zip(questions[n, : mark.length], points[n], strict=False):
                question = bank.questions[place]
                wrong = int(random.integers(2, len(question.options) + 1))
                choice = choice_for(question, 1) if score else wrong
                answers.append(answer_of(question, choice, mark.measure))
            found.append(
                Sitting(
                    id=f"{len(found):016x}",
                    name=f"Student {len(found)}",
                    answers=tuple(answers),
                    measure=mark.measure,
                    percent=mark.percent,
                    ended=list(Ended)[ended],
                    design_data=to_data(design),
                )
            )
    return found
