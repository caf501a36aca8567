"""Sittings that this program holds for students on other devices, who may fall silent at any time.

A device proves itself with a secret token. The journal keeps the token's digest, so a token
outlasts a restart, and nothing on the disk gives one away. Any thread may call anything here.
"""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from secrets import compare_digest
from threading import Lock

from ucat.classroom.course.plan.classes import Accommodations, Student, code_key
from ucat.classroom.sitting import messages, steps
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.room_code import room_code
from ucat.classroom.sitting.sign_in import WrongCodes, moving_code
from ucat.classroom.sitting.steps import NoSuchChoice, StaleStep
from ucat.errors import UcatError, explain
from ucat.files.history.events import Entry, devices_in, name_in, opening_of

MOST_HELD = 500  # beyond that, the longest silent are set aside until their devices speak again
_SILENCE = 30 * 60  # seconds, after which a sitting whose clock stands is set aside too
_CHECK_THE_BOARD = "That code isn't right. Check the room's code, or ask for help."


class NotHeld(UcatError):
    """`take_up` may find the sitting in its journal."""


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """What a device shows with each request."""

    token: str
    sitting: str

    @property
    def device(self) -> str:
        return _digest(self.token)


class _AlreadyIn(Exception):
    """The second click of a double click, which interrupts nothing."""

    def __init__(self, ticket: Ticket) -> None:
        self.ticket = ticket


@dataclass(frozen=True, kw_only=True)
class View:
    """All that a device may know of its sitting."""

    step: steps.Step
    stamp: str  # stands for the step's `id`, which tells of the bank. No other ticket's is alike
    name: str
    accommodations: Accommodations
    seconds_left: float | None = None  # while the clock runs
    countdown: str = ""
    moving_code: str = ""
    problem: str = ""


@dataclass(kw_only=True)
class _Held:
    ticket: Ticket
    live: LiveSitting | None  # None once it is filed or set aside
    heard: float
    last_view: View | None = None  # once it is finished
    lock: Lock = field(default_factory=Lock)


