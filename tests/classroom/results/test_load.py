from dataclasses import replace

import pytest

from tests.classes import course_of
from tests.support import make_bank, make_sitting
from ucat.classroom.course.same_question import AnotherBank
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.results.load import Results, load_results
from ucat.classroom.sitting.room import Room
from ucat.records import Bank, Ended

BANK = make_bank(5)
SITTING = make_sitting(BANK, "Ann", {1: 2, 2: 1, 3: 1, 4: 1, 5: 2})


def test_answers_meet_todays_key_and_changed_wording_is_left_out():
    one, two, three, four, _ = BANK.questions
    today = (
        one,
        replace(two, key=1),
        replace(three, text="Another puzzle?"),
        replace(four, options=four.options[::-1]),
    )
    answers, reworded, removed = Results(bank=Bank(today), sittings=[SITTING, SITTING]).matching
    assert answers.sitting.tolist() == [0, 0, 1, 1]
    assert (answers.score.tolist(), answers.rescored.tolist()) == ([1] * 4, [False, True] * 2)
    assert (reworded, removed) == ({3: 2, 4: 2}, {5: 2})


def test_another_bank_is_refused():
    other = Bank(tuple(replace(q, text="Other", options=tuple("vwxyz")) for q in BANK.questions))
    with pytest.raises(AnotherBank):
        _ = Results(bank=other, sittings=[SITTING]).answers


def test_a_sitting_in_a_journal_comes_last_and_isnt_analysed(tmp_path, no_sync):
    course = course_of(tmp_path, BANK, [SITTING])
    Room(course, Settings()).begin("Ben").release()
    results = load_results(course)
    ann, ben = results.sittings
    assert (ann.name, ben.name, ben.ended) == ("Ann", "Ben", Ended.UNFINISHED)
    assert (results.in_journals, results.analysed.tolist()) == ({ben.id}, [True, False])
    assert results.filed().sittings == [ann]


def test_some_of_the_results_are_numbered_afresh_but_know_their_history(tmp_path, no_sync):
    course = course_of(tmp_path, BANK, [SITTING, make_sitting(BANK, "Ben", {4: 1, 2: 3})])
    results = load_results(course)
    results = results.only(results.columns.column("name").where(lambda name: name == "Ben"))
    answers = results.answers
    assert (answers.sitting.tolist(), answers.order.tolist()) == ([0, 0], [0, 1])
    assert (answers.question.tolist(), answers.choice.tolist()) == ([3, 1], [1, 3])
    assert results.history_id == SITTING.id
