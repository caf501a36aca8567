"""Sharing out the lines between the lists of options: to the question above, or the one below."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ucat.files.questions.typed import words
from ucat.files.questions.typed.labels import label_of, one_option_a_line
from ucat.files.questions.typed.lines import Line
from ucat.files.questions.typed.passages import opens_part
from ucat.files.questions.typed.runs import ListedOption, Run, find_runs

_SENTENCE_ENDS = tuple('.?!:;"…。？')
_NAMED = re.compile(r"\W*[^\W\d][\w' ]{0,30} ?[:：]\s*\S.{0,200}")
_REMARK = re.compile(
    r"\W*(?:see (?:also|page|p\.|chapter|unit)|page \d|note:|source|because\b)", re.I
)
_TITLE = re.compile(
    r"(?=.{0,40}\b(?:quiz|test|exam|section|part|unit|chapter|questions)\b).{0,49}\w", re.I
)
_INTRODUCTION = re.compile(
    r"\b(?:questions|quiz|mcqs)\b|^(?:sure|certainly|of course|absolutely)[,!]"
    r"|^here (?:you go|you are|it is|they are)\b",
    re.I,
)
_BLANK_TO_FILL = re.compile(r"[^\W\d]+ ?: ?[_.…]{4,}")
_MAX_PLAIN_OPTION = 100  # characters of an option that has no letter or bullet


@dataclass
class Block:
    """One question's lines."""

    stem: list[Line] = field(default_factory=list)
    number: int | None = None
    numbered: bool = False
    options: list[ListedOption] = field(default_factory=list)
    tail: list[Line] = field(default_factory=list)  # its answer, its explanation and remarks
    above: list[Line] = field(default_factory=list)  # headings, chat or a passage
    runs_on: bool = False  # nothing shows where the question above ends and this one starts

    @property
    def line(self) -> int:
        lines = self.stem or [option.line for option in self.options] or self.tail or self.above
        return lines[0].number if lines else 0


def blocks_of(lines: list[Line]) -> Iterator[Block]:
    """The last has no question: only the lines after the text's last one, as its `above`."""
    lines = list(one_option_a_line(lines))
    previous: Block | None = None
    done = 0
    runs: list[Run | None] = [*find_runs(lines), None]
    for run in runs:
        gap = lines[done : run.start if run else None]
        blocks = _share_out(gap, previous, run)
        if previous:
            yield previous
        *complete, previous = blocks
        yield from complete
        if run:
            previous.options = run.options
            previous.tail += run.remarks
            done = run.end
    if previous:
        yield previous


def _share_out(gap: list[Line], previous: Block | None, run: Run | None) -> list[Block]:
    """The questions in a gap. The last is the one whose options are `run`."""
    starts = _question_starts(gap)
    if starts and run and _is_closed(gap[starts[-1] + 1 :]):
        last_is_open = False
    else:
        last_is_open = bool(starts and run)
    lead, *numbered = (gap[a:b] for a, b in zip([0, *starts], [*starts, len(gap)], strict=True))
    blocks: list[Block] = []
    loose = _take_tail(lead, previous, leave_stem=bool(run and not starts))
    loose = _unnumbered(loose, blocks, leave_stem=bool(run and not starts))
    for lines in numbered:
        block = _numbered_block(lines)
        block.above, loose = loose, []
        blocks.append(block)
        if lines is numbered[-1] and last_is_open:
            _finish_stem(block)
            return blocks
        leave_stem = bool(run) and lines is numbered[-1]
        loose = _without_options(block, leave_stem=leave_stem)
    if not run:
        return [*blocks, Block(above=loose)]
    start = _stem_start(loose)
    block = _numbered_block(loose[start:])
    block.above = loose[:start]
    follows_at_once = previous and not blocks and all(line.text for line in gap)
    block.runs_on = bool(
        follows_at_once
        and len(block.stem) > 1
        and not block.numbered
        and block.stem[0].text.endswith(".")
    )
    _finish_stem(block)
    return [*blocks, block]


