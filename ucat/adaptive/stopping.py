"""When a sitting ends, and why."""

import numpy as np

from ucat.adaptive import further_stops
from ucat.adaptive.answer_log import NONE
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.classification import decide
from ucat.adaptive.design.design import Design
from ucat.adaptive.estimators import Estimator
from ucat.adaptive.lengths import fewest_for_precision
from ucat.adaptive.selection.selector import Selector
from ucat.adaptive.selection.topics import TopicPlan
from ucat.measurement.models import Bools, Ints, slice_if_all
from ucat.records import Ended
from ucat.units import span_to_logits, span_to_units

# In arrays, an ending is its index in Ended.
CODE = {ended: index for index, ended in enumerate(Ended)}
# The endings that the answers bring about, and that a review can therefore undo.
BY_RULE = (
    Ended.PRECISION,
    Ended.LENGTH,
    Ended.EXHAUSTED,
    Ended.ALIKE,
    Ended.DECIDED,
    Ended.LEVEL_FOUND,
    Ended.UNCHANGEABLE,
)
_ROUNDING = 1e-9


class Stopping:
    def __init__(self, arrays: BankArrays, design: Design, students: int) -> None:
        self._design = design
        self._max_length = design.length or design.max_length or len(arrays) + 1
        self._limit = np.full(students, self._max_length)  # a review can raise it
        self._length_at_review = np.zeros(students, dtype=np.intp)
        shortages = TopicPlan.of(arrays, design).shortages()
        self._topic_runs_out_at = min(shortages.values(), default=None)
        self._fewest_for_precision = fewest_for_precision(design, arrays.most_information)

    def after_review(self, rows: Ints, *, length: Ints, moved_far: Bools) -> None:
        """These students changed answers in review.

        Where that moved the measure far, the earlier questions were aimed at another ability, so
        as many may be asked again.
        """
        self._length_at_review[rows] = length
        self._limit[rows[moved_far]] = length[moved_far] + self._max_length

    def reasons(self, estimator: Estimator, selector: Selector, rows: Ints) -> Ints:
        """Each student's index in Ended, or −1 to go on. Of two rules that hold, the later wins."""
        design, log = self._design, estimator.log
        these = slice_if_all(rows, log.students)
        length = log.length[these]
        ended = np.full(len(rows), NONE)
        ended[selector.remaining[these] == 0] = CODE[Ended.EXHAUSTED]
        if self._topic_runs_out_at is not None:
            ended[length >= self._topic_runs_out_at] = CODE[Ended.EXHAUSTED]
        ended[length >= self._limit[these]] = CODE[Ended.LENGTH]
        if design.length:
            return ended

        # Each rule below is costly, so it is worked out only for the students whom it could stop.
        may_stop = length >= design.min_length
        if design.full_length_for == "everyone":
            return ended
        if design.full_length_for == "fails" and len(tested := np.flatnonzero(may_stop)):
            may_stop[tested] = decide(estimator, rows[tested]).grade > 0
        if design.is_structured:
            ended[may_stop & selector.structure_finished(estimator, rows)] = CODE[Ended.LEVEL_FOUND]
        if design.reach and len(tested := np.flatnonzero(may_stop & (ended == NONE))):
            distance = selector.distance_to_nearest(estimator, rows[tested])
            out_of_reach = distance > span_to_logits(design.reach) + _ROUNDING
            ended[tested[out_of_reach]] = CODE[Ended.EXHAUSTED]

        since_review = length - self._length_at_review[rows]
        if design.alike and len(
            tested := np.flatnonzero(may_stop & (since_review >= design.alike))
        ):
            all_alike = log.extreme(rows[tested]) != 0
            ended[tested[all_alike]] = CODE[Ended.ALIKE]

        may_stop &= selector.topics_covered(rows)
        if design.curtail:
            left = np.minimum(self._limit[rows] - length, selector.remaining[rows])
            # With more to come than has been answered, nearly any grade could still change.
            if len(tested := np.flatnonzero(may_stop & (ended == NONE) & (left <= length))):
                fixed = further_stops.cannot_change(estimator, rows[tested], left[tested])
                ended[tested[fixed]] = CODE[Ended.UNCHANGEABLE]
        if (design.far_se or design.least_change) and len(tested := np.flatnonzero(may_stop)):
            precise = further_stops.precise_enough(estimator, rows[tested])
            ended[tested[precise]] = CODE[Ended.PRECISION]

        if design.stops_when_sure and len(tested := np.flatnonzero(may_stop)):
            ended[tested[decide(estimator, rows[tested]).settled]] = CODE[Ended.DECIDED]

        if not estimator.sequential:
            may_stop &= length >= self._fewest_for_precision
        if design.se and len(tested := np.flatnonzero(may_stop)):
            estimate = estimator.measure(rows[tested])
            precise = (span_to_units(estimate.se) <= design.se) & (estimate.bound == 0)
            if design.cuts and precise.any():
                precise[precise] = ~decide(estimator, rows[tested[precise]]).may_be_luck
            ended[tested[precise]] = CODE[Ended.PRECISION]
        return ended
