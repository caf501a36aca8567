from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.adaptive.banks import WIDE, arrays_of, design
from tests.support import ROOT
from ucat.adaptive.design.declaration import from_data, to_data
from ucat.adaptive.design.design import Design
from ucat.adaptive.design.feasibility import check_design
from ucat.adaptive.design.storage import NAMES, named_design
from ucat.classroom.course.plan.file import plan_to_toml
from ucat.classroom.course.plan.plan import Plan
from ucat.classroom.course.settings.file import from_toml
from ucat.classroom.course.settings.line import settings_line
from ucat.classroom.course.settings.recorded import design_of, rules_of
from ucat.classroom.course.settings.rules import Rules
from ucat.classroom.course.settings.settings import SETTINGS, Settings
from ucat.errors import FaultyFile, UsageError
from ucat.records import Ended, Sitting
from ucat.text import name_key, one_line

NAME = st.text(min_size=1).filter(lambda text: any(c.isalnum() for c in text))
CHANGES = st.sampled_from(
    [
        *({"length": 12}, {"length": False}, {"se": 4.5}, {"se": False}, {"alike": False}),
        *({"cuts": [90, 110]}, {"cuts": [95]}, {"cuts": False}, {"grades": False}),
        *({"classify": "sprt"}, {"classify": "aci"}, {"alpha": 0.3173105}, {"beta": 0.2}),
        *({"min_length": 70}, {"max_length": 3}, {"max_length": False}, {"reach": False}),
        *({"select": "progressive", "acceleration": 1}, {"select": "mfi"}, {"estimate": "eap"}),
        *({"time_limit": 20}, {"cover_topics": False}, {"pretest": False}, {"shares": {"a.b": 9}}),
    ]
)


def settings(name="ucat", /, **values):
    return Settings(named_design(name)).override(**values)


def with_changes(start, changes):
    for change in changes:
        with suppress(UsageError):
            start = start.override(**change)
    return start


def recorded(**stored):
    return Sitting(id="1", name="Ann", answers=(), measure=None, ended=Ended.STOPPED, **stored)


@pytest.mark.parametrize("name", NAMES)
def test_a_named_design_is_a_teachers_file_that_runs_on_an_ordinary_bank(name):
    text = (ROOT / "ucat/adaptive/design/named" / f"{name}.toml").read_text(encoding="utf-8")
    assert replace(from_toml(text, f"{name}.toml").design, base=name) == named_design(name)
    assert design(name).description.endswith(".") and settings_line(settings(name)) == name
    check_design(design(name), arrays_of(WIDE[::10]))


@given(st.sampled_from(NAMES), st.lists(CHANGES, max_size=5), st.text(), NAME)
def test_settings_survive_writing_and_reading(name, changes, text, student):
    start = settings(name, description=text, class_list=[student], extra_time={student: 5})
    chosen = with_changes(start, changes)
    assert from_toml(plan_to_toml(Plan(settings=chosen)), "other.toml") == chosen


AWKWARD = st.text(st.sampled_from('a "“\\/,()\n\x7f') | st.characters())


@given(
    st.sampled_from(NAMES),
    st.lists(CHANGES, max_size=5),
    AWKWARD,
    st.lists(AWKWARD.filter(name_key), min_size=3, max_size=3, unique_by=name_key),
    st.floats(50, 150),
)
def test_a_sitting_gives_back_its_design_and_rules_whatever_its_line_says(
    base, changes, name, grades, start
):
    chosen = with_changes(settings(base, name=name, start=start, review=True), changes)
    if chosen.design.cuts:
        chosen = chosen.override(grades=grades[: len(chosen.design.cuts) + 1])
    sitting = recorded(
        design="retyped (by hand)",
        design_data=one_line(to_data(chosen.design)),
        rules_data=one_line(to_data(chosen.rules)),
    )
    assert design_of(sitting) == replace(chosen.design, description="")
    assert rules_of(sitting) == chosen.rules


