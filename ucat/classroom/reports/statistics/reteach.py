"""What to teach again: the class's percent on each topic, and the questions most missed."""

from dataclasses import dataclass

import numpy as np

from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.reports.statistics.questions import QuestionRow
from ucat.measurement.batches import Runs, batches, single, single_items
from ucat.measurement.models import Floats, Items
from ucat.records import Question

FEWEST_ANSWERS = 10  # a topic with fewer has a percent, but is never named as the weakest
_SHIFT_SD = 1.0  # logits: the prior that keeps a few answers from giving 0 or 100%
_WIDEST_SHIFT = 6.0
_HALVINGS = 14
_QUANTILES = (np.arange(25) + 0.5) / 25  # of the students, who stand in for all of them


@dataclass(frozen=True, kw_only=True)
class TopicPercent:
    topic: str
    percent: float
    answers: int


@dataclass(frozen=True, kw_only=True)
class Missed:
    question: Question
    missed: int
    asked: int
    usual_choice: str  # the wrong option that most of them chose, if one did
    key_in_doubt: bool


def topic_percents(analysis: ClassAnalysis, abilities: Floats) -> list[TopicPercent]:
    """The share of each topic's questions that these students would get right, lowest first.

    `abilities` has each sitting's, in logits, or NaN to pass it over. A topic is given the shift
    s at which Σ(score − E(θ + s)) = s/σ² over its answers, and its percent is the mean of
    E(θ + s) over all its questions. Recalibration moves a weakness from s into the difficulties,
    and so leaves the percent as it was. The share of right answers wouldn't do: an adaptive test
    evens that out.
    """
    if not analysis.arrays.topics:
        return []
    arrays, given = analysis.arrays.with_guessing, analysis.answers
    topic = arrays.topic[given.question]
    used = analysis.scored & (topic >= 0) & np.isfinite(abilities[given.sitting])
    if not used.any():
        return []
    topic, rows = topic[used], np.flatnonzero(used)
    curves, shifts = single_items(arrays.items), np.zeros(len(arrays.topics))
    for batch in batches(topic, len(shifts)):
        own = rows[batch.answers]
        shifts[batch.groups] = _shifts(
            curves.take(given.question[own]),
            single(abilities)[given.sitting[own]],
            single(given.score[own]),
            Runs(batch.group, batch.size),
        )

    students = np.nanquantile(abilities, _QUANTILES)
    questions = arrays.scored[arrays.topic[arrays.scored] >= 0]
    items, topic_of = arrays.items.take(questions), arrays.topic[questions]
    expected = items.expected(students[:, None] + shifts[topic_of]).mean(axis=0)
    percents = 100 * np.bincount(topic_of, expected) / np.bincount(topic_of, items.top)
    answers = np.bincount(topic, minlength=len(arrays.topics))
    found = [
        TopicPercent(topic=name, percent=float(percents[index]), answers=int(answers[index]))
        for index, name in enumerate(arrays.topics)
        if answers[index]
    ]
    return sorted(found, key=lambda each: each.percent)


def _shifts(asked: Items, ability: Floats, score: Floats, topics: Runs) -> Floats:
    """By bisection, for several topics at once."""
    shifts, step = single(np.zeros(len(topics.lengths))), _WIDEST_SHIFT
    for _ in range(_HALVINGS):
        surplus = topics.total(score - asked.expected(ability + topics.spread(shifts)))
        step /= 2
        shifts += step * np.sign(surplus - shifts / _SHIFT_SD**2)
    return shifts


def most_missed(questions: list[QuestionRow]) -> list[Missed]:
    """Those that at least half got wrong, by how far the wrong answers outnumber the right."""
    found = [
        Missed(
            question=row.question,
            missed=row.asked - row.right,
            asked=row.asked,
            usual_choice=_usual_choice(row),
            key_in_doubt=bool(row.doubt),
        )
        for row in questions
        if row.asked - row.right >= max(row.right, 2) and not row.question.scale
    ]
    return sorted(found, key=lambda each: (each.asked - 2 * each.missed, -each.missed))


def _usual_choice(row: QuestionRow) -> str:
    question = row.question
    for number, use in enumerate(row.options, 1):
        if question.score(number) < question.top_score and 2 * use.chosen > row.asked - row.right:
            return question.options[number - 1]
    return ""
