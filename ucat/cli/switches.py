"""The original's switches, as in `ucat /Ibank /Pdata /A4.5 /S /D`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ucat.errors import UsageError

# /D, /S and /A may run together. A file's name takes the rest, slashes and all.
_SWITCH = re.compile(
    r"""
      /(?P<debug>D)(?=/|$)
    | /(?P<supervisor>S)(?=/|$)
    | /A(?P<accuracy>[0-9]*[.,]?[0-9]+)(?=/|$)
    | /I(?P<bank>.+)
    | /P(?P<history>.+)
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_TAKE_A_PATH = ("--history", "--design")  # which may itself start with a slash


def translate(arguments: Sequence[str]) -> list[str]:
    """The same command in today's form. Any other command is returned as it is."""
    if not arguments or not arguments[0].startswith("/"):
        return list(arguments)
    bank = ""
    options: list[str] = []
    for argument in arguments:
        if not argument.startswith("/") or (options and options[-1] in _TAKE_A_PATH):
            options.append(argument)
            continue
        for switch, value in _switches_in(argument):
            match switch:
                case "bank":
                    bank = value
                case "history":
                    options.append(f"--history={value}")
                case "accuracy":
                    options.append(f"--se={value.replace(',', '.')}")
                case "debug" | "supervisor":
                    options.append(f"--{switch}")
    if not bank:
        if options == ["--supervisor"]:
            return options
        raise UsageError("Name the question file with /I, as in: ucat /Igeography.txt /S")
    # DOS names often had no ending, and Notepad adds one unseen.
    if not Path(bank).exists() and Path(f"{bank}.txt").exists():
        bank += ".txt"
    return ["run", *options, "--", bank]


def _switches_in(argument: str) -> Iterator[tuple[str, str]]:
    """Each one's name in `_SWITCH`, and its value."""
    rest = argument
    while rest:
        found = _SWITCH.match(rest)
        if not found or not found.lastgroup:
            raise UsageError(
                f"{argument} is none of the switches /Ibank, /Pdata, /A4.5, /S and /D. "
                "To sit a test from a file, type: ucat run FILE"
            )
        yield found.lastgroup, found[found.lastgroup]
        rest = rest[found.end() :]
