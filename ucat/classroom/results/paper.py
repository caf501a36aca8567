"""A paper test's results as sittings in the history."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.scoring import score_patterns
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings import Settings
from ucat.classroom.course.settings_line import settings_line
from ucat.classroom.display.result import is_surprising
from ucat.errors import UcatError
from ucat.files.history.blocks import Amendment
from ucat.files.paper.cells import PaperAnswer
from ucat.files.paper.meaning import CellMeaning
from ucat.files.paper.reader import Paper, read_results
from ucat.files.questions.harvest import Remark
from ucat.progress import Progress, part, silent
from ucat.records import MAX_SITTINGS, Answer, Bank, Ended, Question, QuestionId, Role, Sitting
from ucat.text import count, name_key

_DECIDING = ("cuts", "grades", "classify", "alpha", "beta", "indifference")
_MOST_GUESSES = 50  # each one searches the whole class list


@dataclass(kw_only=True)
class Marked:
    """A sheet, read and measured but not yet recorded."""

    sittings: list[
        tuple[str, Sitting]
    ]  # those that the history lacks, each with its row in the sheet
    skipped: list[Remark]
    notes: list[Remark]
    # Sittings in the history with the same name and questions but other answers, by identifier:
    # either the sheet was corrected, or the student took the paper again.
    earlier: dict[str, Remark]

    @property
    def sentence(self) -> str:
        answers = sum(len(sitting.answers) for _, sitting in self.sittings)
        left = f", and left out {count(len(self.skipped), 'row')}" if self.skipped else ""
        students = count(len(self.sittings), "student")
        decided = Counter(sitting.decision for _, sitting in self.sittings if sitting.decision)
        results = ", ".join(f"{number:,} {grade}" for grade, number in decided.most_common())
        graded = f" Results: {results}." if results else ""
        return f"Imported {students} with {count(answers, 'answer')}{left}.{graded}"


def mark(
    course: Course,
    path: Path,
    now: datetime,
    kind: CellMeaning | None = None,
    progress: Progress = silent,
) -> Marked:
    """Writes nothing. Raises UnclearMarks if `kind` is needed."""
    course.reload()
    course.require_questions()
    sheet = read_results(path, course.bank, kind)
    if not sheet.papers:
        raise UcatError(f"{path}: no row here has any answers. Nothing was imported.")
    history = course.read_history(part(progress, 0.1, 0.5)).sittings
    if len(history) + len(sheet.papers) > MAX_SITTINGS:
        raise UcatError(
            f"{course.history.path}: it would be over the limit of {MAX_SITTINGS:,} sittings. "
            "Name another history."
        )
    known = {sitting.id for sitting in history}
    marked = Marked(sittings=[], skipped=sheet.skipped, notes=sheet.notes, earlier={})
    settings = course.settings()
    design = _paper_design(settings.design)
    sittings = list(_sittings(sheet.papers, course.bank, design, now, part(progress, 0.5, 1)))
    others = _papers_by_name(history, {sitting.id for sitting in sittings})
    for paper, sitting in zip(sheet.papers, sittings, strict=True):
        if sitting.id in known:
            marked.skipped.append(Remark(paper.where, "it is in the history already", sitting.name))
        else:
            marked.sittings.append((paper.where, sitting))
        if not paper.name:
            continue
        for other in others.get(name_key(sitting.name), ()):
            if _same_paper(other, sitting):
                why = "the history has this student on these questions, with other answers"
                marked.earlier[other.id] = Remark(paper.where, why, sitting.name)
    marked.notes += _unlisted([p for p in sheet.papers if p.name], settings.people.class_list)
    return marked


def _paper_design(design: Design) -> Design:
    """The bank's pass mark, with maximum likelihood: some estimates need their own order."""
    usual = named_design()
    if not design.cuts:
        return usual
    deciding = {name: getattr(design, name) for name in _DECIDING}
    return replace(usual, se=None, **deciding)


