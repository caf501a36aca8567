import io
import zipfile

import pytest

from ucat.errors import UcatError

MOODLE = """<?xml version="1.0" encoding="{}"?>
<quiz>
<question type="category"><category><text>$course$/top/Sums</text></category></question>
<question type="multichoice">
  <questiontext format="html"><text><![CDATA[<p>£3<sup>2</sup>?</p>]]></text></questiontext>
  <generalfeedback><text>Square it.</text></generalfeedback>
  <answer fraction="-25"><text>6</text></answer><answer fraction="100"><text>9</text></answer>
</question>
<question type="truefalse"><questiontext><text>Is it?</text></questiontext>
  <answer fraction="100"><text>false</text></answer><answer fraction="0"><text>true</text></answer>
</question>
<question type="essay"><questiontext><text>Discuss.</text></questiontext></question>
</quiz>"""
QTI = """<!DOCTYPE questestinterop SYSTEM "qti.dtd"><questestinterop><assessment title="Rivers">
<item ident="one"><presentation><material><mattext>Longest?</mattext></material>
<response_lid><render_choice>
<response_label ident="x"><material><mattext>Po</mattext></material></response_label>
<response_label ident="y"><material><mattext>Nile</mattext></material></response_label>
</render_choice></response_lid></presentation><resprocessing><respcondition><conditionvar>
<not><varequal>x</varequal></not><varequal>y</varequal></conditionvar><setvar>1</setvar>
</respcondition></resprocessing></item></assessment></questestinterop>"""


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        MOODLE.format("UTF-8").encode("utf-8-sig"),
        MOODLE.format("UTF-8").encode("utf-16"),
        MOODLE.format("ISO-8859-1").encode("latin-1"),
        MOODLE.format("ISO-8859-1").encode(),
        " " + MOODLE.format("UTF-8").replace("Is it", "Is\vit"),
    ],
)
def test_moodle_xml(read, data):
    harvest = read(data)
    first, second = (found.question for found in harvest.found)
    assert (first.text, first.options, first.key) == ("£3²?", ("6", "9"), 2)
    assert (first.topic, first.explanation) == ("Sums", "Square it.")
    assert (second.text, second.options, second.key) == ("Is it?", ("True", "False"), 2)
    assert [(s.where, s.why, s.text) for s in harvest.skipped] == [
        ("line 12", "another kind: essay", "Discuss.")
    ]


def test_a_course_export_gives_each_question_once(read, questions):
    data = zipped({"a/quiz.xml": QTI, "non_cc/quiz.xml.qti": QTI, "a.png": "\0" * 10_000_000})
    assert questions(data) == questions(QTI) == [("Longest?", ("Po", "Nile"), 2)]
    assert read(data).found[0].question.topic == "Rivers"


LAUGHS = (
    '<!DOCTYPE quiz [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><quiz><question>&b;</question></quiz>'
)
REFUSALS = {
    "entities": (lambda: LAUGHS, "declares entities"),
    "defaults": (
        lambda: '<!DOCTYPE quiz [<!ATTLIST a b CDATA "c">]><quiz><question/></quiz>',
        "declares",
    ),
    "depth": (lambda: "<quiz><question>" + "<a>" * 10_000, "past the limit"),
    "tags": (lambda: "<quiz><question>" + "<a/>" * 100_000, "past the limit"),
    "cut short": (lambda: MOODLE.format("UTF-8")[:-30], r"source.dat:12: the XML is broken"),
    "zip bomb": (lambda: zipped({"a.xml": " " * 8_000_000}), "300 times its size"),
    "Word": (lambda: zipped({"word/document.xml": "<w:document/>"}), "damaged"),
    "empty": (lambda: "", "is empty"),
    "many in XML": (lambda: "<quiz>" + '<question type="essay"/>' * 100_001, "100,000 questions"),
    "many in QTI": (lambda: "<questestinterop>" + "<item />" * 100_001, "100,000 questions"),
    "many in GIFT": (lambda: "Q? {=a ~b}\n\n" * 100_001, "100,000 questions"),
    "many in Aiken": (lambda: "Q?\nA) a\nB) b\nANSWER: A\n" * 100_001, "100,000 questions"),
    "many in XLSX": (
        lambda: zipped(
            {
                "xl/workbook.xml": "",
                "xl/a.xml": "".join(f"<row>{'<c></c>' * 3}{n}</row>" for n in range(100_002)),
            }
        ),
        "100,000 questions",
    ),
    "many in CSV": (lambda: "Question,A,B,Key\n" + "Q,a,b,A\n" * 100_001, "100,000 questions"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals(read, case):
    content, cause = REFUSALS[case]
    with pytest.raises(UcatError, match=cause):
        read(content())


def test_an_archive_is_refused_by_the_size_it_states(read):
    data = bytearray(zipped({"a.xml": QTI}))
    size = data.rindex(b"PK\x01\x02") + 24
    data[size : size + 4] = (256 * 2**20 + 1).to_bytes(4, "little")
    with pytest.raises(UcatError, match="limit of 256 MB"):
        read(bytes(data))
