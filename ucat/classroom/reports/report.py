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
from ucat.classroom.display.result import name_of
from ucat.classroom.reports import along
from ucat.classroom.reports.analysis import Analysis
from ucat.classroom.reports.groups import Comparison, compare, read_groups
from ucat.classroom.reports.questions import QuestionRow, question_rows
from ucat.classroom.reports.students import SittingRow, sitting_rows
from ucat.classroom.reports.topics import TopicRow, class_topics
from ucat.classroom.reports.words import listed
from ucat.classroom.results.load import Results, is_analysed, load_results
from ucat.classroom.results.rescoring import rescore
from ucat.errors import UcatError
from ucat.progress import Progress, part, silent
from ucat.records import Bank
from ucat.text import count, name_key, shorten


@dataclass(eq=False, kw_only=True)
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
    def results(self) -> Results:
        return self.analysis.results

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
        arrays, lengths = self.analysis.arrays, [row.length for row in self.measured]
        length = median_high(lengths) if lengths else usual_shortest(self.design, arrays)
        return along.precision(arrays, self.abilities, max(length, 1))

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
    settings = course.settings()
    results = load_results(course, part(progress, 0, 0.5))
    rescored = rescore(course, results, part(progress, 0.52, 0.55))
    standing = [rescored.get(index, sitting) for index, sitting in enumerate(results.sittings)]
    analysis = Analysis(results, standing, part(progress, 0.55, 0.68))
    questions, displacement = question_rows(analysis, part(progress, 0.68, 0.83))
    doubted = np.array([bool(row.suggested_key) for row in questions], dtype=bool)
    report = Report(
        title=shorten(course.title, 60),
        design=settings.design,
        rules=settings.rules,
        analysis=analysis,
        sittings=sitting_rows(analysis, standing, doubted, part(progress, 0.83, 1)),
        questions=questions,
        topics=[],
        notes=[*results.notes, *_design_notes(results)],
        damage=list(results.damage),
    )
    if report.abilities:
        report.topics = class_topics(analysis, displacement, fmean(report.abilities))
    return report


def _design_notes(results: Results) -> list[str]:
    names = [name_of(sitting) for sitting in results.with_unreadable_design()]
    if not names:
        return []
    return [
        f"The design of {count(len(names), 'sitting')} can't be read, so the measures and results "
        f"stay as recorded, whatever changes in the bank: {listed(names)}."
    ]


def advice_after_mending(report: Report, row: QuestionRow) -> str:
    """Whether this question's new key calls for a recalibration."""
    if not report.can_recalibrate:
        return ""
    if row.calibrated:
        return "Recalibrate now: this question's difficulty was estimated with the old key."
    if row.displaced:
        return "Recalibration is worth doing: with this key, the question's rating is well off."
    return "There is no need to recalibrate because of this."
