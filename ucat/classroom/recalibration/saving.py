"""Accepting a preview, and taking it back."""

import json
from dataclasses import replace
from typing import Any

from ucat.classroom.course.course import Course
from ucat.classroom.recalibration.changes import Preview, same_measure
from ucat.classroom.recalibration.evidence import load_undamaged
from ucat.classroom.recalibration.words import NOT_CONVERGED, Undone
from ucat.classroom.results.baselines import BASELINES_MEMO
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.progress import Progress, part, silent
from ucat.records import Measure, Question

_UNDO_MEMO = "undo"


def accept(course: Course, preview: Preview, progress: Progress = silent) -> bool:
    """Write the bank and the history. False if there was nothing to write."""
    if not preview.converged:
        raise UcatError(NOT_CONVERGED[preview.method])
    if course.bank != preview.old:
        raise UcatError("The bank has changed since this preview, so nothing was saved. Try again.")
    if not preview.changes_anything:
        return False
    changes = [change for change in preview.sittings if change.is_new]
    pairs = zip(preview.old.questions, preview.new.questions, strict=True)
    record = {
        "questions": [(new.id, _state(old), _state(new)) for old, new in pairs if old != new],
        "sittings": [
            (c.sitting.id, _figures(c.sitting.revised), _figures(c.after)) for c in changes
        ],
        "witness": preview.sittings[0].sitting.id if preview.sittings else None,
        "starts": _baselines_memo(course),
    }
    course.save(
        preview.new,
        {change.sitting.id: Amendment(revised=change.after) for change in changes},
        {_UNDO_MEMO: json.dumps(record).encode(), BASELINES_MEMO: preview.memo},
        progress,
    )
    return True


def can_undo(course: Course) -> bool:
    try:
        return bool(course.memo(_UNDO_MEMO))
    except UcatError:
        return False


def undo(course: Course, progress: Progress = silent) -> Undone:
    """Take back the last recalibration. Later sittings, and later edits, stay as they are."""
    course.reload()
    sittings = {s.id: s for s in load_undamaged(course, part(progress, 0, 0.5)).filed().sittings}
    try:
        record = json.loads(course.memo(_UNDO_MEMO))
        states = {identifier: (old, new) for identifier, old, new in record["questions"]}
        # The side folder outlives a history that was moved away for a new year's.
        found = record["witness"] is None or record["witness"] in sittings
    except (ValueError, KeyError, TypeError):
        found = False
    if not found:
        raise UcatError(f"{course.history.path.name}: there is no recalibration to undo.")
    amendments = {
        identifier: Amendment(revised=old and Measure(*old))
        for identifier, old, new in record["sittings"]
        if identifier in sittings and same_measure(sittings[identifier].revised, Measure(*new))
    }
    bank = course.bank
    questions = tuple(_restored(q, *states[q.id]) if q.id in states else q for q in bank.questions)
    memos = {_UNDO_MEMO: b"", BASELINES_MEMO: record["starts"].encode()}
    course.save(replace(bank, questions=questions), amendments, memos, part(progress, 0.5, 1))
    restored = sum(old != new for old, new in zip(bank.questions, questions, strict=True))
    return Undone(restored, len(amendments), len(states) - restored)


def _baselines_memo(course: Course) -> str:
    try:
        return course.memo(BASELINES_MEMO).decode(errors="replace")
    except UcatError:
        return ""


def _figures(measure: Measure | None) -> tuple[float, float, str] | None:
    return (measure.ability, measure.se, measure.bound) if measure else None


def _state(question: Question) -> dict[str, Any]:
    """What a recalibration changes, in JSON's types."""
    line = [question.difficulty, *(question.range or ()), len(question.earlier)]
    return {"line": line, "steps": list(question.steps)}


def _restored(question: Question, old: dict[str, Any], new: dict[str, Any]) -> Question:
    now = _state(question)
    if now["steps"] == new["steps"]:
        question = replace(question, steps=tuple(old["steps"]))
    if now["line"] == new["line"] != old["line"]:
        last, *earlier = question.earlier
        question = replace(
            question, difficulty=last.difficulty, range=last.range, earlier=tuple(earlier)
        )
    return question