def _unlisted(papers: list[Paper], class_list: tuple[str, ...]) -> Iterator[Remark]:
    listed = {name_key(name): name for name in class_list}
    strangers = (paper for paper in papers if listed and name_key(paper.name) not in listed)
    for done, paper in enumerate(strangers):
        why = "this name isn't on the class list"
        if done < _MOST_GUESSES:
            near = get_close_matches(name_key(paper.name), listed, n=1, cutoff=0.8)
            if near:
                why += f". If it is {listed[near[0]]}, correct the name in the reports"
        yield Remark(paper.where, why, paper.name)


def record(course: Course, marked: Marked, replace: bool = False) -> None:
    """With `replace`, the earlier sittings stay in the history but are left out of analyses."""
    if marked.sittings:
        course.add_sittings(sitting for _, sitting in marked.sittings)
    if replace and marked.earlier:
        superseded = Amendment(left_out=True, note="replaced by a corrected sheet")
        course.save(amendments=dict.fromkeys(marked.earlier, superseded))
    outcome = "The earlier sitting is now left out" if replace else "Both count"
    marked.notes += (
        Remark(r.where, f"{r.why}. {outcome}", r.text) for r in marked.earlier.values()
    )


def _papers_by_name(history: list[Sitting], in_sheet: set[str]) -> dict[str, list[Sitting]]:
    papers = defaultdict(list)
    for sitting in history:
        if sitting.ended is Ended.PAPER and not sitting.left_out and sitting.id not in in_sheet:
            papers[name_key(sitting.name)].append(sitting)
    return papers


def _same_paper(one: Sitting, other: Sitting) -> bool:
    """A correction may also fill or empty a cell."""
    first, second = ({answer.id for answer in each.answers} for each in (one, other))
    return 2 * len(first & second) > len(first | second)


def _sittings(
    papers: list[Paper], bank: Bank, design: Design, now: datetime, progress: Progress
) -> Iterator[Sitting]:
    scored = [[(q, given) for q, given in paper.answers if not q.pretest] for paper in papers]
    marks = score_patterns(
        BankArrays.of(bank),
        design,
        questions=[[bank.position[question.id] for question, _ in row] for row in scored],
        scores=[[given.score for _, given in row] for row in scored],
    )
    shared: dict[tuple[QuestionId, PaperAnswer, bool], Answer] = {}  # equal answers, to save memory
    seen: Counter[str] = Counter()
    design_line = settings_line(Settings(design)) if design.cuts else ""
    design_data = to_data(design)
    for index, paper in enumerate(papers):
        progress(index / len(papers))
        mark = marks.mark(design, index)
        measure, answers = mark.measure, []
        for question, given in paper.answers:
            surprising = is_surprising(
                given.score, question.top_score, question.difficulty, measure
            )
            alike = question.id, given, surprising
            if alike not in shared:
                shared[alike] = _answer(question, given, surprising)
            answers.append(shared[alike])
        name = paper.name or f"Unnamed, {paper.where}"
        yield Sitting(
            id=_identifier(paper, seen),
            name=name,
            answers=tuple(answers),
            measure=measure,
            percent=mark.percent,
            ended=Ended.PAPER,
            date=now,
            design=design_line,
            design_data=design_data,
            decision=mark.decision,
            forced=mark.forced,
        )


def _answer(question: Question, given: PaperAnswer, surprising: bool) -> Answer:
    option = question.options[given.choice - 1] if given.choice else ""
    role = Role.PRETEST if question.pretest else Role.SCORED
    return Answer(
        id=question.id,
        difficulty=question.difficulty,
        text=question.text,
        choice=given.choice,
        option=option,
        score=given.score,
        top_score=question.top_score,
        role=role,
        surprising=surprising,
    )


def _identifier(paper: Paper, seen: Counter[str]) -> str:
    """From what the student wrote, so the same sheet, however saved or sorted, adds nothing."""
    # Where there is no choice, the score stands in for it, as a negative number.
    written = sorted((q.id, given.choice or -1 - given.score) for q, given in paper.answers)
    digest = hashlib.sha256(repr((name_key(paper.name), written)).encode()).hexdigest()
    seen[digest] += 1
    return hashlib.sha256(f"{digest}{seen[digest]}".encode()).hexdigest()[:16]
