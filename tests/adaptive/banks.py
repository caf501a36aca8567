"""Small made-up banks and designs for the engine's tests and studies."""

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.adaptive.simulation import Students, sit
from ucat.classroom.course.settings.settings import Settings
from ucat.records import Bank, Ended, Question

WIDE = np.linspace(-4, 4, 300)


def questions_of(logits, **columns):
    """A question for each difficulty. Each column is one of Question's fields, a value each."""
    return [
        Question(
            n + 1,
            f"Question {n + 1}?",
            ("a", "b", "c", "d"),
            1,
            100 + 10 * float(b),
            **{key: values[n] for key, values in columns.items()},
        )
        for n, b in enumerate(logits)
    ]


def arrays_of(logits, **columns):
    """Exact parameters, so that simulated students follow just these curves."""
    return BankArrays.of(Bank(tuple(questions_of(logits, **columns)), exact=True))


def design(name="original", **options):
    return Settings(named_design(name)).override(**options).design


def sat(arrays, rules, count, seed=1, mean=0.0, sd=1.0, **arguments):
    """A finished batch, and its students."""
    students = Students.normal(count, seed, mean, sd)
    engine = Engine(arrays, rules, students.seeds, **arguments)
    sit(engine, students)
    return engine, students


def reasons(engine):
    return {list(Ended)[code] for code in engine.ended}
