"""Reading the blocks of a history: ours, and the original's."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import repeat
from typing import Any, TypeVar

from ucat.files.bank.lines import read_id
from ucat.files.history.blocks import LABELS, MORE, NAME, RANGE, REVISED, SITTING, VERSION
from ucat.records import Answer, Ended, Interruption, Measure, RevisedModel, Role, Sitting
from ucat.text import MAX_NAME, one_line, tidy

T = TypeVar("T")

QUESTION = "\nQuestion identifier:"
SECONDS = "\nSeconds:"
OPTION_ORDER = "\nOption order:"
RESPONSES = "\nResponses="
PADDING = " \t\x1a"  # around a value; the last ended a file under DOS
_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,20})?"
_FIRST_NUMBER = re.compile(_NUMBER)
_TWO_NUMBERS = re.compile(rf"({_NUMBER}) *[-–±] *({_NUMBER})")
_CHOICE = re.compile(r"([1-9]) *(?:,(.*))?", re.S)
_POINTS = re.compile(r"([0-8]) of ([1-8])")
_INTERRUPTION = re.compile(rf"(.*?), at question ([0-9]{{1,9}}), for ({_NUMBER}) seconds,(.*)")
_SEED = re.compile("-?[0-9]{1,40}")
_INDENT = re.compile(r"\n[ \t]+")
_ENDINGS = {ended.value: ended for ended in Ended}
_ROLES = {role.value: role for role in Role}
_MODELS = {model.value: model for model in RevisedModel}
_BOUNDS = ("at least", "at most")
ROUNDED = {"measure": "Estimated ability", "revised": REVISED}  # the original's label for each


class BadBlock(ValueError):
    def __init__(self, text: str, message: str) -> None:
        super().__init__(message)
        self.text = text  # where in the block the fault is
        self.message = message


class _Memo(dict[str, T]):
    """Each distinct text is read once, and looking it up again runs no Python."""

    def __init__(self, read: Callable[[str], T]) -> None:
        self._read = read

    def __missing__(self, text: str) -> T:
        value = self[text] = self._read(text)
        return value


class BlockReader:
    """Reads the blocks of one history, in order. Equal answers become one shared object."""

    def __init__(self) -> None:
        self._answers = {
            ours: _Memo(partial(self.read_answer, ours=ours)) for ours in (True, False)
        }
        self._seconds = _Memo(read_seconds)
        self._option_orders = _Memo(read_option_order)
        self._texts = _Memo(tidy)
        self._lines = _Memo(one_line)
        self._heading = {name: _Memo(read) for name, read in LINE_READERS.items()}
        self._seen: Counter[str] = Counter()

    @property
    def has_made_up_ids(self) -> bool:
        """Those depend on the blocks that came before."""
        return bool(self._seen)

    def identify(self, block: str) -> str | None:
        """The identifier that `read` would give, with less work where the block states it."""
        if found := SITTING.search(block, 0, 4096):
            return found[1]
        try:
            sitting = self.read(block)
        except BadBlock:
            return None
        return sitting.id if sitting else None

    def read(self, block: str) -> Sitting | None:
        """None if the block was cut short before its first answer. Raises BadBlock."""
        if " Question identifier:" in block or "\t" in block:  # someone indented it
            block = _INDENT.sub("\n", block)
        body, closed, _ = block.partition(RESPONSES)
        heading, *chunks = body.split(QUESTION)
        fields = _fields(heading)
        ours = "Format" in fields
        if ours and is_newer(fields["Format"]):
            raise BadBlock("Format:", "a newer ucat wrote this sitting. Upgrade ucat to read it.")
        orders: tuple[tuple[int, ...], ...] = ()
        # Looking costs a pass over the block, which older formats are spared.
        if ours and has_option_orders(fields["Format"]) and OPTION_ORDER in body:
            chunks, orders = self._cut_off_option_orders(chunks)
        answers, seconds = self._read_answers(chunks, ours, cut_short=not closed)
        if not answers and not (ours and closed):
            return None
        values = {name: memo[fields.get(LABELS[name], "")] for name, memo in self._heading.items()}
        if not closed and values["ended"] is not Ended.CLOSED:
            # The original's blocks may lack their last line, so only their score can tell.
            promised = int(_number(fields.get("Score", "").partition("of")[2]) or 0)
            if ours or len(answers) < promised:
                values["ended"] = Ended.UNFINISHED
        name, measure = read_name(fields.get(NAME, "")), _measure(fields, "measure")
        return Sitting(
            id=fields.get("Sitting") or self._made_up_id(name, measure, answers),
            name=name,
            date=read_date(fields.get("Date", "")),
            answers=answers,
            seconds=seconds,
            option_orders=orders[: len(answers)],
            measure=measure,
            revised=_measure(fields, "revised"),
            **values,
        )

    def _cut_off_option_orders(
        self, chunks: list[str]
    ) -> tuple[list[str], tuple[tuple[int, ...], ...]]:
        parts = [chunk.partition(OPTION_ORDER) for chunk in chunks]
        orders = tuple(self._option_orders[order] for _, _, order in parts)
        return [before for before, _, _ in parts], orders

    def _read_answers(
        self, chunks: list[str], ours: bool, cut_short: bool
    ) -> tuple[tuple[Answer, ...], tuple[float, ...]]:
        """The answers and their seconds. `map` keeps this, the hottest loop, out of Python."""
        if not chunks:
            return (), ()
        stems, timed, times = zip(*map(str.partition, chunks, repeat(SECONDS)), strict=True)
        try:
            answers = tuple(map(self._answers[ours].__getitem__, stems))
        except BadBlock:
            if not cut_short:
                raise
            return self._read_answers(chunks[:-1], ours, cut_short=False)
        return answers, tuple(map(self._seconds.__getitem__, times)) if all(timed) else ()

    def read_answer(self, stem: str, ours: bool) -> Answer:
        """`stem` is the answer's lines, without those that differ from student to student."""
        fields = _fields(QUESTION + stem)
        identifier = _number(fields["Question identifier"])
        difficulty = _number(fields.get("Estimated difficulty", ""))
        verdict = fields.get("This answer is", "").upper().split()
        chosen = _CHOICE.fullmatch(fields.get("Answer", ""))
        unchosen = fields.get("Answer") in ("typed", "not recorded")
        judged = bool(verdict) and verdict[-1] in ("RIGHT", "WRONG")
        if identifier is None or difficulty is None or not judged or not (chosen or unchosen):
            raise _bad_answer(stem)
        points = _POINTS.fullmatch(fields.get("Points", ""))
        first = _CHOICE.fullmatch(fields.get("First choice", ""))
        return Answer(
            id=read_id(str(identifier)),
            difficulty=difficulty,
            text=self._texts[fields.get("Question text", "")],
            choice=int(chosen[1]) if chosen else None,
            option=self._texts[chosen[2] or ""] if chosen else "",
            score=int(points[1]) if points else int(verdict[-1] == "RIGHT"),
            top_score=int(points[2]) if points else 1,
            role=_ROLES.get(fields.get("Not scored", ""), Role.SCORED),
            surprising=verdict[0] == "SURPRISINGLY",
            first_choice=int(first[1]) if first else None,
            typed=self._texts[fields.get("Typed", "")],
            first_typed=self._texts[fields.get("First typed", "")],
            unit=self._lines[fields.get("Unit", "")],
            shown_with=self._lines[fields.get("Shown with", "")],
            cut=not ours,
        )

    def _made_up_id(self, name: str, measure: Measure | None, answers: tuple[Answer, ...]) -> str:
        """The same in every copy of one of the original's histories, so that merging works."""
        content = repr((name, measure and measure.ability, [(a.id, a.choice) for a in answers]))
        self._seen[content] += 1
        return hashlib.sha256(f"{content}{self._seen[content]}".encode()).hexdigest()[:16]


