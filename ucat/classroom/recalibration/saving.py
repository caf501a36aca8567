"""Accepting a preview, and taking it back.

The undo memo is a stored format, which every later release reads. It is one JSON object:

    questions   [identifier, before, after] for each one changed: see `_stored_question`
    sittings    [identifier, before, after] for each one revised: see `_stored_measure`
    witness     a sitting of this history, or null
    starts      the baselines' memo as it was

Since 1.0.0 it also has these, and each question's `shape`:

    marks       by sitting, its grade and the other fields of a Sitting that changed, as they were
    guessing    the bank's share: [before, after]
    model       the model's memo as it was
"""

import json
from dataclasses import replace
from typing import Any, cast

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.classroom.recalibration.changes import Preview, SittingChange, same_measure
from ucat.classroom.recalibration.evidence import load_undamaged
from ucat.classroom.recalibration.memo import MODEL_MEMO, Shape
from ucat.classroom.recalibration.words import NOT_CONVERGED, Undone
from ucat.classroom.results.baselines import BASELINES_MEMO
from ucat.classroom.results.rescoring import mark_of, rescore
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.progress import Progress, part, silent
from ucat.records import Measure, Question, Sitting

_UNDO_MEMO = "undo"


def accept(
    course: Course, preview: Preview, progress: Progress = silent, *, remark: bool = False
) -> bool:
    """Write the bank and the history. False if there was nothing to write.

    Unless `remark`, a sitting whose grade would change keeps its whole mark as it stands.
    """
    if not preview.converged:
        raise UcatError(NOT_CONVERGED[preview.method])
    if course.bank != preview.old:
        raise UcatError("The bank has changed since this preview, so nothing was saved. Try again.")
    if not preview.changes_anything and not (remark and preview.regraded):
        return False
    changes = [c for c in preview.sittings if (remark if c.changes_grade else c.is_new)]
    marks = {change.sitting.id: _rest_of_mark(change) for change in changes}
    kept = {} if remark else {c.sitting.id: c.after.ability for c in preview.regraded}
    pairs = zip(preview.old.questions, preview.new.questions, strict=True)
    record = {
        "questions": [
            (new.id, _stored_question(old), _stored_question(new))
            for old, new in pairs
            if old != new
        ],
        "sittings": [
            (c.sitting.id, _stored_measure(c.sitting.revised), _stored_measure(c.after))
            for c in changes
        ],
        "witness": preview.sittings[0].sitting.id if preview.sittings else None,
        "starts": _memo_text(course, BASELINES_MEMO),
        "marks": {
            c.sitting.id: {name: getattr(c.sitting, name) for name in marks[c.sitting.id]}
            for c in changes
        },
        "guessing": (preview.old.guessing, preview.new.guessing),
        "model": _memo_text(course, MODEL_MEMO),
    }
    memos = {
        _UNDO_MEMO: json.dumps(record).encode(),
        BASELINES_MEMO: preview.memo,
        MODEL_MEMO: replace(preview.model_memo, kept=kept).packed(preview.history_id),
    }
    amendments = {c.sitting.id: _amendment(c.after, marks[c.sitting.id]) for c in changes}
    histories.note_use(course)
    course.save(preview.new, amendments, memos, progress)
    return True


def set_put_back(course: Course, sitting: Sitting, put_back: bool, progress: Progress) -> None:
    """Whether a sitting that looks off-test is used for the questions."""
    course.save(amendments={sitting.id: Amendment(put_back=put_back)}, progress=progress)


def can_undo(course: Course) -> bool:
    try:
        return bool(course.memo(_UNDO_MEMO))
    except UcatError:
        return False


