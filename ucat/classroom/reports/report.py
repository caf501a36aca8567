"""Everything that the reports show, worked out from a course. Nothing here writes."""

from collections import defaultdict
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from statistics import fmean, median_high

import numpy as np

from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import usual_shortest
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.display.result import name_of
from ucat.classroom.reports import along
from ucat.classroom.reports.analysis import ClassAnalysis
from ucat.classroom.reports.groups import GroupComparison, compare, read_groups
from ucat.classroom.reports.growth import Careers, careers_of, has_mark, is_complete, is_practice
from ucat.classroom.reports.questions import QuestionRow, add_statistics, question_rows
from ucat.classroom.reports.reteach import TopicPercent, topic_percents
from ucat.classroom.reports.scope import Scope, StudentKey, key_of_student
from ucat.classroom.reports.site_figures import Sites, compare_sites
from ucat.classroom.reports.students import SittingRow, sitting_rows
from ucat.classroom.reports.topics import TopicRow, class_topics
from ucat.classroom.reports.words import listed
from ucat.classroom.results.load import Results, load_results
from ucat.classroom.results.names import name_and_site
from ucat.classroom.results.old_marks import with_percents
from ucat.classroom.results.rescoring import rescore
from ucat.errors import UcatError
from ucat.files.history.labels import SittingLabel
from ucat.progress import Progress, part, silent
from ucat.records import Bank, Sitting
from ucat.text import count, name_key, shorten
from ucat.units import to_logits


@dataclass(eq=False, kw_only=True)
class Report:
    bank_title: str
    scope: Scope
    careers: Careers  # of the students here, with their other tests too
    design: Design
    rules: Rules
    analysis: ClassAnalysis
    sittings: list[SittingRow]  # in the history's order, then those still in journals
    questions: list[QuestionRow]  # in the bank's order
    topics: list[TopicRow]
    notes: list[str]
    damage: list[str]
    comparison: GroupComparison | None = None
    sites: Sites | None = None

    @property
    def title(self) -> str:
        return ": ".join(filter(None, [self.bank_title, self.scope.title]))

    @property
    def results(self) -> Results:
        return self.analysis.results

    @property
    def bank(self) -> Bank:
        return self.analysis.bank

    @cached_property
    def measured(self) -> list[SittingRow]:
        """The sittings that analyses use, and that have a measure with enough behind it."""
        return [row for row in self.sittings if is_complete(row.sitting)]

    @cached_property
    def abilities(self) -> list[float]:
        return [row.measure.ability for row in self.measured if row.measure]

    @cached_property
    def precision(self) -> along.Precision | None:
        arrays, lengths = self.analysis.arrays, [row.length for row in self.measured]
        length = median_high(lengths) if lengths else usual_shortest(self.design, arrays)
        return along.precision(arrays, self.abilities, max(length, 1))

    @cached_property
    def absent(self) -> list[Student]:
        present = {row.student for row in self.sittings}
        return [each for each in self.scope.expected if key_of_student(each) not in present]

    @cached_property
    def by_student(self) -> dict[StudentKey, list[SittingRow]]:
        """Oldest first."""
        found = defaultdict(list)
        for index in np.argsort(self.analysis.time_rank, kind="stable").tolist():
            found[self.sittings[index].student].append(self.sittings[index])
        return dict(found)

    @cached_property
    def latest(self) -> list[SittingRow]:
        """Each student's last complete sitting. Practice counts only if all was practice."""
        counts = is_complete if all(row.practice for row in self.sittings) else has_mark
        last = (
            next((row for row in reversed(rows) if counts(row.sitting)), None)
            for rows in self.by_student.values()
        )
        return [row for row in last if row]

    @cached_property
    def topic_percents(self) -> list[TopicPercent]:
        abilities = np.full(len(self.sittings), np.nan)
        abilities[[row.index for row in self.measured]] = to_logits(np.array(self.abilities))
        return topic_percents(self.analysis, abilities)

    def require_student(self, name: str) -> list[SittingRow]:
        """One student's sittings, by their ID or their name."""
        student, wanted = self.scope.plan.roster.by_id(name), name_key(name)
        if rows := self.by_student.get(key_of_student(student) if student else (name, "")):
            return rows
        if (rows := self.by_student.get(("", wanted))) and rows[-1].sitting.site:
            return rows  # the name came with its site
        named = [rs for rs in self.by_student.values() if name_key(rs[-1].sitting.name) == wanted]
        if len(named) == 1:
            return named[0]
        if named:
            firsts = [rows[0].sitting for rows in named]
            ids = ", ".join(filter(None, (each.student_id for each in firsts)))
            if not ids and (at_no_site := self.by_student.get(("", wanted))):
                return at_no_site
            if not ids:
                ways = " or ".join(f'"{name_and_site(each)}"' for each in firsts)
                raise UcatError(f"Students at several sites have that name. Give {ways}.")
            raise UcatError(f"Several students are named {shorten(name)}. Give an ID: {ids}.")
        names = {name_key(row.sitting.name): row.sitting.name for row in self.sittings}
        near = get_close_matches(name_key(name), names, 1)
        advice = f"Did you mean {names[near[0]]}?" if near else "The class report lists the names."
        raise UcatError(f"Nobody named {shorten(name)} has sat this test. {advice}")

    def compare_groups(self, path: Path) -> None:
        sittings = [row.sitting for row in self.sittings]
        groups = read_groups(path, sittings)
        for row in self.questions:
            row.flags.pop("dif", None)
        self.comparison = compare(self.analysis, sittings, self.questions, groups)


