"""Whether what was recorded belongs to a question as it is worded now, and to this bank.

One rule says whose a record is (`_is_same_bank`). The functions after it only gather the evidence
that a history, a journal or a pair of histories offers.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ucat.errors import UcatError
from ucat.records import Answer, Bank, Question, QuestionId, Sitting

_CUT = 50  # the original recorded this many characters of a text
_SHORTEST_CUT = 45  # spaces at the cut are lost on reading
_SURELY_KEPT = 20  # characters of a cut text that aren't spaces
_TEXT_SLOT, _ADDED_UNIT_SLOT = 0, -1  # a fingerprint's slot is one of these, or an option's number
_BEGINNING_DIGITS, _WHOLE_DIGITS = 4, 6  # of a fingerprint

_LEAST_SHARE = 0.2
_FEWEST_IN_COMMON = 3  # fewer questions may differ just because they were reworded
_COMPARED_BEGINNING = 30  # characters, as either history may be the original's
_SAMPLED = 30  # questions, at most
_NEIGHBOURS = 20  # on each side, among which a question's options must be unique
_WORD = re.compile(r"[^\W\d_]{2}")

Sample = Mapping[QuestionId, str]  # fingerprints of a question's text and of its options


class AnotherBank(UcatError):
    def __init__(self) -> None:
        super().__init__(
            "This history belongs to another bank: its questions aren't this bank's. "
            "Name the history that was made with this bank. If the bank has been replaced or "
            "reworded throughout, open its menu or use `ucat resolve`."
        )


def _is_same_bank(groups: Iterable[Sequence[bool]]) -> bool:
    """Whether a fifth of the questions match in any one group, such as a sitting.

    So a bank may be reworded almost throughout, while one that only shares a question is told
    apart. The first such group settles it, and a record with no questions is any bank's.
    """
    nothing_compared = True
    for matches in groups:
        if not matches:
            continue
        if sum(matches) >= _LEAST_SHARE * len(matches):
            return True
        nothing_compared = False
    return nothing_compared


def is_own_history(bank: Bank, sittings: Iterable[Sitting]) -> bool:
    """Takes no more sittings than it needs, which is usually one."""
    groups = ([_speaks_for(answer, bank) for answer in sitting.answers] for sitting in sittings)
    return _is_same_bank(groups)


def require_own_history(bank: Bank, sittings: Iterable[Sitting]) -> None:
    if not is_own_history(bank, sittings):
        raise AnotherBank


def sample_of(bank: Bank) -> Sample:
    """The bank's identity. A plain bank holds none, so it is known by some of its questions."""
    step = len(bank) // _SAMPLED + 1
    return {question.id: _wording_of(question) for question in bank.questions[::step]}


def is_sample_of(bank: Bank, sample: Sample) -> bool:
    """Whether this is still the bank that was sampled, under any name."""
    matches = []
    for identifier, wording in sample.items():
        if identifier not in bank.position:
            matches.append(False)
            continue
        question = bank[identifier]
        text, options = wording.split()
        text_now, options_now = _wording_of(question).split()
        same_options = options == options_now and _has_own_options(question, bank)
        matches.append(text == text_now or text in question.was or same_options)
    return _is_same_bank([matches])


def is_begun_on(bank: Bank, sample: Sample, asked: Iterable[Question]) -> bool:
    """Whether a sitting may go on with this bank. 1.0.0's journals have only what was asked."""
    return is_sample_of(bank, sample or {question.id: _wording_of(question) for question in asked})


def _wording_of(question: Question) -> str:
    options = "|".join(question.options)
    return f"{_fingerprint(question.text, _TEXT_SLOT)} {_fingerprint(options, _TEXT_SLOT)}"


def _has_own_options(question: Question, bank: Bank) -> bool:
    """Such options show which question it is, however its text is reworded. "True" doesn't."""
    if len(question.options) <= 2:
        return False
    index = bank.position[question.id]
    near = bank.questions[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS]
    return sum(other.options == question.options for other in near) == 1


