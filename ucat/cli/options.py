"""The design options of every command that takes them, made from the settings' declarations."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import wraps
from typing import Annotated, Any

import typer

from ucat.adaptive.design import kinds
from ucat.adaptive.design.declaration import Option
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.storage import DEFAULT, NAMES
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import SETTINGS, Settings
from ucat.classroom.course.settings_file import with_design
from ucat.cli.common import warn
from ucat.errors import UsageError

_DESIGN = Option(
    "NAME|FILE",
    f"{', '.join(NAMES)}, or a TOML file. Default: the bank's saved settings, or {DEFAULT}.",
)
_OPTIONS = {"design": _DESIGN} | {
    name: declared.option for name, declared in SETTINGS.items() if declared.option
}
_TYPES: dict[type, Any] = {
    kinds.OneOf: str,
    kinds.Number: float,
    kinds.Count: int,
    kinds.Cuts: list[float],
}


@dataclass(frozen=True)
class DesignOptions:
    bases: list[str] = field(default_factory=list)  # each --design
    overrides: dict[str, Any] = field(default_factory=dict)  # by the setting's name, if given

    def settings_for(self, course: Course) -> Settings:
        if len(self.bases) > 1:
            raise UsageError("Give one --design. Only `ucat simulate` compares several.")
        return self._each(course)[0]

    def design_for(self, course: Course) -> Design:
        return self.settings_for(course).design

    def designs(self, course: Course | None) -> list[Design]:
        return [settings.design for settings in self._each(course)]

    def _each(self, course: Course | None) -> list[Settings]:
        """One for each --design, or else the course's own, with the other options applied."""
        saved, keys = (course.settings(), course.keys) if course else (Settings(), None)
        if self.bases and saved.design != Settings().design:
            warn("--design is used in place of the design saved beside the bank.")
        chosen = [with_design(saved, name, keys) for name in self.bases] or [saved]
        return [settings.override(**self.overrides) for settings in chosen]


def with_design_options(
    only: Collection[str] = _OPTIONS,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the design options. They reach it as its `options` parameter."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_options(**given: Any) -> None:
            values = {name: given.pop(name) for name in only}
            bases = values.pop("design") or []
            overrides = {name: value for name, value in values.items() if value not in (None, [])}
            command(**given, options=DesignOptions(bases, overrides))

        # Typer reads a command's options from its signature.
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        parameters = own + [_parameter(name) for name in only]
        vars(with_options)["__signature__"] = inspect.Signature(parameters)
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    declared = _OPTIONS[name]
    option = typer.Option(
        f"--{declared.flag or name.replace('_', '-')}",
        metavar=declared.placeholder,
        help=declared.help,
        rich_help_panel="Design",
    )
    kind = list[str] if name == "design" else _TYPES[type(SETTINGS[name].kind)]
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
