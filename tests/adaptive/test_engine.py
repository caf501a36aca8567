import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, reasons, sat
from ucat.adaptive.answer_log import PRETEST, SCORED
from ucat.adaptive.design.design import ESTIMATORS, SELECTIONS, STRUCTURED_SELECTIONS
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.design.storage import NAMES
from ucat.adaptive.engine import Engine
from ucat.adaptive.scoring import score_path, score_patterns
from ucat.adaptive.selection.exposure import Usage
from ucat.records import Ended

pytestmark = pytest.mark.filterwarnings("error")

# Linacre's Figure 5: difficulty, if wrong, if right, score.
FIGURE_5 = [
    (96, 88.744, 98.744, 1),
    (99, 98.126, 108.126, 1),
    (104, 107.266, 117.266, 0),
    (114, 103.571, 113.571, 1),
    (106, 108.006, 118.006, 0),
    (111, 104.966, 112.404, 1),
    (105, 107.890, 114.773, 1),
    (109, 110.783, 117.137, 0),
    (85, 105.920, 111.390, 0),
    (103, 103.490, 108.033, 1),
]
WHOLE_UNITS = np.random.default_rng(1).normal(0, 1.5, 120).round(1)
MIXED = {
    "a": [1, 1.6, 0.7, 1, 1] * 24,
    "c": [0, 0, 0.2, 0, 0] * 24,
    "guess": [None, None, None, -1.5, None] * 24,
    "omega": [0, 0, 0, 0.3, 0] * 24,
    "scores": [(), (), (), (), (0, 1, 2, 3)] * 24,
    "steps": [(), (), (), (), (-6, 0, 6)] * 24,
}


def finish(engine, score):
    while engine.question[0] >= 0:
        engine.answer(score)
    return engine.result()


def test_the_worked_sitting():
    arrays = arrays_of([(row[0] - 100) / 10 for row in FIGURE_5])
    drop = Engine(arrays, design(), [1], start=0).ability[0]
    engine = Engine(arrays, design(), [1], start=-0.7 - drop)
    for position, (_, if_wrong, if_right, score) in enumerate(FIGURE_5):
        engine.force(position)
        futures = 100 + 10 * np.array(engine.prepare())
        assert futures == pytest.approx([if_wrong, if_right], abs=0.001)
        engine.answer(score)
    measure = engine.result().measure()
    assert (measure.ability, measure.se) == pytest.approx((108.05, 6.81), abs=0.005)
    assert (measure.low, measure.high) == (101, 115)


def test_the_first_question_is_any_in_the_band_above_the_start():
    arrays = arrays_of(WIDE + 2)
    engine = Engine(arrays, design(), np.arange(20_000))
    assert (engine.ability.min(), engine.ability.max()) == pytest.approx((1, 1.5), abs=0.01)
    into_band = arrays.items.b[engine.question] - engine.ability
    assert np.histogram(into_band, 4, (0, 1))[0] == pytest.approx([5000] * 4, rel=0.05)
    assert 0 <= into_band.min() < into_band.max() <= 1


def test_the_next_question_is_chosen_before_the_answer():
    right, wrong = (Engine(arrays_of(WIDE), design(), np.arange(50)) for _ in range(2))
    right.answer(1)
    wrong.answer(0)
    assert right.question.tolist() == wrong.question.tolist()


def test_ranges_hold_the_truth_and_precision_is_as_promised():
    engine, students = sat(arrays_of(WIDE), design(), 5000)
    result = engine.result()
    assert 0.65 <= np.mean(np.abs(result.ability - students.ability) <= result.se) <= 0.72
    assert reasons(engine) == {Ended.PRECISION}
    assert (10 * result.se).max() <= 7


@pytest.mark.parametrize(("score", "bound"), [(1, "at least"), (0, "at most")])
def test_fifteen_answers_alike_end_a_sitting(score, bound):
    engine = Engine(arrays_of(WIDE), design(), [1])
    result = finish(engine, score)
    assert (result.length[0], result.measure().bound) == (15, bound)
    assert reasons(engine) == {Ended.ALIKE}
    assert finish(Engine(arrays_of(WIDE), design(length=40), [1]), score).length[0] == 40


def test_lengths_bound_the_precision_rule():
    engine, _ = sat(arrays_of(WIDE), design(se=1), 20)
    assert (set(engine.result().length), reasons(engine)) == ({60}, {Ended.LENGTH})
    assert sat(arrays_of(WIDE), design(min_length=25), 20)[0].result().length.min() == 25


def alone_equals_batch(arrays, rules, students=3, **arguments):
    batch, people = sat(arrays, rules, 40, **arguments)
    questions, _, scores = batch.answers()
    for n in range(students):
        own = {key: value if key == "usage" else value[[n]] for key, value in arguments.items()}
        alone = Engine(arrays, rules, [int(people.seeds[n])], **own)
        for step in np.flatnonzero(questions[n] >= 0):
            if step % 4 == n:
                alone.prepare()
            assert alone.question[0] == questions[n, step]
            alone.answer(scores[n, step])
        assert alone.ended[0] == batch.ended[n]
        assert alone.passed_over() == batch.passed_over(n)
        for got, wanted in zip(*(vars(e.result()).values() for e in (alone, batch)), strict=True):
            assert got[0] == pytest.approx(wanted[n], abs=1e-7)


