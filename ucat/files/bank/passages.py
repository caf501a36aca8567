"""A passage in a question file: a line such as `passage=Volcanoes`, then its text."""

import hashlib
import re

from ucat.files.bank import lines
from ucat.records import Passage, Picture
from ucat.text import MAX_NAME, MAX_TEXT, tidy

HEADING = re.compile(r"passage *=", re.I)
_NAME_WORDS = 4


def new_passage(text: str, picture: Picture | None = None) -> Passage:
    """For one that comes with no name. Equal passages get the same name, and others don't."""
    text = tidy(text)
    words = " ".join(re.findall(r"\w+", text)[:_NAME_WORDS])[:40]
    digest = hashlib.sha256(repr((text, picture)).encode()).hexdigest()[:6]
    return Passage(f"{words} {digest}".strip(), text, picture)


def read_passage(heading: str, text: str) -> tuple[Passage, list[str]]:
    """The passage, and what is wrong with it."""
    values, faults = lines.read_attributes("", heading)
    passage = Passage(values.pop("passage", ""), text, lines.take_picture(values, faults))
    faults += (f"'{name}' belongs to a question, not to a passage." for name in values)
    if not 0 < len(passage.name) <= MAX_NAME:
        faults.append(f"a passage needs a name of up to {MAX_NAME} characters: passage=Volcanoes.")
    if not text and not passage.picture:
        faults.append("this passage is empty. Put its text on the lines below.")
    if len(text) > MAX_TEXT:
        faults.append(f"this passage is over the limit of {MAX_TEXT:,} characters. Shorten it.")
    return passage, faults


def write_passage(passage: Passage) -> list[str]:
    """Logical lines. Prose is written as it reads, and anything else as one continued line."""
    heading = "; ".join([lines.attribute("passage", passage.name), *lines.picture_parts(passage)])
    if not passage.text:
        return [heading]
    rows = passage.text.split("\n")
    is_prose = all(row[0].isalpha() and not HEADING.match(row) for row in rows if row)
    return (
        [heading, *rows] if is_prose and "\n\n\n" not in passage.text else [heading, passage.text]
    )
