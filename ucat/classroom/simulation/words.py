"""A simulation in plain words: how many questions it takes, and whether the bank will do."""

import math
from collections.abc import Iterator

import numpy as np

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.kinds import cut_text
from ucat.adaptive.design.storage import DEFAULT
from ucat.adaptive.figures import Figures, Guessers
from ucat.adaptive.gaps import NEAR
from ucat.adaptive.lengths import longest
from ucat.adaptive.simulation import CAPPED_WAVE, is_retake
from ucat.classroom.course.settings.settings import Settings
from ucat.measurement.models import Floats
from ucat.records import Ended
from ucat.text import count
from ucat.units import to_units, whole

_FEW = 0.05  # a share of students that no bank needs to serve well
_RIGHT_DECISIONS = 0.8  # the least share that is good enough
_COVERAGE = 0.6  # the same, for ranges that claim 68%
_GAP = 10  # units between two stretches of the scale that lack questions


def advice(
    arrays: BankArrays, design: Design, figures: Figures, *, needs: Floats, replayed: bool
) -> list[str]:
    """`needs` is what `unmet_needs` found. `replayed` says that the students were real."""
    lines = [
        _length(figures),
        _verdict(arrays, design, figures, needs, replayed=replayed),
        _accuracy(figures, replayed),
    ]
    if figures.correct_classification is not None:
        unsure = f"{figures.forced_classification:.0%} are borderline."
        if design.stops_when_sure:
            unsure = f"For {figures.forced_classification:.0%} the test ends before that is sure."
        lines.append(f"{figures.correct_classification:.0%} get the right result. {unsure}")
    if figures.guessers:
        lines.append(_guessing(design, figures.guessers))
    if is_retake(design):
        lines.append("These figures are for a student's second sitting.")
    return [*lines, _exposure(figures)]


def own_settings(settings: Settings) -> str:
    """A heading for the bank's own design. Its name is the one that the tables use."""
    design, rules, parts = settings.design, settings.rules, []
    if design.cuts:
        cuts = ", ".join(map(cut_text, design.cuts))
        parts.append(f"grades from {cuts}" if len(design.cuts) > 1 else f"pass mark {cuts}")
    if design.length:
        parts.append(count(design.length, "question"))
    if design.se:
        parts.append(f"precise to {design.se:g} units")
    if rules.practice:
        parts.append("practice")
    if rules.review:
        parts.append("review")
    if rules.time_limit:
        parts.append("1 minute" if rules.time_limit == 1 else f"{rules.time_limit:g} minutes")
    heading = f"Your settings ({design.name})"
    return f"{heading}: {', '.join(parts)}" if parts else heading


def _length(figures: Figures) -> str:
    low, high = figures.usual_lengths
    line = f"A test takes {count(low, 'question')}"
    if low < high:
        usual = count(whole(figures.mean_length), "question")
        line = f"A test takes about {usual} ({low} to {high} for nine students in ten)"
    unscored = whole(figures.mean_unscored)
    if not unscored:
        return f"{line}."
    return f"{line}, and {unscored} more that {'is' if unscored == 1 else 'are'} not scored."


def _accuracy(figures: Figures, replayed: bool) -> str:
    if replayed and figures.correlation is not None:
        return f"Measures correlate {figures.correlation:.3f} with those from all the questions."
    return (
        f"A measure is typically {figures.rmse:.1f} units from the truth, and its range holds the"
        f" truth for {figures.coverage:.0%} of students (68% is as it should be)."
    )


def _guessing(design: Design, guessers: Guessers) -> str:
    line = (
        f"A student who only guesses gets about {whole(guessers.percent)}%"
        f" ({whole(guessers.ability)} units)"
    )
    if guessers.passing is None:
        return f"{line}."
    succeed = "pass" if len(design.cuts) == 1 else "get above the lowest grade"
    return f"{line}, and {guessers.passing:.0%} of such students {succeed}."