def make_report(
    course: Course,
    progress: Progress = silent,
    scope: Scope | None = None,
    *,
    statistics: bool = True,
) -> Report:
    """Raises UcatError for a faulty history, or another bank's.

    No export shows the `statistics` of questions, topics or sites, which take a while.
    """
    scope = scope or Scope(course.plan())
    settings = (scope.named_test or scope.plan).settings
    results = _load(course, scope, part(progress, 0, 0.5))
    rescored = rescore(course, results, part(progress, 0.52, 0.55))
    standing = [rescored.get(index, sitting) for index, sitting in enumerate(results.sittings)]
    standing = [_as_shown(scope, sitting) for sitting in with_percents(results.bank, standing)]
    careers = careers_of(scope, standing)
    if not scope.is_everything:
        results, standing = results.only(scope.holds), list(filter(scope.holds, standing))
    analysis = ClassAnalysis(results, standing, part(progress, 0.55, 0.68))
    questions = question_rows(analysis)
    displacement = None
    if statistics:  # before the sittings' rows are made, so that the peak of memory is lower
        displacement = add_statistics(analysis, questions, part(progress, 0.7, 0.85))
    doubted = np.array([bool(row.doubt) for row in questions], dtype=bool)
    report = Report(
        bank_title=shorten(course.title, 60),
        scope=scope,
        careers=careers,
        design=settings.design,
        rules=settings.rules,
        analysis=analysis,
        sittings=sitting_rows(
            analysis,
            standing,
            scope=scope,
            careers=careers,
            doubted=doubted,
            progress=part(progress, 0.85, 1),
        ),
        questions=questions,
        topics=[],
        notes=[*results.notes, *_design_notes(results)],
        damage=list(results.damage),
        sites=compare_sites(analysis) if statistics else None,
    )
    if displacement and report.abilities:
        report.topics = class_topics(analysis, displacement, fmean(report.abilities))
    return report


def _load(course: Course, scope: Scope, progress: Progress) -> Results:
    """The scope's sittings, and for growth the other sittings of the same students."""
    if scope.is_everything:
        return load_results(course, progress)
    students = set(map(key_of_student, scope.expected))

    def wanted(label: SittingLabel) -> bool:
        return scope.key_of(label) in students or scope.holds(label)

    results = load_results(course, progress, wanted)
    unexpected = set(map(scope.key_of, filter(scope.holds, results.sittings))) - students
    if unexpected:
        students |= unexpected
        results = load_results(course, progress, wanted)
    return results


def _as_shown(scope: Scope, sitting: Sitting) -> Sitting:
    if sitting.decision and is_practice(sitting):
        sitting = replace(sitting, decision="", forced=False)
    return scope.as_known_now(sitting)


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
    if row.calibrated:
        return "Recalibrate now: this question's difficulty was estimated with the old key."
    if row.displaced:
        return "Recalibration is worth doing: with this key, the question's rating is well off."
    return "There is no need to recalibrate because of this."
