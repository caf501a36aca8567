"""Rules that choose the next question. A new one is a class here and an entry in RULES."""

from dataclasses import dataclass, replace

import numpy as np

from ucat.adaptive.answer_log import NONE, AnswerLog
from ucat.adaptive.draws import Draws, Purpose
from ucat.adaptive.lengths import longest
from ucat.adaptive.selection.bits import Bits, has, unpack
from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.measurement.models import Bools, Floats, Ints

_KNOTS = 33
_EDGE = 1e-9  # so that a question right on a band's edge is inside it


@dataclass(frozen=True)
class Turn:
    """The students who need a question. Arrays have an entry for each of `rows`."""

    sheet: AnswerLog
    shelf: SortedIndex
    draws: Draws
    rows: Ints
    open_: Bits
    aim: Floats
    band: Floats | float
    side: Floats

    def only(self, keep: Ints) -> "Turn":
        band = np.broadcast_to(self.band, self.aim.shape)[keep]
        rows, open_, aim, side = self.rows[keep], self.open_[keep], self.aim[keep], self.side[keep]
        return replace(self, rows=rows, open_=open_, aim=aim, band=band, side=side)

    def is_open(self) -> Bools:
        return unpack(self.open_, len(self.shelf))

    def luck(self, purpose: Purpose) -> Floats:
        return self.draws.uniform(self.rows, self.sheet.asked[self.rows], purpose)

    def noise(self, purpose: Purpose) -> Floats:
        steps = self.sheet.asked[self.rows]
        return self.draws.table(self.rows, steps, purpose, self.shelf.questions)

    def lead(self) -> Floats:
        """How far above each student's aim each question lies."""
        return self.shelf.suits - self.aim[:, None]

    def information(self) -> Floats:
        aims, which = np.unique(self.aim, return_inverse=True)  # often few: the cut, or the start
        return self.shelf.items.information(aims[:, None] - self.shelf.shift)[which]

    def nearest(self, rank: Ints | None = None) -> Ints:
        places = self.shelf.nearest(self.open_, self.aim, rank)
        if not self.shelf.has_ties:
            return places
        return self.shelf.any_equal(self.open_, places, self.luck(Purpose.TIE))


class SelectionRule:
    def merit(self, turn: Turn) -> Floats:
        """Students × places. The highest open one is asked, and ties are broken at random."""
        raise NotImplementedError

    def shortcut(self, turn: Turn) -> Ints:
        """The same choice without looking at the whole bank, or −1 where there's no such way."""
        return np.full(len(turn.rows), NONE)


class Nearest(SelectionRule):
    """The question that suits an ability nearest the aim."""

    def merit(self, turn: Turn) -> Floats:
        return -np.abs(turn.lead())

    def shortcut(self, turn: Turn) -> Ints:
        return turn.nearest()


class Band(SelectionRule):
    """Any question inside the band, all equally likely; failing that, the nearest its middle."""

    def merit(self, turn: Turn) -> Floats:
        distance = np.abs(turn.lead())
        return np.where(distance <= np.reshape(turn.band, (-1, 1)) / 2 + _EDGE, 0.0, -distance)

    def shortcut(self, turn: Turn) -> Ints:
        # One blind try. If that question isn't open, `merit` chooses fairly among the rest.
        low = turn.shelf.place_of(turn.aim - turn.band / 2 - _EDGE)
        size = turn.shelf.place_of(turn.aim + turn.band / 2 + _EDGE) - low
        tried = np.where(size > 0, low + (turn.luck(Purpose.PICK) * size).astype(np.intp), 0)
        return np.where((size > 0) & has(turn.open_, np.arange(len(tried)), tried), tried, NONE)


class QuasiMatch(SelectionRule):
    """Xiao: the nearest on the side of an interval estimate where the student's score lies."""

    def merit(self, turn: Turn) -> Floats:
        lead = turn.lead()
        merit: Floats = -np.abs(lead) - 1000.0 * (lead * turn.side[:, None] < 0)
        return merit


class MostInformation(SelectionRule):
    def merit(self, turn: Turn) -> Floats:
        return turn.information()

    def shortcut(self, turn: Turn) -> Ints:
        return turn.nearest() if turn.shelf.differs_only_in_difficulty else super().shortcut(turn)


