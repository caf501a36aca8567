"""QTI 1.2, as Canvas and Common Cartridge write it."""

import re
from functools import partial
from xml.etree.ElementTree import Element

from ucat.files.questions import accepted
from ucat.files.questions.harvest import Candidate, Harvest
from ucat.files.questions.html_text import Files, no_files, readable
from ucat.files.questions.pictures import checked_picture, from_base64
from ucat.files.questions.reasons import SEVERAL_KEYS, UnusableQuestion, another_kind, needs
from ucat.files.questions.xml_stream import inner, number, pieces
from ucat.records import Picture

_TAGS = {"item", "qtimetadatafield", "sourcebank_ref"}
_SINGLE = {"multiple choice", "true false", "true/false", ""}
_TYPED = {"numerical", "short answer", "fib", "fill in the blank"}
_MEDIA = {"matimage": "a picture", "mataudio": "a sound", "matvideo": "a video"}


class QtiReader:
    """Reads the files of one export. A course holds each quiz twice, in two dialects."""

    def __init__(self, harvest: Harvest) -> None:
        self._harvest = harvest
        self._seen: dict[tuple[str, str], str] = {}  # the first file to hold each item
        self._banks: set[str] = set()
        self._drawn_from: dict[str, str] = {}  # where each bank is first drawn on

    def read(self, text: str, files: Files, member: str = "") -> None:
        """`member` is the file's name inside an archive."""
        harvest = self._harvest
        bank_title = ""
        harvest.require_room(len(re.findall(r"<item[\s>]", text)))
        source = harvest.name_of(member)
        for line, element, parents in pieces(text, source, _TAGS, harvest.progress):
            where = f"{member.rpartition('/')[2][-60:]} line {line}".lstrip()
            outer = dict(parents)
            self._banks.add(outer.get("objectbank", {}).get("ident", ""))
            if element.tag == "sourcebank_ref":
                self._drawn_from.setdefault((element.text or "").strip(), where)
            elif element.tag != "item":
                bank_title = _metadata(element).get("bank_title", bank_title)
            elif not self._is_copy(element, member):
                with harvest.reading(where) as entry:
                    quiz_title = outer.get("assessment", {}).get("title", "")
                    entry.fields["topic"] = bank_title or quiz_title
                    _read_item(element, files, entry)

    def finish(self) -> None:
        for bank, where in self._drawn_from.items():
            if bank not in self._banks:
                why = "a group draws on a question bank that isn't in this file. Export the course"
                self._harvest.note(where, why)

    def _is_copy(self, item: Element, member: str) -> bool:
        words = "".join(e.text or "" for e in item.iterfind("presentation//mattext"))
        return self._seen.setdefault((item.get("ident", ""), words), member) != member


def _metadata(element: Element) -> dict[str, str]:
    fields = element.iter("qtimetadatafield")
    return {f.findtext("fieldlabel", "").strip(): f.findtext("fieldentry", "") for f in fields}


def _read_item(item: Element, files: Files, entry: Candidate) -> None:
    labels = list(item.iterfind("presentation//response_label"))
    in_options = {part for label in labels for part in label.iter()}
    stem = [m for m in item.iterfind("presentation//material") if m not in in_options]
    entry.text = _text(stem, essential=False) or item.get("title", "")
    metadata = _metadata(item)
    named = metadata.get("question_type") or metadata.get("cc_profile", "")
    kind = re.sub(r"^cc\.|\.v0p1$|_question$", "", named.strip().lower()).replace("_", " ")
    if kind in _TYPED or (not kind and len(item.findall("presentation//render_fib")) == 1):
        _read_typed(item, entry)
        entry.text = _text(stem, files=files, pictures=entry.pictures)
        entry.fields["explanation"] = _explanation(item, "")
        return
    if kind not in _SINGLE:
        raise another_kind(kind)
    responses = list(item.iterfind("presentation//response_lid"))
    if len(responses) != 1 or responses[0].find(".//render_choice") is None:
        raise another_kind("it isn't answered by choosing one option")
    if responses[0].get("rcardinality", "Single").lower() != "single":
        raise UnusableQuestion(SEVERAL_KEYS)
    points = _points(item)
    top = max(points.values(), default=0)
    idents = [label.get("ident", "").strip() for label in labels]
    entry.key_by_credit([100 * points.get(ident, 0) / top if top > 0 else 0 for ident in idents])
    entry.text = _text(stem, files=files, pictures=entry.pictures)
    entry.options = [_text(list(label.iter("material"))) for label in labels]
    entry.fields["explanation"] = _explanation(item, idents[entry.key - 1] if entry.key else "")


def _read_typed(item: Element, entry: Candidate) -> None:
    blank = item.find("presentation//render_fib")
    numeric = blank is not None and blank.get("fibtype", "String") != "String"
    conditions = [(_gain(each), each) for each in item.iterfind("resprocessing/respcondition")]
    top = max((gain for gain, _ in conditions), default=0)
    answers = []
    for gain, condition in (pair for pair in conditions if pair[0] > 0):
        low = condition.findtext(".//vargte") or condition.findtext(".//vargt")
        high = condition.findtext(".//varlte") or condition.findtext(".//varlt")
        if low and high:
            forms = [accepted.between(low, high)]
        elif numeric:
            forms = [accepted.within(value) for value in _chosen(condition)]
        else:
            forms = accepted.as_texts(list(filter(None, _chosen(condition))))
        answers += [(form, 100 * gain / top) for form in forms]
    if not answers:
        raise another_kind("essay")
    entry.accept_by_credit(answers)


def _gain(condition: Element) -> float:
    gains = (each for each in condition.iterfind("setvar") if each.get("action") != "Subtract")
    return max((number(setvar.text) for setvar in gains), default=0)


def _points(item: Element) -> dict[str, float]:
    """What choosing each option scores."""
    points: dict[str, float] = {}
    for condition in item.iterfind("resprocessing/respcondition"):
        gain = _gain(condition)
        for chosen in _chosen(condition):
            points[chosen] = max(points.get(chosen, 0), gain)
    return points


def _chosen(condition: Element) -> list[str]:
    negated = set(condition.iterfind(".//not//varequal"))
    return [(test.text or "").strip() for test in condition.iter("varequal") if test not in negated]


def _explanation(item: Element, key: str) -> str:
    """The feedback that everyone sees, or else the right answer's."""
    feedback = {each.get("ident", ""): each for each in item.iterfind("itemfeedback")}
    conditions = (c for c in item.iterfind("resprocessing/respcondition") if key in _chosen(c))
    linked = [d.get("linkrefid", "") for c in conditions for d in c.iterfind("displayfeedback")]
    for name in dict.fromkeys(["general_fb", *linked]):
        if name not in feedback:
            continue
        if text := _text(list(feedback[name].iter("material")), essential=False):
            return text
    return ""


def _text(
    materials: list[Element],
    *,
    essential: bool = True,
    files: Files = no_files,
    pictures: list[Picture] | None = None,
) -> str:
    lines = []
    for part in (part for material in materials for part in material):
        if part.tag == "matimage" and pictures is not None:
            uri = part.get("uri")
            read = partial(files, uri) if uri else partial(from_base64, part.text or "")
            pictures.append(checked_picture(read, part.get("label", "")))
        elif part.tag in _MEDIA and essential:
            raise needs(_MEDIA[part.tag])
        elif part.tag in ("mattext", "matemtext"):
            markup = "html" if "html" in part.get("texttype", "").lower() or len(part) else "plain"
            lines.append(readable(inner(part), markup, essential, files=files, pictures=pictures))
    return "\n".join(filter(None, map(str.strip, lines)))
