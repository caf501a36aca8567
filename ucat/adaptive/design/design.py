"""What a design holds, and the values that each of its keys may take."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ucat.records import MAX_DIFFICULTY, MAX_QUESTIONS, MIN_DIFFICULTY
from ucat.text import name_key

SELECTIONS = (
    *("band", "nearest", "match", "quasi-match", "mfi"),
    *("mpwi", "mei", "mepv", "mepwi", "progressive", "randomesque"),
)
ESTIMATORS = (
    *("ucat", "halkitis", "mle", "wle", "map", "eap"),
    *("owen", "wright", "gsss", "dss", "zss"),
)
CLASSIFIERS = ("aci", "sprt")
FEEDBACK = ("none", "score", "answers")
BAYESIAN_SELECTIONS = ("mpwi", "mei", "mepv", "mepwi")
BAYESIAN_ESTIMATORS = ("map", "eap", "owen")


@dataclass(frozen=True)
class Design:
    """How a sitting starts, selects, estimates and stops. Figures are in units.

    Lengths count scored questions. docs/designs.md describes every field.
    """

    name: str = "ucat"
    description: str = ""
    base: str = "ucat"  # the named design that this one departs from

    select: str = "band"
    band: float = 10.0
    candidates: int = 5
    acceleration: float = 0.0
    draw_up_to: str = "best"
    easy_start: int = 0
    estimate: str = "ucat"
    prior_sd: float = 10.0
    step: float | None = None
    search_z: float = 1.0

    se: float | None = 7.0
    min_length: int = 1
    max_length: int | None = 60
    length: int | None = None
    alike: int | None = 15
    reach: float | None = None

    cuts: tuple[float, ...] = ()
    grades: tuple[str, ...] = ("fail", "pass")
    classify: str = "aci"
    alpha: float = 0.05
    beta: float = 0.1
    indifference: float = 2.5
    max_exposure: float | None = None

    cover_topics: bool = True
    shares: Mapping[str, float] = field(default_factory=dict)
    pretest: int = 2
    success_rate: float | None = None
    warm_up: int = 0
    start: float | None = None
    start_from_last: bool = False
    avoid_repeats: bool = False
    practice: bool = False
    feedback: str = "none"
    review: bool = False
    time_limit: float | None = None
    extra_time: Mapping[str, float] = field(default_factory=dict)
    pause_off_test: bool = False
    bands: Mapping[str, float] = field(default_factory=dict)
    class_list: tuple[str, ...] = ()

    @property
    def uses_prior(self) -> bool:
        return self.estimate in BAYESIAN_ESTIMATORS or self.select in BAYESIAN_SELECTIONS

    @property
    def uses_sprt(self) -> bool:
        return bool(self.cuts) and self.classify == "sprt"


@dataclass(frozen=True)
class Kind:
    """The values of one key."""

    wanted: str  # ends the sentence "KEY must be …"
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: value
    off: tuple[Any, ...] = ()  # holds what `false` means, if the rule can be switched off


def _is_number(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _number(low: float, high: float, unit: str = "", *, optional: bool = False) -> Kind:
    wanted = f"a number from {low:g} to {high:g}{unit}"
    return Kind(wanted, lambda value: _is_number(value, low, high), float, (None,) * optional)


def _count(low: int, off: tuple[Any, ...] = ()) -> Kind:
    return Kind(
        f"a whole number from {low} to {MAX_QUESTIONS:,}",
        lambda value: _is_number(value, low, MAX_QUESTIONS) and value == math.floor(value),
        int,
        off,
    )


def _one_of(words: tuple[str, ...]) -> Kind:
    return Kind(f"one of {', '.join(words)}", lambda value: value in words)


def _are_names(names: Any) -> bool:
    if not all(isinstance(name, str) and name_key(name) for name in names):
        return False
    return len({name_key(name) for name in names}) == len(names)


def _table(names: str, figure: Kind) -> Kind:
    return Kind(
        f"a table of {names}, all different, each with {figure.wanted}",
        lambda table: (
            isinstance(table, Mapping)
            and _are_names(table)
            and all(map(figure.accepts, table.values()))
        ),
        lambda table: {name: float(value) for name, value in table.items()},
        ({},),
    )


def _names(off: tuple[str, ...]) -> Kind:
    return Kind(
        "a list of names in quotes, all different",
        lambda names: isinstance(names, list | tuple) and _are_names(names),
        tuple,
        (off,),
    )


_TEXT = Kind("text in quotes", lambda value: isinstance(value, str))
_SWITCH = Kind("true or false", lambda value: isinstance(value, bool))
_PLACE = _number(MIN_DIFFICULTY, MAX_DIFFICULTY, " units")
_CUTS = Kind(
    f"a list of different numbers from {MIN_DIFFICULTY} to {MAX_DIFFICULTY} units",
    lambda cuts: (
        isinstance(cuts, list | tuple)
        and all(map(_PLACE.accepts, cuts))
        and len(set(cuts)) == len(cuts)
    ),
    lambda cuts: tuple(sorted(map(float, cuts))),
    ((),),
)

KINDS: dict[str, Kind] = {
    "name": _TEXT,
    "description": _TEXT,
    "base": _TEXT,
    "select": _one_of(SELECTIONS),
    "band": _number(0.1, 100, " units"),
    "candidates": _count(1),
    "acceleration": _number(-10, 10),
    "draw_up_to": _one_of(("best", "own")),
    "easy_start": _count(0, (0,)),
    "estimate": _one_of(ESTIMATORS),
    "prior_sd": _number(1, 100, " units"),
    "step": _number(0.1, 100, " units", optional=True),
    "search_z": _number(0, 5),
    "se": _number(0.1, 100, " units", optional=True),
    "min_length": _count(1, (1,)),
    "max_length": _count(1, (None,)),
    "length": _count(1, (None,)),
    "alike": _count(2, (None,)),
    "reach": _number(0.1, 100, " units", optional=True),
    "cuts": _CUTS,
    "grades": _names(Design.grades),
    "classify": _one_of(CLASSIFIERS),
    "alpha": _number(0.0001, 0.49),
    "beta": _number(0.0001, 0.49),
    "indifference": _number(0.1, 100, " units"),
    "max_exposure": _number(0.001, 1, " (0.2 is a fifth of the students)", optional=True),
    "cover_topics": _SWITCH,
    "shares": _table("topics", _number(0, 100, " percent")),
    "pretest": _count(0, (0,)),
    "success_rate": _number(50, 80, " percent", optional=True),
    "warm_up": _count(0, (0,)),
    "start": _number(MIN_DIFFICULTY, MAX_DIFFICULTY, " units", optional=True),
    "start_from_last": _SWITCH,
    "avoid_repeats": _SWITCH,
    "practice": _SWITCH,
    "feedback": _one_of(FEEDBACK),
    "review": _SWITCH,
    "time_limit": _number(0.001, 10_000, " minutes", optional=True),
    "extra_time": _table("students", _number(0, 10_000, " minutes")),
    "pause_off_test": _SWITCH,
    "bands": _table("names", _number(0, MAX_DIFFICULTY, " units")),
    "class_list": _names(()),
}
