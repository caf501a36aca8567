"""The ability that a fit is judged at: the peak of each student's likelihood."""

import numpy as np

from ucat.measurement.ability import maximum_likelihood
from ucat.measurement.batches import batches, ordered_patterns, single, single_items
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Floats, Items
from ucat.measurement.running_likelihood import LikelihoodTable


def likeliest(items: Items, given: Responses, students: int) -> Floats:
    """NaN for an extreme score, which has no peak. `items` is the bank."""
    table = LikelihoodTable.if_it_helps(items, given.question)
    curves, ability = single_items(items), np.empty(students)
    for batch in batches(given.student, students):
        question, score = given.question[batch.answers], given.score[batch.answers]
        near = single(table.peaks(batch.group, question, score, batch.size)) if table else None
        found = maximum_likelihood(ordered_patterns(batch, curves.take(question), score), near)
        ability[batch.groups] = np.where(found.bound, np.nan, found.ability)
    return ability