def wholeness(ended: Ended, answers: int) -> tuple[bool, int]:
    """Of two copies of a sitting, the one with the greater counts; of equals, the first.

    A block that was cut short is written again from its journal. If the supervisor closed the
    sitting, both copies say so, and only the number of answers tells them apart.
    """
    return ended is not Ended.UNFINISHED, answers


def is_more_whole(one: Sitting, *, than: Sitting) -> bool:
    return wholeness(one.ended, len(one.answers)) > wholeness(than.ended, len(than.answers))


def _bad_answer(stem: str) -> BadBlock:
    return BadBlock(
        QUESTION[1:] + stem,
        "this answer needs its identifier, difficulty, 'Answer:' and 'This answer is:' lines. "
        "Mend it, or delete its lines.",
    )


def _fields(text: str) -> dict[str, str]:
    """Values by label; of repeated labels, the first. A range goes under its ability's label."""
    fields: dict[str, str] = {}
    label = ""
    for line in text.replace("Test-taker’s", "Test-taker's", 1).split("\n"):
        if line.startswith(MORE):
            if label in fields:
                fields[label] += "\n" + line[2:]
            continue
        name, _, value = line.partition("=" if line.startswith("Score") else ":")
        name = name.strip()
        label = f"{label} range" if name == RANGE else name
        if label in fields:
            label = ""
        elif label:
            fields[label] = value.strip(PADDING)
    return fields


