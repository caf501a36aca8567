"""Who may sit a test, and who gets extra time."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

from ucat.adaptive.design.declaration import ScreenForm, setting
from ucat.adaptive.design.kinds import NamedNumbers, Names, Number
from ucat.errors import UsageError
from ucat.text import name_key


@dataclass(frozen=True, kw_only=True)
class People:
    extra_time: Mapping[str, float] = setting(
        {},
        NamedNumbers("students", Number(0, 10_000, "minutes")),
        off={},
        form=ScreenForm(
            "Extra time",
            "With a time limit: a student's name, a colon and the extra minutes, one a line.",
            off="nobody",
        ),
    )
    class_list: tuple[str, ...] = setting(
        (),
        Names(),
        off=(),
        form=ScreenForm(
            "Class list",
            "Students pick their name, so a typo can't make a second student. Type or paste one "
            "name a line.",
            off="none: any name",
        ),
    )

    def extra_minutes(self, name: str) -> float:
        by_name = {name_key(student): minutes for student, minutes in self.extra_time.items()}
        return by_name.get(name_key(name), 0)

    def check(self) -> None:
        """Refuse extra time for a name that nobody can sit under: its student would go without."""
        listed = set(map(name_key, self.class_list))
        for name in self.extra_time:
            if listed and name_key(name) not in listed:
                close = difflib.get_close_matches(name, self.class_list, n=1)
                advice = f"Did you mean '{close[0]}'?" if close else "Add it, or take it out."
                raise UsageError(f"'{name}' has extra time, but isn't on the class list. {advice}")