def undo(course: Course, progress: Progress = silent) -> Undone:
    """Take back the last recalibration. Later sittings, edits and keys stay as they are."""
    course.reload()
    results = load_undamaged(course, part(progress, 0, 0.5)).filed()
    sittings = {sitting.id: sitting for sitting in results.sittings}
    try:
        record = json.loads(course.memo(_UNDO_MEMO))
        changed = {identifier: (before, after) for identifier, before, after in record["questions"]}
        # The side folder outlives a history that was moved away for a new year's.
        found = record["witness"] is None or record["witness"] in sittings
    except (ValueError, KeyError, TypeError):
        found = False
    if not found:
        raise UcatError(f"{course.history.path.name}: there is no recalibration to undo.")
    amendments, marked_since = {}, set()
    for identifier, before, after in record["sittings"]:
        if identifier in sittings:
            rest = record.get("marks", {}).get(identifier, {})
            amendments[identifier] = _amendment(_read_measure(before), rest)
            if not same_measure(sittings[identifier].revised, _read_measure(after)):
                marked_since.add(identifier)
    bank = course.bank
    questions = list(bank.questions)
    for index, question in enumerate(questions):
        if question.id in changed:
            before, after = changed[question.id]
            questions[index] = _restored(question, before=before, after=after)
    old_share, new_share = record.get("guessing", (None, None))
    guessing = old_share if bank.guessing == new_share else bank.guessing
    memos = {
        _UNDO_MEMO: b"",
        BASELINES_MEMO: record["starts"].encode(),
        MODEL_MEMO: record.get("model", "").encode(),
    }
    earlier = replace(bank, questions=tuple(questions), guessing=guessing)
    if marked_since:  # for a mended key, and by the difficulties that now go
        as_before = [replace(each, **amendments.get(each.id, {})) for each in results.sittings]
        standing = rescore(course, replace(results, bank=earlier, sittings=as_before), silent)
        for sitting in standing.values():
            if sitting.id in marked_since:
                amendments[sitting.id] |= mark_of(sitting)
    course.save(earlier, amendments, memos, part(progress, 0.5, 1))
    restored = sum(old != new for old, new in zip(bank.questions, questions, strict=True))
    return Undone(questions=restored, sittings=len(amendments), edited=len(changed) - restored)


def _rest_of_mark(change: SittingChange) -> dict[str, Any]:
    """The fields of the sitting that change along with its revised measure."""
    fields = {
        "revised_percent": change.percent,
        "revised_model": change.model,
        "decision": change.decision,
        "forced": change.forced,
    }
    # A grade that stays is noted too, since a mended key may change it before an undo.
    always = ("decision", "forced") if change.decision else ()
    return {
        name: new
        for name, new in fields.items()
        if name in always or new != getattr(change.sitting, name)
    }


def _amendment(revised: Measure | None, rest: dict[str, Any]) -> Amendment:
    return cast(Amendment, {"revised": revised, **rest})


def _memo_text(course: Course, name: str) -> str:
    try:
        return course.memo(name).decode(errors="replace")
    except UcatError:
        return ""


def _stored_measure(measure: Measure | None) -> tuple[float, float, str] | None:
    return (measure.ability, measure.se, measure.bound) if measure else None


def _read_measure(stored: list[Any] | None) -> Measure | None:
    if stored is None:
        return None
    ability, se, bound = stored
    return Measure(ability=ability, se=se, bound=bound)


def _stored_question(question: Question) -> dict[str, Any]:
    """What a recalibration changes, in JSON's types."""
    line = [question.difficulty, *(question.range or ()), len(question.earlier)]
    return {"line": line, "steps": list(question.steps), "shape": list(Shape.of(question))}


def _restored(question: Question, *, before: dict[str, Any], after: dict[str, Any]) -> Question:
    """Its steps, shape and difficulty line each go back, unless they have been edited since."""
    now = _stored_question(question)
    if now["steps"] == after["steps"]:
        question = replace(question, steps=tuple(before["steps"]))
    if now["shape"] == after.get("shape"):
        question = Shape(*before["shape"]).on(question)
    if now["line"] == after["line"] != before["line"]:
        last, *earlier = question.earlier
        question = replace(
            question, difficulty=last.difficulty, range=last.range, earlier=tuple(earlier)
        )
    return question
