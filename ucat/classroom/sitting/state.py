"""A sitting's state, which is nothing but its journal's events played through the engine.

The first event opens the sitting. Each later one has one of the keys `choice` (an answer),
`change`, `reviewed`, `cleared` or `stop`, or only notes the time. Every event records the time
used and what came next, so a resumed sitting shows the same question whatever has changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from ucat.adaptive.design.declaration import read_values
from ucat.adaptive.design.design import Design
from ucat.classroom.course.rules import Rules
from ucat.classroom.course.settings import SETTINGS, values_for
from ucat.classroom.display.result import answer_of
from ucat.files.history.journal import Event, unpack_question
from ucat.records import Bank, Ended, Measure, Question, QuestionId, Role, Sitting
from ucat.units import span_to_units, to_logits, to_units

if TYPE_CHECKING:
    from ucat.adaptive.engine import Engine

_ROLES, _ENDINGS = list(Role), list(Ended)


@dataclass
class Given:
    question: Question
    role: Role
    choice: int
    first_choice: int
    seconds: float

    @property
    def score(self) -> int:
        return self.question.score(self.choice)


class SittingState:
    def __init__(self, bank: Bank, events: Sequence[Event]) -> None:
        self.opening = opening = events[0]
        self.name: str = opening["name"]
        values, _ = read_values(opening["design"], SETTINGS)
        self.design = Design(**values_for(Design, values))
        self.rules = Rules(**values_for(Rules, values))
        self.bank = _as_it_was(bank, events)
        self.engine = _engine(self.bank, self.design, opening)
        self.given: list[Given] = []
        self.used = 0.0  # seconds
        self.cleared = 0  # the supervisor has accepted this many answers as honest
        self._may_review = self.rules.review
        for event in events:
            self.apply(event)

    @property
    def question(self) -> Question | None:
        index = int(self.engine.question[0])
        return self.bank.questions[index] if index >= 0 else None

    @property
    def role(self) -> Role:
        return _ROLES[int(self.engine.role[0])]

    @property
    def reviewing(self) -> bool:
        return self._may_review and self.question is None and bool(self.given)

    @property
    def finished(self) -> bool:
        return self.question is None and not self.reviewing

    @property
    def estimate(self) -> Measure:
        """The running estimate that steers the choice of questions."""
        ability, se = float(self.engine.ability[0]), float(self.engine.se[0])
        return Measure(to_units(ability), span_to_units(se))

    def apply(self, event: Event) -> None:
        """Play one event. A new one is completed with what came next."""
        if "choice" in event:
            question, role = self.bank[event["question"]["id"]], Role(event["role"])
            self._ask(question.id, role)
            choice = event["choice"]
            self.given.append(Given(question, role, choice, choice, event["seconds"]))
            self.engine.answer(question.score(choice))
        elif "change" in event:
            for given in self.given:
                if given.question.id == event["change"]:
                    given.choice = event["to"]
        elif "reviewed" in event or "stop" in event:
            self._close_review()
            if "stop" in event and self.question:
                self.engine.stop(Ended(event["stop"]))
        self.cleared = event.get("cleared", self.cleared)
        self.name = event.get("name", self.name)
        self.used = event.get("used", self.used)
        if "next" not in event:
            event["next"] = [self.question.id, self.role] if self.question else self._ended()
        elif isinstance(event["next"], str):
            if self.question:
                self.engine.stop(Ended(event["next"]))
        elif (pending := event["next"][0]) in self.bank.position and not self.bank[pending].retired:
            self._ask(pending, Role(event["next"][1]))

    def record(self) -> Sitting:
        """The sitting as the history will hold it."""
        result = self.engine.result()
        measure = result.measure()
        decision = int(result.decision[0]) if self.finished and measure else -1
        answers = (
            answer_of(g.question, g.choice, measure, g.role, g.first_choice) for g in self.given
        )
        # Answers changed after practice mode gave the keys away say nothing of anyone.
        spoiled = self.rules.practice and any(g.choice != g.first_choice for g in self.given)
        return Sitting(
            id=self.opening["sitting"],
            name=self.name,
            answers=tuple(answers),
            measure=measure,
            ended=self._ended() if self.finished else Ended.UNFINISHED,
            seconds=tuple(given.seconds for given in self.given),
            date=datetime.fromisoformat(self.opening["date"]),
            design=self.opening["summary"],
            seed=self.opening["seed"],
            decision=self.design.grades[decision] if decision >= 0 else "",
            forced=decision >= 0 and bool(result.forced[0]),
            passed_over=tuple(self.bank.questions[n].id for n in self.engine.passed_over(0)),
            left_out=spoiled,
            note="answers were changed after practice mode showed the keys" * spoiled,
        )

    def _ended(self) -> Ended:
        return _ENDINGS[int(self.engine.ended[0])]

    def _ask(self, identifier: QuestionId, role: Role) -> None:
        if not self.question or (self.question.id, self.role) != (identifier, role):
            position = self.bank.position[identifier]
            self.engine.force(position, _ROLES.index(role))

    def _close_review(self) -> None:
        # The engine may ask more after changed answers. Those can't be reviewed in turn.
        if self._may_review and any(g.choice != g.first_choice for g in self.given):
            self.engine.revise([given.score for given in self.given])
        self._may_review = False


def _engine(bank: Bank, design: Design, opening: Event) -> "Engine":
    # Imported here, so that the name screen needn't wait for numpy.
    import numpy as np

    from ucat.adaptive.bank_arrays import BankArrays
    from ucat.adaptive.engine import Engine
    from ucat.adaptive.selection.exposure import Usage
    from ucat.measurement.models import Ints

    def counts(pairs: list[list[QuestionId]]) -> Ints:
        found = np.zeros(len(bank.questions), np.intp)
        for identifier, times in pairs:
            if identifier in bank.position:
                found[bank.position[identifier]] = times
        return found

    return Engine(
        BankArrays.from_questions(bank.questions),
        design,
        np.array([opening["seed"] % 2**64], np.uint64),
        start=None if opening["start"] is None else [to_logits(opening["start"])],
        avoid=counts([[n, 1] for n in opening["avoid"]])[None] > 0,
        usage=Usage(opening["sittings"], counts(opening["asked"]), counts(opening["passed_over"])),
    )


def snapshot(bank: Bank) -> Event:
    """The figures that a recalibration could change under a sitting."""
    return {
        "ids": list(bank.position),
        "difficulties": [question.difficulty for question in bank.questions],
        "steps": [[question.id, question.steps] for question in bank.questions if question.scores],
    }


def _as_it_was(bank: Bank, events: Sequence[Event]) -> Bank:
    """Today's bank with the difficulties the sitting began with, and the questions it asked."""
    before = events[0]
    questions = {question.id: question for question in bank.questions}
    for identifier, difficulty in zip(before["ids"], before["difficulties"], strict=True):
        if identifier in questions and questions[identifier].difficulty != difficulty:
            questions[identifier] = replace(questions[identifier], difficulty=difficulty)
    for identifier, steps in before["steps"]:
        if identifier in questions and len(steps) in (0, questions[identifier].top_score):
            questions[identifier] = replace(questions[identifier], steps=tuple(steps))
    for event in events:
        if "question" in event:
            questions[event["question"]["id"]] = unpack_question(event["question"])
    return Bank(tuple(questions.values()), bank.title)
