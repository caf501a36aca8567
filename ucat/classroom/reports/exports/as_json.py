"""A report as JSON."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from ucat.classroom.course.same_question import still_matches
from ucat.classroom.display.figures import Difference, Notation
from ucat.classroom.display.result import band_of, own_score_of
from ucat.classroom.reports.promotion import promotable
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.along import item_map
from ucat.classroom.reports.statistics.questions import QuestionRow
from ucat.classroom.reports.statistics.reteach import most_missed
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.statistics.topics import TopicRow, stages, student_topics
from ucat.classroom.reports.views import quality
from ucat.classroom.reports.views.sites import sites_json
from ucat.records import Answer, Interruption, Measure, Sitting

Json = dict[str, Any]
_MAP_ROWS = 20
_BATCH = 2000  # sittings
_text = json.JSONEncoder(allow_nan=False).encode


def as_json(report: Report, notation: Notation, student: str = "") -> Iterator[str]:
    """The text of one object, in pieces: that of a long history would fill the memory.

    With `student`, only that student's sittings, each with its topics and stages too.
    """
    rows: Sequence[SittingRow] = report.require_student(student) if student else report.sittings
    rest = _text(_the_rest(report, notation))
    given = report.sittings.columns.tuples("answers")

    @cache  # many students gave the same
    def answer(code: int) -> str:
        return _text(_answer(report, given.entries.values[code]))

    yield f'{{"scale": {_text(notation.name)}, "sittings": ['
    for first in range(0, len(rows), _BATCH):
        batch = rows[first : first + _BATCH]
        sittings = report.sittings.columns.take(np.array([row.index for row in batch]))
        texts = []
        for row, sitting in zip(batch, sittings, strict=True):
            known = _sitting(report, row, sitting, notation)
            if student:
                known |= _strengths(report, row, notation)
            codes = given.entries.codes[given.edges[row.index] : given.edges[row.index + 1]]
            answers = ", ".join(map(answer, codes.tolist()))
            texts.append(f'{_text(known).removesuffix("}")}, "answers": [{answers}]}}')
        yield (", " if first else "") + ", ".join(texts)
    yield f"], {rest.removeprefix('{')}"


def _the_rest(report: Report, notation: Notation) -> Json:
    ready, matching = set(promotable(report)), report.results.matching
    percents = {each.topic: each.percent for each in report.topic_percents}
    return {
        "questions": [_question(row, notation, row in ready) for row in report.questions],
        "absent": [{"id": student.id, "name": student.name} for student in report.absent],
        "topics": [
            _topic(row, notation) | {"percent": percents.get(row.topic)} for row in report.topics
        ],
        "most_missed": [each.question.id for each in most_missed(report.questions)],
        **_quality(report),
        "groups": report.comparison and report.comparison.sizes,
        **sites_json(report.sites, notation),
        **_along(report, notation),
        "answers_left_out": matching.reworded.total() + matching.removed.total(),
        "notes": report.notes,
        "damage": report.damage,
    }


def _quality(report: Report) -> Json:
    found, contrast = quality.reliability_of(report), quality.contrast_of(report)
    return {
        "reliability": found and found.value,
        "separation": found and found.separation,
        "fit_for": found and quality.fit_for(found),
        "dimensions": contrast
        and {
            "one_thing": contrast.is_one_thing,
            "first_contrast": contrast.eigenvalue,
            "by_chance": contrast.by_chance,
            "poles": quality.poles_of(report, contrast),
        },
    }


def _measure(measure: Measure | None, notation: Notation) -> Json:
    return {
        "ability": measure and notation.place(measure.ability),
        "se": measure and notation.span(measure.se),
        "bound": measure and (measure.bound or None),
    }


def _gap(gap: Difference | None, notation: Notation) -> Json | None:
    return {"size": notation.span(gap.size), "se": notation.span(gap.se)} if gap else None


def _sitting(report: Report, row: SittingRow, sitting: Sitting, notation: Notation) -> Json:
    measure, flags = sitting.latest, row.flags
    return {
        "id": sitting.id,
        "name": sitting.name,
        "student": sitting.student_id or None,
        "class": sitting.class_name or None,
        "test": sitting.test or None,
        **({"site": sitting.site} if sitting.site else {}),
        "date": sitting.date and sitting.date.isoformat(),
        **_measure(measure, notation),
        "percent": sitting.latest_percent,
        "own_score": _own_score(sitting, notation),
        "incomplete": sitting.incomplete,
        "first_ability": sitting.measure and notation.place(sitting.measure.ability),
        "ended": sitting.ended,
        "length": row.length,
        "seconds": row.seconds,
        "decision": sitting.decision or None,
        "forced": sitting.forced if sitting.decision else None,
        "interruptions": list(map(_interruption, sitting.interruptions)),
        "band": measure and (band_of(measure, report.rules.bands) or None),
        "growth": _gap(row.growth, notation),
        "infit": row.infit,
        "outfit": row.outfit,
        "cusum": row.cusum,
        "flags": list(flags),
        "findings": list(flags.values()),
        "rescored": row.rescored,
        "left_out": sitting.left_out,
        "practice": row.practice,
    }


def _own_score(sitting: Sitting, notation: Notation) -> Json | None:
    if not (own := own_score_of(sitting)):
        return None
    return {
        "name": own.name,
        "value": notation.place(own.value) if own.is_difficulty else own.value,
    }


def _interruption(each: Interruption) -> Json:
    return {
        "when": each.when.isoformat(),
        "question": each.question_number,
        "seconds": each.seconds,
        "kind": each.kind,
    }


def _answer(report: Report, answer: Answer) -> Json:
    return {
        "id": answer.id,
        "choice": answer.choice,
        "typed": answer.typed or None,
        "right": answer.right,
        "score": answer.score,
        "first_choice": answer.first_choice,
        "first_typed": answer.first_typed or None,
        "role": answer.role,
        "matches": still_matches(answer, report.bank),
    }


def _strengths(report: Report, row: SittingRow, notation: Notation) -> Json:
    found = stages(report.analysis, row.measure, row.index)._asdict() if row.measure else {}
    return {
        "topics": [_topic(each, notation) for each in student_topics(report.analysis, row.index)],
        "stages": {stage: [q.id for q in questions] for stage, questions in found.items()} or None,
    }


def _topic(row: TopicRow, notation: Notation) -> Json:
    measure = _measure(row.measure, notation)
    return {"topic": row.topic, "answers": row.answers, **measure, "stands_out": row.side}


def _question(row: QuestionRow, notation: Notation, ready: bool) -> Json:
    question, trial = row.question, row.trial
    pretest = {
        "difficulty": trial and notation.place(trial.ability),
        "se": trial and notation.span(trial.se),
        "ready": ready,
    }
    return {
        "id": question.id,
        "asked": row.asked,
        "right": row.right,
        "key": question.key or None,
        "difficulty": notation.place(question.difficulty),
        "infit": row.infit,
        "outfit": row.outfit,
        "discrimination": row.discrimination,
        "displacement": _gap(row.displacement, notation),
        "displaced": row.displaced,
        "drift": _gap(row.drift, notation),
        "dif": {label: _gap(gap, notation) for label, gap in row.dif.items()} or None,
        "options": [
            {"chosen": chosen, "ability": None if ability is None else notation.place(ability)}
            for chosen, ability in row.options
        ],
        "typed": [
            {
                "text": group.text,
                "times": group.times,
                "right": group.right,
                "ability": notation.place(group.ability),
                "likely": group.likely,
            }
            for group in row.typed
        ],
        "flags": list(row.flags),
        "findings": list(row.flags.values()),
        "suggested_key": row.suggested_key,
        "wrong_key_chance": row.key_doubt,
        "pretest": pretest if row.on_trial else None,
    }


def _along(report: Report, notation: Notation) -> Json:
    found = report.precision
    points = zip(found.levels, found.best, found.whole_bank, strict=True) if found else ()
    return {
        "map": [
            level._asdict()
            | {"low": notation.place(level.low), "width": notation.span(level.width)}
            for level in item_map(report.analysis.arrays, report.abilities, _MAP_ROWS)
        ],
        "precision": [
            {
                "ability": notation.place(level),
                "se": notation.span(best),
                "bank_se": notation.span(whole),
            }
            for level, best, whole in points
        ],
    }
