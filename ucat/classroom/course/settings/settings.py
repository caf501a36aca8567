"""A test's settings are three things: its design, its rules and its people."""

from dataclasses import dataclass, field, replace
from typing import Any

from ucat.adaptive.design.declaration import Problem, Values, declared_in, read_values
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.overrides import changed, contradictions, idle_settings
from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.settings.people import People
from ucat.classroom.course.settings.rules import Rules
from ucat.errors import UsageError

# In a file and on the screen the three share one set of names.
SETTINGS = declared_in(Design, Rules, People)


@dataclass(frozen=True)
class Settings:
    design: Design = field(default_factory=named_design)
    rules: Rules = field(default_factory=Rules)
    people: People = field(default_factory=People)

    def values(self) -> dict[str, Any]:
        return vars(self.design) | vars(self.rules) | vars(self.people)

    def override(self, **given: Any) -> "Settings":
        """With these values changed. None is "not given", and False switches a rule off.

        `length` removes every other stopping rule, and `cuts` replaces the precision rule.
        """
        stated = {name: value for name, value in given.items() if value is not None}
        settings, problems = self.with_values(stated)
        if problems:
            raise UsageError("\n".join(problem.message for problem in problems))
        return settings

    def with_values(self, raw: Values) -> tuple["Settings", list[Problem]]:
        """With the sound values changed, and everything that is wrong."""
        values, unreadable = read_values(raw, SETTINGS)
        for_design = values_for(Design, values)
        design = changed(self.design, named_design(self.design.base), for_design)
        rules = replace(self.rules, **values_for(Rules, values))
        people = replace(self.people, **values_for(People, values))
        problems = unreadable + contradictions(design) + rules.contradictions()
        if not unreadable:  # a value that couldn't be read may be just what another one needs
            problems += idle_settings(design, for_design)
        return Settings(design, rules, people), problems


def values_for(holder: type, values: Values) -> dict[str, Any]:
    """Those that belong to Design, Rules or People."""
    own = declared_in(holder)
    return {name: value for name, value in values.items() if name in own}
