"""Simulated students, or real ones replayed, put through the engine in batches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive.answer_log import NONE, SCORED
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import Draws, Purpose
from ucat.adaptive.engine import Engine
from ucat.adaptive.lengths import longest
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.pretests import pretests_per_sitting
from ucat.measurement.models import Floats, Ints
from ucat.progress import Progress, part, silent

_BATCH = 8192
_BATCH_CELLS = 5_000_000  # students × questions in the bank
_BATCH_ANSWERS = 500_000
# Where counts carry over, students sit in waves, like a lab of computers.
_WAVE = 0.1  # of the sittings so far
_CAPPED_WAVE = 0.01  # of all the students, so the most by which exposure can pass its cap


@dataclass(frozen=True)
class Students:
    ability: Floats  # true, in logits
    seeds: NDArray[np.int64]
    scores: NDArray[np.int8] | None = None  # students × questions, where they really answered

    @classmethod
    def of(cls, ability: Floats, seed: int) -> Self:
        return cls(ability, _generator(seed, 0).integers(2**63, size=len(ability)))

    @classmethod
    def normal(cls, count: int, seed: int, mean: float = 0.0, sd: float = 1.0) -> Self:
        return cls.of(_generator(seed, 1).normal(mean, sd, count), seed)

    @classmethod
    def replayed(
        cls, pool: BankArrays, design: Design, scores: NDArray[np.int8], seed: int
    ) -> Self:
        """Real students. Their measure on every scored question stands for their ability."""
        questions = np.broadcast_to(pool.scored, (len(scores), len(pool.scored)))
        whole = score_patterns(pool, design, questions, scores[:, pool.scored].astype(np.intp))
        return replace(cls.of(whole.ability, seed), scores=scores)

    def __len__(self) -> int:
        return len(self.ability)

    def __getitem__(self, some: slice) -> "Students":
        scores = None if self.scores is None else self.scores[some]
        return Students(self.ability[some], self.seeds[some], scores)


def _generator(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, stream])


@dataclass(frozen=True)
class Outcome:
    """What happened to each student, in logits, and to each question."""

    truth: Floats
    result: Marks
    ended: Ints
    usage: Usage
    counted: Ints  # how often each question was asked and scored
    success: float  # points earned over points possible, on scored questions


def is_retake(design: Design) -> bool:
    """Rules about a student's earlier sitting are tried on a second sitting."""
    return design.start_from_last or design.avoid_repeats


def sit(engine: Engine, students: Students, progress: Progress = silent) -> None:
    """Answer until every sitting ends. A student's answer depends on the question, not the step."""
    draws, items = Draws(students.seeds), engine.pool.items
    scores = np.zeros(len(students), dtype=np.intp)
    steps, most = 0, longest(engine.design, engine.pool)
    while len(rows := np.flatnonzero((question := engine.question) != NONE)):
        progress(1 - len(rows) / len(students) * max(1 - steps / most, 0))
        asked, steps = question[rows], steps + 1
        if students.scores is None:
            luck = draws.uniform(rows, asked, Purpose.ANSWER)
            scores[rows] = items.take(asked).sample(students.ability[rows], luck)
        else:
            scores[rows] = students.scores[rows, asked]
        engine.answer(scores)


def sittings(
    pool: BankArrays, design: Design, students: Students, progress: Progress = silent
) -> Iterator[Engine]:
    """Finished batches, in the students' order, each having seen the counts of those before."""
    waves = design.max_exposure or pretests_per_sitting(design, pool)
    most = min(_BATCH, _BATCH_CELLS // len(pool), _BATCH_ANSWERS // longest(design, pool))
    if design.max_exposure:
        most = min(most, int(len(students) * _CAPPED_WAVE))
    usage, done = Usage.none(len(pool)), 0
    while done < len(students):
        size = max(min(int(done * _WAVE), most), 1) if waves else most
        batch = students[done : done + size]
        engine = _engine(pool, design, batch, usage)
        sit(
            engine, batch, part(progress, done / len(students), (done + len(batch)) / len(students))
        )
        yield engine
        done += len(batch)
        if waves:
            usage += engine.usage()


def _engine(pool: BankArrays, design: Design, students: Students, usage: Usage) -> Engine:
    if not is_retake(design):
        return Engine(pool, design, students.seeds, usage=usage)
    earlier = replace(students, seeds=~students.seeds)
    first = Engine(pool, design, earlier.seeds, usage=usage)
    sit(first, earlier)
    seen = np.zeros((len(students), len(pool) + 1), dtype=bool)  # the last column takes the −1s
    np.put_along_axis(seen, first.answers()[0], True, axis=1)
    start = first.result().ability if design.start_from_last else None
    avoid = seen[:, :-1] if design.avoid_repeats else None
    return Engine(pool, design, students.seeds, start=start, avoid=avoid, usage=usage)


def simulate(
    pool: BankArrays, design: Design, students: Students, progress: Progress = silent
) -> Outcome:
    """The design must have passed `check_design`."""
    results, ended, usage = [], [], Usage.none(len(pool))
    counted, points = np.zeros(len(pool), dtype=np.intp), 0
    for engine in sittings(pool, design, students, progress):
        results.append(engine.result())
        ended.append(engine.ended)
        usage += engine.usage()
        questions, roles, scores = (log.T for log in engine.answers())
        scored = roles == SCORED
        counted += np.bincount(questions[scored], minlength=len(pool))
        points += int(scores.sum(where=scored))
    success = points / int(counted @ pool.items.top)
    return Outcome(
        students.ability, Marks.joined(results), np.concatenate(ended), usage, counted, success
    )
