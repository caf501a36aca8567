"""Reading the blocks of a history: ours, and the original's."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import repeat
from typing import TypeVar

from ucat.files.bank.lines import read_id
from ucat.files.history.blocks import MORE, NAME, RANGE, REVISED, SITTING, VERSION
from ucat.records import Answer, Ended, Measure, Role, Sitting
from ucat.text import MAX_NAME, one_line, tidy

T = TypeVar("T")

_QUESTION, _SECONDS, _RESPONSES = "\nQuestion identifier:", "\nSeconds:", "\nResponses="
_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,20})?"
_FIRST_NUMBER, _TWO_NUMBERS = re.compile(_NUMBER), re.compile(rf"({_NUMBER}) *[-–±] *({_NUMBER})")
_CHOICE = re.compile(r"([1-9]) *(?:,(.*))?", re.S)
_POINTS = re.compile(r"([0-8]) of ([1-8])")
_INDENT = re.compile(r"\n[ \t]+")
_ENDINGS = {ended.value: ended for ended in Ended}
_ROLES = {role.value: role for role in Role}
_BOUNDS = ("at least", "at most")


class BadBlock(ValueError):
    """`args` are the text where the fault is, and the message."""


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
            ours: _Memo(partial(self._read_answer, ours=ours)) for ours in (True, False)
        }
        self._seconds = _Memo(lambda text: _number(text) or 0.0)
        self._texts = _Memo(tidy)
        self._seen: Counter[str] = Counter()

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
        body, closed, _ = block.partition(_RESPONSES)
        heading, *chunks = body.split(_QUESTION)
        fields = _fields(heading)
        ours = "Format" in fields
        answers, seconds = self._read_answers(chunks, ours, cut_short=not closed)
        if not answers and not (ours and closed):
            return None
        if ours and (_number(fields["Format"]) or 0) > VERSION:
            raise BadBlock("Format:", "a newer ucat wrote this sitting. Upgrade ucat to read it.")
        name = one_line(fields.get(NAME, ""))[:MAX_NAME]
        ended = _ENDINGS.get(fields.get("Ended", ""), Ended.UNKNOWN)
        promised = int(_number(fields.get("Score", "").partition("of")[2]) or 0)
        if ended is not Ended.CLOSED and not closed and (ours or len(answers) < promised):
            ended = Ended.UNFINISHED
        measure = _measure(fields, "Measure", "Estimated ability")
        seed = fields.get("Seed", "")
        return Sitting(
            id=fields.get("Sitting") or self._made_up_id(name, measure, answers),
            name=name,
            answers=answers,
            measure=measure,
            ended=ended,
            seconds=seconds,
            revised=_measure(fields, "Revised measure", REVISED),
            date=_date(fields.get("Date", "")),
            design=one_line(fields.get("Design", "")),
            seed=int(seed) if re.fullmatch("-?[0-9]{1,40}", seed) else None,
            decision=one_line(fields.get("Decision", "")),
            forced=fields.get("Forced") == "yes",
            passed_over=tuple(map(read_id, _FIRST_NUMBER.findall(fields.get("Passed over", "")))),
            left_out=fields.get("Left out") == "yes",
            note=one_line(fields.get("Note", "")),
        )

    def _read_answers(
        self, chunks: list[str], ours: bool, cut_short: bool
    ) -> tuple[tuple[Answer, ...], tuple[float, ...]]:
        if not chunks:
            return (), ()
        stems, timed, times = zip(*map(str.partition, chunks, repeat(_SECONDS)), strict=True)
        try:
            answers = tuple(map(self._answers[ours].__getitem__, stems))
        except BadBlock:
            if not cut_short:
                raise
            return self._read_answers(chunks[:-1], ours, cut_short=False)
        return answers, tuple(map(self._seconds.__getitem__, times)) if all(timed) else ()

    def _read_answer(self, stem: str, ours: bool) -> Answer:
        fields = _fields(_QUESTION + stem)
        identifier = _number(fields["Question identifier"])
        difficulty = _number(fields.get("Estimated difficulty", ""))
        verdict = fields.get("This answer is", "").upper().split()
        chosen = _CHOICE.fullmatch(fields.get("Answer", ""))
        unchosen = fields.get("Answer") == "not recorded"
        if identifier is None or difficulty is None or verdict[-1:] not in (["RIGHT"], ["WRONG"]):
            raise _bad_answer(stem)
        if not (chosen or unchosen):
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
            cut=not ours,
        )

    def _made_up_id(self, name: str, measure: Measure | None, answers: tuple[Answer, ...]) -> str:
        """The same in every copy of one of the original's histories, so that merging works."""
        content = repr((name, measure and measure.ability, [(a.id, a.choice) for a in answers]))
        self._seen[content] += 1
        return hashlib.sha256(f"{content}{self._seen[content]}".encode()).hexdigest()[:16]


def _bad_answer(stem: str) -> BadBlock:
    return BadBlock(
        _QUESTION[1:] + stem,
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
            fields[label] = value.strip(" \t\x1a")
    return fields


def _number(text: str) -> float | None:
    found = _FIRST_NUMBER.search(text)
    return float(found[0]) if found else None


def _measure(fields: dict[str, str], exact: str, rounded: str) -> Measure | None:
    if found := _TWO_NUMBERS.match(text := fields.get(exact, "")):
        bound = text[found.end() :].strip()
        return Measure(float(found[1]), float(found[2]), bound if bound in _BOUNDS else "")
    ability = _number(fields.get(rounded, ""))
    ends = _TWO_NUMBERS.search(fields.get(f"{rounded} range", ""))
    if ability is None or not ends:
        return None
    return Measure(ability, abs(float(ends[2]) - float(ends[1])) / 2)


def _date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
        return date if date.tzinfo else date.astimezone()
    except (ValueError, OverflowError, OSError):
        return None
