"""What other tools have no place for, written as the bank writes it, so that exports come back."""

import math
from dataclasses import replace

from ucat.files.bank import lines
from ucat.files.questions.harvest import Candidate
from ucat.files.questions.reasons import UnusableQuestion
from ucat.records import MAX_DIFFICULTY, MIN_DIFFICULTY, Question, QuestionId


def write_attributes(question: Question) -> str:
    """All but the explanation, the passage and the picture, as in `pretest; a=1.2`."""
    bare = replace(question, explanation="", passage=None, picture=None)
    line = lines.write_identifier(bare, len(question.options))
    return line.partition("; ")[2]


def read_attributes(entry: Candidate, text: str) -> None:
    values, faults = lines.read_attributes("", text)
    if faults:
        raise UnusableQuestion(faults[0].rstrip("."))
    for name in ("options", "passage", "picture", "description"):
        values.pop(name, None)
    entry.fields |= values


def read_calibration(entry: Candidate, line: str) -> None:
    """A difficulty line. It lapses if the entry has another difficulty, which was retyped."""
    values = [value for _, value in lines.read_difficulties(line)]
    if not values or not MIN_DIFFICULTY <= values[0].difficulty <= MAX_DIFFICULTY:
        return
    now, *earlier = values
    if math.isclose(entry.fields.get("difficulty", now.difficulty), now.difficulty):
        entry.fields["difficulty"] = now.difficulty
        if now.range:
            entry.fields |= {"range": now.range, "earlier": tuple(earlier)}
    else:
        entry.retyped = True


def read_identifier(text: str) -> QuestionId | None:
    found = lines.IDENTIFIER.fullmatch(text.replace(",", ".").lstrip("Qq#"))
    if not found or found["remark"] not in ("", ".", ")"):
        return None
    return lines.read_id(found["number"])
