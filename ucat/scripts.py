"""Superscripts and subscripts as plain text, so that x² doesn't become x2."""

_RAISED = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
_READ_THE_SAME = {"st", "nd", "rd", "th", "er", "ère", "ème", "®", "™", "°", "º", "ª"}


def raised(text: str) -> str:
    return text if text.strip() in _READ_THE_SAME else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], prefix: str) -> str:
    """In Unicode's small forms if it has them all, or else as in x^(a+b)."""
    core = text.strip()
    if all(character in forms for character in core):
        shifted = "".join(forms[character] for character in core)
    else:
        shifted = prefix + (core if len(core) == 1 else f"({core})")
    return text.replace(core, shifted, 1)
