"""Zip archives from other tools, unpacked in memory and within the limits."""

import io
import zipfile
import zlib
from pathlib import Path

from ucat.errors import UcatError
from ucat.files.storage import MAX_BYTES

ZIP_START = b"PK\x03\x04"
_MAX_MEMBERS = 20_000
# Real XML shrinks 10 to 100 times; a run of one tag shrinks 1,000 times.
_MAX_RATIO = 300
_HARMLESS_SIZE = 4 * 2**20  # bytes, at any ratio
_XML = (".xml", ".qti", ".rels")
_PASSWORD_FLAG = 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


def xml_members(data: bytes, source: Path | str) -> dict[str, bytes]:
    """The XML files of an archive, by name. Pictures and the like are never unpacked."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if _is_wanted(member.filename)]
            _require_within_limits(members, len(data), source)
            return {member.filename: _read(archive, member) for member in members}
    except _DAMAGE:
        raise UcatError(f"{source}: this file is damaged. Save or export it again.") from None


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
    # The other methods can't be unpacked a bounded piece at a time.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise UcatError(f"{source}: this archive is packed in a rare way. Unpack it first.")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        # With no size given, a member that lies about its own would be unpacked whole.
        return file.read(member.file_size + 1)
