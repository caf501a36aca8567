import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.adaptive.banks import WIDE, design, pool_of, reasons, sat
from tests.adaptive.studies import cheat, figures
from ucat.adaptive.answer_log import PRETEST, SCORED, WARM_UP
from ucat.adaptive.design.storage import NAMES
from ucat.adaptive.engine import Engine
from ucat.adaptive.scoring import score_patterns
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.simulation import Students, simulate, sit, sittings
from ucat.records import Ended

SIX = pool_of(WIDE, topic=[f"T{n // 50}" for n in range(300)])  # each at its own level
NEW = pool_of(WIDE, pretest=[n % 30 == 0 for n in range(300)])


def topics_met(engine):
    return [set(engine.pool.topic[row[row >= 0]]) for row in engine.answers()[0]]


def test_no_sitting_stops_on_precision_before_every_topic():
    assert {len(met) for met in topics_met(sat(SIX, design(se=12), 200)[0])} == {6}
    assert max(map(len, topics_met(sat(SIX, design(se=12, cover_topics=False), 200)[0]))) < 6


def test_a_topic_is_one_however_it_is_typed_and_pretests_need_no_cover():
    pool = pool_of([0] * 4, topic=["Rivers", " rivers", "", "New"], pretest=[0, 0, 0, 1])
    assert pool.topics == ("Rivers",)


def test_with_more_topics_than_questions_each_question_is_on_a_new_one():
    pool = pool_of(WIDE, topic=[f"T{n % 100}" for n in range(300)])
    engine, _ = sat(pool, design(max_length=20), 30)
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
    pool = pool_of([0] * 40, topic=["A"] * 8 + ["B"] * 32)
    engine, _ = sat(pool, design(shares={"A": 50}, se=1, alike=False), 5)
    assert reasons(engine) == {Ended.EXHAUSTED}
    assert set(engine.result().length) <= {16, 17}


def test_new_questions_are_slipped_in_and_never_scored():
    engine, _ = sat(NEW, design(), 300)
    questions, roles, scores = engine.answers()
    assert set((roles == PRETEST).sum(axis=1)) == {2}
    assert (np.isin(questions, NEW.pretest) == (roles == PRETEST)).all()
    assert len(set(np.nonzero(roles == PRETEST)[1])) > 6 and (roles[:, 0] == SCORED).all()
    scored = score_patterns(NEW, design(), np.where(roles == SCORED, questions, -1), scores)
    assert engine.result().ability == pytest.approx(scored.ability)


@pytest.mark.parametrize(
    ("options", "count"),
    [({"length": 1}, 1), ({"length": 3}, 1), ({"pretest": 0}, 0), ({"pretest": 50}, 10)],
)
def test_how_many_new_questions_a_sitting_gets(options, count):
    roles = sat(NEW, design(**options), 20)[0].answers()[1]
    assert set((roles == PRETEST).sum(axis=1)) == {count}


def test_the_least_answered_new_questions_go_first():
    asked = np.full(300, 5)
    asked[[60, 210]] = 4
    engine, _ = sat(NEW, design(), 20, usage=Usage(9, asked, np.zeros(300, int)))
    assert engine.usage().asked[[60, 210]].tolist() == [20, 20]
    counts = simulate(NEW, design(length=4), Students.normal(300, 1)).usage.asked[NEW.pretest]
    assert counts == pytest.approx([60] * 10, abs=20)


@pytest.mark.parametrize("rate", [50, 65, 80])
@pytest.mark.parametrize("name", [name for name in NAMES if name != "mastery"])
def test_the_success_rate_is_within_five_points_of_the_setting(name, rate):
    rules = design(name, success_rate=rate)
    got = figures(pool_of(WIDE[::2]), rules, Students.normal(150, 1))
    assert 100 * got.success_rate == pytest.approx(rate, abs=5)


