"""What a question's parameters must satisfy, whether they come from a file or from Python."""

from collections.abc import Iterator

from ucat.records import MAX_OPTIONS, Question
from ucat.text import count

PARAMETER_RANGES = {"a": (0.01, 20), "c": (0, 0.99), "guess": (-20, 20), "omega": (0, 5)}


def scoring_faults(question: Question) -> Iterator[str]:
    """Where its scores, steps and guessing don't fit together."""
    scores, top = question.scores, question.top_score
    if scores and len(scores) != len(question.options):
        yield f"'scores' needs a number for each of {len(question.options)} options."
    elif scores and (not 1 <= top < MAX_OPTIONS or set(scores) != set(range(top + 1))):
        yield "'scores' must use 0, 1 and every number up to the highest."
    elif scores and scores[question.key - 1] != top:
        yield "the right option must be one with the highest of the 'scores'."
    if (question.steps or question.scale) and not scores:
        yield "'steps' and 'scale' need 'scores', as in scores=0,1,2."
    elif question.steps and len(question.steps) != top:
        yield f"'steps' needs {count(top, 'number')}: one for each point."
    if question.omega and question.guess is None:
        yield "'omega' needs 'guess'."
