"""Sympson-Hetter exposure control, online and with freeze (Wu and Chen, 2008)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ucat.measurement.models import Floats, Ints


@dataclass(frozen=True)
class Usage:
    """How often each question has come up in the sittings so far."""

    sittings: int
    asked: Ints
    passed_over: Ints  # selected, but held back

    @classmethod
    def none(cls, questions: int) -> Self:
        return cls(0, np.zeros(questions, dtype=np.intp), np.zeros(questions, dtype=np.intp))

    def __add__(self, more: "Usage") -> "Usage":
        asked, passed_over = self.asked + more.asked, self.passed_over + more.passed_over
        return Usage(self.sittings + more.sittings, asked, passed_over)

    def admission(self, cap: float) -> Floats:
        """Each question's chance of being asked once selected: P(A | S)."""
        allowed = cap * self.sittings
        selected = self.asked + self.passed_over
        rationed = np.where(selected > allowed, allowed / np.maximum(selected, 1), 1.0)
        return np.where(self.asked > allowed, 0.0, rationed)