def test_the_success_rate_allows_for_guessing_and_partial_credit():
    pool = pool_of(WIDE, c=[0.25, 0] * 150, scores=[(), (0, 1, 2, 3)] * 150)
    got = figures(pool, design(success_rate=75, estimate="eap", length=15), Students.normal(300, 1))
    assert got.success_rate == pytest.approx(0.75, abs=0.05)


def test_warm_up_questions_are_easy_and_change_nothing():
    engine = Engine(pool_of(WIDE), design(warm_up=3), np.arange(50))
    start = engine.ability
    for _ in range(3):
        assert (engine.role == WARM_UP).all() and WIDE[engine.question].max() <= -1
        engine.answer(0)
    assert (engine.role == SCORED).all() and (engine.ability == start).all()
    assert not engine.result().length.any()


def test_a_students_own_start_comes_before_the_teachers():
    engine = Engine(pool_of(WIDE), design("owen", start=120), [1, 2], start=[np.nan, -1])
    assert WIDE[engine.question] == pytest.approx([2, -1], abs=0.02)


def test_earlier_questions_come_only_when_no_other_is_left():
    avoid = np.tile(np.arange(10) < 6, (20, 1))
    questions = sat(pool_of([0] * 10), design(length=6), 20, avoid=avoid)[0].answers()[0]
    assert (questions[:, :4] >= 6).all() and (questions[:, 4:] < 6).all()


def test_the_simulator_tries_those_rules_on_a_second_sitting():
    students, pool = Students.normal(200, 1), pool_of(WIDE)

    def firsts(**options):
        (engine,) = sittings(pool, design("owen", length=10, **options), students)
        return WIDE[engine.answers()[0][:, 0]]

    assert np.corrcoef(firsts(start_from_last=True), students.ability)[0, 1] > 0.7
    assert np.abs(firsts(avoid_repeats=True)).mean() > np.abs(firsts()).mean()


def test_partial_credit_questions_shorten_a_test():
    graded = pool_of(WIDE, scores=[(0, 1, 2, 3), ()] * 150, steps=[(-5, 0, 5), ()] * 150)
    got = figures(graded, design(), Students.normal(1000, 1))
    assert got.mean_length < 7 and 0.62 < got.coverage < 0.76


@pytest.mark.parametrize("name", NAMES)
def test_a_review_that_changes_nothing_changes_nothing(name):
    engine, _ = sat(NEW, design(name, warm_up=1), 10)
    ended, ability = engine.ended, engine.result().ability
    engine.revise(engine.answers()[2])
    assert (engine.ended == ended).all() and engine.result().ability == pytest.approx(ability)


def test_one_mended_answer_is_measured_and_adds_no_question_to_a_fixed_length():
    engine = Engine(pool_of([0] * 30), design(length=10), [1])
    for score in [1, 0] * 5:
        engine.answer(score)
    engine.revise([1, 1] + [1, 0] * 4)
    assert (engine.question[0], engine.result().ability[0]) == pytest.approx((-1, np.log(6 / 4)))


def test_a_review_never_reopens_a_sitting_that_ran_out_of_time():
    engine = Engine(pool_of(WIDE), design(), [1])
    engine.answer(0)
    engine.stop(Ended.TIME)
    engine.revise([1])
    assert reasons(engine) == {Ended.TIME} and engine.result().bound[0] == 1


def test_failing_on_purpose_then_mending_all_goes_on_to_a_real_measure():
    students = Students.of(np.zeros(200), 1)
    engine = Engine(pool_of(WIDE), design(), students.seeds)
    for _ in range(15):
        engine.answer(0)
    engine.revise(np.ones((200, 15)))
    assert (engine.question >= 0).all()
    sit(engine, students)
    assert reasons(engine) == {Ended.PRECISION}


@pytest.mark.parametrize("options", [{}, {"length": 20}])
def test_the_cheat_pays_a_little_until_the_sitting_reopens(options):
    pool, students = pool_of(np.linspace(-3, 3, 150)), Students.of(np.zeros(1500), 1)
    unchecked, engine = cheat(pool, design(**options), students)
    assert unchecked.mean() > 0.12
    assert engine.result().ability.mean() < 0.05
