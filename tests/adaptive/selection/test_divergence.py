"""Kullback-Leibler selection, and the rules that aim away from the estimate."""

import math

import numpy as np
import pytest
from scipy.integrate import quad

from tests.adaptive.banks import arrays_of, design
from tests.adaptive.selection.steps import FINE, after
from ucat.adaptive.engine import Engine
from ucat.adaptive.selection.divergence import KullbackLeibler

RANDOM = np.random.default_rng(3)
A, B, C = RANDOM.uniform(0.5, 2.5, 30), RANDOM.normal(size=30), RANDOM.uniform(0, 0.3, 30)


def integrated(question, theta, answers):
    def right(t):
        return C[question] + (1 - C[question]) / (1 + math.exp(-A[question] * (t - B[question])))

    def divergence(t):
        p, q = right(theta), right(t)
        return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))

    reach = 3 / math.sqrt(max(answers, 1))
    return quad(divergence, theta - reach, theta + reach)[0]


def test_kl_agrees_with_direct_integration(monkeypatch):
    seen, criterion = {}, KullbackLeibler.criterion

    def watched(self, turn):
        values = criterion(self, turn)
        seen.update(zip(turn.index.questions.tolist(), values[0], strict=True))
        return values

    monkeypatch.setattr(KullbackLeibler, "criterion", watched)
    engine = Engine(arrays_of(B, a=A, c=C), design(select="kl", estimate="eap", length=12), [1])
    unasked = set(range(30))
    for answers, score in enumerate([1, 0, 1, 1, 0, 0, 1, 0, 1, 1]):
        wanted = {
            question: integrated(question, engine.ability[0], answers) for question in unasked
        }
        assert {question: seen[question] for question in unasked} == pytest.approx(wanted, rel=1e-5)
        assert engine.question[0] == max(wanted, key=wanted.get)
        unasked.remove(engine.question[0])
        engine.answer(score)


def test_every_category_is_aimed_at_in_turn():
    arrays = arrays_of(FINE, scores=[(0, 1, 2, 3)] * len(FINE), steps=[(-10, 0, 10)] * len(FINE))
    engine = after(arrays, design(select="categories", estimate="eap", length=9), [])
    expected = []
    for score in [2, 1, 3, 0] * 2:
        above = engine.ability[0] - FINE[engine.question[0]]
        weights = np.exp(np.cumsum([0, above + 1, above, above - 1]))
        expected.append(weights @ np.arange(4) / weights.sum())
        engine.answer(score)
    assert expected == pytest.approx([2, 1, 2.75, 0.25] * 2, abs=0.02)


@pytest.mark.parametrize("select", ["nearest", "mepv"])
def test_an_occasional_question_is_far_below_and_then_far_above(select):
    rules = design(select=select, estimate="eap", length=9, off_level=4)
    engine, gaps = after(arrays_of(FINE), rules, []), []
    for score in [1, 0] * 4:
        gaps.append(FINE[engine.question[0]] - engine.ability[0])
        engine.answer(score)
    assert gaps == pytest.approx([0, 0, 0, -2.5, 0, 0, 0, 2.5], abs=0.26)
