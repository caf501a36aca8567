"""Changing a design: which settings imply, need or contradict which."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ucat.adaptive.design.declaration import Problem, Values
from ucat.adaptive.design.design import DESIGN_SETTINGS, PASS_OR_FAIL, Design
from ucat.adaptive.design.kinds import cut_value
from ucat.text import count

_STOPPING = (
    "se",
    "min_length",
    "max_length",
    "alike",
    "reach",
    "far_se",
    "least_change",
    "curtail",
    "full_length_for",
)
_DECIDING = ("grades", "classify", "alpha", "beta", "indifference", "curtail", "full_length_for")
# These are part of that method, so a design that names another estimate starts without them.
_WITHOUT_UCAT_EAP: dict[str, Any] = {
    name: getattr(Design, name) for name in ("guessing", "prior_sd", "min_length")
}
_IN_SETS, _IN_STRIDES = ("two-stage", "binet", "testlets"), ("pyramidal", "robbins-monro")
_POSTERIOR_ALPHA = 0.04  # a pass or a fail is sure at 98% of the posterior


def changed(design: Design, base: Design, given: Values) -> Design:
    """The design with the given values and what follows from them. It may be contradictory."""
    if base.estimate == "ucat-eap" != given.get("estimate", design.estimate):
        base = replace(base, **_WITHOUT_UCAT_EAP)
    implied = _implied_by_estimate(design, given) | _implied_by_length(design, base, given)
    result = replace(design, **(implied | dict(given)))
    result = replace(result, **(_implied_by_cuts(design, result, given) | dict(given)))
    if "se" not in given:
        result = _with_precision_rule(design, result, base)
    if result.classify != design.classify and "alpha" not in given:
        # It means another thing in each rule.
        alpha = base.alpha if result.classify == base.classify else Design.alpha
        result = replace(result, alpha=alpha)
    if _decides_by_posterior(result) and not _decides_by_posterior(design) and "alpha" not in given:
        result = replace(result, alpha=_POSTERIOR_ALPHA)
    result = _with_lengths_in_order(result, given)
    if result.grades == PASS_OR_FAIL and len(result.cuts) > 1:
        result = replace(result, grades=numbered_grades(len(result.cuts)))
    # A setting whose rule has gone goes with it.
    idle = {name: getattr(base, name) for name in _unused(result) if name not in given}
    if not result.guessing:
        idle["shrink_typed"] = False
    return replace(result, **idle)


def _implied_by_length(design: Design, base: Design, given: Values) -> dict[str, Any]:
    """A fixed length replaces every other stopping rule, and they come back when it goes."""
    if given.get("length"):
        return {name: DESIGN_SETTINGS[name].off for name in _STOPPING}
    if design.length and ("length" in given or any(_is_on(given, name) for name in _STOPPING)):
        implied = {name: getattr(base, name) for name in _STOPPING} | {"length": None}
        if design.stops_when_sure:
            implied["se"] = None
        return implied
    return {}


def _decides_by_posterior(design: Design) -> bool:
    return design.estimate == "ucat-eap" and bool(design.cuts) and design.classify == "aci"


def _implied_by_estimate(design: Design, given: Values) -> dict[str, Any]:
    estimate = given.get("estimate", design.estimate)
    if estimate == design.estimate:
        return {}
    implied: dict[str, Any] = {}
    if design.estimate == "ucat-eap":
        implied |= _WITHOUT_UCAT_EAP
    # Without a prior, a floor leaves a guesser's measure with no bottom.
    if estimate not in ("ucat-eap", "eap", "map"):
        implied["guessing"] = False
    return implied


def _implied_by_cuts(before: Design, after: Design, given: Values) -> dict[str, Any]:
    implied: dict[str, Any] = {}
    if cuts := given.get("cuts"):
        if len(cuts) + 1 != len(before.grades):
            implied["grades"] = PASS_OR_FAIL
        # Hardly anyone is surely clear of several cuts, so to wait for that takes the whole bank.
        if len(cuts) > 1 and after.guessing and before.classify == "aci":
            implied["classify"] = "measure"
        elif len(cuts) == 1 and len(before.cuts) > 1 and before.classify == "measure":
            implied["classify"] = "aci"
    if "alpha" in given and implied.get("classify") == "measure":
        implied["classify"] = "aci"
    if "beta" in given or "indifference" in given:
        implied["classify"] = "sprt"
    return implied


def _with_precision_rule(before: Design, after: Design, base: Design) -> Design:
    """Stopping on a decision replaces the precision rule, which comes back when that goes."""
    if after.stops_when_sure:
        return replace(after, se=None)
    if before.stops_when_sure and not after.length:
        return replace(after, se=base.se or Design.se)
    return after


def _with_lengths_in_order(design: Design, given: Values) -> Design:
    """Of two bounds that cross, the one that wasn't given yields."""
    if not design.max_length or design.min_length <= design.max_length:
        return design
    if "max_length" not in given:
        return replace(design, max_length=design.min_length)
    if "min_length" not in given:
        return replace(design, min_length=design.max_length)
    return design


