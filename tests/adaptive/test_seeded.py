"""A seed gives the questions and figures that it gave in release 1.0.0."""

import json
from pathlib import Path

import pytest

from tests.adaptive.seeded import CASES, run
from ucat.adaptive.bank_arrays import BankArrays

LINES = Path(__file__).with_name("seeded-1.0.0.jsonl").read_text(encoding="utf-8").splitlines()
RELEASED = {json.loads(line)["case"]: line for line in LINES}


def within_rounding(text):
    return pytest.approx(float(text), abs=2e-5)


@pytest.mark.parametrize("case", CASES)
def test_a_seed_gives_what_it_gave_in_the_first_release(case):
    found = json.loads(run(case, BankArrays.from_questions))
    assert found == json.loads(RELEASED[case], parse_float=within_rounding)
