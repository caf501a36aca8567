"""A design: how a sitting starts, selects, estimates and stops."""

from collections.abc import Mapping
from dataclasses import dataclass

from ucat.adaptive.design.declaration import Option, ScreenForm, declared_in, setting
from ucat.adaptive.design.kinds import (
    DISTANCE,
    ON_THE_SCALE,
    Count,
    Cut,
    Cuts,
    NamedNumbers,
    Names,
    Number,
    OneOf,
    Switch,
    Text,
    is_percent,
)

STRUCTURED_SELECTIONS = (
    "two-stage", "flexilevel", "pyramidal", "robbins-monro", "stradaptive", "binet", "testlets",
)  # fmt: skip
SELECTIONS = (
    "band", "nearest", "match", "quasi-match", "mfi", "mpwi", "mei", "mepv", "mepwi",
    "progressive", "randomesque", "kl", "categories", *STRUCTURED_SELECTIONS,
)  # fmt: skip
ESTIMATORS = (
    "ucat-eap", "ucat", "halkitis", "mle", "wle", "map", "eap", "owen", "wright", "gsss", "dss",
    "zss",
)  # fmt: skip
BAYESIAN_SELECTIONS = ("mpwi", "mei", "mepv", "mepwi")
BAYESIAN_ESTIMATORS = ("ucat-eap", "map", "eap", "owen")
PASS_OR_FAIL = ("fail", "pass")
_RISK = Number(0.0001, 0.49)


