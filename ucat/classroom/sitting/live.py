"""The step machine: a student's sitting from the instructions to the history.

A front end draws `step`, sends back what the student does with `submit`, and calls `tick` while it
waits. Everything else is decided here, and is in the journal before the next step shows.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ucat import typed
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.classes import Accommodations
from ucat.classroom.sitting import messages, orders, steps
from ucat.classroom.sitting.bank_states import BankState
from ucat.classroom.sitting.clock import Clock
from ucat.classroom.sitting.journalled import JournalledSitting
from ucat.classroom.sitting.steps import NoSuchChoice, StaleStep, Step
from ucat.errors import UcatError
from ucat.files import disk
from ucat.files.history import events
from ucat.files.history.events import Entry, Order, Pending
from ucat.files.history.journal import Journal
from ucat.records import Ended, Question

_NOTE_TIME_EVERY = 5.0  # seconds: the most that a crash gives back under a time limit


class LiveSitting(JournalledSitting):
    """One thread may use it at a time."""

    def __init__(
        self,
        course: Course,
        journal: Journal,
        bank: BankState,
        origin: events.Opened | list[Entry],
        clock: Clock,
        *,
        supervised: bool = False,
        debug: bool = False,
        accommodations: Accommodations | None = None,
    ) -> None:
        super().__init__(course, journal, bank, origin, clock)
        self.accommodations = accommodations or Accommodations()  # for the front end to honour
        self.wanted_elsewhere = False  # its student has signed in there, and waits for the journal
        self._supervised, self._debug = supervised, debug
        self._held = False
        self._selected: int | str | None = None
        self.step: Step
        if self.state.finished:
            self.step = messages.finished(self.state)
        else:
            self.step = messages.instructions(self.state, self.resumed, self.seconds_left)

    # The student

    def submit(self, step_id: str, choice: int | str | None = None) -> None:
        """Act on the step with this `id`. Each kind of step says what `choice` means.

        Raises StaleStep or NoSuchChoice, having recorded nothing of this submission. A typed
        answer that can't be read, or can be read two ways, is a NoSuchChoice that says so.
        """
        self.obey()
        self._end_if_time_is_up()
        if step_id != self.step.id:
            raise StaleStep
        match self.step, choice:
            case steps.Instructions() | steps.Feedback() | steps.Notice(), None:
                self._move_on()
                self._end_if_time_is_up()
            case steps.Asking(), int(option) | str(option):
                self._answer(option)
            case steps.Review(rows=rows), int(number) if 1 <= number <= len(rows):
                self._show(messages.changing(self.state, number))
            case steps.Review(), None:
                self._end_review()
            case steps.Changing(number=number), int(option) | str(option):
                self._change(number, option)
            case steps.Changing(number=number), None:
                self._show(messages.review(self.state, last_opened=number))
            case steps.Waiting() | steps.Finished(), _:
                raise StaleStep
            case _:
                raise NoSuchChoice

    def select(self, step_id: str, option: int | str) -> None:
        """Note what is chosen or typed but not confirmed. It counts if time then runs out."""
        step = self.step
        open_for_choice = isinstance(step, steps.Asking | steps.Changing) and step.id == step_id
        if open_for_choice and self.seconds_left != 0:
            self._selected = option

    def return_to(self, is_shown: Callable[[str], bool]) -> None:
        """After a server's restart, go to the step that a browser still shows, known by its `id`.

        An answer that was on its way then counts, as if nothing had happened.
        """
        if not (self.resumed and isinstance(self.step, steps.Instructions)):
            return
        if is_shown(self.step.id):
            return
        self._move_on()
        if isinstance(self.step, steps.Review):
            opened = (messages.changing(self.state, n + 1) for n in range(len(self.step.rows)))
            self._show(next((step for step in opened if is_shown(step.id)), self.step))

    def picture(self, name: str) -> bytes:
        """One that the step shows. Raises StaleStep for any other, and UcatError if it is lost."""
        if isinstance(self.step, steps.Asking | steps.Changing | steps.Feedback):
            for picture in self.step.question.pictures:
                if picture.name == name:
                    return self._course.pictures.read(picture)
        raise StaleStep

    def stop(self, reason: Ended) -> None:
        """End it with the answers that it has."""
        self._end_if_time_is_up()
        if not self.state.finished:
            self._record(events.Stopped(reason=reason))
            self._move_on()

    def prepare(self) -> None:
        """Call while the student reads a question, so that the next one comes at once."""
        self.state.engine.prepare()
        self._journal.sync_tally()

    def set_aside(self) -> None:
        """Let go of it, keeping the time that it has used."""
        if self.countdown:
            with suppress(UcatError, OSError):
                self._record(events.TimeNoted())
        self.release()

    # The clock

    @property
    def countdown(self) -> str:
        """Empty where time doesn't count."""
        left = self.seconds_left
        if left is None or not isinstance(self.step, steps.Timed):
            return ""
        return f"{messages.time_left(left)} left"

    def tick(self) -> None:
        """Call about once a second. It obeys the teacher, and keeps the time."""
        self.obey()
        self._end_if_time_is_up()
        unnoted = self._seconds_used - self.state.seconds_used
        if self.countdown and unnoted >= _NOTE_TIME_EVERY:
            with suppress(OSError):  # the next answer will report it
                self._record(events.TimeNoted())

    # The supervisor

    @property
    def signs(self) -> list[str]:
        """Off-test behaviour for which the rules want a supervisor to look first."""
        state = self.state
        if not state.rules.pause_off_test or state.question is None:
            return []
        # It needs numpy, which the name screen doesn't wait for.
        from ucat.classroom.sitting.off_test import off_test

        sitting, start = state.record(), state.cleared
        since = replace(
            sitting,
            answers=sitting.answers[start:],
            seconds=sitting.seconds[start:],
            option_orders=sitting.option_orders[start:],
        )
        return off_test(since, state.bank)

    def hold_clock(self, held: bool) -> None:
        """While the supervisor has the student's keyboard."""
        self._held = held
        self._start_or_stop_clock()

    def pause(self) -> None:
        self._end_if_time_is_up()
        if not self.state.finished:
            self._record(events.Paused())
            if isinstance(self.step, steps.Timed):  # what is being read may be read to the end
                self._move_on()

    def let_go_on(self) -> None:
        waiting = isinstance(self.step, steps.Waiting)
        if waiting or (self.state.paused and not self.state.finished):
            self._record(events.Cleared(answers=len(self.state.given)))
        if waiting:
            self._move_on()

    def obey(self, ending: Ended = Ended.STOPPED) -> None:
        """Carry out what the teacher has asked from elsewhere. With no orders, it costs a stat."""
        history, sitting = self._course.history, self.state.opened.sitting
        path = orders.path_of(history, sitting)
        if self.released or not path.exists():
            return
        with suppress(disk.Busy), orders.locked(history, wait=0):  # or else at the next tick
            if given := orders.waiting_for(history, sitting):
                self._carry_out(given, ending)
            disk.remove(path)

    def _carry_out(self, given: orders.Orders, ending: Ended) -> None:
        if self.state.finished:
            return
        self.wanted_elsewhere = given.hand_over
        allowed = self.state.seconds_allowed
        if allowed is not None and given.seconds_allowed and given.seconds_allowed > allowed:
            self.add_time(given.seconds_allowed - allowed)
        since = [entry.event for entry in self._entries if entry.number > given.after]
        overtaken = any(isinstance(event, events.Paused | events.Cleared) for event in since)
        if given.end:
            self.stop(ending)
        elif given.paused and not overtaken:
            self.pause()
        elif given.paused is False and not overtaken:
            self.let_go_on()

    # From step to step

    def _answer(self, option: int | str) -> None:
        state = self.state
        question, pending = state.question, state.next
        assert question and isinstance(pending, Pending)
        choice, text = _as_recorded(option, question, pending.order)
        answered = events.Answered(
            question=events.without_past(question),
            role=pending.role,
            order=pending.order,
            choice=choice,
            typed=text,
            seconds=round(self._seconds_used - state.asked_at, 1),
        )
        self._record(answered)
        if state.rules.practice:
            self._show(messages.feedback(state))
        else:
            self._move_on()

    def _change(self, number: int, option: int | str) -> None:
        given = self.state.given[number - 1]
        choice, text = _as_recorded(option, given.question, given.order)
        self._record(events.Changed(question=given.question.id, choice=choice, typed=text))
        self._show(messages.review(self.state, last_opened=number))

    def _end_review(self) -> None:
        self._record(events.ReviewEnded())
        if self.state.question:
            self._show(messages.MORE_AFTER_REVIEW)
        else:
            self._move_on()

    def _end_if_time_is_up(self) -> None:
        if self.seconds_left != 0 or not isinstance(self.step, steps.Timed):
            return
        with suppress(NoSuchChoice):
            match self.step, self._selected:
                case steps.Asking(), int(option) | str(option):
                    self._answer(option)
                case steps.Changing(number=number), int(option) | str(option):
                    self._change(number, option)
        if not self.state.finished:
            self._record(events.Stopped(reason=Ended.TIME))
        self._move_on()

    def _move_on(self) -> None:
        """To whatever the sitting's state calls for."""
        state = self.state
        if state.finished:
            self._show(messages.finished(state))
        elif state.paused or (self._supervised and self.signs):
            self._show(messages.WAITING)
        elif state.reviewing:
            self._show(messages.review(state))
        else:
            self._show(messages.asking(state, self._debug))

    def _show(self, step: Step) -> None:
        self.step, self._selected = step, None
        self._start_or_stop_clock()

    def _start_or_stop_clock(self) -> None:
        running = isinstance(self.step, steps.Timed) and not self._held
        self._stopwatch.set(self._seconds_used, running=running)


def _as_recorded(response: int | str, question: Question, order: Order) -> tuple[int, str]:
    """The option's number in the bank's order, and the typed text. One of them is empty."""
    if isinstance(response, str) and question.is_typed:
        try:
            return 0, typed.cleaned(question, response)
        except typed.Unclear as unclear:
            raise NoSuchChoice(str(unclear)) from None
    if isinstance(response, str) or not 1 <= response <= len(question.options):
        raise NoSuchChoice
    return order[response - 1] if order else response, ""
