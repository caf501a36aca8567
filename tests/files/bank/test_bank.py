import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import make_bank
from ucat.errors import FaultyFile, UcatError
from ucat.files import storage
from ucat.files.bank.file import BankFile
from ucat.files.bank.reader import parse_bank
from ucat.files.bank.writer import format_bank
from ucat.files.decoding import assuming
from ucat.records import Bank, Earlier, Question
from ucat.text import one_line, tidy

CLEAN = """\
1
Which city lies in \\
Brazil?
Lima
São Paulo
Quito
Bogotá
La Paz
2
104.5

4
Who said@
"it's £5 × 2"?
ann@example.org
C:\\\\
a\\b
@@
Nobody
5
106, 99 - 113, 104

"""
EXPECTED = (
    Question(
        1,
        "Which city lies in Brazil?",
        ("Lima", "São Paulo", "Quito", "Bogotá", "La Paz"),
        2,
        104.5,
    ),
    Question(
        *(4, 'Who said\n"it\'s £5 × 2"?', ("ann@example.org", "C:\\", "a\\b", "@", "Nobody"), 5),
        *(106, (99, 113), (Earlier(104),)),
    ),
)
AS_TYPED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "word": CLEAN.replace("\"it's", "“it’s").replace('2"', "2”").replace("La Paz", "La\xa0Paz"),
    "trailing spaces": CLEAN.replace("\n", " \t\n"),
    "leading spaces": "  " + CLEAN.replace("\n", "\n  "),
    "extra blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n"),
    "blank line inside": CLEAN.replace("Nobody\n", "Nobody\n\n"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "no final line end": CLEAN.rstrip(),
    "dos end": CLEAN.rstrip() + "\r\n\x1a",
    "title": "Year 7 quiz\nAutumn 2024\n\n" + CLEAN,
    "title with a number first": "7B geography\n" + CLEAN,
    "a year as title": "2024\n\n" + CLEAN,
    "letter keys": CLEAN.replace("\n2\n", "\nB\n").replace("\n5\n", "\ne\n"),
    "decimal comma": CLEAN.replace("104.5", "104,5"),
    "the original's spacing": CLEAN.replace("106, 99 - 113, 104", " 106 , 99 - 113 ,104")
    + " 1  104 \n 2  106 \n",
    "remarks": CLEAN.replace("1\nWhich", "1.\nWhich").replace("104.5", "104.5 (a guess)"),
}


def read(tmp_path, data):
    (tmp_path / "bank.txt").write_bytes(data)
    return BankFile.read(tmp_path / "bank.txt")


def faults(text):
    with pytest.raises(FaultyFile) as error:
        parse_bank(text)
    return [(fault.line, fault.message) for fault in error.value.faults]


def block(identifier, options="abcde", key="2", difficulty="100"):
    return "\n".join([str(identifier), "Which?", *options, key, difficulty, "", ""])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("way", AS_TYPED)
def test_every_way_of_saving_gives_the_same_bank(tmp_path, way, encoding):
    with assuming(None, "cp1252"):  # one accent is too little to tell by
        assert read(tmp_path, AS_TYPED[way].encode(encoding)).bank.questions == EXPECTED


def test_the_first_accent_may_come_late(tmp_path):
    text = format_bank(make_bank(3000)) + block(9999).replace("Which?", "Où?")
    assert read(tmp_path, text.encode()).bank[9999].text == "Où?"


@pytest.mark.parametrize("start", [b"PK\x03\x04", b"{\\rtf1"])
def test_a_word_file_is_told_how_to_save_as_text(tmp_path, start):
    with pytest.raises(UcatError, match="Plain Text"):
        read(tmp_path, start + b"more")


def test_all_faults_are_listed_with_their_lines():
    text = block(1) + block(1) + block(3, key="6") + block(4, difficulty="hard")
    text += block(5, "abcd") + block("6; topik=Seas") + block(7, difficulty="0")
    found = faults(text)
    assert [line for line, _ in found] == [11, 28, 39, 41, 50, 68]
    hints = ["already used at line 1", "1 to 5", "1 to 2000", "options=4", "'topic'", "1 to 2000"]
    for (_, message), hint in zip(found, hints, strict=True):
        assert hint in message


@pytest.mark.parametrize("options", ["ab", "abcde"])
def test_a_missing_blank_line_is_named(options):
    text = block(1, options).rstrip() + "\n" + block(2, options)
    assert faults(text) == [(len(options) + 5, "a blank line is missing. Put one above this line.")]


