"""Working out what a source's questions become in a bank. Nothing here writes."""

import itertools
from collections import Counter
from dataclasses import replace

from ucat.classroom.authoring import editing
from ucat.classroom.authoring.imported import Imported
from ucat.classroom.authoring.sheet_edits import Edit, differences, edits_in
from ucat.classroom.course.course import Course
from ucat.files.bank.passages import new_passage
from ucat.files.questions.harvest import Found, Harvest, bank_faults
from ucat.progress import Progress
from ucat.records import Bank, Passage, Question, QuestionId
from ucat.text import shorten

_Likeness = tuple[str, frozenset[str], str, tuple[str, ...]]


def as_new_bank(harvest: Harvest) -> Imported:
    """For a bank that never had any, so the source's identifiers can be kept."""
    result = Imported.of(harvest)
    seen: dict[_Likeness, Question] = {}
    top_scores: dict[str, int] = {}
    unused = _identifiers_to_keep(harvest)
    fresh = itertools.count(int(max(unused, default=0)) + 1)
    for found in harvest.found:
        if not _fits_rating_scale(found, top_scores, result):
            continue
        if found.identifier is not None and found.identifier in unused:
            unused.remove(found.identifier)
            question = replace(found.question, id=found.identifier)
        else:
            question = replace(found.question, id=next(fresh))
        likeness = _likeness(question)
        twin = seen.get(likeness)
        if not question.is_draft:  # a later copy that has a key is the one to ask
            seen.setdefault(likeness, question)
        if not harvest.ours and (why := _why_unfit(question, twin)):
            question = _retired(found, question, why, result)
        result.added.append(Found(where=found.where, question=question))
    _name_passages_apart(result, Bank(()))
    return result


def _identifiers_to_keep(harvest: Harvest) -> set[QuestionId]:
    given = [found.identifier for found in harvest.found]
    if not harvest.ours and len(set(given)) < len(given):
        return set()  # numbers that start again in each section are no identifiers
    return {identifier for identifier in given if identifier is not None}


def as_additions(
    harvest: Harvest, course: Course, *, first_id: int, update: bool, progress: Progress
) -> Imported:
    """With `update`, edited rows of the bank's own export change their questions."""
    edits = edits_in(harvest, course)
    answered: Counter[QuestionId] = Counter()
    if update and any(editing.loses_its_answers(edit.old, edit.new) for edit in edits.values()):
        answered = editing.times_answered(course, progress)
    intake = _Intake(harvest, course, first_id)
    top_scores = {question.scale: question.top_score for question in course.bank.questions}
    for index, found in enumerate(harvest.found):
        if not _fits_rating_scale(found, top_scores, intake.result):
            continue
        edit = edits.get(index)
        if edit is None:
            intake.add(found)
        elif update:
            intake.take_edit(found, edit, was_answered=answered[edit.old.id] > 0)
        else:
            intake.leave_edit(found, edit)
    _name_passages_apart(intake.result, course.bank)
    return intake.result


def _name_passages_apart(result: Imported, bank: Bank) -> None:
    """A bank holds one passage of each name, so another that comes with that name is renamed."""
    changed = {found.question.id for found in result.updated}
    named: dict[str, Passage] = {
        each.passage.name: each.passage for each in bank if each.passage and each.id not in changed
    }
    for listed in (result.updated, result.added):
        for index, found in enumerate(listed):
            passage = found.question.passage
            if passage and named.setdefault(passage.name, passage) != passage:
                renamed = replace(
                    found.question, passage=new_passage(passage.text, passage.picture)
                )
                listed[index] = replace(found, question=renamed)


