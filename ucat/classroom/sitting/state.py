"""A sitting's state, which is nothing but its journal's entries played through the engine."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median

from ucat import typed
from ucat.adaptive.design.declaration import from_data, to_data
from ucat.adaptive.design.design import Design
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.display.result import answer_of
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.interruptions import Interruptions
from ucat.classroom.sitting.shuffling import order_for
from ucat.files.history import events
from ucat.files.history.events import Entry, Event, Order, Pending
from ucat.records import Ended, Measure, Question, Role, Sitting
from ucat.units import span_to_units, to_units

_ROLES, _ENDINGS = list(Role), list(Ended)  # the engine's codes are indexes in these
_LONG_WAIT, _TIMES_USUAL = 120, 5  # seconds; times the student's median for an answer
_MOST_FOR_ONE = 1 / 3  # of the time allowed


@dataclass(kw_only=True)
class Given:
    """One answer: an option's number in the bank's order, or the text that was typed."""

    question: Question
    role: Role
    order: Order
    response: int | str
    first_response: int | str
    seconds: float

    @property
    def score(self) -> int:
        return typed.score(self.question, self.response)

    @property
    def changed(self) -> bool:
        return self.response != self.first_response


class SittingState:
    def __init__(self, bank: BankState, opened: events.Opened) -> None:
        """At the start. `bank` is the bank as this sitting knows it."""
        self.opened, self.bank = opened, bank.bank
        self._can_ask = bank.can_ask
        self.name = opened.name
        self.design = from_data(Design, json.dumps(opened.design))
        self.rules = from_data(Rules, json.dumps(opened.rules))
        self._bank_state = bank
        self.engine = bank.engine(self.design, opened)
        self.given: list[Given] = []
        self.changes = 0  # made in review
        self.cleared = 0  # the supervisor has accepted this many answers as honest
        self.paused = False
        self._breaks = Interruptions(opened.date)
        self.maybe_filed = False
        self.seconds_allowed = opened.seconds_allowed
        self.seconds_used = 0.0  # as the last entry has it
        self.asked_at = 0.0  # the seconds used when the pending question came up
        self._stopped_after = 0.0  # seconds on the question that was showing then
        self._order: Order | None = None  # of the pending options, if the journal gave it
        self._may_review = self.rules.review

    @classmethod
    def replayed(cls, bank: BankState, entries: Sequence[Entry]) -> "SittingState":
        state = cls(bank, events.opening_of(entries))
        for entry in entries:
            state.play(entry.event, entry.seconds_used, entry.date)
            state._follow(entry.next)
        return state

    @property
    def question(self) -> Question | None:
        position = int(self.engine.question[0])
        return self.bank.questions[position] if position >= 0 else None

    @property
    def next(self) -> Pending | Ended:
        if self.question is None:
            return _ENDINGS[int(self.engine.ended[0])]
        role = _ROLES[int(self.engine.role[0])]
        order = self._order
        if order is None:
            order = order_for(self.question, self.opened.seed) if self.rules.shuffle else ()
        return Pending(question=self.question.id, role=role, order=order)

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

    def play(self, event: Event, seconds_used: float, date: datetime | None) -> None:
        self.seconds_used = seconds_used
        self._breaks.play(event, date, used=seconds_used, answers=len(self.given))
        match event:
            case events.Answered():
                self._answer(event)
                self.asked_at = seconds_used
            case events.Changed(question=identifier):
                self.changes += 1
                for given in self.given:
                    if given.question.id == identifier:
                        given.response = event.typed or event.choice
            case events.ReviewEnded():
                self._close_review()
                self.asked_at = seconds_used
            case events.Stopped(reason=reason):
                self._stopped_after = seconds_used - self.asked_at
                self._close_review()
                self._follow(reason)
            case events.Paused():
                self.paused = True
            case events.Cleared(answers=answers):
                self.cleared, self.paused = answers, False
            case events.TimeAdded(seconds=seconds) if self.seconds_allowed is not None:
                self.seconds_allowed += seconds
            case events.Renamed(name=name):
                self.name = name
            case events.Filing():
                self.maybe_filed = True

    def record(self) -> Sitting:
        """The sitting as the history will hold it."""
        opened, following = self.opened, self.next
        ended = following if self.finished and isinstance(following, Ended) else Ended.UNFINISHED
        mark = self.engine.result().mark(self.design)
        measure = mark.measure
        waited = ended is Ended.TIME and self._waited_for_the_clock()
        why = Ended.STOPPED if waited else ended
        incomplete = self._bank_state.is_incomplete(mark, why, self.design)
        is_marked = ended is not Ended.UNFINISHED and not incomplete
        decision = mark.decision if is_marked and opened.purpose != "practice" else ""
        orders = tuple(given.order for given in self.given)
        # Answers changed after practice mode gave the keys away say nothing of anyone.
        spoiled = self.rules.practice and any(given.changed for given in self.given)
        return Sitting(
            id=opened.sitting,
            name=self.name,
            student_id=opened.student,
            class_name=opened.class_name,
            test=opened.test,
            purpose=opened.purpose,
            site=opened.site,
            bank_name=opened.bank_name,
            date=opened.date,
            design=opened.design_line,
            design_data=to_data(with_own_prior(self.design, opened.start)),
            rules_data=to_data(self.rules),
            seed=opened.seed,
            answers=tuple(
                answer_of(
                    given.question,
                    given.response,
                    measure,
                    role=given.role,
                    first_response=given.first_response,
                )
                for given in self.given
            ),
            seconds=tuple(given.seconds for given in self.given),
            option_orders=orders if any(orders) else (),
            passed_over=tuple(self.bank.questions[n].id for n in self.engine.passed_over(0)),
            interruptions=tuple(self._breaks.found),
            ended=ended,
            measure=measure,
            percent=mark.percent if is_marked else None,
            decision=decision,
            forced=bool(decision) and mark.forced,
            incomplete=incomplete,
            left_out=spoiled,
            note="answers were changed after practice mode showed the keys" if spoiled else "",
        )

    def _waited_for_the_clock(self) -> bool:
        """Sitting still until the time is up is a way to stop when ahead.

        Being stuck looks the same, so only a wait that no question could call for counts. A choice
        that was left standing became the last answer, so the wait may be in that.
        """
        if not (self.given and self.seconds_allowed):
            return False
        times = [given.seconds for given in self.given]
        wait = max(self._stopped_after, times[-1])
        usual = _TIMES_USUAL * median(times)
        return wait > max(_LONG_WAIT, usual, _MOST_FOR_ONE * self.seconds_allowed)

    def _answer(self, event: events.Answered) -> None:
        question = self.bank[event.question.id]
        self._ask(Pending(question=question.id, role=event.role))
        given = Given(
            question=question,
            role=event.role,
            order=event.order,
            response=event.typed or event.choice,
            first_response=event.typed or event.choice,
            seconds=event.seconds,
        )
        self.given.append(given)
        self.engine.answer(given.score)

    def _follow(self, following: Pending | Ended) -> None:
        """Overrule the engine with what the journal says came next, if the bank still has it."""
        match following:
            case Pending(question=identifier):
                if self._can_ask(identifier):
                    self._ask(following)
                    # The teacher may have added or removed an option since.
                    fits = len(following.order) == len(self.bank[identifier].options)
                    self._order = following.order if fits else ()
            case Ended() if self.question:
                self.engine.stop(following)

    def _ask(self, pending: Pending) -> None:
        self._order = pending.order
        if self.next != pending:
            self.engine.force(self.bank.position[pending.question], _ROLES.index(pending.role))
        self._order = None

    def _close_review(self) -> None:
        # The engine may ask more after changed answers. Those can't be reviewed in turn.
        if self._may_review and any(given.changed for given in self.given):
            self.engine.revise([given.score for given in self.given])
        self._may_review = False


def with_own_prior(design: Design, start: float | None) -> Design:
    """A student's own start is the prior's mean, which is needed to measure the sitting again."""
    is_prior_mean = design.uses_prior and not design.has_common_prior
    return replace(design, start=start) if start and is_prior_mean else design
