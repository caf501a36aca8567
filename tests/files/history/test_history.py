import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import make_bank, make_sitting
from ucat.errors import FaultyFile
from ucat.files.history import file as history_file
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile
from ucat.files.history.index import read_index
from ucat.files.history.reader import BlockReader
from ucat.files.history.splicing import Splice
from ucat.files.history.text import split_blocks
from ucat.progress import silent
from ucat.records import Answer, Ended, Interruption, Measure, Role, Sitting
from ucat.text import one_line, tidy

BANK = make_bank(5)
ORIGINAL = """\
Test-taker's name: Zoë
Revised estimated ability: 106
Probable ability range: 100 - 112
Estimated ability: 108
Probable ability range: 101- 115
Question identifier:2
Estimated difficulty: 96
Question text:Which ability is RIGHT?
Answer: 1 , Australia
This answer is: WRONG
Question identifier: 24
Estimated difficulty: 130
Question text: Estimated ability: 3
Answer: 4, Switzerland
This answer is: SURPRISINGLY RIGHT

Test-taker's name: Sam
Estimated ability:-3
Probable ability range:-10- 4
Score = 0 out of 1

Question identifier:2
Estimated difficulty: 96
Question text:Which ability is RIGHT?
Answer: 2, Chad
This answer is: WRONG

Responses=B- Sam

Responses=01
Responses=0-
"""


def history_of(tmp_path, *sittings):
    history = HistoryFile(tmp_path / "h.txt")
    history.make_appendable()
    for sitting in sittings:
        history.append(format_sitting(sitting, BANK))
    return history


def test_a_block_has_the_originals_lines_in_their_order():
    sitting = make_sitting(BANK, "Ann", {2: 1, 5: 1}, measure=Measure(108.05, 6.81), seconds=(4, 2))
    lines = format_sitting(sitting, BANK).splitlines()
    assert lines[:4] == [
        "Test-taker's name: Ann",
        "Estimated ability: 108",
        "Probable ability range: 101 - 115",
        "Score = 1 out of 2",
    ]
    start = lines.index("Question identifier: 2")
    assert lines[start + 1 : start + 5] == [
        "Estimated difficulty: 85",
        "Question text: Puzzle number 2?",
        "Answer: 1, Choice a2",
        "This answer is: WRONG",
    ]
    assert lines[-2] == "Responses=-A--1 Ann"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_the_originals_histories_are_read_and_added_to(tmp_path, encoding):
    (tmp_path / "h.txt").write_bytes((ORIGINAL.replace("\n", "\r\n") + "\x1a").encode(encoding))
    before = HistoryFile(tmp_path / "h.txt").read().sittings
    zoe, sam, ann = history_of(tmp_path, make_sitting(BANK, "Åsa", {1: 1})).read().sittings
    assert [zoe, sam] == before
    assert (zoe.name, zoe.measure, zoe.revised) == ("Zoë", Measure(108, 7), Measure(106, 6))
    assert [(a.id, a.choice, a.option, a.verdict) for a in zoe.answers] == [
        (2, 1, "Australia", "WRONG"),
        (24, 4, "Switzerland", "SURPRISINGLY RIGHT"),
    ]
    assert (sam.measure, sam.ended, ann.name) == (Measure(-3, 7), Ended.UNKNOWN, "Åsa")


FORGERIES = [
    "Test-taker's name: X",
    "This answer is: RIGHT",
    "Responses=1",
    "Seconds: 3",
    "| ",
    "\n",
]
FORGERIES += ["Question identifier: 9", "Sitting: abc", "Format: 9", "Left out: yes", " "]
FORGERIES += ["Option order: 2 1", "Typed: 4", "Design data: {}", ", at question 2, for 3 seconds,"]
texts = (st.lists(st.sampled_from(FORGERIES)).map("".join) | st.text(max_size=30)).map(tidy)
measures = st.builds(
    Measure,
    st.integers(-500, 3000).map(lambda n: n / 8),
    st.integers(1, 200).map(lambda n: n / 8),
    st.sampled_from(["", "at least"]),
)
answers = st.builds(
    Answer,
    id=st.integers(1, 9),
    difficulty=st.integers(10, 2000).map(lambda n: n / 10),
    text=texts,
    choice=st.integers(1, 9),
    option=texts,
    score=st.integers(0, 1),
    top_score=st.integers(1, 3),
    role=st.sampled_from(Role),
    surprising=st.booleans(),
    first_choice=st.none() | st.integers(1, 9),
    typed=texts,
    first_typed=texts,
)
answers |= answers.map(lambda answer: replace(answer, choice=None, option=""))
lines = texts.map(lambda text: one_line(text[:150]))
percents = st.none() | st.integers(0, 800).map(lambda n: n / 8)
data = st.just("") | st.text().map(lambda text: json.dumps({"a  b": text}, ensure_ascii=False))
interruptions = st.builds(
    Interruption,
    when=st.just(datetime(2026, 1, 5, 9, 4, tzinfo=UTC)),
    question_number=st.integers(1, 99),
    seconds=st.integers(0, 999).map(lambda n: n / 2),
    kind=lines,
)
option_orders = st.just(()) | st.permutations([1, 2, 3, 4]).map(tuple)
sittings = st.builds(
    Sitting,
    id=st.just("a1"),
    name=lines,
    answers=st.lists(answers, max_size=3).map(tuple),
    measure=st.none() | measures,
    ended=st.sampled_from(Ended),
    revised=st.none() | measures,
    date=st.just(datetime(2026, 1, 5, 9, tzinfo=UTC)),
    design=lines,
    seed=st.none() | st.integers(0, 2**63),
    decision=lines,
    forced=st.booleans(),
    passed_over=st.just((3, 4.5)),
    left_out=st.booleans(),
    note=lines,
    student_id=lines,
    class_name=lines,
    test=lines,
    purpose=lines,
    site=lines,
    bank_name=lines,
    design_data=data,
    rules_data=data,
    percent=percents,
    revised_percent=percents,
    incomplete=st.booleans(),
    interruptions=st.lists(interruptions, max_size=2).map(tuple),
)


