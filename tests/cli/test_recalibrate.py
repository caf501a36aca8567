import numpy as np
import pytest

from tests.classes import adaptive_class, bank_at, course_of
from tests.support import make_sitting
from ucat.cli import recalibrate
from ucat.measurement.calibration import optimising


@pytest.fixture
def course(tmp_path):
    random = np.random.default_rng(0)
    truth = random.normal(0, 1.2, 20)
    bank = bank_at(random.normal(truth, 0.6))
    return course_of(tmp_path, bank, adaptive_class(bank, truth, random.normal(size=30), random))


def contents(course):
    return course.path.read_bytes(), course.history.path.read_bytes()


def test_json_in_units_and_logits(ucat, course):
    before = contents(course)
    found = ucat("recalibrate", course.path, course.history.path, "--dry-run", "--json").json
    logits = ucat("recalibrate", course.path, "--dry-run", "--json", "--logits").json
    assert (found["method"], found["converged"], found["written"]) == ("marginal", True, False)
    assert contents(course) == before
    first = course.read_history().sittings[0]
    assert found["sittings"][0]["name"] == first.name
    assert found["sittings"][0]["before"] == first.measure.ability
    assert found["mean_ability_after"] == pytest.approx(found["mean_ability_before"], abs=1e-4)
    assert logits["mean_ability_after"] == pytest.approx((found["mean_ability_after"] - 100) / 10)
    for question in found["questions"]:
        assert question["before"] == course.bank[question["id"]].difficulty
    for part in ("questions", "sittings"):
        for units, same in zip(found[part], logits[part], strict=True):
            assert same["after"] == pytest.approx((units["after"] - 100) / 10)
            assert same["se"] == pytest.approx(units["se"] / 10)


def test_a_script_saves_without_asking_and_can_undo(ucat, course):
    before = contents(course)
    result = ucat("recalibrate", course.path)
    assert result.code == 0 and "Puzzle number 1?" in result.out and "Saved" in result.out
    after = contents(course)
    assert after[0] != before[0] and after[1] != before[1]
    assert "nothing to save" in ucat("recalibrate", course.path).out
    assert "30 sittings have their earlier values" in ucat("recalibrate", course.path, "--undo").out
    assert contents(course) == before
    assert ucat("recalibrate", course.path, "--undo").code == 1


@pytest.mark.parametrize(
    ("reply", "options", "saved"), [(False, [], False), (True, [], True), (False, ["--yes"], True)]
)
def test_a_person_is_asked(ucat, course, monkeypatch, reply, options, saved):
    monkeypatch.setattr(recalibrate, "interactive", lambda: True)
    monkeypatch.setattr(recalibrate, "confirm", lambda question: reply)
    before = contents(course)
    assert ucat("recalibrate", course.path, *options).code == 0
    assert (contents(course) != before) == saved


def test_jmle_on_adaptive_sittings_says_what_it_does(ucat, course):
    assert "jmle is for paper tests" in ucat("recalibrate", course.path, "--method", "jmle").out


def test_a_sitting_still_in_its_journal_is_reported(ucat, course):
    ucat("run", course.path, "--plain", stdin="Ann\n1\n2\n")
    found = ucat("recalibrate", course.path, "--json").json
    assert {"what": "sittings", "count": 1, "why": "unfinished", "which": ["Ann"]} in found[
        "left_out"
    ]
    assert len(found["sittings"]) == 30


def test_a_sitting_with_no_measure_gets_one(ucat, course):
    course.add_sittings([make_sitting(course.bank, "[b]Ann", {1: 1, 2: 3}, measure=None)])
    assert "[b]Ann" in ucat("recalibrate", course.path, "--dry-run", "--logits").out
    last = ucat("recalibrate", course.path, "--json").json["sittings"][-1]
    assert last["before"] is None and 50 < last["after"] < 150
    assert not ucat("recalibrate", course.path, "--json").json["written"]


def test_an_undo_as_json_counts_what_went_back(ucat, course):
    before = course.bank.questions
    ucat("recalibrate", course.path)
    course.reload()
    changed = sum(old != new for old, new in zip(before, course.bank.questions, strict=True))
    undone = ucat("recalibrate", course.path, "--undo", "--json").json
    assert undone == {"undone": {"questions": changed, "sittings": 30, "edited": 0}}


def test_faults_and_wrong_usage(ucat, course, monkeypatch):
    before = contents(course)
    assert ucat("recalibrate", course.path, "--method", "pairwise").code == 2
    assert ucat("recalibrate", course.path, "--undo", "--dry-run").code == 2
    missing = ucat("recalibrate", course.path, course.path.with_name("typo.txt"))
    assert missing.code == 1 and "no such file" in missing.err
    monkeypatch.setattr(optimising, "MAX_ITERATIONS", 1)
    result = ucat("recalibrate", course.path, "--json")
    assert (result.code, result.json["converged"]) == (1, False) and "didn't settle" in result.err
    assert contents(course) == before
