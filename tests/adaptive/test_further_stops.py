import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, reasons, sat
from ucat.adaptive.engine import Engine
from ucat.adaptive.stopping import CODE
from ucat.errors import UsageError
from ucat.records import Ended

FLAT = arrays_of([0] * 40)
TO_THE_END = {"cuts": [100], "classify": "measure", "se": False, "alike": False}


def length_of(rules, scores):
    engine = Engine(FLAT, rules, [1])
    for score in scores:
        engine.answer(int(score))
    return engine.result().length[0], reasons(engine)


@pytest.mark.parametrize(
    ("scores", "length"), [("11111100000", 6), ("00100100111", 8), ("10101010111", 10)]
)
def test_best_of_eleven_ends_at_the_sixth_right_or_wrong_answer(scores, length):
    rules = design(**TO_THE_END, max_length=11, curtail=True)
    assert length_of(rules, scores) == (length, {Ended.UNCHANGEABLE})


@pytest.mark.parametrize(
    ("name", "options"),
    [("ucat", {"cuts": ["60%"]}), ("ucat", TO_THE_END | {"cuts": [92, 108]}), ("mastery", {})],
)
def test_curtailing_shortens_sittings_and_changes_no_grade(name, options):
    random = np.random.default_rng(1)
    arrays = arrays_of(WIDE[::4], a=random.uniform(0.6, 1.6, 75), c=[0.2] * 75)
    full, short = (
        sat(arrays, design(name, **options, max_length=20, curtail=curtail), 200)[0].result()
        for curtail in (False, True)
    )
    assert (short.decision == full.decision).all()
    assert short.length.sum() < full.length.sum()


def test_fails_or_everyone_can_be_given_the_full_length():
    def marks(who):
        rules = design(cuts=[100], max_length=25, full_length_for=who)
        return sat(arrays_of(WIDE), rules, 150)[0].result()

    usual, fails = marks(False), marks("fails")
    assert usual.length[usual.decision == 0].min() < 25
    assert set(fails.length[fails.decision == 0]) == {25}
    assert fails.length[fails.decision == 1].min() < 25
    assert set(marks("everyone").length) == {25}


def test_halkitis_stops_sooner_only_far_from_the_banks_mean():
    engine, _ = sat(arrays_of(WIDE), design("halkitis", far_se=5), 200, sd=1.5)
    result, early = engine.result(), engine.ended == CODE[Ended.PRECISION]
    assert 40 < early.sum() < 120 and result.length[early].mean() < 25
    assert (np.abs(result.ability[early]) >= 1.5).all() and (result.se[early] <= 0.5).all()


def test_missouri_can_stop_when_the_measure_steadies():
    # ln(R/W) on equal questions: the ninth answer moves it by ln(5/4) = 0.22, the 11th by 0.18.
    rules = design("missouri", reach=False, least_change=2)
    assert length_of(rules, "10" * 10) == (11, {Ended.PRECISION})


@pytest.mark.parametrize(
    "options",
    [
        {"curtail": True},
        {"far": 20},
        {"far_se": 5},
        {"length": 10, "least_change": 1},
        {"cuts": [100], "max_length": False, "full_length_for": "fails"},
    ],
)
def test_a_rule_that_could_do_nothing_is_refused(options):
    with pytest.raises(UsageError):
        design(**options)
