"""One sitting as a block of the history's text, written and amended."""

import re
from collections.abc import Iterator
from typing import TypedDict

from ucat.files.bank.lines import format_number
from ucat.records import LETTERS, Answer, Bank, Ended, Measure, Role, Sitting
from ucat.text import one_line, tidy
from ucat.units import whole

NAME = "Test-taker's name"
# The dot's bytes also mark the file as UTF-8.
FORMAT, VERSION = "Format: ucat · ", 1

RANGE, REVISED = "Probable ability range", "Revised estimated ability"
MORE = "|"  # starts each later line of a text, so that no text can forge a label
SITTING = re.compile(r"\n[ \t]*Sitting: *(\S+)")
_HEADING_END = re.compile(r"\n[ \t]*(?:\n|Question identifier:|$)")


class Amendment(TypedDict, total=False):
    """What may change in a recorded sitting. Its answers and first figures never do."""

    name: str
    revised: Measure | None
    ended: Ended
    decision: str
    forced: bool
    left_out: bool
    note: str


def format_sitting(sitting: Sitting, bank: Bank) -> str:
    scored = [answer for answer in sitting.answers if answer.role is Role.SCORED]
    lines = [
        f"{NAME}: {one_line(sitting.name)}",
        *_rounded(REVISED, sitting.revised),
        *_rounded("Estimated ability", sitting.measure),
        f"Score = {sum(a.score for a in scored)} out of {sum(a.top_score for a in scored)}",
        f"{FORMAT}{VERSION}",
        *_labelled(
            {
                "Sitting": sitting.id,
                "Date": sitting.date and sitting.date.isoformat(" ", "seconds"),
                "Design": sitting.design,
                "Seed": sitting.seed is not None and str(sitting.seed),
                "Ended": sitting.ended,
                "Measure": sitting.measure,
                "Revised measure": sitting.revised,
                "Decision": sitting.decision,
                "Forced": sitting.forced,
                "Passed over": " ".join(map(format_number, sitting.passed_over)),
                "Left out": sitting.left_out,
                "Note": sitting.note,
            }
        ),
        "",
    ]
    responses = bytearray(b"-" * len(bank.questions))
    for index, answer in enumerate(sitting.answers):
        lines += _answer_lines(answer)
        lines += [f"Seconds: {sitting.seconds[index]:.1f}", ""] if sitting.seconds else [""]
        if answer.id in bank.position:
            wrong = LETTERS[answer.choice - 1] if answer.choice else "0"
            responses[bank.position[answer.id]] = ord("1" if answer.right else wrong)
    return "\n".join([*lines, f"Responses={responses.decode()} {one_line(sitting.name)}", "", ""])


def _answer_lines(answer: Answer) -> Iterator[str]:
    yield f"Question identifier: {format_number(answer.id)}"
    yield f"Estimated difficulty: {format_number(answer.difficulty)}"
    yield f"Question text: {_continued(answer.text)}"
    chosen = f"{answer.choice}, {_continued(answer.option)}" if answer.choice else "not recorded"
    yield f"Answer: {chosen}"
    # Ours stand above the verdict, so that an answer with a verdict is whole.
    if answer.first_choice:
        yield f"First choice: {answer.first_choice}"
    if answer.top_score > 1:
        yield f"Points: {answer.score} of {answer.top_score}"
    if answer.role is not Role.SCORED:
        yield f"Not scored: {answer.role}"
    yield f"This answer is: {answer.verdict}"


def _continued(text: str) -> str:
    return tidy(text).replace("\n", f"\n{MORE} ")


def _rounded(label: str, measure: Measure | None) -> list[str]:
    if measure is None:
        return []
    return [f"{label}: {whole(measure.ability)}", f"{RANGE}: {measure.low} - {measure.high}"]


def _labelled(values: dict[str, object]) -> Iterator[str]:
    for label, value in values.items():
        if isinstance(value, Measure):
            yield f"{label}: {value.ability:.4f} ± {value.se:.4f} {value.bound}".rstrip()
        elif value:
            yield f"{label}: {'yes' if value is True else one_line(str(value))}"


def amend(block: str, identifier: str, change: Amendment) -> str:
    """The block with its heading changed. Lines that aren't concerned stay as they are."""
    if not change and SITTING.search(block, 0, 4096):
        return block
    end = _HEADING_END.search(block)
    cut = end.start() if end else len(block)
    name_line, *lines = block[:cut].split("\n")
    rest = block[cut:]
    values: dict[str, object] = {
        "Revised measure" if name == "revised" else name.replace("_", " ").capitalize(): value
        for name, value in change.items()
        if name != "name"
    }
    if not SITTING.search(block, 0, cut):
        values["Sitting"] = identifier  # the original's blocks get one that survives a new name
    lines = [line for line in lines if line.strip().partition(":")[0] not in values]
    if "revised" in change:
        start = 2 if lines and lines[0].strip().startswith(REVISED) else 0
        lines[:start] = _rounded(REVISED, change["revised"])
    if "name" in change:
        name = one_line(change["name"])
        name_line = f"{NAME}: {name}"
        rest = re.sub(r"(\nResponses=\S*) .*", lambda found: f"{found[1]} {name}", rest, count=1)
    return "\n".join([name_line, *lines, *_labelled(values)]) + rest
