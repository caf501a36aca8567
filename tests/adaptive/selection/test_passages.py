from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from tests.benchmarks import kinds
from tests.support import make_bank
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.engine import Engine
from ucat.adaptive.percent import PercentCurve
from ucat.adaptive.scoring import score_patterns
from ucat.adaptive.simulation import Students, sit
from ucat.classroom.course.settings.settings import Settings
from ucat.records import Bank, Passage


def reading_bank(size=90, passages=12, alone=18):
    """Each passage has easy and hard questions. Every tenth question is in pretest."""
    return Bank(
        tuple(
            replace(
                q,
                passage=Passage(f"P{q.id % passages}", "Text") if q.id > alone else None,
                topic=f"T{q.id % 4}",
                pretest=q.id % 10 == 0,
            )
            for q in make_bank(size)
        )
    )


def sat(bank, **settings):
    arrays, students = BankArrays.of(bank), Students.normal(60, seed=1)
    engine = Engine(arrays, Settings().override(**settings).design, students.seeds)
    sit(engine, students)
    return engine, [row[row >= 0] for row in engine.answers().questions]


def test_the_running_estimate_never_moves_against_an_answer_on_a_passage():
    passage = Passage("P", "Text")
    questions = zip(make_bank(3), (130, 130, 60), strict=True)
    bank = Bank(tuple(replace(q, passage=passage, difficulty=d) for q, d in questions))
    engine, shown, measures = Engine(BankArrays.of(bank), Settings().design, [1]), [], []
    for question in range(3):
        engine.force(question)
        engine.answer(1)
        shown.append(engine.ability[0])
        measures.append(engine.result().ability[0])
    assert measures[2] < measures[1]  # the two hard ones now count for less
    assert shown == [measures[0], measures[1], measures[1]]


@pytest.mark.parametrize(
    "settings", [{}, {"warm_up": 2, "pretest": 3}, {"select": "mfi", "max_exposure": 0.5}]
)
def test_a_passages_questions_come_together_and_it_never_comes_back(settings):
    engine, sittings = sat(reading_bank(), **settings)
    for asked in sittings:
        runs = [(p, len(list(run))) for p, run in groupby(engine.arrays.passage[asked]) if p >= 0]
        assert len(runs) == len(dict(runs)) > 0
        assert {length for _, length in runs[:-1]} <= {3} and runs[-1][1] <= 3


def test_questions_on_a_passage_are_picked_for_the_student():
    bank = reading_bank(passages=6, alone=0)
    engine, sittings = sat(bank, length=12)
    difficulty = [np.mean([bank.questions[n].difficulty for n in asked]) for asked in sittings]
    assert np.corrcoef(difficulty, engine.result().ability)[0, 1] > 0.7


def test_a_bank_of_two_passages_still_fills_a_test():
    _, sittings = sat(reading_bank(size=19, passages=2, alone=0), length=18, pretest=0)
    assert {len(asked) for asked in sittings} == {18}


@pytest.mark.parametrize("estimate", ["eap", "mle"])
def test_answers_on_one_passage_count_for_less_in_any_order(estimate):
    design = Settings().override(estimate=estimate, select="mfi").design
    questions, scores = [[8, 9, 10, 11], [11, 8, 10, 9]], [[1, 0, 1, 0], [0, 1, 1, 0]]
    apart, together = (
        score_patterns(BankArrays.of(make_bank(20, passage=passage)), design, questions, scores)
        for passage in (None, Passage("P", "Text"))
    )
    assert together.ability[0] == pytest.approx(together.ability[1])
    assert together.se[0] > apart.se[0]
    if estimate == "mle":  # Kish: 1 + 3 × 0.15
        assert (together.se[0] / apart.se[0]) ** 2 == pytest.approx(1.45)


def test_questions_that_are_held_back_still_count_in_the_percent():
    arrays, ability = BankArrays.of(make_bank()), np.zeros(1)
    assert PercentCurve(arrays.without(range(20))).at(ability) == PercentCurve(arrays).at(ability)


def test_ranges_stay_honest_when_a_passages_answers_hang_together():
    assert 0.64 < kinds.on_passages(sd=10, banks=8).coverage < 0.73


@pytest.mark.parametrize("name", ["ucat", "mastery"])
def test_a_sure_decision_keeps_its_risk_where_passages_matter_more_than_students_differ(name):
    sure, wrong = kinds.sure_on_passages(15, name, banks=6)
    assert sure > 0.2 and wrong <= 0.05


def test_typed_answers_shorten_the_test():
    assert kinds.with_typed(1, banks=2).length < 0.85 * kinds.with_typed(0, banks=2).length
