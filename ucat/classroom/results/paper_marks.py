"""Measuring papers, each with all of its answers at once."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import to_data
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.scoring import score_patterns
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.display.result import is_surprising
from ucat.files.paper.cells import PaperAnswer
from ucat.files.paper.sheet import Paper
from ucat.progress import Progress
from ucat.records import Answer, Bank, Ended, Question, QuestionId, Role, Sitting

_DECIDING = ("cuts", "grades", "classify", "alpha", "beta", "indifference")


def _paper_design(design: Design) -> Design:
    """The test's model and pass mark, with UCAT's estimate: some others need their own order."""
    usual = named_design() if design.guessing else named_design("original")
    if not design.cuts:
        return usual
    deciding = {name: getattr(design, name) for name in _DECIDING}
    return replace(usual, se=None, **deciding)


def measured(
    papers: list[Paper], bank: Bank, design: Design, now: datetime, progress: Progress
) -> Iterator[Sitting]:
    """A sitting for each paper, which has no identifier yet."""
    design = _paper_design(design)
    scored = [[(q, given) for q, given in paper.answers if not q.pretest] for paper in papers]
    marks = score_patterns(
        BankArrays.of(bank),
        design,
        questions=[[bank.position[question.id] for question, _ in row] for row in scored],
        scores=[[given.score for _, given in row] for row in scored],
    )
    shared: dict[tuple[QuestionId, PaperAnswer, bool], Answer] = {}  # equal answers, to save memory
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
        name = paper.who or f"Unnamed, {paper.where}"
        yield Sitting(
            id="",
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
        typed=given.typed,
        unit=question.unit if given.typed else "",
        shown_with=question.shown_with,
        score=given.score,
        top_score=question.top_score,
        role=role,
        surprising=surprising,
    )
