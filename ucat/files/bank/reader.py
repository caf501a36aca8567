"""Reading a question file, with every fault found at once."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from ucat.errors import Fault, FaultyFile
from ucat.files.bank import lines as bank_lines
from ucat.files.bank.answers import read_accepted
from ucat.files.bank.block import Block, LogicalLine
from ucat.files.bank.layout import (
    FRAME,
    GUESSING,
    BankLayout,
    declared_options,
    holds_answer,
    is_typed,
    lay_out,
    looks_like_question,
)
from ucat.files.bank.passages import read_passage
from ucat.records import (
    MAX_DIFFICULTY,
    MAX_OPTIONS,
    MAX_QUESTIONS,
    MIN_DIFFICULTY,
    MIN_OPTIONS,
    Bank,
    Earlier,
    Kind,
    Passage,
    Question,
    QuestionId,
)
from ucat.soundness import scoring_faults
from ucat.text import MAX_NAME, MAX_TEXT, count, name_key, shorten

MAX_LINES = 50 * MAX_QUESTIONS
_MAX_UNIT = 30
_LEAST_FOR_TWO = 2 * (FRAME + MIN_OPTIONS)  # lines
_ROOM_FOR_ATTRIBUTES = 2_000  # characters on an identifier's line, beside a whole explanation
_SHAPE = "A question is: identifier, text, options, right option, difficulty, blank line."


@dataclass(frozen=True)
class ParsedBank:
    bank: Bank
    notes: tuple[Fault, ...]  # worth a look, but no reason to refuse
    layout: BankLayout
    passages: tuple[Passage, ...]  # in the layout's order, with any that no question uses


def parse_bank(text: str, source: Path | str = "bank") -> ParsedBank:
    """Raises FaultyFile. A file with no questions is an empty bank."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise FaultyFile(source, [Fault(1, f"over the limit of {MAX_LINES:,} lines. Split it.")])
    layout = lay_out(text)
    if len(layout.blocks) > MAX_QUESTIONS:
        limit = f"a bank holds at most {MAX_QUESTIONS:,} questions. Split it here."
        raise FaultyFile(source, [Fault(layout.blocks[MAX_QUESTIONS][0].first, limit)])
    reader = _Reader(layout.usual_options)
    passages = tuple(map(reader.passage, layout.passages))
    for block in layout.blocks:
        reader.read(block)
    guessing = reader.guessing(layout.guessing)
    if reader.faults:
        raise FaultyFile(source, sorted(reader.faults, key=lambda fault: fault.line))
    bank = Bank(tuple(reader.questions), layout.title, guessing=guessing)
    return ParsedBank(bank=bank, notes=tuple(reader.notes), layout=layout, passages=passages)


def _options_before_next_question(lines: Block, candidates: list[int]) -> int | None:
    """The first of these numbers of options with which a question ends and another starts."""
    for options in candidates:
        head, rest = lines[: FRAME + options], lines[FRAME + options :]
        follows = len(rest) >= FRAME + MIN_OPTIONS and rest[0].text[:1].isdigit()
        if follows and looks_like_question(head) and not rest[1].text.isdigit():
            return options
    return None


