"""Small banks and sittings for tests, and steps for driving the app."""

import asyncio
import time
from datetime import UTC, datetime
from pathlib import Path

from ucat.files.bank.writer import format_bank
from ucat.records import Answer, Bank, Ended, Measure, Question, Sitting

ROOT = Path(__file__).resolve().parents[1]


def make_bank(size=40, low=70, high=130, **fields):
    """Question n has key n % 5 + 1, and texts that name it."""
    return Bank(
        tuple(
            Question(
                id=n,
                text=f"Puzzle number {n}?",
                options=tuple(f"Choice {letter}{n}" for letter in "abcde"),
                key=key_of(n),
                difficulty=float(round(low + (high - low) * (n - 1) / max(size - 1, 1))),
                **fields,
            )
            for n in range(1, size + 1)
        )
    )


def key_of(identifier):
    return identifier % 5 + 1


def wrong_of(identifier):
    return key_of(identifier) % 5 + 1


def write_bank(folder, bank=None, name="quiz.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(format_bank(bank or make_bank()).encode())
    return path


def make_answer(question, choice):
    return Answer(
        id=question.id,
        difficulty=question.difficulty,
        text=question.text,
        choice=choice,
        option=question.options[choice - 1],
        score=question.score(choice),
        top_score=question.top_score,
    )


def make_sitting(bank, name, choices, **fields):
    """`choices` maps identifiers to chosen options."""
    answers = [make_answer(bank[identifier], choice) for identifier, choice in choices.items()]
    usual = {"id": name.encode().hex(), "measure": Measure(100, 7), "ended": Ended.PRECISION}
    return Sitting(name=name, answers=tuple(answers), **usual | fields)


def screen_text(app):
    """What is on the screen, as lines of plain text."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, text, seconds=30):
    """Wait for a text to show, wherever its lines break, and return the screen."""
    deadline = time.monotonic() + seconds
    while True:
        late = time.monotonic() > deadline  # taken first, so that the last look follows the wait
        await pilot.pause()
        shown = screen_text(pilot.app)
        if text in " ".join(shown.replace("│", " ").split()):
            return shown
        if late:
            raise AssertionError(f"{text!r} never showed. The screen:\n{shown}")
        await asyncio.sleep(0.005)


async def type_line(pilot, text):
    """Paste a text into the focused field, replacing what is there, and press Enter."""
    pilot.app.focused.value = str(text)
    await pilot.press("enter")


def original_cipher(data):
    """As SECURE.BAS computes it."""
    return bytes((b & 224) + (((b & 31) + 16) & 31) if b >= 32 else b for b in data)


def leaks(folder, *secrets):
    """The files under a folder whose name or bytes hold a secret."""
    spellings = [text.encode(encoding) for text in secrets for encoding in ("utf-8", "utf-16-le")]
    return [
        path
        for path in folder.rglob("*")
        if path.is_file()
        and any(secret in path.name.encode() + path.read_bytes() for secret in spellings)
    ]


class FakeClock:
    def __init__(self):
        self.time = 0.0

    def seconds(self):
        return self.time

    def now(self):
        return datetime(2026, 1, 5, 9, tzinfo=UTC)
