"""Differential item functioning: questions that are harder for one group, ability aside."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ucat.classroom.reports.scope import StudentKey
from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.reports.statistics.questions import QuestionRow, gaps
from ucat.classroom.results.names import Who, who_sat
from ucat.errors import Fault, FaultyFile, UcatError
from ucat.files.history.columns import SittingColumns
from ucat.files.tables.reader import Row, read_sheets
from ucat.measurement.contrasts import contrasts
from ucat.measurement.displacement import Displacement
from ucat.text import name_key, one_line, shorten

MAX_GROUPS = 20
_LAYOUT = "Give each student a row, with a column of names and a column headed Group."


@dataclass(frozen=True)
class Groups:
    path: Path
    by_student: dict[StudentKey, str]  # each part is a `name_key`

    def of(self, sitting: Who) -> str:
        """Empty for a student in no group."""
        by_id = self.by_student.get((name_key(sitting.student_id), ""))
        return by_id or self.by_student.get(("", name_key(sitting.name)), "")


@dataclass(frozen=True)
class GroupComparison:
    groups: Groups
    sizes: dict[str, int]  # sittings
    ungrouped: list[str]  # names
    compared: int  # questions


def read_groups(path: Path, sittings: SittingColumns) -> Groups:
    """The column of names is the one that holds the most of theirs, so headers are optional."""
    known = set(map(name_key, sittings.column("name").values))
    known_ids = set(map(name_key, sittings.column("student_id").values)) - {""}
    sheets = [sheet.rows for sheet in read_sheets(path)]
    hits = Counter(
        (number, column)
        for number, rows in enumerate(sheets)
        for row in rows
        for column, cell in enumerate(row.cells)
        if cell and name_key(cell) in known
    )
    if not hits:
        raise UcatError(f"{path}: no name here is a student's in this history. {_LAYOUT}")
    (number, column), _ = hits.most_common(1)[0]
    students = [row for row in sheets[number] if name_key(row.cell(column)) in known]
    above = [row for row in sheets[number] if row.number < students[0].number]
    ids = [n for row in above for n, cell in enumerate(row.cells) if name_key(cell) == "id"]

    def key_of(row: Row) -> StudentKey:
        identifier = name_key(row.cell(ids[0])) if ids else ""
        return (identifier, "") if identifier in known_ids else ("", name_key(row.cell(column)))

    group_column = _group_column(path, above, students, taken={column, *ids})
    groups = _assign(path, students, key_of, names=column, groups=group_column)
    if not 2 <= (found := len(set(groups.values()))) <= MAX_GROUPS:
        raise UcatError(
            f"{path}: a comparison takes 2 to {MAX_GROUPS} groups, and this history's students "
            f"are in {found:,}. {_LAYOUT}"
        )
    return Groups(path, groups)


def _group_column(path: Path, above: list[Row], students: list[Row], taken: set[int]) -> int:
    filled = {n for row in students for n, cell in enumerate(row.cells) if cell} - taken
    headed = {n for row in above for n in filled if name_key(row.cell(n)).rstrip("s:") == "group"}
    if len(found := headed or filled) != 1:
        raise UcatError(f"{path}: it isn't clear which column holds the groups. {_LAYOUT}")
    return found.pop()


def _assign(
    path: Path, students: list[Row], key_of: Callable[[Row], StudentKey], *, names: int, groups: int
) -> dict[StudentKey, str]:
    assigned: dict[StudentKey, str] = {}
    spellings: dict[str, str] = {}
    faults = []
    for row in students:
        if written := one_line(row.cell(groups)):
            group = spellings.setdefault(name_key(written), written)
            if assigned.setdefault(key_of(row), group) != group:
                message = (
                    f"{shorten(row.cell(names))} is in two groups. Keep one of the rows or, for "
                    "namesakes, add a column headed ID."
                )
                faults.append(Fault(row.number, message))
    if faults:
        raise FaultyFile(path, faults)
    return assigned


def compare(analysis: ClassAnalysis, rows: list[QuestionRow], groups: Groups) -> GroupComparison:
    """Fills in each row's `dif` and its flag."""
    labels = sorted(set(groups.by_student.values()))
    number = {label: index for index, label in enumerate(labels)}
    # Each sitting's index in `labels`, or −1 for a student in no group.
    group = (
        who_sat(analysis.standing).map(lambda who: number.get(groups.of(who), -1)).array(np.intp)
    )
    kept = (group[analysis.answers.sitting] >= 0) & analysis.telling
    answers, question = analysis.leave_one_out.only(kept), analysis.answers.question[kept]
    found = contrasts(
        answers, question, len(rows), group[analysis.answers.sitting[kept]], len(labels)
    )
    # Two groups make one comparison, seen from both sides.
    tested = 1 if len(labels) == 2 else len(labels)
    flagged = Displacement(found.size[:, :tested], found.se[:, :tested]).flagged().sum(axis=1)
    for row, size, se, flag in zip(rows, *found, flagged, strict=True):
        pairs = zip(labels, gaps(Displacement(size, se)), strict=True)
        row.dif = {label: gap for label, gap in pairs if gap}
        if flag:
            label, gap = max(row.dif.items(), key=lambda each: abs(each[1].size) / each[1].se)
            rest = labels[1 - labels.index(label)] if tested == 1 else "the others"
            how = "harder" if gap.size > 0 else "easier"
            row.flags["dif"] = f"is {how} for {label} than for {rest}, at equal ability"
    sizes = np.bincount(group[analysis.results.analysed] + 1, minlength=len(labels) + 1)[
        1:
    ].tolist()
    outside = analysis.standing.column("name").take(analysis.results.analysed & (group < 0))
    ungrouped = list(dict.fromkeys(outside.tolist()))
    compared = sum(bool(row.dif) for row in rows)
    return GroupComparison(
        groups=groups,
        sizes=dict(zip(labels, sizes, strict=True)),
        ungrouped=ungrouped,
        compared=compared,
    )
