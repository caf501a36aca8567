"""A bank's pictures: one zip beside it, as secret as the bank.

Pillow and zipfile are imported where they are used, so a bank with no pictures never waits.
"""

import hashlib
import io
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ucat.errors import UcatError
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.records import Picture
from ucat.text import MAX_TEXT, one_line

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 5 * 2**20
MAX_TOTAL = 100 * 2**20
MAX_PIXELS = 16_000_000
MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}
_FORMATS = [*MEDIA_TYPES, "BMP"]
_NAME = re.compile(r"\w[\w ().,+-]{0,100}\.(png|jpe?g|gif|webp)", re.I)
_TOO_BIG = f"the picture is over the limit of {MAX_BYTES // 2**20} MB. Save a smaller copy."


def is_picture_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def decoded(data: bytes) -> "Image":
    """Raises UcatError, with a reason that can follow a file's name or a question's number."""
    from PIL import Image

    if len(data) > MAX_BYTES:
        raise UcatError(_TOO_BIG)
    too_many = f"the picture is over the limit of {MAX_PIXELS:,} pixels. Save a smaller copy."
    try:
        with warnings.catch_warnings(action="ignore"):  # our own limit is lower than Pillow's
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise UcatError(too_many)
        image.load()
    except Image.DecompressionBombError:
        raise UcatError(too_many) from None
    except (OSError, SyntaxError, ValueError):
        raise UcatError(
            "the picture is damaged, or isn't a PNG, JPEG, GIF, WebP or BMP. Save it as a PNG."
        ) from None
    return image


def media_type(data: bytes) -> str:
    return MEDIA_TYPES.get(decoded(data).format or "", "image/jpeg")


def new_picture(data: bytes, description: str = "") -> Picture:
    """Checked, and named after its contents. It is stored when its question is saved."""
    image = decoded(data)
    kind = "jpg" if image.format in ("JPEG", "MPO") else str(image.format).lower()
    if kind == "bmp":
        image.save(packed := io.BytesIO(), "PNG")
        return new_picture(packed.getvalue(), description)
    name = f"{hashlib.sha256(data).hexdigest()[:16]}.{kind}"
    return Picture(name, one_line(description)[:MAX_TEXT], data)


def picture_from_file(path: Path, description: str = "") -> Picture:
    with disk.open_to_read(path) as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return new_picture(data, description)
    except UcatError as error:
        raise UcatError(f"{path}: {error}") from None


class PictureFile:
    """The zip of a bank's pictures, plain or encrypted. It is read when one is first wanted."""

    def __init__(self, path: Path, keys: Keys | None = None) -> None:
        self.path, self._keys = path, keys
        self._read: tuple[object, dict[str, bytes]] = None, {}  # with the file's state then

    @classmethod
    def beside(cls, bank: Path, keys: Keys | None) -> "PictureFile":
        return cls(bank.with_name(f"{bank.stem}.pictures{'.sec' if keys else '.zip'}"), keys)

    def has(self, picture: Picture) -> bool:
        return picture.name in self._contents()

    def read(self, picture: Picture) -> bytes:
        """Raises UcatError if it is missing."""
        if picture.data is not None:
            return picture.data
        if not self.has(picture):
            raise UcatError(f"{self.path}: the picture {picture.name} is missing.")
        return self._contents()[picture.name]

    def loaded(self, picture: Picture) -> Picture:
        return replace(picture, data=self.read(picture))

    def with_added(self, pictures: Iterable[Picture]) -> bytes | None:
        """The zip with those that bring their data, or None if it has them all.

        None is ever removed, as the bank's backup may still name it.
        """
        import zipfile

        new = {picture.name: picture.data for picture in pictures if picture.data is not None}
        if not new or new.items() <= self._contents().items():
            return None
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in (self._contents() | new).items():
                archive.writestr(zipfile.ZipInfo(name), data)
        if packed.tell() > MAX_TOTAL:
            raise self._over_limit()
        return packed.getvalue()

    def add(self, pictures: Iterable[Picture]) -> None:
        if data := self.with_added(pictures):
            storage.write(self.path, data, self._keys)

    def _contents(self) -> dict[str, bytes]:
        if not self.path.exists():
            return {}
        status = self.path.stat()
        state = status.st_mtime_ns, status.st_size
        if state != self._read[0]:
            self._read = state, self._unpacked(storage.read_secret(self.path, self._keys))
        return self._read[1]

    def _unpacked(self, data: bytes) -> dict[str, bytes]:
        import zipfile

        from ucat.files import zip_members

        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = archive.infolist()
                if sum(member.file_size for member in members) > MAX_TOTAL:
                    raise self._over_limit()
                # Zipping a folder puts its name in front of each file's.
                return {
                    each.filename.rpartition("/")[2]: zip_members.read(archive, each)
                    for each in members
                }
        except zip_members.DAMAGE:
            raise UcatError(f"{self.path}: this file is damaged. Restore a backup.") from None

    def _over_limit(self) -> UcatError:
        limit = f"{MAX_TOTAL // 2**20} MB"
        return UcatError(f"{self.path}: a bank's pictures can't be over {limit} in all.")
