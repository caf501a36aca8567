"""What a supervisor changes from a report: keys, pretest questions, names and sittings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.difficulty_line import with_estimate
from ucat.classroom.course.people import People
from ucat.classroom.reports.questions import QuestionRow, is_narrow
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.students import SittingRow
from ucat.classroom.reports.tables import name_of, result_of
from ucat.classroom.results import rescoring
from ucat.classroom.results.load import score_history
from ucat.classroom.results.memos import with_mended_key
from ucat.classroom.sitting import unfinished
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.progress import Progress, part, silent
from ucat.records import Ended, Question
from ucat.text import MAX_NAME, count, name_key, one_line


@dataclass(frozen=True)
class Mended:
    measures: int
    decisions: list[str]  # each one that changed, in words
    unchosen: int  # answers that hold only a mark

    def lines(self) -> list[str]:
        lines = [f"{count(self.measures, 'measure')} changed."]
        if self.decisions:
            lines.append(f"So did {count(len(self.decisions), 'result')}:")
            lines += (f"  {change}" for change in self.decisions)
        if self.unchosen:
            answers = count(self.unchosen, "answer")
            lines.append(f"{answers} on paper recorded no choice, so the marks there stand.")
        return lines


def mend_key(course: Course, question: Question, key: int, progress: Progress = silent) -> Mended:
    """Change the key, and revise the measures and decisions that rested on it: all or none."""
    bank = course.bank.with_questions([replace(question, key=key)])
    sittings = course.read_history(part(progress, 0, 0.5)).sittings
    scored = score_history(bank, sittings)
    standing = rescoring.rescore(course, bank, scored, part(progress, 0.5, 0.6))
    amendments, measures, decisions = {}, 0, []
    for index, new in standing.items():
        old = sittings[index]
        if (new.revised, new.decision, new.forced) != (old.revised, old.decision, old.forced):
            amendments[old.id] = Amendment(
                revised=new.revised, decision=new.decision, forced=new.forced
            )
            measures += new.revised != old.revised
            if new.decision != old.decision:
                decisions.append(f"{name_of(old)}: was {old.decision}, now {result_of(new)}")
    memos = with_mended_key(course, question) if amendments else None
    course.save(bank, amendments, memos, part(progress, 0.6, 1))
    unchosen = (scored.question == bank.position[question.id]) & (scored.choice == 0)
    return Mended(measures, sorted(decisions), int(unchosen.sum()))


def advice_after_mending(report: Report, row: QuestionRow) -> str:
    if not report.can_recalibrate:
        return ""
    if row.calibrated:
        return "Recalibrate now: this question's difficulty was estimated with the old key."
    if row.displaced:
        return "Recalibration is worth doing: with this key, the question's rating is well off."
    return "There is no need to recalibrate because of this."


def promotable(report: Report) -> list[QuestionRow]:
    """Where recalibration can be done, it must come first, or these answers would count twice."""
    settled = (row for row in report.questions if row.settled)
    return [row for row in settled if is_narrow(row.calibrated) or not report.can_recalibrate]


def promote(course: Course, rows: Sequence[QuestionRow]) -> None:
    """Make pretest questions count from now on. Past measures stay as they are."""
    course.save(course.bank.with_questions(map(_promoted, rows)))


def _promoted(row: QuestionRow) -> Question:
    question, found = replace(row.question, pretest=False), row.trial
    if found is None or found == row.calibrated:
        return question
    return with_estimate(question, found.ability, found.se)


def checked_name(typed: str) -> str:
    if not 0 < len(name := one_line(typed)) <= MAX_NAME:
        raise UcatError(f"Type a name of at most {MAX_NAME} characters.")
    return name


def rename(course: Course, rows: Sequence[SittingRow], name: str, progress: Progress) -> None:
    for row in rows:
        if row.in_journal:
            unfinished.rename(course, row.sitting.id, name)
    recorded = {row.sitting.id: Amendment(name=name) for row in rows if not row.in_journal}
    course.save(amendments=recorded, progress=progress)


def is_unlisted(course: Course, name: str) -> bool:
    """Whether the class list would refuse this name at a test."""
    listed = set(map(name_key, course.settings().people.class_list))
    return bool(listed) and name_key(name) not in listed


def put_on_class_list(course: Course, name: str, in_place_of: str = "") -> None:
    """A name that replaces another takes over its extra time."""
    settings = course.settings()
    people = settings.people

    def now(each: str) -> str:
        return name if name_key(each) == name_key(in_place_of) else each

    names = tuple(dict.fromkeys([*map(now, people.class_list), name]))
    extra = {now(who): minutes for who, minutes in people.extra_time.items()}
    # The name may have had extra time already, in another letter case.
    extra = dict({name_key(who): (who, minutes) for who, minutes in extra.items()}.values())
    course.save_settings(replace(settings, people=People(class_list=names, extra_time=extra)))


def set_left_out(course: Course, row: SittingRow, left_out: bool, progress: Progress) -> None:
    if row.in_journal:  # it has ended, and only waits to be filed
        unfinished.close(course, row.sitting.id)
    course.save(amendments={row.sitting.id: Amendment(left_out=left_out)}, progress=progress)


def close(course: Course, row: SittingRow, progress: Progress) -> None:
    if row.in_journal:
        unfinished.close(course, row.sitting.id)
    else:
        course.save(amendments={row.sitting.id: Amendment(ended=Ended.CLOSED)}, progress=progress)


def discard(course: Course, row: SittingRow, progress: Progress) -> None:
    """What is in the history stays there, but is left out."""
    if row.in_journal:
        unfinished.discard(course, row.sitting.id)
    else:
        set_left_out(course, row, True, progress)
