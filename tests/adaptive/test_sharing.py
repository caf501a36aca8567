"""Many live sittings in one process, on one BankArrays."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design
from ucat.adaptive.engine import Engine


def sitting(arrays, rules, seed):
    engine = Engine(arrays, rules, [seed], start=seed % 5 - 2)
    asked = []
    while (question := int(engine.question[0])) >= 0:
        asked.append(question)
        engine.prepare()
        engine.answer(int(arrays.items.b[question] < seed % 3 - 1))
    return asked, engine.result().measure()


def test_sittings_on_threads_are_the_same_as_sittings_alone():
    designs = [design(), design("bayesian"), design("mastery", max_length=8), design("owen")] * 3
    alone = [sitting(arrays_of(WIDE), rules, seed) for seed, rules in enumerate(designs)]
    shared, everyone = arrays_of(WIDE), Barrier(len(designs))

    def on_a_thread(seed):
        everyone.wait()
        return sitting(shared, designs[seed], seed)

    with ThreadPoolExecutor(len(designs)) as threads:
        assert list(threads.map(on_a_thread, range(len(designs)))) == alone


def test_a_table_is_built_once_however_many_threads_ask():
    arrays, everyone, built = arrays_of([0]), Barrier(8), []

    def build():
        built.append(np.sort(np.random.default_rng(1).random(300_000)))  # lets other threads run
        return built[-1]

    def on_a_thread(_):
        everyone.wait()
        return id(arrays.table("sorted", build))

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(on_a_thread, range(8))) == {id(built[0])}
    assert len(built) == 1


@pytest.mark.parametrize("name", ["ucat", "bayesian", "mastery"])
def test_a_further_sitting_keeps_less_than_one_number_a_question(name):
    arrays, rules = arrays_of(np.linspace(-3, 3, 10_000)), design(name)
    Engine(arrays, rules, [1]).prepare()
    tracemalloc.start()
    try:
        engine = Engine(arrays, rules, [2])
        assert len(engine.prepare()) == 2
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 8 * len(arrays)


def test_arrays_with_other_difficulties_keep_none_of_the_old_tables():
    arrays, rules = arrays_of([-1, 0, 1]), design("owen")
    assert Engine(arrays, rules, [1]).question[0] == 1
    moved = replace(arrays, items=arrays_of([0, 1, 2]).items)
    assert Engine(moved, rules, [1]).question[0] == 0
