"""Accepting a preview, and taking it back.

The undo memo is a stored format, which every later release reads. It is one JSON object:

    questions   [identifier, before, after] for each one changed: see `_stored_question`
    sittings    [identifier, before, after] for each one revised: see `_stored`
    witness     a sitting of this history, or null
    starts      the baselines' memo as it was

Since 1.0.0 it also has these, and each question's `shape`:

    marks       by sitting, its grade and the other fields of a Sitting that changed, as they were
    guessing    the bank's share: [before, after]
    model       the model's memo as it was
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any, cast

import numpy as np

from ucat.classroom.course import histories
from ucat.classroom.course.course import Course
from ucat.classroom.recalibration.changes import Preview, SittingChanges, same_measures
from ucat.classroom.recalibration.evidence import load_undamaged
from ucat.classroom.recalibration.memo import MODEL_MEMO, Shape
from ucat.classroom.recalibration.words import NOT_CONVERGED, Undone
from ucat.classroom.results.baselines import BASELINES_MEMO
from ucat.classroom.results.rescoring import mark_of, rescore
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.files.history.coded import Measures
from ucat.measurement.models import Bools, finite_or_none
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
    changes = preview.sittings
    saved = np.where(changes.changes_grade, remark, changes.is_new)
    identifiers = changes.recorded.column("id").take(saved).tolist()
    before, after = changes.recorded.measures("revised").take(saved), changes.after.take(saved)
    amendments: list[dict[str, Any]] = [{"revised": measure} for measure in after.tolist()]
    old_marks: list[dict[str, Any]] = [{} for _ in identifiers]
    for row, name, old, new in _rest_of_marks(changes, saved):
        old_marks[row][name], amendments[row][name] = old, new
    kept = {} if remark else {c.sitting.id: c.after.ability for c in preview.regraded}
    pairs = zip(preview.old.questions, preview.new.questions, strict=True)
    record = {
        "questions": [
            (new.id, _stored_question(old), _stored_question(new))
            for old, new in pairs
            if old != new
        ],
        "sittings": list(zip(identifiers, _stored(before), _stored(after), strict=True)),
        "witness": changes.recorded.column("id")[0] if changes else None,
        "starts": _memo_text(course, BASELINES_MEMO),
        "marks": dict(zip(identifiers, old_marks, strict=True)),
        "guessing": (preview.old.guessing, preview.new.guessing),
        "model": _memo_text(course, MODEL_MEMO),
    }
    memos = {
        _UNDO_MEMO: json.dumps(record).encode(),
        BASELINES_MEMO: preview.memo,
        MODEL_MEMO: replace(preview.model_memo, kept=kept).packed(preview.history_id),
    }
    by_sitting = dict(zip(identifiers, cast(list[Amendment], amendments), strict=True))
    histories.note_use(course)
    course.save(preview.new, by_sitting, memos, progress)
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
    row_of = {name: row for row, name in enumerate(results.columns.column("id").tolist())}
    try:
        record = json.loads(course.memo(_UNDO_MEMO))
        changed = {identifier: (before, after) for identifier, before, after in record["questions"]}
        # The side folder outlives a history that was moved away for a new year's.
        found = record["witness"] is None or record["witness"] in row_of
    except (ValueError, KeyError, TypeError):
        found = False
    if not found:
        raise UcatError(f"{course.history.path.name}: there is no recalibration to undo.")
    revised = [entry for entry in record["sittings"] if entry[0] in row_of]
    old_marks = record.get("marks", {})
    amendments = {
        identifier: cast(
            Amendment, {"revised": _read_measure(before), **old_marks.get(identifier, {})}
        )
        for identifier, before, _ in revised
    }
    rows = np.array([row_of[identifier] for identifier in amendments], dtype=np.intp)
    as_written = Measures.of(_read_measure(after) for _, _, after in revised)
    untouched = same_measures(results.columns.measures("revised").take(rows), as_written)
    marked_since = set(compress(amendments, ~untouched))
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


def _rest_of_marks(changes: SittingChanges, saved: Bools) -> Iterator[tuple[int, str, Any, Any]]:
    """What changes along with a revised measure: row among the saved, field, old and new value."""
    decisions = changes.decision.take(saved).tolist()
    fields: dict[str, list[Any]] = {
        "revised_percent": finite_or_none(changes.percent[saved]),
        "revised_model": [changes.model] * len(decisions),
        "decision": decisions,
        "forced": changes.forced[saved].tolist(),
    }
    for name, values in fields.items():
        # A grade that stays is noted too, since a mended key may change it before an undo.
        is_of_grade = name in ("decision", "forced")
        recorded = changes.recorded.column(name).take(saved).tolist()
        for row, (old, new) in enumerate(zip(recorded, values, strict=True)):
            if old != new or (is_of_grade and decisions[row]):
                yield row, name, old, new


def _memo_text(course: Course, name: str) -> str:
    try:
        return course.memo(name).decode(errors="replace")
    except UcatError:
        return ""


def _stored(measures: Measures) -> list[tuple[float, float, str] | None]:
    """Each one's ability, error and bound."""
    columns = measures.ability.tolist(), measures.se.tolist(), measures.bound.tolist()
    rows = zip(zip(*columns, strict=True), measures.known.tolist(), strict=True)
    return [row if is_known else None for row, is_known in rows]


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
