import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.adaptive.banks import WIDE, arrays_of, design, reasons, sat
from ucat.records import Ended

SIX = arrays_of(WIDE, topic=[f"T{n // 50}" for n in range(300)])  # each at its own level


def topics_met(engine):
    return [set(engine.arrays.topic[row[row >= 0]]) for row in engine.answers()[0]]


def test_no_sitting_stops_on_precision_before_every_topic():
    assert {len(met) for met in topics_met(sat(SIX, design(se=12), 200)[0])} == {6}
    assert max(map(len, topics_met(sat(SIX, design(se=12, cover_topics=False), 200)[0]))) < 6


def test_a_topic_is_one_however_it_is_typed_and_pretests_need_no_cover():
    arrays = arrays_of([0] * 4, topic=["Rivers", " rivers", "", "New"], pretest=[0, 0, 0, 1])
    assert arrays.topics == ("Rivers",)


def test_with_more_topics_than_questions_each_question_is_on_a_new_one():
    arrays = arrays_of(WIDE, topic=[f"T{n % 100}" for n in range(300)])
    engine, _ = sat(arrays, design(max_length=20), 30)
    assert reasons(engine) == {Ended.LENGTH}
    assert {len(met) for met in topics_met(engine)} == {20}


@settings(max_examples=25)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=5).filter(lambda s: sum(s) <= 100))
def test_topics_keep_within_one_question_of_their_shares_throughout(percents):
    shares = {f"t{n}": percent for n, percent in enumerate(percents)}
    engine, _ = sat(SIX, design(shares=shares, length=30), 5)
    groups = np.minimum(SIX.topic[engine.answers()[0]], len(percents))
    for group, percent in enumerate([*percents, 100 - sum(percents)]):
        gap = np.cumsum(groups == group, axis=1) - percent / 100 * np.arange(1, 31)
        assert np.abs(gap).max() < 1


def test_topics_left_no_share_are_neither_asked_nor_waited_for():
    engine, _ = sat(SIX, design(shares={"T2": 95, "T3": 5}), 50, sd=0.3)
    assert topics_met(engine) == [{2, 3}] * 50
    assert np.median(engine.result().length) < 15


def test_a_sitting_ends_rather_than_break_its_shares():
    arrays = arrays_of([0] * 40, topic=["A"] * 8 + ["B"] * 32)
    engine, _ = sat(arrays, design(shares={"A": 50}, se=1, alike=False), 5)
    assert reasons(engine) == {Ended.EXHAUSTED}
    assert set(engine.result().length) <= {16, 17}
