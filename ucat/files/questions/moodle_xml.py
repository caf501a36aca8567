"""Moodle XML."""

import re
from xml.etree.ElementTree import Element

from ucat.files.questions.harvest import (
    SEVERAL_KEYS,
    TRUE_FALSE,
    Candidate,
    Harvest,
    UnusableQuestion,
    another_kind,
    topic_of,
)
from ucat.files.questions.html_text import readable
from ucat.files.questions.xml_stream import inner, number, pieces

_KINDS = {"shortanswer": "short answer", "calculatedmulti": "calculated", "multianswer": "cloze"}


def read_moodle_xml(text: str, harvest: Harvest, member: str = "") -> None:
    """`member` is the file's name inside an archive."""
    harvest.require_room(len(re.findall(r"<question\s+type=.(?!category)", text)))
    source = f"{harvest.source}/{member}" if member else str(harvest.source)
    topic = ""
    for line, element, _ in pieces(text, source, {"question"}, harvest.progress):
        if element.get("type") == "category":
            topic = topic_of(element.findtext("category/text", ""))
            continue
        with harvest.reading(f"{member[-60:]} line {line}".lstrip()) as entry:
            entry.fields["topic"] = topic
            _read_question(element, entry)


def _read_question(element: Element, entry: Candidate) -> None:
    kind, stem = element.get("type", "unnamed"), element.find("questiontext")
    markup = "" if stem is None else stem.get("format", "")
    entry.text = _text(stem, markup, essential=False) or element.findtext("name/text", "")
    if kind not in ("multichoice", "truefalse"):
        raise another_kind(_KINDS.get(kind, kind))
    answers = element.findall("answer")
    credits = [number(answer.get("fraction")) for answer in answers]
    ticked = element.findtext("single", "true").strip().lower() in ("false", "0")
    if ticked and sum(credit > 0 for credit in credits) > 1:
        raise UnusableQuestion(SEVERAL_KEYS)
    entry.key_by_credit(credits)
    feedback = answers[entry.key - 1].find("feedback")
    if element.findtext("image", "").strip():  # before Moodle 2
        raise UnusableQuestion("it needs a picture")
    entry.text = _text(stem, markup)
    entry.options = [_text(answer, markup) for answer in answers]
    if kind == "truefalse" and len(answers) == 2:
        if entry.options[0].strip().lower() == "false":
            entry.key = 2 if entry.key == 1 else 1  # True always comes first here
        entry.options = TRUE_FALSE
    general = _text(element.find("generalfeedback"), markup, essential=False).strip()
    entry.fields["explanation"] = general or _text(feedback, markup, essential=False).strip()
    if element.findtext("hidden", "").strip() == "1":
        entry.fields["retired"] = True
        entry.notes.append("it is hidden in Moodle, so it comes in retired")


def _text(element: Element | None, inherited: str, *, essential: bool = True) -> str:
    if element is None:
        return ""
    markup = element.get("format", inherited).removesuffix("_text")
    return readable(inner(element.find("text")), markup, essential)
