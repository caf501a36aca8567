"""Finding each student's best place by a rule, with as little of the bank weighed as will do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.draws import DrawnFor
from ucat.adaptive.selection.bits import add, count, has, listed
from ucat.adaptive.selection.exposure import ExposureControl
from ucat.adaptive.selection.ranking import Ceilings
from ucat.adaptive.selection.sorted_index import TIE
from ucat.adaptive.selection.turn import TIED, SelectionRule, Shortlist, Turn
from ucat.measurement.models import Bools, Floats, Ints

_CELLS = 100_000  # students × places weighed at a time
_BOUNDED_CELLS = 250_000  # the same, where a rule has ceilings for them
_PAIRS = 16_000  # of a student and a place, at a time
# So few cells are weighed sooner than they are bounded, or than a part of them is picked out.
_FEW_TO_BOUND, _FEW_TO_NARROW = 4000, 16_000
_FIRST_WIDTH = 16  # of a shortlist. Each is three times the last


class _Pairs(NamedTuple):
    """The places that could come out ahead, with an entry for each and its student."""

    student: Ints
    place: Ints
    criterion: Floats | float
    is_admitted: Bools | None  # under a cap


def best_places(rule: SelectionRule, turn: Turn, exposure: ExposureControl | None) -> Ints:
    """Twins have the same best place, unless it takes a draw."""
    if exposure:
        admitted, contenders = exposure.admit(turn.rows, turn.eligible)
        turn = replace(turn, admitted=admitted, contenders=contenders)
    if rule.is_random or not turn.log.twins.are_many:
        return _search(rule, turn, exposure)
    _, picked, stand_in = turn.log.twins.sample(turn.rows)
    one_of_each = replace(turn.only(np.asarray(picked)), leaves_ties=True)
    places = _search(rule, one_of_each, exposure)[stand_in]
    if len(tied := np.flatnonzero(places == TIED)):
        places[tied] = _search(rule, turn.only(tied), exposure)
    return places


def _search(rule: SelectionRule, turn: Turn, exposure: ExposureControl | None) -> Ints:
    """By the rule's shortcut, its equals, ever longer shortlists, and then the whole bank.

    Each is tried only for the students whom those before it left undecided.
    """
    # A cap needs to know what it held back, which a shortcut can't tell.
    places = np.full(len(turn.rows), NONE) if exposure else rule.shortcut(turn)
    undecided = np.flatnonzero(places == NONE)
    width, bank_size = _FIRST_WIDTH, len(turn.index)

    def are_many() -> bool:
        return len(undecided) * bank_size > _FEW_TO_NARROW

    if are_many() and rule.has_equals(turn):
        places[undecided] = _draw_among_equals(rule, turn.only(undecided), exposure)
        undecided = undecided[places[undecided] == NONE]
    if len(undecided) > 1:
        turn = rule.prepared(turn)
    if are_many() and rule.weighs_any_places and turn.log.arrays.has_passages:
        choices = count(turn.eligible.take(undecided, axis=0))
        if len(few := undecided[choices <= min(_FIRST_WIDTH, bank_size // 4)]):
            places[few] = _weigh_all_eligible(rule, turn.only(few), exposure)
            undecided = undecided[places[undecided] == NONE]
    while are_many() and len(undecided) > 1 and 2 * width < bank_size:
        if rule.suits_shortlist(turn, width):
            for some in _blocks(undecided, _CELLS // width + 1):
                theirs = turn.only(some)
                theirs = replace(theirs, shortlist=rule.shortlist(theirs, width))
                places[some] = _weigh(rule, theirs, exposure)
            undecided = undecided[places[undecided] == NONE]
        width *= 3
    if not len(undecided):
        return places

    cells = _BOUNDED_CELLS if len(undecided) > 1 and rule.has_ceilings(turn) else _CELLS
    size = max(cells // bank_size, 1)
    if len(undecided) == len(places) <= size:
        return _weigh(rule, turn, exposure)
    # Students of like ability are weighed together, since they share much of the work.
    for some in _blocks(undecided[np.argsort(turn.aim[undecided])], size):
        places[some] = _weigh(rule, turn.only(some), exposure)
    return places


def _blocks(students: Ints, size: int) -> Iterator[Ints]:
    return (students[first : first + size] for first in range(0, len(students), size))


def _draw_among_equals(rule: SelectionRule, turn: Turn, exposure: ExposureControl | None) -> Ints:
    """−1 where none of them may be asked."""
    first, size = rule.equals(turn)
    chosen, ends = np.full(len(size), NONE), np.cumsum(size)
    cuts = np.searchsorted(ends, np.arange(_PAIRS, ends[-1], _PAIRS))
    weighed = turn.eligible if turn.contenders is None else turn.contenders
    for some in np.split(np.arange(len(size)), cuts):
        sizes = size[some]
        student = some.repeat(sizes)
        place = np.arange(len(student)) + (first[some] + sizes - np.cumsum(sizes)).repeat(sizes)
        kept = np.flatnonzero(has(weighed, student, place))
        student, place = student.take(kept), place.take(kept)
        is_admitted = None if turn.admitted is None else has(turn.admitted, student, place)
        _settle(turn, _Pairs(student, place, 0.0, is_admitted), exposure, chosen)
    return chosen


def _weigh_all_eligible(rule: SelectionRule, turn: Turn, exposure: ExposureControl | None) -> Ints:
    """For students with few to choose from, as in the middle of a passage."""
    shortlist = Shortlist(listed(turn.eligible), ceiling=np.full(len(turn.rows), -np.inf))
    return _weigh(rule, replace(turn, shortlist=shortlist), exposure)


def _weigh(rule: SelectionRule, turn: Turn, exposure: ExposureControl | None) -> Ints:
    """Each student's best admitted place, or −1 where one off the shortlist might be as good."""
    weighed = admitted = turn.is_in(turn.eligible if turn.admitted is None else turn.admitted)
    if turn.contenders is not None:
        weighed = turn.is_in(turn.contenders)
    is_much = len(weighed) > 1 and weighed.size > _FEW_TO_BOUND
    ceilings = rule.ceilings(turn) if is_much and rule.has_ceilings(turn) else None
    students = np.arange(len(weighed))
    row_starts = students * weighed.shape[1]

    # First one good place each, which sets the height that any other must reach.
    if ceilings is None:
        heights: Floats | Ceilings = rule.criterion(turn)
        open_heights = np.where(admitted, heights, -np.inf)
    else:
        heights = ceilings
        open_heights = ceilings * admitted  # far quicker than np.where
    leading = row_starts + open_heights.argmax(axis=1)
    chosen: Ints = turn.shortlist.places.take(leading) if turn.shortlist else leading - row_starts
    if ceilings is None:
        lead = open_heights.take(leading)
        to_reach = lead - TIE
    else:
        lead = rule.criterion_at(turn, students, chosen)
        lead[open_heights.take(leading) == 0] = -np.inf
        to_reach = (lead - TIE).astype(np.float32)
    settled = len(students)
    if turn.shortlist:
        in_doubt = lead <= turn.shortlist.ceiling + TIE
        to_reach[in_doubt], chosen[in_doubt] = np.inf, NONE
        settled -= int(np.count_nonzero(in_doubt))

    reaches = heights >= to_reach[:, None]
    reaches &= weighed
    close = np.flatnonzero(reaches)
    if len(close) == settled:
        return chosen
    student = close // heights.shape[1]
    places = turn.shortlist.places.take(close) if turn.shortlist else close - row_starts[student]
    if ceilings is None:
        criterion = heights.take(close).astype(float)
    else:
        criterion, rivals = lead[student], np.flatnonzero(close != leading[student])
        criterion[rivals] = rule.criterion_at(turn, student[rivals], places[rivals])
    pairs = _Pairs(student, places, criterion, admitted.take(close) if exposure else None)
    _settle(turn, pairs, exposure, chosen)
    return chosen


def _settle(turn: Turn, pairs: _Pairs, exposure: ExposureControl | None, chosen: Ints) -> None:
    """Put each student's best pair in `chosen`, and note what a cap held back."""
    student, place, is_admitted = pairs.student, pairs.place, pairs.is_admitted
    if turn.leaves_ties:
        criterion = np.asarray(pairs.criterion)
    else:
        criterion = pairs.criterion + TIE * turn.uniform_at(student, place, DrawnFor.TIE)
    open_criterion = criterion if is_admitted is None else np.where(is_admitted, criterion, -np.inf)
    best = np.full(len(chosen), np.finfo(float).min)
    np.maximum.at(best, student, open_criterion)
    to_beat = best.take(student)
    winners = np.flatnonzero(open_criterion == to_beat)
    chosen[student[winners]] = place[winners]
    if turn.leaves_ties:
        chosen[np.bincount(student[criterion >= to_beat - TIE], minlength=len(chosen)) > 1] = TIED
    if exposure and len(better := np.flatnonzero(criterion > to_beat)):
        add(exposure.held_back, turn.rows[student[better]], place[better])
