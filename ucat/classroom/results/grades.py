"""How many got each grade."""

from collections import Counter

import numpy as np

from ucat.files.history.columns import SittingColumns
from ucat.measurement.models import Ints


def tally_of_grades(sittings: SittingColumns, indices: Ints) -> str:
    """`12 pass, 3 fail`, the best first. Empty if none of these has a grade."""
    decisions = sittings.column("decision")
    graded = indices[decisions.where(bool)[indices]]
    best_first = np.argsort(-np.nan_to_num(sittings.latest_percents()[graded]), kind="stable")
    grades = Counter(decisions.take(graded[best_first]).tolist())
    return ", ".join(f"{number:,} {grade}" for grade, number in grades.items())
