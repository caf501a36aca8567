"""One sitting as a block of the history's text, written and amended."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypedDict

from ucat.files.bank.lines import format_number
from ucat.records import (
    LETTERS,
    Answer,
    Bank,
    Ended,
    Interruption,
    Measure,
    RevisedModel,
    Role,
    Sitting,
)
from ucat.text import one_line, tidy
from ucat.units import whole

NAME = "Test-taker's name"
# The dot's bytes also mark the file as UTF-8.
FORMAT = "Format: ucat · "
VERSION = 2
DECIMALS = 4  # of a measure

RANGE = "Probable ability range"
REVISED = "Revised estimated ability"
MORE = "|"  # starts each later line of a text, so that no text can forge a label
SITTING = re.compile(r"\n[ \t]*Sitting: *(\S+)")
_AFTER_HEADING = re.compile(r"\n[ \t]*(?:Question identifier:|Responses=)")

# The heading's line for each field of a Sitting, in the order in which they are written.
LABELS = {
    "id": "Sitting",
    "student_id": "Student",
    "class_name": "Class",
    "test": "Test",
    "purpose": "Purpose",
    "site": "Site",
    "bank_name": "Bank",
    "date": "Date",
    "design": "Design",
    "seed": "Seed",
    "ended": "Ended",
    "measure": "Measure",
    "percent": "Percent",
    "revised": "Revised measure",
    "revised_percent": "Revised percent",
    "revised_model": "Revised model",
    "decision": "Decision",
    "forced": "Forced",
    "incomplete": "Incomplete",
    "passed_over": "Passed over",
    "interruptions": "Interrupted",
    "left_out": "Left out",
    "put_back": "Put back",
    "note": "Note",
    "design_data": "Design data",
    "rules_data": "Rules data",
}


class Amendment(TypedDict, total=False):
    """What may change in a recorded sitting. Its answers and first figures never do."""

    name: str
    student_id: str
    class_name: str
    test: str
    purpose: str
    site: str
    bank_name: str
    revised: Measure | None
    revised_percent: float | None
    revised_model: RevisedModel
    ended: Ended
    decision: str
    forced: bool
    incomplete: bool
    left_out: bool
    put_back: bool
    note: str


def format_sitting(sitting: Sitting, bank: Bank) -> str:
    scored = [answer for answer in sitting.answers if answer.role is Role.SCORED]
    lines = [
        f"{NAME}: {one_line(sitting.name)}",
        *_rounded_lines(REVISED, sitting.revised),
        *_rounded_lines("Estimated ability", sitting.measure),
        f"Score = {sum(a.score for a in scored)} out of {sum(a.top_score for a in scored)}",
        f"{FORMAT}{VERSION}",
        *_heading_lines({field: getattr(sitting, field) for field in LABELS}),
        "",
    ]
    for index, answer in enumerate(sitting.answers):
        lines.append(_format_answer(answer))
        # These come last, so that the reader can cut them off and share what is left.
        if sitting.seconds:
            lines.append(f"Seconds: {sitting.seconds[index]:.1f}")
        if sitting.option_orders and (order := sitting.option_orders[index]):
            lines.append(f"Option order: {' '.join(map(str, order))}")
        lines.append("")
    lines.append(f"Responses={_responses(sitting, bank)} {one_line(sitting.name)}")
    return "\n".join(lines) + "\n\n"


def _responses(sitting: Sitting, bank: Bank) -> str:
    """A character for each question of the bank."""
    responses = bytearray(b"-" * len(bank))
    for answer in sitting.answers:
        if answer.id in bank.position:
            wrong = LETTERS[answer.choice - 1] if answer.choice else "0"
            responses[bank.position[answer.id]] = ord("1" if answer.right else wrong)
    return responses.decode()


@lru_cache(maxsize=2**16)  # a class's papers repeat the same few answers
def _format_answer(answer: Answer) -> str:
    return "\n".join(_answer_lines(answer))


def _answer_lines(answer: Answer) -> Iterator[str]:
    yield f"Question identifier: {format_number(answer.id)}"
    yield f"Estimated difficulty: {format_number(answer.difficulty)}"
    yield f"Question text: {_continued(answer.text)}"
    if answer.choice:
        yield f"Answer: {answer.choice}, {_continued(answer.option)}"
    else:
        yield "Answer: typed" if answer.typed else "Answer: not recorded"
    # Ours stand above the verdict, so that an answer with a verdict is whole.
    if answer.typed:
        yield f"Typed: {_continued(answer.typed)}"
    if answer.first_typed:
        yield f"First typed: {_continued(answer.first_typed)}"
    if answer.unit:
        yield f"Unit: {one_line(answer.unit)}"
    if answer.shown_with:
        yield f"Shown with: {answer.shown_with}"
    if answer.first_choice:
        yield f"First choice: {answer.first_choice}"
    if answer.top_score > 1:
        yield f"Points: {answer.score} of {answer.top_score}"
    if answer.role is not Role.SCORED:
        yield f"Not scored: {answer.role}"
    yield f"This answer is: {answer.verdict}"


def _continued(text: str) -> str:
    return tidy(text).replace("\n", f"\n{MORE} ")


def _rounded_lines(label: str, measure: Measure | None) -> list[str]:
    """A measure as the original wrote it."""
    if measure is None:
        return []
    return [f"{label}: {whole(measure.ability)}", f"{RANGE}: {measure.low} - {measure.high}"]


def _heading_lines(values: Mapping[str, Any]) -> Iterator[str]:
    """A line for each of these fields of a Sitting that isn't empty."""
    for field, value in values.items():
        if value is not None and (text := format_field(field, value)):
            yield f"{LABELS[field]}: {text}"


