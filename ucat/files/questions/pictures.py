"""A source's pictures. They come from inside it, never from the web or from another file."""

import base64
import binascii
import io
from collections.abc import Callable, Sequence
from dataclasses import replace

from ucat.errors import UcatError
from ucat.files.bank.pictures import MAX_PIXELS, PictureFile, decoded, media_type, new_picture
from ucat.files.questions.reasons import needs
from ucat.records import Picture, Question

_GAP = 16  # pixels between two pictures


def checked_picture(read: Callable[[], bytes | None], description: str = "") -> Picture:
    """Raises UnusableQuestion."""
    data = read()
    if data is None:
        raise needs("a picture that isn't in this file")
    if b"<svg" in data[:2000] and data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        from ucat.files.questions.svg import drawn  # few sources need resvg

        data = drawn(data)
    try:
        return new_picture(data, description)
    except UcatError as error:
        raise needs(f"a picture, but {str(error).rstrip('.')}") from None


def from_base64(text: str) -> bytes | None:
    """Of bare base64, or of an address such as `data:image/png;base64,…`."""
    try:
        return base64.b64decode(text.rpartition(",")[2]) or None
    except (binascii.Error, ValueError):
        return None


def data_address(picture: Picture) -> str:
    data = picture.data or b""
    return f"data:{media_type(data)};base64,{base64.b64encode(data).decode()}"


def with_data(question: Question, pictures: PictureFile) -> Question:
    """With its pictures loaded, to take it out of its bank."""
    passage = question.passage
    if passage and passage.picture:
        question = replace(
            question, passage=replace(passage, picture=pictures.loaded(passage.picture))
        )
    if question.picture:
        question = replace(question, picture=pictures.loaded(question.picture))
    return question


def one_picture(pictures: Sequence[Picture]) -> Picture | None:
    """A question holds one, so several are set one above another."""
    if len(pictures) < 2:
        return pictures[0] if pictures else None
    from PIL import Image  # slow to load

    images = []
    width = height = 0
    for picture in pictures:
        images.append(decoded(picture.data or b"").convert("RGBA"))
        width, height = max(width, images[-1].width), height + images[-1].height + _GAP
        if width * height > MAX_PIXELS:
            raise needs(f"pictures that together are over the limit of {MAX_PIXELS:,} pixels")
    page, top = Image.new("RGB", (width, height - _GAP), "white"), 0
    for image in images:
        page.paste(image, (0, top), image)
        top += image.height + _GAP
    page.save(data := io.BytesIO(), "PNG")
    return checked_picture(data.getvalue, " ".join(each.description for each in pictures))
