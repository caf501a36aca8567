"""Reading a member of any zip in bounded memory, whatever size it claims."""

import zipfile
import zlib
from typing import IO

# What zipfile raises for damage. RuntimeError covers a password and an unknown method.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def is_bounded(member: zipfile.ZipInfo) -> bool:
    """Whether it can be unpacked a piece at a time. With bzip2, a few bytes give gigabytes."""
    return member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Raises one of DAMAGE. Always read it with a size."""
    if not is_bounded(member) or member.header_offset < 0:
        raise zipfile.BadZipFile(member.filename)
    return archive.open(member)


def read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int | None = None) -> bytes:
    """Its first `most` bytes, or else as many as it claims to have. Raises one of DAMAGE."""
    with opened(archive, member) as file:
        # One byte more reaches the end, where the checksum is compared.
        return file.read(member.file_size + 1 if most is None else most)