def format_field(field: str, value: Any) -> str:
    if not value and field not in ("seed", "percent", "revised_percent"):  # where 0 is a value
        return ""
    match field:
        case "date":
            return _format_date(value)
        case "measure" | "revised":
            return f"{value.ability:.{DECIMALS}f} ± {value.se:.{DECIMALS}f} {value.bound}".rstrip()
        case "percent" | "revised_percent":
            return f"{value:.4f}"
        case "forced" | "incomplete" | "left_out" | "put_back":
            return "yes"
        case "passed_over":
            return " ".join(map(format_number, value))
        case "interruptions":
            return _continued("\n".join(map(_format_interruption, value)))
        case "design_data" | "rules_data":
            # In JSON a line break can only be spacing, so this changes no value.
            return re.sub(r"[\r\n]", " ", value)
        case _:
            return one_line(str(value))


def _format_date(date: datetime) -> str:
    return date.isoformat(" ", "seconds")


def _format_interruption(interruption: Interruption) -> str:
    return (
        f"{_format_date(interruption.when)}, at question {interruption.question_number}, "
        f"for {interruption.seconds:.1f} seconds, {one_line(interruption.kind)}"
    )


@cache
def _lines_of(*fields: str) -> re.Pattern[str]:
    """Finds every line that these fields would be read from, with the line feed before it."""
    lines = [rf"{LABELS[field]}[^\S\n]*(?::.*|$)" for field in fields]
    if "revised" in fields:
        lines.append(rf"{REVISED}.*(?:\n[^\S\n]*{RANGE}.*)?")
    return re.compile(rf"\n[^\S\n]*(?:{'|'.join(lines)})(?:\n{re.escape(MORE)}.*)*", re.M)


def amend(block: str, identifier: str, change: Amendment) -> str:
    """The block with its heading changed. Lines that aren't concerned stay as they are."""
    if not change and SITTING.search(block, 0, 4096):
        return block
    found = _AFTER_HEADING.search(block)
    heading = (block[: found.start()] if found else block).rstrip("\n")
    rest = block[len(heading) :]

    values: dict[str, Any] = dict(change)
    name = values.pop("name", None)
    if not SITTING.search(heading):
        values["id"] = identifier  # the original's blocks get one that survives a new name
    if values:
        heading = _lines_of(*values).sub("", heading)
    name_line, *below = heading.split("\n", 1)
    if name is not None:
        name = one_line(name)
        name_line = f"{NAME}: {name}"
        rest = re.sub(r"(\nResponses=\S*) .*", lambda found: f"{found[1]} {name}", rest, count=1)
    revised = _rounded_lines(REVISED, change.get("revised"))
    return "\n".join([name_line, *revised, *below, *_heading_lines(values)]) + rest
