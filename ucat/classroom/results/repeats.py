"""Answers that a student gave after being shown the key. They tell of memory, not the question."""

import numpy as np

from ucat.classroom.course.settings.recorded import rules_of
from ucat.classroom.results.load import AnswerColumns, Results
from ucat.classroom.results.names import Who, who_sat
from ucat.measurement.models import Bools
from ucat.text import name_key


def after_the_key(results: Results, answers: AnswerColumns) -> Bools:
    """For each of `answers`, which are in the history's order."""
    given_alike = results.columns.alike("design", "design_data", "rules_data")
    showed_keys = given_alike.where(lambda sitting: rules_of(sitting).shows_keys)
    showings = np.flatnonzero(showed_keys[answers.sitting])
    if not len(showings):
        return np.zeros(len(answers), dtype=bool)
    student = who_sat(results.columns).map(_identity).codes.astype(np.int64)
    pair = student[answers.sitting] * len(results.bank.questions) + answers.question
    shown, first = np.unique(pair[showings], return_index=True)
    place = np.minimum(np.searchsorted(shown, pair), len(shown) - 1)
    later: Bools = (shown[place] == pair) & (np.arange(len(pair)) > showings[first][place])
    return later


def _identity(who: Who) -> tuple[str, str, str]:
    return name_key(who.student_id), "" if who.student_id else name_key(who.name), who.site
