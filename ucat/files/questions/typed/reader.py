"""Typed text into questions. Every line ends up in one of them, or in the report."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ucat.files.questions import difficulty
from ucat.files.questions.harvest import Candidate, Harvest
from ucat.files.questions.reasons import UnusableQuestion, needs
from ucat.files.questions.typed import keys, words
from ucat.files.questions.typed.blocks import Block, blocks_of
from ucat.files.questions.typed.habits import in_the_usual_way
from ucat.files.questions.typed.key_list import Key, parts_of
from ucat.files.questions.typed.labels import label_of
from ucat.files.questions.typed.lines import PICTURE_SIGN, Line, lines_of
from ucat.files.questions.typed.passages import Shared, find_passage, is_chat
from ucat.records import Picture

_TELLING_LINE = re.compile(r"^[ \t]*(?:ans(?:wer)? *[:=：]|\W{0,4}[AaBb][.)])", re.I | re.M)
_ABOUT_BOLD = re.compile(r"\b(?:bold|negrita|gras|fett|tebal|in đậm)", re.I)
_ABOUT_A_PICTURE = re.compile(r"diagram|picture|figur|image|graph|map\b|shown|gambar|рисун", re.I)
_TRUTH_AFTER = re.compile(r"(.*[.!?:]|.* [-–—]) +\(?([^\W\d]{4,10})\)?\.?", re.S)
_TRUTH_BEFORE = re.compile(r"\(?(?:true ?(?:or|/) ?false|t/f)\b", re.I)
_GOES_ON = re.compile(r"(?:[,(-]|\b(?:a|an|the|of|to|in|and|or|is|by|for|with|from))$")
_WRAPS_AT = 55  # a shorter line ended where its writer meant it to

PictureLoader = Callable[[], Picture]  # raises UnusableQuestion


def likeness(sample: str) -> float:
    """About how many typed questions this text holds."""
    return len(_TELLING_LINE.findall(sample)) // 2 / 1.5


def read_typed(text: str, harvest: Harvest) -> None:
    harvest.require_room(len(re.findall(r"^[ \t]*answer *:", text, re.I | re.M)))
    read_lines(list(lines_of(text)), harvest)


def read_lines(
    lines: list[Line], harvest: Harvest, unit: str = "line", pictures: Sequence[PictureLoader] = ()
) -> None:
    """`unit` is what the lines' numbers count."""
    reader = _Reader(harvest, unit, pictures)
    questions = []
    for part in parts_of(in_the_usual_way(lines)):
        harvest.progress(0)
        blocks = list(blocks_of(part.lines))
        _place_pictures(blocks)
        sorted_out = [reader.sort_out(block) for block in blocks]
        reader.match_keys(part.keys, [each for each in sorted_out if not each.is_empty])
        questions += sorted_out
    reader.judge_unknown_words(questions)
    for done, question in enumerate(questions):
        harvest.progress(done / len(questions))
        reader.read(question)


@dataclass
class _Question:
    """A block, with the lines after its options sorted."""

    block: Block
    choices: keys.Choices
    answers: list[str] = field(default_factory=list)
    unworded: tuple[str, str, Line] | None = None  # an unknown word, what it names, and the line
    explanation: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    strays: list[Line] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.block.options and not any(line.text for line in self.block.stem)


def _place_pictures(blocks: list[Block]) -> None:
    """A picture between two questions goes to the one that speaks of a picture and has none."""
    for earlier, later in zip([Block(), *blocks], blocks, strict=False):
        for lines in (earlier.tail, later.above):
            for line in [line for line in lines if line.text.strip() == PICTURE_SIGN]:
                wanting = [block for block in (earlier, later) if _wants_picture(block)]
                announced = lines is later.above and find_passage(lines, later.number)[1]
                if wanting and not announced:
                    wanting[0].stem.append(line)
                    lines.remove(line)


def _wants_picture(block: Block) -> bool:
    if any(line.pictures() for line in block.stem):
        return False
    return any(_ABOUT_A_PICTURE.search(line.text) for line in block.stem)


