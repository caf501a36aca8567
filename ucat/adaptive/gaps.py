"""Where on the scale a simulation found the bank short of questions."""

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.percent import cuts_in_logits
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.simulation import Outcome
from ucat.adaptive.stopping import CODE
from ucat.measurement.models import Bools, Floats
from ucat.records import Ended
from ucat.units import span_to_logits, to_units

NEAR = 15  # units: a Rasch question this far off still tells 60% of what it could


def unmet_needs(arrays: BankArrays, design: Design, outcome: Outcome) -> Floats:
    """For each student whom the bank fails, the ability that lacks questions, in units.

    To be measured, a student needs questions near their own ability. To be classified, they need
    them near the nearest cut. But under the confidence-interval rule, one who is far from it is
    decided on any questions, so only those left unsure count.
    """
    if not design.stops_when_sure:
        return to_units(outcome.truth[_too_few_near(outcome.truth, arrays, design, outcome)])
    cuts = cuts_in_logits(arrays, design)
    nearest = np.searchsorted((cuts[1:] + cuts[:-1]) / 2, outcome.truth)
    lacking = _too_few_near(cuts[nearest], arrays, design, outcome)
    lacking |= outcome.ended == CODE[Ended.EXHAUSTED]
    if not design.uses_sprt:
        lacking &= outcome.result.forced
    return to_units(cuts[nearest[lacking]])


def _too_few_near(abilities: Floats, arrays: BankArrays, design: Design, outcome: Outcome) -> Bools:
    """Whether fewer questions lie near each ability than the median sitting asks."""
    location = SortedIndex.of(arrays, design).location
    near = span_to_logits(NEAR)
    first = np.searchsorted(location, abilities - near, "left")
    end = np.searchsorted(location, abilities + near, "right")
    too_few: Bools = end - first < np.median(outcome.result.length)
    return too_few
