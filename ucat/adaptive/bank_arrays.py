"""A bank as the engine sees it: arrays, indexed by each question's position in the bank."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from ucat.measurement.models import Floats, Ints, Items
from ucat.records import Question
from ucat.text import name_key

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class BankArrays:
    items: Items  # every question, retired ones too
    scored: Ints  # the questions that can be asked and counted
    pretest: Ints
    topics: tuple[str, ...]  # those of the scored questions
    topic: Ints  # each question's index in `topics`, or −1
    tables: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def from_questions(cls, questions: Sequence[Question]) -> Self:
        scored = [i for i, q in enumerate(questions) if not q.retired and not q.pretest]
        pretest = [i for i, q in enumerate(questions) if not q.retired and q.pretest]
        keys = {topic: name_key(topic) for topic in {q.topic for q in questions}}
        names: dict[str, str] = {}
        for topic in dict.fromkeys(questions[i].topic for i in scored):
            if keys[topic]:
                names.setdefault(keys[topic], topic)
        number = {key: index for index, key in enumerate(names)}
        return cls(
            Items.from_questions(questions),
            np.array(scored, dtype=np.intp),
            np.array(pretest, dtype=np.intp),
            tuple(names.values()),
            np.array([number.get(keys[q.topic], -1) for q in questions], dtype=np.intp),
        )

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def scored_items(self) -> Items:
        return self.items.take(self.scored)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The difficulties of the easiest and the hardest scored question, in logits."""
        return float(self._difficulties.min()), float(self._difficulties.max())

    @cached_property
    def mean(self) -> float:
        return float(self._difficulties.mean())

    @property
    def centre(self) -> float:
        """Where students are expected: at the scale's average, unless the bank lies elsewhere."""
        return 0.0 if self.span[0] <= 0 <= self.span[1] else self.mean

    @cached_property
    def most_information(self) -> float:
        """No one question gives more, at any ability."""
        omega = 0 if self.items.omega is None else np.abs(self.items.omega)
        return float((((self.items.slope + omega) * self.items.top) ** 2).max()) / 4

    @property
    def _difficulties(self) -> Floats:
        # Old answers are still measured after every question has been retired.
        return self.scored_items.b if len(self.scored) else self.items.b

    def table(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something worked out from the bank once, and shared by all its sittings."""
        if key not in self.tables:
            self.tables[key] = build()
        table: T = self.tables[key]
        return table
