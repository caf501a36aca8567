"""A power cut while a sitting is filed leaves part of its block. The whole of it is what counts."""

from dataclasses import replace

import pytest

from tests.classes import course_of
from tests.classroom.sitting.test_live import answer
from tests.support import make_bank, make_sitting
from ucat.classroom.course.merging import merge
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.results.load import load_results
from ucat.classroom.sitting.room import Room
from ucat.files.history import cache
from ucat.files.history.blocks import format_sitting
from ucat.files.history.file import HistoryFile
from ucat.records import Ended

BANK = make_bank()
pytestmark = [
    pytest.mark.parametrize("ended", [Ended.STOPPED, Ended.CLOSED]),
    pytest.mark.usefixtures("no_sync"),
]


class PowerCut(BaseException):
    pass


def less_its_last_answer(block):
    return block.rpartition("Question identifier:")[0]


def test_the_journal_stands_for_it_until_it_is_filed_again(tmp_path, monkeypatch, ended):
    course = course_of(tmp_path, BANK)
    live, append = Room(course, Settings()).begin("Ann"), course.history.append

    def append_a_part(block):
        append(less_its_last_answer(block))
        raise PowerCut

    answer(live, times=3)
    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(course.history, "append", append_a_part)
        live.stop(ended)
        live.file()
    live.release()

    results = load_results(course)
    (ann,) = results.sittings
    assert (len(ann.answers), ann.ended, results.in_journals) == (3, ended, {ann.id})

    Room(course, Settings()).begin("Ben").discard()
    results = load_results(course)
    (ann,) = results.sittings
    assert (len(ann.answers), ann.ended, results.in_journals) == (3, ended, set())
    assert course.history.read().sittings == [ann]


def test_a_merge_brings_the_whole_of_it(tmp_path, ended):
    whole = replace(make_sitting(BANK, "Ann", {1: 1, 2: 2, 3: 3}), ended=ended)
    ours, theirs = HistoryFile(tmp_path / "ours.txt"), HistoryFile(tmp_path / "theirs.txt")
    ours.path.write_bytes(less_its_last_answer(format_sitting(whole, BANK)).encode())
    theirs.path.write_bytes(format_sitting(whole, BANK).encode())
    merge(ours, [theirs])
    assert cache.read_history(ours).sittings == ours.read().sittings == [whole]
