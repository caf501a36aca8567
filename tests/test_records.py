from dataclasses import replace

from ucat.records import Bank, Question

NILE = Question(7, "Which river flows through Cairo?", ("Congo", "Nile"), 2)
PERU = Question(2.5, "Where is Lima?", ("Peru", "Chad"), 1)
BANK = Bank((NILE, PERU))


def test_a_bank_is_a_collection_of_its_questions():
    assert (len(BANK), list(BANK), list(reversed(BANK))) == (2, [NILE, PERU], [PERU, NILE])


def test_in_takes_an_identifier_or_a_question():
    assert all(each in BANK for each in (7, 2.5, NILE))
    assert not any(each in BANK for each in (0, "7", replace(NILE, id=8), replace(NILE, key=1)))


def test_an_empty_bank_is_not_taken_for_no_bank():
    assert Bank(())
    assert len(Bank(())) == 0