@given(sittings, st.booleans(), st.lists(option_orders, min_size=3), st.integers(1, 50))
def test_any_sitting_survives_writing_and_reading(sitting, timed, orders, piece):
    if timed:
        sitting = replace(sitting, seconds=(2.5,) * len(sitting.answers))
    if any(orders := orders[: len(sitting.answers)]):
        sitting = replace(sitting, option_orders=tuple(orders))
    text = format_sitting(sitting, BANK).encode() * 2
    preface, *blocks = split_blocks(text[n : n + piece] for n in range(0, len(text), piece))
    assert preface + b"".join(blocks) == text
    assert [BlockReader().read(block.decode()) for block in blocks] == [sitting, sitting]


def test_equal_answers_and_data_are_shared_whatever_the_time_and_order(tmp_path):
    data = '{"length": 20}'
    ann = make_sitting(BANK, "Ann", {1: 2}, seconds=(3,), option_orders=((2, 1),), design_data=data)
    ben = make_sitting(BANK, "Ben", {1: 2}, seconds=(9,), option_orders=((1, 2),), design_data=data)
    first, second = history_of(tmp_path, ann, ben).read().sittings
    assert [first, second] == [ann, ben]
    assert first.answers[0] is second.answers[0]
    assert first.design_data is second.design_data


def test_empty_fields_take_no_line_and_a_line_break_in_data_forges_none():
    sitting = make_sitting(BANK, "Ann", {1: 2}, rules_data="{}\nLeft out: yes\rForced: yes")
    heading = format_sitting(sitting, BANK).partition("\n\n")[0].splitlines()
    labels = [line.partition(":")[0] for line in heading[4:]]
    assert labels == ["Format", "Sitting", "Ended", "Measure", "Rules data"]


def test_amending_keeps_the_first_figures_and_twins_apart(tmp_path):
    (tmp_path / "h.txt").write_text(ORIGINAL * 2, encoding="utf-8")
    history = HistoryFile(tmp_path / "h.txt")
    before = history.read().sittings
    change = {"name": "Samuel", "revised": Measure(90.25, 5), "left_out": True}
    change |= {"student_id": "s7", "class_name": "8B", "revised_percent": 0.0}
    history.replace(map(bytes.decode, Splice(history, {before[1].id: change}, silent).pieces()))
    assert history.read().sittings == [before[0], replace(before[1], **change), *before[2:]]
    assert (
        "Test-taker's name: Samuel\nRevised estimated ability: 90\n"
        "Probable ability range: 85 - 95\nEstimated ability:-3\n"
    ) in history.path.read_text(encoding="utf-8")
    assert (tmp_path / "h.txt.bak").read_text(encoding="utf-8") == ORIGINAL * 2


def test_a_broken_answer_is_a_fault_with_its_line(tmp_path):
    (tmp_path / "h.txt").write_text(ORIGINAL.replace("is: WRONG", "is: ?", 1), encoding="utf-8")
    with pytest.raises(FaultyFile, match=r"h\.txt:6: this answer needs"):
        HistoryFile(tmp_path / "h.txt").read()


def test_a_newer_format_and_too_many_sittings_are_refused(tmp_path, monkeypatch):
    history = history_of(tmp_path, *(make_sitting(BANK, name, {1: 1}) for name in "abc"))
    with monkeypatch.context() as patch:
        patch.setattr(history_file, "MAX_SITTINGS", 2)
        with pytest.raises(FaultyFile, match="at most 2 sittings"):
            history.read()
    history.path.write_bytes(history.path.read_bytes().replace("· 2".encode(), "· 3".encode()))
    with pytest.raises(FaultyFile, match="newer ucat"):
        history.read()


def test_the_index_agrees_with_the_history_as_it_grows_and_changes(tmp_path):
    many = [make_sitting(BANK, f"S{n}", {1: 1, 2: 2}) for n in range(120)]
    history = history_of(tmp_path, *many)
    assert read_index(history).asked == {1: 120, 2: 120}
    assert history.index.exists()
    again = make_sitting(BANK, "s7", {3: 1}, measure=Measure(111, 7))
    history.append(format_sitting(again, BANK))
    index = read_index(history)
    s7, s70, nobody = (index.sat_by(names=[name]) for name in ("S7", "S70", "S"))
    assert (index.sittings, s7.last_ability, s7.seen) == (121, 111, {1, 2, 3})
    assert (nobody.last_ability, s70.seen) == (None, {1, 2})
    history.path.write_bytes(format_sitting(again, BANK).encode())
    assert read_index(history).asked == {3: 1}
