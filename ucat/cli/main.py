"""The `ucat` command.

Help and the reading of a command line need only `arguments.py` and `options.py`. A command's own
module is loaded here when it runs, so it may import whatever it likes.
"""

import gc
import inspect
import io
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ucat import __version__
from ucat.cli import arguments
from ucat.cli.common import require_terminal, say, warn
from ucat.cli.options import with_design_options
from ucat.cli.switches import translate
from ucat.errors import UcatError, UsageError, explain

Command = Callable[..., None]


def _load(work: str) -> Command:
    """`work` is `module:function`, in this package."""
    function: Command = pkgutil.resolve_name(f"ucat.cli.{work}")
    return function


def _command(takes: type, work: str) -> Command:
    """What Typer calls: it has the fields of `takes` as parameters, and hands them to `work`."""
    signature = inspect.signature(takes)

    def command(**values: Any) -> None:
        given = takes(**{name: values.pop(name) for name in signature.parameters})
        _load(work)(given, **values)  # what is left is the design options, if it has them

    command.__doc__ = takes.__doc__
    command.__annotations__ = dict(takes.__annotations__)
    vars(command)["__signature__"] = signature
    return command


_with_design = with_design_options()
_with_precision = with_design_options(only=("design", "se", "max_length"))

# By the heading that each stands under in the help.
_COMMANDS = {
    "Testing": {
        "demo": _command(arguments.Demo, "run:demo"),
        "run": _with_design(_command(arguments.Run, "run:run")),
        "check": _with_precision(_command(arguments.Check, "check:check")),
        "simulate": _with_design(_command(arguments.Simulate, "simulate:simulate")),
    },
    "Results": {
        "report": _command(arguments.Report, "report:show_report"),
        "recalibrate": _command(arguments.Recalibrate, "recalibrate:recalibrate"),
        "export": _command(arguments.Export, "report:export"),
        "merge": _command(arguments.Merge, "merge:merge"),
    },
    "Questions in and out": {
        "import": _command(arguments.Import, "import_questions:import_questions"),
        "import-answers": _command(arguments.ImportAnswers, "import_answers:import_answers"),
        "export-bank": _command(arguments.ExportBank, "export_bank:export_bank"),
    },
    "Encryption": {
        "encrypt": _command(arguments.Encrypt, "protect:encrypt"),
        "decrypt": _command(arguments.Decrypt, "protect:decrypt"),
        "passphrase": _command(arguments.Passphrase, "protect:change_passphrase"),
        "repair": _command(arguments.Repair, "protect:repair"),
    },
}

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="The original's switches work too: ucat /Ibank /Pdata /A4.5 /S /D",
)
for _heading, _commands in _COMMANDS.items():
    for _name, _function in _commands.items():
        app.command(_name, rich_help_panel=_heading)(_function)


@app.callback(invoke_without_command=True)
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
    _prepare_process()
    try:
        app(translate(sys.argv[1:] if argv is None else argv), prog_name="ucat")
    except (UcatError, OSError) as error:
        warn(explain(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except Exception as error:  # noqa: BLE001 - a message may hold secrets
        _report_crash(error)
        sys.exit(1)


def _prepare_process() -> None:
    # Banks and histories are millions of objects with no cycles. Looking for some is slow.
    gc.set_threshold(50_000, 20, 20)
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
        "answer is saved: start again and type the same name to carry on."
    )
