"""How many questions a test will take on this bank, found by trying it on a simulated class."""

from dataclasses import replace
from statistics import median

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.selection.pretests import pretests_per_sitting
from ucat.adaptive.simulation import Students, simulate
from ucat.records import Bank
from ucat.text import count
from ucat.units import to_logits

_STUDENTS = 200
_MOST = (5, 95)  # percentiles


def length_in_words(bank: Bank, design: Design) -> str:
    """With the unscored questions too: they take as long. The class is at the bank's middle."""
    arrays = BankArrays.of(bank)
    check_design(design, arrays)
    unscored = design.warm_up + pretests_per_sitting(design, arrays)
    if design.length:
        return count(design.length + unscored, "question")
    middle = to_logits(median(each.difficulty for each in bank.questions if each.in_use))
    first_go = replace(design, avoid_repeats=False, start_from_last=False)
    lengths = simulate(arrays, first_go, Students.normal(_STUDENTS, 1, middle)).result.length
    low, high = np.percentile(lengths + unscored, _MOST, method="nearest")
    return count(int(high), "question") if low == high else f"usually {low} to {high} questions"
