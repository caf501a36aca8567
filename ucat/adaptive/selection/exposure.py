"""Sympson-Hetter exposure control, online and with freeze (Wu and Chen, 2008)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ucat.adaptive.draws import Draws, Purpose
from ucat.measurement.models import Bools, Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Usage:
    """How often each question has come up in the sittings so far."""

    sittings: int
    asked: Ints
    passed_over: Ints  # selected, but held back

    @classmethod
    def none(cls, questions: int) -> Self:
        return cls(
            sittings=0,
            asked=np.zeros(questions, dtype=np.intp),
            passed_over=np.zeros(questions, dtype=np.intp),
        )

    def __add__(self, more: "Usage") -> "Usage":
        return Usage(
            sittings=self.sittings + more.sittings,
            asked=self.asked + more.asked,
            passed_over=self.passed_over + more.passed_over,
        )

    def admission(self, cap: float) -> Floats:
        """Each question's chance of being asked (A) once selected (S), under the cap r.

        P(A | S) = 0 if P(A) > r, which is the freeze; r/P(S) if P(S) > r; and otherwise 1.
        """
        allowed = cap * self.sittings
        selected = self.asked + self.passed_over
        rationed = np.where(selected > allowed, allowed / np.maximum(selected, 1), 1.0)
        return np.where(self.asked > allowed, 0.0, rationed)


class ExposureControl:
    """Draws, once a sitting, which questions are admitted. Its arrays are students × places."""

    def __init__(self, draws: Draws, questions: Ints, *, usage: Usage, cap: float) -> None:
        """`questions` has the question at each place."""
        uniform = draws.per_question(np.arange(len(draws)), 0, Purpose.EXPOSURE, questions)
        self._admitted = uniform < usage.admission(cap)[questions]
        self._times_asked = usage.asked[questions]
        self.held_back = np.zeros_like(self._admitted)

    def choose(self, rows: Ints, eligible: Bools, criterion: Floats) -> Ints:
        """Each student's best admitted place. Better ones are noted as held back."""
        admitted = eligible & self._admitted[rows]
        stuck = ~admitted.any(axis=1)
        if stuck.any():
            # A student can always finish: the least used of the questions left is let through.
            times = np.where(eligible[stuck], self._times_asked, np.inf)
            admitted[stuck] = times == times.min(axis=1, keepdims=True)
        places: Ints = np.where(admitted, criterion, -np.inf).argmax(axis=1)
        chosen = criterion[np.arange(len(places)), places]
        self.held_back[rows] |= eligible & (criterion > chosen[:, None])
        return places