def _number(text: str) -> float | None:
    found = _FIRST_NUMBER.search(text)
    return float(found[0]) if found else None


def is_newer(format_line: str) -> bool:
    return (_number(format_line) or 0) > VERSION


def has_option_orders(format_line: str) -> bool:
    return not format_line.endswith(" 1")


def read_name(text: str) -> str:
    return one_line(text)[:MAX_NAME]


def read_seconds(text: str) -> float:
    return _number(text) or 0.0


def read_exact_measure(text: str) -> tuple[float, float, str] | None:
    """The fields of a Measure."""
    if found := _TWO_NUMBERS.match(text):
        bound = text[found.end() :].strip()
        return float(found[1]), float(found[2]), bound if bound in _BOUNDS else ""
    return None


def _measure(fields: dict[str, str], name: str) -> Measure | None:
    """A sitting's field of this name: from our exact line, or else from the original's."""
    if exact := read_exact_measure(fields.get(LABELS[name], "")):
        return Measure(*exact)
    rounded = ROUNDED[name]
    ability = _number(fields.get(rounded, ""))
    ends = _TWO_NUMBERS.search(fields.get(f"{rounded} range", ""))
    if ability is None or not ends:
        return None
    return Measure(ability, abs(float(ends[2]) - float(ends[1])) / 2)


def read_option_order(text: str) -> tuple[int, ...]:
    """Empty unless it has each option once, as a line that was cut short may not."""
    order = tuple(map(int, re.findall("[1-9]", text.partition("\n")[0])))
    return order if sorted(order) == list(range(1, len(order) + 1)) else ()


def _interruptions(text: str) -> tuple[Interruption, ...]:
    interruptions = []
    for line in text.splitlines():
        if (found := _INTERRUPTION.match(line)) and (when := read_date(found[1])):
            interruptions.append(
                Interruption(
                    when=when,
                    question_number=int(found[2]),
                    seconds=float(found[3]),
                    kind=one_line(found[4]),
                )
            )
    return tuple(interruptions)


def read_date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
        return date if date.tzinfo else date.astimezone()
    except (ValueError, OverflowError, OSError):
        return None


# The fields of a Sitting that each come from one line of the heading, which `LABELS` names.
LINE_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("student_id", "class_name", "test", "purpose", "site"), one_line),
    **dict.fromkeys(("bank_name", "design", "decision", "note"), one_line),
    **dict.fromkeys(("design_data", "rules_data"), str),
    **dict.fromkeys(("percent", "revised_percent"), _number),
    **dict.fromkeys(("forced", "incomplete", "left_out", "put_back"), lambda text: text == "yes"),
    "seed": lambda text: int(text) if _SEED.fullmatch(text) else None,
    "passed_over": lambda text: tuple(map(read_id, _FIRST_NUMBER.findall(text))),
    "interruptions": _interruptions,
    "ended": lambda text: _ENDINGS.get(text, Ended.UNKNOWN),
    "revised_model": lambda text: _MODELS.get(text, RevisedModel.OWN),
}
