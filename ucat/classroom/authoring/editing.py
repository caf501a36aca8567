"""Changing a bank's questions without spoiling the answers already given to them.

Results are loaded where they are used: they need numpy, which importing questions does not.
"""

import itertools
from collections import Counter
from dataclasses import fields, replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import is_another_unit, with_typo_mended
from ucat.progress import Progress, silent
from ucat.records import Bank, Passage, Question, QuestionId
from ucat.text import MAX_NAME, name_key

_WORDING = ("text", "options", "key", "scores", "kind", "accepted", "unit")


def search(bank: Bank, query: str) -> list[Question]:
    """The questions that hold every word. One whose identifier was typed comes first."""
    words = name_key(query).split()
    if not words:
        return list(bank.questions)
    found = [q for q in bank.questions if all(map(_searched(q).__contains__, words))]
    return sorted(found, key=lambda question: [str(question.id)] != words)


def _searched(q: Question) -> str:
    answers = [*q.options, *(accepted.text for accepted in q.accepted)]
    about = [q.topic, q.explanation, q.passage.name if q.passage else "", state_of(q)]
    return "\n".join([str(q.id), q.text, *answers, *about]).casefold()


def state_of(question: Question) -> str:
    if question.retired:
        return "retired"
    if question.is_draft:
        return "no key"
    return "trial" if question.pretest else ""


def wording_of(question: Question) -> tuple[str, ...]:
    """Text and options, apart from spacing and line breaks."""
    return tuple(" ".join(text.split()) for text in (question.text, *question.options))


def is_reworded(old: Question, new: Question) -> bool:
    return wording_of(old) != wording_of(new)


def loses_its_answers(old: Question, new: Question) -> bool:
    """Whether it asks something else, so that answers to the old one may not stand for it."""
    return (
        is_reworded(old, new) or is_another_unit(old.unit, new) or old.shown_with != new.shown_with
    )


def changed_along(bank: Bank, old: Question, new: Question) -> list[Question]:
    """The other questions whose passage this edit rewrites, as they stand."""
    return [question for question in _rewritten_by(new.passage, bank) if question.id != old.id]


def _rewritten_by(passage: Passage | None, bank: Bank) -> list[Question]:
    on_it = (q for q in bank if passage and q.passage and q.passage.name == passage.name)
    return [q for q in on_it if q.shown_with != replace(q, passage=passage).shown_with]


def could_be_typo(old: Question, new: Question) -> bool:
    """Answers are kept by an option's number or in a unit, so those must stay as they are.

    To name a unit where there was none only makes it plainer, if the same numbers are right.
    """
    if is_another_unit(old.unit, new) and (old.unit or old.accepted != new.accepted):
        return False
    pairs = zip(old.options, new.options, strict=False)
    moved = any(after != before and after in old.options for before, after in pairs)
    return len(old.options) == len(new.options) and not moved


def times_answered(course: Course, progress: Progress = silent) -> Counter[QuestionId]:
    """On paper and in unfinished sittings too."""
    from ucat.classroom.results.load import load_results

    answers = load_results(course, progress).columns.entries("answers")
    return answers.map(lambda answer: answer.id).counts()


def successor(question: Question, identifier: QuestionId) -> Question:
    """As a new question: its difficulty is a starting value again."""
    return replace(question, id=identifier, range=None, earlier=(), was=())


def add(course: Course, question: Question) -> Question:
    course.reload()
    return _save(course, replace(question, id=course.next_id()))


def change(course: Course, old: Question, new: Question, typo: bool = False) -> Question:
    """In place. With `typo`, the answers given to the old wording still count."""
    now, changed = _rebased(course, old, new)
    if not typo:
        return _save(course, changed)
    others = [
        with_typo_mended(other, replace(other, passage=changed.passage))
        for other in changed_along(course.bank, now, changed)
    ]
    return _save(course, with_typo_mended(now, changed), *others)


def supersede(course: Course, old: Question, new: Question) -> Question:
    """The new wording gets a new identifier. The old one is retired, and keeps its answers.

    So does every question on a rewritten passage, whose old text stays under its old name.
    """
    now, changed = _rebased(course, old, new)
    others = [other for other in changed_along(course.bank, now, changed) if not other.retired]
    changed = replace(changed, passage=_named_apart(changed.passage, course.bank))
    renewed = [changed, *(replace(other, passage=changed.passage) for other in others)]
    successors = map(successor, renewed, itertools.count(course.next_id()))
    return _save(course, *successors, *(replace(each, retired=True) for each in (now, *others)))


def _named_apart(passage: Passage | None, bank: Bank) -> Passage | None:
    """A bank holds one passage of each name."""
    if passage is None or not _rewritten_by(passage, bank):
        return passage
    names = (f"{passage.name[: MAX_NAME - 10]} {number}" for number in itertools.count(2))
    return replace(passage, name=next(name for name in names if name not in bank.passages))


def _rebased(course: Course, old: Question, new: Question) -> tuple[Question, Question]:
    """The question as it is on disk, and with this edit. A recalibration meanwhile is kept."""
    course.reload()
    now = course.bank[old.id] if old.id in course.bank.position else old
    edited = {f.name for f in fields(Question) if getattr(old, f.name) != getattr(new, f.name)}
    if "difficulty" in edited:
        edited |= {"range", "earlier"}
    if edited.intersection(_WORDING) and is_reworded(old, now):
        edited.update(_WORDING)  # a key or an option makes sense only with the wording it was for
    return now, replace(now, **{name: getattr(new, name) for name in edited})


def _save(course: Course, question: Question, *others: Question) -> Question:
    bank = course.bank.with_questions([question, *others])
    if passage := question.passage:  # it may have been edited, and is shared
        on_it = (q for q in bank if q.passage and q.passage.name == passage.name)
        bank = bank.with_questions(replace(q, passage=passage) for q in on_it)
    save(course, bank)
    return question


def save(course: Course, bank: Bank) -> None:
    """The bank as it has been edited. Adding questions changes no mark."""
    if bank.questions[: len(course.bank)] == course.bank.questions:
        course.save(bank)
    else:
        from ucat.classroom.results.keys import save_edited_bank

        save_edited_bank(course, bank)
