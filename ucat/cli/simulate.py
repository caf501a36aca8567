"""`ucat simulate`."""

import shutil
import textwrap
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ucat.cli.common import JsonOption, open_bank, print_json, progress_bar, say, warn
from ucat.cli.options import DesignOptions, with_design_options
from ucat.errors import UsageError
from ucat.text import count, one_line

if TYPE_CHECKING:
    from ucat.classroom.simulation import Trial

_SIDE_BY_SIDE = 4  # designs to a table, which then fits 80 columns


@with_design_options()
def simulate(
    bank: Annotated[
        Path, typer.Argument(metavar="BANK|ITEMS.csv", help="A bank, or parameters in logits.")
    ],
    students: Annotated[
        int | None, typer.Option(metavar="N", help="How many. Default: 2,000.")
    ] = None,
    mean: Annotated[
        float | None, typer.Option(metavar="U", help="Their mean, in units. Default: 100.")
    ] = None,
    sd: Annotated[
        float | None, typer.Option(metavar="U", help="Their spread (SD), in units. Default: 10.")
    ] = None,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Use real students' scores on every question instead."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed, the same result.")] = 1,
    logits: Annotated[
        bool, typer.Option("--logits", help="Show results in logits. Options stay in units.")
    ] = False,
    json: JsonOption = False,
    *,
    options: DesignOptions,
) -> None:
    """Try a design on simulated students. Repeat --design to compare several."""
    from ucat.classroom import simulation
    from ucat.classroom.simulation import Population, Subject

    if replay and (students, mean, sd) != (None, None, None):
        raise UsageError(
            "--replay uses the file's students: leave out --students, --mean and --sd."
        )
    population = Population(
        Population.students if students is None else students,
        Population.mean if mean is None else mean,
        Population.sd if sd is None else sd,
    )
    if simulation.is_table(bank):
        subject, designs = Subject.of_table(bank), options.designs(None)
    else:
        course = open_bank(bank)
        course.require_questions()
        subject, designs = Subject.of_bank(course.bank.questions), options.designs(course)
    subject = subject.replaying(replay) if replay else subject
    for note in subject.notes:
        warn(note)
    with progress_bar("Simulating") as progress:
        trials = simulation.try_designs(subject, designs, population, seed, progress)
    if json:
        print_json(simulation.as_json(trials, seed, logits))
        return
    real = f"{count(trials[0].figures.students, 'real student')}, against their full tests"
    say(f"{bank.name}: {real if replay else population.describe()}.")
    _show(trials, logits)


def _show(trials: Sequence["Trial"], logits: bool) -> None:
    from ucat.classroom.simulation import views

    width = max(shutil.get_terminal_size().columns, 20)
    for trial in trials:
        say(f"\n{trial.label}")
        for line in trial.advice:
            say(textwrap.fill(line, width, initial_indent="- ", subsequent_indent="  "))
    for first in range(0, len(trials), _SIDE_BY_SIDE):
        say()
        _table(views.overall_table(trials[first : first + _SIDE_BY_SIDE], logits), [0], width)
    for trial, name in zip(trials, views.names(trials), strict=True):
        rows, longest = views.scale_table(trial, logits), 7 if trial.design.cuts else 15
        for key, column in (("rmse", 4), ("mean_length", 3)):
            for row, bar in zip(rows, ["", *views.bars(trial, key, longest)], strict=True):
                row.insert(column, bar)
        say(f"\n{one_line(name)}, along the scale")
        _table(rows, [3, 5], width)


def _table(rows: list[list[str]], left: list[int], width: int) -> None:
    from ucat.classroom.display.blocks import Column, TextTable
    from ucat.cli.layout import table

    columns = [Column(title, itemgetter(n), right=n not in left) for n, title in enumerate(rows[0])]
    say("\n".join(table(TextTable(columns, rows[1:]), width)))
