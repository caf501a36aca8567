"""When a sitting ends, and why."""

import numpy as np

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import decide
from ucat.adaptive.design.design import Design
from ucat.adaptive.estimators import Estimator
from ucat.adaptive.lengths import fewest_for_precision
from ucat.adaptive.selection.selector import Selector
from ucat.adaptive.selection.topics import TopicPlan
from ucat.measurement.models import Bools, Ints
from ucat.records import Ended
from ucat.units import span_to_logits, span_to_units

CODE = {ended: index for index, ended in enumerate(Ended)}


class Stopping:
    def __init__(self, pool: BankArrays, design: Design, students: int) -> None:
        self._design = design
        self._most = design.length or design.max_length or len(pool) + 1
        self._limit = np.full(students, self._most)
        self._reopened_at = np.zeros(students, dtype=np.intp)
        self._shares_last = min(TopicPlan.of(pool, design).shortages().values(), default=None)
        self._fewest = fewest_for_precision(design, pool.most_information)

    def reconsider(self, rows: Ints, length: Ints, moved: Bools) -> None:
        """These students changed answers in review; for some, that `moved` the measure far.

        Their earlier questions were aimed at another ability, so they may be asked as many again.
        """
        self._reopened_at[rows] = length
        self._limit[rows[moved]] = length[moved] + self._most

    def reasons(self, estimator: Estimator, picker: Selector, rows: Ints) -> Ints:
        """Each student's index in Ended, or −1 to go on. The later rules here take precedence."""
        design, length = self._design, estimator.sheet.length[rows]
        ended = np.full(len(rows), NONE)
        ended[picker.left[rows] == 0] = CODE[Ended.EXHAUSTED]
        if self._shares_last is not None:
            ended[length >= self._shares_last] = CODE[Ended.EXHAUSTED]
        ended[length >= self._limit[rows]] = CODE[Ended.LENGTH]
        if design.length:
            return ended
        free = length >= design.min_length
        if design.reach and len(some := np.flatnonzero(free & (ended == NONE))):
            far = picker.gap(estimator, rows[some]) > span_to_logits(design.reach) + 1e-9
            ended[some[far]] = CODE[Ended.EXHAUSTED]
        run = length - self._reopened_at[rows]
        if design.alike and len(some := np.flatnonzero(free & (run >= design.alike))):
            ended[some[estimator.sheet.patterns(rows[some]).extreme() != 0]] = CODE[Ended.ALIKE]
        free &= picker.covered(rows)
        if design.cuts and len(some := np.flatnonzero(free)):
            ended[some[decide(estimator, rows[some])[1]]] = CODE[Ended.DECIDED]
        if not estimator.sequential:
            free &= length >= self._fewest  # saves measuring those who can't be there yet
        if design.se and len(some := np.flatnonzero(free)):
            _, se, bound = estimator.report(rows[some])
            ended[some[(span_to_units(se) <= design.se) & (bound == 0)]] = CODE[Ended.PRECISION]
        return ended
