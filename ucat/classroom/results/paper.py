"""Results from paper or from another tool, as sittings in the history."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

import numpy as np

from ucat.classroom.course.course import Course
from ucat.classroom.course.plan import purposes
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.plan.plan import NamedTest, Plan, Purpose
from ucat.classroom.results.grades import tally_of_grades
from ucat.classroom.results.paper_marks import measured
from ucat.classroom.results.paper_students import Match, Matcher
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.files.history.columns import SittingColumns
from ucat.files.paper.meaning import Students
from ucat.files.paper.reader import ResultsFile
from ucat.files.paper.sheet import Paper
from ucat.files.questions.harvest import Remark
from ucat.progress import Progress, part, silent
from ucat.records import MAX_SITTINGS, Ended, Sitting
from ucat.text import count, name_key


@dataclass(frozen=True, kw_only=True)
class Target:
    """Where results go. With no test, that is the bank's open one."""

    test: NamedTest | None = None
    class_name: str = ""

    @classmethod
    def named(cls, plan: Plan, *, test: str, class_name: str) -> "Target":
        return cls(
            test=plan.test_named(test) if test else None,
            class_name=plan.roster.class_named(class_name) if class_name else "",
        )

    @classmethod
    def new(cls, course: Course, typed: str, today: date) -> "Target":
        """A graded test that is made along with its results, and that nobody sits at a screen."""
        test = NamedTest(
            name=purposes.unused_name(course.plan(), typed),
            purpose=Purpose.GRADED,
            settings=purposes.settings_for(Purpose.GRADED, course.bank),
            made=today,
            closed=True,
        )
        return cls(test=test)

    def expected(self, plan: Plan) -> list[Student]:
        if self.class_name:
            return plan.roster.in_classes([self.class_name])
        if self.test and self.test.classes:
            return plan.students_of(self.test)
        return plan.roster.in_classes(plan.roster.classes)


@dataclass(kw_only=True)
class Marked:
    """A sheet, read and measured but not yet recorded."""

    target: Target
    skipped: list[Remark]
    notes: list[Remark]
    # Those that the history lacks, each with its place in the sheet.
    sittings: list[tuple[str, Sitting]] = field(default_factory=list)
    # Sittings in the history of the same student and questions but other answers, by identifier:
    # either the sheet was corrected, or the student took the paper again.
    earlier: dict[str, Remark] = field(default_factory=dict)
    # Those that were imported with no test before, and now go into one.
    moved: dict[str, Amendment] = field(default_factory=dict)

    @property
    def changes_history(self) -> bool:
        return bool(self.sittings or self.moved or self.earlier)

    @property
    def prospect(self) -> str:
        return self._told("This would import", "leave")

    @property
    def sentence(self) -> str:
        return self._told("Imported", "left")

    def _told(self, imported: str, left: str) -> str:
        students = count(len(self.sittings), "student")
        answers = count(sum(len(sitting.answers) for _, sitting in self.sittings), "answer")
        into = f" into {self.target.test.name}" if self.target.test else ""
        out = f", and {left} out {count(len(self.skipped), 'row')}" if self.skipped else ""
        sittings = SittingColumns.of([sitting for _, sitting in self.sittings])
        results = tally_of_grades(sittings, np.arange(len(sittings)))
        graded = f" Results: {results}." if results else ""
        return f"{imported} {students} with {answers}{into}{out}.{graded}"


def open_results(course: Course, path: Path, students: Students | None = None) -> ResultsFile:
    course.reload()
    course.require_questions()
    return ResultsFile.open(path, course.bank, students)


def mark(
    course: Course, file: ResultsFile, now: datetime, target: Target, progress: Progress = silent
) -> Marked:
    """Writes nothing. Raises UnclearMarks or UnclearBlanks until `file` is told."""
    sheet = file.read()
    if not sheet.papers:
        why = "".join(f"\n  {each.where}: {each.why}" for each in sheet.skipped[:5])
        raise UcatError(f"{file.path}: no row here has any answers. Nothing was imported.{why}")
    history = course.read_history(part(progress, 0.1, 0.5)).sittings
    if len(history) + len(sheet.papers) > MAX_SITTINGS:
        raise UcatError(
            f"{course.history.path}: it would be over the limit of {MAX_SITTINGS:,} sittings. "
            "Name another history."
        )
    plan = course.plan()
    design = (target.test or plan).settings.design
    matcher = Matcher(plan.roster, target.expected(plan), sheet.papers)
    marked = Marked(target=target, skipped=sheet.skipped, notes=sheet.notes)
    known = {sitting.id: sitting for sitting in history}
    rows = []
    sittings = measured(sheet.papers, course.bank, design, now, part(progress, 0.5, 1))
    for paper, sitting, own in zip(sheet.papers, sittings, _identifiers(sheet.papers), strict=True):
        match = matcher.match(paper)
        if match.note:
            marked.notes.append(Remark(paper.where, match.note, paper.who))
        sitting = _labelled(
            replace(sitting, id=own, site=course.bank.site, bank_name=course.name), match, target
        )
        if own in known and _is_anothers(known[own], sitting):
            labels = (sitting.test, sitting.class_name, sitting.student_id)
            sitting = replace(sitting, id=_digest(repr((own, labels)))[:16])
        rows.append((paper, sitting))
    _set_against(known, rows, marked)
    marked.notes += _repeated_students(rows)
    return marked


