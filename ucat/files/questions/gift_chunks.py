"""Finding where each GIFT question starts and ends, whatever its blank lines say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ucat.text import safe

# Escaped characters hide as control characters, which `safe` has cleared out of the text.
_ESCAPES = {"\\" + c: chr(0x10 + n) for n, c in enumerate("\\:#={}~n")}
_ESCAPE = re.compile(r"\\[\\:#={}~n]")
_UNMASKED = {mask: pair[1].replace("n", "\n") for pair, mask in _ESCAPES.items()}
_MASK = re.compile(f"[{''.join(_UNMASKED)}]")
ANSWERS = re.compile(r"\{\s*+(?:[=~#}]|(?:T|F|TRUE|FALSE)\s*+[#}])", re.I)
_CATEGORY = re.compile(r"\$CATEGORY *:(.*)", re.I)
_MAX_CATEGORY = 2_000
_BRACE = re.compile("[{}]")


@dataclass
class Chunk:
    """One question's lines, with escapes masked."""

    line: int = 0
    category: str = ""
    comments: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    depth: int = 0  # braces that are open
    answered: bool = False  # its answers have begun

    def add(self, number: int, line: str, following: str) -> None:
        self.line = self.line or number
        self.lines.append(line)
        self.depth = max(self.depth + line.count("{") - line.count("}"), 0)
        if not self.answered and "{" in line:
            self.answered = bool(ANSWERS.search(line + following[:9]))


def masked(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)


def unmasked(text: str) -> str:
    return _MASK.sub(lambda found: _UNMASKED[found[0]], text)


def chunks(text: str) -> Iterator[Chunk]:
    text = safe(text.replace("\t", "    "))
    lines, hidden = text.split("\n"), masked(text).split("\n")
    chunk = Chunk()
    comments: list[str] = []
    category = ""
    gap = False  # a blank line came since the last line of a question
    for number, (line, ahead) in enumerate(zip(hidden, _look_ahead(hidden), strict=True), 1):
        words = line.strip()
        if words.startswith("//"):
            comments.append(lines[number - 1].strip())
        elif not words:
            gap = True
        elif named := _CATEGORY.match(lines[number - 1].strip()):
            category, gap = named[1].strip()[:_MAX_CATEGORY], True
        else:
            if not chunk.lines or _starts_anew(chunk, words, gap, ahead):
                if chunk.lines:
                    yield chunk
                chunk = Chunk(category=category, comments=comments)
            chunk.add(number, line, ahead.following)
            comments, gap = [], False
    if chunk.lines:
        yield chunk


@dataclass(slots=True)
class _Ahead:
    brace: str  # the first brace from this line on
    near: bool  # no blank line comes before it
    following: str  # the next line with anything on it


def _look_ahead(lines: list[str]) -> list[_Ahead]:
    views = []
    brace = following = ""
    near = False
    view = _Ahead(brace="", near=False, following="")
    for line in reversed(lines):
        words = line.strip()
        if not words:
            near = False
        elif not words.startswith("//"):
            if found := _BRACE.search(words):
                brace, near = found[0], True
            view = _Ahead(brace=brace, near=near, following=following)
            following = words
        views.append(view)
    return views[::-1]


def _starts_anew(chunk: Chunk, words: str, gap: bool, ahead: _Ahead) -> bool:
    if words.startswith("::"):
        return True
    if chunk.depth:
        # A closing brace was forgotten if another question's opens first.
        return words[0] not in "=~#}" and ahead.brace != "}" and (gap or chunk.answered)
    last = chunk.lines[-1].rstrip()
    if chunk.answered:
        return gap or (ahead.brace == "{" and ahead.near and last[-1] in '}.?!;"')
    if last.lstrip()[0] in "=~" and words[0] not in "=~#":
        return gap or ahead.following[:1] in ("=", "~")  # answers with no braces at all
    only_title = len(chunk.lines) == 1 and last.endswith("::") and last.count("::") == 2
    only_answers = words[0] in "=~" or (words[0] == "{" and "}" not in words[:-1])
    return gap and not only_title and not only_answers
