import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.adaptive.banks import WIDE, design, pool_of, reasons, sat
from ucat.adaptive.engine import Engine
from ucat.adaptive.selection import bits
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.records import Ended

FINE = np.linspace(-4, 4, 801)


def after(pool, rules, answers, students=1, **arguments):
    engine = Engine(pool, rules, np.arange(students), **arguments)
    for question, score in answers:
        engine.force(question)
        engine.answer(score)
    return engine


def difficulties(pool, rules, scores):
    engine, asked = Engine(pool, rules, [1]), []
    for score in scores:
        asked.append(pool.items.b[engine.question[0]])
        engine.answer(score)
    return asked


@given(st.integers(1, 300), st.floats(0.001, 1), st.integers(0, 10**6))
def test_the_sorted_search_agrees_with_looking_at_every_question(size, density, seed):
    random = np.random.default_rng(seed)
    shelf = SortedIndex(pool_of(random.normal(size=size).round(2)), "nearest", None)
    mask = random.random((30, size)) < density
    mask[np.arange(30), random.integers(size, size=30)] = True
    aim, rank = random.normal(0, 2, 30), random.integers(5, size=30)
    distance = np.where(mask, np.abs(shelf.suits - aim[:, None]), np.inf)
    places = shelf.nearest(bits.pack(mask), aim, rank)
    places = shelf.any_equal(bits.pack(mask), places, random.random(30))
    wanted = np.sort(distance)[np.arange(30), np.minimum(rank, mask.sum(axis=1) - 1)]
    assert distance[np.arange(30), places].tolist() == wanted.tolist()


@pytest.mark.parametrize("select", ["mpwi", "mei", "mepv", "mepwi"])
@pytest.mark.parametrize("seed", range(6))
def test_bayesian_criteria_agree_with_direct_integration(select, seed):
    random = np.random.default_rng(seed)
    a, b, c = (random.uniform(*ends, 40) for ends in ((0.6, 2.2), (-3, 3), (0, 0.25)))
    answers, mean = list(enumerate(random.integers(2, size=seed))), random.normal()

    def right(theta, j):
        return c[j] + (1 - c[j]) / (1 + np.exp(-a[j] * (theta - b[j])))

    def information(theta, questions):
        rise = [(right(theta + 1e-5, j) - right(theta - 1e-5, j)) / 2e-5 for j in questions]
        spread = [right(theta, j) * (1 - right(theta, j)) + 1e-300 for j in questions]
        return (np.square(rise) / spread).sum(axis=0)

    grid = np.linspace(-9, 9, 1801)
    posterior = np.exp(-0.5 * ((grid - mean) / 1.2) ** 2)
    for j, score in answers:
        posterior *= right(grid, j) if score else 1 - right(grid, j)
    posterior /= posterior.sum()

    def merit(j):
        test, total = [*range(seed), j], 0
        for joint in (posterior * right(grid, j), posterior * (1 - right(grid, j))):
            then = joint / joint.sum()
            total += joint.sum() * {
                "mpwi": lambda then: posterior @ information(grid, [j]),
                "mei": lambda then: information(then @ grid, test),
                "mepv": lambda then: -(then @ (grid - then @ grid) ** 2),
                "mepwi": lambda then: then @ information(grid, test),
            }[select](then)
        return total

    rules = design(select=select, estimate="eap", prior_sd=12, length=10)
    engine = after(pool_of(b, a=a.tolist(), c=c.tolist()), rules, answers, start=mean)
    assert engine.ability[0] == pytest.approx(posterior @ grid, abs=1e-5)
    assert engine.question[0] == max(range(seed, 40), key=merit)


@pytest.mark.parametrize("slopes", [[1.0] * 300, [1 + n * 1e-6 for n in range(300)]])
def test_randomesque_takes_any_of_the_best_few(slopes):
    engine = Engine(
        pool_of(WIDE, a=slopes),
        design(select="randomesque", estimate="eap", candidates=4),
        np.arange(4000),
    )
    questions, times = np.unique(engine.question, return_counts=True)
    assert questions.tolist() == [148, 149, 150, 151]
    assert times == pytest.approx([1000] * 4, rel=0.1)


@pytest.mark.parametrize("select", ["band", "nearest", "mfi", "mepv", "quasi-match"])
def test_equal_questions_are_used_evenly(select):
    engine, _ = sat(pool_of([0] * 20), design(select=select, length=5), 2000)
    assert engine.usage().asked == pytest.approx([500] * 20, rel=0.15)


def test_match_allows_for_guessing():
    pool = pool_of(FINE, a=[2.0] * 801, c=[0.25] * 801)
    for select in ("match", "quasi-match", "mfi"):
        first = difficulties(pool, design(select=select, estimate="mle"), [1])
        assert first == pytest.approx([-math.log((1 + math.sqrt(3)) / 2) / 2], abs=0.006)


@pytest.mark.parametrize(("score", "question"), [(1, 3), (0, 1)])
def test_quasi_match_looks_on_the_side_of_the_score(score, question):
    pool, rules = pool_of([-3, -0.2, 0, 0.9, 3]), design("dichotomous-search", search_z=2)
    assert after(pool, rules, [(2, score)]).question[0] == question


def test_progressive_selection_starts_at_random_and_ends_on_target():
    def misses(**options):
        rules = design(select="progressive", estimate="eap", length=20, **options)
        engine, students = sat(pool_of(WIDE), rules, 150)
        return np.abs(WIDE[engine.answers()[0]] - students.ability[:, None]).mean(axis=0)

    plain, slow = misses(), misses(acceleration=3)
    assert plain[0] > 1.8 and plain[-1] < 0.5
    assert slow[2:8].mean() > plain[2:8].mean() + 0.3


def test_wright_steps_by_two_over_the_length():
    asked = difficulties(pool_of(FINE), design("wright"), [1, 0, 0, 1, 1])
    assert asked == pytest.approx([0, 2, 1, 1 / 3, 1 / 3 + 1 / 2], abs=0.01)


def test_missouri_steps_evenly_until_the_answers_differ():
    asked = difficulties(pool_of(FINE), design("missouri"), [1, 1, 0, 1])
    assert asked[:3] == pytest.approx([0, 0.693, 1.386], abs=0.006)
    assert sum(1 / (1 + math.exp(b - asked[3])) for b in asked[:3]) == pytest.approx(2, abs=0.01)


def test_missouri_stops_with_no_question_in_reach():
    assert reasons(after(pool_of([0, 1, -0.9]), design("missouri"), [(0, 1)])) == {Ended.EXHAUSTED}
    assert after(pool_of([0, 1, -0.9]), design("missouri"), [(0, 0)]).question[0] == 2


def test_halkitis_starts_easy_and_is_steadied_by_dummies():
    pool = pool_of(FINE)
    first = FINE[Engine(pool, design("halkitis"), np.arange(500)).question]
    assert (first.min(), first.max()) == pytest.approx((-0.75, -0.25), abs=0.011)
    chance = 1 / (1 + math.exp(-0.5))
    engine = after(pool, design("halkitis"), [(350, 1)])
    assert engine.ability[0] == pytest.approx((1 - chance) / (0.5 + chance * (1 - chance)))
    engine = after(pool, design("halkitis"), [(390 + n, n % 2) for n in range(5)], 500)
    assert FINE[engine.question].mean() == pytest.approx(engine.ability[0], abs=0.03)
