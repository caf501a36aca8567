"""The columns of the table of sittings: plain ones, and statistics."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ucat.classroom.display.blocks import Column, number_column, text_column
from ucat.classroom.display.figures import SIGNS, Notation
from ucat.classroom.display.result import band_of, cuts_of, ended_in_brief, result_of, shown_ability
from ucat.classroom.reports.report import Report
from ucat.classroom.reports.statistics.growth import Growth
from ucat.classroom.reports.statistics.students import SittingRow, SittingRows
from ucat.classroom.reports.words import percent_text
from ucat.files.history.coded import Coded, Measures
from ucat.files.history.combining import distinct, replaced, together
from ucat.measurement.models import Floats, Ints
from ucat.records import Ended, Sitting
from ucat.units import whole, wholes

_USUAL_ENDS = (
    Ended.PRECISION,
    Ended.LENGTH,
    Ended.EXHAUSTED,
    Ended.DECIDED,
    Ended.PAPER,
    Ended.UNKNOWN,
)


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(whole(seconds), 60))


def class_columns(report: Report, notation: Notation) -> list[Column[SittingRow]]:
    rows = report.sittings
    shown = rows.measure if notation.logits else _shown_measures(rows)
    graded = rows.columns.alike("incomplete", "forced", "decision", "design_data")
    results = replaced(graded.map(result_of), rows.practice, "practice")
    # `B1 (or A2)` when the range straddles two.
    bands = levels(report).map(lambda band: band.replace("(the range also reaches ", "(or "))
    endings = rows.columns.alike("left_out", "ended")
    any_odd = any(each.left_out or each.ended not in _USUAL_ENDS for each in endings.values)
    ranges = _ranges(notation, rows.measure)
    return [
        *_first_columns(rows),
        *_where_they_differ(rows),
        _figures("Percent", rows.percent, _rounded(rows.percent, percent_text)),
        _figures("Measure", shown.ability, _measures(notation, shown)),
        _figures("Range", rows.measure.se, ranges, width=7, spare=4),
        _words("Result", results, widest=20),
        _words("Level", bands, widest=24, spare=2),
        _figures("Growth", rows.growth.size, _growths(rows, notation), width=10, spare=3),
        _figures("Length", rows.length, distinct(rows.length).map(str), spare=5),
        _figures("Time", rows.seconds, _rounded(rows.seconds, clock), width=5, spare=6),
        _words("Ended", endings.map(_ended), widest=17, spare=0 if any_odd else 4),
    ]


def class_statistics(report: Report, notation: Notation) -> list[Column[SittingRow]]:
    rows = report.sittings
    return [
        *_first_columns(rows),
        _figures("Measure", rows.measure.ability, _measures(notation, rows.measure)),
        _figures("Error", rows.measure.se, _texts(rows.measure.se, notation.span_text)),
        number_column("Infit", lambda row: row.infit, "{:.2f}".format),
        number_column("Outfit", lambda row: row.outfit, "{:.2f}".format),
        number_column("CUSUM", lambda row: row.cusum, "{:.2f}".format),
        text_column("Flags", lambda row: ", ".join(row.flags), width=9),
    ]


def levels(report: Report) -> Coded[str]:
    """Each sitting's band, or empty."""
    measures, bands = report.sittings.measure, report.rules.bands
    if not bands:
        return Coded([""], np.zeros(len(measures), np.uint8))
    return Coded.of(band_of(each, bands) if each else "" for each in measures.tolist())


def _first_columns(rows: SittingRows) -> list[Column[SittingRow]]:
    flagged = np.zeros(len(rows), np.uint8)
    flagged[list(rows.conduct.flags)] = 1
    time_rank = rows.careers.time_rank[rows.in_careers]
    return [
        _words("", Coded(["", "!"], flagged).take(slice(None)), widest=1),
        _words("Name", rows.name),
        _figures("Date", time_rank, rows.columns.days(), width=10, spare=1),
    ]


def _where_they_differ(rows: SittingRows) -> list[Column[SittingRow]]:
    columns = []
    if len((tests := rows.columns.column("test")).values) > 1:
        columns.append(_words("Test", tests, widest=14, spare=1))
    if len((classes := rows.columns.column("class_name")).values) > 1:
        columns.append(_words("Class", classes, widest=10, spare=3))
    return columns


def _shown_measures(rows: SittingRows) -> Measures:
    cuts = rows.columns.alike("decision", "design_data").map(cuts_of)
    ability = rows.measure.ability.copy()
    graded = cuts.where(bool) & rows.measure.known
    ability[graded] = list(map(shown_ability, ability[graded].tolist(), cuts.take(graded).tolist()))
    return replace(rows.measure, ability=ability)


def _measures(notation: Notation, measures: Measures) -> Coded[str]:
    signs = measures.bound.map(SIGNS.__getitem__)
    return together(signs, _places(notation, measures.ability)).map("".join)


def _ranges(notation: Notation, measures: Measures) -> Coded[str]:
    """Empty for a bound, which has only one end."""
    se = np.where(measures.bound.where(bool), np.nan, measures.se)
    low, high = (_places(notation, measures.ability + way * se) for way in (-1, 1))
    return together(low, high).map(lambda ends: notation.between(*ends) if ends[0] else "")


def _places(notation: Notation, units: Floats) -> Coded[str]:
    return _texts(units if notation.logits else wholes(units), notation.place_text)


def _growths(rows: SittingRows, notation: Notation) -> Coded[str]:
    def text(figures: tuple[Any, ...]) -> str:
        if figures[0] is None:
            return ""
        growth = Growth(*figures)
        return f"({notation.gap_text(growth)})" if growth.rough else notation.gap_text(growth)

    figures = [rows.growth.size, rows.growth.se]
    if not notation.logits:
        figures = list(map(np.rint, figures))
    return together(*map(distinct, [*figures, rows.growth.rough])).map(text)


def _ended(sitting: Sitting) -> str:
    return "left out" if sitting.left_out else ended_in_brief(sitting.ended)


def _rounded(values: Floats, text: Callable[[float], str]) -> Coded[str]:
    """For a `text` that shows whole numbers, of which there are few."""
    return _texts(wholes(values), text)


def _texts(values: Floats, text: Callable[[float], str]) -> Coded[str]:
    return distinct(values).map(lambda value: "" if value is None else text(value))


def _words(title: str, texts: Coded[str], *, widest: int = 0, spare: int = 0) -> Column[SittingRow]:
    """With no `widest`, it shares the room that the others leave."""
    width = widest and (min(max(map(len, texts.values), default=1), widest) or 1)
    return Column(
        title, lambda row: texts[row.index] or None, width=width, spare=spare, texts=texts.tolist()
    )


def _figures(
    title: str, values: Floats | Ints, texts: Coded[str], *, width: int = 1, spare: int = 0
) -> Column[SittingRow]:
    """It sorts by `values`."""
    return Column(
        title,
        lambda row: values.item(row.index) if texts[row.index] else None,
        text=lambda row: texts[row.index],
        width=width,
        right=True,
        spare=spare,
        texts=texts.tolist(),
    )
