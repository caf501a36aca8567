"""Simulated students whose start is predicted as well as a column of the real class list does."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ucat.adaptive.design.design import Design
from ucat.adaptive.priors import FEWEST_STUDENTS, Regression
from ucat.adaptive.simulation import Students
from ucat.classroom.course.course import Course
from ucat.classroom.sitting import own_priors
from ucat.files.history.index import read_index
from ucat.text import count, shorten


class Predicted(NamedTuple):
    design: Design  # with the prior that such a student is given
    students: Students
    words: str


def regression_for(design: Design, course: Course | None) -> Regression | None:
    """Raises UsageError, as a sitting would, for a column that no student has."""
    if not design.prior_from or course is None:
        return None
    roster = course.plan().roster
    own_priors.require_column(design, roster)
    return own_priors.regression_on(design.prior_from, roster, read_index(course.history))


def predicted(design: Design, students: Students, regression: Regression | None) -> Predicted:
    """A prediction that explains the share r² of the abilities' variance σ² is, about their mean,

    r²·θ + N(0, r²(1 − r²)σ²)
    """
    column = shorten(design.prior_from)
    if regression is None:
        words = (
            f"Everyone has the usual start here: what '{column}' predicts is learnt from the "
            f"bank's own classes, once {FEWEST_STUDENTS} students with a value have sat."
        )
        return Predicted(design, students, words)
    prior = own_priors.prior_at(regression.mean_known, regression, design)
    explained = regression.slope**2 * regression.sum_of_squares / regression.students
    share = explained / (explained + prior.sd**2)
    mean, sd = students.ability.mean(), students.ability.std()
    noise = np.random.default_rng(students.seeds[0]).normal(0, sd, len(students))
    start = mean + share * (students.ability - mean) + math.sqrt(share * (1 - share)) * noise
    words = (
        f"Each starts where '{column}' predicts. It explains {share:.0%} of the differences in "
        f"ability, going by {count(regression.students, 'real student')}."
    )
    return Predicted(own_priors.as_sure_as(prior, design), replace(students, start=start), words)
