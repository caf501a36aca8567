"""What a student is told and shown at each step, the same on every front end."""

import math

from ucat import typed
from ucat.classroom.course.plan.plan import Purpose
from ucat.classroom.display.result import YOU, describe, result_lines
from ucat.classroom.sitting import steps
from ucat.classroom.sitting.state import Given, SittingState
from ucat.files.history.events import Order, Pending
from ucat.records import Ended, Question, Role
from ucat.text import count
from ucat.units import whole

ADAPTS = (
    "The test adapts to you: a right answer brings a harder question, and a wrong one an easier. "
    "So everyone gets some wrong."
)
SAVED = "Your answers are saved."
INTERRUPTED = f"The test is interrupted. {SAVED} Sign in again to carry on."
NOT_SAVED = "Your earlier answers are safe. Call your supervisor, then try again."
NOT_FILED = "Please tell your supervisor: they will reach the history once this is mended."

MORE_AFTER_REVIEW = steps.Notice(
    id="more",
    lead="Nearly there.",
    text="Your changes call for a few more questions. These answers can't be changed.",
)
WAITING = steps.Waiting(
    id="waiting", lead="The test is paused.", text="Please call your supervisor."
)
_WHY_FINISHED = {Ended.TIME: "Time is up. ", Ended.STOPPED: "The test was ended early. "}
_NO_ERROR_YET = 1000  # units


def time_left(seconds: float) -> str:
    """In minutes until the last one, so that the countdown stays quiet."""
    if seconds >= 60:
        return count(math.ceil(round(seconds) / 60), "minute")
    return count(math.ceil(seconds), "second")


def instructions(
    state: SittingState, resumed: bool, seconds_left: float | None
) -> steps.Instructions:
    lines = []
    if resumed:
        saved = f"{count(len(state.given), 'answer')} saved"
        lead = f"Welcome back, {state.name}. You carry on where you stopped, with {saved}."
    else:
        lead = f"Welcome, {state.name}."
        if len({question.difficulty for question in state.bank.questions}) > 1:
            lines.append(ADAPTS)
        lines.append("If you aren't sure of an answer, give your best guess.")
        if state.design.warm_up:
            lines.append(f"It starts with {count(state.design.warm_up, 'question')} to warm up on.")
    if state.opened.purpose == Purpose.PRACTICE:
        lines.insert(0, "This is practice. It gives no grade, and you can take it again.")
    if state.rules.review:
        lines.append("At the end you can look over your answers and change them.")
    else:
        lines.append("Once you confirm an answer, you can't go back to it.")
    if seconds_left is not None:
        lines.append(f"You have {time_left(seconds_left)}. If you are stuck, guess and go on.")
    return steps.Instructions(id="instructions", lead=lead, paragraphs=tuple(lines))


def asking(state: SittingState, debug: bool) -> steps.Asking:
    question, pending = state.question, state.next
    assert question and isinstance(pending, Pending)
    if pending.role is Role.WARM_UP:
        heading = f"Warm-up {len(state.given) + 1}, not scored"
    else:  # a pretest question is numbered like any other
        heading = f"Question {sum(given.role is not Role.WARM_UP for given in state.given) + 1}"
    if state.opened.purpose == Purpose.PRACTICE:
        heading = f"Practice · {heading}"
    return steps.Asking(
        id=f"question-{len(state.given) + 1}-{question.id}",
        heading=heading,
        question=shown(question, pending.order),
        debug=_debug_line(state, question, pending.order) if debug else "",
    )


def feedback(state: SittingState) -> steps.Feedback:
    given, measure = state.given[-1], state.record().measure
    question, lines = given.question, _verdict(given)
    if measure and state.opened.purpose != Purpose.PRACTICE:  # a class doesn't know the units
        lines.append(f"Your estimate so far: {describe(measure)}.")
    none_better = question.scale or given.score == question.top_score
    return steps.Feedback(
        id=f"feedback-{len(state.given)}",
        question=shown(question, given.order),
        chosen=_as_shown(given.response, given.order),
        best=_as_shown(given.response if none_better else question.key, given.order),
        typed=_typed(given),
        paragraphs=tuple(lines),
    )


