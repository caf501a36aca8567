"""One sitting's result: Linacre's Figure 5, and the measure in words."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ucat import typed
from ucat.adaptive.design.declaration import from_data
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_value
from ucat.adaptive.own_scores import OwnScore, ScoredAnswer, own_score
from ucat.errors import UcatError
from ucat.records import Answer, Bank, Ended, Measure, Question, Role, Sitting
from ucat.text import count, shorten
from ucat.units import span_to_units, whole

YOU = "You"
NO_NAME = "(no name)"
SURPRISE = span_to_units(2.0)
COLUMNS = ("Identifier", "Difficulty", "Answer", "Right/Wrong")

WHY_ENDED = {
    Ended.PRECISION: "the measure was precise enough",
    Ended.LENGTH: "it reached its full length",
    Ended.EXHAUSTED: "the bank had no more questions to suit",
    Ended.ALIKE: "the answers were all right or all wrong",
    Ended.DECIDED: "the result was clear",
    Ended.LEVEL_FOUND: "the level had been found",
    Ended.UNCHANGEABLE: "the questions left could not change the result",
    Ended.STOPPED: "it was stopped with Ctrl+S",
    Ended.TIME: "time ran out",
    Ended.CLOSED: "the supervisor closed it",
}
_TYPED_WIDTH = 14
_ENDED_IN_BRIEF = {
    Ended.PRECISION: "precise enough",
    Ended.LENGTH: "full length",
    Ended.EXHAUSTED: "no questions left",
    Ended.DECIDED: "result clear",
    Ended.TIME: "time up",
    Ended.UNKNOWN: "",
}


def ended_in_brief(ended: Ended) -> str:
    """For a table. The stored words, such as "exhausted", read as the student's state."""
    return _ENDED_IN_BRIEF.get(ended, str(ended))


def answer_of(
    question: Question,
    response: int | str,
    measure: Measure | None,
    role: Role = Role.SCORED,
    first_response: int | str | None = None,
) -> Answer:
    """`response` is an option's number, or the text that was typed."""
    score = typed.score(question, response)
    choice = response if not isinstance(response, str) else None
    first = None if first_response == response else first_response
    return Answer(
        id=question.id,
        difficulty=question.difficulty,
        text=question.text,
        choice=choice,
        option=question.options[choice - 1] if choice else "",
        typed=response if isinstance(response, str) else "",
        unit=question.unit,
        shown_with=question.shown_with,
        score=score,
        top_score=question.top_score,
        role=role,
        surprising=is_surprising(score, question.top_score, question.difficulty, measure),
        first_choice=None if isinstance(first, str) else first,
        first_typed=first if isinstance(first, str) else "",
    )


def is_surprising(score: int, top_score: int, difficulty: float, measure: Measure | None) -> bool:
    if measure is None:
        return False
    harder_by = difficulty - measure.ability
    if score == top_score:
        return harder_by > SURPRISE
    return score == 0 and harder_by < -SURPRISE


def verdict_of(answer: Answer) -> str:
    verdict = answer.verdict
    if answer.top_score > 1:
        verdict = f"{answer.score} of {answer.top_score}"
        if answer.surprising:
            verdict = f"SURPRISINGLY {verdict}"
    return verdict if answer.role is Role.SCORED else f"{verdict} ({answer.role})"


def choice_of(answer: Answer) -> str:
    """`3`, or `1→3` for an answer that was changed. A typed answer is its beginning."""
    chosen = str(answer.choice or shorten(answer.typed, _TYPED_WIDTH))
    first = answer.first_choice or shorten(answer.first_typed, _TYPED_WIDTH)
    return f"{first}→{chosen}" if first else chosen


def row_of(answer: Answer) -> tuple[str, str, str, str]:
    """A line of Figure 5, under COLUMNS."""
    return str(answer.id), str(whole(answer.difficulty)), choice_of(answer), verdict_of(answer)


def describe(measure: Measure) -> str:
    """`101 to 115, at about 108`, or `at least 141` for an extreme score."""
    if measure.bound:
        return f"{measure.bound} {whole(measure.ability)}"
    return f"{measure.low} to {measure.high}, at about {whole(measure.ability)}"


def band_of(measure: Measure, bands: Mapping[str, float]) -> str:
    """The band of the measure as shown, and any others that its range reaches."""
    if not bands:
        return ""
    rising = sorted(bands, key=bands.__getitem__)
    names = [f"below {rising[0]}", *rising]
    low, middle, high = (
        sum(place >= start for start in bands.values())
        for place in (measure.low, whole(measure.ability), measure.high)
    )
    others = [names[n] for n in range(low, high + 1) if n != middle]
    return names[middle] + (f" (the range also reaches {' and '.join(others)})" if others else "")


