"""A made-up department's files, with text as people write it: long, accented, on several lines.

A size is the number of questions and of sittings. There are half as many students, in one list.
"""

import csv
import random
from dataclasses import replace

from tests.benchmarks.synthetic import synthetic
from ucat.files.history.blocks import FORMAT, VERSION
from ucat.records import LETTERS, Bank

_WORDS = [
    "the",
    "of",
    "a",
    "in",
    "which",
    "why",
    "how",
    "cell",
    "energy",
    "river",
    "café",
    "force",
    "angle",
    "naïve",
    "treaty",
    "acid",
    "poem",
    "graph",
    "ratio",
    "orbit",
    "enzyme",
    "3.5",
    "×",
    "½",
    "delta",
    "border",
    "climate",
    "voltage",
    "theorem",
    "Zürich",
    "harvest",
    "empire",
]
_SYLLABLES = [
    "an",
    "be",
    "ca",
    "do",
    "él",
    "fi",
    "gu",
    "ha",
    "jo",
    "ki",
    "lu",
    "ma",
    "nø",
    "pe",
    "ra",
    "si",
    "tu",
    "vi",
    "wa",
    "ze",
]
PAPER_QUESTIONS = 40


def _phrase(chance, words):
    return " ".join(chance.choices(_WORDS, k=words))


def _reworded(question, chance):
    text = f"{_phrase(chance, 16).capitalize()} {question.id}?"
    if chance.random() < 0.1:
        text += f"\n{_phrase(chance, 10)}"
    return replace(
        question,
        text=text,
        options=tuple(f"{_phrase(chance, 3)} {word}" for word in chance.sample(_WORDS, 5)),
        topic=f"Topic {question.id % 12}",
        explanation=_phrase(chance, 12) if chance.random() < 0.3 else "",
    )


def names(number):
    chance, found = random.Random(1), {}
    while len(found) < number:
        parts = ("".join(chance.choices(_SYLLABLES, k=3)).capitalize() for _ in range(2))
        found[" ".join(parts)] = None
    return list(found)


def write_department(folder, size):
    """quiz.txt with its history, and class.csv, paper.csv, typed.txt and other.txt beside it."""
    chance, made = random.Random(size), synthetic(size, size, length=20, seed=7)
    bank = Bank(tuple(_reworded(question, chance) for question in made.bank), "Year 9 science")
    _, history = replace(made, bank=bank).write(folder)
    students = names(size // 2)
    # As format 1, which every release reads. Each student has sat twice.
    text = history.read_text("utf-8").replace(f"{FORMAT}{VERSION}", f"{FORMAT}1")
    first, *blocks = text.split("Test-taker's name: Student ")
    blocks = [
        f"Test-taker's name: {students[n % len(students)]}\n" + block.partition("\n")[2]
        for n, block in enumerate(blocks)
    ]
    history.write_text(first + "".join(blocks), "utf-8")
    half = (block.replace("Sitting: 0", "Sitting: f") for block in blocks[::2])
    (folder / "other.txt").write_text(first + "".join(half), "utf-8")

    _write_rows(
        folder / "class.csv", [["Name", "ID"], *zip(students, range(1000, 10**6), strict=False)]
    )
    on_paper = bank.questions[:PAPER_QUESTIONS]
    answers = [
        [
            name,
            *(
                LETTERS[q.key - 1 if chance.random() < 0.5 else chance.randrange(5)]
                for q in on_paper
            ),
        ]
        for name in students
    ]
    _write_rows(folder / "paper.csv", [["Name", *(q.id for q in on_paper)], *answers])
    typed = (_as_typed(_reworded(question, chance)) for question in bank)
    (folder / "typed.txt").write_text("\n".join(typed), "utf-8")
    return students


def _as_typed(question):
    options = [f"{letter}. {text}" for letter, text in zip(LETTERS, question.options, strict=False)]
    text = question.text.replace("\n", " ")
    return "\n".join([f"{question.id}. {text}", *options, f"Answer: {LETTERS[question.key - 1]}\n"])


def _write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
