"""Aiken: a question, its options as `A) text`, then `ANSWER: A`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ucat.files.questions.harvest import NO_KEY, SEVERAL_KEYS, Candidate, Harvest, UnusableQuestion
from ucat.text import safe, shorten

_OPTION = re.compile(r"\(?([A-Za-z])(?: ?\)|\.(?![A-Za-z]\.)) *(.*)")
_ANSWER = re.compile(r"(?:correct )?(?:answer|ans) *(?:[:=：](.*)| ([A-Z]))", re.I)
_FEEDBACK = re.compile(r"(?:explanation|feedback|rationale) *:(.*)", re.I)
_NUMBERED = re.compile(r"(?:Q(?:uestion)? ?)?[0-9]{1,6}[.):] +(?=\S)", re.I)
_LETTERS = re.compile(r"\(?[A-Z][.)]?(?:(?:[,;&/ ]|and )++[A-Z])++", re.I)
_TELLING_LINE = re.compile(r"^[ \t]*(?:(?:correct )?ans(?:wer)? *[:=：]|\(?[AB][.)])", re.I | re.M)


def likeness(sample: str) -> float:
    """About how many Aiken questions this text holds."""
    return len(_TELLING_LINE.findall(sample)) // 2 / 1.5


@dataclass
class _Block:
    stem: list[tuple[int, str]] = field(default_factory=list)  # numbered lines, blank ones too
    line: int = 0  # of its first option
    letters: list[str] = field(default_factory=list)
    options: list[list[str]] = field(default_factory=list)
    answer: str | None = None
    feedback: str = ""


def read_aiken(text: str, harvest: Harvest) -> None:
    harvest.require_room(len(re.findall(r"^[ \t]*answer *:", text, re.I | re.M)))
    lines = safe(text).split("\n")
    for block in _blocks(lines):
        stem = _without_strays(block, harvest)
        where = f"line {stem[0][0] if stem else block.line}"
        harvest.progress(block.line / len(lines))
        if not stem and len(block.options) < 2:
            if block.line:
                harvest.note(where, "this line belongs to no question", lines[block.line - 1])
            continue
        with harvest.reading(where) as entry:
            words = "\n".join(line for _, line in stem).strip()
            entry.text = words[found.end() :] if (found := _NUMBERED.match(words)) else words
            _read_options(block, entry)


def _blocks(lines: list[str]) -> Iterator[_Block]:
    """Blank lines decide nothing, since people leave them out or put them everywhere."""
    tags = [_tag(line.strip()) for line in lines]
    tagged = zip(lines, tags, _next_tags(tags), strict=True)
    block = _Block()
    for number, (line, tag, ahead) in enumerate(tagged, 1):
        words = line.strip()
        if block.answer is not None and (feedback := _FEEDBACK.match(words)):
            block.feedback = feedback[1]
            continue
        # "E. coli is…" may start a question, and "Answer: true or false?" may be part of one.
        is_answer = tag == "=" and bool(block.options or ahead != "A" or len(words) < 12)
        is_option = tag.isalpha() and (ahead != "A" or _continues(block, tag))
        starts_anew = (tag == "A") if is_option else (not is_answer and ahead == "A")
        if words and (block.answer is not None or (block.options and starts_anew)):
            yield block
            block = _Block()
        if is_answer and (found := _ANSWER.fullmatch(words)):
            block.answer = (found[1] or found[2] or "").strip()
            block.line = block.line or number
        elif is_option and (found := _OPTION.fullmatch(words)):
            block.line = block.line or number
            block.letters.append(tag)
            block.options.append([found[2]])
        elif not block.options and block.answer is None:
            block.stem.append((number, line.rstrip()))
        elif words:
            block.options[-1].append(words)
    yield block


def _tag(line: str) -> str:
    """An option's letter, = for the answer's line, or nothing."""
    if _ANSWER.fullmatch(line):
        return "="
    return found[1].upper() if (found := _OPTION.fullmatch(line)) else ""


def _next_tags(tags: list[str]) -> list[str]:
    """For each line, the tag of the next line that has one. The end counts as a new question."""
    upcoming = "A"
    following = []
    for tag in reversed(tags):
        following.append(upcoming)
        upcoming = tag or upcoming
    return following[::-1]


def _continues(block: _Block, letter: str) -> bool:
    return block.answer is None and block.letters[-1:] == [chr(ord(letter) - 1)]


def _without_strays(block: _Block, harvest: Harvest) -> list[tuple[int, str]]:
    """The question's lines. Headings, and questions with no options, may stand above them."""
    runs = groupby(block.stem, lambda line: bool(line[1]))
    paragraphs = [list(lines) for filled, lines in runs if filled]
    if not paragraphs:
        return []
    numbered = {n for n, lines in enumerate(paragraphs) if _NUMBERED.match(lines[0][1].strip())}
    last_numbered = max(numbered, default=0)
    for index, lines in enumerate(paragraphs):
        number, first = lines[0]
        _, last = lines[-1]
        heading = len(lines) <= 3 and len(last) < 80 and last[-1] not in '.?!:;"…'
        stray = (index < last_numbered) if numbered else (heading or last.endswith("?"))
        if block.line and (not stray or lines is paragraphs[-1]):
            return [line for line in block.stem if line[0] >= number]
        if heading and index not in numbered:
            harvest.note(f"line {number}", "taken for a heading, not a question", first)
        else:
            with harvest.reading(f"line {number}") as entry:
                entry.text = first
                raise UnusableQuestion("it has no options")
    return []


def _read_options(block: _Block, entry: Candidate) -> None:
    entry.options = [" ".join(lines) for lines in block.options]
    entry.fields["explanation"] = block.feedback
    if not block.options:
        raise UnusableQuestion("it has no options")
    if len(set(block.letters)) < len(block.letters):
        raise UnusableQuestion("two of its options have the same letter")
    if not block.answer:
        raise UnusableQuestion(NO_KEY)
    answer, texts = block.answer.casefold(), [option.casefold() for option in entry.options]
    lettered = re.fullmatch(r"\(?([a-z])(?:[.)].*)?", answer)
    if lettered and lettered[1].upper() in block.letters:
        entry.key = block.letters.index(lettered[1].upper()) + 1
    elif texts.count(answer) == 1:
        entry.key = texts.index(answer) + 1
    elif _LETTERS.fullmatch(answer):
        raise UnusableQuestion(SEVERAL_KEYS)
    else:
        raise UnusableQuestion(
            f"no key: the answer '{shorten(block.answer)}' is none of its options"
        )
