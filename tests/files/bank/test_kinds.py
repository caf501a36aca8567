"""Typed questions, drafts, passages and pictures in a question file."""

from dataclasses import replace

import pytest

from ucat.errors import FaultyFile
from ucat.files.bank.passages import new_passage
from ucat.files.bank.reader import parse_bank
from ucat.files.bank.writer import format_bank, rewrite_bank
from ucat.records import Accepted, Bank, Kind, Passage, Picture, Question

BY_HAND = """Science

1; unit=m/s²
How fast does a stone gain speed?
= 9.8 +- 0.1
110

passage=Volcanoes; picture=cone.png; description=A cone;; cut open
Magma rises.
It cools.

1815 was a bad year.

2; passage=volcanoes
What rises?
=Magma
= molten rock
90

3; passage=Volcanoes; picture=map.jpg
Which formula adds?
=SUM(A1)
=MAX(A1)
1
100

4
Not finished
Yes
No
?
100
"""
VOLCANOES = Passage(
    "Volcanoes",
    "Magma rises.\nIt cools.\n\n1815 was a bad year.",
    Picture("cone.png", "A cone; cut open"),
)


def test_a_bank_typed_by_hand_holds_every_kind():
    bank = parse_bank(BY_HAND).bank
    assert bank.title == "Science"
    assert (bank[1].kind, bank[1].unit) == (Kind.NUMBER, "m/s²")
    assert bank[1].accepted == (Accepted("9.8", "0.1"),)
    assert bank[2].kind is Kind.TEXT
    assert bank[2].accepted == (Accepted("Magma"), Accepted("molten rock"))
    assert bank[2].passage == bank[3].passage == VOLCANOES
    assert (bank[3].options, bank[3].picture) == (("=SUM(A1)", "=MAX(A1)"), Picture("map.jpg"))
    assert [question.in_use for question in bank] == [True, True, True, False]
    assert parse_bank(format_bank(bank)).bank == bank


def test_a_rewrite_changes_kinds_and_passages_in_place():
    parsed = parse_bank(BY_HAND)
    old = parsed.bank
    shorter = replace(VOLCANOES, text="7\n\n  indented @")
    bank = old.with_questions(
        [
            replace(old[1], kind=Kind.CHOICE, accepted=(), unit="", options=("a", "b", "c"), key=3),
            replace(old[2], passage=shorter, accepted=(Accepted("4 July"), Accepted("007"))),
            replace(old[3], passage=shorter),
            replace(old[4], key=2, passage=new_passage("Another one.")),
            Question(5, "A typed draft", (), 0, kind=Kind.TEXT),
        ]
    )
    assert parse_bank(rewrite_bank(BY_HAND, parsed, bank)).bank == bank


def test_a_guessing_share_goes_above_a_passage_that_opens_the_bank():
    text = BY_HAND[BY_HAND.index("passage=") :]
    bank = replace(parse_bank(text).bank, guessing=0.5)
    assert parse_bank(rewrite_bank(text, parse_bank(text), bank)).bank == bank


def test_a_plain_bank_stays_ten_lines_a_question():
    bank = Bank((Question(1, "Which?", tuple("abcde"), 2),))
    assert format_bank(bank) == "1\nWhich?\na\nb\nc\nd\ne\n2\n100\n\n"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("9.8 +- 0.1", "1,000", "two ways"),
        ("9.8 +- 0.1", "9.8 +- much", "a tolerance is"),
        ("9.8 +- 0.1", "fast", "must be a number"),
        ("=Magma\n= molten rock", "= 12 cm", "unit=cm"),
        ("=Magma", "Magma", "a line starting with ="),
        ("passage=volcanoes", "passage=Rivers", "no passage called 'Rivers'"),
        ("\n1815 was a bad year.\n\n", "", "Put a blank line"),
        ("map.jpg", "../map.jpg", "no folder"),
        ("4\nNot", "4; unit=cm\nNot", "typed number"),
    ],
)
def test_a_slip_is_named(old, new, said):
    with pytest.raises(FaultyFile, match=said):
        parse_bank(BY_HAND.replace(old, new))
