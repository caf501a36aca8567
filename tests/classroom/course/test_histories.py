"""What erasing and encrypting do to the histories that a bank was given with by `--history`."""

import pytest

from tests.support import leaks, write_bank
from ucat.classroom.course.course import Course
from ucat.files.cipher import Keys

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture
def bank(tmp_path, ucat):
    """Zelda has finished in one lab, and Yusuf has broken off in another."""
    bank = write_bank(tmp_path)
    ucat("add-test", bank, "Exam", "--length", 2)
    for lab, typed in [("one", "Zelda\n1\n1\n"), ("one", "Xavi\n1\n1\n"), ("two", "Yusuf\n1\n")]:
        ucat("run", bank, "--test", "Exam", "--history", tmp_path / f"{lab}.txt", stdin=typed)
    return bank


@pytest.mark.parametrize("name", ["Zelda", "Yusuf"])
def test_erasing_reaches_them(tmp_path, ucat, bank, name):
    assert leaks(tmp_path, name)
    erased = ucat("forget", bank, "--student", name, "--yes")
    assert erased.code == 0 and "with 1 sitting" in erased.out
    assert leaks(tmp_path, name) == [] and leaks(tmp_path, "Xavi")


def test_erasing_reaches_the_banks_own_from_one_of_them(tmp_path, ucat, bank):
    ucat("run", bank, "--length", 2, stdin="Zelda\n1\n1\n")
    erased = ucat("forget", bank, "--history", tmp_path / "one.txt", "--student", "Zelda", "--yes")
    assert "with 2 sittings" in erased.out and leaks(tmp_path, "Zelda") == []


def test_erasing_names_one_that_has_moved_or_is_spoilt(tmp_path, ucat, bank):
    (tmp_path / "two.txt").unlink()
    assert "two.txt isn't there now" in ucat("forget", bank, "--student", "Zelda", "--yes").out
    (tmp_path / "two.txt").write_text("Not\na\nhistory\nany\nmore\n")
    erased = ucat("forget", bank, "--student", "Xavi", "--yes")
    assert erased.code == 1 and "two.txt couldn't be changed" in erased.err
    assert leaks(tmp_path, "Xavi") == []


def test_encrypting_hides_them_and_their_attempts_still_count(tmp_path, ucat, bank, passphrase):
    assert ucat("encrypt", bank, "--remove-plain").code == 0
    assert leaks(tmp_path, "Zelda", "Yusuf", "Puzzle") == []
    bank = bank.with_suffix(".sec")
    for name in ("Zelda", "Yusuf"):
        assert "already taken" in ucat("run", bank, "--test", "Exam", stdin=f"{name}\n1\n1\n").err
    assert ucat("forget", bank, "--student", "Zelda", "--yes").code == 0
    history = Course(bank, tmp_path / "one.txt", Keys(passphrase)).read_history()
    assert [each.name for each in history.sittings] == ["Xavi"]
    assert ucat("resolve", bank, "--history", tmp_path / "one.txt").code == 0


@pytest.mark.parametrize("named", [None, "one.txt"])
def test_a_new_passphrase_reaches_them(tmp_path, ucat, bank, passphrase, monkeypatch, named):
    ucat("encrypt", bank, "--remove-plain")
    bank = bank.with_suffix(".sec")
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "quite another four words")
    said = ucat("passphrase", bank, *(["--history", tmp_path / named] if named else [])).out
    assert "keeps" not in said
    monkeypatch.setenv("UCAT_PASSPHRASE", "quite another four words")
    assert "already taken" in ucat("run", bank, "--test", "Exam", stdin="Zelda\n1\n1\n").err
    for name, students in {"one.txt": ["Zelda", "Xavi"], "two.txt": ["Yusuf"]}.items():
        assert ucat("resolve", bank, "--history", tmp_path / name).code == 0
        sittings = ucat("report", bank, tmp_path / name, "--json").json["sittings"]
        assert [each["name"] for each in sittings] == students


def test_one_under_another_passphrase_is_named(tmp_path, ucat, bank, passphrase, monkeypatch):
    ucat("encrypt", bank, "--remove-plain")
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "words of its own")
    ucat("passphrase", tmp_path / "one.txt")
    before = (tmp_path / "one.txt").read_bytes()
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "quite another four words")
    said = ucat("passphrase", bank.with_suffix(".sec")).out
    assert "one.txt keeps the passphrase" in said and "two.txt" not in said
    assert (tmp_path / "one.txt").read_bytes() == before
