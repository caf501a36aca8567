import io
import zipfile
from pathlib import Path

import pytest
from docx import Document
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from tests.benchmarks.import_sources import zipped
from ucat import formulas
from ucat.errors import UcatError
from ucat.files.questions.sources import read_source

TWO = [("A river?", ("Alps", "Nile"), 2), ("A desert?", ("Gobi", "Po"), 1)]


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def write(parent, *paragraphs):
    """In each, a text between stars is bold, between _ underlined, and between = highlighted."""
    for pieces in paragraphs:
        paragraph = parent.add_paragraph()
        for piece in pieces.split("|"):
            run = paragraph.add_run(piece.strip("*_="))
            run.bold, run.underline = piece[:1] == "*", piece[:1] == "_"
            if piece[:1] == "=":
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW
    return parent


def with_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            write(cell, *text.split("\n"))
    return document


def png():
    Image.new("RGB", (8, 8), "red").save(data := io.BytesIO(), "PNG")
    return data


def test_a_paper_that_libreoffice_numbered():
    harvest = read_source(Path(__file__).with_name("saved") / "paper.docx")
    water, simplify, colour = (found.question for found in harvest.found)
    assert (water.text, water.options, water.key) == ("Which is water?", ("CO₂", "H₂O"), 2)
    assert (simplify.text, simplify.key) == (r"Simplify \(\frac{x^{2}}{\sqrt{x}}\)", 1)
    assert formulas.readable(simplify.text) == "Simplify x²/√x"
    assert (colour.key, colour.picture.description) == (2, "A flag")
    assert [note.text for note in harvest.notes] == ["Science paper"]


