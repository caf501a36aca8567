"""A history's bytes as text, and its text as blocks: one for each sitting."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ucat.errors import UcatError
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.decoding import encoding_of, guess
from ucat.files.history.blocks import FORMAT
from ucat.files.storage import Contents, Form

MAX_LINE = 1 << 22
_FIRST_WORD = b"Test-taker"
_FIRST_LINE = re.compile(r"[ \t]*Test-taker(?:'|’)s name:".encode())
_HEAD = 200_000  # bytes that decide the encoding


def split_blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same UTF-8, cut before each sitting. The first block is what stands above them."""
    held: list[bytes] = []  # the block so far
    size = 0
    unfinished_line = b""
    for piece in chain(pieces, [None]):
        data = unfinished_line + (piece or b"")
        start = 0
        end = len(data) if piece is None else data.rfind(b"\n") + 1
        for first_line in _first_lines(data, end):
            yield b"".join([*held, data[start:first_line]])
            held, size, start = [], 0, first_line
        held.append(data[start:end])
        size += end - start
        unfinished_line = data[end:]
        if size > storage.MAX_BYTES or len(unfinished_line) > MAX_LINE:
            raise UcatError("This isn't a history: a line or a sitting in it is far too long.")
    yield b"".join(held)


def _first_lines(data: bytes, end: int) -> Iterator[int]:
    """Where each starts. Finding a word is several times quicker than trying every line."""
    word = data.find(_FIRST_WORD, 0, end)
    while word >= 0:
        line = data.rfind(b"\n", 0, word) + 1
        if _FIRST_LINE.match(data, line):
            yield line
        next_line = data.find(b"\n", word) + 1 or end
        word = data.find(_FIRST_WORD, next_line, end)


def decoded(utf8: bytes) -> str:
    return utf8.decode(errors="replace")  # a crash can cut a character in two


def with_encoding(contents: Contents) -> tuple[str, Iterator[bytes]]:
    """The encoding, and all of the bytes again."""
    pieces = iter(contents)
    head = b""
    for piece in pieces:
        head += piece
        if FORMAT.encode() in head:
            return "utf-8", chain([head.removeprefix(codecs.BOM_UTF8)], pieces)
        if len(head) > _HEAD:
            break
    # The head may end in half a character.
    sample = head.rstrip(bytes(range(0x80, 0x100)))
    return encoding_of(sample, contents.path), chain([head], pieces)


def blocks_of(contents: Contents) -> Iterator[str]:
    """As `split_blocks` cuts them."""
    return map(decoded, split_blocks(utf8_of(contents)))


def utf8_of(contents: Contents, encoding: str = "") -> Iterator[bytes]:
    """In pieces of any size, with line feeds for any line ends. Most histories need no decoding."""
    encoding, pieces = (encoding, iter(contents)) if encoding else with_encoding(contents)
    if encoding != "utf-8":
        pieces = (text.encode() for text in codecs.iterdecode(pieces, encoding, "replace"))
    after_return = False
    for piece in filter(None, pieces):
        rest = piece.removeprefix(b"\n") if after_return else piece
        after_return = piece.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest


def is_history(head: bytes) -> bool:
    """By its first sitting, which a few lines of remarks may stand above."""
    text = head.decode(guess(head).encoding, "replace")
    preface, *blocks = split_blocks([text.replace("\r\n", "\n").replace("\r", "\n").encode()])
    return bool(blocks) and not re.search(r"^\s*[0-9]+\s*(;.*)?$", decoded(preface), re.M)


def records_of(path: Path, keys: Keys | None) -> Iterator[bytes]:
    """Any file's exact bytes. A history's come a sitting at a time, so damage costs only one."""
    with Contents(path, keys) as contents:
        pieces = iter(contents)
        head = next(pieces, b"")
        if contents.form is Form.ENCRYPTED:
            yield from chain([head], pieces)
        elif is_history(head):
            yield from filter(None, split_blocks(chain([head], pieces)))
        else:
            yield storage.read(path)
    contents.require_sound()
