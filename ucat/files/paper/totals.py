"""A sheet's own totals, set against ours. They show a misread that nothing else would."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ucat.files.paper.columns import SheetLayout
from ucat.files.paper.grid import number_in
from ucat.files.paper.headings import split_out_of
from ucat.files.paper.meaning import Holds
from ucat.files.tables.reader import Row


class OurTotal(NamedTuple):
    """For one student."""

    row: Row
    score: int
    possible: int  # on the questions that they were asked
    answered: int  # the same, without their blanks
    points: float  # with each question worth what the sheet gives for it


class TotalsCheck(NamedTuple):
    column: int
    compared: int
    differing: list[OurTotal]
    alike: bool  # it plainly counts a point for each of these questions, as we do


class _SheetTotal(NamedTuple):
    value: float
    out_of: float  # 0 if it isn't said
    margin: float  # for its rounding


# What a total may be. One of them holds for the whole of its column.
_SCALES: list[Callable[[OurTotal, _SheetTotal], float]] = [
    lambda ours, _: ours.score,
    lambda ours, _: ours.points,
    lambda ours, total: ours.score * (total.out_of or 100) / max(ours.possible, 1),
    lambda ours, total: ours.score * (total.out_of or 100) / max(ours.answered, 1),
]


def compare_totals(layout: SheetLayout, our_totals: Sequence[OurTotal]) -> TotalsCheck | None:
    """By the column that agrees best, as a sheet may have totals of other things too."""
    checks = []
    for column in layout.columns(Holds.TOTAL):
        out_of = layout.uses[column].out_of
        pairs = [(t, total) for t in our_totals if (total := _read(t.row.cell(column), out_of))]
        if not pairs:
            continue
        alike = all(_counts_alike(ours, total) for ours, total in pairs)
        for scale in _SCALES:
            differing = [
                t for t, total in pairs if abs(scale(t, total) - total.value) > total.margin
            ]
            checks.append(TotalsCheck(column, len(pairs), differing, alike))
    return min(checks, key=lambda check: len(check.differing) / check.compared, default=None)


def _counts_alike(ours: OurTotal, total: _SheetTotal) -> bool:
    if total.out_of:
        return total.out_of == ours.possible
    return total.value.is_integer() and total.value <= ours.possible


def points_in(cell: str) -> float | None:
    """Google Forms writes `1.00 / 1`."""
    return number_in(split_out_of(cell)[0])


def _read(cell: str, out_of: float) -> _SheetTotal | None:
    text, own_out_of = split_out_of(cell)
    if text.endswith("%"):
        text, own_out_of = text[:-1].strip(), 100
    value = number_in(text)
    if value is None:
        return None
    margin = 0.51 if value.is_integer() else 0.06
    return _SheetTotal(value=value, out_of=own_out_of or out_of, margin=margin)