def _is_on(given: Values, name: str) -> bool:
    return name in given and not DESIGN_SETTINGS[name].is_off(given[name])


def numbered_grades(cuts: int) -> tuple[str, ...]:
    return tuple(f"grade {n + 1}" for n in range(cuts + 1))


def _unused(design: Design) -> dict[str, str]:
    """The settings that this design pays no heed to, each with what it needs."""
    needs = {
        "band": (design.select == "band", "select = band"),
        "candidates": (design.select == "randomesque", "select = randomesque"),
        "acceleration": (design.select == "progressive", "select = progressive"),
        "draw_up_to": (design.select == "progressive", "select = progressive"),
        "prior_sd": (design.uses_prior, "a Bayesian estimate or selection"),
        "shrink_typed": (design.guessing, "guessing"),
        "step": (design.estimate == "mle", "estimate = mle"),
        "search_z": (design.estimate in ("gsss", "dss", "zss"), "estimate = gsss, dss or zss"),
        "far": (bool(design.far_se), "far_se"),
        "levels": (design.select in (*_IN_SETS, "stradaptive"), "a design with levels"),
        "set_size": (design.select in _IN_SETS, "select = two-stage, binet or testlets"),
        "stride": (design.select in _IN_STRIDES, "select = pyramidal or robbins-monro"),
    }
    for name in ("success_rate", "easy_start", "off_level"):
        needs[name] = (not design.is_structured, "a selection that follows the estimate")
    if design.select == "band" and design.estimate in ("ucat", "ucat-eap"):
        needs["band"] = (
            False,
            f"an estimate other than {design.estimate}, which sets its own band",
        )
    if design.cuts:
        needs["alpha"] = (design.stops_when_sure, "classify = aci or sprt")
        needs |= dict.fromkeys(("beta", "indifference"), (design.uses_sprt, "classify = sprt"))
    else:
        needs |= dict.fromkeys(_DECIDING, (False, "a pass mark (--cut, or cuts in a design)"))
    return {name: needed for name, (used, needed) in needs.items() if not used}


def idle_settings(design: Design, given: Values) -> list[Problem]:
    return [
        Problem(name, f"{name} has no effect without {needed}. Add that, or leave {name} out.")
        for name, needed in _unused(design).items()
        if _is_on(given, name)
    ]


def contradictions(design: Design) -> list[Problem]:
    """What can't be honoured on any bank."""
    problems = [
        Problem(
            name, f"length asks an exact number of questions, so {name} can't apply. Give only one."
        )
        for name in _STOPPING
        if design.length and _is_on(vars(design), name)
    ]
    if design.max_length and design.min_length > design.max_length:
        lengths = f"min_length ({design.min_length}) is above max_length ({design.max_length})"
        problems.append(Problem("min_length", f"{lengths}. Change one of them."))
    if (total := sum(design.shares.values())) > 100.001:
        problems.append(
            Problem("shares", f"The shares add up to {total:g}%. Lower them to 100% or less.")
        )
    if design.far_se and design.se and design.far_se <= design.se:
        why = f"far_se ({design.far_se:g}) stops nobody sooner than se ({design.se:g})."
        problems.append(Problem("far_se", f"{why} Raise it, or leave it out."))
    if design.cuts:
        problems += _decision_problems(design)
    return problems


def _decision_problems(design: Design) -> list[Problem]:
    problems = []
    if design.se is not None and design.stops_when_sure:
        why = "A test with a pass mark stops on its decision, so se can't apply."
        problems.append(Problem("se", f"{why} Leave out se, or use classify = measure."))
    if design.full_length_for and not design.max_length:
        why = "full_length_for needs a full length."
        problems.append(Problem("full_length_for", f"{why} Give max_length, or leave it out."))
    if len(design.grades) != len(design.cuts) + 1:
        wanted = f"With {count(len(design.cuts), 'cut')}, grades needs {len(design.cuts) + 1} names"
        problems.append(Problem("grades", f"{wanted}, lowest first."))
    if not design.cuts_are_percents:  # where those lie depends on the bank
        problems += crowded_cuts(design, map(cut_value, design.cuts))
    for name in ("success_rate", "easy_start"):
        if design.uses_sprt and getattr(design, name):
            why = f"sprt asks questions at the pass mark, so {name} can't apply."
            problems.append(Problem(name, f"{why} Use classify = aci, or leave {name} out."))
    return problems


def crowded_cuts(design: Design, units: Iterable[float]) -> list[Problem]:
    if not design.uses_sprt or all(b - a >= 2 * design.indifference for a, b in pairwise(units)):
        return []
    why = f"Two cuts are closer than twice the indifference ({design.indifference:g} units)."
    return [Problem("cuts", f"{why} Move them apart, or lower indifference.")]
