"""A test's rules: its time, its review and its feedback. None of them changes a measure."""

from collections.abc import Mapping
from dataclasses import dataclass

from ucat.adaptive.design.declaration import Problem, ScreenForm, setting
from ucat.adaptive.design.kinds import Count, NamedNumbers, Number, OneOf, Switch
from ucat.records import MAX_DIFFICULTY

_FEEDBACK = {"none": "nothing", "score": "their score", "answers": "their score and every answer"}


@dataclass(frozen=True, kw_only=True)
class Rules:
    practice: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Practice mode",
            "After each answer: right or wrong, the explanation if there is one, and the estimate. "
            "The answers still count in the results.",
        ),
    )
    feedback: str = setting(
        "none",
        OneOf(tuple(_FEEDBACK)),
        form=ScreenForm(
            "At the end, students see",
            "A test that counts avoids the questions whose answers have been shown.",
            choices=_FEEDBACK,
        ),
    )
    review: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Review before finishing",
            "Students may change answers at the end. Both answers are kept. If the changes leave "
            "the measure unsure, a few more questions follow.",
        ),
    )
    time_limit: float | None = setting(
        None,
        Number(0.001, 10_000, "minutes"),
        off=None,
        form=ScreenForm(
            "Time limit",
            "A quiet countdown shows in the corner. Time doesn't run while the program is down.",
            unit=" minutes",
        ),
    )
    attempts: int | None = setting(
        None,
        Count(1),
        off=None,
        form=ScreenForm(
            "Attempts",
            "How often a student may sit it. You can allow one more from the room.",
            off="any number",
        ),
    )
    codes: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Sign in with a code",
            "Each student types the code on their slip, so nobody can sit as someone else. "
            "Otherwise they pick their name. It needs a class.",
        ),
    )
    shuffle: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Shuffle the options",
            "Each student sees them in another order, except where the order means something, as "
            "with 'All of the above' or numbers in order.",
        ),
    )
    pause_off_test: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Pause on careless answers",
            "The same key again and again, or answers too fast to have been read, pause a locked "
            "test until you decide. Reports flag them either way.",
        ),
    )
    bands: Mapping[str, float] = setting(
        {},
        NamedNumbers("names", Number(0, MAX_DIFFICULTY, "units")),
        off={},
        form=ScreenForm(
            "Named levels",
            "Shown with each measure. A name, a colon and where it starts, as in Level B1: 105",
        ),
    )

    @property
    def shows_keys(self) -> bool:
        return self.practice or self.feedback == "answers"

    def contradictions(self) -> list[Problem]:
        if len(set(self.bands.values())) < len(self.bands):
            return [Problem("bands", "Two bands start at the same measure. Change one of them.")]
        return []
