"""Column headings, reduced to what they say, and the names of columns and rows."""

import re

from ucat.text import one_line, shorten

# Templates add advice, as in "Answer 3 (Optional)" and "Question - max 120 characters".
_ADVICE = re.compile(r"\((?:s\)|(?![a-z0-9]\)))|\s[-–—]\s(?=\D\D)")


def label(heading: str) -> str:
    """`Correct Answer(s) - choose one` is `correctanswer`."""
    words = _ADVICE.split(one_line(heading[:200]).casefold(), maxsplit=1)[0]
    return re.sub(r"[^\w#%]|_", "", words)


def column_letters(index: int) -> str:
    """As a spreadsheet names the column, counting from 0."""
    above, letter = divmod(index, 26)
    return (column_letters(above - 1) if above else "") + chr(ord("A") + letter)


def row_address(sheet: str, row: int) -> str:
    """For a message. `sheet` is empty where the file has only one."""
    return f"sheet '{shorten(sheet)}' row {row}" if sheet else f"row {row}"
