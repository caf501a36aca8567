"""Signs that a student wasn't really taking the test.

All of the sittings' answers are laid end to end, so that a whole history is searched at once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from ucat.files.history.coded import Numbers, Tuples
from ucat.files.history.columns import SittingColumns
from ucat.measurement.models import Ints
from ucat.records import MAX_OPTIONS, Answer, Bank, Sitting

_BY_CHANCE = 0.008  # a run of one option is flagged when an honest one is less likely than this
_SHORTEST_RUN = 5
_RIGHT = 0.6  # about how often an adaptive test's questions are answered rightly
_GLANCE, _CHARACTERS_A_SECOND = 0.6, 100  # about four times as fast as people read
_HURRIED = 3  # answers in a row
_PERIODS = range(2, 7)  # of a pattern such as 1-2-3-1-2-3
_PATTERN_BY_CHANCE = 0.001  # for each of those periods
_FEWEST_REPEATED = 5  # answers
_SLOW_SECONDS, _SLOW_TIMES, _DAWDLED = 180, 5, 3  # times the student's median; answers in a row


class _Run(NamedTuple):
    sitting: int  # an index
    value: int
    first: int  # among its sitting's answers
    length: int


def off_test(sitting: Sitting, bank: Bank) -> list[str]:
    """Each sign found, in plain words."""
    return signs_among([sitting], bank).get(0, [])


def signs_among(sittings: Sequence[Sitting], bank: Bank) -> dict[int, list[str]]:
    """The same, by index, for the sittings that show any."""
    columns = SittingColumns.of(sittings)
    answers, times = columns.tuples("answers"), columns.tuples("seconds")
    distinct, numbers, edges = answers.entries.values, answers.entries.codes, answers.edges

    one_option: dict[int, tuple[int, int]] = {}  # each sitting's longest run, and its option
    choices = np.array([_choice(answer, bank) for answer in distinct], dtype=np.int8).take(numbers)
    pressed = _pressed(columns, choices)
    for run in _runs(pressed, edges, _SHORTEST_RUN):
        length = _beyond_chance(answers[run.sitting], run, bank)
        if length > one_option.get(run.sitting, (0, 0))[0]:
            one_option[run.sitting] = length, run.value

    hurried: dict[int, int] = defaultdict(int)
    to_read = _GLANCE + np.array([len(answer.text) for answer in distinct]) / _CHARACTERS_A_SECOND
    seconds = np.array([*times.entries.values, np.nan]).take(_for_each_answer(times, answers))
    for run in _runs(seconds < to_read.take(numbers), edges, _HURRIED):
        hurried[run.sitting] = max(hurried[run.sitting], run.length)

    signs = {
        index: [f"chose option {option} for {length} questions in a row"]
        for index, (length, option) in one_option.items()
    }
    for index, length in hurried.items():
        said = f"answered {length} questions in a row too fast to have read them"
        signs.setdefault(index, []).append(said)
    for found in (_patterns(answers, pressed, bank), _too_slow(times, seconds, edges)):
        for index, said in found.items():
            signs.setdefault(index, []).append(said)
    return dict(sorted(signs.items()))


def _patterns(given: Tuples[Answer], pressed: np.ndarray, bank: Bank) -> dict[int, str]:
    """Options that go round and round, for longer than chance explains, and are often wrong."""
    found: dict[int, str] = {}
    edges = given.edges
    for period in _PERIODS:
        repeats = np.zeros(len(pressed) + period, dtype=bool)
        repeats[period:-period] = (pressed[period:] == pressed[:-period]) & (pressed[period:] > 0)
        repeats[edges[:, None] + np.arange(period)] = False  # nothing came before these
        for run in _runs(repeats[:-period], edges, max(_FEWEST_REPEATED, period)):
            answers, first = given[run.sitting], run.first - period
            cycle = pressed[edges[run.sitting] + first :][:period].tolist()
            within = answers[first : run.first + run.length]
            chance = prod(1 / len(bank[answer.id].options) for answer in within[period:])
            wrong = sum(_choice(answer, bank) != bank[answer.id].key for answer in within)
            unlikely = chance * (len(answers) - len(within) + 1) < _PATTERN_BY_CHANCE
            if unlikely and len(set(cycle)) > 1 and wrong >= len(within) / 4:
                pattern = "-".join(map(str, cycle))
                said = f"chose options {pattern} over and over, for {len(within)} questions"
                found.setdefault(run.sitting, said)
    return found


def _too_slow(taken: Tuples[float], seconds: np.ndarray, edges: Ints) -> dict[int, str]:
    """Against the student's own pace, so that a slow reader or a bank of long sums is no sign."""
    found: dict[int, str] = {}
    for run in _runs(seconds > _SLOW_SECONDS, edges, _DAWDLED):
        times, end = taken[run.sitting], run.first + run.length
        others = [*times[: run.first], *times[end:]]
        if len(others) >= _DAWDLED and min(times[run.first : end]) > _SLOW_TIMES * median(others):
            found[run.sitting] = f"took far longer than usual over {run.length} questions in a row"
    return found


