from dataclasses import replace

import numpy as np
import pytest

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import from_data
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.storage import named_design
from ucat.errors import FaultyFile
from ucat.files.bank.reader import parse_bank
from ucat.files.bank.writer import format_bank, rewrite_bank
from ucat.measurement.bank_model import BankModel
from ucat.records import Bank, Question


def question(options=4, **more):
    return Question(1, "Which?", tuple("abcdefghi"[:options]), 1, **{"difficulty": 110, **more})


@pytest.mark.parametrize("guessing", [1, 0.4, 0])
@pytest.mark.parametrize("options", [3, 4, 9])
def test_the_listed_difficulty_stays_the_even_chance(options, guessing):
    items = BankModel.of(Bank((question(options),), guessing=guessing)).with_floors()
    assert items.expected(np.array([1.0])) == pytest.approx(0.5)
    assert items.expected(np.array([-40.0])) == pytest.approx(guessing / options)


def test_only_typed_difficulties_are_shrunk_and_only_where_the_design_says():
    listed = [{"difficulty": 160}, {"difficulty": 100}, {"difficulty": 140, "range": (137, 143)}]
    listed.append({"difficulty": 120})  # the mean is 130
    bank = Bank(tuple(replace(question(2, **each), id=n) for n, each in enumerate(listed)))
    arrays, design = BankArrays.of(bank), named_design()
    assert arrays.under(design).items.b == pytest.approx([5.7, 0, 4, 2.1])
    stored = from_data(Design, '{"estimate": "ucat-eap", "guessing": true}')
    assert arrays.under(design).under(stored).items.b == pytest.approx([6, 0, 4, 2])


def test_with_two_options_three_in_four_are_right_at_the_listed_difficulty():
    items = BankModel.of(Bank((question(2),))).with_floors()
    assert items.expected(np.array([1.0])) == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("given", "sd"),
    [
        ({}, 0.6),
        ({"difficulty": 100}, 1.2),
        ({"range": (107, 113)}, 0.3),
        ({"range": (90, 96)}, 0.6),
    ],
)
def test_the_curve_is_the_average_over_what_the_difficulty_may_be(given, sd):
    asked = question(**given)
    theta = np.linspace(-5, 5, 21)[:, None]
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    b = (asked.difficulty - 100) / 10 + np.log(2) + sd * nodes
    averaged = (0.25 + 0.75 / (1 + np.exp(b - theta))) @ weights / weights.sum()
    found = BankModel.of(Bank((asked,))).items().expected(theta)[:, 0]
    assert found == pytest.approx(averaged, abs=0.009)


@pytest.mark.parametrize(
    "bank",
    [
        Bank((question(c=0.1),)),
        Bank((question(a=1.4),)),
        Bank((question(guess=-1.0),)),
        Bank((question(scores=(2, 1, 0, 0)),)),
        Bank((question(),), exact=True),
    ],
)
def test_stated_parameters_are_left_alone(bank):
    model, theta = BankModel.of(bank), np.linspace(-3, 3, 7)[:, None]
    assert (model.items().expected(theta) == model.stated.expected(theta)).all()


@pytest.mark.parametrize("title", ["", "Rivers", "Rivers\nof Europe"])
def test_the_guessing_share_is_kept_in_the_file(title):
    bank = Bank((question(),), title)
    text = plain = format_bank(bank)
    for share in (0.35, 0.0, 0.575):
        changed = replace(bank, guessing=share)
        text = rewrite_bank(text, parse_bank(text), changed)
        assert parse_bank(text).bank == parse_bank(format_bank(changed)).bank == changed
    assert "Guessing: 57.5%\n" in text and "Guessing" not in plain
    assert parse_bank(rewrite_bank(text, parse_bank(text), bank)).bank == bank


def test_a_guessing_share_over_the_whole_is_refused():
    with pytest.raises(FaultyFile, match="0% to 100%"):
        parse_bank("Guessing: 140%\n\n" + format_bank(Bank((question(),))))
