"""Bytes to text. What ucat writes is UTF-8; chardet says what anything else is."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ucat.errors import Fault, FaultyFile, UcatError, UsageError
from ucat.files import disk
from ucat.text import one_line

WESTERN = "cp1252"
# Where a file's only odd characters are signs (×, ½, €), chardet errs, and is less sure than this.
_SURE = 0.1
# What the user has said that files are in. The key None stands for every file.
_chosen: dict[Path | None, str] = {}


class Guess(NamedTuple):
    encoding: str
    sure: bool


class UnclearEncoding(UcatError):
    """Only someone who reads the line can say. `readings` has it in each likely encoding."""

    def __init__(self, source: Path, line: int, readings: dict[str, str]) -> None:
        self.source, self.line, self.readings = source, line, readings
        ways = "".join(f"\n  --encoding {name}  {text}" for name, text in readings.items())
        super().__init__(
            f"{source}:{line}: this file's encoding is unclear. Add the option that shows this "
            f"line rightly, or save the file as UTF-8. A bank is told once, by `ucat check`.{ways}"
        )


def decode(data: bytes, source: Path, *, remember: bool = False) -> tuple[str, str]:
    """The text, and its encoding. `remember` keeps the user's choice in a note beside the file."""
    encoding = encoding_of(data, source)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        what = label(encoding) if _choice_for(source) else "plain"
        raise UcatError(f"{source}: this isn't {what} text. Save it as text, in UTF-8.") from None
    if remember and encoding == _choice_for(source) != _noted_for(source):
        with suppress(OSError):  # a read-only folder is asked again next time
            disk.write(note_of(source), [encoding.encode()])
    return text, encoding


def encoding_of(data: bytes, source: Path) -> str:
    """Raises UnclearEncoding. A file that is plainly Unicode is so, whatever was chosen."""
    _refuse_pasted_lines(data, source)
    guessed = guess(data)
    if guessed.encoding.startswith("utf-"):
        return guessed.encoding
    if told := _choice_for(source) or _noted_for(source):
        return told
    if guessed.sure:
        return guessed.encoding
    for number, line in enumerate(data.splitlines(), 1):
        readings = {name: line.decode(name, "replace") for name in (WESTERN, guessed.encoding)}
        if len(set(readings.values())) > 1:
            raise UnclearEncoding(source, number, _where_they_differ(readings))
    return WESTERN


def guess(data: bytes) -> Guess:
    if b"\0" not in data and not data.startswith(codecs.BOM_UTF8) and _is_utf8(data):
        return Guess("utf-8", sure=True)
    import chardet  # slow to load, and most files are UTF-8

    text = data.rstrip(b"\x1a")  # with the end-of-file byte of DOS, a short file looks binary
    found = chardet.detect(text, max_bytes=len(data) + 1, prefer_superset=True, compat_names=False)
    return Guess(found["encoding"] or "utf-8", sure=found["confidence"] >= _SURE)


def label(encoding: str) -> str:
    """As a text editor's Save As dialog calls it."""
    name = encoding.replace("-sig", " with a byte-order mark")
    return name.replace("utf", "UTF").replace("cp12", "Windows-12")


def choose(source: Path | None, name: str) -> None:
    """Take the user's word for a file's encoding, or with None for every file's."""
    encoding = _codec(name)
    if not encoding:
        raise UsageError(f"'{name}' is no encoding. Try utf-8, windows-1252 or windows-1251.")
    _chosen[source.resolve() if source else None] = encoding


@contextmanager
def assuming(source: Path | None, name: str) -> Iterator[None]:
    """Like `choose`, for the length of one command."""
    choose(source, name)
    try:
        yield
    finally:
        _chosen.clear()


def note_of(source: Path) -> Path:
    """It is beside the file, so that no other PC or account is asked again."""
    return source.with_name(f".{source.stem}.encoding")


def _choice_for(source: Path) -> str | None:
    return _chosen.get(source.resolve()) or _chosen.get(None)


def _noted_for(source: Path) -> str | None:
    try:
        return _codec(note_of(source).read_text("ascii", "replace"))
    except OSError:
        return None


def _codec(name: str) -> str | None:
    """Python's own name for an encoding of text."""
    try:
        "a".encode(name.strip())
    except (LookupError, ValueError):
        return None
    return codecs.lookup(name.strip()).name


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeError:
        return False
    return True


def _refuse_pasted_lines(data: bytes, source: Path) -> None:
    """No one encoding reads a UTF-8 file into which lines of another were pasted."""
    if b"\0" in data or _is_utf8(data):
        return
    odd = [(number, line) for number, line in enumerate(data.splitlines(), 1) if not line.isascii()]
    pasted = [(number, line) for number, line in odd if not _is_utf8(line)]
    # A short line of another encoding is now and then sound UTF-8 too, but never half of them.
    if data.startswith(codecs.BOM_UTF8) or len(pasted) <= len(odd) / 2:
        message = "this line isn't UTF-8, as the rest of the file is. Type it again: "
        faults = (
            Fault(number, message + one_line(line[:200].decode(WESTERN, "replace")))
            for number, line in pasted[:20]
        )
        raise FaultyFile(source, faults)


def _where_they_differ(readings: dict[str, str]) -> dict[str, str]:
    """As much of each as fits on a line of the screen."""
    pairs = zip(*readings.values(), strict=False)
    first = next((place for place, (one, other) in enumerate(pairs) if one != other), 0)
    start = max(first - 24, 0)
    return {name: one_line(text[start : start + 44]) for name, text in readings.items()}
