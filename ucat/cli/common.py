"""What every command shares: output, progress, questions to the user, and opening files."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from ucat.errors import UcatError, WrongPassphrase
from ucat.progress import Progress, silent
from ucat.text import safe

if TYPE_CHECKING:
    from ucat.classroom.course.course import Course
    from ucat.files.cipher import Keys

T = TypeVar("T")

BankArgument = Annotated[Path, typer.Argument(metavar="BANK", help="The question file.")]
HistoryArgument = Annotated[
    Path | None,
    typer.Argument(metavar="[HISTORY]", help="The history. Default: histories/NAME.txt."),
]
HistoryOption = Annotated[
    Path | None,
    typer.Option("--history", metavar="FILE", help="The history. Default: histories/NAME.txt."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
LogitsOption = Annotated[bool, typer.Option("--logits", help="Show figures in logits.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file that exists.")]


def say(text: str = "") -> None:
    print(safe(text), flush=True)


def warn(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Use None, never NaN, for a value that doesn't apply."""
    print(json.dumps(value, allow_nan=False))


def interactive() -> bool:
    return sys.stdin.isatty()


def confirm(question: str) -> bool:
    """No, unless someone at a terminal says yes."""
    return interactive() and typer.confirm(safe(question), default=False, err=True)


def check_overwrite(path: Path, force: bool) -> None:
    if path.exists() and not force and not confirm(f"{path} exists. Replace it?"):
        raise UcatError(f"{path}: this file exists. Name another, or add --force to replace it.")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    import rich.progress
    from rich.console import Console

    with rich.progress.Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)


def with_keys(job: Callable[["Keys | None"], T], keys: "Keys | None" = None) -> T:
    """Do a job, asking for the passphrase only if it turns out to need one."""
    from ucat.files.cipher import Keys

    scripted = os.environ.get("UCAT_PASSPHRASE")
    keys, tries = keys or (Keys(scripted) if scripted else None), 0
    while True:
        try:
            return job(keys)
        except WrongPassphrase as error:
            if not interactive() and keys is None:
                raise UcatError(f"{error} In a script, put it in UCAT_PASSPHRASE.") from None
            if not interactive() or scripted or tries == 3:
                raise
            if keys:
                warn(str(error))
            keys, tries = Keys(getpass("Passphrase: ")), tries + 1


def new_keys(variable: str = "UCAT_PASSPHRASE") -> "Keys":
    from ucat.classroom.course.encryption import NO_RECOVERY, check_new_passphrase
    from ucat.files.cipher import Keys

    if scripted := os.environ.get(variable):
        return Keys(scripted)
    if not interactive():
        raise UcatError(f"A new passphrase is needed. In a script, put it in {variable}.")
    warn(NO_RECOVERY)
    while True:
        first = getpass("New passphrase: ")
        second = getpass("The same again: ")
        try:
            check_new_passphrase(first, second)
        except UcatError as error:
            warn(str(error))
        else:
            return Keys(first)


def open_bank(bank: Path) -> "Course":
    """For commands that never read the history, and so shouldn't ask for its passphrase."""
    from ucat.classroom.course.course import Course

    return with_keys(lambda keys: Course(bank, None, keys, bank_only=True))


def open_course(bank: Path, history: Path | None = None, writing: bool = False) -> "Course":
    """`writing` is for commands that change the bank or the history."""
    from ucat.classroom.course.course import Course

    course = with_keys(lambda keys: Course(bank, history, keys))
    if writing and course.needs_new_passphrase:
        warn("The original's .SEC files are only read. Changes are encrypted with a passphrase.")
        return course.reopened(new_keys())
    return course


def open_results(bank: Path, history: Path | None, writing: bool = False) -> "Course":
    """For commands that work on what a history holds: one that is named must exist."""
    course = open_course(bank, history, writing)
    course.require_questions()
    if history and not course.history.path.exists():
        raise UcatError(f"{history}: there is no such file. Check the name.")
    return course
