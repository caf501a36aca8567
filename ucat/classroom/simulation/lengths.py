"""How many questions a test will take on this bank, found by trying it on a simulated class."""

from dataclasses import replace
from statistics import median

import numpy as np

from ucat.adaptive.selection.pretests import pretests_per_sitting
from ucat.adaptive.simulation import Students, simulate
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.openings import Openings
from ucat.classroom.sitting.seats import Seats
from ucat.text import count
from ucat.units import to_logits

_STUDENTS = 200
_MOST = (5, 95)  # percentiles


def length_in_words(
    course: Course, settings: Settings, test: NamedTest | None, whole: BankState | None = None
) -> str:
    """On the test's own part of the bank, with the class at the bank's middle.

    The unscored questions count too: they take as long. `test` needn't have been added yet.
    `whole` is the course's bank, for several calls to share its arrays.
    """
    bank, whole = course.bank, whole or BankState(course.bank)
    whole.check(settings.design)
    openings = Openings(course, settings, test, Clock())
    part = openings.part(course.plan(), whole, Seats().taken(course.history))
    design, arrays = part.design, whole.withholding(part.withheld).arrays
    unscored = design.warm_up + pretests_per_sitting(design, arrays)
    if design.length:
        return count(design.length + unscored, "question")
    middle = to_logits(median(each.difficulty for each in bank.questions if each.in_use))
    first_go = replace(design, avoid_repeats=False, start_from_last=False)
    lengths = simulate(arrays, first_go, Students.normal(_STUDENTS, 1, middle)).result.length
    low, high = np.percentile(lengths + unscored, _MOST, method="nearest")
    return count(int(high), "question") if low == high else f"usually {low} to {high} questions"
