"""Changing a design: which keys imply, need or contradict which."""

import difflib
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ucat.adaptive.design.design import KINDS, Design
from ucat.text import count, shorten

Options = Mapping[str, Any]
Problems = list[tuple[str, str]]  # the key to mend, and what is wrong

_STOPPING = ("se", "min_length", "max_length", "alike", "reach")
_DECIDING = ("grades", "classify", "alpha", "beta", "indifference")


def read_options(raw: Options) -> tuple[dict[str, Any], Problems]:
    """The sound options, in the types that a design holds, and the faults of the others."""
    options, problems = {}, []
    for key, value in raw.items():
        kind = KINDS.get(key)
        if kind is None:
            problems.append((key, f"'{shorten(key)}' is not a setting. {_suggest(key)}"))
        elif kind.off and (value is False or value is None):
            options[key] = kind.off[0]
        elif kind.accepts(value):
            options[key] = kind.convert(value)
        else:
            found = "" if isinstance(value, Mapping | list | tuple) else f", not {value!r:.40}"
            problems.append((key, f"{key} must be {kind.wanted}{found}."))
    return options, problems


def changed(design: Design, base: Design, given: Options) -> Design:
    """The design with the given options and what follows from them. It may be contradictory."""
    design = replace(design, **{**_implied(design, base, given), **given})
    if design.grades == Design.grades and len(design.cuts) > 1:
        design = replace(design, grades=_numbered_grades(len(design.cuts)))
    # A setting whose rule has gone goes with it.
    idle = {key: getattr(base, key) for key in unused(design) if key not in given}
    return replace(design, **idle)


def _implied(design: Design, base: Design, given: Options) -> dict[str, Any]:
    implied: dict[str, Any] = {}
    if given.get("length"):
        implied |= {**dict.fromkeys(_STOPPING), "min_length": 1}
    elif design.length and ("length" in given or any(_is_on(given, key) for key in _STOPPING)):
        implied |= {key: getattr(base, key) for key in _STOPPING} | {"length": None}
        implied |= {"se": None} if design.cuts else {}
    if cuts := given.get("cuts"):
        implied["se"] = None
        if len(cuts) + 1 != len(design.grades):
            implied["grades"] = Design.grades
    elif "cuts" in given and design.cuts and not given.get("length", design.length):
        implied["se"] = base.se or Design.se
    if "beta" in given or "indifference" in given:
        implied["classify"] = "sprt"
    if given.get("classify", implied.get("classify", design.classify)) != design.classify:
        implied["alpha"] = Design.alpha
    longest = given.get("max_length", implied.get("max_length", design.max_length))
    shortest = given.get("min_length", implied.get("min_length", design.min_length))
    if longest and shortest > longest:
        implied |= {"min_length": longest} if "max_length" in given else {"max_length": shortest}
    return implied


def _is_on(given: Options, key: str) -> bool:
    return key in given and (given[key],) != KINDS[key].off


def _numbered_grades(cuts: int) -> tuple[str, ...]:
    return tuple(f"grade {n + 1}" for n in range(cuts + 1))


def unused(design: Design) -> dict[str, str]:
    """The keys that this design pays no heed to, each with what it needs."""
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
    return {key: needed for key, (used, needed) in needs.items() if not used}


def idle_options(design: Design, given: Options) -> Problems:
    return [
        (key, f"{key} has no effect without {needed}. Add that, or leave {key} out.")
        for key, needed in unused(design).items()
        if _is_on(given, key)
    ]


def contradictions(design: Design) -> Problems:
    """What can't be honoured on any bank."""
    problems = [
        (key, f"length asks an exact number of questions, so {key} can't apply. Give only one.")
        for key in _STOPPING
        if design.length and _is_on(vars(design), key)
    ]
    if design.max_length and design.min_length > design.max_length:
        lengths = f"min_length ({design.min_length}) is above max_length ({design.max_length})"
        problems.append(("min_length", f"{lengths}. Change one of them."))
    if (total := sum(design.shares.values())) > 100.001:
        problems.append(("shares", f"The shares add up to {total:g}%. Lower them to 100% or less."))
    if len(set(design.bands.values())) < len(design.bands):
        problems.append(("bands", "Two bands start at the same measure. Change one of them."))
    return problems + (_decision_problems(design) if design.cuts else [])


def _decision_problems(design: Design) -> Problems:
    problems = []
    if design.se is not None:
        why = "A test with a pass mark stops on its decision, so se can't apply."
        problems.append(("se", f"{why} Leave out se, or the pass mark."))
    if len(design.grades) != len(design.cuts) + 1:
        wanted = f"With {count(len(design.cuts), 'cut')}, grades needs {len(design.cuts) + 1} names"
        problems.append(("grades", f"{wanted}, lowest first."))
    if design.uses_sprt and any(b - a < 2 * design.indifference for a, b in pairwise(design.cuts)):
        why = f"Two cuts are closer than twice the indifference ({design.indifference:g} units)."
        problems.append(("cuts", f"{why} Move them apart, or lower indifference."))
    for key in ("success_rate", "easy_start"):
        if design.uses_sprt and getattr(design, key):
            why = f"sprt asks questions at the pass mark, so {key} can't apply."
            problems.append((key, f"{why} Use classify = aci, or leave {key} out."))
    return problems


def _suggest(key: str) -> str:
    close = difflib.get_close_matches(key.lower().replace("-", "_"), KINDS, n=1)
    return f"Did you mean '{close[0]}'?" if close else "docs/designs.md lists them."