def test_the_defaults_that_stored_sittings_rely_on_never_change():
    assert to_data(Design(se=7, max_length=60, alike=15, select="band", estimate="ucat")) == "{}"
    stored = from_data(Design, "{}")
    assert (stored.prior_sd, stored.band, stored.search_z, stored.min_length) == (10, 10, 1, 1)
    assert (stored.classify, stored.alpha, stored.beta) == ("aci", 0.05, 0.1)
    assert (stored.indifference, stored.grades) == (2.5, ("fail", "pass"))


def test_the_historys_line_names_the_grades():
    chosen = settings(name="mine", cuts=[105], grades=["again", 'B1, "good"'])
    assert settings_line(chosen) == r'mine (from ucat, cuts 105, grades "again"/"B1, \"good\"")'


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("", {"estimate": "ucat", "se": 7}),
        ("owen (se 4.5, start 91.25)", {"estimate": "owen", "se": 4.5, "start": 91.25}),
        ("ucat (length 20, extra time, class list)", {"length": 20, "se": None, "alike": None}),
        ("mastery (no cuts)", {"estimate": "eap", "cuts": (), "se": 7}),
        ("ucat (cuts 90/110)", {"se": None, "grades": ("grade 1", "grade 2", "grade 3")}),
        (r'"a (b)" (from wright, grades "no"/"B1, \"x\"")', {"grades": ("no", 'B1, "x"')}),
    ],
)
def test_a_line_of_history_format_1_gives_its_design(line, values):
    found = design_of(recorded(design=line))
    assert {name: getattr(found, name) for name in values} == values


def test_a_line_of_history_format_1_gives_its_rules():
    sitting = recorded(design="ucat (practice, feedback score, time limit 30, bands)")
    assert rules_of(sitting) == Rules(practice=True, feedback="score", time_limit=30)


@pytest.mark.parametrize(
    "stored",
    [
        *({"design": line} for line in ("mine", "owen (", "owen (se x)", "owen (se 1x)")),
        *({"design": line} for line in ("owen ( )", "owen (se 5, checked by me)")),
        *({"design_data": data} for data in ("{", "[]", '{"se": "x"}', '{"unheard_of": 1}')),
    ],
)
def test_a_design_that_cannot_be_read_is_never_taken_for_the_default(stored):
    assert design_of(recorded(**stored)) is None


def test_a_file_departs_from_its_base_and_takes_its_own_name():
    found = from_toml('base = "missouri"\nreach = false\n[bands]\nB1 = 105\n', "dir/mine.toml")
    assert (found.design.name, found.design.reach, found.design.max_length) == ("mine", None, 20)
    assert settings_line(found) == "mine (from missouri, no reach, bands)"


def test_every_fault_of_a_file_is_listed_with_its_line():
    text = (
        'base = "x"\nmax-lenght = 3\nse = "7"\nsuccess_rate = 95\nlength = 4\nalike = 3\nreview = 1'
    )
    with pytest.raises(FaultyFile) as caught:
        from_toml(text, "mine.toml")
    assert [fault.line for fault in caught.value.faults] == [1, 2, 3, 4, 6, 7]
    assert "mine.toml:2: 'max-lenght' is not a setting. Did you mean 'max_length'?" in str(
        caught.value
    )


@pytest.mark.parametrize(
    "line", ["select = mfi", "se = nan", "length = inf", "cuts = [[1]]", "base = [1]", "shares = 3"]
)
def test_malformed_lines_are_plain_faults(line):
    with pytest.raises(FaultyFile, match=r"^mine\.toml:2: "):
        from_toml(f"# mine\n{line}\n", "mine.toml")


