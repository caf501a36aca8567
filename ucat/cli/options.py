"""The design options, declared once for every command that takes them."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ucat.adaptive.design.design import ESTIMATORS, SELECTIONS, Design
from ucat.cli.common import warn
from ucat.errors import UsageError

if TYPE_CHECKING:
    from ucat.classroom.course.course import Course

# Each option's type, placeholder and help.
_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "design": (
        list[str],
        "NAME|FILE",
        "ucat, halkitis, wright, missouri, owen, bayesian, golden-section, dichotomous-search, "
        "z-score, mastery, or a TOML file. Default: the bank's saved settings, or ucat.",
    ),
    "select": (str, "RULE", f"How to choose questions: {', '.join(SELECTIONS)}."),
    "estimate": (str, "RULE", f"How to measure: {', '.join(ESTIMATORS)}."),
    "se": (float, "U", "Stop at this standard error, in units."),
    "min_length": (int, "N", "Ask at least N questions."),
    "max_length": (int, "N", "Ask at most N questions."),
    "length": (int, "N", "Ask exactly N questions, with no other stopping rule."),
    "cut": (list[float], "U", "A pass mark, in place of --se. Repeat it for several grades."),
    "classify": (str, "sprt|aci", "How to decide at the pass mark."),
    "alpha": (float, "P", "The risk of a wrong pass."),
    "beta": (float, "P", "The risk of a wrong fail (sprt)."),
    "indifference": (float, "U", "sprt tests the pass mark ± U."),
    "max_exposure": (float, "R", "Show no question to more than this share of students."),
}


@dataclass(frozen=True)
class DesignOptions:
    bases: list[str] = field(default_factory=list)  # each --design
    overrides: dict[str, Any] = field(default_factory=dict)  # by Design's field, if given

    def designs(self, course: "Course | None") -> list[Design]:
        """One for each --design, or else the course's own, with the other options applied."""
        from ucat.adaptive.design.storage import named_designs, override
        from ucat.classroom.course.settings import find_design

        if course and self.bases and course.has_settings:
            warn("--design is used in place of the settings saved beside the bank.")
        bases = [find_design(name, course.keys if course else None) for name in self.bases]
        bases = bases or [course.design() if course else named_designs()["ucat"]]
        return [override(base, **self.overrides) for base in bases]

    def design_for(self, course: "Course") -> Design:
        if len(self.bases) > 1:
            raise UsageError("Give one --design. Only `ucat simulate` compares several.")
        return self.designs(course)[0]


def with_design_options(
    only: Collection[str] = _OPTIONS,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the design options. They reach it as its `options` parameter."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_options(**given: Any) -> None:
            values = {"cuts" if name == "cut" else name: given.pop(name) for name in only}
            bases = values.pop("design") or []
            overrides = {name: value for name, value in values.items() if value not in (None, [])}
            command(**given, options=DesignOptions(bases, overrides))

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        parameters = own + [_parameter(name) for name in only]
        vars(with_options)["__signature__"] = inspect.Signature(parameters)
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, placeholder, help = _OPTIONS[name]
    flag = f"--{name.replace('_', '-')}"
    option = typer.Option(flag, metavar=placeholder, help=help, rich_help_panel="Design")
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
