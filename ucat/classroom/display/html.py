"""One self-contained, printable HTML page. Every text that comes in is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain
from pathlib import Path

from ucat.files import disk
from ucat.text import safe

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.8em; margin: 0 0 .5em; }
h2 { font-size: 1.3em; margin: 1.8em 0 .5em; border-bottom: 2px solid #1f5fa8; }
h3 { font-size: 1.05em; margin: 1.3em 0 .3em; }
h1, h2, h3, h2 + p, h3 + p { break-after: avoid; }
h1, h2, p, td { overflow-wrap: anywhere; }
p { margin: .5em 0; white-space: pre-wrap; }
p.alert { border-left: 4px solid #b45309; background: #fdf3e3; padding: .3em .7em; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: .6em 0; font-size: .93em;
  font-variant-numeric: tabular-nums; }
th, td { padding: .15em .6em; text-align: left; vertical-align: top; }
th { border-bottom: 1px solid #1c2330; vertical-align: bottom; }
td { border-bottom: 1px solid #dde1e7; }
td.short, .figure { white-space: nowrap; }
.figure { text-align: right; }
tr, svg, p { break-inside: avoid; }
svg { display: block; width: 100%; max-width: 44rem; margin: .6em 0; font-size: 12px; }
svg text { fill: #1c2330; }
@page { margin: 15mm; }
@media print {
  body { font-size: 9pt; line-height: 1.3; margin: 0; padding: 0; max-width: none; }
  table { font-size: 7.5pt; line-height: 1.3; }
  th, td { padding: .1em .45em; }
  svg { max-width: 135mm; }
  .wide { overflow: visible; }
  .new-page { break-before: page; }
  .new-page h2 { margin-top: 0; }
}
"""
_SHORT = 18  # characters that a cell keeps on one line


def text(value: str) -> str:
    return escape(safe(value))


def write(path: Path, title: str, sections: Iterable[str]) -> None:
    head = (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{text(title)}: report</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
        f"<h1>{text(title)}</h1>\n"
    )
    disk.write(path, (part.encode() for part in chain([head], sections, ["</body>\n</html>\n"])))


def section(parts: Iterable[str], new_page: bool) -> str:
    opening = '<section class="new-page">' if new_page else "<section>"
    return "\n".join([opening, *parts, "</section>\n"])


def heading(value: str, major: bool) -> str:
    tag = "h2" if major else "h3"
    return f"<{tag}>{text(value)}</{tag}>"


def paragraph(value: str, alert: bool = False) -> str:
    opening = '<p class="alert">' if alert else "<p>"
    return f"{opening}{text(value)}</p>"


def table(titles: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[bool]) -> str:
    def cell(tag: str, value: str, figure: bool) -> str:
        kind = ' class="figure"' if figure else ' class="short"' * (len(value) <= _SHORT)
        return f"<{tag}{kind}>{text(value)}</{tag}>"

    def line(tag: str, values: Sequence[str]) -> str:
        cells = (cell(tag, value, figure) for value, figure in zip(values, right, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    head = f"<thead>{line('th', titles)}</thead>"
    return f'<div class="wide"><table>{head}<tbody>\n{body}</tbody></table></div>'
