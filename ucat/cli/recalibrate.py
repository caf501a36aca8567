"""`ucat recalibrate`."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from ucat.classroom import recalibration
from ucat.classroom.course.course import Course
from ucat.classroom.display.blocks import Block, Column, TextTable, number_column, text_column
from ucat.classroom.display.figures import Notation
from ucat.classroom.recalibration import Model, Preview, QuestionChange, SittingChange, words
from ucat.classroom.recalibration.changes import SittingChanges
from ucat.cli import arguments
from ucat.cli.common import confirm, interactive, print_json, progress_bar, say, warn
from ucat.cli.layout import show
from ucat.cli.opening import open_results
from ucat.errors import UcatError, UsageError
from ucat.measurement.models import Floats, Ints, finite_or_none
from ucat.text import shorten, some_of

Change = TypeVar("Change", QuestionChange, SittingChange)
_MOST_ROWS = 200
_LARGEST_MOVES = 20  # shown in place of more rows than that


def recalibrate(given: arguments.Recalibrate) -> None:
    if given.undo and given.dry_run:
        raise UsageError("--undo has no preview. Leave out --dry-run.")
    course = open_results(given.bank, given.history, writing=not given.dry_run)
    if given.undo:
        _undo(course, as_json=given.as_json)
        return
    notation = Notation(logits=given.logits)
    with progress_bar("Recalibrating") as progress:
        preview = recalibration.preview(
            course, given.method, progress, model=given.model, hold=given.hold
        )
    if not preview.converged:
        if given.as_json:
            print_json(_as_json(preview, notation, written=False, remarked=False))
        raise UcatError(words.NOT_CONVERGED[preview.method])

    asking = interactive() and not given.yes and not given.dry_run
    if preview.discards and not (asking or given.dry_run or given.force):
        raise UcatError(f"{preview.discards} Nothing was saved. --force saves it all the same.")
    # Otherwise it is shown once it is saved: a pipe that closes early would end the program.
    shown_first = asking and not given.as_json and sys.stdout.isatty()
    if shown_first:
        _show(preview, notation)
    elif asking:
        warn("\n".join(_account(preview, notation)))
    remark = given.remark and bool(preview.regraded)
    has_news = preview.changes_anything or remark or (asking and bool(preview.regraded))
    saving = has_news and not given.dry_run
    if saving and asking:
        saving = confirm("Save this?")
        if saving and preview.regraded and not remark:
            remark = confirm(
                "Re-mark those whose grade would change? If not, their marks are kept."
            )
    if saving:
        with progress_bar("Saving") as progress:
            saving = recalibration.accept(course, preview, progress, remark=remark)

    if given.as_json:
        print_json(_as_json(preview, notation, written=saving, remarked=saving and remark))
        return
    if not shown_first:
        _show(preview, notation)
    if saving:
        say(f"{words.saved(preview, remarked=remark)} --undo takes it back.")
    else:
        say("Nothing was saved." if has_news else words.NOTHING_NEW)


def _show(preview: Preview, notation: Notation) -> None:
    show(_tables(preview, notation))
    say("\n".join(_account(preview, notation)))


def _undo(course: Course, *, as_json: bool) -> None:
    with progress_bar("Undoing") as progress:
        undone = recalibration.undo(course, progress)
    if as_json:
        print_json({"undone": asdict(undone)})
    else:
        say(str(undone))


def _as_json(
    preview: Preview, notation: Notation, *, written: bool, remarked: bool
) -> dict[str, Any]:
    place, span = notation.place, notation.span
    comparison = preview.comparison
    before, after = (None if mean is None else place(mean) for mean in preview.means)
    return {
        "method": preview.method,
        "model": preview.model,
        "converged": preview.converged,
        "written": written,
        "remarked": remarked,
        "guessing": preview.new.guessing,
        "held": preview.held,
        "cross_validation": comparison
        and {**asdict(comparison), "worth_it": comparison.is_worth_it},
        "mean_ability_before": before,
        "mean_ability_after": after,
        "questions": [
            {
                "id": change.old.id,
                "before": place(change.old.difficulty),
                "after": place(change.after),
                "se": span(change.se),
                "answers": change.answers,
                "steps": [span(step) for step in change.new.steps] or None,
                "a": change.new.a,
                "c": change.new.c,
                "guess": change.new.guess,
                "omega": change.new.omega,
            }
            for change in preview.questions
        ],
        "sittings": _sittings_as_json(preview.sittings, notation),
        "left_out": [
            {"what": f"{each.noun}s", "count": each.number, "why": each.why, "which": each.which}
            for each in preview.left_out
        ],
        "notes": preview.notes,
    }


def _sittings_as_json(changes: SittingChanges, notation: Notation) -> list[dict[str, Any]]:
    def or_none(text: str) -> str | None:
        return text or None

    columns: dict[str, list[Any]] = {
        "id": changes.recorded.column("id").tolist(),
        "name": changes.recorded.column("name").tolist(),
        "before": finite_or_none(notation.place(changes.before)),
        "after": finite_or_none(notation.place(changes.after.ability)),
        "se": finite_or_none(notation.span(changes.after.se)),
        "bound": changes.after.bound.map(or_none).tolist(),
        "percent": finite_or_none(changes.percent),
        "grade_before": changes.recorded.column("decision").map(or_none).tolist(),
        "grade_after": changes.decision.map(or_none).tolist(),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _tables(preview: Preview, notation: Notation) -> Iterator[Block]:
    def question_spread(change: QuestionChange) -> str:
        return notation.span_text(change.se) if notation.logits else words.range_of(change.new)

    def sitting_spread(change: SittingChange) -> str:
        after = change.after
        return notation.span_text(after.se) if notation.logits else f"{after.low} - {after.high}"

    spread = "Error" if notation.logits else "Range"
    questions: list[Column[QuestionChange]] = [
        text_column("Question", lambda change: shorten(f"{change.old.id} {change.old.text}")),
        number_column("Before", lambda change: change.old.difficulty, notation.place_text),
        number_column("After", lambda change: change.after, notation.place_text),
        number_column(spread, question_spread),
        number_column("Answers", lambda change: change.answers, "{:,}".format),
    ]
    if preview.model.has_slopes:
        questions.append(number_column("Slope", lambda change: change.new.a, "{:.2f}".format))
    if preview.model is Model.THREE_PL:
        questions.append(number_column("Floor", lambda change: change.new.c, "{:.2f}".format))
    if preview.model is Model.ABILITY_GUESSING:
        questions.append(number_column("Guess", lambda change: change.new.guess, "{:.2f}".format))
    sittings: list[Column[SittingChange]] = [
        text_column("Student", lambda change: shorten(change.name)),
        number_column("Before", lambda change: change.before, notation.place_text),
        number_column("After", lambda change: change.after.ability, notation.place_text),
        number_column(spread, sitting_spread),
        number_column("", lambda change: change.after.bound),
    ]
    yield from _table(
        questions,
        moves=np.array([change.move for change in preview.questions]),
        at=lambda rows: [preview.questions[row] for row in rows],
    )
    yield from _table(sittings, moves=preview.sittings.move, at=preview.sittings.at)


def _table(
    columns: list[Column[Change]], *, moves: Floats, at: Callable[[Ints], list[Change]]
) -> Iterator[Block]:
    if len(moves) <= _MOST_ROWS:
        yield TextTable(columns, at(np.arange(len(moves))))
        return
    by_move = np.argsort(-np.nan_to_num(np.abs(moves)), kind="stable")
    yield TextTable(columns, at(by_move[:_LARGEST_MOVES]))
    yield f"These are the {_LARGEST_MOVES} largest moves of {len(moves):,}. --json lists them all."


def _account(preview: Preview, notation: Notation) -> Iterator[str]:
    yield f"Method: {preview.method}. Model: {preview.model}."
    yield from words.overview(preview)
    _, mean = preview.means
    if mean is not None:
        shown = f"{notation.place_text(mean)} logits" if notation.logits else f"{mean:.1f}"
        yield words.what_is_held(preview, shown)
    if preview.regraded:
        yield f"{words.grades_would_change(preview)}. --remark re-marks them; else they are kept."
        for change in preview.regraded:
            before = "" if change.before is None else f"{notation.place_text(change.before)} to "
            after = notation.place_text(change.after.ability)
            yield f"  {words.new_grade(change)} ({before}{after})"
    for each in preview.left_out:
        names = some_of(each.which, width=30)
        yield f"Left out, {each}" + (f" ({names})." if names else ".")
    yield from (f"Note: {note}" for note in preview.notes)
