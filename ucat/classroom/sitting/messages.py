"""What a student is told, the same on the full screen and in line mode."""

import math

from ucat.classroom.display.result import describe, result_lines
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.state import Given, SittingState
from ucat.records import Ended, Role
from ucat.text import count
from ucat.units import whole

ADAPTS = (
    "The test adapts to you: a right answer brings a harder question, and a wrong one an easier. "
    "So everyone gets some wrong."
)
SAVED = "Your answers are saved."
INTERRUPTED = f"The test is interrupted. {SAVED} Start again with the same name to carry on."
NOT_SAVED = "Your earlier answers are safe. Call your supervisor, then try again."
NOT_FILED = "Please tell your supervisor: they will reach the history once this is mended."
MORE_AFTER_REVIEW = "Your changes call for a few more questions. These answers can't be changed."


def title_of(title: str, name: str) -> str:
    return title.partition("\n")[0] or name.replace("_", " ").capitalize()


def instructions(live: LiveSitting) -> list[str]:
    state, design = live.state, live.state.design
    if live.resumed:
        saved = f"{count(len(state.given), 'answer')} saved"
        lines = [f"Welcome back, {state.name}. You carry on where you stopped, with {saved}."]
    else:
        lines = [
            f"Welcome, {state.name}.",
            "If you aren't sure of an answer, give your best guess.",
        ]
        if len({question.difficulty for question in state.bank.questions}) > 1:
            lines.insert(1, ADAPTS)
        if design.warm_up:
            lines.append(f"It starts with {count(design.warm_up, 'question')} to warm up on.")
    if state.rules.review:
        lines.append("At the end you can look over your answers and change them.")
    else:
        lines.append("Once you confirm an answer, you can't go back to it.")
    if live.seconds_left is not None:
        lines.append(f"You have {time_left(live.seconds_left)}.")
    return lines


def time_left(seconds: float) -> str:
    """In minutes until the last one, so that the countdown stays quiet."""
    if seconds >= 60:
        return count(math.ceil(round(seconds) / 60), "minute")
    return count(math.ceil(seconds), "second")


def heading(state: SittingState) -> str:
    """A pretest question is numbered like any other."""
    if state.role is Role.WARM_UP:
        return f"Warm-up {len(state.given) + 1}, not scored"
    return f"Question {sum(given.role is not Role.WARM_UP for given in state.given) + 1}"


def debug_line(state: SittingState) -> str:
    question, estimate = state.question, state.estimate
    assert question
    score = sum(given.score for given in state.given if given.role is Role.SCORED)
    error = f" ± {whole(estimate.se)}" if estimate.se < 1000 else ""
    return (
        f"Identifier {question.id} · key {question.key} · difficulty {question.difficulty:g} · "
        f"score {score} · estimate {whole(estimate.ability)}{error}"
    )


def verdict(given: Given) -> list[str]:
    question = given.question
    best = f"{question.key}. {question.options[question.key - 1]}"
    if question.scale:
        said = "Recorded."
    elif given.score == question.top_score:
        said = "Right."
    elif given.score:
        said = f"Partly right: {given.score} of {question.top_score}. The best answer is {best}"
    else:
        said = f"Wrong. The right answer is {best}"
    return [said, *filter(None, [question.explanation])]


def practice_feedback(state: SittingState) -> list[str]:
    measure = state.record().measure
    so_far = [f"Your estimate so far: {describe(measure)}."] if measure else []
    return verdict(state.given[-1]) + so_far


def closing(state: SittingState) -> list[str]:
    """The finish: no score, unless the rules give feedback."""
    sitting, rules = state.record(), state.rules
    first = {Ended.TIME: "Time is up.", Ended.STOPPED: "The test was ended early."}
    lines = [f"{first.get(sitting.ended, '')} You have finished your test. {SAVED}".strip()]
    if rules.feedback != "none":
        lines += result_lines(sitting, rules.bands, who="You")
    if rules.feedback == "answers":
        for number, given in enumerate(state.given, 1):
            chosen = f"You chose {given.choice}. {given.question.options[given.choice - 1]}"
            # A pretest question's key stays unseen: others have yet to meet it.
            said = ["Not scored."] if given.role is Role.PRETEST else verdict(given)
            lines.append("\n".join([f"{number}. {given.question.text}", chosen, *said]))
    return lines
