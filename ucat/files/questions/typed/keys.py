"""Which option is right. Signs that disagree give a draft, never a guess."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ucat.files.questions.reasons import NO_KEY, SEVERAL_KEYS, UnclearKey, UnusableQuestion
from ucat.files.questions.typed import words
from ucat.files.questions.typed.labels import TICKS, plain_sign
from ucat.files.questions.typed.lines import PICTURE, Line
from ucat.files.questions.typed.runs import ListedOption
from ucat.text import name_key, shorten

_TICK = rf"[{TICKS}]\ufe0f?"
_SAID = r"(?:the )?(?:correct|right)(?: answer)?|answer|key"
_MARK_AFTER = re.compile(
    rf"(?:{_TICK} ?)?[(\[](?P<bracketed>[^()\[\]]{{1,24}})[)\]]$"
    rf"|(?:{_TICK}|<-+|←|⬅\ufe0f?|<=)(?: ?(?:{_SAID}))?$"
    r"|(?<= )[-–—] (?:correct|right answer)\b.{0,7}$|(?<= )√$",
    re.I,
)
_MARK_BEFORE = re.compile(rf"{_TICK} *")
_CROSS = re.compile(
    r" *(?:[❌✗✘]\ufe0f?|[(\[](?:incorrect|wrong)[)\]]| [-–—] (?:incorrect|wrong)\.?)$", re.I
)
# Every mark and cross holds one of these, and they are far quicker to look for.
_MAY_BE_MARKED = re.compile(rf"[-–—(\[<←⬅√❌✗✘{TICKS}]")
_TRUTH = re.compile(r"(.+) [(\[](true|false)[)\]]", re.I)
_STARRED = re.compile(r"\*{1,3} ?(?P<a>[^*]+)|(?P<b>[^*]*[^*\s]) ?\*{1,3}")
_SIGN = r"[(\[]?(?P<sign>[^\W\d_]|\d|[iI]{2,3}|[iI][vV]|[①-⑨])[)\]]?"
_POINTER = re.compile(
    rf"(?:(?:option|choice|letter|opci[oó]n|letra) )?{_SIGN}(?P<rest>(?![\w']|[.,]\d).*)",
    re.I | re.S,
)
_ONE = r"\(?(?:[^\W\d_]|\d)[.)]?"
_SEVERAL = re.compile(
    rf"{_ONE}(?:(?:[,;&/+ ]|and |or |y |et |und |dan )++{_ONE})++|(?-i:[A-E]{{2,}})", re.I
)
_ALSO = re.compile(r" ?(?:,|&|and|or) \(?[A-E](?:[.)]|$)")
_ASKS_SEVERAL = re.compile(
    r"(?:select|choose|tick|check|mark) (?:all that|all the|all corr|(?:the )?(?:two|three)\b)",
    re.I,
)
_REASON = re.compile(r"(?:because|since|as|is|porque|car|karena|weil)\b", re.I)
_PUNCTUATION = " .:,;-–—()"


@dataclass
class Choices:
    """A question's options as a student reads them, and those that the source singles out."""

    texts: list[str]
    signs: list[str]
    ticked: list[int] = field(default_factory=list)  # these count from 1
    starred: dict[int, str] = field(default_factory=dict)  # with the text that the star leaves
    styled: list[int] = field(default_factory=list)
    readings: dict[str, "Reading"] = field(default_factory=dict)  # of the answers read so far


def choices_of(options: list[ListedOption]) -> Choices:
    choices = Choices([], [option.label.sign if option.label else "" for option in options])
    for place, option in enumerate(options, 1):
        written = " ".join(line.written().strip() for line in (option.body, *option.wrapped))
        text, ticked = _without_tick(written)
        if ticked or (option.label and option.label.marked):
            choices.ticked.append(place)
        if "*" in text and (found := _STARRED.fullmatch(text)):
            choices.starred[place] = found["a"] or found["b"]
        choices.texts.append(text)
    bracketed = (text for text in choices.texts if text.endswith((")", "]")))
    truths = list(filter(None, map(_TRUTH.fullmatch, bracketed)))
    # "(true)" after one option marks it only where "(false)" follows all the others.
    if len({found[1] for found in truths}) == len(options) > 2 and not choices.ticked:
        right = [n for n, found in enumerate(truths, 1) if found[2].lower() == "true"]
        if len(right) == 1:
            choices.texts, choices.ticked = [found[1] for found in truths], right
    # A star and a space is Markdown's bullet, unless only one option has it.
    bulleted = [
        n for n, each in enumerate(options, 1) if each.label and each.line.text.lstrip()[:2] == "* "
    ]
    if len(bulleted) == 1 and not choices.ticked:
        choices.ticked = bulleted
    if any(option.line.spans for option in options):
        choices.styled = _standing_out([_styles(option) for option in options])
    return choices


