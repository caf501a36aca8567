"""A bank as GIFT. Moodle ignores the comments, which hold what GIFT has no place for."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from html import escape

from ucat import typed
from ucat.files.bank.answers import write_accepted
from ucat.files.bank.lines import format_number, write_difficulties
from ucat.files.questions import extras
from ucat.files.questions.harvest import TRUE_FALSE, topic_of
from ucat.files.questions.pictures import data_address
from ucat.records import Bank, Kind, Picture, Question

AS_TYPED = '<div style="white-space: pre-wrap">'
RETIRED = "// ucat retired: "  # starts each line of a question that Moodle mustn't ask


def format_gift(bank: Bank) -> str:
    """The bank's pictures must carry their data."""
    lines, topic = [], ""
    for question in bank.questions:
        category = "$course$/top"
        if question.topic:
            category += "/" + question.topic.replace("/", "//")
        if question.topic != topic:
            lines += [f"$CATEGORY: {category}", ""]
            topic = question.topic
        # A topic that its category wouldn't give back goes in the comment too.
        rest = replace(question, topic="") if topic_of(category) == topic else question
        comment = f"{format_number(question.id)} [{write_difficulties(question)}]"
        lines += [f"// ucat {comment} {extras.write_attributes(rest)}".rstrip()]
        if question.is_typed:
            lines.append(f"// accepts {json.dumps(write_accepted(question))}")
        lead = RETIRED if question.retired else ""
        lines += [*(lead + line for line in _question_lines(question)), ""]
    return "\n".join(lines)


def _question_lines(question: Question) -> Iterator[str]:
    yield f"::Question {format_number(question.id)}::{_stem(question)} {{"
    if question.is_typed:
        yield from (f"    {line}" for line in accepted_lines(question))
    elif question.options == TRUE_FALSE and question.key:
        yield f"    {question.options[question.key - 1].upper()}"
    else:
        for number, option in enumerate(question.options, 1):
            guard = "[plain]" if option[0] in "%[" else ""
            yield f"    {'=' if number == question.key else '~'}{guard}{_escaped(option)}"
    if question.explanation:
        yield f"    ####[plain]{_escaped(question.explanation)}"
    yield "}"


def accepted_lines(question: Question) -> list[str]:
    if question.kind is Kind.TEXT:
        texts = (_escaped(each.text.replace("*", r"\*")) for each in question.accepted)
        return [f"=%100%{text}" for text in texts]
    numbers = ((typed.read_number(each.text), typed.margin(each)) for each in question.accepted)
    return ["#", *(f"={_decimal(value)}:{_decimal(margin)}" for value, margin in numbers)]


def _decimal(number: Fraction) -> str:
    return f"{Decimal(number.numerator) / number.denominator:f}"


def _stem(question: Question) -> str:
    """Moodle has no passages, so each question brings its own."""
    passage = question.passage
    if not passage and not question.picture:
        return "[plain]" + _escaped(question.text)
    html = f"{AS_TYPED}{escape(question.text)}</div>{_image(question.picture)}"
    if passage:
        inside = f"{AS_TYPED}{escape(passage.text)}</div>{_image(passage.picture)}"
        html = f'<blockquote title="{escape(passage.name)}">{inside}</blockquote>{html}'
    return "[html]" + _escaped(html)


def _image(picture: Picture | None) -> str:
    if not picture:
        return ""
    return f'<img alt="{escape(picture.description)}" src="{data_address(picture)}">'


def _escaped(text: str) -> str:
    return re.sub(r"[\\:#={}~]", r"\\\g<0>", text).replace("\n", "\\n")
