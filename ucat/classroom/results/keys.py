"""The one way to change a key: from the editor, from a report, or by an updated sheet."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from ucat import typed
from ucat.classroom.course.course import Course
from ucat.classroom.course.same_question import AnotherBank
from ucat.classroom.display.result import result_of
from ucat.classroom.results.baselines import option_scores
from ucat.classroom.results.load import Results, load_results
from ucat.classroom.results.names import shown_names_in
from ucat.classroom.results.rescoring import mark_of, mended_memo, rescore
from ucat.errors import FaultyFile, UcatError
from ucat.progress import Progress, part, silent
from ucat.records import MAX_ACCEPTED, Accepted, Bank, Kind, Question, QuestionId
from ucat.text import count


@dataclass(frozen=True, kw_only=True)
class KeyChange:
    """What a change of key did to past sittings."""

    measures: int = 0  # that changed
    decisions: list[str] = field(default_factory=list)  # each one that changed, in words
    without_choice: int = 0  # answers on paper that can't be marked again

    def lines(self) -> list[str]:
        lines = [f"{count(self.measures, 'measure')} changed."]
        if self.decisions:
            lines.append(f"So did {count(len(self.decisions), 'result')}:")
            lines += (f"  {change}" for change in self.decisions)
        if self.without_choice:
            answers = count(self.without_choice, "answer")
            lines.append(f"{answers} on paper recorded no choice, so the marks there stand.")
        return lines


def mend_key(
    course: Course, question: Question, key: int, progress: Progress = silent
) -> KeyChange:
    bank = course.bank.with_questions([replace(question, key=key)])
    return save_edited_bank(course, bank, progress)


def accept_typed(
    course: Course, question: Question, text: str, progress: Progress = silent
) -> KeyChange:
    """Count this answer as right too, from now on and in the past."""
    if len(question.accepted) >= MAX_ACCEPTED:
        raise UcatError(f"A question accepts at most {MAX_ACCEPTED} answers. Use the editor.")
    if question.kind is Kind.NUMBER:
        try:
            text = typed.bare_number(text, question.unit)
        except typed.Unclear:
            raise UcatError(f"'{text}' isn't a number, so it can't be accepted.") from None
    widened = replace(question, accepted=(*question.accepted, Accepted(text)))
    return save_edited_bank(course, course.bank.with_questions([widened]), progress)


def save_edited_bank(course: Course, bank: Bank, progress: Progress = silent) -> KeyChange:
    """Save it, and revise the measures and decisions that rested on a changed key: all or none.

    A history that can't be rewritten never holds up an edit. It stays as it is, and reports mark
    it again as they do for a key changed in a text editor.
    """
    rekeyed = _rekeyed(course.bank, bank)
    if not rekeyed:
        course.save(bank)
        return KeyChange()
    try:
        results = replace(load_results(course, part(progress, 0, 0.5)).filed(), bank=bank)
        standing = rescore(course, results, part(progress, 0.5, 0.6))
    except (AnotherBank, FaultyFile):
        course.save(bank)
        return KeyChange()

    pairs = ((results.sittings[index], new) for index, new in standing.items())
    changes = [(old, new) for old, new in pairs if mark_of(new) != mark_of(old)]
    if changes and not (results.damage or course.needs_new_passphrase):
        amendments = {new.id: mark_of(new) for _, new in changes}
        course.save(bank, amendments, mended_memo(course, rekeyed), part(progress, 0.6, 1))
    else:
        course.save(bank)
    shown = shown_names_in(course, results.sittings)
    names = {sitting.id: name for sitting, name in zip(results.sittings, shown, strict=True)}
    return KeyChange(
        measures=sum(new.revised != old.revised for old, new in changes),
        decisions=sorted(
            f"{names[old.id]}: was {old.decision}, now {result_of(new)}"
            for old, new in changes
            if new.decision != old.decision
        ),
        without_choice=_without_choice(results, rekeyed),
    )


def _rekeyed(old: Bank, new: Bank) -> list[QuestionId]:
    """The questions in both banks with an option that now scores differently."""
    pairs = ((old[q.id], q) for q in new.questions if q.id in old.position)
    return [
        after.id
        for before, after in pairs
        if before is not after and option_scores(before) != option_scores(after)
    ]


def _without_choice(results: Results, questions: Collection[QuestionId]) -> int:
    answers, indices = results.answers, [results.bank.position[each] for each in questions]
    unchosen = answers.only(np.isin(answers.question, indices) & (answers.choice == 0))
    places = zip(unchosen.sitting.tolist(), unchosen.order.tolist(), strict=True)
    return sum(not results.sittings[sitting].answers[order].typed for sitting, order in places)
