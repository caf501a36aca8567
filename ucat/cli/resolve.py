"""`ucat resolve`."""

import typer

from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.protection.findings import Finding
from ucat.cli import arguments
from ucat.cli.common import confirm, interactive, say
from ucat.cli.opening import open_course
from ucat.errors import UcatError, UsageError

_OPTIONS = "Nothing was changed. To go on, add --keep or --set-aside: see `ucat resolve --help`."


def resolve(given: arguments.Resolve) -> None:
    if given.keep and given.set_aside:
        raise UsageError("Give --keep or --set-aside, not both.")
    course = open_course(given.bank, given.history)
    decided = given.keep or given.set_aside
    if not decided and not interactive() and (found := integrity.findings(course)):
        say("\n".join(map(integrity.described, found)))
        raise UcatError(_OPTIONS)
    go_through(course, keep=given.keep if decided else None)
    say("Nothing is amiss with the files.")


def go_through(course: Course, *, keep: bool | None = None) -> None:
    """Resolve each finding. Unless `keep` decides them all, the supervisor is asked."""
    for finding in integrity.in_turn(course):
        say(integrity.described(finding))
        say(integrity.resolve(course, finding, keep=_ask(finding) if keep is None else keep))


def _ask(finding: Finding) -> bool:
    """Whether to keep the files in question."""
    if choice := finding.choice:
        say(f"  1. {choice.set_aside}\n  2. {choice.keep}")
        while (number := typer.prompt("Which?", type=int, err=True)) not in (1, 2):
            say("Type 1 or 2.")
        return bool(number == 2)
    if not confirm("Go on with the files as they are?"):
        raise UcatError("This is left as it is. Put the missing file back, or run this again.")
    return False
