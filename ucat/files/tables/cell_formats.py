"""A workbook's numbers and dates as text, by Excel's number formats."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

_CURRENCY = re.compile(r"[$£€¥₹₽₺]")
_MONTHS = "January February March April May June July August September October November December"
_LITERAL = r'(?:"[^"]*"|\\.|[ °])*'
_WITH_WORDS = re.compile(rf"({_LITERAL})[#0,.]+({_LITERAL})")
_UNENDING = 12  # digits, past which a number is a calculation's and nobody typed it


def cell_text(value: float | date | time | timedelta, style: str, *, as_shown: bool) -> str:
    """With `as_shown`, also with what only people want: commas, units and AM or PM."""
    if isinstance(value, bool):
        return str(value).upper()
    style, *others = style[:255].split(";")
    if as_shown and isinstance(value, int | float) and value < 0 and "(" in "".join(others[:1]):
        return f"({cell_text(-value, style, as_shown=True)})"  # as accountants write a loss
    if isinstance(value, date | time | timedelta):
        style = re.sub(r"\[[^]]{0,20}\]|[\\\"]", "", style.lower())
        return _shown_moment(value, style) if as_shown else _moment(value, style)
    if style == "General" or not as_shown or "?/" in style:
        return _number(value, style)
    return _shown_number(value, style)


def _shown_number(value: float, style: str) -> str:
    decimals = re.search(r"\.([0#]{1,15})", style)
    if len(_digits(value)) > _UNENDING and "E" not in style and re.search("[0#]", style):
        value = round(value, (len(decimals[1]) if decimals else 0) + (2 if "%" in style else 0))
    words = _WITH_WORDS.fullmatch(style)
    text = _padded(value, style) if words else _number(value, style)
    if "E+" in style:
        text = f"{value:.{len(decimals[1]) if decimals else 0}E}"
        return text if float(text) == value else _digits(value)
    if re.search("[#0],[#0]", style):
        text = re.sub(r"(?<![.\d])\d{4,}", lambda digits: f"{int(digits[0]):,}", text, count=1)
    elif re.fullmatch("0{2,}", style):
        text = text.zfill(len(style))
    if not words:
        return text
    before, after = (re.sub(r'"|\\(.)', r"\1", part) for part in words.groups())
    return _minus(value) + before + text.removeprefix("-") + after


def _shown_moment(value: date | time | timedelta, style: str) -> str:
    if isinstance(value, datetime) and not re.search("[dy]|mmm", style):
        value = value.time()
    if isinstance(value, time):
        seconds = f":{value.second:02}" if value.second or "s" in style else ""
        if "h" not in style and "s" in style and not value.hour:
            return f"{value.minute:02}{seconds}"
        twelve = "am/pm" in style
        hour = str((value.hour % 12 or 12) if twelve else value.hour)
        half = (" AM" if value.hour < 12 else " PM") if twelve else ""
        return f"{hour.zfill(2 if 'hh' in style else 1)}:{value.minute:02}{seconds}{half}"
    if isinstance(value, date) and re.fullmatch(r"(?=.*d)(?=.*mmm)(?=.*y)[dmy ,.]+", style):
        month = _MONTHS.split()[value.month - 1]
        month = month if "mmmm" in style else month[:3]
        parts = {"d": str(value.day), "m": month, "y": str(value.year)}
        return re.sub(
            "d{3,},? ?|(d+|m+|y+)", lambda code: parts[code[0][0]] if code[1] else "", style
        )
    return _moment(value, style)


def _number(value: float, style: str) -> str:
    """With the signs that its format adds, but never rounded."""
    if style == "General":
        return str(value) if isinstance(value, int) else _digits(value)
    if "?/" in style:
        return _fraction(value, mixed=style.startswith(("# ", "0 ")))
    if "%" in style:
        return _padded(value * 100, style) + "%"
    currency = _CURRENCY.search(style.replace("[$", "["))
    if not currency:
        return _padded(value, style)
    if re.search("[0#]", style[: currency.start()]):
        return f"{_padded(value, style)} {currency[0]}"
    return _minus(value) + currency[0] + _padded(abs(value), style)


def _minus(value: float) -> str:
    return "-" if value < 0 else ""


def _digits(value: float) -> str:
    """Excel's 15 digits, which hide the error in 0.1 + 0.2."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1 else text


def _padded(value: float, style: str) -> str:
    """With the format's trailing zeros, as in 2.50, unless that would round it."""
    decimals = re.search(r"\.(0{1,15})", style)
    shown = f"{value:.{len(decimals[1])}f}" if decimals else ""
    return shown if shown and float(shown) == float(_digits(value)) else _digits(value)


def _fraction(value: float, mixed: bool) -> str:
    exact = Fraction(abs(value)).limit_denominator(1000)
    whole, rest = divmod(exact, 1)
    return _minus(value) + (f"{whole} {rest}" if mixed and whole and rest else str(exact))


def _moment(value: date | time | timedelta, style: str) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if isinstance(value, time):
        return f"{value.hour}:{value.minute:02}" + (f":{value.second:02}" if value.second else "")
    month = _MONTHS.split()[value.month - 1]
    if "y" not in style and "mmm" in style:
        return f"{value.day}-{month[:3]}"  # what Excel makes of 1/2, in CSV too
    if parts := re.fullmatch(r"([dm])\1?([-/.])[dm]{1,2}", style):
        # Google Sheets keeps the order that was typed.
        if parts[1] == "d":
            return f"{value.day}{parts[2]}{value.month}"
        return f"{value.month}{parts[2]}{value.day}"
    if "d" not in style and "y" in style:
        return f"{month} {value.year}" if "yyyy" in style else f"{month[:3]}-{value.year % 100:02}"
    if isinstance(value, datetime) and value.time() != time():
        return value.isoformat(" ", "minutes")
    return value.isoformat()[: len("2026-01-31")]
