"""Moodle's GIFT."""

import json
import re
from contextlib import suppress
from functools import partial
from html import unescape

from ucat.files.bank.answers import read_accepted
from ucat.files.questions import accepted, extras
from ucat.files.questions.gift_chunks import ANSWERS, Chunk, chunks, masked, unmasked
from ucat.files.questions.gift_writer import AS_TYPED, RETIRED, accepted_lines
from ucat.files.questions.harvest import TRUE_FALSE, Candidate, Harvest, topic_of
from ucat.files.questions.html_text import readable
from ucat.files.questions.pictures import checked_picture, from_base64
from ucat.files.questions.reasons import UnusableQuestion, another_kind
from ucat.records import Picture, Question
from ucat.text import MAX_TEXT

_TELLING_LINE = re.compile(r"^[ \t]*(?:\$CATEGORY|::|\[(?:html|markdown|plain|moodle)\]|~)", re.M)
_MARKUP = re.compile(r"\s*\[(html|markdown|plain|moodle)\]", re.I)
_WEIGHT = re.compile(r"\s*%(-?[0-9]{1,3}(?:[.,][0-9]+)?)%")
_TRUTH = re.compile(r"(T|TRUE|F|FALSE)\s*(?:#([^#]*)(?:#(.*))?)?", re.I | re.S)
# Where answers start: at the heads of lines; where a sign hugs its text; or, as in Moodle,
# at every sign. The first two let a bare = stand inside an answer.
_BY_LINE = re.compile(r"^ *(~=|[~=])", re.M)
_BY_WORD = re.compile(r"(~=|~|(?<!\S)=(?=\S))")
_BY_SIGN = re.compile(r"(~=|[~=])")
_OURS = re.compile(r"// ucat (?P<id>\S+) \[(?P<difficulties>[^]]*)\] ?(?P<attributes>.*)")
_ACCEPTS = "// accepts "
_OUR_PART = AS_TYPED + r'([^<]*)</div>(?:<img alt="([^"]*)" src="([^"]*)">)?'
_OUR_STEM = re.compile(f'(?:<blockquote title="([^"]*)">{_OUR_PART}</blockquote>)?{_OUR_PART}')


def likeness(sample: str) -> float:
    """About how many GIFT questions this text holds."""
    sample = _with_retired(sample)
    answers, telling = ANSWERS.findall(sample), len(_TELLING_LINE.findall(sample))
    if answers and not telling and all(each[1:].strip() == "}" for each in answers):
        return 0.1  # empty braces are a set, or code, as well
    return len(answers) + telling / 4


def _with_retired(text: str) -> str:
    """With the questions that an export hides from Moodle back out of their comments."""
    return text.replace("\n" + RETIRED, "\n")


def read_gift(text: str, harvest: Harvest) -> None:
    text = _with_retired(text)
    harvest.require_room(len(re.findall(r"(?<!\\)\{\s*+(?:[=~]|[TF](?:RUE|ALSE)?[#}])", text)))
    lines = text.count("\n") + 1
    for chunk in chunks(text):
        harvest.progress(min(chunk.line / lines, 1))
        with harvest.reading(f"line {chunk.line}") as entry:
            entry.fields["topic"] = topic_of(chunk.category)
            _read_question(chunk, entry)
            for ours in filter(None, map(_OURS.fullmatch, chunk.comments[-3:])):
                harvest.ours = True
                entry.identifier = extras.read_identifier(ours["id"])
                extras.read_calibration(entry, ours["difficulties"])
                extras.read_attributes(entry, ours["attributes"])


def _read_question(chunk: Chunk, entry: Candidate) -> None:
    source, title = "\n".join(chunk.lines).strip(), ""
    if source.startswith("::") and "::" in source[2:]:
        title, _, source = source[2:].partition("::")
    markup, source = _markup_of(source, "moodle")
    entry.text = unmasked(source.partition("{")[0].strip() or source or title)
    before, body, after = _parts(source)
    body, _, general = (part.strip() for part in body.partition("####"))
    truth = _TRUTH.fullmatch(body)
    # A word is missing if the sentence goes on; `";` after the brace is only litter.
    goes_on = re.search(r"\w", after) or (after.strip() and before.rstrip()[-1:] not in '.?!:>"')
    stem = before
    if goes_on:
        stem += after if truth else "_____" + after
    stem = unmasked(stem.strip() or title)
    # First without insisting on its pictures, so that a question that is skipped has a name.
    entry.text = readable(stem, markup, essential=False)
    if exact := _exact_answers(chunk, body):
        entry.accept(exact)
        feedback = ""
    elif truth:
        entry.options = TRUE_FALSE
        entry.key = 2 if truth[1][0] in "Ff" else 1
        feedback = (truth[3] or "").strip() or truth[2] or ""
    else:
        feedback = _read_answers(body, markup, entry)
    if ours := _OUR_STEM.fullmatch(stem):
        name, passage, *shown, text, description, address = (
            unescape(p or "") for p in ours.groups()
        )
        entry.text, entry.pictures = text, _our_picture(description, address)
        entry.set_passage(passage, _our_picture(*shown), name)
    else:
        entry.text = readable(stem, markup, pictures=entry.pictures)
    entry.fields["explanation"] = _text(general or feedback, markup, essential=False)


def _our_picture(description: str, address: str) -> list[Picture]:
    return [checked_picture(partial(from_base64, address), description)] if address else []