def _choice(answer: Answer, bank: Bank) -> int:
    """The first that the student made, or 0 if it can't be part of a run."""
    choice = answer.first_choice or answer.choice
    if not choice or answer.id not in bank.position:
        return 0
    question = bank[answer.id]
    # Agreeing with every statement of a rating scale is an opinion.
    return 0 if question.scale or choice > len(question.options) else choice


def _pressed(sittings: SittingColumns, choices: np.ndarray) -> np.ndarray:
    """Where each choice stood on the screen."""
    shown = sittings.tuples("option_orders")
    if not len(shown.entries):
        return choices
    orders = [*shown.entries.values, ()]
    numbers = _for_each_answer(shown, sittings.tuples("answers"))
    places = np.tile(np.arange(MAX_OPTIONS + 1, dtype=np.int8), (len(orders), 1))
    for row, order in zip(places, orders, strict=True):
        row[list(order)] = range(1, len(order) + 1)
    pressed: np.ndarray = places[numbers, choices]
    return pressed


def _for_each_answer(noted: Tuples[Any], answers: Tuples[Answer]) -> Numbers:
    """Its code among the `noted` values, or one past the last of them if it has none."""
    if np.array_equal(noted.lengths, answers.lengths):
        return noted.entries.codes
    sitting = np.repeat(np.arange(len(answers)), answers.lengths)
    order = np.arange(len(sitting)) - answers.edges[sitting]
    has_one = order < noted.lengths[sitting]
    codes = np.full(len(sitting), len(noted.entries.values))
    codes[has_one] = noted.entries.codes[(noted.edges[sitting] + order)[has_one]]
    return codes


def _runs(values: np.ndarray, edges: Ints, shortest: int) -> Iterator[_Run]:
    """Of one value other than 0, within a sitting. `edges` are where sittings start and end."""
    continues = np.zeros(len(values) + 1, dtype=bool)
    continues[1:-1] = (values[1:] == values[:-1]) & values[1:].astype(bool, copy=False)
    continues[edges] = False
    long_enough = continues.copy()  # where the run so far is
    for back in range(1, shortest - 1):
        long_enough[back:] &= continues[:-back]
    reached, ends = (np.flatnonzero(np.diff(long_enough)) + 1).reshape(-1, 2).T
    starts = reached - (shortest - 1)
    lengths = ends - starts
    sittings = np.searchsorted(edges, starts, side="right") - 1
    columns = sittings, values[starts], starts - edges[sittings], lengths
    return map(_Run, *(column.tolist() for column in columns))


def _beyond_chance(answers: Sequence[Answer], run: _Run, bank: Bank) -> int:
    """The longest beginning of a run of one option that chance doesn't explain, or 0."""
    found, chance, wrong = 0, 1.0, False
    for length, answer in enumerate(answers[run.first : run.first + run.length], 1):
        question = bank[answer.id]
        right = _choice(answer, bank) == question.key
        wrong = wrong or not right
        if length > 1:
            chance *= _RIGHT if right else (1 - _RIGHT) / (len(question.options) - 1)
        # A longer sitting has more places where a run could start.
        unlikely = chance * (len(answers) - length + 1) < _BY_CHANCE
        if wrong and unlikely and length >= _SHORTEST_RUN:
            found = length
    return found
