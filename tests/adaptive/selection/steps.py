"""Sittings whose answers a test dictates."""

import numpy as np

from ucat.adaptive.engine import Engine

FINE = np.linspace(-4, 4, 801)


def after(arrays, rules, answers, students=1, **arguments):
    engine = Engine(arrays, rules, np.arange(students), **arguments)
    for question, score in answers:
        engine.force(question)
        engine.answer(score)
    return engine


def difficulties(arrays, rules, scores):
    engine, asked = Engine(arrays, rules, [1]), []
    for score in scores:
        asked.append(arrays.items.b[engine.question[0]])
        engine.answer(score)
    return asked