def _without_tick(text: str) -> tuple[str, bool]:
    if not _MAY_BE_MARKED.search(text):
        return text, False
    if (before := _MARK_BEFORE.match(text)) and text[before.end() :]:
        return text[before.end() :], True
    after = _MARK_AFTER.search(text, max(len(text) - 40, 1))
    inside = after["bracketed"] if after else None
    if after and (
        inside is None
        or words.says_right(inside)
        or inside in ("*", "+", *TICKS)
        or after[0] == "[x]"
    ):
        return text[: after.start()].rstrip(), True
    return _CROSS.sub("", text[-200:]) if len(text) <= 200 and text[1:] else text, False


def _styles(option: ListedOption) -> set[str]:
    """Some teachers mark the whole option, and some only its letter."""
    styles = option.body.whole_styles() if option.line.spans else set()
    if option.label and option.line.spans:
        label = option.line.part(0, option.label.end)
        styles |= {f"label {style}" for style in label.whole_styles()}
    return styles - {PICTURE}


def _standing_out(styles: list[set[str]]) -> list[int]:
    counts = Counter(style for each in styles for style in each)
    rare = {style for style, times in counts.items() if times < len(styles)}
    single = {style for style in rare if counts[style] == 1}
    return [place for place, each in enumerate(styles, 1) if each & (single or rare)]


@dataclass(frozen=True)
class Reading:
    """What an answer names. 0 for no option."""

    by_sign: int = 0
    by_text: int = 0
    reason: str = ""


def read_answer(answer: str, choices: Choices) -> Reading:
    """Each is wanted twice: to learn the writer's habit, and then for the key."""
    if answer not in choices.readings:
        choices.readings[answer] = _reading_of(answer, choices)
    return choices.readings[answer]


def _reading_of(answer: str, choices: Choices) -> Reading:
    answer = _MARK_AFTER.sub("", answer) if answer[-1:] in TICKS else answer
    answer = answer.strip(" \t" + TICKS)
    by_text = _with_text(answer, choices)
    found = _POINTER.fullmatch(answer)
    place = _with_sign(found["sign"], choices) if found else 0
    if not found or not place:
        return Reading(by_text=by_text) if by_text else _text_then_reason(answer, choices)
    rest = found["rest"].strip(_PUNCTUATION)
    if not rest:
        return Reading(by_sign=place, by_text=by_text)
    if by_text:  # as with "A cell wall"
        return Reading(by_text=by_text)
    own = choices.starred.get(place, choices.texts[place - 1]).strip(_PUNCTUATION)
    other = _with_text(rest, choices)
    if other and other != place:
        raise UnclearKey(
            f"its answer '{shorten(answer)}' gives one option's letter, another's text"
        )
    reason = found["rest"].lstrip(_PUNCTUATION.replace("(", ""))
    if own and rest.casefold().startswith(own.casefold()):
        after = rest[len(own) :]
        return Reading(by_sign=place, reason=reason if after.strip(_PUNCTUATION) else "")
    if _SEVERAL.fullmatch(answer) or _ALSO.match(found["rest"]):
        raise UnusableQuestion(SEVERAL_KEYS)
    set_apart = (
        found["rest"].lstrip()[0] in _PUNCTUATION
        or answer[found.start("rest") - 1] in ")]"
        or found["rest"][0] == "\t"
    )
    return Reading(by_sign=place, reason=reason) if set_apart or _REASON.match(rest) else Reading()


def _with_text(answer: str, choices: Choices) -> int:
    if choices.texts.count(answer) == 1:
        return choices.texts.index(answer) + 1
    texts = [name_key(text).rstrip(".") for text in choices.texts]
    wanted = name_key(answer).rstrip(".")
    if sorted(texts) == ["false", "true"]:
        wanted = {"t": "true", "f": "false"}.get(wanted, wanted)
    return texts.index(wanted) + 1 if wanted and texts.count(wanted) == 1 else 0


def _text_then_reason(answer: str, choices: Choices) -> Reading:
    if _SEVERAL.fullmatch(answer):
        raise UnusableQuestion(SEVERAL_KEYS)
    text, *reason = re.split(r" [-–—] |\. | \(|,? (?=because )", answer, maxsplit=1)
    return Reading(by_text=_with_text(text, choices), reason=answer if reason else "")


