"""The sample banks are sound, balanced, and give a guesser no clue."""

import ast
import operator
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from pathlib import Path
from statistics import correlation

import pytest

from ucat import typed
from ucat.classroom.course.course import Course
from ucat.classroom.course.samples import copy_sample
from ucat.classroom.sitting.showing import Shows, held_back
from ucat.files.bank.reader import parse_bank
from ucat.formulas import readable

BANKS = Path(__file__).resolve().parents[1] / "banks"
NUMBER = re.compile(r"(?:\d+ )?\d+/\d+|\d+(?:\.\d+)?%?")
PLAIN_SUM = re.compile(r"What is ((?:[-+×÷/()²³%.,\d ]|of)+)\?")
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}

each_bank = pytest.mark.parametrize("name", ["geography", "arithmetic"])


def text_of(name):
    return (BANKS / f"{name}.txt").read_text(encoding="utf-8")


@cache
def bank_of(name):
    return parse_bank(text_of(name)).bank


def questions_of(name):
    """Those with options."""
    return [question for question in bank_of(name) if question.options]


def right_option(question):
    return question.options[question.key - 1]


def evaluate(expression):
    """The exact value of a sum as a student reads it: `1 1/2` and `15%` are single numbers."""
    source = NUMBER.sub(
        lambda number: "(" + number[0].replace(" ", "+").replace("%", "/100") + ")",
        expression.replace(",", ""),
    )
    for sign, python in {"×": "*", "of": "*", "÷": "/", "²": "**2", "³": "**3"}.items():
        source = source.replace(sign, python)

    def value(node):
        if isinstance(node, ast.BinOp):
            return OPERATORS[type(node.op)](value(node.left), value(node.right))
        if isinstance(node, ast.UnaryOp):
            return OPERATORS[type(node.op)](value(node.operand))
        return Fraction(ast.get_source_segment(source, node))

    return value(ast.parse(source, mode="eval").body)


def amount(option):
    """An option's value without its unit. A ratio counts as a fraction."""
    return evaluate(re.sub(r"£|[a-z°].*", "", option).replace(":", "/").strip())


@pytest.mark.parametrize(
    ("name", "least"), [("geography", 150), ("arithmetic", 200), ("science", 40)]
)
def test_every_question_is_read(name, least):
    assert len(bank_of(name)) == text_of(name).count("; topic=") >= least


@each_bank
def test_the_title_says_that_difficulties_are_estimates(name):
    assert "model-labelled estimates" in text_of(name).splitlines()[1]


@each_bank
def test_questions_are_complete_and_distinct(name):
    questions = questions_of(name)
    assert len({question.text.casefold() for question in questions}) == len(questions)
    for question in questions:
        assert len(question.options) == len(set(map(str.casefold, question.options))) == 5
        assert question.explanation.endswith((".", '."')), question.id


@each_bank
def test_both_kinds_of_continuation_are_shown(name):
    assert " \\\n" in text_of(name)
    assert any("\n" in question.text for question in questions_of(name))


@each_bank
def test_keys_are_even_and_follow_no_pattern(name):
    questions = questions_of(name)
    keys = [question.key for question in questions]
    counts = [keys.count(key) for key in range(1, 6)]
    assert max(counts) - min(counts) <= 2
    assert abs(correlation(keys, [question.id for question in questions])) < 0.2
    assert abs(correlation(keys, [question.difficulty for question in questions])) < 0.2
    assert abs(correlation(keys[1:], keys[:-1])) < 0.2


@each_bank
def test_each_of_four_topics_covers_the_whole_range(name):
    questions = questions_of(name)
    assert all(70 <= question.difficulty <= 130 for question in questions)
    bands = Counter(
        (question.topic, min(question.difficulty // 10, 12))  # 130 joins the 120s
        for question in questions
    )
    assert len({question.topic for question in questions}) == 4
    assert len(bands) == 4 * 6
    assert min(bands.values()) >= 5


@each_bank
def test_choosing_the_longest_option_is_no_better_than_chance(name):
    questions = questions_of(name)
    wins = sum(max(question.options, key=len) == right_option(question) for question in questions)
    assert wins / len(questions) < 0.25


def test_arithmetic_options_differ_in_value_and_their_size_is_no_clue():
    questions = questions_of("arithmetic")
    ranks = Counter()
    for question in questions:
        values = [amount(option) for option in question.options]
        assert len(set(values)) == 5, question.id
        ranks[sorted(values).index(values[question.key - 1])] += 1
    assert max(ranks.values()) / len(questions) < 0.25


def test_the_answers_to_typed_sums_are_right():
    questions = [question for question in bank_of("arithmetic") if question.is_typed]
    sums = [(q, PLAIN_SUM.fullmatch(readable(q.text).replace("−", "-"))) for q in questions]
    checked = [typed.is_right(q, str(evaluate(found[1]))) for q, found in sums if found]
    assert len(checked) >= 15 and all(checked)


def test_a_copy_of_the_science_bank_has_its_diagrams_and_their_descriptions(tmp_path):
    course = Course(copy_sample("science", tmp_path))
    assert len({picture.name for picture in course.bank.pictures}) == 5
    assert held_back(course, Shows.PICTURES) == held_back(course, Shows.DESCRIPTIONS) == set()
    assert not any("\\" in readable(q.text + q.explanation) for q in course.bank)


def test_the_keys_of_plain_sums_are_right():
    sums = [
        (question, found[1])
        for question in questions_of("arithmetic")
        if (found := PLAIN_SUM.fullmatch(question.text))
    ]
    assert len(sums) >= 80
    for question, expression in sums:
        assert evaluate(expression) == amount(right_option(question)), question.text
