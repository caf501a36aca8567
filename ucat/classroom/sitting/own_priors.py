"""Where a student starts, and how sure that is, from a column of the class list."""

import math
from dataclasses import replace

from ucat.adaptive.design.design import Design
from ucat.adaptive.priors import Prior, Regression
from ucat.classroom.course.plan.classes import Roster, Student
from ucat.errors import UsageError
from ucat.files.history.index import Index
from ucat.text import shorten

_USUAL_ERROR = 5.0  # units, where the design has no target


def has_column(roster: Roster, column: str) -> bool:
    return any(student.value_of(column) is not None for student in roster.students)


def require_column(design: Design, roster: Roster) -> None:
    column = design.prior_from
    if column and not has_column(roster, column):
        raise UsageError(
            f"prior_from names '{shorten(column)}', but no student has a value for that. "
            "Add the class again with `ucat add-class --keep`, or leave prior_from out."
        )


def from_the_roster(
    design: Design, student: Student, roster: Roster, earlier: Index
) -> tuple[Design, float | None]:
    """This student's design and start. With nothing to go by, the same design and no start."""
    student = roster.owner(identifier=student.id, name=student.name) or student
    if (value := student.value_of(design.prior_from)) is None:
        return design, None
    regression = regression_on(design.prior_from, roster, earlier, without=student)
    if regression is None:
        return design, None
    prior = prior_at(value, regression, design)
    if prior.sd > 2 * design.prior_sd:  # a value far from all the others says nothing
        return design, None
    return as_sure_as(prior, design), round(prior.mean, 1)


def regression_on(
    column: str, roster: Roster, earlier: Index, without: Student | None = None
) -> Regression | None:
    """Of each student's latest measure. None until there are enough."""
    measures = {}
    for identifier, name, ability in earlier.abilities():
        if owner := roster.owner(identifier=identifier, name=name):
            measures[owner.id] = ability
    if without:
        measures.pop(without.id, None)
    known = {
        student.id: value
        for student in roster.students
        if student.id in measures and (value := student.value_of(column)) is not None
    }
    return Regression.learnt(list(known.values()), [measures[each] for each in known])


def prior_at(value: float, regression: Regression, design: Design) -> Prior:
    return regression.prior(value, error=design.se or _USUAL_ERROR)


def as_sure_as(prior: Prior, design: Design) -> Design:
    if not design.uses_prior or design.has_common_prior:
        return design
    # In whole units, so that a class shares a few grids and doesn't build one each.
    return replace(design, prior_sd=float(min(math.ceil(prior.sd), design.prior_sd)))
