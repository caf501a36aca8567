"""Everything that the reports show, worked out from a course. Nothing here writes."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from statistics import fmean, median_high

import numpy as np

from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import usual_shortest
from ucat.classroom.course.course import Course
from ucat.classroom.course.rules import Rules
from ucat.classroom.reports import along
from ucat.classroom.reports.analysis import Analysis, is_analysed
from ucat.classroom.reports.groups import Comparison, compare, read_groups
from ucat.classroom.reports.questions import QuestionRow, question_rows
from ucat.classroom.reports.students import SittingRow, sitting_rows
from ucat.classroom.reports.topics import TopicRow, class_topics
from ucat.classroom.results.load import score_history
from ucat.classroom.results.rescoring import rescore
from ucat.classroom.sitting.messages import title_of
from ucat.classroom.sitting.unfinished import damaged_journals, unfinished
from ucat.errors import UcatError
from ucat.progress import Progress, part, silent
from ucat.records import Bank
from ucat.text import name_key, shorten


@dataclass(eq=False)
class Report:
    title: str
    design: Design
    rules: Rules
    analysis: Analysis
    sittings: list[SittingRow]  # in the history's order, then those still in journals
    questions: list[QuestionRow]  # in the bank's order
    topics: list[TopicRow]
    notes: list[str]
    damage: list[str]
    comparison: Comparison | None = None

    @property
    def bank(self) -> Bank:
        return self.analysis.bank

    @cached_property
    def measured(self) -> list[SittingRow]:
        """The sittings that analyses use, and that have a measure."""
        return [row for row in self.sittings if row.measure and is_analysed(row.sitting)]

    @cached_property
    def abilities(self) -> list[float]:
        return [row.measure.ability for row in self.measured if row.measure]

    @cached_property
    def can_recalibrate(self) -> bool:
        return all(r.question.is_rasch for r in self.questions if r.asked or not r.question.retired)

    @cached_property
    def precision(self) -> along.Precision | None:
        pool, lengths = self.analysis.pool, [row.length for row in self.measured]
        length = median_high(lengths) if lengths else usual_shortest(self.design, pool)
        return along.precision(pool, self.abilities, max(length, 1))

    def sittings_of(self, name: str) -> list[SittingRow]:
        wanted = name_key(name)
        return [row for row in self.sittings if name_key(row.sitting.name) == wanted]

    def require_student(self, name: str) -> list[SittingRow]:
        if rows := self.sittings_of(name):
            return rows
        names = {name_key(row.sitting.name): row.sitting.name for row in self.sittings}
        near = get_close_matches(name_key(name), names, 1)
        advice = f"Did you mean {names[near[0]]}?" if near else "The class report lists the names."
        raise UcatError(f"Nobody named {shorten(name)} has sat this test. {advice}")

    def compare_groups(self, path: Path) -> None:
        sittings = [row.sitting for row in self.sittings]
        groups = read_groups(path, {sitting.name for sitting in sittings})
        for row in self.questions:
            row.flags.pop("dif", None)
        self.comparison = compare(self.analysis, sittings, self.questions, groups)


def make_report(course: Course, progress: Progress = silent) -> Report:
    """Raises UcatError for a faulty history, or another bank's."""
    bank, settings = course.bank, course.settings()
    waiting = {sitting.id: sitting for sitting in unfinished(course)}
    history = course.read_history(part(progress, 0, 0.5))
    for sitting in history.sittings:
        waiting.pop(sitting.id, None)
    scored = score_history(bank, [*history.sittings, *waiting.values()])
    rescored = rescore(course, bank, scored, part(progress, 0.52, 0.55))
    sittings = [rescored.get(index, sitting) for index, sitting in enumerate(scored.sittings)]
    analysis = Analysis(bank, scored, sittings, part(progress, 0.55, 0.68))
    questions, displacement = question_rows(analysis, part(progress, 0.68, 0.83))
    doubted = np.array([bool(row.suggested_key) for row in questions], dtype=bool)
    rows = sitting_rows(analysis, sittings, doubted, part(progress, 0.83, 1))
    for row in rows[len(history.sittings) :]:
        row.in_journal = True
    for index, sitting in rescored.items():
        rows[index].rescored = sitting.answers != scored.sittings[index].answers
    title = shorten(title_of(bank.title, course.name), 60)
    notes = history.notes + damaged_journals(course)
    report = Report(
        title, settings.design, settings.rules, analysis, rows, questions, [], notes, history.damage
    )
    if report.abilities:
        report.topics = class_topics(analysis, displacement, fmean(report.abilities))
    return report