def shown_measure(sitting: Sitting) -> Measure | None:
    """For whole units: one just under a cut isn't rounded up to a mark that it missed."""
    measure = sitting.latest
    return measure and replace(measure, ability=shown_ability(measure.ability, cuts_of(sitting)))


def shown_ability(ability: float, cuts: Iterable[float]) -> float:
    rounded = whole(ability)
    return rounded - 0.51 if any(ability < cut <= rounded for cut in cuts) else ability


def cuts_of(sitting: Sitting) -> tuple[float, ...]:
    """Those in units that it was graded by."""
    design = _design(sitting.design_data)
    if not sitting.decision or design.cuts_are_percents:
        return ()
    return tuple(map(cut_value, design.cuts))


def is_borderline(sitting: Sitting) -> bool:
    """Its grade was read off a measure that lies next to a cut."""
    return sitting.forced and _design(sitting.design_data).classify == "measure"


@lru_cache(maxsize=256)
def _design(data: str) -> Design:
    with suppress(UcatError):
        return from_data(Design, data or "{}")
    return Design()


def _is_exact(percent: float, sitting: Sitting, bank: Bank) -> bool:
    """Whether it is a count of the points on the whole bank, and not an estimate."""
    scored = [answer for answer in sitting.answers if answer.role is Role.SCORED]
    asked = {answer.id for answer in scored}
    if any(q.in_use and not q.pretest and q.id not in asked for q in bank.questions):
        return False
    points = sum(answer.top_score for answer in scored)
    return points > 0 and whole(percent) == whole(100 * sum(a.score for a in scored) / points)


def result_lines(
    sitting: Sitting, bands: Mapping[str, float], who: str = "", *, bank: Bank | None = None
) -> list[str]:
    """With `who` as YOU, they are for the student, who isn't told of a borderline grade."""
    measure = shown_measure(sitting)
    who = who or sitting.name
    if measure is None:
        return [f"{who} answered no question that counts, so there is no measure."]
    length = count(sum(answer.role is Role.SCORED for answer in sitting.answers), "question")
    where = describe(measure) if measure.bound else f"in the range from {describe(measure)}"
    lines = [f"{who} scored {where}, after {length}."]
    if sitting.incomplete:
        return [*lines, "Incomplete: that is too little to go on, so there is no mark."]
    if (percent := sitting.latest_percent) is not None:
        exact = percent in (0, 100) or (bank is not None and _is_exact(percent, sitting, bank))
        nearly = "" if exact else f"{measure.bound or 'about'} "
        lines.append(f"That is {nearly}{whole(percent)}% of the whole bank.")
    if bands:
        lines.append(f"Level: {band_of(measure, bands)}.")
    if sitting.decision:
        doubt = " (on too few answers to be sure)" if sitting.forced else ""
        if is_borderline(sitting):
            doubt = "" if who == YOU else " (borderline)"
        lines.append(f"Result: {sitting.decision}{doubt}.")
    if who != YOU and (own := own_score_of(sitting)):
        value = whole(own.value) if own.is_difficulty else own.value
        lines.append(f"The design's own score ({own.name}) is {value:g}.")
    return lines


def has_own_score(sitting: Sitting) -> bool:
    """Under a structured design. Answers given on paper followed no structure."""
    return _design(sitting.design_data).is_structured and sitting.ended is not Ended.PAPER


def own_score_of(sitting: Sitting) -> OwnScore | None:
    if not has_own_score(sitting):
        return None
    design = _design(sitting.design_data)
    scored = (answer for answer in sitting.answers if answer.role is Role.SCORED)
    return own_score(design, [ScoredAnswer(a.difficulty, a.score / a.top_score) for a in scored])


def ending_line(sitting: Sitting) -> str:
    why = WHY_ENDED.get(sitting.ended)
    if sitting.ended is Ended.DECIDED and sitting.forced:  # it has been marked again since
        why = "the result seemed clear on the day"
    return f"The test ended because {why}." if why else ""


def name_of(sitting: Sitting) -> str:
    return sitting.name or NO_NAME


def result_of(sitting: Sitting) -> str:
    if sitting.incomplete:
        return "incomplete"
    if not sitting.forced:
        return sitting.decision
    return f"{sitting.decision} ({'borderline' if is_borderline(sitting) else 'unsure'})"
