import doctest
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.adaptive.banks import questions_of
from tests.support import ROOT
from ucat import api
from ucat.errors import UsageError

BANK = api.Bank(tuple(questions_of([0] * 4)))


def test_the_manuals_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", manual, re.S))
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(test)
    assert not failed and tried > 10


def test_a_pattern_on_equal_questions_gives_the_log_odds():
    measure = api.score(BANK, {1: 1, 2: 1, 3: 1, 4: 0}, "original").measure
    assert measure.ability == pytest.approx(100 + 10 * np.log(3))


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.score(BANK, {9: 1}),
        lambda: api.score(BANK, {1: 2}),
        lambda: api.Sitting(BANK, seed=1).answer(-1),
        lambda: api.Sitting(BANK, api.load_design(length=9), seed=1),
        lambda: api.load_design("masterly"),
        lambda: api.Sitting(BANK, 5, seed=1),
        lambda: api.Sitting(BANK, seed=1.5),
        lambda: api.Sitting(BANK, seed=1, start=np.nan),
        lambda: api.Sitting("quiz.txt", seed=1),
        lambda: api.score(api.Bank(()), {}),
        lambda: api.score(BANK, [1, 0]),
        lambda: api.simulate(BANK, students=10.5),
        lambda: api.simulate(BANK, mean=np.nan),
        lambda: api.simulate(BANK, sd="10"),
        lambda: api.load_design(se=np.nan),
        lambda: api.calibrate(BANK, [[1, 0, 2, 1]]),
        lambda: api.calibrate(BANK, [[1, 0, np.inf, 1]]),
        lambda: api.calibrate(BANK, [[1, 0, 1, 1], [1]]),
        lambda: api.calibrate(BANK, [[1, 0]]),
        lambda: api.calibrate(BANK, [[1, 0, 0.5, 1]]),
        lambda: api.calibrate(BANK, [[1, 0, 0, 1]], method="cmle"),
    ],
)
def test_misuse_gets_a_plain_error(call):
    with pytest.raises(UsageError):
        call()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"c": 25}, "Question 2: c must be a number from 0 to 0.99, not 25"),
        ({"a": 0}, "a must be a number from 0.01 to 20"),
        ({"difficulty": np.nan}, "difficulty must be a number"),
        ({"difficulty": "100"}, "difficulty must be a number"),
        ({"key": 0}, "from 1 to 4, not 0"),
        ({"scores": (2, 0)}, "each of 4 options"),
        ({"scores": (2, 1, 0, 0), "steps": (np.nan, 1)}, "each step must be"),
        ({"omega": 0.2}, "needs 'guess'"),
        ({"id": 1}, "Two questions have the identifier 1"),
    ],
)
def test_every_call_refuses_an_unsound_question_by_name(fields, words):
    first, second, *rest = BANK
    bank = api.Bank((first, replace(second, **fields), *rest))
    for call in (
        lambda: api.Sitting(bank, seed=1),
        lambda: api.score(bank, {1: 1}),
        lambda: api.simulate(bank, students=5),
        lambda: api.calibrate(bank, [[1, 0, 0, 1]]),
    ):
        with pytest.raises(api.UcatError, match=words):
            call()


def test_numpy_numbers_and_a_designs_name_give_what_plain_ones_do():
    plain = api.simulate(BANK, api.load_design("owen", length=3, cuts=[100]), students=50, seed=2)
    design = api.load_design("owen", length=np.int64(3), cuts=np.array([100]))
    assert api.simulate(BANK, design, students=np.int32(50), seed=np.uint8(2)) == plain
    answers = {np.int64(1): np.int8(1), np.int64(2): np.False_}
    assert api.score(BANK, answers, "owen") == api.score(
        BANK, {1: 1, 2: 0}, api.load_design("owen")
    )


def test_a_simulation_gives_the_commands_advice(ucat):
    path = ROOT / "banks" / "geography.txt"
    said = ucat("simulate", path, "--students", 200, "--json").json["advice"]
    figures = api.simulate(api.load_bank(path), students=200)
    assert said and figures.advice == said == figures.in_logits().advice


def test_a_loaded_banks_drafts_are_never_asked(tmp_path):
    path = tmp_path / "quiz.txt"
    path.write_text("1\nKeyed?\nyes\nno\n1\n100\n\n2\nUnkeyed?\nyes\nno\n?\n100\n")
    sitting = api.Sitting(api.load_bank(path), "original", seed=1)
    assert sitting.question.text == "Keyed?"
    sitting.answer(1)
    assert sitting.question is None
