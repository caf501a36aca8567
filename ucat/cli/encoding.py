"""`--encoding`, which every command that reads a file takes."""

import inspect
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any

from typer import Option

_HELP = "The text file's encoding, such as windows-1252, where ucat can't tell."
PARAMETER = inspect.Parameter(
    "encoding",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[str | None, Option(metavar="NAME", help=_HELP)],
)
# Arguments, by their names in `arguments.py`. Where a command is given a file from elsewhere,
# the option is about that file alone: its bank may well be in another encoding.
_FROM_ELSEWHERE = ("source", "sheet", "roster", "groups", "replay")
_OWN = ("bank", "file", "history", "histories")


def applies_to(takes: inspect.Signature) -> bool:
    return any(name in takes.parameters for name in (*_FROM_ELSEWHERE, *_OWN))


def assuming(encoding: str | None, given: dict[str, Any]) -> AbstractContextManager[None]:
    if not encoding:
        return nullcontext()
    from ucat.files import decoding  # chardet is slow to load, and help doesn't need it

    source = next((given[name] for name in _FROM_ELSEWHERE if given.get(name)), None)
    return decoding.assuming(source, encoding)