def _repeated_students(rows: list[tuple[Paper, Sitting]]) -> Iterator[Remark]:
    """A gradebook keeps one mark a student, so a namesake's would go missing."""
    first: dict[tuple[str, str], Paper] = {}
    for paper, sitting in rows:
        earlier = first.setdefault((sitting.student_id, name_key(sitting.name)), paper)
        if paper.who and earlier is not paper:
            why = (
                f"this counts as another attempt by the student of {earlier.where}. "
                "If they are two people, give them different names"
            )
            yield Remark(paper.where, why, paper.who)


def _labelled(sitting: Sitting, match: Match, target: Target) -> Sitting:
    if target.test:
        sitting = replace(sitting, test=target.test.name, purpose=target.test.purpose)
    if student := match.student:
        return replace(
            sitting, name=student.name, student_id=student.id, class_name=student.class_name
        )
    return replace(sitting, student_id=match.own_id, class_name=target.class_name)


def _is_anothers(known: Sitting, sitting: Sitting) -> bool:
    """The same name and answers may come again, from a namesake or in another test."""
    pairs = [(known.test, sitting.test), (known.student_id, sitting.student_id)]
    if not known.student_id:
        pairs.append((known.class_name, sitting.class_name))
    return any(one and other and one != other for one, other in pairs)


def _set_against(
    known: dict[str, Sitting], rows: list[tuple[Paper, Sitting]], marked: Marked
) -> None:
    in_sheet = {sitting.id for _, sitting in rows}
    others = defaultdict(list)
    for other in known.values():
        if other.ended is Ended.PAPER and not other.left_out and other.id not in in_sheet:
            others[name_key(other.name)].append(other)
    for paper, sitting in rows:
        if sitting.id not in known:
            marked.sittings.append((paper.where, sitting))
        elif sitting.test and not known[sitting.id].test:
            marked.moved[sitting.id] = Amendment(
                name=sitting.name,
                student_id=sitting.student_id,
                class_name=sitting.class_name,
                test=sitting.test,
                purpose=sitting.purpose,
            )
            why = "it is in the history already, and moves into this test"
            marked.notes.append(Remark(paper.where, why, sitting.name))
        else:
            marked.skipped.append(Remark(paper.where, "it is in the history already", sitting.name))
        if not paper.who:
            continue
        for other in others.get(name_key(sitting.name), ()):
            if _same_paper(other, sitting) and not _is_anothers(other, sitting):
                why = "the history has this student on these questions, with other answers"
                marked.earlier[other.id] = Remark(paper.where, why, sitting.name)


def _same_paper(one: Sitting, other: Sitting) -> bool:
    """A correction may also fill or empty a cell."""
    first, second = ({answer.id for answer in each.answers} for each in (one, other))
    return 2 * len(first & second) > len(first | second)


def record(course: Course, marked: Marked, replace: bool = False) -> None:
    """With `replace`, the earlier sittings stay in the history but are left out of analyses."""
    if marked.target.test and not course.plan().find_test(marked.target.test.name):
        _add_test(course, marked.target.test, [sitting for _, sitting in marked.sittings])
    if marked.sittings:
        course.add_sittings(sitting for _, sitting in marked.sittings)
    amendments = dict(marked.moved)
    if replace:
        superseded = Amendment(left_out=True, note="replaced by a corrected sheet")
        amendments |= dict.fromkeys(marked.earlier, superseded)
    if amendments:
        course.save(amendments=amendments)
    outcome = "The earlier sitting is now left out" if replace else "Both count"
    marked.notes += (
        Remark(r.where, f"{r.why}. {outcome}", r.text) for r in marked.earlier.values()
    )


def _add_test(course: Course, test: NamedTest, sittings: list[Sitting]) -> None:
    """For the classes that turn out to have sat it, so that those absent are listed."""
    classes = tuple(sorted({sitting.class_name for sitting in sittings} - {""}))
    course.change_plan(lambda plan: plan.with_test(replace(test, classes=classes)))


def _identifiers(papers: list[Paper]) -> Iterator[str]:
    """From what each student wrote, so the same sheet, however saved or sorted, adds nothing."""
    written = [_written(paper) for paper in papers]
    # With no name, two students' equal answers are told apart by their times or their classmates.
    whole_sheet = _digest(repr(sorted(map(repr, written))))
    counted = [paper.who for paper in papers] == [str(n + 1) for n in range(len(papers))]
    seen: Counter[str] = Counter()
    for paper, answers in zip(papers, written, strict=True):
        who = name_key(paper.who)
        if counted or not who:
            who += paper.time or whole_sheet
        digest = _digest(repr((who, answers)))
        seen[digest] += 1
        yield _digest(f"{digest}{seen[digest]}")[:16]


def _written(paper: Paper) -> list[tuple[float, int | str]]:
    # Where there is no choice, the score stands in for it, as a negative number.
    pairs = ((q.id, given.choice or given.typed or -1 - given.score) for q, given in paper.answers)
    return sorted(pairs, key=lambda pair: pair[0])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
