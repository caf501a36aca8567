"""Recalibrating from the wrong history, or into a pipe that closes."""

import random
import shutil

import pytest

from tests.support import key_of, make_bank, make_sitting, write_bank, wrong_of
from ucat.classroom.course.course import Course

pytestmark = pytest.mark.usefixtures("no_sync")


def add_class(bank, history, label):
    """Odd questions are far harder than the bank says."""
    course, rng = Course(bank, history), random.Random(label)
    course.add_sittings(
        make_sitting(
            course.bank,
            f"{label} {n}",
            {
                q: (key_of if rng.random() < (0.35 if q % 2 else 0.85) else wrong_of)(q)
                for q in range(1, 11)
            },
        )
        for n in range(12)
    )
    return course.history.path


def difficulties(bank):
    return [(question.difficulty, question.range) for question in Course(bank).bank]


@pytest.fixture
def bank(tmp_path):
    (tmp_path / "stick").mkdir()
    return write_bank(tmp_path / "school", make_bank(10, 95, 105))


@pytest.mark.parametrize("named", [None, "elsewhere/8A.txt"])
def test_a_copy_from_before_the_recalibration_counts_no_answer_twice(ucat, bank, tmp_path, named):
    history = add_class(bank, named and tmp_path / named, "8A")
    copy = shutil.copy(history, tmp_path / "stick")
    assert ucat("recalibrate", bank, history).code == 0
    once = difficulties(bank)
    assert ucat("recalibrate", bank, copy).code == 0
    assert difficulties(bank) == once


@pytest.mark.parametrize("model", ["2pl", "3pl"])
def test_nor_does_it_under_slopes_and_floors(ucat, bank, tmp_path, model):
    def figures():
        now = Course(bank).bank
        return now.guessing, [(q.difficulty, q.a, q.c) for q in now]

    history = add_class(bank, None, "8A")
    copy = shutil.copy(history, tmp_path / "stick")
    assert ucat("recalibrate", bank, "--model", model).code == 0
    once = figures()
    assert {slope for _, slope, _ in once[1]} != {1}
    for again in (copy, history):
        assert ucat("recalibrate", bank, again, "--model", model).code == 0
        assert figures() == once


def test_a_copy_that_lacks_sittings_needs_force(ucat, bank, tmp_path):
    history = add_class(bank, None, "8A")
    copy = shutil.copy(history, tmp_path / "stick")
    alone = ucat("recalibrate", bank, "--dry-run", "--json").json["questions"]
    add_class(bank, None, "8B")
    ucat("recalibrate", bank)
    both = difficulties(bank)
    assert "12 sittings fewer" in ucat("recalibrate", bank, copy).err
    assert difficulties(bank) == both
    forced = ucat("recalibrate", bank, copy, "--force", "--json").json["questions"]
    assert [q["se"] for q in forced] == pytest.approx([q["se"] for q in alone], rel=0.01)


@pytest.mark.parametrize("joined", ["8A.txt", "all.txt"])
def test_going_back_to_the_first_of_two_histories_needs_a_merge(ucat, bank, tmp_path, joined):
    first, second = (add_class(bank, tmp_path / f"{name}.txt", name) for name in ("8A", "8B"))
    assert [ucat("recalibrate", bank, each).code for each in (first, second)] == [0, 0]
    both = difficulties(bank)
    refused = ucat("recalibrate", bank, first, "--yes")
    assert (refused.code, difficulties(bank)) == (1, both)
    assert "merge the histories first" in refused.err
    ucat("merge", *sorted({first, second} - {tmp_path / joined}), "-o", tmp_path / joined)
    assert ucat("recalibrate", bank, tmp_path / joined, "--json").json["written"]


def test_a_pipe_that_closes_loses_no_recalibration(ucat, bank, monkeypatch):
    def closed(text):
        raise BrokenPipeError

    add_class(bank, None, "8A")
    before = difficulties(bank)
    with monkeypatch.context() as patch:
        patch.setattr("ucat.cli.recalibrate.show", closed)
        ucat("recalibrate", bank)
    assert difficulties(bank) != before
