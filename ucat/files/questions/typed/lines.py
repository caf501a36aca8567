"""A line of typed text with its styles, and Markdown read into such lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ucat.text import safe

BOLD, UNDERLINE, PICTURE = "bold", "underline", "picture"
PICTURE_SIGN = "\ufffc"  # stands where a picture does

# Stars that touch a word from outside are arithmetic, as in 2**3 and a*b*c.
_MARKED = re.compile(
    r"`[^`]{1,300}`"
    r"|(?<![A-Za-z0-9*)])\*\*\*?(?P<bold>[^\s*](?:[^*]|\*(?!\*)){0,2000}?)\*\*\*?(?!\*)"
    r"|(?<![\w*)])\*(?P<italic>[^\s*][^*]{0,2000}?)(?<!\s)\*(?![\w*])"
    r"|!\[[^]]{0,300}\]\((?P<picture>[^)]*+)\)"
)
_HEADING = re.compile(r" {0,3}#{1,6} +")
_QUOTE = re.compile(r" {0,3}> (?=\D)")
_RULE = re.compile(r"\s*(?:[-*=─—]\s?){3,}\s*|\|[-:| ]+\|\s*|</?details>|<summary>.*</summary>")
_FOLDED = re.compile(r"\s*<details> ?<summary>(.{1,60}?):?</summary>(.+)</details>")
_NUMBERED_BOX = re.compile(r"\s*\d\d?\. (?=\[[ xX]\] )")
_ESCAPED_NUMBER = re.compile(r"^(\W{0,6}\w{1,4})\\([.)])(?= )")
# Underscores also name things in code and mark gaps, so only these are taken for Markdown's.
_UNDERSCORED = re.compile(r"(_{1,2})([^\W_][^_]{0,30}:[^_]{0,300})\1(?!\w)")
# Each of the patterns above needs one of these, and most lines have none.
_MAY_BE_MARKDOWN = re.compile(r"[-*=─—|<>#\\\[_]")
_FENCED_QUIZ = re.compile(r"^\W{0,3}[Aa][.)].*\n\W{0,3}[Bb][.)]", re.M)


class Span(NamedTuple):
    style: str  # BOLD, UNDERLINE, PICTURE, or a colour's name
    start: int
    end: int
    picture: int | None = None  # an index into the document's pictures, if it holds this one


@dataclass(slots=True)  # never changed, but a frozen one takes five times as long to make
class Line:
    number: int
    text: str  # safe, but with its tabs. Empty for a blank line
    spans: tuple[Span, ...] = ()
    heading: bool = False
    verbatim: bool = False  # code, or a row of a table of data

    def part(self, start: int, end: int | None = None) -> "Line":
        if not self.spans:
            return Line(self.number, self.text[start:end].rstrip())
        end = len(self.text) if end is None else end
        spans = tuple(
            span._replace(start=max(span.start - start, 0), end=min(span.end, end) - start)
            for span in self.spans
            if span.start < end and span.end > start
        )
        return Line(self.number, self.text[start:end].rstrip(), spans)

    def whole_styles(self) -> set[str]:
        """The styles that cover nearly all of its letters and digits."""
        covered: dict[str, int] = {}
        for span in self.spans:
            letters = _weight(self.text[span.start : span.end])
            covered[span.style] = covered.get(span.style, 0) + letters
        total = _weight(self.text)
        return {style for style, size in covered.items() if size and size >= 0.8 * total}

    def written(self, *, with_bold: bool = False) -> str:
        """As a student reads it. Words that stand out from the rest are marked as in HTML."""
        text = self.text
        signs = {UNDERLINE: "_", BOLD: "*"} if with_bold else {UNDERLINE: "_"}
        if self.spans and any(span.style in signs for span in self.spans):
            marked = signs.keys() - self.whole_styles()
            edges = []
            for span in self.spans:
                if span.style in marked and text[span.start : span.end].strip("_ "):
                    edges += [(span.start, signs[span.style]), (span.end, signs[span.style])]
            for at, sign in sorted(edges, reverse=True):
                text = text[:at] + sign + text[at:]
        return text.replace(PICTURE_SIGN, "")

    def pictures(self) -> list[int | None]:
        return [span.picture for span in self.spans if span.style == PICTURE] if self.spans else []


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))


def joined(lines: list[Line], joint: str) -> Line:
    spans, offset = [], 0
    for line in lines:
        spans += [s._replace(start=s.start + offset, end=s.end + offset) for s in line.spans]
        offset += len(line.text) + len(joint)
    return Line(lines[0].number, joint.join(line.text for line in lines), tuple(spans))


def with_tabs(text: str) -> str:
    """Safe text that keeps its tabs, which part options that share a line."""
    return "\t".join(map(safe, text.split("\t")))


def lines_of(text: str) -> Iterator[Line]:
    """Plain text or Markdown."""
    rows = with_tabs(text).split("\n")
    fences = [index for index, row in enumerate(rows) if row.lstrip().startswith("```")]
    code: set[int] = set()
    for first, last in zip(fences[::2], fences[1::2], strict=False):
        if not _FENCED_QUIZ.search("\n".join(rows[first:last])):  # chatbots fence a whole quiz
            code.update(range(first, last))
    hidden = set(fences)
    for index, row in enumerate(rows):
        if index in hidden:
            continue
        if index in code:
            yield Line(index + 1, row.rstrip(), verbatim=True)
        elif not _MAY_BE_MARKDOWN.search(row):
            yield Line(index + 1, row.rstrip())
        elif not _RULE.fullmatch(row):
            yield _without_markdown(index + 1, row.rstrip())
        elif not row.startswith("|"):
            yield Line(index + 1, "")


def _without_markdown(number: int, row: str) -> Line:
    heading = _HEADING.match(row)
    if lead := heading or _QUOTE.match(row):
        row = row[lead.end() :]
    if "\\" in row:
        row = _ESCAPED_NUMBER.sub(r"\1\2", row)
    if folded := _FOLDED.fullmatch(row):
        row = f"{folded[1]}: {folded[2]}"
    if box := _NUMBERED_BOX.match(row):
        row = "- " + row[box.end() :]
    if underscored := _UNDERSCORED.match(row):
        row = underscored[2] + row[underscored.end() :]
    if "*" not in row and "![" not in row:
        return Line(number, row, heading=bool(heading))
    text, spans, done = "", [], 0
    for found in _MARKED.finditer(row):
        text += row[done : found.start()]
        done = found.end()
        if found["bold"]:
            spans.append(Span(BOLD, len(text), len(text) + len(found["bold"])))
        elif found["picture"] is not None:
            spans.append(Span(PICTURE, len(text), len(text) + 1))
            text += PICTURE_SIGN
            continue
        text += found["bold"] or found["italic"] or found[0]
    return Line(number, text + row[done:], tuple(spans), heading=bool(heading))