class _Reader:
    def __init__(self, harvest: Harvest, unit: str, pictures: Sequence[PictureLoader]) -> None:
        self._harvest, self._unit, self._pictures = harvest, unit, pictures
        self._habit = keys.Habit()
        self._shared: Shared | None = None
        self._told: set[str] = set()

    def _note(self, line: Line, why: str, text: str | None = None) -> None:
        text = line.text.replace(PICTURE_SIGN, "[a picture]") if text is None else text
        self._harvest.note(f"{self._unit} {line.number}", why, text)

    def _note_once(self, line: Line, why: str) -> None:
        if why not in self._told:
            self._told.add(why)
            self._note(line, why)

    def sort_out(self, block: Block) -> _Question:
        tail = _without_wrapped(block)
        question = _Question(block, keys.choices_of(block.options))
        explaining = awaited = False
        for line in tail:
            if not line.text:
                continue
            answer, explanation = words.answer_of(line.text), words.explanation_of(line.text)
            if answer is not None and question.answers and len(answer) > 3:
                explanation, answer = line.text, None  # as in "Solution: first, add…"
            if awaited and explanation is None:
                answer = line.text.strip()
            awaited = answer == ""
            if answer is not None:
                answer, details = words.split_details(answer)
                question.answers += filter(None, [answer])
                self._take_details(details, line, question)
                explaining = True
            elif explanation is not None:
                question.explanation.append(explanation)
                explaining = True
            elif details := words.details_of(line.text):
                self._take_details(details, line, question)
            elif not question.unworded and (found := self._unworded(line, question)):
                question.unworded = (*found, line)
                explaining = True
            elif explaining and not line.pictures():
                question.explanation.append(line.text.strip())
            else:
                question.strays.append(line)
        return question

    def _unworded(self, line: Line, question: _Question) -> tuple[str, str] | None:
        if question.answers or not question.block.options:
            return None
        return keys.unworded_answer(line, question.choices)

    def _take_details(self, details: dict[str, str], line: Line, question: _Question) -> None:
        for name, value in details.items():
            if name in ("top", "topic", "category", "subject"):
                question.details["topic"] = value
            elif name in ("dif", "difficulty", "level") and difficulty.of_word(value):
                question.details["difficulty"] = value
            else:
                self._note_once(line, f"ucat has no place for '{name}', here or further on")

    def match_keys(self, listed: list[Key], questions: list[_Question]) -> None:
        """By number where each is used once, or else in order where the two lists agree."""
        if not listed:
            return
        numbers = [question.block.number for question in questions]
        given = [key.number for key in listed]
        times, listed_times = Counter(numbers), Counter(given)
        unnumbered = len(times) == 1 and given == list(range(1, len(given) + 1))
        if numbers == given or (len(given) == len(numbers) and (unnumbered or not any(given))):
            owners: list[_Question | None] = [*questions]
        else:
            by_number = dict(zip(numbers, questions, strict=True))
            owners = [
                by_number[n] if n is not None and times[n] == listed_times[n] == 1 else None
                for n in given
            ]
        for key, question in zip(listed, owners, strict=True):
            if question is None:
                self._note(key.line, "this key fits no one question, so it isn't used")
                continue
            answer, details = words.split_details(key.answer)
            question.answers += filter(None, [answer])
            self._take_details(details, key.line, question)
            for line in key.more:
                explanation = words.explanation_of(line.text)
                if details := words.details_of(line.text):
                    self._take_details(details, line, question)
                else:
                    question.explanation.append(line.text if explanation is None else explanation)

    def judge_unknown_words(self, questions: list[_Question]) -> None:
        """A word heads the key if it names an option of most questions, and not always one."""
        named: dict[str, list[str]] = {}
        for question in questions:
            if question.unworded:
                named.setdefault(question.unworded[0].casefold(), []).append(question.unworded[1])
        most = sum(bool(question.block.options) for question in questions) / 2
        trusted = {name for name, values in named.items() if _heads_keys(name, values, most)}
        for question in questions:
            if question.unworded:
                name, answer, line = question.unworded
                marked = question.choices.ticked or question.choices.starred or question.answers
                if name.casefold() not in trusted or (name and marked):
                    question.strays.append(line)
                    continue
                question.answers.append(answer)
                if name:
                    shown = name if name == keys.LETTER_AND_REMARK else f"'{name}'"
                    self._note_once(line, f"lines like this, with {shown}, are taken for keys")
            for answer in question.answers:
                try:
                    self._habit.learn(keys.read_answer(answer, question.choices))
                except UnusableQuestion:
                    continue  # it is reported when its question is read

    def read(self, question: _Question) -> None:
        block = question.block
        self._read_above(block)
        if question.is_empty:
            if any(line.text for line in block.tail):
                self._report(block.tail)
            return
        if not block.options and not block.numbered and _is_lone_option(block.stem[0].text):
            self._report([*block.stem, *block.tail])
            return
        with self._harvest.reading(f"{self._unit} {block.line}") as entry:
            entry.text = _written(block.stem)
            if block.options:
                self._read_options(question, entry)
            else:
                _read_without_options(question, entry)
            entry.pictures = self._loaded(block.stem)
            if self._shared:
                entry.set_passage(_written(self._shared.lines), self._loaded(self._shared.lines))
            entry.fields["explanation"] = "\n".join(question.explanation)
            entry.fields["topic"] = question.details.get("topic", "")
            if "difficulty" in question.details:
                entry.fields["difficulty"] = difficulty.of_word(question.details["difficulty"])
        for line in (line for option in block.options for line in option.wrapped):
            if not line.text.lstrip()[0].islower():
                self._note(line, "this is taken for the rest of the option above it")
        if block.runs_on:
            self._note(
                block.stem[0],
                "this is taken for the start of a question, not for a remark on the one above",
            )
        for line in question.strays:
            self._note(line, "this stands under the options but is none of them, so it is left out")

    def _read_above(self, block: Block) -> None:
        loose, shared = (
            find_passage(block.above, block.number) if block.stem else (block.above, None)
        )
        numbers = self._shared.numbers if self._shared else None
        if shared:
            self._shared = shared
            until = "its questions" if shared.numbers else "the questions up to the next heading"
            self._note(next(line for line in shared.lines if line.text), f"a passage for {until}")
        elif (block.number not in numbers) if numbers else any(line.text for line in loose):
            self._shared = None
        self._report(loose)

    def _report(self, lines: list[Line]) -> None:
        for line in lines:
            if line.text.endswith("?") and not is_chat(line.text):
                with self._harvest.reading(f"{self._unit} {line.number}") as entry:
                    entry.text = line.text
                    raise UnusableQuestion("it has no options")
            elif line.text.strip():
                self._note(line, "taken for a heading or a remark, not part of a question")

    def _loaded(self, lines: list[Line]) -> list[Picture]:
        loaded = []
        for index in (index for line in lines for index in line.pictures()):
            if index is None:
                raise needs("a picture")
            loaded.append(self._pictures[index]())
        return loaded

    def _read_options(self, question: _Question, entry: Candidate) -> None:
        options, choices = question.block.options, question.choices
        if any(line.pictures() for option in options for line in (option.line, *option.wrapped)):
            raise needs("a picture in an option")
        for line in question.strays:
            label = label_of(line.text)
            if label and options[0].label and label.shape == options[0].label.shape:
                repeated = label.sign in choices.signs
                raise UnusableQuestion(
                    "two of its options have the same letter"
                    if repeated
                    else "its options' letters skip one, so an option may be missing"
                )
        with entry.or_draft():
            entry.key, reason = keys.find_key(entry.text, choices, question.answers, self._habit)
            if reason:
                question.explanation.insert(0, reason)
        entry.options = choices.texts


