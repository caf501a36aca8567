"""Zip archives from other tools, unpacked in memory and within the limits."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ucat.errors import UcatError
from ucat.files import zip_members
from ucat.files.storage import MAX_BYTES

ZIP_START = b"PK\x03\x04"
_MAX_ELEMENTS = 6_000_000  # more would take minutes. A workbook's cell has two or three
_MAX_MEMBERS = 20_000
# Real XML shrinks 10 to 100 times; a run of one tag shrinks 1,000 times.
_MAX_RATIO = 300
_HARMLESS_SIZE = 4 * 2**20  # bytes, at any ratio
_XML = (".xml", ".qti", ".rels")
_PASSWORD_FLAG = 1
_MAX_MEDIA = 8 * 2**20  # bytes read of one picture: enough to show that it is over its limit
_RELATIONSHIP = re.compile(r"<(?:\w+:)?Relationship\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(\w{1,20})=(["'])(.*?)\2""")


class Link(NamedTuple):
    kind: str
    target: str  # a member's name, or empty for something outside the archive


class Package:
    """An archive. Its XML is unpacked at once, and a picture only when it is asked for."""

    def __init__(self, data: bytes, source: Path) -> None:
        self.source = source
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            self._members = {member.filename: member for member in self._archive.infolist()}
            wanted = [member for name, member in self._members.items() if _is_wanted(name)]
            _require_within_limits(wanted, len(data), source)
            self.xml = {each.filename: zip_members.read(self._archive, each) for each in wanted}
        except zip_members.DAMAGE:
            raise UcatError(f"{source}: this file is damaged. Save or export it again.") from None
        self._media: dict[str, bytes] = {}
        self._room = min(max(_HARMLESS_SIZE + _MAX_MEDIA, _MAX_RATIO * len(data)), MAX_BYTES)

    def read(self, name: str) -> bytes | None:
        """None if the archive has no such member that can be read."""
        member = self._members.get(name)
        if not member:
            return None
        if name not in self._media:
            try:
                self._media[name] = zip_members.read(self._archive, member, _MAX_MEDIA)
            except zip_members.DAMAGE:
                return None
            self._room -= len(self._media[name])
            if self._room < 0:
                raise UcatError(f"{self.source}: its pictures are over the limit of size.")
        return self._media[name]

    def links(self, part: str) -> dict[str, Link]:
        """What a part of an Office file refers to, by identifier."""
        folder, name = posixpath.split(part)
        text = self.xml.get(f"{folder}/_rels/{name}.rels", b"").decode(errors="replace")
        links = {}
        for found in _RELATIONSHIP.finditer(text):
            given = {key: html.unescape(value) for key, _, value in _ATTRIBUTE.findall(found[1])}
            target = posixpath.normpath(posixpath.join(folder, given.get("Target", "")))
            inside = given.get("TargetMode") != "External"
            kind = given.get("Type", "").rpartition("/")[2]
            links[given.get("Id", "")] = Link(kind, target.lstrip("/") if inside else "")
        return links


def has_too_many_elements(parts: Iterable[bytes]) -> bool:
    """Of XML, counted without parsing it."""
    return sum(part.count(b"<") - part.count(b"</") for part in parts) > _MAX_ELEMENTS


def _is_wanted(name: str) -> bool:
    # Zipping on a Mac adds a shadow of every file.
    return name.lower().endswith(_XML) and not name.startswith("__MACOSX/")


def _require_within_limits(members: list[zipfile.ZipInfo], packed: int, source: Path | str) -> None:
    size = sum(member.file_size for member in members)
    if size > MAX_BYTES:
        raise UcatError(f"{source}: unpacked, this is over the limit of 256 MB. Split it.")
    if len(members) > _MAX_MEMBERS:
        raise UcatError(f"{source}: this is over the limit of {_MAX_MEMBERS:,} files. Split it.")
    if size > max(_HARMLESS_SIZE, _MAX_RATIO * packed):
        raise UcatError(
            f"{source}: this would unpack to over {_MAX_RATIO} times its size, which is past the "
            "limit and unlike any real export. Export it again."
        )
    if any(member.flag_bits & _PASSWORD_FLAG for member in members):
        raise UcatError(f"{source}: this archive has a password. Save it again without one.")
    if not all(map(zip_members.is_bounded, members)):
        raise UcatError(f"{source}: this archive is packed in a rare way. Unpack it first.")
