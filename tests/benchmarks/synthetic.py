"""Big made-up banks and histories.

`python -m tests.benchmarks.synthetic FOLDER SITTINGS QUESTIONS` writes a pair to look at.
"""

import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from tests.support import make_answer, make_bank, write_bank
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.storage import named_design
from ucat.adaptive.engine import Engine
from ucat.classroom.course.settings.settings import Settings
from ucat.files.history.blocks import format_sitting
from ucat.measurement.ability import Patterns, maximum_likelihood
from ucat.measurement.calibration.responses import Responses
from ucat.measurement.models import Items
from ucat.records import Bank, Ended, Measure, Sitting
from ucat.units import span_to_units, to_units, whole

_FIRST_DAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
_BOUNDS = {0: "", 1: "at least", -1: "at most"}


@dataclass(frozen=True)
class Synthetic:
    """Adaptive sittings of one length, with the truth behind them in logits."""

    bank: Bank
    difficulty: np.ndarray
    ability: np.ndarray
    asked: np.ndarray  # sittings × answers: places in the bank
    choice: np.ndarray
    right: np.ndarray

    @property
    def responses(self):
        student = np.repeat(np.arange(len(self.asked)), self.asked.shape[1])
        score = self.right.ravel().astype(np.intp)
        return Responses(student=student, question=self.asked.ravel(), score=score)

    def sittings(self):
        given = self.responses
        items = Items.from_questions(self.bank.questions)
        found = maximum_likelihood(
            Patterns.of(items, given.student, given.question, given.score, len(self.asked))
        )
        answers = [
            [make_answer(q, choice) for choice in range(1, len(q.options) + 1)]
            for q in self.bank.questions
        ]
        for n, (ability, se, bound) in enumerate(zip(*found, strict=True)):
            pairs = list(zip(self.asked[n].tolist(), self.choice[n].tolist(), strict=True))
            yield Sitting(
                id=f"{n:016x}",
                name=f"Student {n + 1}",
                answers=tuple(answers[place][choice - 1] for place, choice in pairs),
                measure=Measure(to_units(ability), span_to_units(se), _BOUNDS[bound]),
                ended=Ended.LENGTH,
                seconds=tuple(5 + (place * 37 + n * 11) % 400 / 10 for place, _ in pairs),
                date=_FIRST_DAY + timedelta(minutes=n),
                design="ucat",
            )

    def write(self, folder):
        """Returns the paths of the bank and of its history, which is in the default place."""
        bank = write_bank(folder, self.bank)
        history = folder / "histories" / bank.name
        history.parent.mkdir(exist_ok=True)
        with history.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(format_sitting(sitting, self.bank) for sitting in self.sittings())
        return bank, history


def synthetic(sittings, questions, length=30, seed=1):
    """True difficulties have SD 1.2 and the bank's are off by SD 0.6. Abilities are N(0, 1)."""
    random = np.random.default_rng(seed)
    difficulty, ability = random.normal(0, 1.2, questions), random.normal(0, 1, sittings)
    typed = [whole(value) for value in to_units(difficulty + random.normal(0, 0.6, questions))]
    pairs = zip(make_bank(questions).questions, typed, strict=True)
    bank = Bank(tuple(replace(question, difficulty=float(value)) for question, value in pairs))
    asked, right = _sit(bank, Items(difficulty), ability, length, random)
    key = np.array([question.key for question in bank.questions])[asked]
    choice = np.where(right, key, (key + random.integers(0, 4, asked.shape)) % 5 + 1)
    return Synthetic(bank, difficulty, ability, asked, choice, right)


def _sit(bank, truth, ability, length, random):
    """The questions that the `ucat` design asks each student, and whether they got them right."""
    pool, design = (
        BankArrays.of(Bank(bank.questions)),
        Settings(named_design("original")).override(length=length).design,
    )
    asked, right = [], []
    for batch in np.array_split(ability, len(ability) * len(pool) // 10**7 + 1):
        engine = Engine(pool, design, random.integers(2**62, size=len(batch)))
        for _ in range(length):
            engine.answer(truth.take(engine.question).sample(batch, random.random(len(batch))))
        questions, _, scores = engine.answers()
        asked.append(questions)
        right.append(scores > 0)
    return np.concatenate(asked), np.concatenate(right)


if __name__ == "__main__":
    print(*synthetic(int(sys.argv[2]), int(sys.argv[3])).write(Path(sys.argv[1])))