LAYOUTS = {
    "highlighted": lambda d: write(
        d, "*1. A river?*", "a) Alps", "=b) Nile=", "*2. A desert?*", "a) |=Gobi=", "b) Po"
    ),
    "letter underlined": lambda d: write(
        d,
        "Câu 1. A river?",
        "A. Alps\t|_B._| Nile",
        "Câu 2. A desert?",
        "_A._| Gobi\tB. Po",
        "Đáp án: A",
    ),
    "line breaks": lambda d: write(
        d, "A river?\nA. Alps\nB. Nile\nKey: B", "A desert?\nA. Gobi\nB. Po\nKey: A"
    ),
    "no letters": lambda d: write(d, "A river?", "Alps", "*Nile*", "", "A desert?", "*Gobi*", "Po"),
    "no letters or gaps": lambda d: write(
        d, "A river?", "Alps", "*Nile*", "A desert?", "*Gobi*", "Po"
    ),
    "a row each": lambda d: with_table(
        d,
        [
            ["Question", "A", "B", "Answer"],
            ["A river?", "Alps", "Nile", "B"],
            ["A desert?", "Gobi", "Po", "A"],
        ],
    ),
    "a row each, in Spanish": lambda d: with_table(
        d,
        [
            ["Pregunta", "Opción A", "Opción B"],
            ["A river?", "Alps", "*Nile*"],
            ["A desert?", "*Gobi*", "Po"],
        ],
    ),
    "a cell each": lambda d: with_table(
        d, [["1", "A river?\nA. Alps\n*B. Nile*"], ["2", "A desert?\n*A. Gobi*\nB. Po"]]
    ),
    "a cell each, and a key": lambda d: with_table(
        d, [["1", "A river?", "A. Alps\nB. Nile", "B"], ["2", "A desert?", "A. Gobi\nB. Po", "A"]]
    ),
    "options in tables": lambda d: with_table(
        write(
            with_table(write(d, "1. A river?"), [["a.", "Alps", "b.", "*Nile*"]]), "2. A desert?"
        ),
        [["A", "*Gobi*"], ["B", "Po"]],
    ),
    "keys in a table": lambda d: with_table(
        write(
            d,
            "1. A river?",
            "A. Alps",
            "B. Nile",
            "2. A desert?",
            "A. Gobi",
            "B. Po",
            "Mark scheme",
        ),
        [["Question", "Answer"], ["1", "B"], ["2", "A"]],
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_questions(questions, name):
    assert questions(saved(LAYOUTS[name](Document()))) == TWO


def test_questions_numbered_by_a_style(questions):
    document = Document()
    for text, options, _ in TWO:
        document.add_paragraph(text, "List Number")
        for option in options:
            document.add_paragraph(option, "List Bullet")
    assert questions(saved(write(document, "Answers", "2. a", "1. b"))) == TWO


def test_a_passage_with_no_empty_paragraph_above_it(read):
    story = "Maria moved to Leeds last spring. At first she found the weather hard to bear."
    asked = [line for n in range(1, 5) for line in (f"{n}. Why {n}?", "A. x", "B. y", "Answer: A")]
    asked[4:4] = ["Read the passage and answer the questions below.", story]
    asked[-4:-4] = ["Section C"]
    found = [each.question for each in read(saved(write(Document(), *asked))).found]
    assert [bool(q.passage and story in q.passage.text) for q in found] == [
        False,
        True,
        True,
        False,
    ]
    assert not any(question.explanation for question in found)


def test_what_a_paragraphs_plain_text_would_lose(questions):
    document = write(Document(), "1. Is |_this_| ", "*A. Yes*", "B. No")
    for part in (
        "<w:del {}><w:r><w:delText>not </w:delText></w:r></w:del>",
        '<w:ins {}><w:r><w:t xml:space="preserve">2 </w:t></w:r></w:ins>',
        '<w:r {}><w:sym w:font="Symbol" w:char="F070"/></w:r>',
    ):
        document.paragraphs[0]._p.append(parse_xml(part.format(nsdecls("w"))))
    with_table(write(document, "2. What is missing?"), [["x", "1", "2"], ["y", "3", "?"]])
    assert questions(saved(write(document, "A. 4", "*B. 6*"))) == [
        ("Is _this_ 2 π", ("Yes", "No"), 1),
        ("What is missing?\nx | 1 | 2\ny | 3 | ?", ("4", "6"), 2),
    ]


def test_pictures_go_with_their_questions_or_are_named(read):
    document = write(Document(), "1. Plain?", "*A. x*", "B. y")
    document.add_picture(png())
    write(document, "2. What does the diagram show?", "*A. x*", "B. y", "3. Which?")
    for letter in "AB":
        document.add_paragraph(f"{letter}. ").add_run().add_picture(png())
    harvest = read(saved(document))
    assert [bool(found.question.picture) for found in harvest.found] == [False, True]
    assert [each.why for each in harvest.skipped] == ["it needs a picture in an option"]


def changed(data, name, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    return zipped(members | {name: change(members[name])})


def test_a_picture_outside_the_document_is_not_read(read, tmp_path):
    (outside := tmp_path / "outside.png").write_bytes(png().getvalue())
    document = write(Document(), "1. This?")
    document.add_picture(png())
    data = changed(
        saved(write(document, "*A. x*", "B. y")),
        "word/_rels/document.xml.rels",
        lambda part: part.replace(b"media/image1.png", outside.as_posix().encode()),
    )
    assert [each.why for each in read(data).skipped] == [
        "it needs a picture that isn't in this file"
    ]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda part: part + b" " * 30_000_000, "300 times its size"),
        (lambda part: part[:-30], "damaged"),
        (lambda part: part.replace(b"?>", b'?><!DOCTYPE d [<!ENTITY e "x">]>', 1), "damaged"),
    ],
)
def test_a_document_is_within_an_archives_limits(read, change, why):
    with pytest.raises(UcatError, match=why):
        read(changed(saved(Document()), "word/document.xml", change))


@pytest.mark.parametrize("footer", ["", "3", "- 3 -", "Page 3 of 4"])
def test_a_header_is_reported_and_a_page_number_is_not(read, footer):
    document = write(Document(), "A river?", "A. Alps", "B. Nile", "Answer: B")
    write(document.sections[0].header, "Use the map overleaf")
    write(document.sections[0].footer, footer)
    notes = [(note.where, note.text) for note in read(saved(document)).notes]
    assert notes == [("the page's header", "Use the map overleaf")]


def test_a_table_of_keys_with_their_marks(questions):
    document = write(Document(), "1. A river?", "A. Alps", "B. Nile")
    write(document, "2. A desert?", "A. Gobi", "B. Po")
    with_table(document, [["Q", "Answer", "Marks"], ["1", "B", "1"], ["2", "A", "2"]])
    assert questions(saved(document)) == TWO


@pytest.mark.parametrize("tag", ["tr", "tc"])
def test_rows_and_cells_in_content_controls_are_read(questions, tag):
    rows = [("Question", "A", "B", "Answer"), ("A river?", "Alps", "Nile", "B")]
    document = with_table(Document(), [*rows, ("A desert?", "Gobi", "Po", "A")])
    last = document.element.xpath(f"//w:{tag}")[-1]
    last.addprevious(control := parse_xml(f"<w:sdt {nsdecls('w')}><w:sdtContent/></w:sdt>"))
    control[0].append(last)
    assert questions(saved(document)) == TWO
