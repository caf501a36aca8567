"""A sitting in plain lines, for screen readers and scripts."""

import sys
from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from queue import Empty, Queue
from threading import Thread

from ucat.classroom.display import result as summary
from ucat.classroom.sitting import messages as words
from ucat.classroom.sitting.live import LiveSitting
from ucat.classroom.sitting.room import Room
from ucat.cli.common import interactive, say, warn
from ucat.errors import UcatError, explain
from ucat.records import Ended, Question
from ucat.text import one_line

_CTRL_S = "\x13"


class _Ending(Exception):
    """`args[0]` is why the sitting ends here."""


class _Keyboard:
    """Lines of input. Under a time limit a thread waits for them, so that time can run out."""

    def __init__(self) -> None:
        self._lines: Queue[str] = Queue()

    def read(self, prompt: str, live: LiveSitting | None = None) -> str:
        print(prompt, end=" " if interactive() else "\n", flush=True)
        if live is None or live.seconds_left is None:
            line = sys.stdin.readline(100_000)
        else:
            line = self._before_time_is_up(live)
        if not line:
            raise EOFError
        if live and (_CTRL_S in line or line.strip().lower() == "stop"):
            raise _Ending(Ended.STOPPED)
        return line.strip()

    def _before_time_is_up(self, live: LiveSitting) -> str:
        Thread(target=lambda: self._lines.put(sys.stdin.readline(100_000)), daemon=True).start()
        while left := live.seconds_left:
            with suppress(Empty):
                return self._lines.get(timeout=min(left, 1))
            live.note_time()
        raise _Ending(Ended.TIME)


def sit(room: Room, debug: bool, show_summary: bool) -> None:
    say(words.title_of(room.course.bank.title, room.course.name))
    keyboard, live = _Keyboard(), None
    try:
        live = _begin(room, keyboard)
        how = "Type the number of your answer, then Enter. To end the test early, type stop."
        say("\n".join([*words.instructions(live), how]))
        _ask_all(live, keyboard, debug)
        _finish(live, show_summary)
    except (EOFError, KeyboardInterrupt):
        say(f"\n{words.INTERRUPTED}" if live else "")
    finally:
        if live:
            live.release()


def _begin(room: Room, keyboard: _Keyboard) -> LiveSitting:
    if room.settings.people.class_list:
        say(f"The class: {'; '.join(room.settings.people.class_list)}.")
    while True:
        try:
            name = room.accept_name(keyboard.read("Please type your name:"))
        except UcatError as error:
            say(str(error))
        else:
            return room.begin(name)


def _ask_all(live: LiveSitting, keyboard: _Keyboard, debug: bool) -> None:
    live.run_clock()
    try:
        while not live.state.finished:
            if question := live.state.question:
                _show(question, live, words.heading(live.state), debug)
                live.prepare()
                _saving(partial(live.answer, _choice(question, live, keyboard)), keyboard)
                if live.state.rules.practice:
                    _say_text("\n".join(words.practice_feedback(live.state)))
            else:
                _review(live, keyboard)
    except _Ending as ending:
        _saving(partial(live.stop, ending.args[0]), keyboard)


def _review(live: LiveSitting, keyboard: _Keyboard) -> None:
    given = live.state.given
    say("\nYour answers:")
    for number, each in enumerate(given, 1):
        chosen = each.question.options[each.choice - 1]
        say(one_line(f"Answer {number}: {each.question.text} You chose: {chosen}"))
    prompt = "To change an answer, type its number. To finish, press Enter:"
    number = _number(prompt, range(len(given) + 1), live, keyboard, default=0)
    if number:
        question = given[number - 1].question
        _show(question, live, f"Review {number}", debug=False)
        _saving(partial(live.change, number - 1, _choice(question, live, keyboard)), keyboard)
        return
    _saving(live.end_review, keyboard)
    if live.state.question:
        say(words.MORE_AFTER_REVIEW)


def _show(question: Question, live: LiveSitting, heading: str, debug: bool) -> None:
    left = "" if live.seconds_left is None else f", {words.time_left(live.seconds_left)} left"
    say(f"\nQuestion identifier: {question.id}\n({heading}{left})")
    _say_text(question.text)
    for number, option in enumerate(question.options, 1):
        say(f"  {number}. {option}".replace("\n", "\n     "))
    if debug:
        say(words.debug_line(live.state))


def _say_text(text: str) -> None:
    """Indented, so that no text can pass for the line that starts a question."""
    say("  " + text.replace("\n", "\n  "))


def _choice(question: Question, live: LiveSitting, keyboard: _Keyboard) -> int:
    prompt = f"Your answer, 1 to {len(question.options)}:"
    return _number(prompt, range(1, len(question.options) + 1), live, keyboard)


def _number(
    prompt: str,
    allowed: Container[int],
    live: LiveSitting,
    keyboard: _Keyboard,
    default: int | None = None,
) -> int:
    while True:
        line = keyboard.read(prompt, live).removesuffix(".")
        if not line and default is not None:
            return default
        if line.isdecimal() and len(line) < 7 and int(line) in allowed:
            return int(line)
        say("That isn't one of the numbers.")


def _saving(step: Callable[[], None], keyboard: _Keyboard) -> None:
    while True:
        try:
            return step()
        except OSError as error:
            if not interactive():
                raise UcatError(f"{explain(error)}\n{words.INTERRUPTED}") from None
            warn(f"This answer isn't saved yet. {explain(error)} {words.NOT_SAVED}")
            keyboard.read("Press Enter to try again:")


def _finish(live: LiveSitting, show_summary: bool) -> None:
    try:
        live.file()
    except (UcatError, OSError) as error:
        raise UcatError(f"{words.SAVED} {words.NOT_FILED} {explain(error)}") from None
    lead, *rest = words.closing(live.state)
    say(f"\n{lead}")
    for paragraph in rest:
        _say_text(paragraph)
    if show_summary:
        sitting = live.state.record()
        say(f"\nSummary report on questions administered to {sitting.name}")
        for row in [summary.COLUMNS, *map(summary.row_of, sitting.answers)]:
            say("{:<12}{:<12}{:<8}{}".format(*row))
        say("\n".join(summary.result_lines(sitting, live.state.rules.bands)))
