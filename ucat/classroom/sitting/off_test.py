"""Signs that a student wasn't really taking the test."""

from dataclasses import dataclass

from ucat.records import Bank, Sitting

_BY_CHANCE = 0.008  # a run of one option is flagged when an honest one is less likely than this
_SHORTEST_RUN = 5
_RIGHT = 0.6  # about how often an adaptive test's questions are answered rightly
_GLANCE, _CHARACTERS_A_SECOND = 0.6, 100  # about four times as fast as people read
_HURRIED = 3  # answers in a row


@dataclass(frozen=True, kw_only=True)
class _Run:
    option: int
    length: int


def off_test(sitting: Sitting, bank: Bank) -> list[str]:
    """Each sign found, in plain words."""
    flags = []
    if run := _one_option_run(sitting, bank):
        flags.append(f"chose option {run.option} for {run.length} questions in a row")
    if hurried := _hurried_run(sitting):
        flags.append(f"answered {hurried} questions in a row too fast to have read them")
    return flags


def _one_option_run(sitting: Sitting, bank: Bank) -> _Run | None:
    """The longest run that chance doesn't explain."""
    answers, found, option = sitting.answers, None, None
    length, chance, wrong = 0, 1.0, False  # of the run so far
    orders = sitting.option_orders or ((),) * len(answers)
    for answer, order in zip(answers, orders, strict=False):
        choice = answer.first_choice or answer.choice
        question = bank[answer.id] if answer.id in bank.position else None
        # Agreeing with every statement of a rating scale is an opinion.
        if not choice or not question or question.scale or choice > len(question.options):
            option = None
            continue
        right = choice == question.key
        pressed = order.index(choice) + 1 if choice in order else choice
        if pressed != option:
            option = pressed
            length, chance, wrong = 1, 1.0, not right
            continue
        length, wrong = length + 1, wrong or not right
        chance *= _RIGHT if right else (1 - _RIGHT) / (len(question.options) - 1)
        # A longer sitting has more places where a run could start.
        unlikely = chance * (len(answers) - length + 1) < _BY_CHANCE
        if wrong and unlikely and length >= _SHORTEST_RUN and (not found or length > found.length):
            found = _Run(option=pressed, length=length)
    return found


def _hurried_run(sitting: Sitting) -> int:
    longest = run = 0
    for answer, seconds in zip(sitting.answers, sitting.seconds, strict=False):
        run = run + 1 if seconds < _GLANCE + len(answer.text) / _CHARACTERS_A_SECOND else 0
        longest = max(longest, run)
    return longest if longest >= _HURRIED else 0
