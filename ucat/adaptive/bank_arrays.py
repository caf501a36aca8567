"""A bank as the engine sees it: arrays, indexed by each question's position in the bank."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from threading import RLock
from typing import Any, Self, TypeVar

import numpy as np

from ucat.adaptive.design.design import Design
from ucat.measurement.bank_model import BankModel
from ucat.measurement.models import Floats, Ints, Items
from ucat.records import Bank
from ucat.text import name_key

T = TypeVar("T")
# A bank is on a scale of its own if most of it lies this many logits from the average.
_FAR, _MOST = 5.0, 0.75


@dataclass(frozen=True, eq=False, kw_only=True)
class BankArrays:
    """No sitting changes it, so any number of them can share one, on any threads."""

    model: BankModel
    items: Items  # every question, retired ones too: as stated, unless from `with_guessing`
    blind: Floats  # questions × 2: the mean and the variance of a blind guesser's score
    scored: Ints  # the questions that can be asked and counted
    pretest: Ints
    topics: tuple[str, ...]  # those of the scored questions
    topic: Ints  # each question's index in `topics`, or −1
    passage: Ints  # each question's passage, as a number from 0, or −1
    counted: Ints  # `scored`, with any that this sitting's front end can't show
    shrunk: bool | None = None  # whether `items` shrinks typed difficulties; None if as stated
    original: Ints | None = None  # if some are copies of others, each question's original
    # Not arguments, so that `replace(arrays, items=…)` starts with none of the old tables.
    _tables: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    _building: RLock = field(default_factory=RLock, init=False, repr=False)

    @classmethod
    def of(cls, bank: Bank) -> Self:
        questions, model = bank.questions, BankModel.of(bank)
        scored = [i for i, q in enumerate(questions) if q.in_use and not q.pretest]
        pretest = [i for i, q in enumerate(questions) if q.in_use and q.pretest]
        # A topic is one however it is typed, and goes by its first spelling.
        plain = {topic: name_key(topic) for topic in {q.topic for q in questions}}
        spellings: dict[str, str] = {}
        for topic in dict.fromkeys(questions[i].topic for i in scored):
            if plain[topic]:
                spellings.setdefault(plain[topic], topic)
        number = {name: index for index, name in enumerate(spellings)}
        passages = {name: index for index, name in enumerate(bank.passages)}
        on_passage = [passages[q.passage.name] if q.passage else -1 for q in questions]
        return cls(
            passage=np.array(on_passage, dtype=np.intp),
            counted=np.array(scored, dtype=np.intp),
            model=model,
            items=model.stated,
            blind=_blind_scores(bank),
            scored=np.array(scored, dtype=np.intp),
            pretest=np.array(pretest, dtype=np.intp),
            topics=tuple(spellings.values()),
            topic=np.array([number.get(plain[q.topic], -1) for q in questions], dtype=np.intp),
        )

    def __len__(self) -> int:
        return len(self.items)

    def without(self, held_back: Sequence[int]) -> "BankArrays":
        """These questions are never asked, but the start and the percent still go by them."""
        if not held_back:
            return self
        scored, pretest = (np.setdiff1d(each, held_back) for each in (self.scored, self.pretest))
        return replace(self, scored=scored, pretest=pretest)

    @cached_property
    def has_passages(self) -> bool:
        return bool((self.passage >= 0).any())

    def under(self, design: Design) -> "BankArrays":
        """With the curves that this design measures by."""
        return self._allowing_for_guessing(design.shrink_typed) if design.guessing else self

    @property
    def with_guessing(self) -> "BankArrays":
        """The same bank under the default design, which allows for unsure difficulties too."""
        return self._allowing_for_guessing(shrunk=True)

    def _allowing_for_guessing(self, shrunk: bool) -> "BankArrays":
        def build() -> "BankArrays":
            items = self.model.items(shrunk_towards=self._middle if shrunk else None)
            return replace(self, items=items, shrunk=shrunk)

        if self.shrunk == shrunk or not (self.model.chance + self.model.sd).any():
            return self
        return self.table(("with guessing", shrunk), build)

    @cached_property
    def scored_items(self) -> Items:
        return self.items.take(self.scored)

    @cached_property
    def top(self) -> Ints:
        return self.items.top

    @cached_property
    def span(self) -> tuple[float, float]:
        """The difficulties of the easiest and the hardest scored question, in logits."""
        return float(self._difficulties.min()), float(self._difficulties.max())

    @cached_property
    def mean(self) -> float:
        """The mean difficulty of the scored questions."""
        return float(self._difficulties.mean())

    @property
    def centre(self) -> float:
        """Where students are expected: at the scale's average, unless the bank lies elsewhere."""
        usual = self._without_strays
        return 0.0 if usual.min() <= 0 <= usual.max() else self._middle

    @property
    def _middle(self) -> float:
        return float(self._without_strays.mean())

    @cached_property
    def _without_strays(self) -> Floats:
        """The difficulties, less any that are far from a bank on a scale of its own.

        A new question is rated at the average. One such would otherwise bring the prior there,
        where no answer could move it, and everyone would get the same measure.
        """
        every = self._difficulties
        for far in (every[every > _FAR], every[every < -_FAR]):
            if len(far) > _MOST * len(every) and every.min() <= 0 <= every.max():
                return far
        return every

    @cached_property
    def most_information(self) -> float:
        """A bound on any one question's information, at any ability: ((a + |ω|)·m)²/4.

        Information is a squared weight times the score's variance. The weight is at most
        a + |ω|, and a score from 0 to m has a variance of at most m²/4.
        """
        return float((self.items.steepness**2).max()) / 4

    @property
    def _difficulties(self) -> Floats:
        # Old answers are still measured after every question has been retired.
        listed = self.model.stated.b
        return listed[self.counted] if len(self.counted) else listed

    def table(self, name: Hashable, build: Callable[[], T]) -> T:
        """Something worked out from the bank once, and only read from then on.

        `name` must hold all that `build` depends on, besides the bank.
        """
        if name not in self._tables:
            with self._building:
                if name not in self._tables:  # another thread may just have built it
                    self._tables[name] = build()
        table: T = self._tables[name]
        return table

    def shared(self) -> list[object]:
        """These arrays and their tables so far: what a copy of a sitting must not duplicate."""
        return [self, self.pretest, self.passage, *self._tables.copy().values()]


def _blind_scores(bank: Bank) -> Floats:
    """Nothing is won by guessing a typed answer, an opinion, or a table's made-up options."""
    chance = np.array([1 / len(q.options) if q.options else 0.0 for q in bank])
    moments = np.stack([chance, chance * (1 - chance)], axis=1)
    for index, question in enumerate(bank):
        if bank.exact or question.scale:
            moments[index] = 0
        elif question.scores:
            moments[index] = np.mean(question.scores), np.var(question.scores)
    return moments