class Randomesque(SelectionRule):
    """Kingsbury and Zara (1989): any of the few most informative questions."""

    def merit(self, turn: Turn) -> Floats:
        information = np.where(turn.is_open(), turn.information(), -1.0)
        few = min(turn.sheet.design.candidates, len(turn.shelf))
        level: Floats = np.partition(information, -few, axis=1)[:, [-few]]
        return np.minimum(information, level)

    def shortcut(self, turn: Turn) -> Ints:
        if not turn.shelf.differs_only_in_difficulty:
            return super().shortcut(turn)
        few = min(turn.sheet.design.candidates, len(turn.shelf))
        return turn.nearest((turn.luck(Purpose.PICK) * few).astype(np.intp))


class Progressive(SelectionRule):
    """Revuelta and Ponsoda (1998), and with an acceleration Barrada and others (2008).

    The merit is w·I + (1 − w)·R: w grows as the test goes on, and R is random, up to the best
    question's I or up to its own.
    """

    def merit(self, turn: Turn) -> Floats:
        design, most = turn.sheet.design, longest(turn.sheet.design, turn.sheet.pool)
        given = np.minimum(turn.sheet.length[turn.rows], most - 1)
        weight = given / most
        if design.acceleration and most > 1:
            sums = np.cumsum(np.arange(1, most) ** design.acceleration)
            weight = np.concatenate([[0], sums / sums[-1]])[given]
        information = turn.information()
        ceiling = information
        if design.draw_up_to == "best":
            ceiling = (information * turn.is_open()).max(axis=1, keepdims=True)
        random = turn.noise(Purpose.NOISE) * ceiling
        merit: Floats = weight[:, None] * information + (1 - weight[:, None]) * random
        return merit


class WeightedInformation(SelectionRule):
    """Van der Linden (1998), equation 12: information averaged over the posterior.

    Equation 16 averages it over each posterior to come, which adds up to the same choice.
    """

    def merit(self, turn: Turn) -> Floats:
        shelf, grid = turn.shelf, turn.sheet.posterior.grid
        table = turn.sheet.pool.table(
            ("information", shelf, grid),
            lambda: shelf.items.information(grid.points[:, None] - shelf.shift),
        )
        return turn.sheet.posterior.weights(turn.rows) @ table


class LeastVariance(SelectionRule):
    """Equation 15: the least expected posterior variance, so the most movement of the mean."""

    def merit(self, turn: Turn) -> Floats:
        chance, move = _outlook(turn)
        merit: Floats = (chance * move**2).sum(axis=0)
        return merit


class ExpectedInformation(SelectionRule):
    """Equation 14: the whole test's information at the estimate that each answer would bring."""

    def merit(self, turn: Turn) -> Floats:
        chance, move = _outlook(turn)
        mean = turn.sheet.posterior.mean[turn.rows]
        information = turn.shelf.items.information(mean[:, None] + move - turn.shelf.shift)
        # The answered questions' information is smooth, so a few knots stand for it.
        reach = np.abs(move).max(axis=(0, 2)) + 1e-6
        patterns = turn.sheet.patterns(turn.rows)
        knots = np.array(
            [patterns.gradient(mean + reach * x)[1] for x in np.linspace(-1, 1, _KNOTS)]
        )
        position = (move / reach[:, None] + 1) / 2 * (_KNOTS - 1)
        knot, student = position.astype(np.intp), np.arange(len(mean))[:, None]
        so_far = knots[knot, student] + (position - knot) * np.diff(knots, axis=0)[knot, student]
        merit: Floats = (chance * (so_far + information)).sum(axis=0)
        return merit


def _outlook(turn: Turn) -> tuple[Floats, Floats]:
    """Scores × students × places: the predictive chance, and how far the EAP would move."""
    shelf, posterior = turn.shelf, turn.sheet.posterior
    points = posterior.grid.points
    table = turn.sheet.pool.table(
        ("chances", shelf, posterior.grid),
        lambda: shelf.items.probabilities(points[:, None] - shelf.shift).transpose(2, 0, 1).copy(),
    )
    weights = posterior.weights(turn.rows)
    chance = weights @ table
    moment = (weights * (points - posterior.mean[turn.rows, None])) @ table
    return chance, moment / np.maximum(chance, 1e-300)


RULES: dict[str, SelectionRule] = {
    "band": Band(),
    "nearest": Nearest(),
    "match": Nearest(),
    "quasi-match": QuasiMatch(),
    "mfi": MostInformation(),
    "mpwi": WeightedInformation(),
    "mei": ExpectedInformation(),
    "mepv": LeastVariance(),
    "mepwi": WeightedInformation(),
    "progressive": Progressive(),
    "randomesque": Randomesque(),
}
