"""Rules that choose the next question. A new one is a class and an entry in RULES.

In the formulas, θ is the aim and I(θ) a question's information there.
"""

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
from ucat.adaptive.selection.ranking import DEPTH
from ucat.adaptive.selection.turn import SelectionRule, Shortlist, Turn
from ucat.measurement.models import Floats, Ints

_EDGE = 1e-9  # so that a question right on a band's edge is inside it
_WRONG_SIDE = 1000.0  # logits: puts a question behind every one on the right side
_ENOUGH_WEIGHT = 14  # times a shortlist's width: with less on information, one off it often wins


class Nearest(SelectionRule):
    """The least |location − θ|."""

    def criterion(self, turn: Turn) -> Floats:
        return -np.abs(turn.offset())

    def shortcut(self, turn: Turn) -> Ints:
        return turn.nearest()

    def shortlist(self, turn: Turn, width: int) -> Shortlist | None:
        return _nearby(turn, width)


class Band(SelectionRule):
    """Linacre (2000): any question within θ ± band/2, all equally likely; or else the nearest."""

    def criterion(self, turn: Turn) -> Floats:
        distance = np.abs(turn.offset())
        inside = distance <= np.reshape(turn.band, (-1, 1)) / 2 + _EDGE
        return np.where(inside, 0.0, -distance)

    def shortcut(self, turn: Turn) -> Ints:
        # One blind try. If that question isn't eligible, `criterion` chooses fairly among the rest.
        first = turn.index.place_of(turn.aim - turn.band / 2 - _EDGE)
        size = turn.index.place_of(turn.aim + turn.band / 2 + _EDGE) - first
        tried = np.where(size > 0, first + (turn.uniform(DrawnFor.PICK) * size).astype(np.intp), 0)
        found = (size > 0) & has(turn.eligible, np.arange(len(tried)), tried)
        return np.where(found, tried, NONE)

    def shortlist(self, turn: Turn, width: int) -> Shortlist | None:
        if not (nearby := _nearby(turn, width)):
            return None
        band_is_wider = -nearby.ceiling <= turn.band / 2 + _EDGE
        if band_is_wider.mean() > 0.5:
            return None
        return Shortlist(nearby.places, ceiling=np.where(band_is_wider, 0.0, nearby.ceiling))


class QuasiMatch(SelectionRule):
    """Xiao (1993): the nearest on the side of θ where the student's score lies."""

    def criterion(self, turn: Turn) -> Floats:
        offset = turn.offset()
        criterion = -np.abs(offset)
        wrong_side = offset * turn.side[:, None] < 0
        return np.where(wrong_side, criterion - _WRONG_SIDE, criterion)

    def shortlist(self, turn: Turn, width: int) -> Shortlist | None:
        return _nearby(turn, width)


class MaximumInformation(SelectionRule):
    """MFI: the greatest I(θ)."""

    def criterion(self, turn: Turn) -> Floats:
        return turn.information()

    def shortcut(self, turn: Turn) -> Ints:
        if turn.index.differs_only_in_difficulty:
            return turn.nearest()
        if ranking := turn.ranking():
            # Unless topics or the like rule out more, one of these is still unasked.
            depth = turn.log.asked.max() + 1
            return ranking.sure_best(turn.eligible, turn.aim, depth)
        return super().shortcut(turn)

    def shortlist(self, turn: Turn, width: int) -> Shortlist | None:
        return _most_informative(turn, width)


class Randomesque(SelectionRule):
    """Kingsbury and Zara (1989): any of the k questions with the greatest I(θ)."""

    def criterion(self, turn: Turn) -> Floats:
        # Cutting all down to the k-th best makes the best k tie.
        information = np.where(turn.is_eligible(), turn.information(), -1.0)
        k = self._candidates(turn)
        kth_best: Floats = np.partition(information, -k, axis=1)[:, [-k]]
        return np.minimum(information, kth_best)

    def shortcut(self, turn: Turn) -> Ints:
        if turn.index.differs_only_in_difficulty:
            skip = (turn.uniform(DrawnFor.PICK) * self._candidates(turn)).astype(np.intp)
            return turn.nearest(skip)
        return super().shortcut(turn)

    @staticmethod
    def _candidates(turn: Turn) -> int:
        return min(turn.log.design.candidates, len(turn.index))


class Progressive(SelectionRule):
    """Revuelta and Ponsoda (1998): the greatest w·I(θ) + (1 − w)·R.

    R is uniform from 0 to the best eligible question's I, or with `draw_up_to = "own"` to its own.
    """

    def criterion(self, turn: Turn) -> Floats:
        information = turn.information()
        ceiling = information
        if turn.log.design.draw_up_to == "best":
            ceiling = np.where(turn.is_eligible(), information, 0).max(axis=1, keepdims=True)
        random = turn.uniform_per_place(DrawnFor.PROGRESSIVE) * ceiling
        weight = self._weight(turn)[:, None]
        criterion: Floats = weight * information + (1 - weight) * random
        return criterion

    def shortlist(self, turn: Turn, width: int) -> Shortlist | None:
        weight, ranking = self._weight(turn), turn.ranking()
        if not ranking or width > DEPTH or weight.mean() * width < _ENOUGH_WEIGHT:
            return None
        stretch = ranking.stretch(turn.aim)
        places = ranking.places[stretch, :width]
        best = ranking.ceiling[stretch, has_each(turn.eligible, places).argmax(axis=1)]
        left_off = ranking.ceiling[stretch, width]
        # A question that beats this has more information than any left off, so R's range is right.
        return Shortlist(places, ceiling=weight * left_off + (1 - weight) * best)

    @staticmethod
    def _weight(turn: Turn) -> Floats:
        """After h of at most K questions, w = h/K.

        With Barrada and others' (2008) acceleration t,
        w = (1^t + … + h^t)/(1^t + … + (K − 1)^t).
        """
        design = turn.log.design
        most = longest(design, turn.log.arrays)
        given = np.minimum(turn.log.length[turn.rows], most - 1)
        weights: Floats = np.arange(most) / most
        if design.acceleration and most > 1:
            sums = np.cumsum(np.arange(1, most) ** design.acceleration)
            weights = np.concatenate([[0], sums / sums[-1]])
        weight: Floats = weights[given]
        return weight


def _is_mostly_asked(turn: Turn, width: int) -> bool:
    return bool(width < 1.5 * turn.log.asked.max())


def _nearby(turn: Turn, width: int) -> Shortlist | None:
    """For a criterion that is at most −|location − θ|."""
    if _is_mostly_asked(turn, width):
        return None
    places, distance = turn.index.around(turn.aim, width)
    return Shortlist(places, ceiling=-distance)


def _most_informative(turn: Turn, width: int) -> Shortlist | None:
    """For a criterion that is at most I(θ)."""
    ranking = turn.ranking()
    if not ranking or width > DEPTH:
        return None
    stretch = ranking.stretch(turn.aim)
    if turn.contenders is None:
        if _is_mostly_asked(turn, width):
            return None
        return Shortlist(ranking.places[stretch, :width], ceiling=ranking.ceiling[stretch, width])
    ranked = ranking.places.take(stretch, axis=0)
    # Under a cap, most of the best are soon held back. They only fill a list that is short.
    ranks = np.argsort(~has_each(turn.contenders, ranked), axis=1, kind="stable")[:, :width]
    return Shortlist(
        np.take_along_axis(ranked, ranks, axis=1),
        ceiling=ranking.ceiling[stretch, ranks.max(axis=1) + 1],
    )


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
