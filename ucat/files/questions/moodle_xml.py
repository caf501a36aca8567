"""Moodle XML."""

import re
from functools import partial
from xml.etree.ElementTree import Element

from ucat.files.questions import accepted
from ucat.files.questions.harvest import TRUE_FALSE, Candidate, Harvest, topic_of
from ucat.files.questions.html_text import readable
from ucat.files.questions.pictures import checked_picture, from_base64
from ucat.files.questions.reasons import SEVERAL_KEYS, UnusableQuestion, another_kind
from ucat.files.questions.xml_stream import inner, number, pieces

_KINDS = {"calculatedmulti": "calculated", "multianswer": "cloze"}


def read_moodle_xml(text: str, harvest: Harvest, member: str = "") -> None:
    """`member` is the file's name inside an archive."""
    harvest.require_room(len(re.findall(r"<question\s+type=.(?!category)", text)))
    source = harvest.name_of(member)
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
    if kind not in ("multichoice", "truefalse", "numerical", "shortanswer"):
        raise another_kind(_KINDS.get(kind, kind))
    answers = element.findall("answer")
    credits = [number(answer.get("fraction")) for answer in answers]
    if kind in ("numerical", "shortanswer"):
        _read_typed(element, answers, credits, entry)
    else:
        _read_options(element, answers, credits, markup, entry)
    most = max(credits, default=0)
    feedback = answers[credits.index(most)].find("feedback") if most > 0 else None
    if stem is not None:
        files = {file.get("name", ""): file.text or "" for file in stem.iter("file")}
        entry.text = readable(
            inner(stem.find("text")),
            markup.removesuffix("_text"),
            pictures=entry.pictures,
            files=lambda address: from_base64(files.get(_file_name(address), "")),
        )
    if element.findtext("image", "").strip():  # before Moodle 2
        encoded = element.findtext("image_base64", "")
        entry.pictures.append(checked_picture(partial(from_base64, encoded)))
    general = _text(element.find("generalfeedback"), markup, essential=False).strip()
    entry.fields["explanation"] = general or _text(feedback, markup, essential=False).strip()
    if element.findtext("hidden", "").strip() == "1":
        entry.fields["retired"] = True
        entry.notes.append("it is hidden in Moodle, so it comes in retired")


def _file_name(address: str) -> str:
    return address.rpartition("/")[2] if address.startswith("@@PLUGINFILE@@") else ""


def _read_options(
    element: Element, answers: list[Element], credits: list[float], markup: str, entry: Candidate
) -> None:
    ticked = element.findtext("single", "true").strip().lower() in ("false", "0")
    if ticked and sum(credit > 0 for credit in credits) > 1:
        raise UnusableQuestion(SEVERAL_KEYS)
    entry.key_by_credit(credits)
    entry.options = [_text(answer, markup) for answer in answers]
    if element.get("type") == "truefalse" and len(answers) == 2:
        if entry.key and entry.options[0].strip().lower() == "false":
            entry.key = 2 if entry.key == 1 else 1  # True always comes first here
        entry.options = TRUE_FALSE


def _read_typed(
    element: Element, answers: list[Element], credits: list[float], entry: Candidate
) -> None:
    credited = [(each, credit) for each, credit in zip(answers, credits, strict=True) if credit > 0]
    texts = [answer.findtext("text", "").strip() for answer, _ in credited]
    unit = ""
    if element.get("type") == "numerical":
        tolerances = [answer.findtext("tolerance", "").strip() for answer, _ in credited]
        forms = list(map(accepted.within, texts, tolerances))
        units = element.findall("units/unit")
        unit = units[0].findtext("unit_name", "") if units else ""
        if len(units) > 1:
            entry.notes.append("only the first of its units is taken")
    else:
        forms = accepted.as_texts([accepted.without_wildcards(text) for text in texts])
        if element.findtext("usecase", "").strip() == "1":
            entry.notes.append("capitals count in Moodle, but not here")
    entry.accept_by_credit([(f, c) for f, (_, c) in zip(forms, credited, strict=True)], unit)


def _text(element: Element | None, inherited: str, *, essential: bool = True) -> str:
    if element is None:
        return ""
    markup = element.get("format", inherited).removesuffix("_text")
    return readable(inner(element.find("text")), markup, essential)
