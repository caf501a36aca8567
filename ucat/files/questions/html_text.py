"""HTML as readable text that means the same."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from html.parser import HTMLParser
from urllib.parse import unquote

from ucat.files.questions.pictures import checked_picture, from_base64
from ucat.files.questions.reasons import UnusableQuestion, needs
from ucat.records import Picture
from ucat.scripts import lowered, raised

# Gives the file at an address, if the source itself holds it.
Files = Callable[[str], bytes | None]

_MAX_HTML = 300_000
_MAX_DEPTH = 100
_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=\s]*")
_SET_ASIDE = re.compile(r"(?<=;base64,)[0-9]{1,6}")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|<[!?][^<>]*>", re.S)
# A < that opens no tag is text, as in a<b.
_STRAY = re.compile(r'<(?!/?[a-zA-Z][\w:-]*+(?:/?>|\s(?:[^<>=]++|="[^"]{0,2000}+"|=){0,99}+>))')
_SPECIAL_IN_HTML = re.compile(r"[<&\n]|  ")
_SURELY_HTML = re.compile(r"</[a-z]\w*>|<(?:br|hr) ?/?>|<img\s|&(?:[a-z]{2,8}|#[0-9]{2,5});", re.I)
_MARKDOWN_PICTURE = re.compile(r"!\[[^]\n]{0,200}\]\(")
_LINKED_FILE = re.compile(
    r"\.(?:(?P<sound>mp3|wav|ogg|m4a)|(?P<video>mp4|webm|mov)|png|jpe?g|gif|svg)(?:\?|$)", re.I
)
_ABOUT_STYLE = re.compile(r"\b(?:bold|italic|highlight)", re.I)

_MEDIA = dict.fromkeys(["img", "svg", "canvas", "picture"], "a picture") | {"audio": "a sound"}
_MEDIA |= dict.fromkeys(["video", "iframe", "object", "embed"], "a video")
# One of those, a link, or a comment that could hide one.
_MAY_NEED_A_FILE = re.compile(rf"<(?:[!?]|a\b|{'|'.join(_MEDIA)})", re.I)
_VOID = {"br", "hr", "img", "embed", "input", "meta", "link", "col", "source", "wbr"}
_UNSEEN = {"script", "style", "head", "title", "xml", "annotation", "annotation-xml"}
_BLOCKS = {"p", "div", "ul", "ol", "dl", "dt", "dd", "table", "caption", "blockquote", "hr"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_ALWAYS_MARKED = {"u": "_", "ins": "_", "s": "~~", "del": "~~", "strike": "~~"}
_EMPHASIS = {"b", "strong", "i", "em", "mark"}
_STYLES = {"vertical-align:super": "sup", "vertical-align:sub": "sub", "decoration:underline": "u"}
_OF_PARTS = {"ul", "ol", "tr", "mfrac", "msup", "msub", "msubsup", "mroot", "mfenced"}
# The tags that each of these ends, if they were left open.
_CLOSES = {
    "li": {"li"},
    "p": {"p"},
    "tr": {"td", "th", "tr"},
    "td": {"td", "th"},
    "th": {"td", "th"},
}
# Stand-ins until white space has been collapsed: a block's edge, a line break, a kept space.
_EDGE, _BREAK, _SPACE = "\x01", "\x02", "\x03"


@dataclass
class _Node:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["_Node | str"] = field(default_factory=list)


def no_files(address: str) -> None:
    return None


def readable(
    text: str,
    markup: str,
    essential: bool = True,
    *,
    files: Files = no_files,
    pictures: list[Picture] | None = None,
) -> str:
    """`markup` is html, plain, or anything else for Moodle's mixture of the two. LaTeX is kept.

    Its pictures are added to `pictures`. An essential text that needs something which can't be
    kept raises UnusableQuestion. Feedback does without.
    """
    if markup == "plain":
        return text
    if markup == "markdown" and essential and _MARKDOWN_PICTURE.search(text):
        raise needs("a picture that isn't in this file")
    if markup == "html" and _SPECIAL_IN_HTML.search(text):
        html = text
    elif _SURELY_HTML.search(text):
        html = re.sub(r"(?<!>)\n(?!<)", "<br>", text)
    else:
        return text
    if _MAY_NEED_A_FILE.search(html):
        return _from_html(html, essential, files, pictures)
    return _from_words_alone(html)


@lru_cache(maxsize=32)  # a question's text is read first for its name, and again after its options
def _from_words_alone(html: str) -> str:
    return _from_html(html, essential=True, files=no_files, pictures=None)


def _from_html(html: str, essential: bool, files: Files, pictures: list[Picture] | None) -> str:
    embedded: list[str] = []

    def set_aside(data: re.Match[str]) -> str:
        embedded.append(data[0])
        return str(len(embedded) - 1)

    def put_back(index: re.Match[str]) -> str:
        """For an address that the text only quotes."""
        return embedded[int(index[0])] if int(index[0]) < len(embedded) else index[0]

    def read(address: str) -> bytes | None:
        index = re.fullmatch(r"data:.*base64,([0-9]{1,6})", address)
        if index and int(index[1]) < len(embedded):
            return from_base64(embedded[int(index[1])])
        return files(unquote(address.partition("?")[0]))

    html = _COMMENT.sub("", _EMBEDDED.sub(set_aside, html))
    if len(html) > _MAX_HTML:
        raise UnusableQuestion(f"its HTML is over the limit of {_MAX_HTML:,} characters")
    tree = _Tree()
    tree.feed(_STRAY.sub("&lt;", html))
    tree.close()
    words = re.sub("<[^<>]*>", "", html)
    writer = _Writer(essential, bool(_ABOUT_STYLE.search(words)), read, pictures)
    text = _SET_ASIDE.sub(put_back, writer.text(tree.root))
    text = re.sub(f"[ {_EDGE}]+", lambda run: _EDGE if _EDGE in run[0] else " ", text)
    text = text.replace(_BREAK + _EDGE, _EDGE).replace(_EDGE, _BREAK)
    lines = (line.strip(" ").replace(_SPACE, " ").rstrip() for line in text.split(_BREAK))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _Tree(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.root = _Node("")
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        node = _Node(tag, {name: value or "" for name, value in attrs})
        while self._open[-1].tag in _CLOSES.get(tag, ()):
            self._open.pop()
        self._open[-1].children.append(node)
        if tag not in _VOID and len(self._open) < _MAX_DEPTH:
            self._open.append(node)

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag == tag:
                del self._open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(data)


@dataclass(frozen=True)
class _Writer:
    essential: bool
    emphasis_matters: bool  # the text speaks of "the word in bold"
    read: Files
    pictures: list[Picture] | None  # None where there is no place for one

    def text(self, node: _Node | str, verbatim: bool = False) -> str:
        if isinstance(node, str):
            if verbatim:
                return node.expandtabs(4).replace(" ", _SPACE).replace("\n", _BREAK)
            return re.sub(r"[ \t\r\n]+", " ", node).replace("\xa0", _SPACE)
        if node.tag in _UNSEEN:
            return ""
        if latex := _equation(node):
            return rf"\({latex}\)"
        if node.tag == "img" and self.pictures is not None:
            read = partial(self.read, node.attributes.get("src", ""))
            alt = node.attributes.get("alt", "")
            self.pictures.append(checked_picture(read, "" if _LINKED_FILE.search(alt) else alt))
            return " "
        if needed := _needs(node):
            if self.essential:
                raise needs("a picture in an option" if node.tag == "img" else needed)
            return ""
        parts = [
            self.text(child, verbatim or node.tag == "pre")
            for child in node.children
            if isinstance(child, _Node) or child.strip() or node.tag not in _OF_PARTS
        ]
        if node.tag in _OF_PARTS:
            return _joined(node, parts)
        return self._wrapped(node, "".join(parts))

    def _wrapped(self, node: _Node, text: str) -> str:
        style = node.attributes.get("style", "").replace(" ", "")
        tag = next((tag for rule, tag in _STYLES.items() if rule in style), node.tag)
        if tag == "br":
            return _BREAK
        if node.tag in _BLOCKS or tag == "pre":
            return _EDGE + text.strip(_BREAK) + _EDGE
        if tag in ("sup", "sub"):
            return raised(text) if tag == "sup" else lowered(text)
        if tag == "msqrt":
            return "√" + _bracketed(text)
        sign = _ALWAYS_MARKED.get(tag, "*" if tag in _EMPHASIS and self.emphasis_matters else "")
        core = text.strip(f" {_EDGE}{_BREAK}{_SPACE}")
        if sign == "_" and not core and _SPACE in text:
            return "_____"  # underlined spaces are a gap to fill
        return text.replace(core, sign + core + sign, 1) if sign and core else text


def _joined(node: _Node, parts: list[str]) -> str:
    """Lists, table rows and MathML, whose meaning lies in where each part stands."""
    parts = [part.strip(f" {_EDGE}{_BREAK}") for part in parts]
    if node.tag == "tr":
        return _EDGE + " | ".join(re.sub(f"[{_EDGE}{_BREAK}]", " ", p) for p in parts) + _EDGE
    if node.tag in ("ul", "ol"):
        items = (f"{_bullet(node, n)} {part}" for n, part in enumerate(parts))
        return _EDGE + _EDGE.join(items) + _EDGE
    if node.tag == "mfenced":
        opening, closing = node.attributes.get("open", "("), node.attributes.get("close", ")")
        return opening + ", ".join(parts) + closing
    first, second, third, *_ = [*parts, "", "", ""]
    if node.tag == "mfrac":
        return f"({_bracketed(first)}/{_bracketed(second)})"
    if node.tag == "mroot":
        return f"{raised(second)}√{_bracketed(first)}"
    base = first if first.isalpha() or first.endswith(")") else _bracketed(first)
    return base + (raised(second) if node.tag == "msup" else lowered(second) + raised(third))


def _bracketed(term: str) -> str:
    term = term.strip()
    return term if re.fullmatch(r"[0-9.]+|[^\W\d][²³]?", term) else f"({term})"


def _bullet(node: _Node, index: int) -> str:
    """Options often refer to a list's items, as in "I and III only"."""
    if node.tag == "ul":
        return "-"
    style = node.attributes.get("style", "")
    named = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
    kind = next((k for name, k in named.items() if name in style), node.attributes.get("type", ""))
    start = node.attributes.get("start", "")
    if re.fullmatch("[0-9]{1,4}", start):
        index += max(int(start) - 1, 0)
    if kind not in named.values() or index >= 10:
        return f"{index + 1}."
    labels = "a b c d e f g h i j" if kind in "aA" else "i ii iii iv v vi vii viii ix x"
    return (labels.upper() if kind.isupper() else labels).split()[index] + "."


def _equation(node: _Node) -> str:
    """Canvas shows a formula as a picture, and keeps its LaTeX beside it."""
    if node.tag != "img":
        return ""
    if latex := node.attributes.get("data-equation-content"):
        return latex
    if "equation_image" in node.attributes.get("class", ""):
        return node.attributes.get("title", "")
    return ""


def _needs(node: _Node) -> str:
    """What it shows or links to that text can't carry, if anything."""
    if node.tag == "a" and (file := _LINKED_FILE.search(node.attributes.get("href", ""))):
        if file["sound"]:
            return "a sound"
        return "a video" if file["video"] else "a picture"
    return _MEDIA.get(node.tag, "")
