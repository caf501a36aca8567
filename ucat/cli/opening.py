"""Opening a command's files, and asking for a passphrase where they need one."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from getpass import getpass
from pathlib import Path
from typing import TypeVar

from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import original_sec
from ucat.classroom.course.protection.encryption import NO_RECOVERY, check_new_passphrase
from ucat.cli.common import interactive, warn
from ucat.errors import UcatError, WrongPassphrase
from ucat.files import storage
from ucat.files.cipher import Keys

T = TypeVar("T")
_MOST_TRIES = 3
SITE_PASSPHRASE = "UCAT_PASSPHRASE_"  # and a site's number


def with_keys(job: Callable[[Keys | None], T], keys: Keys | None = None) -> T:
    """Do a job, asking for the passphrase only if it turns out to need one."""
    scripted = os.environ.get("UCAT_PASSPHRASE")
    if scripted and not keys:
        keys = Keys(scripted)
    tries = 0
    while True:
        try:
            return job(keys)
        except WrongPassphrase as error:
            if not interactive() and keys is None:
                raise UcatError(f"{error} In a script, put it in UCAT_PASSPHRASE.") from None
            if not interactive() or scripted or tries == _MOST_TRIES:
                raise
            if keys:
                warn(str(error))
            keys = Keys(getpass("Passphrase: "))
            tries += 1


def keys_of(path: Path, first_try: Keys | None = None) -> Keys | None:
    """The keys that open one file, or None if it needs none."""
    if storage.form_of(path) is not storage.Form.ENCRYPTED:
        return None

    def tried(keys: Keys | None) -> Keys | None:
        storage.try_keys(path, keys)
        return keys

    return with_keys(tried, first_try)


def scripted_keys() -> list[Keys]:
    """All that a script has given: the bank's passphrase, and each site's."""
    names = ["UCAT_PASSPHRASE", *sorted(n for n in os.environ if n.startswith(SITE_PASSPHRASE))]
    return [Keys(given) for name in names if (given := os.environ.get(name))]


def keys_among(path: Path, known: Iterable[Keys]) -> Keys | None:
    """As `keys_of`, where each of several files may have a passphrase of its own."""
    if storage.form_of(path) is not storage.Form.ENCRYPTED:
        return None
    for keys in known:
        with suppress(WrongPassphrase):
            storage.try_keys(path, keys)
            return keys
    if not interactive():
        raise WrongPassphrase(
            f"{path}: this file needs another passphrase. In a script, put it in UCAT_PASSPHRASE, "
            f"and any more in {SITE_PASSPHRASE}1, {SITE_PASSPHRASE}2 and so on."
        )
    return keys_of(path, Keys(getpass(f"Passphrase for {path}: ")))


def new_keys(variable: str = "UCAT_PASSPHRASE", prompt: str = "New passphrase") -> Keys:
    """For a passphrase that is being chosen. A script gives it in this environment variable."""
    if scripted := os.environ.get(variable):
        check_new_passphrase(scripted, scripted)
        return Keys(scripted)
    if not interactive():
        raise UcatError(f"A new passphrase is needed. In a script, put it in {variable}.")
    warn(NO_RECOVERY)
    while True:
        first = getpass(f"{prompt}: ")
        second = getpass("The same again: ")
        try:
            check_new_passphrase(first, second)
        except UcatError as error:
            warn(str(error))
        else:
            return Keys(first)


def open_bank(bank: Path) -> Course:
    """For commands that never read the history, and so shouldn't ask for its passphrase."""
    return with_keys(lambda keys: Course(bank, keys=keys, bank_only=True))


def open_course(
    bank: Path, history: Path | None, *, writing: bool = False, unchecked: bool = False
) -> Course:
    """`writing` is for commands that change the bank or the history."""
    course = with_keys(lambda keys: Course(bank, history, keys, unchecked=unchecked))
    if writing and course.needs_new_passphrase:
        course.file.checked()  # before anyone chooses a passphrase in vain
        warn(original_sec.ONLY_READ)
        return course.reopened(new_keys())
    return course


def open_existing(bank: Path, history: Path | None, *, writing: bool = False) -> Course:
    """A history that is named must exist, or a slip in its name would pass for an empty one."""
    course = open_course(bank, history, writing=writing)
    if history and not course.history.path.exists():
        raise UcatError(f"{history}: there is no such file. Check the name.")
    return course


def open_results(bank: Path, history: Path | None, *, writing: bool = False) -> Course:
    """For commands that measure what a history holds."""
    course = open_existing(bank, history, writing=writing)
    course.require_questions()
    return course
