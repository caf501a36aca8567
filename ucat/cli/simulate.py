"""`ucat simulate`."""

import shutil
import textwrap
from collections.abc import Sequence

from ucat.classroom import simulation
from ucat.classroom.simulation import Population, Subject, Trial, views
from ucat.cli import arguments
from ucat.cli.chosen import chosen_designs
from ucat.cli.common import print_json, progress_bar, say, warn
from ucat.cli.layout import table
from ucat.cli.opening import open_bank
from ucat.cli.options import DesignOptions
from ucat.errors import UsageError
from ucat.text import count, one_line

_SIDE_BY_SIDE = 4  # designs to a table, which then fits 80 columns
_NARROWEST = 20


def simulate(given: arguments.Simulate, options: DesignOptions) -> None:
    population = _population(given)
    if simulation.is_table(given.bank):
        course = None
        subject = Subject.of_table(given.bank)
    else:
        course = open_bank(given.bank)
        course.require_questions()
        subject = Subject.of_course(course)
    designs = chosen_designs(options, course)
    if given.replay:
        subject = subject.replaying(given.replay)
    for note in subject.notes:
        warn(note)
    with progress_bar("Simulating") as progress:
        trials = simulation.try_designs(subject, designs, population, given.seed, progress)
    if given.as_json:
        print_json(simulation.as_json(trials, given.seed, given.logits))
        return
    if given.replay:
        who = f"{count(trials[0].figures.students, 'real student')}, against their full tests"
    else:
        who = population.describe()
    say(f"{given.bank.name}: {who}.")
    _show(trials, logits=given.logits)


def _population(given: arguments.Simulate) -> Population:
    if given.replay and (given.students, given.mean, given.sd) != (None, None, None):
        raise UsageError(
            "--replay uses the file's students: leave out --students, --mean and --sd."
        )
    return Population(
        students=Population.students if given.students is None else given.students,
        mean=Population.mean if given.mean is None else given.mean,
        sd=Population.sd if given.sd is None else given.sd,
    )


def _show(trials: Sequence[Trial], *, logits: bool) -> None:
    width = max(shutil.get_terminal_size().columns, _NARROWEST)
    for trial in trials:
        say(f"\n{trial.label}")
        for line in trial.advice:
            say(textwrap.fill(line, width, initial_indent="- ", subsequent_indent="  "))
    for first in range(0, len(trials), _SIDE_BY_SIDE):
        say()
        side_by_side = trials[first : first + _SIDE_BY_SIDE]
        say("\n".join(table(views.overall_table(side_by_side, logits), width)))
    for trial, name in zip(trials, views.names(trials), strict=True):
        say(f"\n{one_line(name)}, along the scale")
        say("\n".join(table(views.ability_table_with_bars(trial, logits), width)))
