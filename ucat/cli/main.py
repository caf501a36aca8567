"""The `ucat` command.

Help and the reading of a command line need only `arguments.py` and `options.py`. A command's own
module is loaded here when it runs, so it may import whatever it likes.
"""

import atexit
import gc
import inspect
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from ucat import __version__
from ucat.cli import arguments, encoding
from ucat.cli.common import require_terminal, say, warn
from ucat.cli.switches import translate
from ucat.errors import UcatError, UsageError, explain


class _Command(NamedTuple):
    takes: type  # a class of `arguments.py`
    work: str  # `module:function` in this package
    design_options: Literal["none", "all"] | tuple[str, ...] = "none"


# By the heading that each stands under in the help.
_COMMANDS = {
    "Testing": {
        "demo": _Command(arguments.Demo, "run:demo"),
        "run": _Command(arguments.Run, "run:run", design_options="all"),
        "serve": _Command(arguments.Serve, "serve:serve", design_options="all"),
        "check": _Command(
            arguments.Check, "check:check", design_options=("design", "se", "max_length")
        ),
        "simulate": _Command(arguments.Simulate, "simulate:simulate", design_options="all"),
    },
    "Classes and tests": {
        "add-class": _Command(arguments.AddClass, "classes:add_class"),
        "roster": _Command(arguments.Roster, "classes:roster"),
        "add-test": _Command(arguments.AddTest, "classes:add_test", design_options="all"),
        "retake": _Command(arguments.Retake, "classes:retake"),
    },
    "Results": {
        "report": _Command(arguments.Report, "report:show_report"),
        "recalibrate": _Command(arguments.Recalibrate, "recalibrate:recalibrate"),
        "export": _Command(arguments.Export, "report:export"),
        "split": _Command(arguments.Split, "split:split"),
        "merge": _Command(arguments.Merge, "merge:merge"),
    },
    "Questions in and out": {
        "import": _Command(arguments.Import, "import_questions:import_questions"),
        "import-answers": _Command(arguments.ImportAnswers, "import_answers:import_answers"),
        "export-bank": _Command(arguments.ExportBank, "export_bank:export_bank"),
    },
    "Housekeeping": {
        "backup": _Command(arguments.Backup, "housekeeping:backup"),
        "restore": _Command(arguments.Restore, "housekeeping:restore"),
        "forget": _Command(arguments.Forget, "housekeeping:forget"),
        "new-year": _Command(arguments.NewYear, "housekeeping:new_year"),
    },
    "Encryption": {
        "encrypt": _Command(arguments.Encrypt, "protect:encrypt"),
        "decrypt": _Command(arguments.Decrypt, "protect:decrypt"),
        "passphrase": _Command(arguments.Passphrase, "protect:change_passphrase"),
        "repair": _Command(arguments.Repair, "protect:repair"),
        "resolve": _Command(arguments.Resolve, "resolve:resolve"),
    },
}


def _load(name: str) -> Any:
    """`name` is `module:function` in this package."""
    return pkgutil.resolve_name(f"ucat.cli.{name}")


def _app_for(words: Sequence[str]) -> typer.Typer:
    """Only a command that the line names is given its options. Help needs the others' names."""
    starts_with_command = any(words[0] in group for group in _COMMANDS.values()) if words else False
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="The original's switches work too: ucat /Ibank /Pdata /A4.5 /S /D",
    )
    app.callback(invoke_without_command=True)(home)
    for heading, commands in _COMMANDS.items():
        for name, command in commands.items():
            if starts_with_command and name != words[0]:
                continue
            add = app.command(name, help=command.takes.__doc__, rich_help_panel=heading)
            add(_callback(command) if name in words else lambda: None)
    return app


def _callback(command: _Command) -> Callable[..., None]:
    """What Typer calls. Typer reads the command's arguments and options from its signature."""
    signature = takes = inspect.signature(command.takes)
    if encoding.applies_to(takes):
        signature = takes.replace(parameters=[*takes.parameters.values(), encoding.PARAMETER])

    def callback(**values: Any) -> None:
        given = {name: values.pop(name) for name in takes.parameters}
        with encoding.assuming(values.pop("encoding", None), given):
            # What is left of the values is the design options, if any.
            _load(command.work)(command.takes(**given), **values)

    callback.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
    vars(callback)["__signature__"] = signature
    if command.design_options == "none":
        return callback
    with_design_options = _load("options:with_design_options")
    if command.design_options == "all":
        decorate = with_design_options()
    else:
        decorate = with_design_options(only=command.design_options)
    decorated: Callable[..., None] = decorate(callback)
    return decorated


def home(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    supervisor: Annotated[bool, typer.Option("--supervisor", help="Open the menu.")] = False,
) -> None:
    """Adaptive multiple-choice tests. With no command, ucat opens the supervisor's menu."""
    if version:
        say(f"ucat {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        require_terminal()
        _load("menu:open_home")()
    elif supervisor:
        raise UsageError("Put --supervisor after the bank: ucat run BANK --supervisor")


def main(argv: Sequence[str] | None = None) -> None:
    prepare_process()
    try:
        words = translate(sys.argv[1:] if argv is None else argv)
        _app_for(words)(words, prog_name="ucat")
    except (UcatError, OSError) as error:
        warn(explain(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except Exception as error:  # noqa: BLE001 - a message may hold secrets
        _report_crash(error)
        sys.exit(1)


def prepare_process() -> None:
    # Banks and histories are millions of objects with no cycles. Looking for some is slow.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)  # or Python looks through everything again as it ends
    # glibc gives freed memory back at once, and each batch of arrays then pays to get it again.
    # Once it has freed a large block, it keeps up to twice that much at hand: see mallopt(3).
    bytes(2**23)
    # Textual reads these on import. They can log keystrokes, or let Ctrl+C out of a locked test.
    for variable in [name for name in os.environ if name.startswith("TEXTUAL")]:
        del os.environ[variable]
    # Pipes on Windows default to a code page that lacks most names.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def _report_crash(error: Exception) -> None:
    """The kind and the place only: a message or a variable could hold a key or a passphrase.

    For finding the bug, UCAT_TRACEBACK=1 prints the whole traceback.
    """
    if os.environ.get("UCAT_TRACEBACK"):
        raise error
    frames = traceback.extract_tb(error.__traceback__)
    where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    warn(
        f"ucat stopped on an internal error ({type(error).__name__}{where}). Every confirmed "
        "answer is saved: start again and sign in as before to carry on."
    )
