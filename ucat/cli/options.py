"""The design options of every command that takes them, made from the settings' declarations."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import wraps
from typing import Annotated, Any

import typer

from ucat.adaptive.design import kinds
from ucat.adaptive.design.declaration import Option
from ucat.adaptive.design.storage import DEFAULT, NAMES
from ucat.classroom.course.settings.settings import SETTINGS

_DESIGN = Option(
    "NAME|FILE",
    f"{', '.join(NAMES)}, or a TOML file. Default: the bank's saved settings, or {DEFAULT}.",
)
_OPTIONS = {"design": _DESIGN} | {
    name: declared.option for name, declared in SETTINGS.items() if declared.option
}
_TYPES: dict[type, Any] = {
    kinds.OneOf: str,
    kinds.Text: str,
    kinds.Number: float,
    kinds.Count: int,
    kinds.Cuts: list[str],
}


@dataclass(frozen=True)
class DesignOptions:
    """As they were typed. `chosen.py` turns them into settings, which takes the bank."""

    bases: list[str] = field(default_factory=list)  # each --design
    overrides: dict[str, Any] = field(default_factory=dict)  # by the setting's name, if given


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
