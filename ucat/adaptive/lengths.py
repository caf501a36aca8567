"""How long a design's sittings can be on a bank, in scored questions, before any is sat."""

import math

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import BAYESIAN_ESTIMATORS, Design
from ucat.units import span_to_logits

_QUICK_DECISION = 5  # questions; few passes or fails are settled sooner
_ROUNDING = 1e-9


def longest(design: Design, arrays: BankArrays) -> int:
    available = max(len(arrays.scored) - design.warm_up, 1)
    return min(design.length or design.max_length or available, available)


def fewest_for_precision(design: Design, information: float = 0.25) -> int:
    """The questions that reach the target error, if each gives this much information.

    SE = 1/√(nI + 1/σ²), so n = (1/SE² − 1/σ²)/I, where σ is the prior's SD, if there is a prior.
    The default I is that of a Rasch question right on target.
    """
    if design.se is None:
        return 1
    needed = span_to_logits(design.se) ** -2
    if design.estimate in BAYESIAN_ESTIMATORS:
        needed -= span_to_logits(design.prior_sd) ** -2
    return max(math.ceil(needed / information - _ROUNDING), 1)


def usual_shortest(design: Design, arrays: BankArrays) -> int:
    """A length that nearly every sitting reaches."""
    most = longest(design, arrays)
    if design.length or not (design.se or design.stops_when_sure):
        return most
    fewest = _QUICK_DECISION if design.stops_when_sure else fewest_for_precision(design)
    return min(max(fewest, design.min_length), most)
