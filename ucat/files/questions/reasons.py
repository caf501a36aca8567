"""Why a question can't come in as it stands."""

from ucat.text import shorten

NO_KEY = "no key: no option is marked as right"
SEVERAL_KEYS = "several keys: more than one option is right"


class UnusableQuestion(Exception):
    """This question can't come in. The argument is the reason."""


class UnclearKey(UnusableQuestion):
    """It can come in as a draft, for the teacher to give its key."""


def another_kind(kind: str) -> UnusableQuestion:
    return UnusableQuestion(f"another kind: {shorten(kind)}")


def needs(what: str) -> UnusableQuestion:
    return UnusableQuestion(f"it needs {what}")
