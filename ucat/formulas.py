r"""LaTeX in users' text: \(\frac{1}{2} x^2\) reads (1/2)x² in a terminal, and is MathML on a page.

latex2mathml does the parsing, and is imported at the first formula. One that it can't read stays
as it was typed.
"""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from ucat.scripts import lowered, raised
from ucat.text import safe

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_FORMULA = re.compile(
    r"\\\((?P<round>(?:(?!\\\().){1,1000}?)\\\)"
    r"|\\\[(?P<square>(?:(?!\\\[).){1,1000}?)\\\]"
    r"|\$\$(?P<double>[^$]{1,1000})\$\$"
    # Prices don't close tight on a second sign, and that sign isn't followed by a digit.
    r"|(?<![\w\\$])\$(?P<single>(?! )[^$\n]{0,300}[\w)\]}|'!%°])\$(?![\w$])",
    re.S,
)
_PROSE = re.compile(r"[^\W\d_]{2,} | [^\W\d_]{3,}")
_DEEPEST = 40

# What a page may be given. Links, styles and anything else that LaTeX can ask for are dropped.
_TAGS = frozenset(
    """math mrow mi mn mo mtext mspace mfrac msqrt mroot msup msub msubsup mover munder munderover
    mtable mtr mtd mstyle mpadded mphantom menclose""".split()  # noqa: SIM905
)
_ATTRIBUTES = frozenset(
    """mathvariant stretchy fence form accent linethickness width displaystyle columnalign
    notation minsize maxsize""".split()  # noqa: SIM905
)

_SPACED = frozenset("=<>≤≥≠≈≡∝→⇒⇔⇌∈∉⊂⊆∪∩×÷·∥⊥")
_SIGNS = frozenset("+−±∓")  # spaced only between two terms
_NAMED = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|lim|max|min|det|gcd")
_ACCENTS = {
    "―": "\u0305",
    "¯": "\u0305",
    "→": "\u20d7",
    "^": "\u0302",
    "˙": "\u0307",
    "~": "\u0303",
}
_ONE_TERM = re.compile(r"(?:√?(?:[0-9.]+|[^\W\d])|\([^()]*\))[⁰¹²³⁴-⁹ⁿ₀-₉!]*")


def readable(text: str) -> str:
    """With its formulas as plain text."""
    if "\\" not in text and "$" not in text:
        return text
    return "".join(_pieces(text, prose=str, formula=lambda tree: " ".join(_text(tree).split())))


def as_html(text: str) -> str:
    """Escaped, with its formulas as MathML. It is safe to put in a page as it is."""
    return "".join(_pieces(text, prose=html.escape, formula=_mathml))


def _pieces(
    text: str, *, prose: Callable[[str], str], formula: Callable[["Element"], str]
) -> Iterator[str]:
    done = 0
    for found in _FORMULA.finditer(text):
        latex = found[found.lastgroup or 0]
        if found["single"] and "\\" not in latex and _PROSE.search(latex):
            continue
        if (tree := _parsed(latex)) is not None:
            yield prose(text[done : found.start()])
            yield formula(tree)
            done = found.end()
    yield prose(text[done:])


@lru_cache(maxsize=4096)
def _parsed(latex: str) -> "Element | None":
    from latex2mathml.converter import convert_to_element

    # Macros can grow without end, and a bare percent sign would start a comment.
    if re.search(r"\\(?:def|(?:re)?new|Declare)", latex) or latex.count("{") > 5 * _DEEPEST:
        return None
    try:
        tree = convert_to_element(re.sub(r"(?<!\\)%", r"\\%", latex))
    except Exception:  # noqa: BLE001  (its errors have no common base)
        return None
    for node in tree.iter():
        node.text = safe(html.unescape(node.text or ""))
    return tree if _is_sound(tree, depth=0) and "".join(tree.itertext()).strip() else None


def _is_sound(node: "Element", depth: int) -> bool:
    """An unknown command comes through with its backslash, and a missing part leaves a gap."""
    if depth > _DEEPEST or node.tag not in _TAGS or re.match(r"\\.", node.text or ""):
        return False
    if node.tag in ("mfrac", "mroot", "msup", "msub", "mover", "munder") and len(node) != 2:
        return False
    if node.tag in ("msubsup", "munderover") and len(node) != 3:
        return False
    return all(_is_sound(child, depth + 1) for child in node)


def _mathml(node: "Element") -> str:
    kept = "".join(
        f' {name}="{html.escape(value)}"' for name, value in node.items() if name in _ATTRIBUTES
    )
    inside = html.escape(node.text or "") + "".join(map(_mathml, node))
    return f"<{node.tag}{kept}>{inside}</{node.tag}>"


def _text(node: "Element") -> str:
    parts = [_text(child) for child in node]
    match node.tag, parts:
        case "mfrac", [top, bottom] if node.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f"{_term(top)}/{_term(bottom)}"
        case "msqrt", _:
            return "√" + _term(_row(node, parts))
        case "mroot", [inside, degree]:
            return f"{raised(degree)}√{_term(inside)}"
        case "mover", [base, mark] if mark in _ACCENTS:
            return "".join(letter + _ACCENTS[mark] for letter in base)
        case "msup" | "mover", [base, power]:
            return _base(node, base) + _above(power)
        case "msub" | "munder", [base, index]:
            return _base(node, base) + lowered(index.replace(" ", ""))
        case "msubsup" | "munderover", [base, index, power]:
            return _base(node, base) + lowered(index.replace(" ", "")) + _above(power)
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return ", ".join(parts)
        case "mspace" | "mphantom", _:
            return " "
    return _row(node, parts) if parts else node.text or ""


def _above(power: str) -> str:
    if power in ("∘", "′", "″"):
        return power.replace("∘", "°")
    return raised(power.replace(" ", ""))


def _term(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _base(node: "Element", text: str) -> str:
    """What a power or an index belongs to, in brackets if it is more than one thing."""
    return _term(text) if len(node[0]) > 1 or _is_fraction(node[0]) else text


def _is_fraction(node: "Element") -> bool:
    if node.tag in ("mrow", "mstyle") and len(node) == 1:
        return _is_fraction(node[0])
    return node.tag == "mfrac" and node.get("linethickness") != "0"


def _row(node: "Element", parts: list[str]) -> str:
    """Side by side, with the spaces and brackets that a line of text needs to mean the same."""
    row = ""
    for child, part, following in zip(node, parts, [*parts[1:], ""], strict=False):
        before = row.rstrip()[-1:]
        after_term = bool(before) and before not in _SPACED | _SIGNS | set("([{,")
        term_follows = following[:1].isalnum() or following[:1] in ("(", "√")
        if part in _SPACED or (part in _SIGNS and after_term):
            part = f" {part} "
        elif _is_fraction(child):
            if before.isdigit() and re.fullmatch(r"\d+/\d+", part):
                part = f" {part}"  # a mixed number
            elif after_term or term_follows or before == "÷":
                part = f"({part})"
        elif _NAMED.match(part) or part[:1] in ("∑", "∫", "∏"):
            part = f"{' ' if after_term else ''}{part}{'' if following[:1] == '(' else ' '}"
        elif len(child) and term_follows and re.search(r"[√^_][\w.]+$", part):
            part += " "  # or what follows would seem to be under the root, or in the power
        row += part
    return row