def _with_sign(typed: str, choices: Choices) -> int:
    sign = plain_sign(typed)
    signs = choices.signs
    if sign in signs:
        return signs.index(sign) + 1
    if sign.isdigit():  # unless the options are numbers, one of which may have been meant
        numeric = any(text[:1].isdigit() for text in choices.texts)
        return int(sign) if int(sign) <= len(signs) and not numeric else 0
    latin = sign.translate(str.maketrans("авсе", "abce"))
    if latin in signs:
        return signs.index(latin) + 1
    # Beside А, Б, В, a Latin B could be the second or the third.
    unlettered = not any(each.isalpha() for each in signs)
    place = "abcdefghi".find(sign) + 1
    return place if (unlettered or place == 1) and place <= len(signs) else 0


class Habit:
    """Among options numbered 1 to 4 that read 2, 4, 6 and 8, "Answer: 2" reads two ways."""

    def __init__(self) -> None:
        self._signs = self._texts = 0

    def learn(self, reading: Reading) -> None:
        if reading.by_sign and not reading.by_text:
            self._signs += 1
        elif reading.by_text and not reading.by_sign:
            self._texts += 1

    def settle(self, answer: str, reading: Reading) -> int:
        if not reading.by_sign or reading.by_text in (0, reading.by_sign):
            return reading.by_sign or reading.by_text
        if self._texts > 4 * self._signs:
            return reading.by_text
        if self._signs > 4 * self._texts or not answer.strip(_PUNCTUATION).isdigit():
            return reading.by_sign
        raise UnclearKey(f"its answer '{shorten(answer)}' could be an option's number or its text")


def find_key(stem: str, choices: Choices, answers: list[str], habit: Habit) -> tuple[int, str]:
    """The key, and any reason that came with it. A star that marks it leaves `choices.texts`."""
    named, reason = set(), ""
    for answer in answers:
        reading = read_answer(answer, choices)
        place = habit.settle(answer, reading)
        if not place:
            raise UnclearKey(f"no key: the answer '{shorten(answer)}' is none of its options")
        named.add(place)
        reason = reason or reading.reason
    # Beside another sign of the key, a star may be part of the text, as in "char *".
    stars = list(choices.starred)
    if (named or choices.ticked) and stars != [*(named or choices.ticked)]:
        stars = []
    marked = choices.ticked or stars
    if len(marked) > 1 or (len(choices.styled) > 1 and _ASKS_SEVERAL.search(stem)):
        raise UnusableQuestion(SEVERAL_KEYS)
    for place in stars:
        choices.texts[place - 1] = choices.starred[place]
    keys = named | set(marked)
    if len(choices.styled) == 1 or not keys:
        keys |= set(choices.styled)
    if not keys and _ASKS_SEVERAL.search(stem):
        raise UnusableQuestion(SEVERAL_KEYS)
    if len(keys) > 1:
        places = " and ".join(map(str, sorted(keys)))
        raise UnclearKey(f"no sure key: options {places} are each marked or named as right")
    if not keys:
        raise UnclearKey(NO_KEY)
    return keys.pop(), reason


_NAMED = re.compile(r"\W*(?P<name>[^\W\d][^:：=]{0,30}?) ?(?:[:：=]| [-–](?= ))\s*(?P<value>\S.*)")
_ENDS_IN_A_LETTER = re.compile(r"\W*(?P<name>[^\W\d]+(?: [^\W\d]+){0,3}) (?P<value>\(?[A-E][.)]?)")
LETTER_AND_REMARK = "a letter and a remark"


def unworded_answer(line: Line, choices: Choices) -> tuple[str, str] | None:
    """A key with no word before it, or with a word that isn't known: that word, and the key.

    Only where the word is empty is it surely a key. The other questions must bear out the rest.
    """
    text = line.text.strip().lstrip("→>=- " + TICKS)
    if not text:
        return None
    name = ""
    found = _NAMED.fullmatch(text) or _ENDS_IN_A_LETTER.fullmatch(text)
    if found and not _POINTER.fullmatch(text):
        name, text = found["name"], found["value"]
    pointer = _POINTER.fullmatch(text)
    numbered = pointer and pointer["sign"] in choices.signs
    if pointer and pointer["sign"].isdigit() and not numbered:
        return None  # it may as well be the points, or the level
    try:
        reading = read_answer(text, choices)
    except UnusableQuestion:
        return None
    if reading.by_sign and pointer:
        own = choices.texts[reading.by_sign - 1].casefold()
        rest = pointer["rest"].strip(_PUNCTUATION).casefold()
        bracketed = text.startswith("(") and re.match(r" ?[-–—:]", pointer["rest"])
        if name or not rest or rest.startswith(own) or bracketed:
            return name, text
        return LETTER_AND_REMARK, text
    exact = reading.by_text and not reading.reason and not text[0].isdigit()
    return (name, text) if exact and name else None
