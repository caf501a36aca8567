"""The chart of a sitting: its questions, and the measure after each."""

from dataclasses import replace

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import BAYESIAN_ESTIMATORS, Design
from ucat.adaptive.scoring import score_path
from ucat.classroom.display.charts import Chart, Series
from ucat.records import Answer, Bank, Measure, Question, Role, Sitting


def path_chart(sitting: Sitting, bank: Bank, design: Design | None) -> Chart:
    """The questions as they were asked, and the measure after each with its narrowing range.

    Without the `design` that measured the sitting, only the questions are shown.
    """
    answers = [answer for answer in sitting.answers if answer.role is Role.SCORED]
    path = _path(answers, bank, design) if answers and design else []
    steps = list(range(1, len(path) + 1))

    def questions(label: str, marker: str, right: bool) -> Series:
        points = [(n, a.difficulty) for n, a in enumerate(answers, 1) if a.right == right]
        x = [number for number, _ in points]
        y = [difficulty for _, difficulty in points]
        return Series(x, y, label, tone="good" if right else "bad", marker=marker)

    series = [
        Series(steps, [m.ability - m.se for m in path], "range", tone="faint"),
        Series(steps, [m.ability + m.se for m in path], tone="faint"),
        Series(steps, [m.ability for m in path], "measure"),
        questions("right", marker="+", right=True),
        questions("wrong", marker="x", right=False),
    ]
    return Chart("question", "units", series, whole_x=True)


def _path(answers: list[Answer], bank: Bank, design: Design) -> list[Measure]:
    # The prior was centred, and typed difficulties were shrunk, by the whole bank.
    whole = bank.questions if design.estimate in BAYESIAN_ESTIMATORS else ()
    asked = (replace(_as_asked(answer, bank), retired=bool(whole)) for answer in answers)
    arrays = BankArrays.of(replace(bank, questions=(*whole, *asked)))
    places = range(len(whole), len(arrays))
    result = score_path(arrays, design, places, [answer.score for answer in answers])
    return [measure for n in range(len(answers)) if (measure := result.measure(n))]


def _as_asked(answer: Answer, bank: Bank) -> Question:
    question = bank[answer.id] if answer.id in bank.position else None
    if question is None or question.top_score != answer.top_score:
        scores = tuple(range(answer.top_score + 1)) if answer.top_score > 1 else ()
        question = Question(id=answer.id, text="", options=(), key=1, scores=scores)
    return replace(question.rated(answer.difficulty), pretest=False)
