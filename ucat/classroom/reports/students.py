"""A row for each sitting: its measure as it stands, growth, fit and flags."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ucat.classroom.reports.analysis import ClassAnalysis, finite_or_none
from ucat.classroom.reports.growth import Careers, Growth, growth_between, is_practice
from ucat.classroom.reports.scope import Scope, StudentKey
from ucat.classroom.results.names import shown_names
from ucat.classroom.sitting.interruptions import in_brief
from ucat.classroom.sitting.off_test import signs_among
from ucat.measurement.models import Bools
from ucat.progress import Progress
from ucat.records import Ended, Measure, Role, Sitting
from ucat.text import count

_ERRATIC, _ERRATIC_T = 1.3, 2.58  # of infit: one careless slip is enough to swell outfit


@dataclass(slots=True, eq=False, kw_only=True)
class SittingRow:
    index: int  # in `Results.sittings`
    sitting: Sitting  # under today's key
    student: StudentKey
    name: str  # as shown, which tells namesakes apart
    length: int  # scored answers
    in_journal: bool = False
    rescored: bool = False  # today's key marks one of its answers differently
    growth: Growth | None = None
    infit: float | None = None
    outfit: float | None = None
    cusum: float | None = None
    flags: dict[str, str] = field(default_factory=dict)  # each kind, in plain words

    @property
    def measure(self) -> Measure | None:
        return self.sitting.latest

    @property
    def seconds(self) -> float | None:
        return sum(self.sitting.seconds) if self.sitting.seconds else None

    @property
    def practice(self) -> bool:
        """The student saw the right answer after each question."""
        return is_practice(self.sitting)


def sitting_rows(
    analysis: ClassAnalysis,
    sittings: Sequence[Sitting],
    *,
    scope: Scope,
    careers: Careers,
    doubted: Bools,
    progress: Progress,
) -> list[SittingRow]:
    """`doubted` marks the questions whose key looks wrong, which are held against nobody."""
    results, rows = analysis.results, []
    rescored = results.holding(results.answers.rescored).tolist()
    off_test = signs_among(sittings, analysis.bank)
    names = shown_names(scope.plan.roster, sittings)
    for index, sitting in enumerate(sittings):
        if not index % 1000:
            progress(index / len(sittings))
        row = SittingRow(
            index=index,
            sitting=sitting,
            student=scope.key_of(sitting),
            name=names[index],
            length=[answer.role for answer in sitting.answers].count(Role.SCORED),
            in_journal=sitting.id in results.in_journals,
            rescored=rescored[index],
        )
        rows.append(row)
        if index in off_test and sitting.ended is not Ended.PAPER:
            row.flags["off-test"] = ", and ".join(off_test[index])
        if said := in_brief(sitting.interruptions):
            row.flags["interrupted"] = said
    _add_fit(analysis, rows, doubted)
    by_id = {row.sitting.id: row for row in rows}
    for career in careers.values():
        for earlier, later in pairwise(career):
            if later.id in by_id:
                by_id[later.id].growth = growth_between(earlier, later)
    return rows


def _add_fit(analysis: ClassAnalysis, rows: list[SittingRow], doubted: Bools) -> None:
    residuals, sitting, question = analysis.residuals
    residuals, sitting = residuals.only(~doubted[question]), sitting[~doubted[question]]
    fit, cusum = residuals.mean_squares(sitting, len(rows)), residuals.cusum(sitting, len(rows))
    # A paper doesn't record the order in which it was answered.
    ordered = np.array([row.sitting.ended is not Ended.PAPER for row in rows], dtype=bool)
    sizes = np.where(ordered & np.isfinite(fit.infit), cusum.size, np.nan)
    infits, outfits, cusums = map(finite_or_none, (fit.infit, fit.outfit, sizes))
    for row, infit, outfit, size in zip(rows, infits, outfits, cusums, strict=True):
        row.infit, row.outfit, row.cusum = infit, outfit, size
    erratic = (fit.infit > _ERRATIC) & (fit.infit_t > _ERRATIC_T)
    for index in np.flatnonzero(erratic).tolist():
        rows[index].flags["misfit"] = "got hard questions right but easy ones wrong"
    for index in np.flatnonzero(cusum.alarm & ordered).tolist():
        change = "worse" if cusum.fell[index] else "better"
        rows[index].flags["cusum"] = (
            f"did much {change} after about {count(int(cusum.change_point[index]), 'answer')}"
        )
