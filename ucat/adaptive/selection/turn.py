"""What a selection rule is given, and what it must give back."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucat.adaptive.answer_log import NONE, AnswerLog
from ucat.adaptive.draws import DrawnFor, Draws
from ucat.adaptive.selection.bits import Bits, has_each, unpack
from ucat.adaptive.selection.ranking import Ranking
from ucat.adaptive.selection.sorted_index import EVERY_PLACE, SortedIndex
from ucat.measurement.models import Bools, Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Turn:
    """The students who need a question. Arrays have an entry for each of `rows`."""

    log: AnswerLog
    index: SortedIndex
    draws: Draws
    cohort: int  # all the students who sit, in this batch and others
    rows: Ints
    eligible: Bits
    aim: Floats
    band: Floats | float  # its whole width
    side: Floats  # see `Estimator.side`
    contenders: Bits | None = None  # under an exposure cap: the eligible places worth weighing
    shortlist: Ints | None = None  # students × the places to weigh, if not the whole bank

    def only(self, keep: Ints) -> "Turn":
        return replace(
            self,
            rows=self.rows[keep],
            eligible=self.eligible.take(keep, axis=0),
            contenders=None if self.contenders is None else self.contenders.take(keep, axis=0),
            aim=self.aim[keep],
            band=self.band[keep] if isinstance(self.band, np.ndarray) else self.band,
            side=self.side[keep],
        )

    def uniform(self, purpose: DrawnFor) -> Floats:
        """One draw a student."""
        return self.draws.uniform(self.rows, self.log.asked[self.rows], purpose)

    def uniform_at(self, students: Ints, places: Ints, purpose: DrawnFor) -> Floats:
        """`uniform_per_place` for just these pairs. `students` are indices in `rows`."""
        steps, questions = self.log.asked[self.rows], self.index.questions.take(places)
        return self.draws.per_question(self.rows, steps, purpose, questions, students=students)

    def nearest(self, skip: Ints | None = None) -> Ints:
        """One place a student: `SortedIndex.nearest`, with ties broken at random."""
        places = self.index.nearest(self.eligible, self.aim, skip)
        if not self.index.has_ties:
            return places
        return self.index.break_ties(self.eligible, places, self.uniform(DrawnFor.TIE))

    def ranking(self) -> Ranking | None:
        return Ranking.of(self.log.arrays, self.index, self.cohort)

    # The rest give students × places: those of the shortlist, where there is one.

    @property
    def _places(self) -> Ints | slice:
        return EVERY_PLACE if self.shortlist is None else self.shortlist

    def is_in(self, sets: Bits) -> Bools:
        if self.shortlist is None:
            return unpack(sets, len(self.index))
        return has_each(sets, self.shortlist)

    def is_eligible(self) -> Bools:
        return self.is_in(self.eligible)

    def uniform_per_place(self, purpose: DrawnFor) -> Floats:
        steps, questions = self.log.asked[self.rows], self.index.questions[self._places]
        return self.draws.per_question(self.rows, steps, purpose, questions)

    def offset(self) -> Floats:
        """Each question's location less the aim."""
        return self.index.location[self._places] - self.aim[:, None]

    def information(self) -> Floats:
        """Each question's information at the aim."""
        if self.shortlist is not None:
            return self.index.information(self.aim[:, None], self.shortlist)
        aims, which = np.unique(self.aim, return_inverse=True)  # often few: the cut, or the start
        return self.index.information(aims[:, None]).take(which, axis=0)


class Shortlist(NamedTuple):
    places: Ints  # students × the width asked for
    ceiling: Floats  # for each student, no place left off has a higher criterion


class SelectionRule:
    def criterion(self, turn: Turn) -> Floats:
        """Students × places. The highest eligible one is asked, and ties are broken at random."""
        raise NotImplementedError

    def shortcut(self, turn: Turn) -> Ints:
        """As good a choice without looking at the whole bank, or −1 where there's no such way."""
        return np.full(len(turn.rows), NONE)

    def shortlist(self, turn: Turn, width: int) -> Shortlist | None:
        """The likeliest places, or None if so few would seldom settle it. It changes no choice.

        A rule that gives one must work out its criterion from `Turn`'s students × places.
        """
        return None
