"""A student's name, from whichever columns a sheet has for it."""

import re

from ucat.text import name_key, one_line


def full_name(*, name: str, first: str, last: str) -> str:
    """Beside only "Surname", a column "Name" may hold the whole name, or just its other half."""
    if not first and not last:
        return one_line(name)
    if first and last:
        return one_line(f"{first} {last}")
    if _is_in(first or last, name):
        return one_line(name)
    return one_line(f"{first} {name} {last}")


def _is_in(part: str, name: str) -> bool:
    """As whole words: Li is no part of Lina. Scripts with no capitals may have no spaces either."""
    part, name = name_key(part), name_key(name)
    if part == part.upper():
        return part in name
    return bool(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", name))
