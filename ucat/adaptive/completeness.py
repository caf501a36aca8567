"""Whether a sitting that was cut short leaves enough to go on for a mark."""

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import longest
from ucat.adaptive.scoring import Mark
from ucat.records import Ended

CUT_SHORT = (Ended.STOPPED, Ended.TIME, Ended.CLOSED)
FEWEST = 10  # scored answers (Linacre, 2000, section 3)
_MOST_OF_IT = 0.75  # of the longest that the sitting could have been
_USABLE_ERROR = 8.0  # units


def is_incomplete(mark: Mark, ended: Ended, design: Design, arrays: BankArrays) -> bool:
    """A student chooses when to stop or walk away, and would choose a lucky moment. So a small
    error is enough only where the clock ended the sitting.
    """
    if ended not in CUT_SHORT:
        return False
    most = longest(design, arrays)
    if mark.measure is None or mark.length < min(FEWEST, most):
        return True
    is_sure = design.stops_when_sure and not mark.forced
    if is_sure or mark.length >= _MOST_OF_IT * most:
        return False
    return ended is not Ended.TIME or mark.measure.se > max(design.se or 0, _USABLE_ERROR)