def _heads_keys(name: str, values: list[str], most: float) -> bool:
    if not name:
        return True
    signs = {value.lstrip("([")[0] for value in values}
    if len(values) <= most or (len(values) > 3 and len(signs) == 1):
        return False
    if any(map(str.isdigit, signs)):  # points and levels are digits too, but seldom this varied
        return len(signs) > 2 and not words.NOT_A_KEY.search(name)
    return name != keys.LETTER_AND_REMARK or len(values) > 1


def _is_lone_option(text: str) -> bool:
    label = label_of(text)
    return bool(label and label.sign.isalpha() and label.shape.endswith(")"))


def _without_wrapped(block: Block) -> list[Line]:
    """Its tail, less the lines at the top that plainly carry on its last option."""
    if not block.options or not block.options[-1].label:
        return block.tail
    last = block.options[-1]
    above = last.line.text
    for count, line in enumerate(block.tail):
        text = line.text.lstrip()
        if not text or ":" in text[:30] or label_of(text) or words.answer_of(text) is not None:
            return block.tail[count:]
        full = len(above) >= _WRAPS_AT and not above.endswith((".", "*"))
        indented = len(line.text) - len(text) >= (last.label.end if last.label else 0)
        goes_on = _GOES_ON.search(above[-9:]) and len(above.split()) > 2
        if not (
            full or goes_on or (text[0].islower() and (indented or len(above) > _WRAPS_AT / 2))
        ):
            return block.tail[count:]
        last.wrapped.append(line)
        above = text
    return []


def _written(lines: list[Line]) -> str:
    with_bold = any(line.spans and _ABOUT_BOLD.search(line.text) for line in lines)
    first, *rest = [line.written(with_bold=with_bold) for line in lines] or [""]
    below = "\n".join(re.sub(r"^\t+", lambda tabs: "    " * len(tabs[0]), text) for text in rest)
    if first[:1].isspace():  # the whole question is indented
        return textwrap.dedent(f"{first}\n{below}").strip()
    return re.sub(r"\n\n\n+", "\n\n", f"{first}\n{below}").strip()


def _read_without_options(question: _Question, entry: Candidate) -> None:
    answers = question.answers
    after = None if answers else _TRUTH_AFTER.fullmatch(entry.text[-2000:])
    if after and words.true_or_false(after[2]) and not _TRUTH_BEFORE.search(entry.text):
        entry.text = entry.text.removesuffix(after[0]) + after[1].rstrip(" -–—")
        answers = [after[2]]
    if not answers and _TRUTH_BEFORE.search(entry.text):
        entry.options = ("True", "False")
        entry.make_draft("no key: it doesn't say whether it is true")
        return
    if not answers:
        raise UnusableQuestion("it has no options")
    first, *reason = re.split(r"[.,:]? [-–—] |[.,:] ", answers[0], maxsplit=1)
    if truth := words.true_or_false(first):
        entry.options, entry.key = truth
        question.explanation[:0] = reason
    elif re.fullmatch(r"\(?[A-Ea-e](?:[.)].*)?", answers[0]):
        raise UnusableQuestion("it has no options")
    else:
        entry.accept_as_written(answers[0])
