"""Changing a design: which settings imply, need or contradict which."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from ucat.adaptive.design.declaration import Problem, Values
from ucat.adaptive.design.design import DESIGN_SETTINGS, PASS_OR_FAIL, Design
from ucat.text import count

_STOPPING = ("se", "min_length", "max_length", "alike", "reach")
_DECIDING = ("grades", "classify", "alpha", "beta", "indifference")


def changed(design: Design, base: Design, given: Values) -> Design:
    """The design with the given values and what follows from them. It may be contradictory."""
    implied = _implied_by_length(design, base, given) | _implied_by_cuts(design, base, given)
    result = replace(design, **(implied | dict(given)))
    if result.classify != design.classify and "alpha" not in given:
        result = replace(result, alpha=Design.alpha)  # it means another thing in each rule
    result = _with_lengths_in_order(result, given)
    if result.grades == PASS_OR_FAIL and len(result.cuts) > 1:
        result = replace(result, grades=numbered_grades(len(result.cuts)))
    # A setting whose rule has gone goes with it.
    idle = {name: getattr(base, name) for name in _unused(result) if name not in given}
    return replace(result, **idle)


def _implied_by_length(design: Design, base: Design, given: Values) -> dict[str, Any]:
    """A fixed length replaces every other stopping rule, and they come back when it goes."""
    if given.get("length"):
        return {name: DESIGN_SETTINGS[name].off for name in _STOPPING}
    if design.length and ("length" in given or any(_is_on(given, name) for name in _STOPPING)):
        implied = {name: getattr(base, name) for name in _STOPPING} | {"length": None}
        if design.cuts:
            implied["se"] = None
        return implied
    return {}


def _implied_by_cuts(design: Design, base: Design, given: Values) -> dict[str, Any]:
    """A pass mark replaces the precision rule, which comes back when it goes."""
    implied: dict[str, Any] = {}
    if cuts := given.get("cuts"):
        implied["se"] = None
        if len(cuts) + 1 != len(design.grades):
            implied["grades"] = PASS_OR_FAIL
    elif "cuts" in given and design.cuts and not given.get("length", design.length):
        implied["se"] = base.se or Design.se
    if "beta" in given or "indifference" in given:
        implied["classify"] = "sprt"
    return implied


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
        "step": (design.estimate == "mle", "estimate = mle"),
        "search_z": (design.estimate in ("gsss", "dss", "zss"), "estimate = gsss, dss or zss"),
    }
    if design.select == "band" and design.estimate == "ucat":
        needs["band"] = (False, "an estimate other than ucat, which sets its own band")
    if design.cuts:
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
    if design.cuts:
        problems += _decision_problems(design)
    return problems


def _decision_problems(design: Design) -> list[Problem]:
    problems = []
    if design.se is not None:
        why = "A test with a pass mark stops on its decision, so se can't apply."
        problems.append(Problem("se", f"{why} Leave out se, or the pass mark."))
    if len(design.grades) != len(design.cuts) + 1:
        wanted = f"With {count(len(design.cuts), 'cut')}, grades needs {len(design.cuts) + 1} names"
        problems.append(Problem("grades", f"{wanted}, lowest first."))
    if design.uses_sprt and any(b - a < 2 * design.indifference for a, b in pairwise(design.cuts)):
        why = f"Two cuts are closer than twice the indifference ({design.indifference:g} units)."
        problems.append(Problem("cuts", f"{why} Move them apart, or lower indifference."))
    for name in ("success_rate", "easy_start"):
        if design.uses_sprt and getattr(design, name):
            why = f"sprt asks questions at the pass mark, so {name} can't apply."
            problems.append(Problem(name, f"{why} Use classify = aci, or leave {name} out."))
    return problems
