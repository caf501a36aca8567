"""A sitting in plain lines, for screen readers and scripts."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, Queue
from threading import Thread

from ucat.classroom.course.plan.classes import Student
from ucat.classroom.display import result
from ucat.classroom.sitting import messages, steps
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.steps import NoSuchChoice, StaleStep
from ucat.cli.common import interactive, say, warn
from ucat.errors import UcatError, explain
from ucat.formulas import readable
from ucat.records import Ended, Kind, Picture
from ucat.text import one_line

_HOW = "Type the number of your answer, then Enter. To end the test early, type stop."
_STOP_AMID_TEXT = "/stop"  # as "stop" could be the answer
_CTRL_S = "\x13"
_LONGEST_LINE, _LONGEST_NUMBER = 100_000, 6
_TICK = 0.25  # seconds


class _Keyboard:
    """Lines of input. A thread can wait for one, so that time can run out meanwhile."""

    def __init__(self) -> None:
        self._lines: Queue[str] = Queue()
        self._thread_waits = False

    def read(self, timeout: float | None = None) -> str:
        """Raises Empty after `timeout` seconds, and EOFError at the end of the input."""
        if timeout is not None and not self._thread_waits:
            self._thread_waits = True
            Thread(target=self._read_line, daemon=True).start()
        elif not self._thread_waits:
            self._read_line()
        line = self._lines.get(timeout=timeout)
        self._thread_waits = False
        if not line:
            raise EOFError
        return line.strip()

    def _read_line(self) -> None:
        self._lines.put(sys.stdin.readline(_LONGEST_LINE))


def sit(room: Room, *, debug: bool, show_summary: bool) -> None:
    say(room.title)
    keyboard, live = _Keyboard(), None
    try:
        live = room.begin(_sign_in(room, keyboard), debug=debug)
        last_passage = None
        while not isinstance(step := live.step, steps.Finished):
            _take_step(live, keyboard, last_passage)
            if isinstance(step, steps.Asking | steps.Changing):
                last_passage = step.question.passage
        _finish(live, step)
        if show_summary:
            _say_summary(live)
    except (EOFError, KeyboardInterrupt):
        say(f"\n{messages.INTERRUPTED}" if live else "")
    finally:
        if live:
            live.release()


def _sign_in(room: Room, keyboard: _Keyboard) -> Student:
    if names := room.entrance.names:
        say(f"The class: {'; '.join(names)}.")
    while True:
        _prompt(f"Please type your {'code' if room.entrance.uses_codes else 'name'}:")
        try:
            return room.entrance.sign_in(keyboard.read(), scripted=not interactive())
        except UcatError as error:
            say(str(error))


def _take_step(
    live: LiveSitting, keyboard: _Keyboard, last_passage: steps.ShownPassage | None
) -> None:
    """What is only to be read stays on the screen, so nothing waits for it."""
    go_on = partial(live.submit, live.step.id)
    match step := live.step:
        case steps.Instructions():
            say("\n".join([step.lead, *step.paragraphs, _HOW]))
            _saving(go_on, keyboard)
        case steps.Feedback():
            _say_text("\n".join(step.paragraphs))
            _saving(go_on, keyboard)
        case steps.Notice():
            say(step.text)
            _saving(go_on, keyboard)
        case steps.Asking() | steps.Changing():
            _say_question(step, live.countdown, last_passage)
            live.prepare()
            _ask(_prompt_for(step.question), live, keyboard)
        case steps.Review():
            say("\nYour answers:")
            for number, row in enumerate(step.rows, 1):
                question, chosen = readable(row.question), readable(row.chosen)
                say(one_line(f"Answer {number}: {question} You chose: {chosen}"))
            prompt = "To change an answer, type its number. To finish, press Enter:"
            _ask(prompt, live, keyboard)
        case steps.Waiting():
            say(f"\n{step.lead} {step.text}")
            while _line_for(step, live, keyboard) is not None:
                say(step.lead)


def _say_question(
    step: steps.Asking | steps.Changing, countdown: str, last_passage: steps.ShownPassage | None
) -> None:
    heading = f"{step.heading}, {countdown}" if countdown else step.heading
    say(f"\nQuestion identifier: {step.question.id}\n({heading})")
    if passage := step.question.passage:
        _say_passage(passage, again=passage == last_passage)
    _say_picture(step.question.picture)
    _say_text(step.question.text)
    for number, option in enumerate(step.question.options, 1):
        say(f"  {number}. {readable(option)}".replace("\n", "\n     "))
    if isinstance(step, steps.Asking) and step.debug:
        say(step.debug)


def _say_passage(passage: steps.ShownPassage, *, again: bool) -> None:
    if again:
        say("This is about the same passage.")
        return
    say("Read this passage:")
    _say_text(passage.text)
    _say_picture(passage.picture)
    say("End of the passage.")


def _say_picture(picture: Picture | None) -> None:
    if picture:
        _say_text(f"Picture: {picture.description}")


def _prompt_for(question: steps.ShownQuestion) -> str:
    if question.kind is Kind.TEXT:
        return f"{question.prompt} (or {_STOP_AMID_TEXT} to end the test):"
    if question.kind is Kind.NUMBER:
        return f"{question.prompt}:"
    return f"Your answer, 1 to {len(question.options)}:"


def _say_text(text: str) -> None:
    """Indented, so that no text can pass for the line that starts a question."""
    say("  " + readable(text).replace("\n", "\n  "))


def _prompt(text: str) -> None:
    print(text, end=" " if interactive() else "\n", flush=True)


def _ask(prompt: str, live: LiveSitting, keyboard: _Keyboard) -> None:
    """Until the sitting moves on."""
    step = live.step
    while live.step is step:
        _prompt(prompt)
        line = _line_for(step, live, keyboard)
        if line is None:
            return
        if _is_stop(line, step):
            _saving(partial(live.stop, Ended.STOPPED), keyboard)
            return
        try:
            _saving(partial(live.submit, step.id, _choice_in(line, step)), keyboard)
        except NoSuchChoice as error:
            say(str(error))


def _line_for(step: steps.Step, live: LiveSitting, keyboard: _Keyboard) -> str | None:
    """None if the step ends first."""
    # A named test may be paused or ended from the teacher's room at any moment.
    watched = live.countdown or live.state.opened.test or isinstance(step, steps.Waiting)
    while live.step is step:
        with suppress(Empty):
            return keyboard.read(timeout=_TICK if watched else None)
        _saving(live.tick, keyboard)
    return None


def _kind_asked(step: steps.Step) -> Kind:
    return step.question.kind if isinstance(step, steps.Asking | steps.Changing) else Kind.CHOICE


def _is_stop(line: str, step: steps.Step) -> bool:
    if _CTRL_S in line or line.lower() == _STOP_AMID_TEXT:
        return True
    return line.lower() == "stop" and _kind_asked(step) is not Kind.TEXT


def _choice_in(line: str, step: steps.Step) -> int | str | None:
    if _kind_asked(step) is not Kind.CHOICE:
        return line
    line = line.removesuffix(".")
    if isinstance(step, steps.Review) and not line.strip("0"):
        return None
    if not line.isdecimal() or len(line) > _LONGEST_NUMBER:
        raise NoSuchChoice
    return int(line)


def _saving(action: Callable[[], None], keyboard: _Keyboard) -> None:
    while True:
        try:
            with suppress(StaleStep):  # time ran out, which the next step says
                action()
            return
        except OSError as error:
            if not interactive():
                raise UcatError(f"{explain(error)}\n{messages.INTERRUPTED}") from None
            warn(f"This answer isn't saved yet. {explain(error)} {messages.NOT_SAVED}")
            _prompt("Press Enter to try again:")
            keyboard.read()


def _finish(live: LiveSitting, step: steps.Finished) -> None:
    try:
        live.file()
    except (UcatError, OSError) as error:
        raise UcatError(f"{messages.SAVED} {messages.NOT_FILED} {explain(error)}") from None
    say(f"\n{step.lead}")
    for paragraph in step.paragraphs:
        _say_text(paragraph)


def _say_summary(live: LiveSitting) -> None:
    sitting = live.state.record()
    say(f"\nSummary report on questions administered to {sitting.name}")
    for row in [result.COLUMNS, *map(result.row_of, sitting.answers)]:
        say("{:<12}{:<12}{:<7} {}".format(*row))
    say("\n".join(result.result_lines(sitting, live.state.rules.bands, bank=live.state.bank)))
