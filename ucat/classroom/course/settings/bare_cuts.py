"""A pass mark of 60 was surely meant as a percent. In units, it would pass everyone."""

from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_value
from ucat.records import Bank
from ucat.units import AVERAGE, whole

_LOWEST_USUAL_CUT = AVERAGE - 15  # a pass mark may lie this low even where no question does


def missing_percent_sign(design: Design, bank: Bank) -> str:
    """What to tell the teacher, or nothing if the cuts look as they were meant."""
    difficulties = [q.difficulty for q in bank if q.in_use and not q.pretest]
    if not (difficulties and design.cuts) or design.cuts_are_percents:
        return ""
    low, high = min(difficulties), max(difficulties)
    if cut_value(design.cuts[0]) >= min(low, _LOWEST_USUAL_CUT):
        return ""
    return (
        "For a percent, type the sign too, as in 60%. A bare number is in units, where 100 is "
        f"average, and this bank's questions run from {whole(low)} to {whole(high)}."
    )
