"""Simulated classes whose true difficulties differ from what their bank says."""

from dataclasses import replace

import numpy as np

from tests.support import make_bank, write_bank
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display.result import answer_of
from ucat.measurement.models import Items
from ucat.records import Bank, Ended, Role, Sitting
from ucat.units import to_units, whole


def bank_at(logits):
    """A bank with these difficulties, in whole units."""
    pairs = zip(make_bank(len(logits)).questions, to_units(np.asarray(logits, float)), strict=True)
    return Bank(tuple(replace(q, difficulty=float(whole(value))) for q, value in pairs))


def course_of(folder, bank, sittings=(), keys=None):
    course = Course(write_bank(folder, bank), keys=keys)
    course.add_sittings(sittings)
    return course


def choice_for(question, score):
    """The first option with this score."""
    return next(c for c in range(1, len(question.options) + 1) if question.score(c) == score)


def adaptive_class(bank, truth, abilities, random, design=None, choose=choice_for):
    """Sittings by the engine on `bank`, answered as the `truth` (Items, or logits) has it."""
    design = design or named_design("original")
    truth = truth if isinstance(truth, Items) else Items(truth)
    seeds = random.integers(2**62, size=len(abilities))
    engine = Engine(BankArrays.of(bank), design, seeds)
    while (engine.question >= 0).any():
        engine.answer(truth.take(engine.question).sample(abilities, random.random(len(seeds))))
    result, sittings = engine.result(), []
    for n, row in enumerate(zip(*engine.answers(), strict=True)):
        measure = result.measure(n)
        answers = tuple(
            answer_of(q := bank.questions[place], choose(q, score), measure, list(Role)[role])
            for place, role, score in zip(*row, strict=True)
            if place >= 0
        )
        ended = list(Ended)[engine.ended[n]]
        name = f"Student {seeds[n] % 10**6}"
        sittings.append(
            Sitting(
                id=f"{seeds[n]:016x}",
                name=name,
                answers=answers,
                measure=measure,
                ended=ended,
                design=settings_line(Settings(design)),
                design_data=to_data(design),
            )
        )
    return sittings