class _Intake:
    """Takes questions one by one, and keeps out those that the bank has by then."""

    def __init__(self, harvest: Harvest, course: Course, first_id: int) -> None:
        self.result = Imported.of(harvest)
        self._first_id = first_id
        self._fresh = itertools.count(first_id)
        self._ours = harvest.ours
        # Among twins, one that is still asked comes last, and so stands for them.
        retired_first = sorted(course.bank.questions, key=lambda question: not question.retired)
        self._seen = {_likeness(question): question for question in retired_first}

    def add(self, found: Found) -> Question | None:
        """The question as it comes in, or None for a duplicate."""
        likeness = _likeness(found.question)
        if twin := self._seen.get(likeness):
            if twin.is_draft and found.question.key and twin.id < self._first_id:
                key = editing.wording_of(twin).index(_right_option(found.question), 1)
                self._seen.pop(_likeness(twin))
                self._update(found, replace(twin, key=key), f"draft {twin.id} takes its key")
                return None
            why = f"a duplicate of question {twin.id}"
            if _right_option(twin) != _right_option(found.question) and not found.question.is_draft:
                why += ", which has another key"
            self.result.skip(found, why)
            return None
        question = replace(found.question, id=next(self._fresh), was=())
        if not self._ours and (why := _why_unfit(question, twin=None)):
            question = _retired(found, question, why, self.result)
        self._seen[likeness] = question
        self.result.added.append(Found(where=found.where, question=question))
        return question

    def leave_edit(self, found: Found, edit: Edit) -> None:
        old_id = edit.old.id
        if _likeness(edit.old) == _likeness(edit.new):
            kept = differences(edit)
            self.result.skip(found, f"a duplicate of question {old_id}, which keeps its own {kept}")
            self.result.edits_left += 1
        elif added := self._add_successor(found, edit):
            why = f"a rewording of question {old_id}, added beside it as question {added.id}"
            self.result.note(found, why)
            self.result.edits_left += 1

    def take_edit(self, found: Found, edit: Edit, *, was_answered: bool) -> None:
        """In place, unless a new wording or unit would part a question from its answers."""
        old, new = edit.old, edit.new
        if faults := bank_faults(new):
            self.result.skip(found, faults[0].rstrip("."))
            return
        twin = self._seen.get(_likeness(new), old)
        repeats_another = twin.id != old.id
        if not editing.loses_its_answers(old, new) or not (was_answered or repeats_another):
            self._update(found, new, f"question {old.id} takes its {differences(edit)}")
            return
        if not repeats_another:  # with only its options moved, it would count as its own duplicate
            self._seen.pop(_likeness(new), None)
        successor = self._add_successor(found, edit) or twin
        if not old.retired:
            why = f"question {old.id} is retired with its answers, and reworded as {successor.id}"
            self._update(found, replace(old, retired=True), why)

    def _add_successor(self, found: Found, edit: Edit) -> Question | None:
        return self.add(replace(found, question=editing.successor(edit.new, identifier=0)))

    def _update(self, found: Found, question: Question, why: str) -> None:
        self._seen.setdefault(_likeness(question), question)
        self.result.updated.append(Found(where=found.where, question=question))
        self.result.note(found, why)


def _why_unfit(question: Question, twin: Question | None) -> str:
    """Why no student should be asked it. Empty if it is fit."""
    if question.key and question.options.count(question.options[question.key - 1]) > 1:
        return "another option reads the same as the right one"
    if twin is None:
        return ""
    if _right_option(twin) != _right_option(question):
        return f"it repeats question {twin.id}, with another key"
    return f"it repeats question {twin.id}"


def _retired(found: Found, question: Question, why: str, result: Imported) -> Question:
    """For the teacher to mend or leave."""
    result.note(found, f"{why}, so it comes in retired")
    return replace(question, retired=True)


def _fits_rating_scale(found: Found, top_scores: dict[str, int], result: Imported) -> bool:
    """The first question of a rating scale sets its top score. One that differs is skipped."""
    scale, top_score = found.question.scale, found.question.top_score
    if scale and top_scores.setdefault(scale, top_score) != top_score:
        result.skip(found, f"scale '{shorten(scale)}' has another top score")
        return False
    return True


def _likeness(question: Question) -> _Likeness:
    """The same for two questions that differ only in spacing or the order of their options."""
    text, *options = editing.wording_of(question)
    passage = question.passage.text if question.passage else ""
    return text, frozenset(options), passage, tuple(picture.name for picture in question.pictures)


def _right_option(question: Question) -> str:
    """Or the answers that it accepts. Empty for a draft."""
    if question.key:
        return editing.wording_of(question)[question.key]
    return "\n".join(accepted.text for accepted in question.accepted)
