"""What a selection rule is given, and what it must give back."""

from dataclasses import dataclass, replace

import numpy as np

from ucat.adaptive.answer_log import NONE, AnswerLog
from ucat.adaptive.draws import Draws, Purpose
from ucat.adaptive.selection.bits import Bits, unpack
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.measurement.models import Bools, Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Turn:
    """The students who need a question. Arrays have an entry for each of `rows`."""

    log: AnswerLog
    index: SortedIndex
    draws: Draws
    rows: Ints
    eligible: Bits
    aim: Floats
    band: Floats | float  # its whole width
    side: Floats  # see `Estimator.side`

    def only(self, keep: Ints) -> "Turn":
        return replace(
            self,
            rows=self.rows[keep],
            eligible=self.eligible[keep],
            aim=self.aim[keep],
            band=np.broadcast_to(self.band, self.aim.shape)[keep],
            side=self.side[keep],
        )

    def uniform(self, purpose: Purpose) -> Floats:
        """One draw a student."""
        return self.draws.uniform(self.rows, self.log.asked[self.rows], purpose)

    def nearest(self, skip: Ints | None = None) -> Ints:
        """One place a student: `SortedIndex.nearest`, with ties broken at random."""
        places = self.index.nearest(self.eligible, self.aim, skip)
        if not self.index.has_ties:
            return places
        return self.index.break_ties(self.eligible, places, self.uniform(Purpose.TIE))

    # The rest give students × places.

    def is_eligible(self) -> Bools:
        return unpack(self.eligible, len(self.index))

    def uniform_per_place(self, purpose: Purpose) -> Floats:
        steps = self.log.asked[self.rows]
        return self.draws.per_question(self.rows, steps, purpose, self.index.questions)

    def offset(self) -> Floats:
        """Each question's location less the aim."""
        return self.index.location - self.aim[:, None]

    def information(self) -> Floats:
        """Each question's information at the aim."""
        aims, which = np.unique(self.aim, return_inverse=True)  # often few: the cut, or the start
        return self.index.information(aims[:, None])[which]


class SelectionRule:
    def criterion(self, turn: Turn) -> Floats:
        """Students × places. The highest eligible one is asked, and ties are broken at random."""
        raise NotImplementedError

    def shortcut(self, turn: Turn) -> Ints:
        """As good a choice without looking at the whole bank, or −1 where there's no such way."""
        return np.full(len(turn.rows), NONE)
