"""`ucat backup`, `restore`, `forget` and `new-year`."""

from functools import partial

from ucat.classroom.housekeeping import backups, erasing, restoring
from ucat.classroom.housekeeping.new_year import WHAT_HAPPENS, start_new_year
from ucat.classroom.housekeeping.people import find_people
from ucat.cli import arguments
from ucat.cli.common import check_overwrite, confirm, progress_bar, say, warn
from ucat.cli.opening import open_existing, with_keys
from ucat.errors import UcatError


def backup(given: arguments.Backup) -> None:
    course = open_existing(given.bank, given.history)
    path = given.output or backups.suggested_name(course.path)
    backups.check_name(course, path)
    check_overwrite(path, force=given.force)
    backups.back_up(course, path)
    say(f"Wrote {path}.")


def restore(given: arguments.Restore) -> None:
    prepared = with_keys(partial(restoring.prepare, given.backup, given.output))
    if prepared.replaces:
        _require_consent(prepared.warning, "Restore it?", yes=given.yes)
    say(restoring.restore(prepared))


def forget(given: arguments.Forget) -> None:
    course = open_existing(given.bank, given.history, writing=True)
    person, *namesakes = find_people(course, given.student)
    if namesakes:
        who = "\n".join(f"  {each}" for each in [person, *namesakes])
        wanted = "an ID" if person.ids else "the name with its site"
        raise UcatError(
            f"Several students have that name, so nobody was erased. Give {wanted}:\n{who}"
        )
    if not given.yes:
        _require_consent(f"{person}. {erasing.WHAT_HAPPENS}", "Erase them?", yes=False)
    with progress_bar("Erasing") as progress:
        erased = erasing.erase(course, person, progress)
    if erased.left:
        raise UcatError("\n".join(erased.lines()))
    say("\n".join(erased.lines()))


def new_year(given: arguments.NewYear) -> None:
    course = open_existing(given.bank, given.history, writing=True)
    _require_consent(WHAT_HAPPENS, "Start a new year?", yes=given.yes)
    say(f"A new year has begun. The old one is in {start_new_year(course)}.")


def _require_consent(what_happens: str, question: str, *, yes: bool) -> None:
    warn(what_happens)
    if not yes and not confirm(question):
        raise UcatError("Nothing was changed. In a script, add --yes.")
