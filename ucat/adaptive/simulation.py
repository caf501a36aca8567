"""Simulated students, or real ones replayed, put through the engine in batches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ucat.adaptive.answer_log import NONE
from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.dependence import hanging_together
from ucat.adaptive.design.design import Design
from ucat.adaptive.draws import DrawnFor, Draws
from ucat.adaptive.engine import Engine
from ucat.adaptive.lengths import longest
from ucat.adaptive.scoring import Marks, score_patterns
from ucat.adaptive.selection.exposure import Usage
from ucat.adaptive.selection.pretests import pretests_per_sitting
from ucat.measurement.models import Floats, Ints, slice_if_all
from ucat.progress import Progress, part, silent

# Bounds on a batch, and so on the memory.
_BATCH_STUDENTS = 16_384
_BATCH_CELLS = 8_200_000  # students × questions in the bank
_BATCH_ANSWERS = 500_000
_REUSED_BYTES = 8_000_000
# Where counts carry over, students sit in waves, like a lab of computers.
_WAVE = 0.1  # of the sittings so far
CAPPED_WAVE = 0.01  # of all the students: the first waves, and the most by which a cap is passed
_KNOWS_NOTHING = -100.0  # logits
# One seed gives two independent streams.
_SEED_STREAM, _ABILITY_STREAM = 0, 1


@dataclass(frozen=True, kw_only=True)
class Students:
    ability: Floats  # true, in logits
    seeds: NDArray[np.int64]
    scores: NDArray[np.int8] | None = None  # students × questions, where they really answered
    start: Floats | None = None  # each one's own, as a class list would predict it
    blind: bool = False  # they read nothing, and pick any option

    @classmethod
    def of(cls, ability: Floats, seed: int) -> Self:
        seeds = _generator(seed, _SEED_STREAM).integers(2**63, size=len(ability))
        return cls(ability=ability, seeds=seeds)

    @classmethod
    def normal(cls, count: int, seed: int, mean: float = 0.0, sd: float = 1.0) -> Self:
        return cls.of(_generator(seed, _ABILITY_STREAM).normal(mean, sd, count), seed)

    @classmethod
    def guessers(cls, count: int, seed: int) -> Self:
        return replace(cls.of(np.full(count, _KNOWS_NOTHING), seed), blind=True)

    @classmethod
    def replayed(
        cls, arrays: BankArrays, design: Design, scores: NDArray[np.int8], seed: int
    ) -> Self:
        """Real students. Their measure on every scored question stands for their ability."""
        marks = score_patterns(
            arrays,
            design,
            questions=np.broadcast_to(arrays.scored, (len(scores), len(arrays.scored))),
            scores=scores[:, arrays.scored].astype(np.intp),
        )
        return replace(cls.of(marks.ability, seed), scores=scores)

    def __len__(self) -> int:
        return len(self.ability)

    def __getitem__(self, some: slice) -> "Students":
        scores = None if self.scores is None else self.scores[some]
        start = None if self.start is None else self.start[some]
        return replace(
            self, ability=self.ability[some], seeds=self.seeds[some], scores=scores, start=start
        )


def _generator(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, stream])


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What happened to each student, in logits, and to each question."""

    truth: Floats
    result: Marks
    ended: Ints
    usage: Usage
    times_scored: Ints  # how often each question was asked and scored
    success_rate: float  # points earned over points possible, on scored questions


def simulate(
    arrays: BankArrays, design: Design, students: Students, progress: Progress = silent
) -> Outcome:
    """The design must have passed `check_design`.

    Whatever the design assumes, students guess, and difficulties are as unsure as the bank says.
    """
    columns: dict[str, NDArray[Any]] = {}  # filled in place: to join parts would double the memory
    usage = Usage.none(len(arrays))
    unscored = np.zeros(len(arrays), dtype=np.intp)
    points = 0
    for engine in sittings(arrays, design, students, progress):
        for name, values in {**vars(engine.result()), "ended": engine.ended}.items():
            if name not in columns:
                columns[name] = np.empty(len(students), dtype=values.dtype)
            columns[name][usage.sittings : usage.sittings + len(values)] = values
        usage += engine.usage()
        unscored += engine.unscored()
        points += engine.points
    times_scored = usage.asked - unscored
    return Outcome(
        truth=students.ability,
        ended=columns.pop("ended"),
        result=Marks(**columns),
        usage=usage,
        times_scored=times_scored,
        success_rate=points / int(times_scored @ arrays.items.top),
    )


