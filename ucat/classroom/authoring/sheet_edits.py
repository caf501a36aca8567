"""Recognising a bank's own export, edited elsewhere, and what was changed in it."""

from dataclasses import replace

from ucat.classroom.authoring.editing import is_reworded, wording_of
from ucat.files.questions.harvest import Found, Harvest
from ucat.records import Bank, Earlier, Question

_MODEL = ("a", "c", "guess", "omega", "scores", "steps", "scale")
_NAMES = {name: name for name in ("key", "topic", "difficulty", "explanation")}
_NAMES |= {"pretest": "pretest mark", "retired": "retired mark"} | dict.fromkeys(_MODEL, "scoring")


def edits_in(harvest: Harvest, bank: Bank) -> dict[int, tuple[Question, Question]]:
    """By index in `harvest.found`: a question of the bank, and what the source makes of it."""
    pairs = [
        (index, bank[found.identifier], found.question)
        for index, found in enumerate(harvest.found)
        if found.identifier is not None and found.identifier in bank.position
    ]
    # Any other bank has the same identifiers, but not for the same questions.
    if 2 * sum(_is_alike(old, new) for _, old, new in pairs) < len(pairs):
        return {}
    # A row copied to start a new question keeps its identifier. The nearest to the bank owns it.
    pairs.sort(key=lambda pair: (is_reworded(*pair[1:]), not _is_alike(*pair[1:])))
    owners = {old.id: (index, old, new) for index, old, new in reversed(pairs)}
    edits = {
        index: (old, _edited(old, harvest.found[index], harvest.lacks))
        for index, old, _ in owners.values()
    }
    return {index: (old, new) for index, (old, new) in edits.items() if old != new}


def differences(old: Question, new: Question) -> str:
    """As in `key and topic`."""
    names = ["wording"] * ((old.text, old.options) != (new.text, new.options))
    names += (name for field, name in _NAMES.items() if getattr(old, field) != getattr(new, field))
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def _is_alike(old: Question, new: Question) -> bool:
    before, after = wording_of(old), wording_of(new)
    return before[0] == after[0] or (len(before) > 3 and before[1:] == after[1:])


def _edited(old: Question, found: Found, lacks: set[str]) -> Question:
    new, taken = found.question, {"text", "options", *_NAMES} - lacks
    # A value that a recalibration has replaced since the export is no edit.
    outdated = not found.retyped and Earlier(new.difficulty, new.range) in old.earlier
    if outdated or new.difficulty == old.difficulty:
        taken.discard("difficulty")
    if (new.scores, new.scale) == (old.scores, old.scale) and outdated:
        taken.discard("steps")
    if "difficulty" in taken:
        taken |= {"range", "earlier"}
    return replace(old, **{name: getattr(new, name) for name in taken})