def _question_starts(gap: list[Line]) -> list[int]:
    """The indexes of its numbered lines, but for lists inside a question or an explanation."""
    starts: list[int] = []
    listed = 0  # the last number of such a list
    above = ""
    numbers = [None if line.verbatim else words.number_of(line.text) for line in gap]
    for index, (line, number) in enumerate(zip(gap, numbers, strict=True)):
        if number and not number.worded:
            below = next(filter(None, numbers[index + 1 : index + 3]), None)
            inside = above.endswith((":", "?")) or (
                starts and not _is_closed(gap[starts[-1] : index][-9:])
            )
            opens_list = number.value == 1 and below and below.value == 2 and inside
            if opens_list and not _is_closed(gap[index : index + 2], anywhere=True):
                listed = 1
            elif listed and number.value == listed + 1 and words.number_of(above):
                listed += 1
            else:
                starts.append(index)
                listed = 0
        elif number:
            starts.append(index)
        above = line.text or above
    return starts


def _is_closed(lines: list[Line], *, anywhere: bool = False) -> bool:
    """Whether an answer comes, with more text after it unless `anywhere`."""
    texts = [line.text for line in lines if line.text and not line.verbatim]
    return any(words.answer_of(text) for text in (texts if anywhere else texts[:-1]))


def _numbered_block(lines: list[Line]) -> Block:
    number = words.number_of(lines[0].text) if lines else None
    if not number:
        return Block(stem=lines)
    return Block(stem=[lines[0].part(number.end), *lines[1:]], number=number.value, numbered=True)


def _finish_stem(block: Block) -> None:
    """Takes out what isn't for the student: a heading over the options, the key, details."""
    stem = block.stem[:1]
    for line in block.stem[1:]:
        if line.verbatim:
            stem.append(line)
        elif _is_key(line.text) or _is_detail(line.text):
            block.tail.append(line)
        elif not words.heads_options(line.text):
            stem.append(line)
    block.stem = stem


def _is_key(text: str) -> bool:
    answer = words.answer_of(text)
    return bool(answer) and not text.endswith(("?", ":", "_"))


def _is_detail(text: str) -> bool:
    return bool(words.details_of(text).keys() & {"difficulty", "topic", "points", "type"})


def _is_tail(line: Line) -> bool:
    text = line.text
    if not text or line.verbatim:
        return False
    if words.answer_of(text) is not None or words.explanation_of(text) is not None:
        return not text.endswith("?")
    return bool(words.details_of(text))


def _take_tail(lines: list[Line], block: Block | None, *, leave_stem: bool) -> list[Line]:
    """Gives the question above what follows it, and returns the rest."""
    if block is None:
        return lines
    for index, line in enumerate(lines):
        if opens_part(line.text):
            return _take_tail(lines[:index], block, leave_stem=False) + lines[index:]
    filled = [index for index, line in enumerate(lines) if line.text]
    if leave_stem and filled and not words.answer_of(lines[filled[-1]].text):
        filled.pop()  # whatever it looks like, the last line is the next question's
    end = 0
    answered = False
    for count, index in enumerate(filled):
        line = lines[index]
        is_answer = words.answer_of(line.text) is not None
        if is_answer and answered and not _is_tail(lines[filled[count - 1]]):
            break  # another question's, which has no options
        if line.text.endswith("?") and not lines[index - 1].text:
            break
        awaited = count and _awaits_more(lines[filled[count - 1]].text) and end > filled[count - 1]
        if _is_tail(line) or awaited or (count == 0 and _may_be_key(line.text, block)):
            end = index + 1
            answered = answered or is_answer
    rest = [index for index in range(end, len(lines)) if not lines[index].text]
    paragraph_end = rest[0] if rest else len(lines)
    # What runs on from it is part of it, unless the next question would be left with no text.
    if not leave_stem or any(line.text for line in lines[paragraph_end:]):
        runs_on = lines[end:paragraph_end]
        if not any(line.heading or line.text.endswith("?") for line in runs_on):
            end = paragraph_end
    else:
        explaining = end and words.explanation_of(lines[end - 1].text) is not None
        while end < paragraph_end - 1 and (
            _REMARK.match(lines[end].text) or (explaining and lines[end].text[0].islower())
        ):
            end += 1
    block.tail += lines[:end]
    return lines[end:]


def _awaits_more(text: str) -> bool:
    return "" in (words.answer_of(text), words.explanation_of(text))


def _may_be_key(text: str, block: Block) -> bool:
    if not block.options or text.endswith("?"):
        return False
    label = label_of(text)
    if label and label.sign and not label.bare:
        return True
    return len(text.strip()) == 1 or bool(_NAMED.fullmatch(text) and len(text.split()[-1]) < 4)


