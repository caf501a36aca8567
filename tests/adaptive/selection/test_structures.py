"""Paths and scores worked out from Xiao's (1993) and Linacre's (2000) descriptions."""

import numpy as np
import pytest

from tests.adaptive.banks import WIDE, arrays_of, design, questions_of, sat
from tests.adaptive.studies import cheat
from ucat import api
from ucat.adaptive.design.design import STRUCTURED_SELECTIONS
from ucat.adaptive.simulation import Students
from ucat.errors import UsageError
from ucat.records import Bank, Ended

EVERY_UNIT = range(60, 141)
NINE_LEVELS = np.repeat(np.arange(60, 141, 10), 12)


def path(name, units, answers, start=None, **options):
    """The difficulties asked, and the sitting. The bank has guessing, as a teacher's does."""
    bank = Bank(tuple(questions_of((np.array(units) - 100) / 10)))
    sitting = api.Sitting(bank, api.load_design(name, **options), seed=1, start=start)
    asked = []
    for answer in answers.replace(" ", ""):
        asked.append(round(sitting.question.difficulty))
        sitting.answer(int(answer == "R"))
    return asked, sitting


@pytest.mark.parametrize(
    ("answers", "wanted", "score"),
    [
        ("RWRRW", [100, 101, 97, 108, 109], 3.5),
        ("WWWWR", [100, 97, 90, 72, 70], 1),
        ("RRRRR", [100, 101, 108, 109, 130], 5),
    ],
)
def test_flexilevel_takes_the_next_unused_question_on_that_side(answers, wanted, score):
    asked, sitting = path("flexilevel", [130, 70, 72, 90, 97, 100, 101, 108, 109], answers)
    assert (asked, sitting.result().own_score.value) == (wanted, score)
    assert sitting.ended


def test_a_large_bank_gives_flexilevel_an_even_ladder():
    assert path("flexilevel", EVERY_UNIT, "RWRRW", length=5)[0] == [100, 110, 90, 120, 130]


def test_a_pyramid_has_equal_steps_and_spans_the_bank():
    asked, sitting = path("pyramidal", EVERY_UNIT, "RRRRR", length=5)
    assert (asked, sitting.result().own_score.value) == ([100, 110, 120, 130, 140], 120)
    assert path("pyramidal", NINE_LEVELS, "RWWWRR", stride=10)[0] == [100, 110, 100, 90, 80, 90]


def test_robbins_monro_steps_shrink():
    asked, sitting = path("robbins-monro", EVERY_UNIT, "RWRWW", stride=24)
    assert asked == [100, 100 + 24, 124 - 12, 112 + 8, 120 - 6]
    assert sitting.result().own_score.value == pytest.approx(114)
    assert path("robbins-monro", EVERY_UNIT, "WR")[0] == [100, 80]


def test_stradaptive_moves_a_level_and_stays_at_the_top():
    asked, sitting = path("stradaptive", NINE_LEVELS, "RWRRRWW", start=120)
    assert asked == [120, 130, 120, 130, 140, 140, 130]
    assert sitting.result().own_score.value == 140


@pytest.mark.parametrize(
    ("routing", "level"), [("RRRRRRR", 130), ("RWRWRWR", 100), ("WWWWWWR", 85)]
)
def test_two_stage_adapts_once(routing, level):
    asked, sitting = path("two-stage", np.repeat([70, 85, 100, 115, 130], 20), routing + "R" * 13)
    assert asked == [100] * 7 + [level] * 13 and sitting.ended is Ended.LENGTH
    right = routing.count("R")
    assert sitting.result().own_score.value == pytest.approx(
        (right * 100 + 13 * level) / (right + 13)
    )


@pytest.mark.parametrize(
    ("answers", "levels", "score"),
    [
        ("RRRRW RWRWR WWRRW", [100, 110, 120], 110),
        ("WWRWW WWRRW RRRWW", [100, 90, 80], 80),
        ("RRRRR" * 5, [100, 110, 120, 130, 140], 140),
        ("WWWWW" * 5, [100, 90, 80, 70, 60], None),
    ],
)
def test_binet_goes_on_until_the_result_turns(answers, levels, score):
    asked, sitting = path("binet", NINE_LEVELS, answers)
    assert asked == np.repeat(levels, 5).tolist() and sitting.ended is Ended.LEVEL_FOUND
    own = sitting.result().own_score
    assert (own and own.value) == score


def test_testlets_go_up_stay_or_go_down():
    asked, sitting = path("testlets", NINE_LEVELS, "RRRW RWRW WWRW RRRR WWWW")
    assert asked == np.repeat([100, 110, 110, 100, 110], 4).tolist()
    assert sitting.result().own_score.value == 100


def test_a_bank_typed_as_easy_middling_and_hard_has_three_levels():
    asked, sitting = path("binet", np.repeat([90, 100, 110], 30), "R" * 10)
    assert asked == [100] * 5 + [110] * 5 and sitting.ended


def test_a_warm_up_moves_nobody_through_the_structure():
    asked, sitting = path("pyramidal", NINE_LEVELS, "WW RR", stride=10, warm_up=2)
    assert (asked[2:], sitting.result().own_score.value) == ([100, 110], 105)


def test_a_setting_that_the_structure_would_ignore_is_refused():
    with pytest.raises(UsageError, match="success_rate has no effect"):
        api.load_design("binet", success_rate=70)
    with pytest.raises(UsageError, match="stride has no effect"):
        api.load_design(stride=5)


@pytest.mark.parametrize("name", STRUCTURED_SELECTIONS)
def test_the_ranges_hold_the_truth(name):
    engine, students = sat(arrays_of(WIDE), design(name), 300)
    result = engine.result()
    assert 0.6 < np.mean(np.abs(result.ability - students.ability) <= result.se) < 0.78


@pytest.mark.parametrize("name", STRUCTURED_SELECTIONS)
def test_failing_on_purpose_and_mending_it_in_review_gains_little(name):
    _, engine = cheat(arrays_of(WIDE), design(name), Students.of(np.zeros(100), 1))
    assert engine.result().ability.mean() < 0.3
