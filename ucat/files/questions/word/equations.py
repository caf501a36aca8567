"""Word's equations (Office Math) as LaTeX."""

import re
from typing import Any

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_SUMS = {"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∬": r"\iint", "∮": r"\oint"}
_ACCENTS = {"\u20d7": r"\vec", "\u0305": r"\overline", "\u0304": r"\bar", "\u0307": r"\dot"}
_ACCENTS |= {"\u0303": r"\tilde", "\u0308": r"\ddot"}
# Each is filled with the LaTeX of the parts that it names.
_FORMS = {
    "f": r"\frac{<num>}{<den>}",
    "sSup": "<e>^{<sup>}",
    "sSub": "<e>_{<sub>}",
    "sSubSup": "<e>_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}<e>",
    "limLow": "<e>_{<lim>}",
    "limUpp": "<e>^{<lim>}",
    "func": "<fName> <e>",
    "bar": r"\overline{<e>}",
}


def equation_text(element: Any) -> str:
    """Between `\\(` and `\\)`, unless it is only a row of signs."""
    latex = _latex(element).strip()
    return rf"\({latex}\)" if re.search(r"[\\^_]", latex) else latex


def _latex(element: Any) -> str:
    if element is None or not isinstance(element.tag, str):
        return ""
    name = element.tag.rpartition("}")[2]

    def part(tag: str) -> str:
        return _latex(element.find(M + tag))

    def setting(tag: str, default: str) -> str:
        found = element.find(f"{M}{name}Pr/{M}{tag}")
        return default if found is None else str(found.get(M + "val", ""))

    def each(tag: str) -> list[str]:
        return [_latex(child) for child in element.findall(M + tag)]

    if name.endswith("Pr") or name == "del":
        return ""
    if name == "f" and setting("type", "") == "noBar":
        return rf"\genfrac{{}}{{}}{{0pt}}{{}}{{{part('num')}}}{{{part('den')}}}"
    if name in _FORMS:
        return re.sub(r"<(\w+)>", lambda found: part(found[1]), _FORMS[name])
    match name:
        case "t":
            return _escaped(element.text or "")
        case "rad":
            degree = part("deg")
            return r"\sqrt" + (f"[{degree}]" if degree else "") + f"{{{part('e')}}}"
        case "d":
            inside = setting("sepChr", "|").join(each("e"))
            return _escaped(setting("begChr", "(")) + inside + _escaped(setting("endChr", ")"))
        case "nary":
            sign = setting("chr", "∫")
            limits = (("_", part("sub")), ("^", part("sup")))
            written = "".join(f"{shift}{{{limit}}}" for shift, limit in limits if limit)
            return f"{_SUMS.get(sign, sign)}{written} {part('e')}"
        case "acc":
            return _ACCENTS.get(setting("chr", ""), r"\hat") + f"{{{part('e')}}}"
        case "m" | "eqArr":
            return r"\begin{matrix}" + r" \\ ".join(each("mr") or each("e")) + r"\end{matrix}"
        case "mr":
            return " & ".join(each("e"))
    return "".join(map(_latex, element))


def _escaped(text: str) -> str:
    return re.sub(r"[{}%#$]", r"\\\g<0>", text)
