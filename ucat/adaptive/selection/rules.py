"""Rules that choose the next question. A new one is a class and an entry in RULES.

In the formulas, θ is the aim and I(θ) a question's information there.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.draws import DrawnFor
from ucat.adaptive.lengths import longest
from ucat.adaptive.selection.bayesian import (
    ExpectedInformation,
    ExpectedPosteriorVariance,
    PosteriorWeightedInformation,
)
from ucat.adaptive.selection.bits import has, has_each
from ucat.adaptive.selection.categories import EveryCategory
from ucat.adaptive.selection.divergence import KullbackLeibler
from ucat.adaptive.selection.ranking import FEWEST_STUDENTS, Ceilings
from ucat.adaptive.selection.sorted_index import TIE
from ucat.adaptive.selection.turn import ByKind, SelectionRule, Shortlist, Turn
from ucat.adaptive.selection.weighing import best_places
from ucat.measurement.models import Floats, Ints

Array = TypeVar("Array", Floats, Ceilings)
_EDGE = 1e-9  # so that a question right on a band's edge is inside it
_WRONG_SIDE = 1000.0  # logits: puts a question behind every one on the right side
_ENOUGH_WEIGHT = 10  # times a shortlist's width: with less on information, one off it often wins
_LARGE_BANK = 2000  # questions: under a cap, fewer are sooner bounded than shortlisted


class _ByDistance(SelectionRule):
    """Its criterion is at most −|location − θ|."""

    weighs_any_places = True

    def suits_shortlist(self, turn: Turn, width: int) -> bool:
        return _is_long_enough(turn, width)

    def shortlist(self, turn: Turn, width: int) -> Shortlist:
        places, distance = turn.index.around(turn.aim, width)
        return Shortlist(places, ceiling=-distance)


class _ByInformation(SelectionRule):
    """Its criterion is at most I(θ)."""

    weighs_any_places = True

    def suits_shortlist(self, turn: Turn, width: int) -> bool:
        ranking = _is_long_enough(turn, width) and turn.ranking()
        return bool(ranking and width <= ranking.depth)

    def shortlist(self, turn: Turn, width: int) -> Shortlist:
        ranking = turn.ranking()
        assert ranking is not None
        stretch = ranking.stretches.of(turn.aim)
        ceilings = ranking.ceiling.take(stretch, axis=0)[:, : width + 1]
        return Shortlist(
            ranking.places.take(stretch, axis=0)[:, :width].astype(np.intp),
            ceiling=ceilings[:, -1].astype(float),
            information=ceilings[:, :-1],
        )


class Nearest(_ByDistance):
    """The least |location − θ|."""

    def criterion(self, turn: Turn) -> Floats:
        return -np.abs(turn.offset())

    def shortcut(self, turn: Turn) -> Ints:
        return turn.nearest()


class Band(_ByDistance):
    """Linacre (2000): any question within θ ± band/2, all equally likely; or else the nearest."""

    is_random = True

    def criterion(self, turn: Turn) -> Floats:
        distance = np.abs(turn.offset())
        inside = distance <= np.reshape(turn.band, (-1, 1)) / 2 + _EDGE
        return np.where(inside, 0.0, -distance)

    def shortcut(self, turn: Turn) -> Ints:
        # One blind try. If that question isn't eligible, `criterion` chooses fairly among the rest.
        first, size = self.equals(turn)
        tried = np.where(size > 0, first + (turn.uniform(DrawnFor.PICK) * size).astype(np.intp), 0)
        found = (size > 0) & has(turn.eligible, np.arange(len(tried)), tried)
        return np.where(found, tried, NONE)

    def has_equals(self, turn: Turn) -> bool:
        return True

    def equals(self, turn: Turn) -> tuple[Ints, Ints]:
        first = turn.index.place_of(turn.aim - turn.band / 2 - _EDGE)
        return first, np.maximum(turn.index.place_of(turn.aim + turn.band / 2 + _EDGE) - first, 0)

    def shortlist(self, turn: Turn, width: int) -> Shortlist:
        nearby = super().shortlist(turn, width)
        band_is_wider = -nearby.ceiling <= turn.band / 2 + _EDGE
        return nearby._replace(ceiling=np.where(band_is_wider, 0.0, nearby.ceiling))


class QuasiMatch(_ByDistance):
    """Xiao (1993): the nearest on the side of θ where the student's score lies."""

    def criterion(self, turn: Turn) -> Floats:
        offset = turn.offset()
        criterion = -np.abs(offset)
        wrong_side = offset * turn.side[:, None] < 0
        return np.where(wrong_side, criterion - _WRONG_SIDE, criterion)

    def shortcut(self, turn: Turn) -> Ints:
        if len(turn.rows) == 1:  # weighing takes fewer steps
            return super().shortcut(turn)
        return turn.index.nearest_on_side(turn.eligible, turn.aim, turn.side)


