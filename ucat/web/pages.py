"""Each step as a page, from the templates in `templates/`."""

import hashlib
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader

from ucat.classroom.display import html
from ucat.classroom.sitting.remote import View

_MEDIA_TYPES = {
    "sitting.css": "text/css",
    "sitting.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


@cache
def static_files() -> dict[str, tuple[bytes, str]]:
    """The contents and media type of each."""
    folder = files("ucat.web") / "static"
    return {name: ((folder / name).read_bytes(), kind) for name, kind in _MEDIA_TYPES.items()}


@cache
def _environment() -> Environment:
    return html.environment().overlay(loader=PackageLoader("ucat.web"))


@cache
def _edition() -> str:
    """Goes in the static files' addresses, so that browsers may keep them."""
    return hashlib.sha256(b"".join(data for data, _ in static_files().values())).hexdigest()[:8]


def compile_all() -> None:
    """Before the first student waits for it."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def render(template: str, title: str, view: View | None = None, **values: object) -> str:
    page = _environment().get_template(f"{template}.html")
    return page.render(title=title, view=view, edition=_edition(), **values)


def of_step(title: str, view: View, given: str = "") -> str:
    """`given` was refused, and is shown again."""
    return render("step", title, view, step=view.step, given=given)
