"""Pretest questions that have had enough answers to count from now on."""

from collections.abc import Sequence
from dataclasses import replace

from ucat.classroom.course.course import Course
from ucat.classroom.course.difficulty_line import with_estimate
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.questions import QuestionRow, is_narrow
from ucat.measurement.calibration.banks import own_model
from ucat.records import Question


def promotable(report: Report) -> list[QuestionRow]:
    """Recalibration must come first, or these answers would count twice.

    A bank of slopes or floors is spared that: they may be published ones, which it would change.
    """
    settled = (row for row in report.questions if row.settled)
    is_spared = own_model(report.bank).is_rich
    return [row for row in settled if is_narrow(row.calibrated) or is_spared]


def promote(course: Course, rows: Sequence[QuestionRow]) -> None:
    """Past measures stay as they are."""
    course.save(course.bank.with_questions(map(_promoted, rows)))


def _promoted(row: QuestionRow) -> Question:
    question, difficulty = replace(row.question, pretest=False), row.trial
    if difficulty is None or difficulty == row.calibrated:
        return question
    return with_estimate(question, difficulty.ability, difficulty.se)
