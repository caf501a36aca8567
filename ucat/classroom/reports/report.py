"""Everything that the reports show, worked out from a course. Nothing here writes."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from statistics import fmean, median_high

import numpy as np

from ucat.adaptive.design.design import Design
from ucat.adaptive.lengths import usual_shortest
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Student
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.display.result import name_of
from ucat.classroom.reports.scope import Scope, StudentKey, key_of_student
from ucat.classroom.reports.statistics import along
from ucat.classroom.reports.statistics.analysis import ClassAnalysis, rank_in_time
from ucat.classroom.reports.statistics.groups import GroupComparison, compare, read_groups
from ucat.classroom.reports.statistics.growth import Careers, are_practice
from ucat.classroom.reports.statistics.questions import QuestionRow, add_statistics, question_rows
from ucat.classroom.reports.statistics.reteach import TopicPercent, topic_percents
from ucat.classroom.reports.statistics.sites import Sites, compare_sites
from ucat.classroom.reports.statistics.students import SittingRow, SittingRows
from ucat.classroom.reports.statistics.topics import TopicRow, class_topics
from ucat.classroom.results.load import Results, load_results
from ucat.classroom.results.names import name_and_site, who_sat
from ucat.classroom.results.old_marks import with_percents
from ucat.classroom.results.rescoring import rescore
from ucat.errors import FaultyFile, UcatError
from ucat.files.history.columns import SittingColumns
from ucat.files.history.combining import replaced
from ucat.measurement.displacement import Displacement
from ucat.measurement.models import Ints
from ucat.progress import Progress, part, silent
from ucat.records import Bank
from ucat.text import count, name_key, shorten, some_of
from ucat.units import to_logits


@dataclass(eq=False, kw_only=True)
class Report:
    """Each part is worked out when it is first used, so an output pays only for what it shows."""

    bank_title: str
    scope: Scope
    careers: Careers
    in_careers: Ints  # each sitting's index there
    design: Design
    rules: Rules
    analysis: ClassAnalysis
    notes: list[str]
    damage: list[str]
    comparison: GroupComparison | None = None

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
    def sittings(self) -> SittingRows:
        """In the history's order, then those still in journals."""
        return SittingRows(
            self.analysis,
            roster=self.scope.plan.roster,
            careers=self.careers,
            in_careers=self.in_careers,
            doubted=lambda: np.array([bool(row.doubt) for row in self._checked], dtype=bool),
        )

    @property
    def questions(self) -> list[QuestionRow]:
        """In the bank's order."""
        return self._with_statistics[0]

    @cached_property
    def _checked(self) -> list[QuestionRow]:
        """The questions' rows, as far as their counts and any doubt about their keys."""
        return question_rows(self.analysis)

    @cached_property
    def _with_statistics(self) -> tuple[list[QuestionRow], Displacement]:
        return self._checked, add_statistics(self.analysis, self._checked)

    @cached_property
    def topics(self) -> list[TopicRow]:
        if not self.abilities:
            return []
        return class_topics(self.analysis, self._with_statistics[1], fmean(self.abilities))

    @cached_property
    def sites(self) -> Sites | None:
        return compare_sites(self.analysis)

    def work_out(self, progress: Progress) -> None:
        """The slow parts of the whole report, while there is a bar to watch."""
        parts = ("analysis.leave_one_out", "_checked", "questions", "sittings.conduct", "sites")
        for done, name in enumerate(parts):
            progress(done / len(parts))
            attrgetter(name)(self)

    @cached_property
    def abilities(self) -> list[float]:
        """Of the complete sittings."""
        abilities: list[float] = self.sittings.measure.ability[self.sittings.complete].tolist()
        return abilities

    @cached_property
    def usual_length(self) -> int:
        lengths = self.sittings.length[self.sittings.complete].tolist()
        return (
            median_high(lengths) if lengths else usual_shortest(self.design, self.analysis.arrays)
        )

    @cached_property
    def precision(self) -> along.Precision | None:
        return along.precision(self.analysis.arrays, self.abilities, max(self.usual_length, 1))

    @cached_property
    def absent(self) -> list[Student]:
        present = set(self.sittings.student.values) if self.scope.expected else ()
        return [each for each in self.scope.expected if key_of_student(each) not in present]

    @cached_property
    def in_time_order(self) -> Ints:
        return np.argsort(self.analysis.time_rank, kind="stable")

    @cached_property
    def by_student(self) -> dict[StudentKey, list[SittingRow]]:
        """Oldest first."""
        found = defaultdict(list)
        students = self.sittings.student.tolist()
        for row in self.sittings.at(self.in_time_order):
            found[students[row.index]].append(row)
        return dict(found)

    @cached_property
    def latest(self) -> Ints:
        """Each student's last complete sitting. Practice counts only if all was practice.

        The students are in the order in which they first sat.
        """
        rows, order = self.sittings, self.in_time_order
        counts = rows.complete if rows.practice.all() else rows.has_mark
        student = rows.student.codes[order]
        last = np.full(len(rows.student.values), -1)
        np.maximum.at(last, student[counts[order]], np.flatnonzero(counts[order]))
        _, first = np.unique(student, return_index=True)
        last = last[np.argsort(first)]
        return order.take(last[last >= 0])

    @cached_property
    def topic_percents(self) -> list[TopicPercent]:
        abilities = np.where(self.sittings.complete, self.sittings.measure.ability, np.nan)
        return topic_percents(self.analysis, to_logits(abilities))

    def require_student(self, name: str) -> list[SittingRow]:
        """One student's sittings, by their ID or their name."""
        student, wanted = self.scope.plan.roster.by_id(name), name_key(name)
        if rows := self.by_student.get(key_of_student(student) if student else (name, "")):
            return rows
        if (rows := self.by_student.get(("", wanted))) and rows[-1].sitting.site:
            return rows  # the name came with its site
        names = self.sittings.columns.column("name")
        has_name = names.where(lambda each: name_key(each) == wanted)
        named = [rows for rows in self.by_student.values() if has_name[rows[-1].index]]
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
        known = {name_key(each): each for each in names.values}
        near = get_close_matches(wanted, known, 1)
        advice = f"Did you mean {known[near[0]]}?" if near else "The class report lists the names."
        raise UcatError(f"Nobody named {shorten(name)} has sat this test. {advice}")

    def compare_groups(self, path: Path) -> None:
        groups = read_groups(path, self.sittings.columns)
        for row in self.questions:
            row.flags.pop("dif", None)
        self.comparison = compare(self.analysis, self.questions, groups)