@dataclass(frozen=True, kw_only=True)
class Design:
    """Values are in units, and lengths count scored questions. See docs/reference/designs.md."""

    name: str = setting("ucat", Text())
    description: str = setting("", Text())
    base: str = setting("ucat", Text())  # the named design that this one departs from

    # Selecting
    select: str = setting(
        "band",
        OneOf(SELECTIONS),
        option=Option("RULE", f"How to choose questions: {', '.join(SELECTIONS)}."),
        form=ScreenForm(
            "Selection rule",
            "How the next question is chosen (select). kl is by Kullback-Leibler information, and "
            "categories aims at every category of a rating scale.",
            choices={name: name for name in SELECTIONS},
        ),
    )
    band: float = setting(10.0, DISTANCE)
    candidates: int = setting(5, Count(1))
    acceleration: float = setting(0.0, Number(-10, 10))
    draw_up_to: str = setting("best", OneOf(("best", "own")))
    easy_start: int = setting(0, Count(0), off=0)
    off_level: int | None = setting(
        None,
        Count(2),
        off=None,
        form=ScreenForm(
            "A question far off level",
            "One question in this many aims 25 units below or above the student, to find holes "
            "and strengths (off_level).",
            off="never",
            prefix="one in ",
        ),
    )
    levels: int = setting(
        9,
        Count(2),
        form=ScreenForm(
            "Levels",
            "The bank is cut into this many, for two-stage, stradaptive, binet and testlets.",
            off="the design's own",
        ),
    )
    set_size: int = setting(
        5,
        Count(1),
        form=ScreenForm(
            "Size of a set",
            "Questions that are asked from one level together, in two-stage, binet and testlets "
            "(set_size).",
            off="the design's own",
            unit=" questions",
        ),
    )
    stride: float | None = setting(
        None,
        DISTANCE,
        off=None,
        form=ScreenForm(
            "Stride",
            "How far pyramidal moves after each answer, and robbins-monro after the first.",
            off="to suit the bank",
            unit=" units",
        ),
    )

    # Estimating
    estimate: str = setting(
        "ucat",
        OneOf(ESTIMATORS),
        option=Option("RULE", f"How to measure: {', '.join(ESTIMATORS)}."),
    )
    guessing: bool = setting(False, Switch())  # and difficulties that are unsure
    shrink_typed: bool = setting(False, Switch(), off=False)  # difficulties, to the bank's mean
    prior_sd: float = setting(10.0, Number(1, 100, "units"))
    step: float | None = setting(None, DISTANCE, off=None)
    search_z: float = setting(1.0, Number(0, 5))

    # Stopping
    se: float | None = setting(
        7.0,
        DISTANCE,
        off=None,
        option=Option("U", "Stop at this standard error, in units."),
        form=ScreenForm(
            "Stop at a precision of",
            "The test ends once the measure is known to within this many units. With four "
            "options, 7 takes about 20 questions, and 5 about 45.",
            off="not used",
            unit=" units",
        ),
    )
    min_length: int = setting(
        1,
        Count(1),
        off=1,
        option=Option("N", "Ask at least N questions."),
        form=ScreenForm("Fewest questions", "No test ends on its own before this.", off="1"),
    )
    max_length: int | None = setting(
        60,
        Count(1),
        off=None,
        option=Option("N", "Ask at most N questions."),
        form=ScreenForm("Most questions", "No test is longer than this.", off="no limit"),
    )
    length: int | None = setting(
        None,
        Count(1),
        off=None,
        option=Option("N", "Ask exactly N questions, with no other stopping rule."),
        form=ScreenForm(
            "Number of questions",
            "The same number for everyone, or as many as it takes to be sure of each student.",
            off="as many as it takes",
            unit=" questions",
        ),
    )
    alike: int | None = setting(15, Count(2), off=None)
    reach: float | None = setting(None, DISTANCE, off=None)
    far_se: float | None = setting(
        None,
        DISTANCE,
        off=None,
        form=ScreenForm(
            "Stop sooner far out, at",
            "This larger error will do for a student far from the bank's mean difficulty, as in "
            "Halkitis's test (far_se).",
            off="not used",
            unit=" units",
        ),
    )
    far: float = setting(
        15.0,
        DISTANCE,
        form=ScreenForm(
            "Far out begins at",
            "The distance from the bank's mean difficulty at which the rule above begins (far).",
            off="the design's own",
            unit=" units",
        ),
    )
    least_change: float | None = setting(
        None,
        DISTANCE,
        off=None,
        form=ScreenForm(
            "Stop at a change under",
            "The test ends once an answer moves the measure by less than this (least_change).",
            off="not used",
            unit=" units",
        ),
    )
    curtail: bool = setting(
        False,
        Switch(),
        off=False,
        form=ScreenForm(
            "Stop once it can't change",
            "With a pass mark: the test ends when the questions left can't change the result "
            "(curtail).",
        ),
    )
    full_length_for: str | None = setting(
        None,
        OneOf(("fails", "everyone")),
        off=None,
        form=ScreenForm(
            "Full length for",
            "With a pass mark: these go on to the most questions, however clear their result "
            "(full_length_for).",
            off="nobody",
            choices={"fails": "those who fail", "everyone": "everyone"},
        ),
    )

    # Classifying
    cuts: tuple[Cut, ...] = setting(
        (),
        Cuts(),
        off=(),
        option=Option(
            "U|P%", "A pass mark, in units or percent. Repeat it for several grades.", flag="cut"
        ),
        form=ScreenForm(
            "Pass mark",
            "A percent of the whole bank, as in 60%. Or a measure, where 100 is average. For "
            "several grades, type one mark a line.",
        ),
    )
    grades: tuple[str, ...] = setting(
        PASS_OR_FAIL,
        Names(),
        off=PASS_OR_FAIL,
        form=ScreenForm("Names of the grades", "With a pass mark: one name a line, lowest first."),
    )
    classify: str = setting(
        "aci",
        OneOf(("aci", "sprt", "measure")),
        option=Option("RULE", "How to decide: aci, sprt or measure."),
    )
    alpha: float = setting(0.05, _RISK, option=Option("P", "The risk of a wrong pass."))
    beta: float = setting(0.1, _RISK, option=Option("P", "The risk of a wrong fail (sprt)."))
    indifference: float = setting(
        2.5, DISTANCE, option=Option("U", "sprt tests the pass mark ± U.")
    )

    # Fitting the questions to the bank and the class, whatever the method
    max_exposure: float | None = setting(
        None,
        Number(0.001, 1, "(0.2 is a fifth of the students)"),
        off=None,
        option=Option("R", "Show no question to more than this share of students."),
        form=ScreenForm(
            "Limit a question's use",
            "No question goes to more than this percent of students. It needs a large bank.",
            off="no limit",
            unit="% of students",
            percent_of_one=True,
        ),
    )
    cover_topics: bool = setting(
        True,
        Switch(),
        form=ScreenForm(
            "Ask about every topic",
            "No test stops on precision before each topic has had a question.",
        ),
    )
    shares: Mapping[str, float] = setting(
        {},
        NamedNumbers("topics", Number(0, 100, "percent")),
        off={},
        form=ScreenForm(
            "Shares of the topics",
            "A topic, a colon and its percent of the test, one a line. The other topics share the "
            "rest.",
            off="as they come",
        ),
    )
    pretest: int = setting(
        2,
        Count(0),
        off=0,
        form=ScreenForm(
            "New questions to try out",
            "Questions on trial are slipped in unnoticed, and don't count.",
            unit=" a test, at most",
        ),
    )
    success_rate: float | None = setting(
        None,
        Number(50, 80, "percent"),
        off=None,
        form=ScreenForm(
            "Share of right answers",
            "From 50 to 80%. Usually it is about two in three. More is kinder, but slower.",
            off="as usual",
            unit="%",
        ),
    )
    warm_up: int = setting(
        0,
        Count(0),
        off=0,
        form=ScreenForm("Warm-up questions", "Easy questions at the start that don't count."),
    )
    start: float | None = setting(
        None,
        ON_THE_SCALE,
        off=None,
        form=ScreenForm(
            "Starting level",
            "Where the first question is aimed. 100 is average.",
            off="a little below the bank's middle",
            unit=" units",
        ),
    )
    start_from_last: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Start from the last result",
            "A student who has sat before starts at their last measure.",
        ),
    )
    prior_from: str = setting(
        "",
        Text(),
        off="",
        option=Option("COLUMN", "Start each student where this column of the roster predicts."),
        form=ScreenForm(
            "Start from a column",
            "A column of numbers in the class's list, such as last year's mark. Each student "
            "starts where it predicts, once 20 others have sat (prior_from).",
            off="not used",
        ),
    )
    avoid_repeats: bool = setting(
        False,
        Switch(),
        form=ScreenForm(
            "Avoid repeats in a retest",
            "A student's earlier questions aren't asked again while others will serve.",
        ),
    )

    @property
    def is_structured(self) -> bool:
        return self.select in STRUCTURED_SELECTIONS

    @property
    def uses_prior(self) -> bool:
        return self.estimate in BAYESIAN_ESTIMATORS or self.select in BAYESIAN_SELECTIONS

    @property
    def has_common_prior(self) -> bool:
        """Whether a student's own start only aims the first questions, and is no prior's mean."""
        return self.estimate == "ucat-eap"

    @property
    def cuts_are_percents(self) -> bool:
        return any(map(is_percent, self.cuts))

    @property
    def stops_when_sure(self) -> bool:
        """Whether a sitting ends on its decision, and not on its precision."""
        return bool(self.cuts) and self.classify != "measure"

    @property
    def uses_sprt(self) -> bool:
        return bool(self.cuts) and self.classify == "sprt"


DESIGN_SETTINGS = declared_in(Design)
# These suit the test to the bank and the class, so they outlast a change of method.
ANY_METHOD = (
    "max_exposure", "cover_topics", "shares", "pretest", "success_rate", "warm_up", "start",
    "start_from_last", "prior_from", "avoid_repeats",
)  # fmt: skip