def _exact_answers(chunk: Chunk, body: str) -> list[str]:
    """Our comment has 1/3 where GIFT has only 0.333…. It lapses if the answers were edited."""
    if chunk.comments and chunk.comments[-1].startswith(_ACCEPTS):
        with suppress(ValueError, TypeError, RecursionError):
            forms = [str(form) for form in json.loads(chunk.comments[-1].removeprefix(_ACCEPTS))]
            kind, answers = read_accepted(forms)
            question = Question(id=0, text="", options=(), key=0, kind=kind, accepted=answers)
            written = masked(" ".join(accepted_lines(question)))
            if written.split() == body.split():
                return forms
    return []


def _read_typed(body: str, markup: str, entry: Candidate) -> str:
    """Sets the accepted answers, and returns the feedback of the first."""
    numeric = body.startswith("#")
    listed = body.removeprefix("#").partition("~")[0].strip()  # ~ is for all other answers
    texts, credits, feedback = [], [], []
    for answer in listed.removeprefix("=").split("="):
        weight = _WEIGHT.match(answer)
        credit = float(weight[1].replace(",", ".")) if weight else 100
        text, _, comment = answer[weight.end() if weight else 0 :].partition("#")
        if credit > 0 and text.strip():
            texts.append(text.strip() if numeric else _text(text, markup))
            credits.append(credit)
            feedback.append(comment)
    if numeric:
        forms = [
            accepted.between(*text.split("..", 1))
            if ".." in text
            else accepted.within(*text.split(":", 1))
            for text in texts
        ]
    else:
        forms = accepted.as_texts([accepted.without_wildcards(text) for text in texts])
    entry.accept_by_credit(list(zip(forms, credits, strict=True)))
    return feedback[credits.index(max(credits))]


def _parts(source: str) -> tuple[str, str, str]:
    """The text before the answers, the answers, and the text after them."""
    groups, unclosed = _brace_groups(source)
    answers = [group for group in groups if ANSWERS.match(source, group[0])]
    # Empty braces may be a set or some code in the text, beside the real answers.
    answers = [(a, b) for a, b in answers if source[a + 1 : b - 1].strip()] or answers
    if len(answers) > 1:
        raise another_kind("several gaps")
    if not answers and unclosed:
        raise UnusableQuestion("its closing brace } is missing")
    bare = None if answers else _BY_LINE.search(source)
    if bare and "~" in source[bare.start() :] and all(end <= bare.start() for _, end in groups):
        return source[: bare.start()], source[bare.start() :].removesuffix("}"), ""
    if not groups:
        raise another_kind("a description, with no answers in { }")
    start, end = (answers or groups)[-1]
    return source[:start], source[start + 1 : end - 1], source[end:]


def _brace_groups(source: str) -> tuple[list[tuple[int, int]], bool]:
    """The start and end of each outermost { }, and whether the last is left open."""
    groups = []
    depth = start = 0
    for brace in re.finditer("[{}]", source):
        if brace[0] == "{":
            if depth == 0:
                start = brace.start()
            depth += 1
        elif depth > 0:
            depth -= 1
            if depth == 0:
                groups.append((start, brace.end()))
    return groups, depth > 0


def _read_answers(body: str, markup: str, entry: Candidate) -> str:
    """Sets the options and the key, and returns the key's feedback."""
    if not body:
        raise another_kind("essay")
    if "~" not in body and "->" in body:
        raise another_kind("matching")
    if body.startswith("#") or "~" not in body:
        return _read_typed(body, markup, entry)
    if body[0] not in "~=":
        raise UnusableQuestion("its first option has no = or ~ in front")
    if body.count("~") > MAX_TEXT:
        raise UnusableQuestion("it has far too many options")
    credits, options, feedback = [], [], []
    for sign, answer in _answers(body):
        if weight := _WEIGHT.match(answer):
            credits.append(float(weight[1].replace(",", ".")))
            answer = answer[weight.end() :]
        else:
            credits.append(100 if "=" in sign else 0)
        option, _, comment = answer.partition("#")
        options.append(option)
        feedback.append(comment)
    entry.key_by_credit(credits)
    entry.options = [_text(option, markup) for option in options]
    return feedback[entry.key - 1] if entry.key else ""


def _answers(body: str) -> list[tuple[str, str]]:
    """Each answer's sign and text, by the strictest way of cutting that gives one key."""

    def cut(signs: re.Pattern[str]) -> list[tuple[str, str]]:
        parts = signs.split(body)
        answers = list(zip(parts[1::2], parts[2::2], strict=True))
        one_key = sum("=" in sign for sign, _ in answers) == 1
        return answers if signs is _BY_SIGN or (one_key and not parts[0].strip()) else []

    by_line = cut(_BY_LINE)
    if len(by_line) > 1 and not any(re.search(r"\S +~", a.partition("#")[0]) for _, a in by_line):
        return by_line
    return cut(_BY_WORD) or cut(_BY_SIGN)


def _markup_of(text: str, inherited: str) -> tuple[str, str]:
    found = _MARKUP.match(text)
    return (found[1].lower(), text[found.end() :]) if found else (inherited, text)


def _text(masked: str, inherited: str, *, essential: bool = True) -> str:
    markup, text = _markup_of(masked.strip(), inherited)
    return readable(unmasked(text), markup, essential)
