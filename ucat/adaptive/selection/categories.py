"""Aiming at every category of a rating scale, so that not every answer is "neutral"."""

import numpy as np

from ucat.adaptive.selection.sorted_index import SortedIndex
from ucat.adaptive.selection.turn import SelectionRule, Turn
from ucat.measurement.ability import ability_for_score
from ucat.measurement.models import Floats

_INSIDE = 0.25  # score points in from an extreme, which no ability has as its expected score


class EveryCategory(SelectionRule):
    """Linacre (2000, section 2B): the question on which the expected score is nearest a target.

    Targets go round from the middle outwards, easy and hard in turn: 2, 1, 3, 0 on a scale of 0
    to 3. A shorter scale is aimed at in proportion, and a right-or-wrong question as usual.
    """

    def criterion(self, turn: Turn) -> Floats:
        index = turn.index
        locations = turn.log.arrays.table(("categories", index), lambda: _locations(index))
        target = turn.log.length[turn.rows] % len(locations)
        criterion: Floats = -np.abs(locations[target] - turn.aim[:, None])
        return criterion


def _locations(index: SortedIndex) -> Floats:
    """Targets × places: the ability at which each question's expected score is the target."""
    rated = np.flatnonzero(index.items.top > 1)
    items, highest = index.items.take(rated), int(index.items.top.max())
    targets = sorted(range(highest + 1), key=lambda score: (abs(score - highest / 2), -score))
    locations = np.tile(index.location, (len(targets), 1))
    for row, target in enumerate(targets if len(rated) else []):
        wanted = np.clip(target / highest * items.top, _INSIDE, items.top - _INSIDE)
        locations[row, rated] = ability_for_score(items, wanted)
    return locations