def test_options_imply_what_the_commands_promise():
    fixed = design("missouri", length=9)
    assert (fixed.se, fixed.max_length, fixed.alike, fixed.reach) == (None,) * 4
    assert settings(length=9).override(length=False).design == design("ucat")
    assert settings(length=9).override(se=5).design == design("ucat", se=5)
    assert (design(cuts=[105]).se, design(cuts=[105]).grades) == (None, ("fail", "pass"))
    assert settings(cuts=[105], alpha=0.1).override(cuts=False).design == design("ucat")
    assert design(cuts=[110, 90]).grades == ("grade 1", "grade 2", "grade 3")
    assert design(cuts=[100], indifference=3).classify == "sprt"
    assert design("wright", classify="sprt").alpha == 0.05
    assert design(min_length=80).max_length == 80


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"length": 9, "se": 5}, "se can't apply"),
        ({"length": 9, "max_length": 20}, "max_length can't apply"),
        ({"cuts": [100], "se": 5}, "stops on its decision"),
        ({"alpha": 0.05}, "without a pass mark"),
        ({"classify": "sprt"}, "without a pass mark"),
        ({"cuts": [100], "classify": "aci", "beta": 0.1}, "without classify = sprt"),
        ({"min_length": 9, "max_length": 8}, "is above max_length"),
        ({"cuts": [100, 102], "classify": "sprt"}, "closer than twice"),
        ({"cuts": [100], "classify": "sprt", "success_rate": 70}, "success_rate can't apply"),
        ({"cuts": [100], "grades": ["C", "B", "A"]}, "needs 2 names"),
        ({"shares": {"A": 70, "B": 40}}, "add up to 110%"),
        ({"candidates": 3}, "without select = randomesque"),
        ({"max_exposure": 20}, "from 0.001 to 1"),
        ({"length": 0}, "whole number from 1"),
    ],
)
def test_contradictory_or_unused_options_are_refused(options, words):
    with pytest.raises(UsageError, match=words):
        design(**options)


def test_the_summary_names_no_student():
    rules = settings(length=20, time_limit=30, extra_time={"Ann": 5}, class_list=["Ann"])
    assert settings_line(rules) == "ucat (length 20, time limit 30, extra time, class list)"


@pytest.mark.parametrize(
    ("options", "columns", "words"),
    [
        ({"length": 19, "warm_up": 2}, {}, "21 questions, counting the warm-up"),
        ({"length": 10, "max_exposure": 0.2}, {}, "Raise max_exposure to 0.5"),
        ({}, {"pretest": [True] * 20}, "no question that counts"),
        ({"estimate": "wright"}, {"c": [0.2] * 20}, "for Rasch questions"),
        ({"estimate": "owen"}, {"scores": [(0, 1, 2, 0)] * 20}, "partial-credit"),
        ({"estimate": "owen"}, {"guess": [-1] * 20, "omega": [0.2] * 20}, "omega"),
        ({"cuts": [500]}, {}, "far from every question"),
        ({"shares": {"River": 50}}, {"topic": ["Rivers"] * 20}, "Did you mean 'Rivers'"),
        ({"shares": {"A": 50}}, {"topic": ["A"] * 20}, "no other topic is left"),
        ({"shares": {"A": 50}}, {"topic": ["A"] * 3 + ["B"] * 17}, "'A' has 3 questions, too few"),
    ],
)
def test_what_a_bank_cannot_give_is_refused(options, columns, words):
    with pytest.raises(UsageError, match=words):
        check_design(design(**options), arrays_of([0] * 20, **columns))


def test_every_reason_is_given_at_once():
    with pytest.raises(UsageError) as caught:
        check_design(design(length=50, cuts=[500], shares={"A": 5}), arrays_of([0] * 20))
    assert len(str(caught.value).splitlines()) == 3


def test_the_manual_describes_every_key():
    pages = [ROOT / "docs/reference" / name for name in ("designs.md", "settings.md")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [name for name in SETTINGS if f"`{name}`" not in manual] == []


def test_a_number_of_thousands_of_digits_is_a_fault():
    with pytest.raises(FaultyFile, match=r"own\.toml:1"):
        from_toml("length = " + "9" * 5000, "own.toml")
