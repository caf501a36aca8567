from dataclasses import replace

import pytest

from tests.support import make_bank, make_sitting
from ucat.classroom.course.same_question import (
    AnotherBank,
    are_of_one_bank,
    is_begun_on,
    require_own_history,
    sample_of,
    still_matches,
    with_typo_mended,
)
from ucat.records import Answer, Bank, Question

BANK = make_bank(20)
SITTING = make_sitting(BANK, "Ann", dict.fromkeys(range(1, 11), 2))


def reworded(*, kept):
    """The bank with only these questions as they were."""
    return BANK.with_questions(
        replace(question, text="Other?", options=tuple("vwxyz"))
        for question in BANK.questions
        if question.id not in kept
    )


def test_a_mended_typo_keeps_its_answers():
    old = BANK[1]
    new = replace(old, text="Puzzle no. 1?", options=("a", "b", *old.options[2:]))
    assert not still_matches(SITTING.answers[0], Bank((new,)))
    assert still_matches(SITTING.answers[0], Bank((with_typo_mended(old, new),)))


def test_only_the_original_may_have_cut_a_text_short():
    text = 'Which city is known as the\n"Windy City" by the people who live there?'
    bank = Bank((Question(7, text, ("Chicago", "Boston"), 1),))
    recorded = Answer(
        id=7,
        difficulty=100,
        text=text.replace("\n", "@")[:50],
        choice=1,
        option="Chicago",
        score=1,
        cut=True,
    )
    assert still_matches(recorded, bank)
    assert not still_matches(replace(recorded, cut=False), bank)


def test_a_fifth_of_one_sitting_makes_a_history_the_banks_own():
    strangers = [make_sitting(BANK, "Bo", dict.fromkeys(range(11, 21), 1))] * 50
    require_own_history(reworded(kept={1, 2}), [*strangers, SITTING])
    with pytest.raises(AnotherBank):
        require_own_history(reworded(kept={1}), [*strangers, SITTING])


def test_a_history_with_no_answers_is_any_banks():
    silent = replace(SITTING, answers=())
    require_own_history(reworded(kept=set()), [silent])
    with pytest.raises(AnotherBank):
        require_own_history(reworded(kept=set()), [silent, SITTING])


def test_a_long_history_is_read_no_further_than_its_first_sitting():
    sittings = iter([SITTING] * 3)
    require_own_history(BANK, sittings)
    assert len(list(sittings)) == 2


def changed(**fields):
    return Bank(tuple(replace(question, **fields) for question in BANK))


@pytest.mark.parametrize(
    ("today", "same"),
    [
        (BANK, True),
        (changed(difficulty=50, key=1), True),
        (changed(text="Reworded, with its options kept?"), True),
        (changed(options=("New", "options", "too")), True),
        (changed(text="1 + 1?", options=("1", "2", "3")), False),
        (Bank(()), False),
    ],
)
def test_a_journal_goes_by_a_sample_of_the_questions_or_else_by_those_asked(today, same):
    assert is_begun_on(today, sample_of(BANK), asked=[]) is same
    assert is_begun_on(today, {}, asked=BANK.questions[:2]) is same


@pytest.mark.parametrize("options", [("True", "False"), ("Agree", "Unsure", "Disagree")])
def test_options_that_every_question_has_identify_no_bank(options):
    sample = sample_of(changed(options=options))
    assert not is_begun_on(changed(text="Another subject?", options=options), sample, asked=[])


@pytest.mark.parametrize(
    ("in_common", "alike", "one_bank"), [(10, 2, True), (10, 1, False), (3, 0, False), (2, 0, True)]
)
def test_two_histories_go_by_the_questions_that_both_asked(in_common, alike, one_bank):
    ours = {number: f"Puzzle {number}" for number in range(20)}
    theirs = {number: ours[number] if number < alike else "Sum" for number in range(in_common)}
    assert are_of_one_bank(ours, theirs | {99: "Only here"}) is one_bank
