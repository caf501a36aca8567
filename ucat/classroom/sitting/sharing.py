"""Sharing one bank among its tests, so that a test that counts can't be learnt from another.

Tests that show keys keep to one third of the bank, which no other test asks. While a test that
counts is open, those that can be sat again and again keep to the next third, which it asks last.
Nothing here goes by who is sitting, since a name proves nothing. Once a bank with practice has been
split among sites, the first third is the one that its plan lists, in every part and in the whole.
"""

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from ucat.adaptive.design.design import Design
from ucat.classroom.course.plan.plan import NamedTest, Plan
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.bank_states import BankState
from ucat.errors import UsageError
from ucat.records import QuestionId
from ucat.text import count, name_key
from ucat.units import span_to_logits

Ids = frozenset[QuestionId]

_GOLDEN = (math.sqrt(5) - 1) / 2  # however few of its multiples are taken, they are spread evenly
_LENGTH_TIMES_VARIANCE = 1000  # 20 questions, with guessing, give an error of about 7 units
_USUAL_LENGTH = 20  # of a design that aims at no error
_LEAST_WORTH = 8  # well-aimed questions: with fewer, the error is over about 7.5 units
_FEWEST_FRESH = 10  # questions: with fewer, a student's own earlier ones matter more than previews


@dataclass(frozen=True, kw_only=True)
class Exposure:
    """What students have had of the bank so far."""

    keys_shown: Ids = frozenset()
    open_test_sat: bool = False


@dataclass(frozen=True, kw_only=True)
class Part:
    """One test's part of the bank."""

    design: Design  # shortened, if the part is too small for it
    askable: Ids = frozenset()  # empty if the bank isn't shared
    withheld: Ids = frozenset()
    given_away: Ids = frozenset()  # their keys are shown, but the test can't do without them
    previewed: Ids = frozenset()

    def asked_last(self, seen: Set[QuestionId]) -> Ids:
        """`seen` are the student's own. Each kind is added only if that leaves others to prefer."""
        last = self.given_away | seen
        if self.askable <= last and not self.askable <= self.given_away:
            last = self.given_away or last
        if len(self.askable - last - self.previewed) >= _FEWEST_FRESH:
            last |= self.previewed
        return last


def is_shared(plan: Plan, test: NamedTest | None) -> bool:
    return bool(test or plan.tests or plan.practice_questions)


