"""What a selection rule is given, and what it must give back."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ucat.adaptive.answer_log import NONE, AnswerLog
from ucat.adaptive.draws import DrawnFor, Draws
from ucat.adaptive.lengths import longest
from ucat.adaptive.selection.bits import Bits, has_each, unpack
from ucat.adaptive.selection.ranking import Ceilings, InformationTable, Ranking, as_ceilings
from ucat.adaptive.selection.sorted_index import EVERY_PLACE, TIE, SortedIndex
from ucat.measurement.models import Bools, Floats, Ints

TIED = -2  # in place of a choice that only a student's own draw can make
_DEEP, _SHALLOW = 144, 48  # questions that a ranking has on each stretch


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
    leaves_ties: bool = False  # these students stand for their twins too, so nothing is drawn
    most_information: Floats | None = None  # of any eligible question, if a rule has found it
    # Under an exposure cap: the eligible places that may be asked, and those worth weighing.
    admitted: Bits | None = None
    contenders: Bits | None = None
    shortlist: "Shortlist | None" = None  # the places to weigh, if not the whole bank

    def only(self, keep: Ints) -> "Turn":
        """Without any shortlist."""
        fields: dict[str, Any] = vars(self) | {"shortlist": None}
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                fields[name] = value.take(keep, axis=0)
        return Turn(**fields)

    def uniform(self, purpose: DrawnFor) -> Floats:
        """One draw a student."""
        return self.draws.uniform(self.rows, self.log.asked[self.rows], purpose)

    def uniform_at(self, students: Ints, places: Ints, purpose: DrawnFor) -> Floats:
        """`uniform_per_place` for just these pairs. `students` are indices in `rows`."""
        steps, questions = self.log.asked.take(self.rows), self.index.questions.take(places)
        return self.draws.per_question(self.rows, steps, purpose, questions, students=students)

    def nearest(self, skip: Ints | None = None) -> Ints:
        """One place a student: `SortedIndex.nearest`, with ties broken at random."""
        places = self.index.nearest(self.eligible, self.aim, skip)
        if not self.index.has_ties:
            return places
        if self.leaves_ties:
            return np.where(self.index.is_tied(places), TIED, places)
        return self.index.break_ties(self.eligible, places, self.uniform(DrawnFor.TIE))

    def ranking(self) -> Ranking | None:
        design, arrays = self.log.design, self.log.arrays
        takes_the_best = design.select == "mfi" and not (design.max_exposure or arrays.topics)
        is_short = 1.5 * longest(design, arrays) <= _SHALLOW
        depth = _SHALLOW if takes_the_best and is_short else _DEEP
        return Ranking.of(arrays, self.index, self.cohort, depth)

    # The rest give students × places: those of the shortlist, where there is one.

    @property
    def _places(self) -> Ints | slice:
        return EVERY_PLACE if self.shortlist is None else self.shortlist.places

    def is_in(self, sets: Bits) -> Bools:
        if self.shortlist is None:
            return unpack(sets, len(self.index))
        return has_each(sets, self.shortlist.places)

    def is_eligible(self) -> Bools:
        return self.is_in(self.eligible)

    def uniform_per_place(self, purpose: DrawnFor) -> Floats:
        steps, questions = self.log.asked[self.rows], self.index.questions[self._places]
        return self.draws.per_question(self.rows, steps, purpose, questions)

    def ceilings_per_place(self, purpose: DrawnFor) -> Ceilings:
        """Just above `uniform_per_place`, and quicker."""
        steps, questions = self.log.asked[self.rows], self.index.questions[self._places]
        return self.draws.ceilings(self.rows, steps, purpose, questions)

    def offset(self) -> Floats:
        """Each question's location less the aim."""
        return self.index.location[self._places] - self.aim[:, None]

    def information(self) -> Floats:
        """Each question's information at the aim."""
        if self.shortlist is not None:
            return self.index.information(self.aim[:, None], self.shortlist.places)
        if len(self.aim) > 1 and (self.aim == self.aim[0]).all():  # the cut, or the start
            return self.index.information(self.aim[:1, None]).repeat(len(self.aim), axis=0)
        return self.index.information(self.aim[:, None])

    def has_information_ceilings(self) -> bool:
        if self.shortlist is not None:
            return self.shortlist.information is not None
        return self.index.kinds.are_large or InformationTable.suits(self.index, self.cohort)

    def information_ceilings(self) -> Ceilings:
        """Just above `information`."""
        if self.shortlist is not None:
            assert self.shortlist.information is not None
            return self.shortlist.information
        if (kinds := self.index.kinds).are_large:
            return as_ceilings(kinds.information(self.aim[:, None])).repeat(kinds.sizes, axis=1)
        return InformationTable.of(self.log.arrays, self.index).ceilings(self.aim)


class Shortlist(NamedTuple):
    places: Ints  # students × the width asked for
    ceiling: Floats  # for each student, no place left off has a higher criterion
    information: Ceilings | None = None  # for each of `places`


class SelectionRule:
    """A rule is its `criterion`. The other methods are ways to the same choice with less work."""

    is_random = False  # whether it draws for more than breaking ties
    weighs_any_places = False  # whether `criterion` keeps to the turn's shortlist

    def criterion(self, turn: Turn) -> Floats:
        """Students × places. The highest eligible one is asked, and ties are broken at random."""
        raise NotImplementedError

    def prepared(self, turn: Turn) -> Turn:
        """With whatever is best worked out for all the students at once."""
        return turn

    def shortcut(self, turn: Turn) -> Ints:
        """As good a choice without looking at the whole bank, or −1 where there's no such way."""
        return np.full(len(turn.rows), NONE)

    def has_equals(self, turn: Turn) -> bool:
        return False

    def equals(self, turn: Turn) -> tuple[Ints, Ints]:
        """For each student, a run of places that share the highest criterion: start and size."""
        raise NotImplementedError

    def suits_shortlist(self, turn: Turn, width: int) -> bool:
        """Whether so few places would often settle it."""
        return False

    def shortlist(self, turn: Turn, width: int) -> Shortlist:
        """The likeliest places, for a rule that `weighs_any_places`."""
        raise NotImplementedError

    def has_ceilings(self, turn: Turn) -> bool:
        """If so, `ceilings` and `criterion_at` take the place of `criterion`."""
        return False

    def ceilings(self, turn: Turn) -> Ceilings:
        """Students × places, each a little above the criterion, and far quicker."""
        raise NotImplementedError

    def criterion_at(self, turn: Turn, students: Ints, places: Ints) -> Floats:
        """For just these pairs. `students` are indices in the turn's `rows`."""
        raise NotImplementedError


class ByKind(SelectionRule):
    """A rule that goes only by a question's curve."""

    def by_kind(self, turn: Turn) -> Floats:
        """The criterion, as students × kinds."""
        raise NotImplementedError

    def criterion(self, turn: Turn) -> Floats:
        return turn.index.kinds.spread(self.by_kind(turn))

    def has_equals(self, turn: Turn) -> bool:
        return turn.index.kinds.are_large

    def equals(self, turn: Turn) -> tuple[Ints, Ints]:
        """The best kind, unless another is as good."""
        kinds, criterion = turn.index.kinds, self.by_kind(turn)
        best = criterion.argmax(axis=1)
        close = criterion >= criterion.max(axis=1, keepdims=True) - TIE
        return kinds.firsts[best], np.where(close.sum(axis=1) == 1, kinds.sizes[best], 0)