class MaximumInformation(_ByInformation, ByKind):
    """MFI: the greatest I(θ)."""

    def criterion(self, turn: Turn) -> Floats:
        return turn.information()

    def by_kind(self, turn: Turn) -> Floats:
        return turn.index.kinds.information(turn.aim[:, None])

    def shortcut(self, turn: Turn) -> Ints:
        if turn.index.differs_only_in_difficulty:
            return turn.nearest()
        if ranking := turn.ranking():
            # Unless topics or the like rule out more, one of these is still unasked.
            depth = turn.log.asked.max() + 1
            return ranking.sure_best(turn.eligible, turn.aim, depth)
        return super().shortcut(turn)

    def suits_shortlist(self, turn: Turn, width: int) -> bool:
        if turn.contenders is None:
            return super().suits_shortlist(turn, width)
        ranking = len(turn.index) >= _LARGE_BANK and turn.ranking()
        return bool(ranking and width <= ranking.depth)

    def shortlist(self, turn: Turn, width: int) -> Shortlist:
        ranking = turn.ranking()
        if turn.contenders is None or ranking is None:
            return super().shortlist(turn, width)
        stretch = ranking.stretches.of(turn.aim)
        ranked = ranking.places.take(stretch, axis=0).astype(np.intp)
        # Under a cap, most of the best are soon held back. They only fill a list that is short.
        ranks = np.argsort(~has_each(turn.contenders, ranked), axis=1, kind="stable")[:, :width]
        return Shortlist(
            np.take_along_axis(ranked, ranks, axis=1),
            ceiling=ranking.ceiling[stretch, ranks.max(axis=1) + 1].astype(float),
        )

    def has_ceilings(self, turn: Turn) -> bool:
        return turn.has_information_ceilings()

    def ceilings(self, turn: Turn) -> Ceilings:
        return turn.information_ceilings()

    def criterion_at(self, turn: Turn, students: Ints, places: Ints) -> Floats:
        return turn.index.information(turn.aim.take(students), places)


class Randomesque(_ByInformation):
    """Kingsbury and Zara (1989): any of the k questions with the greatest I(θ)."""

    is_random = True

    def criterion(self, turn: Turn) -> Floats:
        # Cutting all down to the k-th best makes the best k tie.
        information = np.where(turn.is_eligible(), turn.information(), -1.0)
        k = min(self._candidates(turn), information.shape[1])
        kth_best: Floats = np.partition(information, -k, axis=1)[:, [-k]]
        return np.minimum(information, kth_best)

    def shortcut(self, turn: Turn) -> Ints:
        if turn.index.differs_only_in_difficulty:
            skip = (turn.uniform(DrawnFor.PICK) * self._candidates(turn)).astype(np.intp)
            return turn.nearest(skip)
        return super().shortcut(turn)

    def suits_shortlist(self, turn: Turn, width: int) -> bool:
        return width >= 2 * self._candidates(turn) and super().suits_shortlist(turn, width)

    @staticmethod
    def _candidates(turn: Turn) -> int:
        return min(turn.log.design.candidates, len(turn.index))


