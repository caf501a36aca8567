"""QTI 2 and 3, in which each question is a file of its own."""

import re
from copy import deepcopy
from html import escape
from xml.etree.ElementTree import Element

from ucat.files.questions import accepted
from ucat.files.questions.harvest import Candidate, Harvest
from ucat.files.questions.html_text import Files, readable
from ucat.files.questions.reasons import SEVERAL_KEYS, UnusableQuestion, another_kind
from ucat.files.questions.xml_stream import inner, number, pieces
from ucat.progress import silent

ITEMS = {"assessmentItem", "qti-assessment-item"}
_UNSEEN = {"feedbackInline", "feedbackBlock", "rubricBlock"}
_KINDS = {"extendedText": "essay", "match": "matching", "associate": "matching"}


def read_item(text: str, harvest: Harvest, files: Files, member: str = "") -> None:
    """`member` is the file's name inside an archive."""
    source = harvest.name_of(member)
    for line, item, _ in pieces(text, source, ITEMS, silent):
        _as_version_2(item)
        with harvest.reading(member[-60:] or f"line {line}") as entry:
            _read(item, files, entry)


def _as_version_2(item: Element) -> None:
    """Version 3 writes `qti-simple-choice` for `simpleChoice`, and attributes likewise."""

    def joined(name: str) -> str:
        return re.sub("-(.)", lambda found: found[1].upper(), name.removeprefix("qti-"))

    for element in item.iter():
        if element.tag.startswith("qti-"):
            element.tag = joined(element.tag)
            element.attrib = {joined(name): value for name, value in element.attrib.items()}


def _read(item: Element, files: Files, entry: Candidate) -> None:
    body = item.find("itemBody")
    if body is None:
        raise UnusableQuestion("it has no question text")
    stem = _html(body)
    entry.text = readable(stem, "html", essential=False) or item.get("title", "")
    asked = [element for element in body.iter() if element.tag.endswith("Interaction")]
    if len(asked) != 1:
        raise another_kind("several gaps" if asked else "a description, with nothing to answer")
    if item.find("templateProcessing") is not None:
        raise another_kind("calculated")
    interaction = asked[0]
    declarations = {each.get("identifier"): each for each in item.iter("responseDeclaration")}
    response = declarations.get(interaction.get("responseIdentifier"), Element("none"))
    right = _right_answers(response)
    kind = interaction.tag.removesuffix("Interaction")
    if kind == "textEntry":
        equal = item.find("responseProcessing//equal")
        tolerance = _tolerance(equal)
        entry.accept(
            [form + tolerance for form in right] if tolerance else accepted.as_texts(right)
        )
    elif kind in ("choice", "inlineChoice"):
        if len(right) > 1:
            raise UnusableQuestion(SEVERAL_KEYS)
        choices = [each for each in interaction.iter() if each.tag.endswith("Choice")]
        entry.key_by_credit([100 if each.get("identifier") in right else 0 for each in choices])
        entry.options = [readable(_html(choice), "html") for choice in choices]
    else:
        raise another_kind(_KINDS.get(kind, kind))
    entry.text = readable(stem, "html", files=files, pictures=entry.pictures)
    feedback = [readable(inner(e), "html", essential=False) for e in item.iter("modalFeedback")]
    if len(feedback) == 1:
        entry.fields["explanation"] = feedback[0]
    elif any(feedback):
        entry.notes.append("its feedback depends on the answer, and is left out")


def _right_answers(response: Element) -> list[str]:
    values = [(value.text or "").strip() for value in response.iterfind("correctResponse/value")]
    points = {e.get("mapKey", ""): number(e.get("mappedValue")) for e in response.iter("mapEntry")}
    top = max(points.values(), default=0)
    mapped = [answer for answer, gain in points.items() if gain == top > 0]
    return list(dict.fromkeys(values + mapped))


def _tolerance(equal: Element | None) -> str:
    sizes = [] if equal is None else equal.get("tolerance", "").split()
    if equal is None or not sizes:
        return ""
    return f" ± {sizes[0]}" + ("%" if equal.get("toleranceMode") == "relative" else "")


def _html(element: Element) -> str:
    """What the student reads, without the options and the feedback inside it."""
    if not len(element):
        return escape(element.text or "")
    copy = deepcopy(element)
    for part in list(copy.iter())[1:]:
        gap = part.tag in ("textEntryInteraction", "inlineChoiceInteraction")
        if gap or part.tag in _UNSEEN or part.tag == "simpleChoice":
            tail = part.tail
            part.clear()
            part.tag, part.text, part.tail = "span", "_____" if gap else "", tail
        elif part.tag == "prompt":
            part.tag = "div"
        elif part.tag == "object" and part.get("type", "").startswith("image/"):
            part.tag, part.attrib = "img", {"src": part.get("data", ""), "alt": part.text or ""}
    return inner(copy)
