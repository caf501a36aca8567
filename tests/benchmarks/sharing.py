"""What sharing a bank costs a graded test: `python -m tests.benchmarks.sharing`."""

import numpy as np

from tests.benchmarks.tables import head, row
from tests.support import make_bank
from ucat.adaptive.engine import Engine
from ucat.classroom.course.plan.plan import NamedTest, Plan, Purpose
from ucat.classroom.course.plan.purposes import settings_for
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.sharing import Exposure, Sharing

STUDENTS = 2000
BESIDE = {
    "Alone": [],
    "With practice": [Purpose.PRACTICE],
    "With practice and a check": [Purpose.PRACTICE, Purpose.CHECK],
}


def graded(size, others):
    """Students of N(100, 10) who follow the default model, on difficulties from 75 to 125."""
    bank = BankState(make_bank(size, low=75, high=125))
    tests = [
        NamedTest(name=purpose, purpose=purpose, settings=settings_for(purpose, bank.bank))
        for purpose in (Purpose.GRADED, *others)
    ]
    part = Sharing(bank).part(Plan(tests=tuple(tests)), tests[0], tests[0].settings, Exposure())
    last = part.asked_last(set())
    avoid = np.tile([question.id in last for question in bank.bank], (STUDENTS, 1))
    engine = Engine(
        bank.withholding(part.withheld).arrays, part.design, np.arange(STUDENTS), avoid=avoid
    )
    random = np.random.default_rng(1)
    ability = random.normal(size=STUDENTS)
    items = bank.arrays.with_guessing.items
    while (engine.question >= 0).any():
        chance = items.take(engine.question).expected(ability)
        engine.answer((random.random(STUDENTS) < chance).astype(int))
    marks = engine.result()
    error = marks.ability - ability
    rmse, coverage = 10 * np.sqrt(np.mean(error**2)), np.mean(np.abs(error) <= marks.se)
    return f"{marks.length.mean():.0f}, {rmse:.1f}, {coverage:.0%}"


if __name__ == "__main__":
    head("Questions", *BESIDE)
    for size in (24, 40, 60, 120):
        row(size, *(graded(size, others) for others in BESIDE.values()))