class RemoteRoom:
    def __init__(
        self,
        room: Room,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.trouble = ""  # the latest thing to go wrong, for the teacher's eyes only
        self.room, self._clock = room, clock
        self._held: dict[str, _Held] = {}  # by sitting
        self._admitting = Lock()  # held to change that
        self._wrong_codes = WrongCodes(clock)
        # Empty for a class, who all have codes: a list of their names would be shown to anyone.
        self.code = ""
        if not (room.test and room.test.classes):
            self.code = room_code(room.course.history, room.title, date.today())

    def report(self, trouble: str) -> None:
        self.trouble = f"{time.strftime('%H:%M')} {trouble}"

    # Getting in. These can take a while, and go one at a time.

    def sign_in(self, token: str, *, code: str, name: str, origin: str) -> Ticket:
        """Wrong codes slow only their `origin`."""
        with self._admitting:
            if self.code:
                student = self._named(name, code, origin)
            else:
                student = self.room.entrance.by_code(code, origin)
            timed = {
                each for each, held in self._held.items() if (on := held.live) and on.countdown
            }
            try:
                live = self.room.begin(
                    student,
                    supervised=True,
                    device=_digest(token),
                    before_resuming=partial(self._let_move, token, code),
                )
            except _AlreadyIn as repeated:
                return repeated.ticket
            if live.state.opened.sitting in timed:  # or signing in again would stop the clock
                live.return_to(lambda _: False)
            return self._hold(token, live)

    def take_up(self, ticket: Ticket) -> bool:
        """Whether it is held now. Raises Moved."""
        with self._admitting:
            held = self._held.get(ticket.sitting)
            if held and _same(held.ticket.token, ticket.token) and (held.live or held.last_view):
                return True
            if live := self.room.take_up(ticket.sitting, ticket.device):
                self._hold(ticket.token, live)
            return live is not None

    def _named(self, name: str, code: str, origin: str) -> Student:
        if not code_key(code):
            raise UcatError("Type the room's code too.")
        right = _same(code_key(code), self.code) or any(
            _same(code_key(code), moving_code(opened)) for opened in self.room.unfinished_of(name)
        )
        self._wrong_codes.check(origin, right=right, advice=_CHECK_THE_BOARD)
        return self.room.entrance.by_name(name)

    def _let_move(self, token: str, code: str, entries: Sequence[Entry]) -> None:
        opened = opening_of(entries)
        held = self._held.get(opened.sitting)
        if held and held.live and _same(held.ticket.token, token):
            raise _AlreadyIn(held.ticket)
        is_own = devices_in(entries)[-1] == _digest(token) or code_key(code) == moving_code(opened)
        if self.code and not is_own:
            raise UcatError(
                f"Someone has already begun as {name_in(entries)}. If that was you, type your own "
                "code in place of the room's: your teacher can look it up. "
                "If not, add to your name."
            )
        self._set_aside(opened.sitting)

    def _hold(self, token: str, live: LiveSitting) -> Ticket:
        if len(self._held) >= MOST_HELD:
            going = min(self._held.values(), key=lambda held: (bool(held.live), held.heard))
            self._set_aside(going.ticket.sitting)
        ticket = Ticket(token=token, sitting=live.state.opened.sitting)
        self._held[ticket.sitting] = _Held(ticket=ticket, live=live, heard=self._clock())
        return ticket

    def _set_aside(self, sitting: str) -> None:
        if held := self._held.pop(sitting, None):
            with held.lock:
                _let_go(held)

    # Sitting. Each raises NotHeld.

    def view(self, ticket: Ticket) -> View:
        with self._using(ticket) as held:
            return self._view(held)

    def submit(self, ticket: Ticket, stamp: str, given: str) -> View:
        """`given` is a number, what was typed, or empty. A repeat changes nothing."""
        with self._using(ticket) as held:
            problem = ""
            try:
                if live := _showing(held, stamp):
                    live.submit(live.step.id, _response(live.step, given))
            except StaleStep:
                pass
            except NoSuchChoice as unclear:
                problem = str(unclear) if given or _is_typed(held) else "Choose an answer first."
            except (UcatError, OSError) as error:
                self.report(explain(error))
                problem = f"This answer isn't saved yet. {messages.NOT_SAVED}"
            view = self._view(held)
            return replace(view, problem=problem) if problem else view

    def select(self, ticket: Ticket, stamp: str, given: str) -> View:
        """The device still shows this step, with this chosen or typed but not confirmed."""
        with self._using(ticket) as held:
            if live := _showing(held, stamp):
                with suppress(NoSuchChoice):
                    live.select(live.step.id, _response(live.step, given) or "")
            return self._view(held)

    def picture(self, ticket: Ticket, stamp: str, place: int) -> bytes:
        """By its place among the question's pictures. Raises StaleStep if it isn't on show."""
        with self._using(ticket) as held:
            live = _showing(held, stamp)
            if live and isinstance(live.step, steps.Asking | steps.Changing | steps.Feedback):
                for picture in live.step.question.pictures[place : place + 1]:
                    return live.picture(picture.name)
            raise StaleStep

    @contextmanager
    def _using(self, ticket: Ticket) -> Iterator[_Held]:
        held = self._held.get(ticket.sitting)
        if not held or not _same(held.ticket.token, ticket.token):
            raise NotHeld
        with held.lock:
            if not (held.live or held.last_view):
                raise NotHeld
            held.heard = self._clock()
            yield held

    def _view(self, held: _Held) -> View:
        if held.last_view:
            return held.last_view
        live = held.live
        assert live
        view = View(
            step=live.step,
            stamp=_stamp(held.ticket, live.step.id),
            name=live.state.name,
            accommodations=live.accommodations,
            seconds_left=live.seconds_left if live.countdown else None,
            countdown=live.countdown,
            moving_code=moving_code(live.state.opened) if self.code else "",
        )
        if isinstance(live.step, steps.Finished):
            try:
                live.file_without_waiting()
            except (UcatError, OSError) as error:
                self.report(explain(error))
                view = replace(view, problem=messages.NOT_FILED)
            held.live, held.last_view = None, view
        return view

    # Between requests

    def sittings(self) -> list[str]:
        return list(self._held)

    def entries(self) -> dict[str, Sequence[Entry]]:
        """Of each sitting that is going on, for a `Watch`."""
        all_held = self._held.copy().items()
        return {sitting: live.entries for sitting, held in all_held if (live := held.live)}

    def tick(self, sitting: str) -> None:
        """Call for each about once a second: time runs out, and orders are obeyed, unasked."""
        held = self._held.get(sitting)
        if not held:
            return
        with held.lock:
            silent = self._clock() - held.heard > _SILENCE
            if live := held.live:
                try:
                    live.tick()
                except (UcatError, OSError) as error:
                    self.report(explain(error))
                if isinstance(live.step, steps.Finished):
                    self._view(held)
                elif live.wanted_elsewhere or (silent and not live.countdown):
                    _let_go(held)
            over = not held.live and (silent or not held.last_view)
        # Never wait here: whoever is being admitted may be waiting for a tick.
        if over and self._admitting.acquire(blocking=False):
            if self._held.get(sitting) is held:
                del self._held[sitting]
            self._admitting.release()

    def close(self) -> None:
        with self._admitting:
            for sitting in self.sittings():
                self._set_aside(sitting)


def _let_go(held: _Held) -> None:
    if held.live:
        held.live.set_aside()
        held.live = None


def _showing(held: _Held, stamp: str) -> LiveSitting | None:
    """The sitting, if it is at the step with this stamp."""

    def is_shown(step_id: str) -> bool:
        return _stamp(held.ticket, step_id) == stamp

    if not held.live or not stamp:
        return None
    held.live.return_to(is_shown)
    return held.live if is_shown(held.live.step.id) else None


def _is_typed(held: _Held) -> bool:
    return bool(held.live and _takes_typing(held.live.step))


def _takes_typing(step: steps.Step) -> bool:
    return isinstance(step, steps.Asking | steps.Changing) and step.question.is_typed


def _response(step: steps.Step, given: str) -> int | str | None:
    if _takes_typing(step) and (given or isinstance(step, steps.Asking)):
        return given
    if not given:
        return None
    try:
        return int(given)
    except ValueError:
        raise NoSuchChoice from None


def _stamp(ticket: Ticket, step_id: str) -> str:
    return _digest(f"{ticket.token} {ticket.sitting} {step_id}")[:16]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def _same(one: str, other: str) -> bool:
    return compare_digest(one.encode(), other.encode())