@dataclass
class _Reader:
    """Turns blocks into questions, and collects what is wrong with them."""

    usual: int  # number of options
    questions: list[Question] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[Fault] = field(default_factory=list)
    lines: dict[QuestionId, int] = field(default_factory=dict)  # where each was first used
    scales: dict[str, Question] = field(default_factory=dict)  # each one's first question
    passages: dict[str, Passage] = field(default_factory=dict)  # by the name's key

    def passage(self, block: Block) -> Passage:
        heading, lines = block[0], block[1:]
        text = "".join(
            ("\n" if line.first == above.last + 1 else "\n\n") + line.text
            for above, line in pairwise(block)
        )
        passage, faults = read_passage(heading.text, text.strip())
        if holds_answer(lines):
            faults.append("a question runs on from this passage. Put a blank line above it.")
        if self.passages.setdefault(name_key(passage.name), passage) is not passage:
            faults.append(f"there is another passage called '{passage.name}'. Rename this one.")
        self.faults += (Fault(heading.first, message) for message in faults)
        return passage

    def read(self, block: Block) -> None:
        may_be_several = len(block.texts) >= _LEAST_FOR_TWO
        for part in self._run_together(block) if may_be_several else [block]:
            self._question(part)

    def guessing(self, line: LogicalLine | None) -> float:
        if line is None or not (found := GUESSING.fullmatch(line.text)):
            return Bank.guessing
        percent = float(found[1].replace(",", "."))
        if not 0 <= percent <= 100 or (percent and not found[2]):
            self._fault(line.first, "guessing must be from 0% to 100%, as in 'Guessing: 60%'.")
        return round(percent / 100, 8)

    def _run_together(self, block: Block) -> list[Block]:
        """Part the questions that lack a blank line between them, to check each."""
        parts = []
        start = 0
        while len(block) - start >= _LEAST_FOR_TWO:
            ahead = block[start : start + 2 * (FRAME + MAX_OPTIONS)]
            declared = declared_options(ahead)
            candidates = [declared] if declared else [self.usual, *range(2, MAX_OPTIONS + 1)]
            options = _options_before_next_question(ahead, candidates)
            if options is None:
                break
            size = FRAME + options
            self._fault(ahead[size].first, "a blank line is missing. Put one above this line.")
            if not declared and not self.questions:
                self.usual = options
            parts.append(ahead[:size])
            start += size
        return [*parts, block[start:]]

    def _question(self, block: Block) -> None:
        texts, top = block.texts, block.firsts[0]
        faults_before = len(self.faults)
        found = bank_lines.IDENTIFIER.fullmatch(texts[0])
        if not found:
            self._fault(
                top,
                f"a question starts with its identifying number, not '{shorten(texts[0])}'. "
                "Add the number, or remove a stray blank line above.",
            )
            return
        identifier = self._identifier(bank_lines.read_id(found["number"]), top)
        attributes: dict[str, Any] = {}
        remark, attribute_text = found["remark"], found["attributes"]
        if remark or attribute_text:
            attributes, wrong = bank_lines.read_attributes(remark, attribute_text or "")
            attributes["picture"] = bank_lines.take_picture(attributes, wrong)
            attributes["passage"] = self._named_passage(attributes.get("passage"), wrong)
            self.faults += (Fault(top, message) for message in wrong)
        declared, typed = attributes.pop("options", None), is_typed(block)
        if not typed and not self._is_sized(block, identifier, declared):
            return
        if max(map(len, texts)) > MAX_TEXT:
            self._too_long(block)
        options = [] if typed else texts[2:-2]
        while len(options) > MIN_OPTIONS and not options[-1]:  # the original's blank options
            options.pop()
        key = 0
        if typed:
            attributes |= self._accepted(block, attributes.get("unit", ""))
        elif texts[-2] != bank_lines.NO_KEY:
            key = self._key(block, options)
        values = self._difficulties(block)
        if len(self.faults) > faults_before:
            return
        now = values[0]
        question = Question(
            id=identifier,
            text=texts[1],
            options=tuple(options),
            key=key,
            difficulty=now.difficulty,
            range=now.range,
            earlier=values[1:],
            **attributes,
        )
        if attributes:
            self.faults += (Fault(top, message) for message in self._model_faults(question))
        if len(set(options)) < len(options):
            self.notes.append(Fault(top, f"question {identifier} has two options that read alike."))
        self.questions.append(question)

    def _named_passage(self, name: str | None, faults: list[str]) -> Passage | None:
        if name is None:
            return None
        if name_key(name) not in self.passages:
            faults.append(
                f"there is no passage called '{shorten(name)}'. Write one above its questions: "
                f"the line 'passage={shorten(name)}', then its text."
            )
        return self.passages.get(name_key(name))

    def _accepted(self, block: Block, unit: str) -> dict[str, Any]:
        """A typed question's kind and accepted answers."""
        lines = block[2:-1]
        if lines.texts == [bank_lines.NO_KEY]:
            return {"kind": Kind.NUMBER if unit else Kind.TEXT}
        if stray := [line for line in lines if not line.text.startswith("=")]:
            self._fault(
                stray[0].first,
                "a typed question is: identifier, text, a line starting with = for each accepted "
                f"answer, difficulty, blank line. '{shorten(stray[0].text)}' is none of these.",
            )
            return {}
        try:
            kind, accepted = read_accepted([line.text[1:] for line in lines], unit)
        except ValueError as error:
            self._fault(lines[0].first, str(error))
            return {}
        return {"kind": kind, "accepted": accepted}

    def _too_long(self, block: Block) -> None:
        for index, line in enumerate(block):
            limit = MAX_TEXT + _ROOM_FOR_ATTRIBUTES if index == 0 else MAX_TEXT
            if len(line.text) > limit:
                self._fault(line.first, f"over the limit of {MAX_TEXT:,} characters. Shorten it.")

    def _identifier(self, identifier: QuestionId, line: int) -> QuestionId:
        if identifier in self.lines:
            self._fault(
                line,
                f"identifier {identifier} is already used at line {self.lines[identifier]}. "
                "Give this question a new number.",
            )
        elif self.questions and identifier < self.questions[-1].id:
            self.notes.append(Fault(line, f"identifier {identifier} is out of order."))
        self.lines.setdefault(identifier, line)
        return identifier

    def _is_sized(self, block: Block, identifier: QuestionId, declared: int | None) -> bool:
        options = len(block.texts) - FRAME
        wanted = self.usual if declared is None else declared
        possible = MIN_OPTIONS <= options <= MAX_OPTIONS
        if possible and options == wanted:
            return True
        if not possible:
            message = (
                f"has {count(len(block), 'line')}, which isn't {MIN_OPTIONS} to {MAX_OPTIONS} "
                f"options. {_SHAPE}"
            )
        elif declared is not None:
            message = f"says options={declared} but has {options}. Mend the number or the lines."
        else:
            message = (
                f"has {options} options where the others have {wanted}. Look for a line "
                f"{'missing' if options < wanted else 'too many'}, or write "
                f"'{identifier}; options={options}' if that is meant."
            )
        if options < wanted and any(line.last > line.first for line in block):
            message += " A line that ends in \\ or @ joins the next, unless the mark is doubled."
        self._fault(block[0].first, f"question {identifier} {message}")
        return False

    def _key(self, block: Block, options: list[str]) -> int:
        text, line = block.texts[-2], block.firsts[-2]
        key = bank_lines.read_key(text) or 0
        if not 1 <= key <= len(options) or not options[key - 1]:
            self._fault(
                line,
                f"the right option must be a number from 1 to {len(options)}, or its letter, "
                f"not '{shorten(text)}'.",
            )
        elif len(text) > 2 and re.match(r"\d\D+[1-9]", text):  # as in "2 or 3"
            self.notes.append(Fault(line, f"only option {key} counts as right."))
        return key

    def _difficulties(self, block: Block) -> tuple[Earlier, ...]:
        text, line = block.texts[-1], block.firsts[-1]
        values = tuple([value for _, value in bank_lines.read_difficulties(text)])
        if not values or not MIN_DIFFICULTY <= values[0].difficulty <= MAX_DIFFICULTY:
            self._fault(
                line,
                f"the difficulty must be a number from {MIN_DIFFICULTY} to {MAX_DIFFICULTY}, "
                f"not '{shorten(text)}'. Write 100 if you don't know it.",
            )
        elif len(text) == 5 and re.fullmatch(r"[12],\d{3}", text):
            self._fault(line, f"'{text}' reads two ways. Write it with no comma.")
        return values

    def _model_faults(self, question: Question) -> list[str]:
        faults = []
        top = question.top_score
        if max(len(question.topic), len(question.scale)) > MAX_NAME:
            faults.append(f"a topic's or a scale's name has at most {MAX_NAME} characters.")
        if question.unit and question.kind is not Kind.NUMBER:
            faults.append("'unit' belongs to a question whose answer is a typed number.")
        elif len(question.unit) > _MAX_UNIT:
            faults.append(f"a unit has at most {_MAX_UNIT} characters.")
        faults += scoring_faults(question)
        if question.guess is not None and (question.a != 1 or question.c):
            faults.append("'guess' belongs to another model than 'a' and 'c'. Keep one kind.")
        if top > 1 and not question.is_rasch:
            faults.append("partial credit can't be combined with 'a', 'c' or 'guess'.")
        if question.scale and self.scales.setdefault(question.scale, question).top_score != top:
            faults.append(f"every question on scale '{question.scale}' needs the same top score.")
        return faults

    def _fault(self, line: int, message: str) -> None:
        self.faults.append(Fault(line, message))
