"""Changing a bank's questions without spoiling the answers already given to them."""

from collections import Counter
from dataclasses import fields, replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import is_another_unit, with_typo_mended
from ucat.classroom.results.keys import save_edited_bank
from ucat.classroom.results.load import load_results
from ucat.progress import Progress, silent
from ucat.records import Bank, Question, QuestionId
from ucat.text import name_key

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
    """Whether, changed in place, it would drop past answers."""
    return is_reworded(old, new) or is_another_unit(old.unit, new)


def asks_something_else(old: Question, new: Question) -> bool:
    """Whether answers to the old one may not stand for the new."""

    def about(question: Question) -> tuple[object, ...]:
        pictures = [picture.name for picture in question.pictures]
        return question.unit, question.passage and question.passage.name, pictures

    return is_reworded(old, new) or about(old) != about(new)


def could_be_typo(old: Question, new: Question) -> bool:
    """Answers are kept by an option's number or in a unit, so those must stay as they are."""
    if is_another_unit(old.unit, new):
        return False
    pairs = zip(old.options, new.options, strict=False)
    moved = any(after != before and after in old.options for before, after in pairs)
    return len(old.options) == len(new.options) and not moved


def times_answered(course: Course, progress: Progress = silent) -> Counter[QuestionId]:
    """On paper and in unfinished sittings too."""
    sittings = load_results(course, progress).sittings
    return Counter(answer.id for sitting in sittings for answer in sitting.answers)


def successor(question: Question, identifier: QuestionId) -> Question:
    """As a new question: its difficulty is a starting value again."""
    return replace(question, id=identifier, range=None, earlier=(), was=())


def add(course: Course, question: Question) -> Question:
    course.reload()
    return _save(course, replace(question, id=course.next_id()))


def change(course: Course, old: Question, new: Question, typo: bool = False) -> Question:
    """In place. With `typo`, the answers given to the old wording still count."""
    now, changed = _rebased(course, old, new)
    return _save(course, with_typo_mended(now, changed) if typo else changed)


def supersede(course: Course, old: Question, new: Question) -> Question:
    """The new wording gets a new identifier. The old one is retired, and keeps its answers."""
    now, changed = _rebased(course, old, new)
    return _save(course, successor(changed, course.next_id()), replace(now, retired=True))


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
    bank = course.bank.with_questions([*others, question])
    if passage := question.passage:  # it may have been edited, and is shared
        on_it = (q for q in bank if q.passage and q.passage.name == passage.name)
        bank = bank.with_questions(replace(q, passage=passage) for q in on_it)
    save_edited_bank(course, bank)
    return question
