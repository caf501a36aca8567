"""Recognising a bank's own export, edited elsewhere, and what was changed in it."""

from dataclasses import dataclass, replace

from ucat.classroom.authoring.editing import is_reworded, wording_of
from ucat.classroom.course.course import Course
from ucat.files.questions.harvest import Found, Harvest
from ucat.records import Earlier, Picture, Question, QuestionId

# The fields of Question that an export can change, beside its wording, as a teacher calls them.
_FIELD_NAMES = {
    "key": "key",
    **dict.fromkeys(["kind", "accepted", "unit"], "answers"),
    "passage": "passage",
    "picture": "picture",
    "topic": "topic",
    "difficulty": "difficulty",
    "explanation": "explanation",
    "pretest": "pretest mark",
    "retired": "retired mark",
    **dict.fromkeys(["a", "c", "guess", "omega", "scores", "steps", "scale"], "scoring"),
}
_CALIBRATED = {"a", "c", "guess", "omega", "steps"}  # along with the difficulty


@dataclass(frozen=True, kw_only=True)
class Edit:
    old: Question  # as it is in the bank
    new: Question  # as the source has it


def edits_in(harvest: Harvest, course: Course) -> dict[int, Edit]:
    """By index in `harvest.found`."""
    bank = course.bank
    rows = {
        index: Edit(old=bank[found.identifier], new=found.question)
        for index, found in enumerate(harvest.found)
        if found.identifier is not None and found.identifier in bank.position
    }
    # Any other bank has the same identifiers, but not for the same questions.
    if sum(_is_alike(row) for row in rows.values()) < len(rows) / 2:
        return {}
    # A row copied to start a new question keeps its identifier. The nearest to the bank owns it.
    owners: dict[QuestionId, int] = {}
    for index in sorted(rows, key=lambda index: _distance(rows[index])):
        owners.setdefault(rows[index].old.id, index)
    edits = {}
    for identifier, index in owners.items():
        old = bank[identifier]
        new = _edited(old, harvest.found[index], lacks=harvest.lacks)
        new = _with_stored_pictures(new, old, course)
        if new != old:
            edits[index] = Edit(old=old, new=new)
    return edits


def _with_stored_pictures(new: Question, old: Question, course: Course) -> Question:
    """An export doesn't keep a picture's name, so one with the same contents takes it again."""

    def named(picture: Picture | None) -> Picture | None:
        for stored in filter(course.pictures.has, old.pictures):
            if picture and picture.data == course.pictures.read(stored):
                return replace(picture, name=stored.name)
        return picture

    if not new.pictures:
        return new
    passage = replace(new.passage, picture=named(new.passage.picture)) if new.passage else None
    return replace(new, picture=named(new.picture), passage=passage)


def differences(edit: Edit) -> str:
    """As in `key and topic`."""
    old, new = edit.old, edit.new
    names = []
    if (old.text, old.options) != (new.text, new.options):
        names.append("wording")
    for field, name in _FIELD_NAMES.items():
        if getattr(old, field) != getattr(new, field) and name not in names:
            names.append(name)
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _is_alike(edit: Edit) -> bool:
    """The same text, or the same options where there are more than true and false."""
    old_text, *old_options = wording_of(edit.old)
    new_text, *new_options = wording_of(edit.new)
    return old_text == new_text or (len(old_options) > 2 and old_options == new_options)


def _distance(edit: Edit) -> int:
    if not is_reworded(edit.old, edit.new):
        return 0
    return 1 if _is_alike(edit) else 2


def _edited(old: Question, found: Found, *, lacks: set[str]) -> Question:
    """`old`, with the fields that the source has and really changes."""
    new = found.question
    taken = {"text", "options", *_FIELD_NAMES} - lacks
    # A value that a recalibration has replaced since the export is no edit.
    outdated = not found.retyped and Earlier(new.difficulty, new.range) in old.earlier
    if outdated or new.difficulty == old.difficulty:
        taken.discard("difficulty")
    if outdated and (new.scores, new.scale) == (old.scores, old.scale):
        taken -= _CALIBRATED
    if "difficulty" in taken:
        taken |= {"range", "earlier"}
    return replace(old, **{name: getattr(new, name) for name in taken})
