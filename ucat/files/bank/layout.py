"""Finding where each question of a file starts and ends."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ucat.files.bank import passages
from ucat.files.bank.block import Block, LogicalLine, blocks_in
from ucat.files.bank.lines import IDENTIFIER, NO_KEY, read_difficulties, read_key
from ucat.records import MAX_OPTIONS, MIN_OPTIONS

FRAME = 4  # the lines of a question that aren't options: identifier, text, key, difficulty
_BARE_IDENTIFIER = re.compile(r"[0-9.]+[.)]? *(;.*)?", re.S)
_DECLARED = re.compile(r"(?<!;);\s*options\s*=\s*([0-9]{1,3})", re.I)
_BARE_KEY = re.compile(r"[1-9A-Ia-i?][.)]?|=.*")
_BARE_DIFFICULTY = re.compile(r"[0-9][-0-9.,– ]*")
_LISTING_ROW = re.compile(r"[0-9]+ +-?[0-9]+")
GUESSING = re.compile(r"guessing *: *([-+]?[0-9]{1,9}(?:[.,][0-9]+)?) *(%?)", re.I)


@dataclass(frozen=True)
class BankLayout:
    title: str
    guessing: LogicalLine | None  # the line above the questions that gives the guessing share
    blocks: list[Block]  # a question each, sound or not
    passages: list[Block]  # each one's heading, then the lines of its text
    usual_options: int  # how many a question has unless it says `options=N`


def lay_out(text: str) -> BankLayout:
    blocks = blocks_in(text)
    # The original ends a recalibrated bank with a row of number and difficulty for each question.
    if len(blocks) > 1 and all(_LISTING_ROW.fullmatch(line) for line in blocks[-1].texts):
        blocks.pop()
    blocks, passage_blocks = _without_passages(blocks)
    title = _take_title(blocks)
    guessing = [line for line in title if GUESSING.fullmatch(line.text)]
    counts = Counter(
        len(block.texts) - FRAME
        for block in blocks
        if _is_whole(block) and not declared_options(block) and not is_typed(block)
    )
    usual = commonest(counts)
    return BankLayout(
        title="\n".join(line.text for line in title if line not in guessing),
        guessing=guessing[-1] if guessing else None,
        blocks=_rejoin(blocks, usual),
        passages=passage_blocks,
        usual_options=usual,
    )


def commonest(option_counts: Counter[int]) -> int:
    """The usual number of options. With no questions to go by, it is the original's five."""
    return option_counts.most_common(1)[0][0] if option_counts else 5


def declared_options(block: Block) -> int | None:
    if ";" not in block.texts[0]:  # quicker than the search
        return None
    found = _DECLARED.search(block.texts[0])
    return int(found[1]) if found else None


def is_typed(block: Block) -> bool:
    """Whether it has accepted answers where the options and the key would be."""
    texts = block.texts
    if len(texts) < FRAME:
        return False
    return texts[-2].startswith("=") or (texts[-2] == NO_KEY and len(texts) == FRAME)


def looks_like_question(block: Block) -> bool:
    sized = len(block) >= FRAME + MIN_OPTIONS or is_typed(block)
    return sized and bool(IDENTIFIER.fullmatch(block.texts[0])) and _ends_like_question(block)


def _ends_like_question(block: Block) -> bool:
    if len(block) <= 2 or not read_difficulties(block.texts[-1]):
        return False
    return bool(read_key(block.texts[-2])) or block.texts[-2] == NO_KEY or is_typed(block)


def _is_whole(block: Block) -> bool:
    """Of a question's size, whatever is wrong with its key or difficulty."""
    sized = MIN_OPTIONS <= len(block.texts) - FRAME <= MAX_OPTIONS or is_typed(block)
    return sized and bool(IDENTIFIER.fullmatch(block.texts[0]))


def _without_passages(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """The other blocks, and the passages. One runs over blank lines, up to the next question."""
    others: list[Block] = []
    found: list[Block] = []
    in_passage = False
    for block in blocks:
        if passages.HEADING.match(block.texts[0]):
            found.append(block)
            in_passage = True
        elif in_passage and not _ends_passage(block):
            found[-1].extend(block)
        else:
            others.append(block)
            in_passage = False
    return others, found


def _ends_passage(block: Block) -> bool:
    """Even a faulty question does, so that it is reported and not shown to students."""
    return bool(_BARE_IDENTIFIER.fullmatch(block.texts[0])) or holds_answer(block)


def holds_answer(block: Block) -> bool:
    """Whether a bare key or an accepted answer stands above a difficulty anywhere in it."""
    return any(
        _BARE_KEY.fullmatch(line) and _BARE_DIFFICULTY.fullmatch(following)
        for line, following in pairwise(block.texts)
    )


def _take_title(blocks: list[Block]) -> list[LogicalLine]:
    """Remove and return what stands above the first question."""
    title: list[LogicalLine] = []
    for index, block in enumerate(blocks):
        start = _first_identifier(block)
        following = blocks[index + 1 : index + 2]
        lone_year = len(block) == 1 and any(map(looks_like_question, following))
        if lone_year or (start < 0 and not _ends_like_question(block)):
            title += block
            continue
        # A question that lost its identifier is no title, even if an option is a number.
        rest = block[max(start, 0) :]
        fits = any(len(rest) == len(other) for other in following)
        if start > 0 and _is_whole(rest) and (fits or not rest[1].text[:1].isdigit()):
            title += block[:start]
            block = rest
        blocks[: index + 1] = [block]
        return title
    blocks.clear()
    return title


def _first_identifier(block: Block) -> int:
    """The index of the first line that is only an identifier and its attributes, or -1."""
    for index, line in enumerate(block):
        if _BARE_IDENTIFIER.fullmatch(line.text):
            return index
    return -1


def _rejoin(blocks: list[Block], usual: int) -> list[Block]:
    """Join the pieces of a question that has blank lines inside it."""
    joined = []
    index = 0
    while index < len(blocks):
        block, used = blocks[index], 1
        size = (declared_options(block) or usual) + FRAME
        if len(block.texts) < size and not is_typed(block):
            block, used = _completed(block, blocks[index + 1 : index + size], size)
        joined.append(block)
        index += used
    return joined


def _completed(block: Block, following: list[Block], size: int) -> tuple[Block, int]:
    """A question of `size` lines, and how many blocks made it. Failing that, the block alone."""
    pieces = block[:]
    for used, piece in enumerate(following, 2):
        if len(pieces) + len(piece) > size or looks_like_question(piece):
            break
        pieces.extend(piece)
        whole = pieces if len(pieces) == size else _with_empty_options(pieces)
        if len(whole) == size and whole[1].text and looks_like_question(whole):
            return whole, used
    return block, 1


def _with_empty_options(pieces: Block) -> Block:
    """The original counted lines, so a true-or-false question could leave options blank."""
    filled = pieces[:1]
    for line in pieces[1:]:
        gap = range(filled[-1].last + 1, line.first)[: MAX_OPTIONS + 1]
        filled.extend(Block.of([*(LogicalLine("", number, number) for number in gap), line]))
    return filled
