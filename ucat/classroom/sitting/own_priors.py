"""Where a student starts, and how sure that is, from a column of the class list."""

import math
from dataclasses import replace

from ucat.adaptive.design.design import Design
from ucat.adaptive.priors import Regression
from ucat.classroom.course.plan.classes import Roster, Student
from ucat.errors import UsageError
from ucat.files.history.index import Index
from ucat.text import shorten

_USUAL_ERROR = 5.0  # units, where the design has no target


def require_column(design: Design, roster: Roster) -> None:
    column = design.prior_from
    if column and all(student.value_of(column) is None for student in roster.students):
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
    measures = {}  # each other student's latest
    for identifier, name, ability in earlier.abilities():
        owner = roster.owner(identifier=identifier, name=name)
        if owner and owner.id != student.id:
            measures[owner.id] = ability
    known = {
        other.id: theirs
        for other in roster.students
        if other.id in measures and (theirs := other.value_of(design.prior_from)) is not None
    }
    regression = Regression.learnt(list(known.values()), [measures[each] for each in known])
    if regression is None:
        return design, None
    prior = regression.prior(value, error=design.se or _USUAL_ERROR)
    if prior.sd > 2 * design.prior_sd:  # a value far from all the others says nothing
        return design, None
    if design.uses_prior and not design.has_common_prior:
        # In whole units, so that a class shares a few grids and doesn't build one each.
        design = replace(design, prior_sd=float(min(math.ceil(prior.sd), design.prior_sd)))
    return design, round(prior.mean, 1)
