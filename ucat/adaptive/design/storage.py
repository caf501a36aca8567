"""The named designs, each kept in `named/` as a file that a teacher could have written."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from ucat.adaptive.design.declaration import read_values
from ucat.adaptive.design.design import DESIGN_SETTINGS, STRUCTURED_SELECTIONS, Design
from ucat.adaptive.design.overrides import changed

DEFAULT = "ucat"
NAMES = (
    "ucat", "original", "halkitis", "wright", "missouri", "owen", "bayesian", "golden-section",
    "dichotomous-search", "z-score", "mastery", *STRUCTURED_SELECTIONS,
)  # fmt: skip


@cache
def named_design(name: str = DEFAULT) -> Design:
    file = Path(__file__).parent / "named" / f"{name}.toml"
    values, _ = read_values(tomllib.loads(file.read_text(encoding="utf-8")), DESIGN_SETTINGS)
    return replace(changed(Design(), Design(), values), name=name, base=name)


def named_designs() -> dict[str, Design]:
    return {name: named_design(name) for name in NAMES}
