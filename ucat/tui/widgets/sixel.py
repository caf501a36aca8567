"""textual-image's Sixel widget, mended for xterm. Import it only through `graphics`."""

import re
from typing import Any

from textual.app import ComposeResult
from textual_image.widget import sixel

_DEFINITION = re.compile(r"(#[0-9]+);2;[0-9]+;[0-9]+;[0-9]+")


class _Drawing(sixel._ImageSixelImpl):
    def _image_to_sixels(self, *args: Any, **kwargs: Any) -> str:
        # The library counts on a colour's definition to select it too. xterm 379 doesn't, and
        # paints each colour's first stretch in the one before.
        return _DEFINITION.sub(r"\g<0>\1", super()._image_to_sixels(*args, **kwargs))


class SixelPicture(sixel.Image, Renderable=sixel.Image._Renderable):
    def compose(self) -> ComposeResult:
        yield _Drawing(self.image)
