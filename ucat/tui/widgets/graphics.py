"""Pictures in a terminal, through textual-image.

Importing that library asks the terminal what it can do, and reads the reply from the keyboard's
stream. So it is imported only for a bank with pictures, and never while Textual is reading keys.
"""

import logging
from contextlib import suppress
from typing import Any

from textual.app import App, SuspendNotSupported
from textual.widget import Widget

from ucat.classroom.course.course import Course
from ucat.classroom.sitting.showing import Shows
from ucat.files.bank.pictures import decoded

_LARGEST = 1600, 1200  # pixels: more than a terminal shows, and slower to draw


class _Terminal:
    has_graphics: bool | None = None  # until it is asked


def shows_for(course: Course, app: App[Any] | None = None) -> Shows:
    """`app` is the one that is running, if any."""
    has_pictures = course.pictures.path.exists()  # which takes no reading of the bank
    return Shows.PICTURES if has_pictures and can_show_pictures(app) else Shows.TEXT


def can_show_pictures(app: App[Any] | None = None) -> bool:
    """With Sixel or kitty's graphics. Coloured blocks are too coarse for a diagram's labels."""
    if _Terminal.has_graphics is None and app is None:
        _Terminal.has_graphics = _ask_terminal()
    elif _Terminal.has_graphics is None and app:
        with suppress(SuspendNotSupported), app.suspend():
            _Terminal.has_graphics = _ask_terminal()
    return bool(_Terminal.has_graphics)


def _ask_terminal() -> bool:
    # It logs a traceback if a terminal doesn't reply.
    logging.getLogger("textual_image").addHandler(logging.NullHandler())
    try:
        from textual_image import renderable, widget  # noqa: F401  (each asks something)
    except (ArithmeticError, OSError, ValueError):  # a terminal with no size, or an odd reply
        return False
    return renderable.Image in (renderable.SixelImage, renderable.TGPImage)


def picture_widget(data: bytes) -> Widget:
    """Only where `can_show_pictures`. Raises UcatError for a damaged picture."""
    from PIL import Image, ImageOps
    from textual_image import widget

    from ucat.tui.widgets.sixel import SixelPicture

    image = ImageOps.exif_transpose(decoded(data)).convert("RGBA")
    image.thumbnail(_LARGEST)
    # Diagrams are often black lines on nothing, which a dark screen would hide.
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    kind = widget.TGPImage if widget.Image is not widget.SixelImage else SixelPicture
    return kind(on_white.convert("RGB"), classes="picture")


def has_graphics() -> bool:
    """What the terminal said, without asking it."""
    return bool(_Terminal.has_graphics)