def make_report(course: Course, progress: Progress = silent, scope: Scope | None = None) -> Report:
    """Raises UcatError for a faulty history, or another bank's."""
    scope = scope or Scope(course.plan())
    settings = (scope.named_test or scope.plan).settings
    results = _load(course, scope, part(progress, 0, 0.9))
    standing = results.columns.with_sittings(rescore(course, results, part(progress, 0.9, 1)))
    standing = _as_shown(scope, with_percents(results.bank, standing))
    careers = Careers(standing, who_sat(standing).map(scope.key_of))
    held = scope.held(standing)
    results, standing = results.only(held), standing.take(held)
    time_rank = careers.time_rank if held.all() else rank_in_time(standing)
    return Report(
        bank_title=shorten(course.title, 60),
        scope=scope,
        careers=careers,
        in_careers=np.flatnonzero(held),
        design=settings.design,
        rules=settings.rules,
        analysis=ClassAnalysis(results, standing, time_rank),
        notes=[*results.notes, *_design_notes(results)],
        damage=list(results.damage),
    )


def _load(course: Course, scope: Scope, progress: Progress) -> Results:
    """The scope's sittings, and for growth the other sittings of the same students."""
    if scope.is_everything:
        return load_results(course, progress)
    try:
        results = load_results(course, progress)
    except FaultyFile:  # the fault may be in another class's sitting
        theirs = set(map(scope.key_of, filter(scope.holds, course.history.labels())))
        return load_results(course, progress, lambda label: scope.key_of(label) in theirs)
    student = who_sat(results.columns).map(scope.key_of).codes
    return results.only(np.isin(student, student[scope.held(results.columns)]))


def _as_shown(scope: Scope, sittings: SittingColumns) -> SittingColumns:
    """Practice gives no grade."""
    graded = are_practice(sittings) & sittings.column("decision").where(bool)
    return scope.as_known_now(sittings).with_columns(
        decision=replaced(sittings.column("decision"), graded, ""),
        forced=replaced(sittings.column("forced"), graded, value=False),
    )


def _design_notes(results: Results) -> list[str]:
    names = [name_of(sitting) for sitting in results.with_unreadable_design()]
    if not names:
        return []
    return [
        f"The design of {count(len(names), 'sitting')} can't be read, so the measures and results "
        f"stay as recorded, whatever changes in the bank: {some_of(names)}."
    ]


def advice_after_mending(report: Report, row: QuestionRow) -> str:
    """Whether this question's new key calls for a recalibration."""
    if row.calibrated:
        return "Recalibrate now: this question's difficulty was estimated with the old key."
    if row.displaced:
        return "Recalibration is worth doing: with this key, the question's rating is well off."
    return "There is no need to recalibrate because of this."
