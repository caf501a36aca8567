"""`--design` changes how a test measures, and leaves its rules and its people alone."""

import pytest

from tests.support import write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.recorded import design_of, rules_of
from ucat.classroom.course.settings.settings import Settings

ANSWERS = "1\n2\n3\n" * 20


@pytest.fixture
def bank(tmp_path):
    path = write_bank(tmp_path)
    saved = Settings().override(time_limit=10, extra_time={"Ann": 5}, class_list=["Ann", "Ben"])
    Course(path).save_settings(saved.override(length=3))
    return path


def test_a_named_design_keeps_the_class_list_and_the_time(ucat, bank):
    out = ucat("run", bank, "--design", "bayesian", stdin="Zed\nAnn\n" + ANSWERS).out
    assert "isn't on the class list" in out and "You have 15 minutes" in out
    (sitting,) = Course(bank).read_history().sittings
    assert (sitting.name, design_of(sitting).select) == ("Ann", "mepv")
    assert len(sitting.answers) > 3


def test_a_design_file_changes_only_the_rules_that_it_states(ucat, bank, tmp_path):
    own = tmp_path / "own.toml"
    own.write_text('base = "owen"\ntime_limit = 20\nfeedback = "score"\n')
    out = ucat("run", bank, "--design", own, stdin="Zed\nAnn\n" + ANSWERS).out
    assert "isn't on the class list" in out and "You have 25 minutes" in out
    (sitting,) = Course(bank).read_history().sittings
    assert (design_of(sitting).estimate, rules_of(sitting).feedback) == ("owen", "score")


def test_a_pass_mark_in_percent_and_one_that_lacks_its_sign(ucat, tmp_path):
    bank = write_bank(tmp_path)
    for command in ("run", "simulate"):
        refused = ucat(command, bank, "--cut", "60", stdin="Ben\n" + ANSWERS)
        assert refused.code == 2 and "as in 60%" in " ".join(refused.err.split())
    assert not ucat("run", bank, "--cut", "60%", stdin="Ann\n" + ANSWERS).err
    (sitting,) = ucat("report", bank, "--json").json["sittings"]
    assert sitting["percent"] < 60 and (sitting["decision"], sitting["incomplete"]) == (
        "fail",
        False,
    )