@pytest.mark.parametrize("name", NAMES)
def test_a_live_sitting_is_the_same_as_a_simulated_one(name):
    alone_equals_batch(arrays_of(WHOLE_UNITS), design(name))


@pytest.mark.parametrize("select", SELECTIONS)
def test_so_it_is_for_every_selection_with_every_rule_and_model(select):
    topics, new = ["A", "B", "C"] * 40, [n % 17 == 0 for n in range(120)]
    rules = design(
        select=select,
        estimate="eap",
        se=5,
        shares={"A": 50},
        warm_up=1,
        success_rate=None if select in STRUCTURED_SELECTIONS else 65,
        max_exposure=0.4,
    )
    random = np.random.default_rng(2)
    alone_equals_batch(
        arrays_of(WHOLE_UNITS, topic=topics, pretest=new, **MIXED),
        rules,
        students=2,
        start=random.normal(size=40),
        avoid=random.random((40, 120)) < 0.2,
        usage=Usage(
            sittings=10,
            asked=random.integers(7, size=120),
            passed_over=random.integers(3, size=120),
        ),
    )


@pytest.mark.parametrize("estimate", [e for e in ESTIMATORS if e not in ("owen", "wright")])
def test_every_estimate_measures_on_a_bank_of_mixed_models(estimate):
    arrays, rules = arrays_of(WHOLE_UNITS, **MIXED), design(estimate=estimate, length=8)
    engine, students = sat(arrays, rules, 150)
    result = engine.result()
    assert 0.55 < np.mean(np.abs(result.ability - students.ability) <= result.se) < 0.82
    assert np.corrcoef(result.ability, students.ability)[0, 1] > 0.7
    questions, _, scores = engine.answers()
    assert score_patterns(arrays, rules, questions, scores).ability == pytest.approx(result.ability)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "bank", [[0.0] * 25, [-3, -1, 0, 1, 3], np.linspace(148, 152, 25), [-9.9, 0, 0, 1, 190]]
)
def test_flat_tiny_far_and_gappy_banks_give_finite_measures(name, bank):
    middle, arrays = float(np.median(bank)), arrays_of(bank)
    rules = design(name, cuts=[100 + 10 * middle] if design(name).cuts else None)
    check_design(rules, arrays)
    engine, _ = sat(arrays, rules, 12, mean=middle)
    assert np.isfinite([engine.result().ability, engine.result().se]).all()
    if np.ptp(bank) < 10:
        assert abs(engine.result().ability.mean() - middle) < 1.5
    for asked in engine.answers()[0]:
        assert len(set(asked[asked >= 0])) == (asked >= 0).sum()


def test_a_bank_of_one_question_or_none_ends_at_once():
    engine = Engine(arrays_of([0]), design(), [1])
    assert finish(engine, 1).length[0] == 1
    assert reasons(engine) == {Ended.EXHAUSTED}
    engine = Engine(arrays_of([0, 1], retired=[True, True]), design(), [1])
    assert reasons(engine) == {Ended.EXHAUSTED}
    engine.force(1)
    engine.answer(1)
    assert engine.result().measure().bound == "at least"


@pytest.mark.parametrize("name", NAMES)
def test_a_sitting_stopped_before_any_answer_has_no_measure(name):
    engine = Engine(arrays_of(WIDE), design(name), [-(2**70)])
    engine.stop(Ended.STOPPED)
    result = engine.result()
    assert (result.measure(), result.decision[0], engine.question[0]) == (None, -1, -1)
    assert np.isnan(result.ability[0]) and reasons(engine) == {Ended.STOPPED}


def test_forced_questions_count_whatever_has_become_of_them():
    arrays = arrays_of([0, 1, -1], retired=[False, True, False])
    engine = Engine(arrays, design(length=1), [1])
    for question, role, score in ((0, SCORED, 1), (1, SCORED, 0), (2, PRETEST, 0)):
        engine.prepare()
        engine.force(question, role)
        assert engine.ended[0] == -1
        engine.answer(score)
    assert (engine.result().ability[0], engine.result().length[0]) == pytest.approx((0.5, 2))


def test_retired_questions_are_never_asked():
    engine, _ = sat(arrays_of(WIDE, retired=[n % 2 == 0 for n in range(300)]), design(), 100)
    assert not engine.usage().asked[::2].any()


def test_the_path_is_the_measure_after_each_answer():
    path = score_path(arrays_of([0] * 4), design(), [0, 1, 2, 3], [1, 0, 1, 1])
    assert path.ability == pytest.approx(np.log([0.7 / 0.3, 1, 2, 3]))
    assert path.bound.tolist() == [1, 0, 0, 0]


def test_ragged_patterns_are_measured_together():
    result = score_patterns(
        arrays_of([0] * 3), design(), [[0, 1, 2], [], [2, 0]], [[1, 1, 0], [], [0, 1]]
    )
    assert result.ability == pytest.approx([np.log(2), np.nan, 0], nan_ok=True)
    assert len(score_patterns(arrays_of([0]), design(), [], []).ability) == 0