def sittings(
    arrays: BankArrays, design: Design, students: Students, progress: Progress = silent
) -> Iterator[Engine]:
    """Finished batches, in the students' order, each having seen the counts of those before."""
    # glibc hands memory back to the system at every step, and faults it in again at the next,
    # until it has once freed a block this large. That can take a third of a short run's time.
    np.empty(_REUSED_BYTES, dtype=np.uint8)
    total = len(students)
    in_waves = bool(design.max_exposure or pretests_per_sitting(design, arrays))
    largest = min(
        _BATCH_STUDENTS, _BATCH_CELLS // len(arrays), _BATCH_ANSWERS // longest(design, arrays)
    )
    usage = Usage.none(len(arrays))
    done = 0
    while done < total:
        size = max(min(_wave(design, done, total), largest) if in_waves else largest, 1)
        batch = students[done : done + size]
        if is_retake(design):
            engine = _second_sitting(arrays, design, batch, usage=usage, cohort=total)
        else:
            engine = Engine(
                arrays, design, batch.seeds, start=batch.start, usage=usage, cohort=total
            )
        sit(engine, batch, part(progress, done / total, (done + len(batch)) / total))
        yield engine
        done += len(batch)
        if in_waves:
            usage += engine.usage()


def _wave(design: Design, done: int, total: int) -> int:
    """How many sit next, all seeing the same counts.

    Under a cap r, a question is open until it has had r·done students, and may then go to the
    whole wave. So the last waves shrink, for that to come to at most r·total + 1% of the students.
    """
    least = total * CAPPED_WAVE
    size = max(done * _WAVE, least)
    if design.max_exposure:
        size = min(size, design.max_exposure * (total - done) + least)
    return int(size)


def sit(engine: Engine, students: Students, progress: Progress = silent) -> None:
    """Answer until every sitting ends.

    A student's draw depends on the question, not the step, so that they answer it the same way
    under every design.
    """
    draws, items = Draws(students.seeds), engine.arrays.with_guessing.items
    scores = np.zeros(len(students), dtype=np.intp)
    most_steps = longest(engine.design, engine.arrays)
    step = 0
    while True:
        pending = engine.question
        rows = np.flatnonzero(pending != NONE)
        if not len(rows):
            return
        progress(1 - len(rows) / len(students) * max(1 - step / most_steps, 0))
        going = slice_if_all(rows, len(students))
        questions = pending[going]
        if students.scores is None:
            uniform = draws.uniform(rows, questions, DrawnFor.ANSWER)
            if engine.arrays.has_passages and not students.blind:
                passages = engine.arrays.passage[questions]
                uniform = hanging_together(
                    uniform, draws, rows, questions=questions, passages=passages
                )
            scores[going] = items.take(questions).sample(students.ability[going], uniform)
            if students.blind:
                scores[rows] = _blind_scores(engine.arrays, questions, uniform, scores[rows])
        else:
            scores[rows] = students.scores[rows, questions]
        engine.answer(scores)
        step += 1


def _blind_scores(arrays: BankArrays, questions: Ints, uniform: Floats, modelled: Ints) -> Ints:
    """All or nothing, with a blind guesser's mean. A table has no options, only its own floors."""
    mean, top = arrays.blind[questions, 0], arrays.top[questions]
    return np.where(mean > 0, np.where(uniform < mean / top, top, 0), modelled)


def is_retake(design: Design) -> bool:
    """Rules about a student's earlier sitting are tried on a second sitting."""
    return design.start_from_last or design.avoid_repeats


def _second_sitting(
    arrays: BankArrays, design: Design, students: Students, *, usage: Usage, cohort: int
) -> Engine:
    """An engine about to start, for students who have just sat once with other seeds."""
    earlier = replace(students, seeds=~students.seeds)
    first = Engine(arrays, design, earlier.seeds, start=earlier.start, usage=usage, cohort=cohort)
    sit(first, earlier)
    seen = np.zeros((len(students), len(arrays) + 1), dtype=bool)  # the last column takes the −1s
    np.put_along_axis(seen, first.answers().questions, True, axis=1)
    return Engine(
        arrays,
        design,
        students.seeds,
        start=first.result().ability if design.start_from_last else students.start,
        avoid=seen[:, :-1] if design.avoid_repeats else None,
        usage=usage,
        cohort=cohort,
    )