def _wrong_results(design: Design, figures: Figures, *, replayed: bool) -> Iterator[str]:
    mend = (
        "Add questions" if design.guessing else f"Use the {DEFAULT} design, which allows for that"
    )
    by_chance = 2 * math.sqrt(_COVERAGE * (1 - _COVERAGE) / figures.students)
    if not replayed and figures.coverage < _COVERAGE - by_chance:
        why = "these students lie far from what the test expects. Set its starting level"
        if not design.guessing:
            why = f"students guess, and difficulties are unsure. {mend}"
        yield f"Its ranges are too narrow, because {why}."
    if figures.guessers and (figures.guessers.passing or 0) > _FEW:
        yield f"Guessing alone passes too often. {mend}."
    right = figures.correct_classification
    if right is not None and right < _RIGHT_DECISIONS:
        fewer = ", or use fewer grades" if len(design.cuts) > 1 else ""
        yield f"Only {right:.0%} of results are right: make the test longer{fewer}."


def _verdict(
    arrays: BankArrays, design: Design, figures: Figures, needs: Floats, *, replayed: bool
) -> str:
    faults = [
        *_wrong_results(design, figures, replayed=replayed),
        *_missed_targets(arrays, design, figures),
    ]
    if len(needs) > _FEW * figures.students:
        faults.append(_lacking(arrays, design, figures, needs))
    if design.max_exposure and figures.max_exposure > _exposure_limit(design, figures):
        faults.append("It has too few questions to keep under the exposure cap: add more.")
    if not faults:
        return "The bank is good enough for these students and settings."
    return " ".join(["The bank falls short for these students and settings.", *faults])


def _exposure_limit(design: Design, figures: Figures) -> float:
    """The cap is checked between sittings, so one student or one wave may pass it."""
    return (design.max_exposure or 1) + max(CAPPED_WAVE, 1 / figures.students)


def _missed_targets(arrays: BankArrays, design: Design, figures: Figures) -> Iterator[str]:
    most = longest(design, arrays)
    missed = 1 - figures.ended.get(Ended.PRECISION, 0) if design.se else 0
    run_out = figures.ended.get(Ended.EXHAUSTED, 0)
    if (design.se or design.cuts) and design.cover_topics and len(arrays.topics) > most:
        yield (
            f"It has {len(arrays.topics):,} topics, and a test of {most} can't cover them all, so"
            " none ends early: merge topics, or switch off covering them."
        )
    elif missed > _FEW:
        yield f"{missed:.0%} of students end without reaching the target of {design.se:g} units."
        if figures.ended.get(Ended.LENGTH, 0) > _FEW:
            yield f"The limit of {count(most, 'question')} stops them: raise it, or the target."
    if run_out > _FEW:
        yield f"{run_out:.0%} of tests run out of suitable questions."


def _lacking(arrays: BankArrays, design: Design, figures: Figures, needs: Floats) -> str:
    """Names the one or two stretches of the scale where most students lack questions."""
    in_order = np.sort(needs)
    stretches = np.split(in_order, np.flatnonzero(np.diff(in_order) > _GAP) + 1)
    largest = sorted(stretches, key=len)[-2:]
    wanted = " and ".join(_stretch(each) for each in sorted(largest, key=lambda each: each[0]))
    low, high = (whole(to_units(end)) for end in arrays.span)
    where = f"within {NEAR} units of the level they need"
    if design.stops_when_sure:
        where = "near a grade's mark" if len(design.cuts) > 1 else "near the pass mark"
    return (
        f"{len(needs) / figures.students:.0%} of students have too few questions {where}."
        f" Add questions at about {wanted}"
        f" (the bank runs from {low} to {high})."
    )


def _stretch(needs: Floats) -> str:
    low, high = (whole(end) for end in np.percentile(needs, [5, 95]))
    return f"{low} to {high}" if low < high else str(low)


def _exposure(figures: Figures) -> str:
    return (
        f"Tests draw on {figures.bank_usage:,} of the {count(figures.bank_size, 'question')}. The"
        f" most used one is seen by {figures.max_exposure:.0%} of students."
    )