def _speaks_for(answer: Answer, bank: Bank) -> bool:
    """Whether it was given to a question of this bank, though that may have been reworded."""
    if answer.id not in bank.position:
        return False
    question, choice = bank[answer.id], answer.choice
    if _reads_the_same(answer.text, question, slot=_TEXT_SLOT, may_be_cut=answer.cut):
        return True
    # One chosen option says less than all of them: a number or a letter could be any question's.
    if not choice or choice > len(question.options) or not _WORD.search(answer.option):
        return False
    same_option = _reads_the_same(answer.option, question, slot=choice, may_be_cut=answer.cut)
    return same_option and _has_own_options(question, bank)


def are_of_one_bank(ours: Mapping[QuestionId, str], theirs: Mapping[QuestionId, str]) -> bool:
    """For the questions that two histories hold, with no bank at hand."""
    matches = [
        _squashed(ours[identifier])[:_COMPARED_BEGINNING] == _squashed(text)[:_COMPARED_BEGINNING]
        for identifier, text in theirs.items()
        if identifier in ours
    ]
    return len(matches) < _FEWEST_IN_COMMON or _is_same_bank([matches])


def still_matches(answer: Answer, bank: Bank) -> bool:
    """Whether the bank has this answer's question and chosen option, worded as they were."""
    if answer.id not in bank.position:
        return False
    question = bank[answer.id]
    if not _reads_the_same(answer.text, question, slot=_TEXT_SLOT, may_be_cut=answer.cut):
        return False
    if question.is_draft or (answer.typed and not question.is_typed):
        return False  # nothing could mark it
    if answer.typed and not _is_in_the_same_unit(answer, question):
        return False
    if answer.shown_with and answer.shown_with not in (question.shown_with, *question.was):
        return False
    if not answer.choice:
        return True
    if answer.choice > len(question.options):
        return False
    return _reads_the_same(answer.option, question, slot=answer.choice, may_be_cut=answer.cut)


def is_another_unit(asked_in: str, question: Question) -> bool:
    """250 in cm is no answer in m, and neither is 250 where no unit was named."""
    return _squashed(asked_in) != _squashed(question.unit)


def _is_in_the_same_unit(answer: Answer, question: Question) -> bool:
    if not is_another_unit(answer.unit, question):
        return True
    return not answer.unit and _fingerprint(question.unit, _ADDED_UNIT_SLOT) in question.was


def with_typo_mended(old: Question, new: Question) -> Question:
    """`new`, remembering `old`'s wording so that the answers given to it still count."""
    wordings = zip((old.text, *old.options), (new.text, *new.options), strict=False)
    fingerprints = [
        _fingerprint(before, slot)
        for slot, (before, after) in enumerate(wordings)
        if _squashed(before) != _squashed(after)
    ]
    if new.unit and not old.unit:
        fingerprints.append(_fingerprint(new.unit, _ADDED_UNIT_SLOT))
    if old.shown_with and old.shown_with != new.shown_with:
        fingerprints.append(old.shown_with)
    return replace(new, was=tuple(dict.fromkeys([*old.was, *fingerprints])))


def _reads_the_same(recorded: str, question: Question, *, slot: int, may_be_cut: bool) -> bool:
    current = question.text if slot == _TEXT_SLOT else question.options[slot - 1]
    if recorded == current or _squashed(recorded) == _squashed(current):
        return True
    fingerprint = _fingerprint(recorded, slot)
    if may_be_cut and _SHORTEST_CUT <= len(recorded) <= _CUT:
        if _squashed(current).startswith(_squashed(recorded)):
            return True
        return any(was.startswith(fingerprint[:_BEGINNING_DIGITS]) for was in question.was)
    return fingerprint in question.was


def _squashed(text: str) -> str:
    """Line breaks and spacing don't change a question. The original recorded a break as @."""
    return "".join(text.replace("@", " ").split())


def _fingerprint(text: str, slot: int) -> str:
    """Digits for the beginning, which is all that the original kept, then for the whole."""

    def digest(part: str) -> str:
        return hashlib.sha256(f"{slot}:{part}".encode()).hexdigest()

    whole = _squashed(text)
    return digest(whole[:_SURELY_KEPT])[:_BEGINNING_DIGITS] + digest(whole)[:_WHOLE_DIGITS]
