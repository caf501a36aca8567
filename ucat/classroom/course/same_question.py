"""Whether a recorded answer was given to a question as it is worded now."""

import hashlib
from dataclasses import replace

from ucat.errors import UcatError
from ucat.records import Answer, Bank, Question

_CUT = 50  # the original recorded this many characters of a text
_SURELY_KEPT = 20  # and so at least this many that aren't spaces


class AnotherBank(UcatError):
    def __init__(self) -> None:
        super().__init__(
            "This history belongs to another bank: its questions aren't this bank's. "
            "Name the history that was made with this bank."
        )


def still_matches(answer: Answer, bank: Bank) -> bool:
    if answer.id not in bank.position:
        return False
    question = bank[answer.id]
    if not _same(answer, answer.text, question.text, 0, question):
        return False
    return not answer.choice or (
        answer.choice <= len(question.options)
        and _same(
            answer, answer.option, question.options[answer.choice - 1], answer.choice, question
        )
    )


def with_typo_mended(old: Question, new: Question) -> Question:
    """`new`, remembering `old`'s wording so that the answers given to it still count."""
    wordings = zip((old.text, *old.options), (new.text, *new.options), strict=False)
    marks = [
        _fingerprint(before, slot)
        for slot, (before, after) in enumerate(wordings)
        if squashed(before) != squashed(after)
    ]
    return replace(new, was=tuple(dict.fromkeys([*old.was, *marks])))


def _same(answer: Answer, recorded: str, current: str, slot: int, question: Question) -> bool:
    if recorded == current or squashed(recorded) == squashed(current):
        return True
    mark = _fingerprint(recorded, slot)
    # Spaces at the cut are lost on reading, so the length may fall a little short.
    if answer.cut and _CUT - 5 <= len(recorded) <= _CUT:
        begins_alike = squashed(current).startswith(squashed(recorded))
        return begins_alike or any(was[:4] == mark[:4] for was in question.was)
    return mark in question.was


def squashed(text: str) -> str:
    """Line breaks and spacing don't change a question. The original recorded a break as @."""
    return "".join(text.replace("@", " ").split())


def _fingerprint(text: str, slot: int) -> str:
    """Four digits for the beginning, all that the original kept, then six for the whole."""
    parts = (squashed(text)[:_SURELY_KEPT], squashed(text))
    beginning, whole = (hashlib.sha256(f"{slot}:{part}".encode()).hexdigest() for part in parts)
    return beginning[:4] + whole[:6]
