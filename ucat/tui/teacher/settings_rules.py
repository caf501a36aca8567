"""The rules on the settings screen: what each is called, and how its value reads and is typed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ucat.errors import UcatError
from ucat.text import one_line, shorten


@dataclass(frozen=True)
class Rule:
    key: str  # the Design field
    label: str
    help: str


@dataclass(frozen=True)
class Pick(Rule):
    choices: Mapping[Any, str]

    def show(self, value: Any) -> str:
        return self.choices[value]


@dataclass(frozen=True)
class Figure(Rule):
    unit: str
    off: str  # how it reads when switched off
    percent_of_one: bool = False  # typed as 20, kept as 0.2

    @property
    def prompt(self) -> str:
        unit = "percent" if "%" in self.unit else self.unit.strip()
        kind = f"A number, in {unit}" if unit in ("percent", "units", "minutes") else "A number"
        return f"{kind}. Leave it empty for: {self.off}"

    def typed(self, value: float | None) -> str:
        return f"{value * (100 if self.percent_of_one else 1):g}" if value else ""

    def show(self, value: float | None) -> str:
        return f"{self.typed(value)}{self.unit}" if value else self.off

    def read(self, text: str) -> float | bool:
        figure = _number(text, percent="%" in self.unit) if text.strip() else 0
        return figure / (100 if self.percent_of_one else 1) or False


@dataclass(frozen=True)
class Lines(Rule):
    off: str
    typed: Callable[[Any], str]
    read: Callable[[str], Any]

    def show(self, value: Any) -> str:
        lines = self.typed(value).splitlines()
        return f"{len(lines):,} listed" if len(lines) > 4 else "; ".join(lines) or self.off


def _number(text: str, percent: bool = False) -> float:
    if "%" in text and not percent:
        raise UcatError(f"This is not a percent. Type '{shorten(text)}' again, as described above.")
    found = re.fullmatch(r"\s*([0-9]{1,9}(?:[.,][0-9]{1,9})?)\s*[%a-z]*\s*", text, re.I)
    if not found:
        raise UcatError(f"'{shorten(text)}' isn't a number.")
    return float(found[1].replace(",", "."))


def _names(text: str) -> list[str]:
    return [name for line in text.splitlines() if (name := one_line(line))]


def _pairs(text: str, percent: bool = False) -> dict[str, float]:
    pairs = {}
    for line in _names(text):
        found = re.fullmatch(
            r"(.+?)(?: from | ?[:=] ?| )([0-9][0-9.,]* ?[%a-z]*)", line[:300], re.I
        )
        if not found or found[1] in pairs:
            raise UcatError(f"'{shorten(line)}' should be a new name, a colon and a number.")
        pairs[found[1]] = _number(found[2], percent)
    return pairs


def _typed_pairs(pairs: Mapping[str, float]) -> str:
    return "\n".join(f"{name}: {figure:g}" for name, figure in pairs.items())


def _typed_figures(figures: tuple[float, ...]) -> str:
    return "\n".join(f"{figure:g}" for figure in figures)


_NO_YES = {False: "no", True: "yes"}

RULES: list[Pick | Figure | Lines] = [
    Figure(
        "se",
        "Stop at a precision of",
        "The test ends once the measure is known to within this many units. 7 takes about 10 "
        "questions, 5 about 18, and 3 about 48.",
        " units",
        "not used",
    ),
    Figure("min_length", "Fewest questions", "No test ends on its own before this.", "", "1"),
    Figure("max_length", "Most questions", "No test is longer than this.", "", "no limit"),
    Figure(
        "length",
        "Fixed length",
        "Everyone gets exactly this many questions, whatever the precision.",
        " questions",
        "no",
    ),
    Lines(
        "cuts",
        "Pass mark",
        "In units, not percent: 100 is average. Choose the difficulty of a question that a "
        "borderline student gets right half the time. For several grades, type one mark a line.",
        "none",
        _typed_figures,
        lambda text: [_number(line) for line in text.split()],
    ),
    Lines(
        "grades",
        "Names of the grades",
        "With a pass mark: one name a line, lowest first.",
        "",
        "\n".join,
        _names,
    ),
    Figure(
        "time_limit",
        "Time limit",
        "A quiet countdown shows in the corner. Time doesn't run while the program is down.",
        " minutes",
        "none",
    ),
    Lines(
        "extra_time",
        "Extra time",
        "With a time limit: a student's name, a colon and the extra minutes, one a line.",
        "nobody",
        _typed_pairs,
        _pairs,
    ),
    Lines(
        "class_list",
        "Class list",
        "Students pick their name, so a typo can't make a second student. Type or paste one "
        "name a line.",
        "none: any name",
        "\n".join,
        _names,
    ),
    Pick(
        "feedback",
        "At the end, students see",
        "Showing every answer gives the keys away to whoever sits next.",
        {"none": "nothing", "score": "their score", "answers": "their score and every answer"},
    ),
    Pick(
        "practice",
        "Practice mode",
        "After each answer: right or wrong, the explanation if there is one, and the estimate. "
        "The answers still count in the results.",
        _NO_YES,
    ),
    Pick(
        "review",
        "Review before finishing",
        "Students may change answers at the end. Both answers are kept. If the changes leave "
        "the measure unsure, a few more questions follow.",
        _NO_YES,
    ),
    Figure(
        "success_rate",
        "Share of right answers",
        "From 50 to 80%. Easier questions are kinder, but the test gets longer.",
        "%",
        "about 50%",
    ),
    Figure(
        "warm_up", "Warm-up questions", "Easy questions at the start that don't count.", "", "none"
    ),
    Figure(
        "start",
        "Starting level",
        "Where the first question is aimed. 100 is average.",
        " units",
        "a little below the bank's middle",
    ),
    Pick(
        "start_from_last",
        "Start from the last result",
        "A student who has sat before starts at their last measure.",
        _NO_YES,
    ),
    Pick(
        "avoid_repeats",
        "Avoid repeats in a retest",
        "A student's earlier questions aren't asked again while others will serve.",
        _NO_YES,
    ),
    Pick(
        "cover_topics",
        "Ask about every topic",
        "No test stops on precision before each topic has had a question.",
        _NO_YES,
    ),
    Lines(
        "shares",
        "Shares of the topics",
        "A topic, a colon and its percent of the test, one a line. The other topics share the "
        "rest.",
        "as they come",
        _typed_pairs,
        partial(_pairs, percent=True),
    ),
    Figure(
        "pretest",
        "New questions to try out",
        "Questions marked pretest are slipped in unnoticed, and don't count.",
        " a test, at most",
        "none",
    ),
    Figure(
        "max_exposure",
        "Limit a question's use",
        "No question goes to more than this percent of students. It needs a large bank.",
        "% of students",
        "no limit",
        percent_of_one=True,
    ),
    Pick(
        "pause_off_test",
        "Pause on careless answers",
        "The same key again and again, or answers too fast to have been read, pause a locked "
        "test until you decide. Reports flag them either way.",
        _NO_YES,
    ),
    Lines(
        "bands",
        "Named levels",
        "Shown with each measure. A name, a colon and where it starts, as in Level B1: 105",
        "none",
        _typed_pairs,
        _pairs,
    ),
]
