"""Self-contained, printable HTML pages, from the Jinja2 templates in `templates/`.

Every text that a template is given is escaped. A new kind of page extends `page.html`, and
`blocks.html` sets out any block of a report.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ucat.classroom.display import svg
from ucat.classroom.display.blocks import Block, Column, TextTable
from ucat.files import disk
from ucat.formulas import as_html
from ucat.text import safe

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def environment() -> "Environment":
    import jinja2  # slow to load, and most runs write no page
    from markupsafe import Markup

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ucat.classroom.display"),
        autoescape=True,
        finalize=_without_control_characters,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.globals["svg"] = svg
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters["typeset"] = lambda text: Markup(as_html(safe(str(text))))
    templates.filters["rows_of"] = lambda table, cell: map(Markup, _rows(table, cell))
    return templates


def _rows(table: TextTable[Any], cell: Callable[[Column[Any], str], str]) -> Iterator[str]:
    """`cell` is a macro, so what it makes is escaped. It sets out each different cell once."""
    columns = (map(cache(partial(cell, each)), each.cells(table.rows)) for each in table.columns)
    return map("".join, zip(*columns, strict=True))


def _without_control_characters(value: object) -> object:
    is_markup = hasattr(value, "__html__")  # what a macro has made, and so escaped already
    return safe(value) if isinstance(value, str) and not is_markup else value


def write(path: Path, template: str, **values: object) -> None:
    parts = environment().get_template(template).generate(values)
    disk.write_private(path, (part.encode() for part in parts))


def write_report(path: Path, title: str, sections: Iterable[Sequence[Block]]) -> None:
    """In print, each section starts a new page."""
    write(path, "report.html", title=title, sections=sections)
