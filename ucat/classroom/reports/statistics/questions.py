"""A row for each question: use, fit, displacement, drift, choices and a suspected key."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ucat.classroom.course.difficulty_line import line_of
from ucat.classroom.reports.statistics.analysis import ClassAnalysis
from ucat.classroom.reports.statistics.typed_answers import TypedGroup, typed_groups
from ucat.files.history.coded import narrow
from ucat.measurement.batches import counts_of, order_by
from ucat.measurement.contrasts import drift
from ucat.measurement.discrimination import discriminations
from ucat.measurement.displacement import Displacement, displacements, fit_after_displacement
from ucat.measurement.fit import MeanSquares, critical_z
from ucat.measurement.leave_one_out import LeaveOneOut
from ucat.measurement.models import Bools, Ints, finite_or_none
from ucat.measurement.wrong_keys import suspect_keys
from ucat.records import MAX_OPTIONS, MIN_OPTIONS, Measure, Question
from ucat.text import shorten
from ucat.units import span_to_units, to_logits, to_units, whole

NARROW = 4  # units each way: a pretest question with such a range can be promoted
_BLUNT = 1 / 3  # of the model's slope. With guessing, even answers at random have an infit near 1.


class Gap(NamedTuple):
    """In units. Positive is harder."""

    size: float
    se: float


class OptionUse(NamedTuple):
    chosen: int
    ability: float | None  # the choosers' mean in units, going by their other answers


@dataclass(slots=True, eq=False, kw_only=True)
class QuestionRow:
    question: Question
    asked: int
    right: int  # answers with the top score
    options: list[OptionUse] = field(default_factory=list)
    typed: list[TypedGroup] = field(default_factory=list)
    infit: float | None = None
    outfit: float | None = None
    discrimination: float | None = None  # its slope, as a multiple of the model's
    displacement: Gap | None = None
    displaced: bool = False  # no flag: the question is sound, and recalibration mends its rating
    drift: Gap | None = None
    dif: dict[str, Gap] = field(default_factory=dict)  # each group against the others
    suggested_key: int | None = None
    key_doubt: float | None = None  # the chance that the key is wrong
    flags: dict[str, str] = field(default_factory=dict)  # each kind, in plain words

    @property
    def likely_right(self) -> list[TypedGroup]:
        """Typed answers that are marked wrong, but look right."""
        return [group for group in self.typed if group.likely]

    @property
    def doubt(self) -> str:
        """What speaks against its key or its accepted answers, in words. Usually nothing."""
        return self.flags.get("wrong key") or self.flags.get("typed answer", "")

    @property
    def calibrated(self) -> Measure | None:
        """The bank's difficulty and range, if a recalibration wrote them."""
        q = self.question
        if q.range is None or q.se is None:
            return None
        return Measure(q.difficulty, (q.range[1] - q.range[0]) / 2)

    @property
    def observed(self) -> Measure | None:
        """The difficulty that this history's answers alone would give."""
        gap = self.displacement
        return gap and Measure(self.question.difficulty + gap.size, gap.se)

    @property
    def on_trial(self) -> bool:
        return self.question.pretest and not self.question.retired

    @property
    def trial(self) -> Measure | None:
        """A pretest question's difficulty so far."""
        if not self.on_trial:
            return None
        return self.calibrated if is_narrow(self.calibrated) else self.observed or self.calibrated

    @property
    def settled(self) -> bool:
        """A pretest question that has had enough answers, and whose key isn't in doubt."""
        return is_narrow(self.trial) and not self.suggested_key and not self.likely_right


def is_narrow(difficulty: Measure | None) -> bool:
    return difficulty is not None and whole(difficulty.se) <= NARROW


def gaps(logits: Displacement) -> list[Gap | None]:
    sizes = finite_or_none(span_to_units(logits.size))
    pairs = zip(sizes, span_to_units(logits.se).tolist(), strict=True)
    return [None if size is None else Gap(size, se) for size, se in pairs]


def question_rows(analysis: ClassAnalysis) -> list[QuestionRow]:
    """In the bank's order, with their counts and any doubt about their keys."""
    questions, answers = analysis.bank.questions, analysis.answers
    # Counted by the distinct answer, of which there are far fewer.
    meanings, codes = answers.meanings, answers.recorded.codes
    times = counts_of(codes, len(meanings.question))
    top = meanings.score == analysis.arrays.items.top[meanings.question]
    asked, right = (
        np.bincount(meanings.question, each, len(questions)).astype(int).tolist()
        for each in (times, np.where(top, times, 0))
    )
    rows = [
        QuestionRow(question=each, asked=asked[index], right=right[index])
        for index, each in enumerate(questions)
    ]
    _add_options(analysis, rows, times)
    _add_keys(analysis, rows)
    _add_typed(analysis, rows)
    return rows


def add_statistics(analysis: ClassAnalysis, rows: list[QuestionRow]) -> Displacement:
    """The rest of each row. Returns the displacements, in logits."""
    answers, question, time = _by_question(analysis)
    displacement = displacements(answers, question, len(rows))
    for row, gap, flagged in zip(rows, gaps(displacement), displacement.flagged(), strict=True):
        row.displacement, row.displaced = gap, bool(flagged) and not row.suggested_key
    slopes = finite_or_none(discriminations(answers, question, displacement))
    for row, slope in zip(rows, slopes, strict=True):
        row.discrimination = slope
    drifts = drift(answers, question, len(rows), time)
    for row, gap, flagged in zip(rows, gaps(drifts), drifts.flagged(), strict=True):
        row.drift = gap
        if gap and flagged:
            row.flags["drift"] = f"has become {'harder' if gap.size > 0 else 'easier'} over time"
    discerning = fit_after_displacement(answers, question, displacement)
    del answers, question, time  # before the residuals take as much memory again
    _add_fit(analysis, rows, discerning)
    return displacement


