"""Talking to whoever ran the command: output, progress and yes-or-no questions."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import typer

from ucat.errors import UcatError, UsageError
from ucat.progress import Progress, silent
from ucat.text import safe

if sys.platform == "win32":
    import ctypes
    import msvcrt


def say(text: str = "") -> None:
    print(safe(text), flush=True)


def warn(text: str) -> None:
    print(safe(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Use None, never NaN, for a value that doesn't apply."""
    print(json.dumps(value, allow_nan=False))


def is_terminal(stream: TextIO) -> bool:
    if not stream.isatty():
        return False
    if sys.platform == "win32":  # where NUL passes for one too
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def interactive() -> bool:
    return is_terminal(sys.stdin)


def has_terminal() -> bool:
    """Whether a full screen can be shown."""
    return interactive() and is_terminal(sys.stdout)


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
    if not is_terminal(sys.stderr):
        yield silent
        return
    # Slow to load, and a script never sees a bar.
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)
