r"""Simple LaTeX as plain text: \(\frac{1}{2} \times x^2\) reads 1/2 × x²."""

import re

from ucat.scripts import lowered, raised

_FORMULA = re.compile(r"\\\(([^\n]{1,300}?)\\\)|\\\[([^\n]{1,300}?)\\\]|\$\$([^\n$]{1,300})\$\$")
_NAMES = """times × div ÷ cdot · pm ± le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ lt < gt > infty ∞
circ ° degree ° angle ∠ to → rightarrow → in ∈ cup ∪ cap ∩ % % alpha α beta β gamma γ delta δ
Delta Δ theta θ lambda λ mu μ pi π rho ρ sigma σ phi φ omega ω Omega Ω sin sin cos cos tan tan
log log ln ln"""
_SIGNS = dict(zip(_NAMES.split()[::2], _NAMES.split()[1::2], strict=True))
_SIGNS |= {",": " ", ":": " ", ";": " ", " ": " ", "left": "", "right": ""}
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
_INNERMOST = re.compile(
    r"\\[dt]?frac\{(?P<top>[^{}]*)\}\{(?P<bottom>[^{}]*)\}"
    r"|(?P<command>\\sqrt|\\text|\\mathrm|\^|_)\{(?P<inside>[^{}]*)\}"
    r"|(?P<shift>[\^_])(?P<digit>[0-9°])"
)


def with_plain_formulas(text: str) -> str:
    """A formula with anything less than simple in it stays as it was typed."""
    return _FORMULA.sub(lambda found: _plain(found[found.lastindex or 0]) or found[0], text)


def fraction(top: str, bottom: str) -> str:
    return f"{bracketed(top)}/{bracketed(bottom)}"


def bracketed(term: str) -> str:
    term = term.strip()
    return term if re.fullmatch(r"[0-9.]+|[^\W\d][²³]?", term) else f"({term})"


def _plain(latex: str) -> str:
    """Empty if something in it has no plain form."""
    text = _COMMAND.sub(lambda found: _SIGNS.get(found[1], found[0]), latex)
    changes = 1
    while changes:
        text, changes = _INNERMOST.subn(_written_out, text)
    return "" if re.search(r"[\\{}]", text) else " ".join(text.split())


def _written_out(found: re.Match[str]) -> str:
    if found["top"] is not None:
        before, after = found.string[: found.start()].rstrip(), found.string[found.end() :].lstrip()
        text = fraction(found["top"], found["bottom"])
        if before[-1:].isdigit() and re.fullmatch(r"\d+/\d+", text):
            return f" {text}"  # a mixed number
        touching = re.match(r"[\w(^\\/]", after) or re.search(r"[\w)}/÷]$", before)
        return f"({text})" if touching else text
    command = found["command"] or found["shift"]
    inside = found["inside"] or found["digit"] or ""
    if command == r"\sqrt":
        return "√" + bracketed(inside)
    if command == "^":
        return raised(inside)
    if command == "_":
        return lowered(inside)
    return inside