def _without_options(block: Block, *, leave_stem: bool) -> list[Line]:
    """Parts a question that has no list from its answer, and returns the lines after that."""
    lines = block.stem
    end = next((index for index, line in enumerate(lines) if index and _is_tail(line)), None)
    if end is None:
        paragraphs = _paragraphs(lines)
        end = paragraphs[0][1] if paragraphs else len(lines)
        if len(paragraphs) > 1 and _are_plain_options(lines[slice(*paragraphs[1])], least=3):
            end = paragraphs[1][1]
    block.stem = lines[:end]
    rest = _take_tail(lines[end:], block, leave_stem=leave_stem)
    _find_plain_options(block)
    return rest


def _find_plain_options(block: Block) -> None:
    """Options with no letters or bullets, as a web form gives when it is copied."""
    filled = [line for line in block.stem if line.text]
    asking = [n for n, line in enumerate(filled) if line.text.endswith(("?", ":", "？"))]
    start = asking[-1] + 1 if asking else 1
    if _are_plain_options(filled[start:], least=2):
        block.stem = filled[:start]
        block.options = [ListedOption(None, line) for line in filled[start:]]


def _are_plain_options(lines: list[Line], least: int) -> bool:
    short = all(len(line.text) < _MAX_PLAIN_OPTION and not line.verbatim for line in lines)
    return short and least <= len(lines) <= 9


def _unnumbered(lines: list[Line], blocks: list[Block], *, leave_stem: bool) -> list[Line]:
    """Takes the questions that have neither a number nor a list, and returns the rest."""
    paragraphs = _paragraphs(lines)
    if leave_stem:
        paragraphs = paragraphs[:-1]
    done = 0
    for start, end in paragraphs:
        if start < done:
            continue
        below = [line for line in lines[end : end + 2] if line.text][:1]
        inner = next((n for n in range(start + 1, end) if words.answer_of(lines[n].text)), None)
        answered = inner or (below and words.answer_of(below[0].text))
        listed = lines[start].text.endswith("?") and _are_plain_options(
            lines[start + 1 : _question_end(lines, start, end)], 2
        )
        if not answered and not listed:
            continue
        if answered and not inner:
            end += 2
        while start < end:
            stop = _question_end(lines, start, end)
            block = Block(stem=lines[start:stop], above=lines[done:start])
            _without_options(block, leave_stem=False)
            blocks.append(block)
            start = done = stop
    return lines[done:]


def _question_end(lines: list[Line], start: int, end: int) -> int:
    """With no blank lines, a question ends after its answer, or where another is asked."""
    asked = False
    for index in range(start, end):
        if index > start and words.answer_of(lines[index].text):
            return next((n for n in range(index + 1, end) if not _is_tail(lines[n])), end)
        if lines[index].text.endswith("?"):
            if asked and index > start + 2:
                return index
            asked = True
    return end


def _paragraphs(lines: list[Line]) -> list[tuple[int, int]]:
    """The start and end of each."""
    spans = []
    for filled, run in groupby(range(len(lines)), lambda index: bool(lines[index].text)):
        if filled:
            indexes = list(run)
            spans.append((indexes[0], indexes[-1] + 1))
    return spans


def _stem_start(lines: list[Line]) -> int:
    """Where a question with no number starts. Headings and chat may stand above it."""
    paragraphs = _paragraphs(lines)
    if not paragraphs:
        return len(lines)
    start = paragraphs[-1][0]
    for first, end in reversed(paragraphs[:-1]):
        last = lines[end - 1]
        heading = (
            end - first <= 3 and len(last.text) < 80 and not last.text.endswith(_SENTENCE_ENDS)
        )
        chat = _INTRODUCTION.search(last.text)
        if not last.verbatim and not last.pictures() and (heading or chat or last.text[-1] == "?"):
            break
        start = first
    while start < paragraphs[-1][1] - 1 and _is_heading(lines[start], lines[start + 1]):
        start += 1
    return start


def _is_heading(line: Line, below: Line) -> bool:
    titled = _TITLE.fullmatch(line.text) and below.text[:1].isupper()
    return not line.text or line.heading or bool(titled or _BLANK_TO_FILL.match(line.text))
