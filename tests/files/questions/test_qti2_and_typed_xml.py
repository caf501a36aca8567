import base64
import io

from PIL import Image

from tests.benchmarks.import_sources import zipped

Image.new("RGB", (8, 8), "red").save(_data := io.BytesIO(), "PNG")
PNG = _data.getvalue()


def item(response, body):
    return (
        '<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1">'
        f'<responseDeclaration identifier="R">{response}</responseDeclaration>'
        f"<itemBody>{body}</itemBody></assessmentItem>"
    )


def right(*values):
    return f"<correctResponse>{''.join(f'<value>{v}</value>' for v in values)}</correctResponse>"


CHOICES = (
    '<choiceInteraction responseIdentifier="R"><prompt>Which?</prompt>'
    '<simpleChoice identifier="a">x &lt; 1<feedbackInline>No</feedbackInline></simpleChoice>'
    '<simpleChoice identifier="b"><p>x<sup>2</sup></p></simpleChoice></choiceInteraction>'
)


def test_a_qti_2_package_in_its_own_order(read):
    items = {
        "z": item(right("b"), f'<p><img src="../media/a%20b.png" alt="Red"/></p>{CHOICES}'),
        "y": item('<mapping><mapEntry mapKey="a" mappedValue="2"/></mapping>', CHOICES),
        "x": item(right("York"), '<p>In <textEntryInteraction responseIdentifier="R"/>.</p>'),
        "w": item(right("a", "b"), CHOICES),
        "v": item("", '<extendedTextInteraction responseIdentifier="R"/>'),
        "u": item(right("b"), f'<img src="https://example.org/a.png"/>{CHOICES}'),
    }
    listing = "".join(f'<resource href="items/{name}.xml"/>' for name in items)
    members = {f"items/{name}.xml": items[name] for name in sorted(items)}
    members |= {"imsmanifest.xml": f"<manifest>{listing}</manifest>", "media/a b.png": PNG}
    harvest = read(zipped(members))
    pictured, mapped, typed = (found.question for found in harvest.found)
    assert (pictured.text, pictured.options, pictured.key) == ("Which?", ("x < 1", "x²"), 2)
    assert (pictured.picture.data, pictured.picture.description) == (PNG, "Red")
    assert mapped.key == 1
    assert (typed.text, typed.accepted[0].text) == ("In _____.", "York")
    assert [each.why[:13] for each in harvest.skipped] == [
        "several keys:",
        "another kind:",
        "it needs a pi",
    ]


def test_a_drawing_becomes_a_picture_unless_it_names_a_file(read, tmp_path):
    def harvest(shape):
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="4000">{shape}</svg>'
        text = item(right("a"), f'<img src="a.svg"/>{CHOICES}')
        return read(zipped({"a.xml": text, "a.svg": svg}))

    [found] = harvest('<rect width="4000" height="4000" fill="red"/>').found
    image = Image.open(io.BytesIO(found.question.picture.data))
    assert max(image.size) == 800 and image.getpixel((0, 400))[:3] == (255, 0, 0)
    (outside := tmp_path / "outside.png").write_bytes(PNG)
    assert "SVG" in harvest(f'<image href="{outside}"/>').skipped[0].why


def test_one_qti_3_item(questions):
    text = (
        '<qti-assessment-item><qti-response-declaration identifier="R"><qti-correct-response>'
        "<qti-value>b</qti-value></qti-correct-response></qti-response-declaration><qti-item-body>"
        '<p>River?</p><qti-choice-interaction response-identifier="R">'
        '<qti-simple-choice identifier="a">Alps</qti-simple-choice>'
        '<qti-simple-choice identifier="b">Nile</qti-simple-choice>'
        "</qti-choice-interaction></qti-item-body></qti-assessment-item>"
    )
    assert questions(text) == [("River?", ("Alps", "Nile"), 2)]


def test_moodles_typed_answers_and_pictures(read):
    stem = (
        '<questiontext format="html"><text><![CDATA[How far? <img src="@@PLUGINFILE@@/a.png">]]>'
        f'</text><file name="a.png">{base64.b64encode(PNG).decode()}</file></questiontext>'
    )
    harvest = read(
        f'<quiz><question type="numerical">{stem}<answer fraction="100"><text>9.8</text>'
        '<tolerance>0.1</tolerance></answer><answer fraction="0"><text>*</text></answer>'
        "<units><unit><unit_name>m</unit_name></unit></units></question>"
        f'<question type="shortanswer">{stem}<answer fraction="100"><text>Far</text></answer>'
        '<answer fraction="50"><text>Near</text></answer></question></quiz>'
    )
    number, text = (found.question for found in harvest.found)
    assert (number.accepted[0].text, number.accepted[0].tolerance, number.unit) == (
        "9.8",
        "0.1",
        "m",
    )
    assert (number.text, number.picture.data) == ("How far?", PNG)
    assert [each.text for each in text.accepted] == ["Far"]
    assert "part-credit" in harvest.notes[0].why


def test_canvass_range_and_picture(read):
    stem = '&lt;img src="$IMS-CC-FILEBASE$/Uploaded%20Media/a.png?canvas_download=1"&gt;How many?'
    quiz = (
        f'<questestinterop><item><presentation><material><mattext texttype="text/html">{stem}'
        '</mattext></material><response_str><render_fib fibtype="Decimal"/></response_str>'
        "</presentation><resprocessing><respcondition><conditionvar><vargte>41.5</vargte>"
        "<varlte>42.5</varlte></conditionvar><setvar>100</setvar></respcondition></resprocessing>"
        "</item></questestinterop>"
    )
    [found] = read(zipped({"q/q.xml": quiz, "web_resources/Uploaded Media/a.png": PNG})).found
    assert [(each.text, each.tolerance) for each in found.question.accepted] == [("42", "0.5")]
    assert found.question.picture.data == PNG
