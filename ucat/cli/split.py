"""`ucat split`."""

from ucat.classroom.authoring import splitting
from ucat.cli import arguments
from ucat.cli.common import say
from ucat.cli.opening import SITE_PASSPHRASE, new_keys, open_bank
from ucat.errors import UsageError
from ucat.files.cipher import Keys


def split(given: arguments.Split) -> None:
    course = open_bank(given.bank)
    if given.own_passphrases and not course.encrypted:
        raise UsageError(f"{given.bank}: this bank has no passphrase. Use `ucat encrypt` first.")
    planned = splitting.plan_split(course, given.sites)
    splitting.check_folder(course, planned, given.output)
    keys: list[Keys | None]
    if given.own_passphrases:
        keys = [
            new_keys(f"{SITE_PASSPHRASE}{number}", f"New passphrase for {name}")
            for number, name in enumerate(planned.parts, 1)
        ]
    elif course.encrypted:
        keys = [course.bank_keys or new_keys()] * given.sites  # the original's .SEC has none
    else:
        keys = [None] * given.sites
    said = splitting.write_parts(course, planned, given.output, keys)
    say(f"{planned.summary}\n{said}")
