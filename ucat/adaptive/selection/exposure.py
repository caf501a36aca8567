"""Sympson-Hetter exposure control, online and with freeze (Wu and Chen, 2008)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ucat.adaptive.draws import DrawnFor, Draws
from ucat.adaptive.selection.bits import Bits, is_empty, pack, unpack
from ucat.measurement.models import Floats, Ints

_CELLS = 100_000  # students × questions drawn at a time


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
    """Draws, once a sitting, which places are admitted."""

    def __init__(self, draws: Draws, questions: Ints, *, usage: Usage, cap: float) -> None:
        """`questions` has the question at each place."""
        chance = usage.admission(cap)[questions]
        rationed = np.flatnonzero((chance > 0) & (chance < 1))

        def admitted_for(rows: Ints) -> Bits:
            admitted = np.tile(chance > 0, (len(rows), 1))
            uniform = draws.per_question(rows, 0, DrawnFor.EXPOSURE, questions[rationed])
            admitted[:, rationed] = uniform < chance[rationed]
            return pack(admitted)

        blocks = min(len(draws) * len(questions) // _CELLS + 1, len(draws))
        everyone = np.array_split(np.arange(len(draws)), blocks)
        self._admitted = np.concatenate([admitted_for(rows) for rows in everyone])
        self._times_asked = usage.asked[questions]
        # Those that would have been asked, had they been admitted.
        self.held_back = np.zeros_like(self._admitted)

    def admit(self, rows: Ints, eligible: Bits) -> tuple[Bits, Bits]:
        """Those of each student's eligible places that may be asked, and those worth weighing.

        To hold one back a second time would change nothing.
        """
        admitted = eligible & self._admitted.take(rows, axis=0)
        stuck = is_empty(admitted)
        if stuck.any():
            # A student can always finish: the least used of the questions left is let through.
            left = unpack(eligible[stuck], len(self._times_asked))
            times = np.where(left, self._times_asked, np.inf)
            admitted[stuck] = pack(times == times.min(axis=1, keepdims=True))
        return admitted, (eligible & ~self.held_back.take(rows, axis=0)) | admitted
