"""`ucat split`."""

from ucat.classroom.authoring import splitting
from ucat.cli import arguments
from ucat.cli.common import say
from ucat.cli.opening import SITE_PASSPHRASE, new_keys, open_course
from ucat.errors import UsageError


def split(given: arguments.Split) -> None:
    course = open_course(given.bank, None, writing=True)
    if given.own_passphrases and not course.encrypted:
        raise UsageError(f"{given.bank}: this bank has no passphrase. Use `ucat encrypt` first.")
    planned = splitting.plan_split(course, given.sites)
    splitting.check_folder(course, planned, given.output)
    keys = []
    if given.own_passphrases:
        keys = [
            new_keys(f"{SITE_PASSPHRASE}{number}", f"New passphrase for {name}")
            for number, name in enumerate(planned.parts, 1)
        ]
    said = splitting.write_parts(course, planned, given.output, keys)
    say(f"{planned.summary}\n{said}")
