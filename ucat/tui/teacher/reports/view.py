"""What the report's screen shows, made ready in the worker so that the screen never stalls."""

from functools import cached_property

from ucat.classroom.display.blocks import Block, Column, Finding, filled
from ucat.classroom.display.figures import UNITS
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.students import SittingRow
from ucat.classroom.reports.views import overview, tables
from ucat.classroom.reports.views.class_table import class_columns, class_statistics
from ucat.classroom.reports.views.first_questions import first_questions
from ucat.classroom.reports.views.sites import odd_questions, sites_part

_MOST_NOTES = 20


class View:
    def __init__(self, report: Report) -> None:
        self.report = report
        damage, notes = report.damage[:_MOST_NOTES], report.notes[:_MOST_NOTES]
        faults = list(map(Finding, damage))
        to_look_at = [*odd_questions(report.sites, UNITS), *overview.to_look_at(report)]
        self.summary = [*faults, *first_questions(report), *to_look_at, *notes]
        self.sites = list(sites_part(report.sites, UNITS))
        self.topics = [*overview.topics(report), *overview.missed(report)]
        self.topic_statistics = list(overview.topic_statistics(report, UNITS)) or self.topics
        self.questions = tables.by_urgency(report.questions)
        self.compared = sorted(
            (row for row in report.questions if row.dif), key=lambda row: "dif" not in row.flags
        )
        self.class_columns = filled(class_columns(report, UNITS), report.sittings)
        self.question_columns = filled(tables.question_columns(UNITS), self.questions)
        self.question_statistics = tables.question_statistics(UNITS)
        self._faults, self._notes = faults, notes

    # Few ask for the rest, and it doesn't take long.

    @cached_property
    def summary_statistics(self) -> list[Block]:
        return [*self._faults, *overview.summary(self.report, UNITS), *self._notes]

    @cached_property
    def class_statistics(self) -> list[Column[SittingRow]]:
        return filled(class_statistics(self.report, UNITS), self.report.sittings)

    @cached_property
    def precision(self) -> list[Block]:
        return list(overview.precision(self.report, UNITS))
