"""Strengths by topic, for the class and for one student, and what a student has mastered."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.results.load import AnswerColumns
from ucat.files.history.coded import Coded
from ucat.measurement.ability import Patterns, maximum_likelihood, weighted_likelihood
from ucat.measurement.displacement import Displacement, pooled_by_topic
from ucat.measurement.fit import critical_z
from ucat.records import Measure, Question, Role
from ucat.units import span_to_units, to_logits, to_units

MASTERED = 0.75  # of the marks, guessing aside; and 1 − this or less is still ahead


@dataclass(frozen=True, kw_only=True)
class TopicRow:
    topic: str
    answers: int
    score: int
    top_score: int
    measure: Measure
    side: int  # +1 clearly stronger than elsewhere, −1 clearly weaker, else 0


class Stages(NamedTuple):
    """The bank's questions, each list starting nearest the student's level."""

    mastered: list[Question]
    learning: list[Question]
    ahead: list[Question]


def class_topics(
    analysis: ClassAnalysis, displacement: Displacement, mean: float
) -> list[TopicRow]:
    """A class is strong where the questions prove easier than their ratings."""
    arrays = analysis.arrays
    if not arrays.topics:
        return []
    topic = np.where([q.pretest for q in analysis.bank.questions], -1, arrays.topic)
    by_topic = pooled_by_topic(displacement, topic, len(arrays.topics))
    rows = analysis.scored & (topic[analysis.answers.question] >= 0)
    question = analysis.answers.question[rows]
    answers = Patterns.of(
        arrays.items, topic[question], question, analysis.answers.score[rows], len(by_topic.se)
    )
    measures = [
        Measure(mean - span_to_units(size), span_to_units(se))
        for size, se in zip(by_topic.size.tolist(), by_topic.se.tolist(), strict=True)
    ]
    sides = np.where(by_topic.flagged(), -np.sign(by_topic.size), 0)
    return _rows(arrays.topics, answers, measures, sides.tolist())


def student_topics(analysis: ClassAnalysis, index: int) -> list[TopicRow]:
    """A topic stands out if its score is beyond chance for the student's overall ability."""
    arrays, given = analysis.arrays, _answers_of(analysis, index)
    given = given.only(given.asked_as(Role.SCORED))
    question, score = given.question, given.score
    if not (arrays.topic[question] >= 0).any():
        return []
    as_one = Patterns.of(arrays.items, np.zeros_like(question), question, score, 1)
    overall = maximum_likelihood(as_one).ability
    topics = len(arrays.topics) + 1  # the last is for questions with none
    answers = Patterns.of(arrays.items, arrays.topic[question] % topics, question, score, topics)
    gradient, information = answers.gradient(np.repeat(overall, topics))
    spread = np.sqrt(np.maximum(information * (1 - information / information.sum()), 0))
    # Half a point is the continuity correction, which matters with so few answers.
    clear = np.abs(gradient) - 0.5 > critical_z(int(np.count_nonzero(information))) * spread
    # Three right out of three is common, and "at least" would claim too much of it.
    ability, se, _ = weighted_likelihood(answers)
    measures = list(map(Measure, to_units(ability).tolist(), span_to_units(se).tolist()))
    sides = np.where(clear & (spread > 0), np.sign(gradient), 0)
    return _rows(arrays.topics, answers, measures, sides.tolist())


def _answers_of(analysis: ClassAnalysis, index: int) -> AnswerColumns:
    every = analysis.results.answers
    own = slice(*np.searchsorted(every.sitting, [index, index + 1]))
    recorded = Coded(every.recorded.values, every.recorded.codes[own])
    return replace(every, sitting=every.sitting[own], order=every.order[own], recorded=recorded)


def _rows(
    topics: tuple[str, ...], answers: Patterns, measures: list[Measure], sides: list[float]
) -> list[TopicRow]:
    """A row for each topic that has answers."""
    counts = answers.total(None)
    scores, top_scores = answers.total(answers.scores), answers.total(answers.items.top)
    return [
        TopicRow(
            topic=topic,
            answers=int(counts[index]),
            score=int(scores[index]),
            top_score=int(top_scores[index]),
            measure=measures[index],
            side=int(sides[index]),
        )
        for index, topic in enumerate(topics)
        if counts[index]
    ]


def stages(analysis: ClassAnalysis, measure: Measure, index: int) -> Stages:
    """Sitting `index` has the last word: a question that it got wrong isn't mastered."""
    given = _answers_of(analysis, index)
    scores = dict(zip(given.question.tolist(), given.score.tolist(), strict=True))
    items = analysis.arrays.scored_items.without_guessing()
    share = items.expected(np.array(to_logits(measure.ability))) / items.top
    found = Stages(mastered=[], learning=[], ahead=[])
    for nearest in np.argsort(np.abs(share - 0.5), kind="stable").tolist():
        position = int(analysis.arrays.scored[nearest])
        question = analysis.bank.questions[position]
        right = scores.get(position) == question.top_score
        wrong = position in scores and not right
        if share[nearest] >= MASTERED and not wrong:
            found.mastered.append(question)
        elif share[nearest] <= 1 - MASTERED and not right:
            found.ahead.append(question)
        else:
            found.learning.append(question)
    return found