@pytest.mark.parametrize("options", ["abcde", "12345"])
@pytest.mark.parametrize("lost", range(29))
def test_no_lost_line_goes_unnoticed(lost, options):
    lines = "".join(block(n, options) for n in range(1, 5)).split("\n")
    del lines[lost]
    assert faults("\n".join(lines))


def test_what_the_original_accepted_opens():
    true_or_false = block(2.5, ["True", "False", "", "", ""])
    bank = parse_bank(block(1) + true_or_false + block("3 easy one", key="2 (b)")).bank
    assert [(q.id, len(q.options), q.key) for q in bank.questions] == [
        (1, 5, 2),
        (2.5, 2, 2),
        (3, 5, 2),
    ]


def test_out_of_order_is_only_a_note():
    parsed = parse_bank(block(5) + block(2) + block("7; options=2", "ab"))
    assert [(note.line, note.message) for note in parsed.notes] == [
        (11, "identifier 2 is out of order.")
    ]


@pytest.mark.parametrize(
    ("attributes", "hint"),
    [
        (" topic=Seas", "semicolon"),
        ("; c=1.5", "0 to 0.99"),
        ("; a=nan", "0.01 to 20"),
        ("; scores=0,1", "each of 5"),
        ("; scores=0,3,1,0,0", "every number"),
        ("; scores=2,1,0,0,0", "highest"),
        ("; scores=0,2,1,0,0; steps=1", "2 numbers"),
        ("; omega=0.2", "needs 'guess'"),
        ("; options=4", "has 5"),
    ],
)
def test_attributes_are_checked(attributes, hint):
    assert hint in faults(block(f"1{attributes}"))[0][1]


def test_control_characters_never_leave_the_reader():
    text = block(1).replace("Which?", "a\x1b[2Jb\x07\x9b\u202ec")
    assert parse_bank(text).bank[1].text == "abc"


def test_limits(tmp_path):
    assert len(parse_bank(block(1).replace("Which?", "x" * 10_000)).bank[1].text) == 10_000
    assert "10,000 characters" in faults(block(1).replace("Which?", "x" * 10_001))[0][1]
    assert "100,000 questions" in faults("1\nq\na\nb\n1\n100\n\n" * 100_001)[0][1]
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(storage.MAX_BYTES + 1)
    with pytest.raises(UcatError, match="256 MB"):
        BankFile.read(tmp_path / "big.txt")


texts = (st.text(" \n\\@;=|1aé[/]", max_size=12) | st.text(max_size=20)).map(tidy).filter(bool)


@st.composite
def banks(draw):
    questions = []
    for identifier in sorted(draw(st.sets(st.integers(1, 999), min_size=1, max_size=4))):
        options = tuple(draw(st.lists(texts, min_size=2, max_size=9)))
        questions.append(
            Question(
                *(identifier, draw(texts), options, draw(st.integers(1, len(options)))),
                difficulty=draw(st.floats(1, 2000)),
                topic=one_line(draw(texts | st.just(""))),
                explanation=draw(texts | st.just("")),
                pretest=draw(st.booleans()),
            )
        )
    return Bank(tuple(questions))


@given(banks())
def test_any_bank_survives_writing_and_reading(bank):
    assert parse_bank(format_bank(bank)).bank == bank


@given(banks(), banks())
def test_any_change_survives_rewriting(before, other):
    file = BankFile(Path("quiz.txt"), format_bank(before).encode(), "utf-8")
    after = Bank(tuple(({q.id: q for q in before.questions + other.questions}).values()))
    assert file.changed_to(after).bank == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rewriting_changes_only_the_lines_that_must_change(tmp_path, encoding):
    text = "My quiz\r\n\r\n" + AS_TYPED["word"].replace("104.5", "104,5").replace("\n", " \r\n")
    file = read(tmp_path, text.encode(encoding))
    first = replace(EXPECTED[0], difficulty=99, range=(95, 103), earlier=(Earlier(104.5),))
    changed = file.changed_to(replace(file.bank, questions=(first, replace(EXPECTED[1], key=1))))
    expected = re.sub("\n5 \r", "\n1\r", text.replace("104,5 ", "99, 95 - 103, 104,5"))
    assert changed.data == expected.encode(encoding)
