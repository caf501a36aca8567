from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ucat import typed
from ucat.records import Accepted, Kind, Question


def number(text, tolerance="", unit=""):
    return Question(
        1, "?", (), 0, kind=Kind.NUMBER, accepted=(Accepted(text, tolerance),), unit=unit
    )


@pytest.mark.parametrize(
    ("value", "forms"),
    [
        (
            Fraction(1, 2),
            ["0.5", "0,5", ".50", "1/2", " 2 / 4 ", "½", "+.5", "5e-1", "0,500", "٠.٥"],
        ),
        (Fraction(-3, 2), ["-1.5", "−1,5", "-1 1/2", "- 3/2", "-1½"]),
        (1000, ["1000", "1 000", "1'000", "1,000.0", "1.000,0", "1e3", "1 x 10^3", "1000."]),
        (1234567, ["1,234,567", "1.234.567", "1 234 567"]),
        (Fraction(3142, 1000), ["3.142", "3,1420"]),
    ],
)
def test_every_way_of_typing_a_number_reads_the_same(value, forms):
    assert [typed.read_number(form) for form in forms] == [value] * len(forms)


def test_a_number_that_reads_two_ways_is_asked_again():
    with pytest.raises(typed.Unclear, match=r"Type 1000 or 1\.000"):
        typed.cleaned(number("1000"), "1,000")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1+1",
        "2*3",
        "3²",
        "1/0",
        "nan",
        "1_0",
        "1 2",
        "1,2,3",
        "9e9999",
        "5 m",
        "__import__('os')",
    ],
)
def test_nothing_but_a_number_is_taken_for_one(text):
    with pytest.raises(typed.Unclear):
        typed.cleaned(number("2", unit="cm"), text)


def test_the_unit_may_be_typed_too():
    assert all(typed.is_right(number("12", unit="cm²"), t) for t in ["12", "12cm2", "12 CM^2"])
    assert typed.is_right(number("-3.5", unit="$"), "-$3.50")


def test_a_tolerance_includes_its_ends_exactly():
    near = number("0.3", "0.1")
    assert [typed.score(near, t) for t in ["0.19", "0.2", "0.4", "0.41"]] == [0, 1, 1, 0]
    share = number("-50", "2%")
    assert [typed.score(share, t) for t in ["-48.9", "-49", "-51", "-51.1"]] == [0, 1, 1, 0]


def test_a_text_ignores_case_and_spacing_and_nothing_else():
    question = Question(
        1, "?", (), 0, kind=Kind.TEXT, accepted=(Accepted("São Paulo"), Accepted("1 1/2"))
    )
    typings = ["  SÃO   paulo", "sãopaulo", "sa\u0303o paulo", "Sao Paulo", "11/2"]
    assert [typed.score(question, text) for text in typings] == [1, 1, 1, 0, 0]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789.,/ -+e^x½'%٣", max_size=12))
def test_any_typing_is_a_number_or_is_asked_again(text):
    try:
        assert isinstance(typed.read_number(text, "%"), Fraction)
    except typed.Unclear as unclear:
        assert "Type" in str(unclear)