class Progressive(_ByInformation):
    """Revuelta and Ponsoda (1998): the greatest w·I(θ) + (1 − w)·R.

    R is uniform from 0 to the best eligible question's I, or with `draw_up_to = "own"` to its own.
    """

    is_random = True

    def criterion(self, turn: Turn) -> Floats:
        information = turn.information()
        if turn.most_information is None:
            most = np.where(turn.is_eligible(), information, 0).max(axis=1)
        else:
            most = turn.most_information
        uniform = turn.uniform_per_place(DrawnFor.PROGRESSIVE)
        return self._blend(
            turn, information, uniform, most=most[:, None], weight=self._weight(turn)[:, None]
        )

    def prepared(self, turn: Turn) -> Turn:
        if turn.cohort < FEWEST_STUDENTS:
            return turn
        best = best_places(RULES["mfi"], replace(turn, admitted=None, contenders=None), None)
        return replace(turn, most_information=turn.index.information(turn.aim, best))

    def suits_shortlist(self, turn: Turn, width: int) -> bool:
        is_weighty = self._weight(turn).mean() * width >= _ENOUGH_WEIGHT
        return bool(is_weighty) and super().suits_shortlist(turn, width)

    def shortlist(self, turn: Turn, width: int) -> Shortlist:
        best = super().shortlist(turn, width)
        assert turn.most_information is not None
        most, weight = turn.most_information, self._weight(turn)
        return best._replace(ceiling=self._blend(turn, best.ceiling, 1.0, most=most, weight=weight))

    def has_ceilings(self, turn: Turn) -> bool:
        return turn.most_information is not None and turn.has_information_ceilings()

    def ceilings(self, turn: Turn) -> Ceilings:
        assert turn.most_information is not None
        information = turn.information_ceilings()
        uniform = turn.ceilings_per_place(DrawnFor.PROGRESSIVE)
        most, weight = (
            each.astype(np.float32)[:, None] for each in (turn.most_information, self._weight(turn))
        )
        ceilings: Ceilings = self._blend(turn, information, uniform, most=most, weight=weight)
        ceilings += TIE
        return ceilings

    def criterion_at(self, turn: Turn, students: Ints, places: Ints) -> Floats:
        assert turn.most_information is not None
        information = turn.index.information(turn.aim.take(students), places)
        uniform = turn.uniform_at(students, places, DrawnFor.PROGRESSIVE)
        most, weight = turn.most_information.take(students), self._weight(turn).take(students)
        return self._blend(turn, information, uniform, most=most, weight=weight)

    @staticmethod
    def _blend(
        turn: Turn, information: Array, uniform: Array | float, *, most: Array, weight: Array
    ) -> Array:
        top = most if turn.log.design.draw_up_to == "best" else information
        blend: Array = weight * information
        blend += (1 - weight) * top * uniform
        return blend

    @staticmethod
    def _weight(turn: Turn) -> Floats:
        """After h of at most K questions, w = h/K.

        With Barrada and others' (2008) acceleration t,
        w = (1^t + … + h^t)/(1^t + … + (K − 1)^t).
        """
        design = turn.log.design
        most = longest(design, turn.log.arrays)

        def by_length() -> Floats:
            if not design.acceleration or most == 1:
                return np.arange(most) / most
            sums = np.cumsum(np.arange(1, most) ** design.acceleration)
            return np.concatenate([[0], sums / sums[-1]])

        weights = turn.log.arrays.table(("progressive", most, design.acceleration), by_length)
        return weights.take(turn.log.length.take(turn.rows), mode="clip")


def _is_long_enough(turn: Turn, width: int) -> bool:
    """A shorter list would be mostly asked already, or all of one kind."""
    return bool(width >= 1.5 * turn.log.asked.max() and width > turn.index.kinds.usual_size)


RULES: dict[str, SelectionRule] = {
    "band": Band(),
    "nearest": Nearest(),
    "match": Nearest(),  # it differs in the locations: see `sorted_index`
    "quasi-match": QuasiMatch(),
    "mfi": MaximumInformation(),
    "mpwi": PosteriorWeightedInformation(),
    "mei": ExpectedInformation(),
    "mepv": ExpectedPosteriorVariance(),
    "mepwi": PosteriorWeightedInformation(),
    "progressive": Progressive(),
    "randomesque": Randomesque(),
    "kl": KullbackLeibler(),
    "categories": EveryCategory(),
}
