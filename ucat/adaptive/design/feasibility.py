"""Whether a bank can give what a design asks for."""

import difflib
import math
from collections.abc import Iterator

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import read_values
from ucat.adaptive.design.design import DESIGN_SETTINGS, Design
from ucat.adaptive.design.kinds import cut_value
from ucat.adaptive.design.overrides import contradictions, crowded_cuts
from ucat.adaptive.design.storage import DEFAULT, named_design
from ucat.adaptive.lengths import fewest_for_precision, longest
from ucat.adaptive.percent import PercentCurve, cuts_in_logits
from ucat.adaptive.selection.topics import TopicPlan
from ucat.errors import UsageError
from ucat.text import count, name_key
from ucat.units import to_units, whole

_TOO_FAR = 50  # units: there a question tells under 3% of what it could
_LEAST_MARGIN = 1.5  # percentage points between blind guessing and the lowest cut
_TYPICAL_INFORMATION = 1 / 6  # of a question that is roughly on target


def check_design(design: Design, arrays: BankArrays) -> None:
    """Raise UsageError with every reason why this design can't be honoured on this bank."""
    if reasons := reasons_against(design, arrays):
        raise UsageError("\n".join(reasons))


def reasons_against(design: Design, arrays: BankArrays) -> list[str]:
    _, unsound = read_values(vars(design), DESIGN_SETTINGS)
    if unsound:  # a Design made by hand, in Python
        return [problem.message for problem in unsound]
    reasons = [problem.message for problem in contradictions(design)]
    if not len(arrays.scored):
        reasons.append(
            "The bank has no question that counts towards a measure. "
            "Add some, or take the trial or retired mark off some."
        )
        return reasons
    for faults in (_lengths, model_faults, _out_of_range, _percents, _shares):
        reasons += faults(design, arrays.under(design))
    return reasons


def _lengths(design: Design, arrays: BankArrays) -> Iterator[str]:
    # The default design works on any bank: a small one is simply asked in full.
    is_usual = design.base == DEFAULT and design.min_length == named_design().min_length
    fewest = design.length or (1 if is_usual else design.min_length)
    needed, size = fewest + design.warm_up, len(arrays.scored)
    asks = f"The design asks {'' if design.length else 'at least '}{count(needed, 'question')}"
    if design.warm_up:
        asks += ", counting the warm-up"
    if needed > size:
        yield f"{asks}, but the bank has only {size:,} to ask. Shorten the test, or add questions."
    elif design.max_exposure and needed > design.max_exposure * size + 1e-9:
        least = math.ceil(needed / size * 100) / 100
        yield (
            f"{asks} from a bank of {size:,}, so exposure can't stay under {design.max_exposure:g}."
            f" Raise max_exposure to {least:g} or more, shorten the test, or add questions."
        )


def model_faults(design: Design, arrays: BankArrays) -> Iterator[str]:
    """Why the design's estimate can't measure with these questions."""
    items = arrays.under(design).scored_items
    mend = "Choose another design, or another estimate such as eap."
    if design.estimate in ("wright", "owen") and (items.top > 1).any():
        yield f"The {design.estimate} estimate can't use partial-credit questions. {mend}"
    guessing = bool(items.guessing_chance(items.b).any())
    if design.estimate == "wright" and (guessing or np.any(items.slope != 1)):
        yield f"The wright estimate is for Rasch questions, with no a, c or guess. {mend}"
    if design.estimate == "owen" and items.omega is not None and items.omega.any():
        yield f"The owen estimate can't use guessing that depends on ability (omega). {mend}"


def _out_of_range(design: Design, arrays: BankArrays) -> Iterator[str]:
    low, high = map(to_units, arrays.span)
    in_units = () if design.cuts_are_percents else map(cut_value, design.cuts)
    levels = [("pass mark", cut, "--cut") for cut in in_units]
    if design.start is not None:
        levels.append(("start", design.start, "start"))
    for name, level, option in levels:
        if not low - _TOO_FAR <= level <= high + _TOO_FAR:
            yield (
                f"The {name} of {level:g} is far from every question: they run from {whole(low)} to"
                f" {whole(high)} units. Set one in that range ({option})."
            )


def _percents(design: Design, arrays: BankArrays) -> Iterator[str]:
    if not design.cuts_are_percents:
        return
    by_guessing = PercentCurve.of(arrays).lowest
    if cut_value(design.cuts[0]) < by_guessing + _LEAST_MARGIN:
        yield (
            f"Guessing alone gets {whole(by_guessing)}% of this bank right, so a mark of "
            f"{design.cuts[0]} tells nothing. Set it to "
            f"{math.ceil(by_guessing + _LEAST_MARGIN)}% or more."
        )
    for problem in crowded_cuts(design, to_units(cuts_in_logits(arrays, design))):
        yield problem.message


def _shares(design: Design, arrays: BankArrays) -> Iterator[str]:
    known = {name_key(topic): topic for topic in arrays.topics}
    unknown = [topic for topic in design.shares if name_key(topic) not in known]
    for topic in unknown:
        close = difflib.get_close_matches(name_key(topic), known, n=1)
        mend = f"Did you mean '{known[close[0]]}'?" if close else "Remove its share."
        yield f"No scored question has the topic '{topic}'. {mend}"
    if unknown or not design.shares:
        return
    plan, needed = TopicPlan.of(arrays, design), longest(design, arrays)
    if design.se:  # a rare long sitting may end early, when a topic runs out
        usual = fewest_for_precision(design, _TYPICAL_INFORMATION)
        needed = min(needed, max(usual, design.min_length))
    names = [f"The topic '{topic}'" for topic in design.shares] + ["The rest of the bank"]
    for group, lasts in plan.shortages().items():
        if group == len(design.shares) and not plan.sizes[group]:
            total = sum(design.shares.values())
            yield f"The shares add up to {total:g}%, and no other topic is left. Make them 100%."
        elif lasts < needed:
            yield (
                f"{names[group]} has {count(int(plan.sizes[group]), 'question')}, too few for"
                f" {plan.shares[group]:.0%} of a test of {needed}. Change the shares, add"
                " questions, or shorten the test."
            )