def review(state: SittingState, last_opened: int | None = None) -> steps.Review:
    rows = tuple(
        steps.ReviewRow(question=given.question.text, chosen=_in_words(given, given.response))
        for given in state.given
    )
    return steps.Review(
        id=f"review-{state.changes}", heading="Review", rows=rows, last_opened=last_opened
    )


def changing(state: SittingState, number: int) -> steps.Changing:
    given = state.given[number - 1]
    return steps.Changing(
        id=f"change-{state.changes}-{number}",
        heading=f"Review {number}",
        number=number,
        question=shown(given.question, given.order),
        chosen=_as_shown(given.response, given.order),
        typed=_typed(given),
    )


def finished(state: SittingState) -> steps.Finished:
    """No score, unless the rules give feedback."""
    sitting, rules = state.record(), state.rules
    lines = []
    if state.opened.purpose == Purpose.PRACTICE:
        lines.append("That was practice, so it gives no grade.")
    if rules.feedback != "none":
        lines += result_lines(sitting, rules.bands, who=YOU, bank=state.bank)
    if rules.feedback == "answers":
        for number, given in enumerate(state.given, 1):
            verb = "typed" if given.question.is_typed else "chose"
            chosen = f"You {verb} {_numbered(given, given.response)}"
            # A pretest question's key stays unseen: others have yet to meet it.
            said = ["Not scored."] if given.role is Role.PRETEST else _verdict(given)
            lines.append("\n".join([f"{number}. {given.question.text}", chosen, *said]))
    lead = f"{_WHY_FINISHED.get(sitting.ended, '')}You have finished your test. {SAVED}"
    return steps.Finished(id="finished", lead=lead, paragraphs=tuple(lines))


def shown(question: Question, order: Order = ()) -> steps.ShownQuestion:
    options = tuple(question.options[choice - 1] for choice in order) if order else question.options
    passage = question.passage
    return steps.ShownQuestion(
        id=question.id,
        text=question.text,
        options=options,
        kind=question.kind,
        unit=question.unit,
        passage=steps.ShownPassage(text=passage.text, picture=passage.picture) if passage else None,
        picture=question.picture,
    )


def _as_shown(choice: int | str, order: Order) -> int:
    """The number that the student saw beside the bank's option, or 0 for a typed answer."""
    if isinstance(choice, str):
        return 0
    return order.index(choice) + 1 if order else choice


def _typed(given: Given) -> str:
    return given.response if isinstance(given.response, str) else ""


def _in_words(given: Given, response: int | str) -> str:
    return response if isinstance(response, str) else given.question.options[response - 1]


def _numbered(given: Given, response: int | str) -> str:
    number = _as_shown(response, given.order)
    return f"{number}. {_in_words(given, response)}" if number else _in_words(given, response)


def _right_response(question: Question) -> int | str:
    return (
        typed.in_words(question.accepted[0], question.unit) if question.accepted else question.key
    )


def _verdict(given: Given) -> list[str]:
    question = given.question
    best = _numbered(given, _right_response(question))
    if question.scale:
        said = "Recorded."
    elif given.score == question.top_score:
        said = "Right."
    elif given.score:
        said = f"Partly right: {given.score} of {question.top_score}. The best answer is {best}"
    else:
        said = f"Wrong. The right answer is {best}"
    return [said, question.explanation] if question.explanation else [said]


def _debug_line(state: SittingState, question: Question, order: Order) -> str:
    estimate = state.estimate
    score = sum(given.score for given in state.given if given.role is Role.SCORED)
    error = f" ± {whole(estimate.se)}" if estimate.se < _NO_ERROR_YET else ""
    right = _right_response(question)
    return (
        f"Identifier {question.id} · key {_as_shown(right, order) or right} · "
        f"difficulty {question.difficulty:g} · score {score} · "
        f"estimate {whole(estimate.ability)}{error}"
    )
