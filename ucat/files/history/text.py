"""A history's bytes as text, and its text as blocks: one for each sitting."""

import codecs
import io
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
_START = re.compile(r"\n[ \t]*Test-taker['’]s name:")
_HEAD = 200_000  # bytes that decide the encoding


def split_blocks(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, cut before each sitting. The first block is what stands above them."""
    held: list[str] = []  # the block so far
    size = 0
    unfinished_line = ""
    for piece in chain(pieces, [None]):
        # The added line feed lets a sitting be found on the piece's first line.
        text = "\n" + unfinished_line + (piece or "")
        start = 1
        end = len(text) if piece is None else text.rfind("\n") + 1
        for found in _START.finditer(text, 0, end):
            yield "".join([*held, text[start : found.start() + 1]])
            held, size = [], 0
            start = found.start() + 1
        held.append(text[start:end])
        size += end - start
        unfinished_line = text[end:]
        if size > storage.MAX_BYTES or len(unfinished_line) > MAX_LINE:
            raise UcatError("This isn't a history: a line or a sitting in it is far too long.")
    yield "".join(held)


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
    """As `split_blocks` cuts them, with line feeds for any line ends."""
    encoding, pieces = with_encoding(contents)
    # A crash can cut a character in two.
    characters = codecs.getincrementaldecoder(encoding)("replace")
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    return split_blocks(decoder.decode(piece, final=not piece) for piece in chain(pieces, [b""]))


def utf8_of(contents: Contents, encoding: str = "") -> Iterator[bytes]:
    """The text of `blocks_of` in pieces of any size. Most histories need no decoding for that."""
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
    blocks = list(split_blocks([text.replace("\r\n", "\n").replace("\r", "\n")]))
    return len(blocks) > 1 and not re.search(r"^\s*[0-9]+\s*(;.*)?$", blocks[0], re.M)


def records_of(path: Path, keys: Keys | None) -> Iterator[bytes]:
    """Any file's exact bytes. A history's come a sitting at a time, so damage costs only one."""
    with Contents(path, keys) as contents:
        pieces = iter(contents)
        head = next(pieces, b"")
        if contents.form is Form.ENCRYPTED:
            yield from chain([head], pieces)
        elif is_history(head):
            # Latin-1 maps bytes to characters and back, unchanged.
            blocks = split_blocks(piece.decode("latin-1") for piece in chain([head], pieces))
            yield from (block.encode("latin-1") for block in blocks if block)
        else:
            yield storage.read(path)
    contents.require_sound()
