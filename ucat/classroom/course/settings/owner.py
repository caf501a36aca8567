"""The comment that ends a plain settings file, by which a renamed bank knows it for its own."""

import json
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ucat.classroom.course.same_question import is_sample_of, sample_of
from ucat.records import Bank

_LEAD = b"# The bank's fingerprint, in case it is renamed: "
_QUESTIONS = 10


def owner_line(bank: Bank) -> bytes:
    sample = list(islice(sample_of(bank).items(), _QUESTIONS))
    return b"\n" + _LEAD + json.dumps(sample).encode() + b"\n"


def is_owner(bank: Bank, settings: Path) -> bool | None:
    """None where the file doesn't say, as one written by hand or by 1.0.0 doesn't."""
    _, _, rest = settings.read_bytes().partition(_LEAD)
    with suppress(ValueError, TypeError, AttributeError):
        sample = dict(json.loads(rest.partition(b"\n")[0]))
        return is_sample_of(bank, sample) if sample else None
    return None
