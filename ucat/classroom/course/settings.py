"""Choosing a design, and changing a bank's own one rule at a time."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.design.storage import NAMES, Design, named_designs, override
from ucat.classroom.course.course import Course, read_design
from ucat.errors import UsageError
from ucat.files.cipher import Keys
from ucat.units import AVERAGE, to_units, whole

# These belong to the class and the day, so they outlast a change of method.
_DAY_RULES = (
    *("max_exposure", "cover_topics", "shares", "pretest", "success_rate", "warm_up", "start"),
    *("start_from_last", "avoid_repeats", "practice", "feedback", "review", "time_limit"),
    *("extra_time", "pause_off_test", "bands", "class_list"),
)


def find_design(name: str, keys: Keys | None = None) -> Design:
    """A named design, or a TOML file."""
    if name.lower() in NAMES:
        return named_designs()[name.lower()]
    if not Path(name).suffix and not Path(name).is_file():
        raise UsageError(f"'{name}' is no design. Use {', '.join(NAMES)}, or a TOML file.")
    return read_design(Path(name), keys)


_USUAL = 15  # units below the average that a mark may lie, even where no question does


class Settings:
    def __init__(self, course: Course, design: Design) -> None:
        self._course, self.design = course, design
        self._pool = BankArrays.from_questions(course.bank.questions)

    def change(self, key: str, value: Any) -> Design:
        """Save one change, unless it brings a new problem. False switches a rule off."""
        if key == "base":
            old = named_designs()[self.design.base]
            kept = {rule: getattr(self.design, rule) for rule in _DAY_RULES}
            chosen = {rule: now for rule, now in kept.items() if now != getattr(old, rule)}
            design = replace(named_designs()[value], **chosen)
        else:
            design = override(self.design, **{key: value or False})
        if key == "cuts" and len(self._pool.scored):
            self._refuse_percents(design.cuts)
        # Problems that an edited bank has brought can then be mended one by one.
        before = self._problems(self.design)
        if new := [problem for problem in self._problems(design) if problem not in before]:
            raise UsageError("\n".join(new))
        self._course.save_design(design)
        self.design = design
        return design

    def _refuse_percents(self, cuts: tuple[float, ...]) -> None:
        """A mark of 60 was surely meant as a percent, and would pass everyone."""
        low, high = map(to_units, self._pool.span)
        if any(cut < min(low, AVERAGE - _USUAL) for cut in cuts):
            raise UsageError(
                "The pass mark is in units, where 100 is average. This bank's questions run from "
                f"{whole(low)} to {whole(high)}."
            )

    def _problems(self, design: Design) -> list[str]:
        try:
            check_design(design, self._pool)
        except UsageError as error:
            return str(error).splitlines()
        return []