class Sharing:
    def __init__(self, bank: BankState) -> None:
        self.bank = bank

    def part(
        self, plan: Plan, test: NamedTest | None, settings: Settings, so_far: Exposure
    ) -> Part:
        """With no `test`, the open test's. `settings` are those that it is given with."""
        design, counts = settings.design, bool(test and test.counts)
        if not is_shared(plan, test):
            return Part(design=design)
        if settings.rules.shows_keys and not counts:
            if plan.practice_questions:
                return self._for_practice(design, plan.practice_questions.intersection(self._order))
            if test or any(each.counts for each in plan.tests):
                return self._for_practice(design, self._practised(plan, so_far))
            return Part(design=design)  # the way to practise on a whole bank

        practised = so_far.keys_shown.union(plan.practice_questions or ())
        if _has_practice(plan) and not plan.practice_questions:
            practised = self._practised(plan, so_far)
        rest = [each for each in self._order if each not in practised]
        everything = frozenset(self._order)
        unprotected = Part(design=design, askable=everything, given_away=practised & everything)
        if self._is_picked_over(rest):
            return unprotected if counts else Part(design=design)
        if not counts and _open_and_counting(plan):
            size = max(self._third, _needed(design))
            if part := self._within(frozenset(rest[:size]), design):
                return part
        is_previewed = so_far.open_test_sat or any(map(_is_check, plan.tests))
        previewed = frozenset(rest[: self._third] if counts and is_previewed else ())
        part = self._within(frozenset(rest), design)
        return replace(part, previewed=previewed) if part else unprotected

    def warning(self, plan: Plan, test: NamedTest | None, so_far: Exposure) -> str:
        """For the teacher who gives this test. Empty unless the bank is too small to share."""
        at_risk = _open_and_counting(plan)
        if test and test.counts:
            at_risk = [each for each in at_risk if each.name == test.name]
        elif not (test or plan).settings.rules.shows_keys:
            return ""
        for each in at_risk:
            if given_away := self.part(plan, each, each.settings, so_far).given_away:
                return (
                    f"'{each.name}' is short of questions, so it may ask some of the "
                    f"{count(len(given_away), 'question')} whose answers students are shown. "
                    "Add questions, or shorten it."
                )
        return ""

    def practice_at_sites(
        self, plan: Plan, so_far: Exposure, parts: Sequence[Set[QuestionId]]
    ) -> Ids:
        """Those that are shown or listed already, made up to about a third of every part.

        None at all for a bank with no practice: its sites then have their whole parts to test on.
        """
        chosen = {*(plan.practice_questions or ()), *so_far.keys_shown.intersection(self._order)}
        if not chosen and not _has_practice(plan):
            return frozenset()
        longest = _longest(secret_designs(plan).values())
        scored = [part & set(self._order) for part in parts]
        room = [
            max(min(len(part) // 3, len(part) - longest), 1) - len(part & chosen) for part in scored
        ]
        # The site with most room picks next, or the others would fill up and leave it none.
        to_try = {n: iter([q for q in self._order if q in part]) for n, part in enumerate(scored)}
        while to_try:
            picking = max(to_try, key=room.__getitem__)
            if room[picking] <= 0 or (question := next(to_try[picking], None)) is None:
                del to_try[picking]
                continue
            sites = [site for site, part in enumerate(scored) if question in part]
            if question not in chosen and all(room[site] > 0 for site in sites):
                chosen.add(question)
                for site in sites:
                    room[site] -= 1
        return frozenset(chosen)

    def _for_practice(self, design: Design, practised: Ids) -> Part:
        """Trial questions are withheld too, as they will count one day."""
        size = sum(map(self.bank.can_ask, practised))
        warm_up = min(design.warm_up, max(size - 1, 0))
        length = design.length and max(min(design.length, size - warm_up), 1)
        return Part(
            design=replace(design, warm_up=warm_up, length=length),
            askable=practised,
            withheld=frozenset(q.id for q in self.bank.bank if q.in_use) - practised,
        )

    def _within(self, askable: Ids, design: Design) -> Part | None:
        """None if these are too few for the design."""
        withheld = frozenset(self._order) - askable
        if withheld:
            fewest = min(_needed(design), len(self._order) / 2, _USUAL_LENGTH)
            if len(askable) < fewest:
                return None
            try:
                self.bank.withholding(withheld).check(design)
            except UsageError:
                return None
        return Part(design=design, askable=askable, withheld=withheld)

    def _is_picked_over(self, rest: list[QuestionId]) -> bool:
        """Practice on a whole bank uses up its middle, and leaves questions that tell little."""
        if len(self._order) - len(rest) <= self._third:
            return False
        return self._worth(rest) < min(self._worth(self._order) / 2, _LEAST_WORTH)

    def _worth(self, questions: Iterable[QuestionId]) -> float:
        """For a middling student, counted in well-aimed questions: the sum of 4p(1 − p)."""
        difficulty = self.bank.difficulties
        middle = median(difficulty[each] for each in self._order)
        gaps = (span_to_logits(difficulty[each] - middle) for each in questions)
        return sum(1 - math.tanh(gap / 2) ** 2 for gap in gaps)

    def _practised(self, plan: Plan, so_far: Exposure) -> Ids:
        """Those whose keys have been shown, made up to a third. So edits can't shift it."""
        longest = _longest(each.settings.design for each in _open_and_counting(plan))
        spare = len(self._order) - longest
        size = min(self._third, spare) if spare > 0 else self._third
        shown = so_far.keys_shown.intersection(self._order)
        fresh = [each for each in self._order if each not in shown]
        return shown.union(fresh[: max(size - len(shown), 0)])

    @property
    def _third(self) -> int:
        return max(len(self._order) // 3, 1)

    @cached_property
    def _order(self) -> list[QuestionId]:
        """The questions that count. Any first few are spread over the topics and difficulties.

        Each topic's hardest comes last, so that the tests that count keep it.
        """
        scored = [each for each in self.bank.bank if each.in_use and not each.pretest]
        topics = {topic: name_key(topic) for topic in {each.topic for each in scored}}
        scored.sort(key=lambda each: (topics[each.topic], each.difficulty))
        hardest = {topics[each.topic]: each.id for each in scored}
        kept = set(hardest.values())
        turn = {each.id: (n * _GOLDEN % 1) for n, each in enumerate(scored, 1)}
        return sorted(turn, key=lambda each: (each in kept, turn[each]))


def secret_designs(plan: Plan) -> dict[str, Design]:
    """Of the tests that keep off the practice questions, by name. The open test's is empty."""
    designs = {} if plan.settings.rules.shows_keys else {"": plan.settings.design}
    for test in plan.tests:
        if not test.closed and (test.counts or not test.settings.rules.shows_keys):
            designs[test.name] = test.settings.design
    return designs


def _open_and_counting(plan: Plan) -> list[NamedTest]:
    return [each for each in plan.tests if each.counts and not each.closed]


def _has_practice(plan: Plan) -> bool:
    others = [plan.settings, *(each.settings for each in plan.tests if not each.counts)]
    return any(each.rules.shows_keys for each in others)


def _is_check(test: NamedTest) -> bool:
    return not (test.counts or test.settings.rules.shows_keys)


def _longest(designs: Iterable[Design]) -> int:
    """Of those whose length is fixed."""
    return max((each.length + each.warm_up for each in designs if each.length), default=0)


def _needed(design: Design) -> int:
    """About how many questions a sitting takes."""
    usual = math.ceil(_LENGTH_TIMES_VARIANCE / design.se**2) if design.se else _USUAL_LENGTH
    most = design.max_length or usual
    return design.warm_up + (design.length or max(min(usual, most), design.min_length))
