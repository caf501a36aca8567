"""Giving drafts their keys."""

from collections.abc import Mapping
from dataclasses import replace

from ucat.classroom.authoring.editing import is_reworded
from ucat.classroom.course.course import Course
from ucat.classroom.results.keys import save_edited_bank
from ucat.records import Bank, Question


def drafts_of(bank: Bank) -> list[Question]:
    """Those that need only an option chosen. A typed answer is given in the editor."""
    return [q for q in bank.questions if q.is_draft and q.options and not q.retired]


def give_keys(course: Course, keys: Mapping[Question, int]) -> int:
    """How many took their keys. One that was changed or keyed meanwhile doesn't."""
    course.reload()
    now = {question.id: question for question in drafts_of(course.bank)}
    keyed = [
        replace(now[draft.id], key=key)
        for draft, key in keys.items()
        if draft.id in now and not is_reworded(draft, now[draft.id])
    ]
    if keyed:
        save_edited_bank(course, course.bank.with_questions(keyed))
    return len(keyed)
