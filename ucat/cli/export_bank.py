"""`ucat export-bank`."""

from ucat.classroom.authoring import exporting
from ucat.cli import arguments
from ucat.cli.common import check_overwrite, say
from ucat.cli.opening import open_bank


def export_bank(given: arguments.ExportBank) -> None:
    course = open_bank(given.bank)
    exporting.check_name(course, given.output)
    check_overwrite(given.output, force=given.force)
    told = exporting.export(course, given.output)
    readable = " Anyone can read it, keys and all." if course.encrypted else ""
    say(told + readable)
