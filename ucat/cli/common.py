"""Talking to whoever ran the command: output, progress and yes-or-no questions."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from ucat.errors import UcatError, UsageError
from ucat.progress import Progress, silent
from ucat.text import safe


def say(text: str = "") -> None:
    print(safe(text), flush=True)


def warn(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Use None, never NaN, for a value that doesn't apply."""
    print(json.dumps(value, allow_nan=False))


def interactive() -> bool:
    return sys.stdin.isatty()


def has_terminal() -> bool:
    """Whether a full screen can be shown."""
    return interactive() and sys.stdout.isatty()


def require_terminal() -> None:
    if not has_terminal():
        raise UsageError("The menu needs a terminal. `ucat --help` lists the commands for scripts.")


def confirm(question: str) -> bool:
    """No, unless someone at a terminal says yes."""
    return interactive() and typer.confirm(safe(question), default=False, err=True)


def check_overwrite(path: Path, *, force: bool) -> None:
    if path.exists() and not force and not confirm(f"{path} exists. Replace it?"):
        raise UcatError(f"{path}: this file exists. Name another, or add --force to replace it.")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    # Slow to load, and a script never sees a bar.
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)
