"""Text that stays text on a screen."""

from rich.text import Text

from ucat.text import safe


def plain(text: str, style: str = "") -> Text:
    """Users' text for any widget. A bare `str` would be read as markup."""
    return Text.assemble((safe(text), style))  # Text's own style would run on into what is added
