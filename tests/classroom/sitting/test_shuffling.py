from collections import Counter

import pytest

from ucat.classroom.sitting.shuffling import order_for
from ucat.files.questions.references import spelled_out
from ucat.records import Question

CITIES = "Paris|Rome|Oslo|Bern"


def question(options, **fields):
    return Question(
        **{"id": 1, "text": "Which?", "key": 1} | fields, options=tuple(options.split("|"))
    )


@pytest.mark.parametrize(
    "kept",
    [
        *(
            question(f"Paris|Rome|{last}")
            for last in (
                *("All of the above", "none of these.", "Both A and B", "(a) or (b)", "A & B"),
                *("Neither", "1 and 2", "Both are correct", "B only", "All three", "a, b and c"),
                *("Todas las anteriores", "Keine der genannten", "以上都是", "Options 1-2"),
            )
        ),
        *map(question, ("2|10|11", "1/2|1/3|1/4", "-5 °C|0 °C|3.5 °C", "£900|£1,000|£12,500")),
        *map(question, ("0,5|0,75|1", "under 10|10 to 20|over 20", "A. red|B. tan", "A|B|C")),
        *map(question, ("Strongly agree|Agree|Neutral|Disagree", "Never|Sometimes|Always")),
        question("True|False"),
        question("Cold|Warm|Hot", scale="heat"),
        question(CITIES, text="Is option 2 or another the capital?"),
        *(
            question(CITIES, explanation=said)
            for said in (
                *("B is in Italy.", "A is right.", "The answer is c.", "See (d).", "Not A"),
                *("The first option is in France.", "Option 1 is right.", "So 1 is correct."),
            )
        ),
    ],
    ids=lambda each: f"{each.options[-1]} {each.explanation}",
)
def test_an_order_that_means_something_stays(kept):
    assert order_for(kept, 1) == ()


@pytest.mark.parametrize(
    "shuffled",
    [
        *map(question, (CITIES, "12|9|40", "Salt and pepper|Oil or fat|A dog", "Norway|Nome")),
        question(CITIES, explanation="A river runs through Paris, and it's a big one."),
        question("Above sea level|Below the crust|In the air"),
    ],
    ids=lambda each: each.options[-1],
)
def test_other_options_are_shuffled(shuffled):
    assert sorted(order_for(shuffled, 1)) == list(range(1, len(shuffled.options) + 1))


def test_the_key_is_as_likely_in_each_place():
    places = Counter(order_for(question(CITIES), seed).index(1) for seed in range(2000))
    assert all(430 < places[place] < 570 for place in range(4))  # 3.6 SD of the binomial


@pytest.mark.parametrize("option", ["A dan B", "A oder B", "a ou b", "A и B", "Both A and B"])
def test_letters_that_an_import_spells_out_keep_the_order_where_they_are_typed(option):
    options = ("Whale", "Bat", option)
    assert '"Whale"' in spelled_out("Mammal?", options)[2]
    assert not order_for(Question(1, "Mammal?", options, 3), seed=1)


def test_what_may_be_algebra_is_neither_spelled_out_nor_shuffled():
    options = ("2a", "ab", "a + b")
    assert spelled_out("Sum?", options) == list(options)
    assert not order_for(Question(1, "Sum?", options, 3), seed=1)
