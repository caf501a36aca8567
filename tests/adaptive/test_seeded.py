"""A seed gives the questions and figures that it gave in release 1.0.0."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.adaptive.seeded import CASES, bank_of, run
from ucat import api
from ucat.adaptive.bank_arrays import BankArrays

LINES = Path(__file__).with_name("seeded-1.0.0.jsonl").read_text(encoding="utf-8").splitlines()
RELEASED = {json.loads(line)["case"]: line for line in LINES}
# Their second sitting has no wrong answer, which 1.0.0 didn't show as a bound.
ALL_RIGHT_UNDER_A_PRIOR = ("band on 3pl", "interval")


def within_rounding(text):
    return pytest.approx(float(text), abs=2e-5)


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_what_it_gave_in_the_first_release(case):
    """There the listing was named ucat, no design allowed for guessing, and nobody guessed."""
    model, name, options = CASES[case]
    bank = replace(bank_of(model), exact=True)
    design = api.load_design("original" if name == "ucat" else name, guessing=False, **options)
    found = json.loads(run(case, bank, design, BankArrays.of(bank)))
    released = json.loads(RELEASED[case], parse_float=within_rounding)
    if case in ALL_RIGHT_UNDER_A_PRIOR:
        released["sittings"][1][4] = "at least"
    assert found == released
