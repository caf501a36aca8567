import json

import pytest

from tests.support import make_bank, write_bank
from ucat.cli.main import main

DECISIONS = ("correct_classification", "forced_classification", "mean_length_unforced")


@pytest.fixture
def bank(tmp_path):
    return write_bank(tmp_path, make_bank(120))


@pytest.fixture
def simulate(capsys, monkeypatch):
    monkeypatch.setattr("ucat.cli.main.prepare_process", lambda: None)

    def run(source, options="", *more, status=0):
        with pytest.raises(SystemExit) as caught:
            main(["simulate", str(source), *options.split(), *map(str, more)])
        out, err = capsys.readouterr()
        assert caught.value.code == status, err
        return err if status else json.loads(out) if "--json" in options else out

    return run


def test_the_same_seed_gives_the_same_figures_in_either_scale(simulate, bank):
    first = simulate(bank, "--students 300 --seed 5 --json")
    assert first == simulate(bank, "--students 300 --seed 5 --json")
    assert first["rmse"] != simulate(bank, "--students 300 --seed 6 --json")["rmse"]
    logits = simulate(bank, "--students 300 --seed 5 --json --logits")
    assert (logits["rmse"], logits["bias"]) == pytest.approx(
        (first["rmse"] / 10, first["bias"] / 10)
    )
    assert 6 < first["rmse"] < 8 and 13 <= first["mean_length"] < 17
    assert [first[key] for key in DECISIONS] == [None] * 3


def test_one_student_gives_valid_json(simulate, bank):
    got = simulate(bank, "--students 1 --length 4 --cut 100 --json")
    assert (got["bank_usage"], got["max_exposure"], got["correlation"]) == (4, 1, None)


def test_designs_stand_side_by_side(simulate, bank):
    options = "--students 100 --design ucat --design mastery"
    ucat, mastery = simulate(bank, options + " --json")["designs"]
    assert ucat["rmse"] == simulate(bank, "--students 100 --json")["rmse"]
    assert mastery["correct_classification"] > 0.8
    text = simulate(bank, options)
    assert ["In", "units", "ucat", "mastery"] in [line.split() for line in text.splitlines()]
    assert "A test takes about 14 questions" in text and "█" in text
    assert max(map(len, text.splitlines())) <= 80


def test_other_students_and_the_banks_own_settings(simulate, bank):
    bank.with_suffix(".settings.toml").write_text("length = 7\n", encoding="utf-8")
    got = simulate(bank, "--students 50 --mean 120 --sd 0 --json")
    assert got["mean_length"] == 7
    assert [level["ability"] for level in got["along_scale"]] == [120]


def test_a_replay_of_the_whole_test_is_the_whole_test(simulate, tmp_path):
    items, scores = tmp_path / "items.csv", tmp_path / "scores.csv"
    items.write_text("item,b\nw,-1\nx,0\ny,1\nz,2\n", encoding="utf-8")
    scores.write_text("who,y,x,w\nA,0,0,1\nB,0,1,1\nC,1,1,1\nD,,1,1\n", encoding="utf-8")
    got = simulate(items, "--length 3 --json --replay", scores)
    assert (got["students"], got["bank_size"], got["success_rate"]) == (3, 3, 6 / 9)
    assert (got["rmse"], got["correlation"]) == pytest.approx((0, 1), abs=1e-6)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--students 0", "must be from 1"),
        ("--students 99999999999", "must be from 1"),
        ("--length 500", "the bank has only 120"),
        ("--alpha 0.1", "without a pass mark"),
        ("--replay x.csv --students 5", "leave out --students"),
    ],
)
def test_wrong_usage(simulate, bank, options, words):
    assert words in simulate(bank, options, status=2)
