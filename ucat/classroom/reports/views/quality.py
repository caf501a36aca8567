"""What the test as a whole is fit for: its reliability, and whether it measures one thing."""

from collections.abc import Iterator

from ucat.classroom.display.blocks import Block, Finding
from ucat.classroom.reports.report import Report
from ucat.classroom.results.remeasuring import prior_sds
from ucat.measurement.dimensions import Contrast, first_contrast
from ucat.measurement.reliability import Reliability, reliability
from ucat.records import QuestionId
from ucat.text import some_of

_POLE = 5  # questions named at each end of a contrast
_FIT_FOR = (
    (0.9, "ranking these students, and decisions that matter for one of them"),
    (0.8, "grading, though a student near a boundary could fall on either side"),
    (
        0.6,
        "finding the strongest and the weakest, and following the class, but not for fine grades",
    ),
    (0.0, "following the class as a whole, but not for ranking these students"),
)


def reliability_of(report: Report) -> Reliability | None:
    """Of the complete sittings' measures."""
    rows = report.sittings
    return reliability(
        rows.measure.ability[rows.complete],
        rows.measure.se[rows.complete],
        prior_sds(rows.columns)[rows.complete],
    )


def contrast_of(report: Report) -> Contrast | None:
    return first_contrast(*report.analysis.telling_residuals())


def poles_of(report: Report, contrast: Contrast) -> list[list[QuestionId]]:
    questions = report.bank.questions
    return [[questions[index].id for index in pole] for pole in contrast.poles(_POLE)]


def fit_for(found: Reliability) -> str:
    use = next(words for least, words in _FIT_FOR if round(found.value, 2) >= least)
    return f"The test is fit for {use}."


def quality(report: Report) -> Iterator[Block]:
    if found := reliability_of(report):
        figures = f"Reliability {found.value:.2f}, separation {found.separation:.1f}."
        yield f"{figures} {fit_for(found)}"
    if (contrast := contrast_of(report)) is None:
        return
    strength = f"first contrast {contrast.eigenvalue:.1f}; by chance {contrast.by_chance:.1f}"
    if contrast.is_one_thing:
        yield f"Nothing suggests that the questions measure more than one thing ({strength})."
    else:
        one, other = map(some_of, poles_of(report, contrast))
        yield Finding(
            f"The bank may measure two things ({strength}). See what sets questions {one} apart "
            f"from {other}."
        )
