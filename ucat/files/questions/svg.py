"""An SVG drawing as a PNG, through resvg. A bank holds only pictures that a terminal can show."""

from functools import partial

import resvg_py
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from ucat.files.questions.reasons import needs

_MAX_BYTES = 2**20
_SIDE = 800  # pixels of the square that it is fitted into
_INSIDE = ("#", "data:image/png", "data:image/jpeg")
_NOT_DRAWN = {"foreignObject", "filter"}  # resvg skips the first, and the second can take minutes


def drawn(data: bytes) -> bytes:
    """Raises UnusableQuestion where the PNG wouldn't show all that the drawing does."""
    unusable = needs("an SVG drawing that ucat can't draw. Save it as a PNG")
    if len(data) > _MAX_BYTES:
        raise unusable
    try:
        text = data.decode("utf-8-sig")
        elements = list(fromstring(text).iter())
        tags = {element.tag.rpartition("}")[2] for element in elements}
        links = (v for e in elements for name, v in e.attrib.items() if name.endswith("href"))
        # resvg would read a file that a link names.
        if tags & _NOT_DRAWN or not all(link.startswith(_INSIDE) for link in links):
            raise unusable
        draw = partial(
            resvg_py.svg_to_bytes, text, background="white", width=_SIDE, height=_SIDE, dpi=96
        )
        wordless = draw(skip_system_fonts=True)
        picture = draw() if "text" in tags else wordless
    except (ParseError, DefusedXmlException, ValueError):
        raise unusable from None
    if "text" in tags and picture == wordless:  # this PC has no font for its labels
        raise unusable
    return picture
