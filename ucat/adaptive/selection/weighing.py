"""Finding each student's best place by a rule, with as little of the bank weighed as will do."""

from dataclasses import replace

import numpy as np

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.draws import DrawnFor
from ucat.adaptive.selection.bits import add
from ucat.adaptive.selection.exposure import ExposureControl
from ucat.adaptive.selection.ranking import TIE
from ucat.adaptive.selection.turn import SelectionRule, Shortlist, Turn
from ucat.measurement.models import Bools, Ints

_CELLS = 64_000  # students × places weighed at a time
_FIRST_WIDTH = 16  # of a shortlist. Each is three times the last


def best_places(rule: SelectionRule, turn: Turn, exposure: ExposureControl | None) -> Ints:
    """By the rule's shortcut, then ever longer shortlists, then the whole bank.

    Each is tried only for the students whom those before it left undecided.
    """
    if exposure is None:
        places = rule.shortcut(turn)
    else:  # it needs to know what it held back, which a shortcut can't tell
        places = np.full(len(turn.rows), NONE)
        turn = replace(turn, contenders=exposure.contenders(turn.rows, turn.eligible))
    undecided = np.flatnonzero(places == NONE)
    # Students of like ability are weighed together, since they share much of the work.
    undecided = undecided[np.argsort(turn.aim[undecided])]

    width, bank_size = _FIRST_WIDTH, len(turn.index)
    while 2 * width < bank_size and len(undecided) > max(_CELLS // 4 // bank_size, 1):
        for some in _blocks(undecided, width):
            their_turn = turn.only(some)
            if shortlist := rule.shortlist(their_turn, width):
                places[some] = _weigh(rule, their_turn, exposure, shortlist)
        undecided = undecided[places[undecided] == NONE]
        width *= 3
    for some in _blocks(undecided, bank_size):
        places[some] = _weigh(rule, turn.only(some), exposure)
    return places


def _blocks(students: Ints, width: int) -> list[Ints]:
    size = max(_CELLS // width, 1)
    return [students[first : first + size] for first in range(0, len(students), size)]


def _weigh(
    rule: SelectionRule,
    turn: Turn,
    exposure: ExposureControl | None,
    shortlist: Shortlist | None = None,
) -> Ints:
    """Each student's best admitted place, or −1 where one off the shortlist might be as good."""
    if shortlist:
        turn = replace(turn, shortlist=shortlist.places)
    students = np.arange(len(turn.rows))
    weighed = turn.eligible if turn.contenders is None else turn.contenders
    criterion = np.where(turn.is_in(weighed), rule.criterion(turn), -np.inf)
    admitted = criterion
    if exposure:
        is_admitted = turn.is_in(exposure.admit(turn.rows, turn.eligible))
        admitted = np.where(is_admitted, criterion, -np.inf)
    column = admitted.argmax(axis=1)
    best = admitted[students, column]
    settled = best > shortlist.ceiling + TIE if shortlist else np.ones(len(best), dtype=bool)

    # Only these can come out ahead, once ties are broken.
    close = np.flatnonzero(criterion >= np.where(settled, best - TIE, np.inf)[:, None])
    if len(close) > np.count_nonzero(settled):
        student, their_column = np.divmod(close, criterion.shape[1])
        places = shortlist.places.take(close) if shortlist else their_column
        tie_break = TIE * turn.uniform_at(student, places, DrawnFor.TIE)
        with_tie_break = criterion.take(close) + tie_break
        admitted.put(close, admitted.take(close) + tie_break)
        column = admitted.argmax(axis=1)
        if exposure:
            better: Bools = with_tie_break > admitted[students, column][student]
            add(exposure.held_back, turn.rows[student[better]], places[better])
    chosen: Ints = shortlist.places[students, column] if shortlist else column
    return np.where(settled, chosen, NONE)
