"""Strengths by topic, for the class and for one student, and what a student has mastered."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ucat.adaptive.answer_log import SCORED
from ucat.classroom.reports.analysis import Analysis
from ucat.measurement.ability import Patterns, maximum_likelihood, weighted_likelihood
from ucat.measurement.displacement import Displacement, pooled_by_topic
from ucat.measurement.fit import critical_z
from ucat.records import Measure, Question
from ucat.units import span_to_units, to_logits, to_units

MASTERED = 0.75  # of the marks, guessing aside; and 1 − this or less is still ahead


@dataclass(frozen=True)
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


def class_topics(analysis: Analysis, displacement: Displacement, mean: float) -> list[TopicRow]:
    """A class is strong where the questions prove easier than their ratings."""
    pool = analysis.pool
    topic = np.where([q.pretest for q in analysis.bank.questions], -1, pool.topic)
    shift = pooled_by_topic(displacement, topic, len(pool.topics))
    rows = analysis.counts & (topic[analysis.question] >= 0)
    question = analysis.question[rows]
    answers = Patterns.of(
        pool.items, topic[question], question, analysis.score[rows], len(shift.se)
    )
    measures = [
        Measure(mean - span_to_units(size), span_to_units(se))
        for size, se in zip(shift.size.tolist(), shift.se.tolist(), strict=True)
    ]
    return _rows(pool.topics, answers, measures, (-np.sign(shift.size) * shift.flagged()).tolist())


def student_topics(analysis: Analysis, index: int) -> list[TopicRow]:
    """A topic stands out if its score is beyond chance for the student's overall ability."""
    pool, scored = analysis.pool, analysis.scored
    rows = np.flatnonzero((scored.sitting == index) & (scored.role == SCORED))
    question, score = scored.question[rows].astype(np.intp), scored.score[rows].astype(np.intp)
    if not (pool.topic[question] >= 0).any():
        return []
    overall = maximum_likelihood(Patterns.of(pool.items, 0 * question, question, score, 1)).ability
    topics = len(pool.topics) + 1  # the last is for questions with none
    answers = Patterns.of(pool.items, pool.topic[question] % topics, question, score, topics)
    slope, information = answers.gradient(np.repeat(overall, topics))
    spread = np.sqrt(np.maximum(information * (1 - information / information.sum()), 0))
    # Half a point is the continuity correction, which matters with so few answers.
    clear = np.abs(slope) - 0.5 > critical_z(int(np.count_nonzero(information))) * spread
    # Three right out of three is common, and "at least" would claim too much of it.
    ability, se, _ = weighted_likelihood(answers)
    measures = list(map(Measure, to_units(ability).tolist(), span_to_units(se).tolist()))
    return _rows(pool.topics, answers, measures, (np.sign(slope) * clear * (spread > 0)).tolist())


def _rows(
    topics: tuple[str, ...], answers: Patterns, measures: list[Measure], sides: list[float]
) -> list[TopicRow]:
    totals = (answers.total(each).tolist() for each in (None, answers.scores, answers.items.top))
    return [
        TopicRow(topic, int(count), int(score), int(top), measure, int(side))
        for topic, measure, side, count, score, top in zip(
            topics, measures, sides, *totals, strict=False
        )
        if count
    ]


def stages(analysis: Analysis, measure: Measure, index: int) -> Stages:
    """Sitting `index` has the last word: a question that it got wrong isn't mastered."""
    rows = analysis.scored.sitting == index
    given = analysis.scored.question[rows].tolist(), analysis.scored.score[rows].tolist()
    scores = dict(zip(*given, strict=True))
    items = analysis.pool.scored_items.without_guessing()
    share = items.expected(np.array(to_logits(measure.ability))) / items.top
    found = Stages([], [], [])
    for place in np.argsort(np.abs(share - 0.5), kind="stable").tolist():
        stage = 0 if share[place] >= MASTERED else 2 if share[place] <= 1 - MASTERED else 1
        position = int(analysis.pool.scored[place])
        question = analysis.bank.questions[position]
        if position in scores and (scores[position] == question.top_score) != (stage == 0):
            stage = 1
        found[stage].append(question)
    return found
