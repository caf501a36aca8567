"""Extra time in a test that takes any name, with no list to check the spelling against."""

from collections.abc import Callable
from difflib import SequenceMatcher

from ucat.classroom.course.plan.classes import Roster
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import UcatError
from ucat.text import name_key, search_key

_ALIKE = 0.75  # one wrong letter in four


class UncheckedNames:
    """A misspelt one would leave its student without the time, so both sides are told."""

    def __init__(self, settings: Settings, has_sat: Callable[[str], bool]) -> None:
        people = settings.people
        self._applies = settings.rules.time_limit and not people.class_list
        self.names = [
            name for name, minutes in people.extra_time.items() if minutes and self._applies
        ]
        self._has_sat = has_sat
        self._asked: set[str] = set()

    def warning(self) -> str:
        """For the teacher, before the test. Empty once someone has sat under each name."""
        unknown = [f"'{name}'" for name in self.names if not self._has_sat(name)]
        if not unknown:
            return ""
        return (
            f"Extra time is set for {', '.join(unknown)}, who hasn't sat under that name yet. "
            "Check the spelling, or make a class list."
        )

    def ask_if_alike(self, typed: str, roster: Roster) -> None:
        """Raises UcatError the first time. It doesn't mention the time, which is private.

        A student of the `roster` has their extra time here too, if they type their own name.
        """
        if not self._applies or roster.owner(identifier="", name=typed):
            return
        in_classes = [each.name for each in roster.students if each.accommodations.extra_time]
        listed = dict.fromkeys([*self.names, *in_classes])
        key = name_key(typed)
        if key in self._asked or key in map(name_key, listed):
            return
        alike = [name for name in listed if _are_alike(name, typed)]
        if alike and self._has_sat(typed):  # two who have both sat are two students
            alike = [name for name in alike if not self._has_sat(name)]
        if alike:
            self._asked.add(key)
            raise UcatError(
                f"Your teacher has listed {' and '.join(repr(name) for name in alike)}. If that is "
                "you, type it that way. If not, enter your own name again."
            )


def _are_alike(one: str, other: str) -> bool:
    """But for accents, a slip, the order of the words, or a name left out."""
    ours, theirs = (sorted(search_key(name).replace(",", " ").split()) for name in (one, other))
    if set(ours) <= set(theirs) or set(theirs) <= set(ours):
        return True
    if list(filter(str.isdecimal, one)) != list(filter(str.isdecimal, other)):
        return False  # numbered students are all a slip apart
    return SequenceMatcher(a=" ".join(ours), b=" ".join(theirs)).ratio() >= _ALIKE
