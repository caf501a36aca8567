"""Classes for the reports' tests."""

from dataclasses import replace

import numpy as np

from tests.classes import course_of
from tests.support import key_of, make_bank, make_sitting, wrong_of
from ucat.classroom.display.blocks import TextTable
from ucat.records import Measure

LEVEL = make_bank(12, 100, 100)  # on this bank, a measure is 100 + 10 ln(right / wrong)


def changed(bank, identifier, **fields):
    return bank.with_questions([replace(bank[identifier], **fields)])


def marks(pattern):
    """Choices for questions 1, 2, …: `1` is right by `key_of`, and `0` is `wrong_of`."""
    return {n: key_of(n) if mark == "1" else wrong_of(n) for n, mark in enumerate(pattern, 1)}


def level_measure(right, wrong):
    return Measure(100 + 10 * np.log(right / wrong), 10 * (1 / right + 1 / wrong) ** 0.5)


def level_sitting(name, pattern, bank=LEVEL, **fields):
    measure = level_measure(pattern.count("1"), pattern.count("0"))
    return make_sitting(bank, name, marks(pattern), **{"measure": measure} | fields)


def whole_class(bank, students=60, harder=lambda student, question: 0, seed=1):
    """Everyone answers every question. `key_of` gives the true key, whatever the bank says."""
    random, sittings = np.random.default_rng(seed), []
    for n, ability in enumerate(random.normal(100, 10, students)):
        choices = {}
        for q in bank.questions:
            knows = 10 * random.logistic() < ability - q.difficulty - harder(n, q.id)
            choices[q.id] = (
                key_of(q.id) - 1 + (0 if knows else int(random.integers(1, 5)))
            ) % 5 + 1
        sitting = make_sitting(bank, f"Student {n}", choices)
        sittings.append(replace(sitting, measure=Measure(ability, 6)))
    return sittings


def miskeyed_course(folder):
    """Question 8's key says 5, and should say 4."""
    bank = changed(make_bank(15, 85, 115), 8, key=5)
    return course_of(folder, bank, whole_class(bank))


def words_of(blocks):
    """A report's text. A table's cells stand between bars."""
    words = []
    for block in blocks:
        if isinstance(block, TextTable):
            words += (f"| {' | '.join(block.cells(row))} |" for row in block.rows)
        else:
            words.append(getattr(block, "text", str(block)))
    return " ".join(words)
