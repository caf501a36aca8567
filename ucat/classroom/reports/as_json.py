"""A report in JSON's types."""

from typing import Any

from ucat.classroom.course.same_question import still_matches
from ucat.classroom.display.figures import Difference, Notation
from ucat.classroom.display.result import band_of
from ucat.classroom.reports.along import item_map
from ucat.classroom.reports.questions import QuestionRow
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.students import SittingRow
from ucat.classroom.reports.topics import TopicRow, stages, student_topics
from ucat.classroom.results.corrections import promotable
from ucat.records import Answer, Measure

Json = dict[str, Any]
_MAP_ROWS = 20


def as_json(report: Report, scale: Notation, student: str = "") -> Json:
    """With `student`, only that student's sittings, each with its topics and stages too."""
    rows = report.require_student(student) if student else report.sittings
    # A history shares its equal answers, and so do these.
    distinct = {id(answer): answer for row in rows for answer in row.sitting.answers}
    answers = {key: _answer(report, answer) for key, answer in distinct.items()}
    ready, scored = set(promotable(report)), report.analysis.scored
    return {
        "scale": scale.name,
        "sittings": [
            _sitting(report, row, scale)
            | {"answers": [answers[id(answer)] for answer in row.sitting.answers]}
            | (_strengths(report, row, scale) if student else {})
            for row in rows
        ],
        "questions": [_question(row, scale, row in ready) for row in report.questions],
        "topics": [_topic(row, scale) for row in report.topics],
        "groups": report.comparison and report.comparison.sizes,
        **_along(report, scale),
        "answers_left_out": scored.changed.total() + scored.removed.total(),
        "notes": report.notes,
        "damage": report.damage,
    }


def _measure(measure: Measure | None, scale: Notation) -> Json:
    return {
        "ability": measure and scale.place(measure.ability),
        "se": measure and scale.span(measure.se),
        "bound": measure and (measure.bound or None),
    }


def _gap(gap: Difference | None, scale: Notation) -> Json | None:
    return {"size": scale.span(gap.size), "se": scale.span(gap.se)} if gap else None


def _sitting(report: Report, row: SittingRow, scale: Notation) -> Json:
    sitting = row.sitting
    return {
        "id": sitting.id,
        "name": sitting.name,
        "date": sitting.date and sitting.date.isoformat(),
        **_measure(row.measure, scale),
        "first_ability": sitting.measure and scale.place(sitting.measure.ability),
        "ended": sitting.ended,
        "length": row.length,
        "seconds": row.seconds,
        "decision": sitting.decision or None,
        "forced": sitting.forced if sitting.decision else None,
        "band": row.measure and (band_of(row.measure, report.rules.bands) or None),
        "growth": _gap(row.growth, scale),
        "infit": row.infit,
        "outfit": row.outfit,
        "cusum": row.cusum,
        "flags": list(row.flags),
        "findings": list(row.flags.values()),
        "rescored": row.rescored,
        "left_out": sitting.left_out,
        "practice": row.practice,
    }


def _answer(report: Report, answer: Answer) -> Json:
    return {
        "id": answer.id,
        "choice": answer.choice,
        "right": answer.right,
        "score": answer.score,
        "first_choice": answer.first_choice,
        "role": answer.role,
        "matches": still_matches(answer, report.bank),
    }


def _strengths(report: Report, row: SittingRow, scale: Notation) -> Json:
    found = stages(report.analysis, row.measure, row.index)._asdict() if row.measure else {}
    return {
        "topics": [_topic(each, scale) for each in student_topics(report.analysis, row.index)],
        "stages": {stage: [q.id for q in questions] for stage, questions in found.items()} or None,
    }


def _topic(row: TopicRow, scale: Notation) -> Json:
    measure = _measure(row.measure, scale)
    return {"topic": row.topic, "answers": row.answers, **measure, "stands_out": row.side}


def _question(row: QuestionRow, scale: Notation, ready: bool) -> Json:
    question, trial = row.question, row.trial
    pretest = {
        "difficulty": trial and scale.place(trial.ability),
        "se": trial and scale.span(trial.se),
        "ready": ready,
    }
    return {
        "id": question.id,
        "asked": row.asked,
        "right": row.right,
        "key": question.key,
        "difficulty": scale.place(question.difficulty),
        "infit": row.infit,
        "outfit": row.outfit,
        "displacement": _gap(row.displacement, scale),
        "displaced": row.displaced,
        "drift": _gap(row.drift, scale),
        "dif": {label: _gap(gap, scale) for label, gap in row.dif.items()} or None,
        "options": [
            {"chosen": chosen, "ability": None if ability is None else scale.place(ability)}
            for chosen, ability in row.options
        ],
        "flags": list(row.flags),
        "findings": list(row.flags.values()),
        "suggested_key": row.suggested_key,
        "wrong_key_chance": row.key_doubt,
        "pretest": pretest if row.on_trial else None,
    }


def _along(report: Report, scale: Notation) -> Json:
    found = report.precision
    points = zip(found.levels, found.best, found.whole_bank, strict=True) if found else ()
    return {
        "map": [
            level._asdict() | {"low": scale.place(level.low), "width": scale.span(level.width)}
            for level in item_map(report.analysis.pool, report.abilities, _MAP_ROWS)
        ],
        "precision": [
            {"ability": scale.place(level), "se": scale.span(best), "bank_se": scale.span(whole)}
            for level, best, whole in points
        ],
    }