def _by_question(analysis: ClassAnalysis) -> tuple[LeaveOneOut, NDArray[Any], NDArray[Any]]:
    """The telling answers, with each one's question and rank in time."""
    given, questions = analysis.answers, len(analysis.bank)
    order = order_by(given.question, questions)
    if not analysis.telling.all():
        order = order[analysis.telling[order]]
    question = narrow(given.question, questions)[order]
    time = narrow(analysis.time_rank, len(analysis.time_rank))[given.sitting][order]
    return analysis.leave_one_out.only(order), question, time


def _add_options(analysis: ClassAnalysis, rows: list[QuestionRow], times: Ints) -> None:
    width = MAX_OPTIONS + 1  # the first column is for answers with no recorded choice
    meanings, codes = analysis.answers.meanings, analysis.answers.recorded.codes
    cell = meanings.question * width + meanings.choice
    chosen = np.bincount(cell, times, len(rows) * width).astype(int)
    abilities = counts_of(codes, len(times), analysis.leave_one_out.ability)
    total = np.bincount(cell, abilities, len(chosen))
    means = finite_or_none(to_units(total / np.where(chosen, chosen, np.nan)))
    counts = chosen.tolist()
    for index, row in enumerate(rows):
        first = index * width + 1
        span = slice(first, first + len(row.question.options))
        row.options = list(map(OptionUse, counts[span], means[span]))


def _add_typed(analysis: ClassAnalysis, rows: list[QuestionRow]) -> None:
    for position, groups in typed_groups(analysis).items():
        row = rows[position]
        row.typed = groups
        if row.likely_right:
            group = row.likely_right[0]
            who = "most" if 2 * group.times > row.asked else "strong"
            said = f'{who} students type "{shorten(group.text, 30)}", which is marked wrong'
            row.flags["typed answer"] = said


def _add_keys(analysis: ClassAnalysis, rows: list[QuestionRow]) -> None:
    questions = analysis.bank.questions
    one_key = np.array([q.key > 0 and not q.scores for q in questions], dtype=bool)
    meanings = analysis.answers.meanings
    judged = (meanings.choice > 0) & one_key[meanings.question]
    known: Bools | slice = slice(None)  # which copies nothing
    if not judged.all() or analysis.remembered.any():
        known = judged[analysis.answers.recorded.codes] & ~analysis.remembered
    found = suspect_keys(
        analysis.answers.question[known],
        analysis.answers.choice[known],
        analysis.leave_one_out.ability[known],
        key=np.array([q.key or 1 for q in questions]),
        options=np.array([len(q.options) or MIN_OPTIONS for q in questions]),
        rated=to_logits(np.array([_as_typed(q) for q in questions], dtype=float)),
        floor=analysis.arrays.model.floor if analysis.allows_for_guessing else 0.0,
    )
    for row, option, chance in zip(
        rows, found.option.tolist(), finite_or_none(found.chance), strict=True
    ):
        row.key_doubt = chance
        if option:
            row.suggested_key = option
            row.flags["wrong key"] = _key_words(row, option)


def _as_typed(question: Question) -> float:
    """The teacher's own rating: a recalibration under a wrong key would have spoiled its own."""
    line = line_of(question)
    return next((value for value in reversed(line) if value.is_typed), line[0]).difficulty


def _key_words(row: QuestionRow, option: int) -> str:
    key = row.question.key
    rival, keyed = row.options[option - 1], row.options[key - 1]
    who = "most" if 2 * rival.chosen > row.asked else "many"
    if rival.ability is not None and keyed.ability is not None and rival.ability > keyed.ability:
        who = "strong"
    chosen, said = (f'"{shorten(row.question.options[n - 1], 30)}" ({n})' for n in (option, key))
    return f"{who} students choose {chosen}, but the key says {said}"


def _add_fit(analysis: ClassAnalysis, rows: list[QuestionRow], discerning: MeanSquares) -> None:
    """The usual mean squares are shown, but `discerning` ones and a low slope raise the flag.

    The usual ones swell with a wrong rating, and for a question that isn't part of the measure.
    """
    residuals, _, question = analysis.telling_residuals()
    usual = residuals.mean_squares(question, len(rows))
    pretest = np.array([row.question.pretest for row in rows], dtype=bool)
    infits = finite_or_none(np.where(pretest, discerning.infit, usual.infit))
    outfits = finite_or_none(np.where(pretest, discerning.outfit, usual.outfit))
    needed = critical_z(int(np.isfinite(discerning.infit).sum()), sides=1)
    blunt = np.array([row.discrimination for row in rows], dtype=float) < _BLUNT
    noisy = blunt & (discerning.infit_t > needed)
    for row, infit, outfit, flagged in zip(rows, infits, outfits, noisy, strict=True):
        row.infit, row.outfit = infit, outfit
        if flagged and not row.suggested_key and not row.likely_right:
            row.flags["misfit"] = "doesn't tell strong students from weak ones well"
