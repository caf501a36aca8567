"""The one form in which users' text is kept, whatever it was typed or saved with."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MAX_TEXT = 10_000
MAX_NAME = 200

_PLAIN = {
    **dict.fromkeys("‘’‚", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("\u00a0\u2007\u202f\t", " "),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
}
# Escape codes would reach the terminal, and direction overrides can disguise a line.
_UNSAFE = (
    "\x00-\x09\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff"
)
# Any of those characters. An escape takes the rest of its colour code with it.
_ODD = re.compile(f"[{''.join(_PLAIN)}{_UNSAFE}](?:(?<=\x1b)\\[[0-9;]*[A-Za-z])?")


def safe(text: str) -> str:
    """Text with no control characters but line feeds, and with plain quotes and spaces."""
    if text.isascii() and text.isprintable():  # nearly all text, and far quicker to tell
        return text
    text = _ODD.sub(lambda found: _PLAIN.get(found[0], ""), text.replace("\r\n", "\n"))
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> str:
    """A question or option as a bank holds it. Later lines keep their indent, for code."""
    text = safe(text).strip()
    return "\n".join(map(str.rstrip, text.split("\n"))) if "\n" in text else text


def one_line(text: str) -> str:
    """A name, topic or table cell."""
    return " ".join(safe(text).split())


def name_key(name: str) -> str:
    """Equal for two spellings of a name that differ only in case or spacing."""
    return one_line(name).casefold()


def search_key(text: str) -> str:
    """Also without accents, for finding a name from what is typed."""
    letters = unicodedata.normalize("NFKD", name_key(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def shorten(text: str, width: int = 40) -> str:
    """One line of at most `width` characters."""
    line = one_line(text[: width * 20])  # no need to clean all of a long text
    return line if len(line) <= width else line[: width - 1] + "…"


def some_of(
    items: Sequence[T], most: int = 8, *, width: int = 60, text: Callable[[T], str] = str
) -> str:
    """`Ann, Bo and 3 more`. Semicolons part them if a name such as `Lee, Ann` would read as two."""
    shown = [shorten(text(item), width) for item in items[:most]]
    has_comma = any("," in each.partition(" (")[0] for each in shown)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ("; " if has_comma else ", ").join(shown) + more


def count(number: int, noun: str) -> str:
    """`1 question`, `1,200 questions`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
