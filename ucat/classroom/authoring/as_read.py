"""A question written out for the teacher to check, with its key."""

from ucat import formulas, typed
from ucat.records import Question
from ucat.text import shorten

_OF_A_PASSAGE = 150  # characters


def as_read(question: Question) -> str:
    lines = [*shown_with(question), formulas.readable(question.text), *answer_lines(question)]
    if question.explanation:
        lines.append(f"Explanation: {formulas.readable(question.explanation)}")
    return "\n".join(lines)


def shown_with(question: Question) -> list[str]:
    lines = []
    if question.passage:
        lines.append(f"[Passage: {shorten(question.passage.text, _OF_A_PASSAGE)}]")
    for picture in question.pictures:
        lines.append(f"[Picture: {shorten(picture.description) or 'no description'}]")
    return lines


def answer_lines(question: Question) -> list[str]:
    if question.is_typed:
        return [f"✓ Typed: {right_answer(question)}"]
    return [
        f"{'✓' if number == question.key else ' '} {number}. {formulas.readable(option)}"
        for number, option in enumerate(question.options, 1)
    ]


def right_answer(question: Question) -> str:
    if question.is_draft:
        return "no key yet"
    if question.is_typed:
        return " or ".join(typed.in_words(each, question.unit) for each in question.accepted)
    return formulas.readable(question.options[question.key - 1])
