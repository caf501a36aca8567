import os
from pathlib import Path

import pytest

from tests.support import leaks, make_bank, make_sitting, original_cipher, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.errors import UcatError, WrongPassphrase
from ucat.files import storage
from ucat.files.cipher import Keys
from ucat.files.history.file import HistoryFile
from ucat.files.history.index import read_index
from ucat.records import Bank, Question

ANSWERS = "1\n2\n3\n4\n5\n" * 20
SECRETS = ("Puzzle", "Choice", "Annika", "annika", "Bertil", "four plain words")
pytestmark = pytest.mark.usefixtures("passphrase")


@pytest.fixture
def bank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_bank(tmp_path)


def names(path, passphrase="four plain words"):
    return [sitting.name for sitting in HistoryFile(path, Keys(passphrase)).read().sittings]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("file", ["quiz.txt", "histories/quiz.txt"])
def test_decrypting_gives_back_the_same_bytes(ucat, bank, tmp_path, file, encoding):
    for name in ("Åsa", "Ben"):
        ucat("run", bank, stdin=f"{name}\n{ANSWERS}")
    path = tmp_path / file
    data = path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding)
    path.write_bytes(data)
    assert ucat("encrypt", path).code == 0
    assert path.read_bytes() == data
    assert ucat("decrypt", path.with_suffix(".sec"), "-o", "back.txt").code == 0
    assert (tmp_path / "back.txt").read_bytes() == data


def test_nothing_is_overwritten_unasked(ucat, bank):
    ucat("encrypt", bank)
    bank.write_text("mine")
    before = bank.with_suffix(".sec").read_bytes()
    assert [ucat("encrypt", bank).code, ucat("decrypt", "quiz.sec").code] == [1, 1]
    assert (bank.read_text(), bank.with_suffix(".sec").read_bytes()) == ("mine", before)


def test_a_missing_or_wrong_passphrase_asks_nothing_of_a_script(ucat, bank, monkeypatch):
    ucat("encrypt", bank)
    monkeypatch.setenv("UCAT_PASSPHRASE", "not the one")
    assert "wrong passphrase" in ucat("check", "quiz.sec").err
    monkeypatch.delenv("UCAT_PASSPHRASE")
    result = ucat("run", "quiz.sec", stdin="four plain words\n")
    assert (result.code, result.out) == (1, "")
    assert "UCAT_PASSPHRASE" in result.err


def test_no_readable_byte_is_ever_written(ucat, bank, tmp_path, monkeypatch):
    Course(bank).save_settings(
        Settings().override(class_list=["Annika", "Bertil"], avoid_repeats=True)
    )
    ucat("encrypt", bank, "--remove-plain")
    written, write = [], os.write
    monkeypatch.setattr(
        os, "write", lambda fd, data: written.append(bytes(data)) or write(fd, data)
    )
    monkeypatch.setattr("ucat.files.history.index._SAVE_AFTER", 1)
    for typed in ("Annika\n1\n2\n", "Bertil\n" + ANSWERS, "Annika\n" + ANSWERS, "Bertil\n1\n"):
        assert ucat("run", "quiz.sec", stdin=typed).code == 0
        assert leaks(tmp_path, *SECRETS) == []
    course = Course(tmp_path / "quiz.sec", keys=Keys("four plain words"))
    first = course.read_history().sittings[0]
    course.save(make_bank(41), {first.id: {"left_out": True}}, {"undo": b"Annika"})
    assert leaks(tmp_path, *SECRETS) == []
    assert len(written) > 20
    assert not any(secret.encode() in data for secret in SECRETS for data in written)


@pytest.mark.parametrize("history", [[], ["--history", "class.txt"]])
def test_a_plain_history_is_converted_with_its_journals_and_backup(ucat, bank, tmp_path, history):
    ucat("run", bank, *history, stdin="Annika\n" + ANSWERS)
    ucat("run", bank, *history, stdin="Bertil\n1\n2\n")
    course = Course(bank, tmp_path / "class.txt" if history else None)
    course.save(amendments={course.read_history().sittings[0].id: {"note": "late"}})
    ucat("encrypt", bank)
    bank.unlink()
    assert (
        "with 2 answers saved" in ucat("run", "quiz.sec", *history, stdin="Bertil\n" + ANSWERS).out
    )
    assert leaks(tmp_path, *SECRETS) == []
    assert names(tmp_path / ("class.txt" if history else "histories/quiz.sec")) == [
        "Annika",
        "Bertil",
    ]


def test_removing_the_plain_bank_takes_its_backups_and_hides_its_history(ucat, bank, tmp_path):
    ucat("run", bank, stdin="Annika\n" + ANSWERS)
    Course(bank).save(make_bank(41))
    for left_by_a_crash in ("quiz.txt.bak.tmp", "histories/quiz.txt.bak.tmp"):
        (tmp_path / left_by_a_crash).write_text("Puzzle")
    assert ucat("encrypt", bank, "--remove-plain").code == 0
    assert leaks(tmp_path, *SECRETS) == []


def test_a_new_passphrase_opens_everything_and_the_old_one_nothing(
    ucat, bank, tmp_path, monkeypatch
):
    ucat("encrypt", bank, "--remove-plain")
    ucat("run", "quiz.sec", stdin="Annika\n" + ANSWERS)
    ucat("run", "quiz.sec", stdin="Bertil\n1\n")
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "five other words")
    assert ucat("passphrase", "quiz.sec").code == 0
    assert ucat("decrypt", "histories/quiz.sec").code == ucat("check", "quiz.sec").code == 1
    monkeypatch.setenv("UCAT_PASSPHRASE", "five other words")
    assert "with 1 answer saved" in ucat("run", "quiz.sec", stdin="Bertil\n" + ANSWERS).out
    assert names(tmp_path / "histories/quiz.sec", "five other words") == ["Annika", "Bertil"]


def test_a_history_encrypted_with_no_final_line_end_takes_appends(ucat, bank, tmp_path):
    ucat("run", bank, stdin="Annika\n" + ANSWERS)
    path = tmp_path / "histories/quiz.txt"
    path.write_bytes(path.read_bytes().rstrip())
    ucat("encrypt", bank, "--remove-plain")
    ucat("run", "quiz.sec", stdin="Bertil\n" + ANSWERS)
    assert names(path.with_suffix(".sec")) == ["Annika", "Bertil"]


def test_a_pc_left_on_the_old_passphrase_starts_no_sitting(ucat, bank, tmp_path, monkeypatch):
    ucat("encrypt", bank, "--remove-plain")
    room = Room(Course(tmp_path / "quiz.sec", keys=Keys("four plain words")), Settings())
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "five other words")
    ucat("passphrase", "quiz.sec")
    with pytest.raises(WrongPassphrase):
        room.begin("Annika")


def test_a_pc_left_on_the_plain_bank_starts_no_readable_sitting(ucat, bank, tmp_path):
    room = Room(Course(bank), Settings())
    ucat("encrypt", bank)
    ucat("run", "quiz.sec")
    with pytest.raises(UcatError, match="now encrypted"):
        room.begin("Annika")
    assert leaks(tmp_path, *SECRETS) == [bank]


@pytest.mark.parametrize("planted", ["quiz.settings.toml", "quiz.settings.sec"])
def test_readable_settings_cannot_make_an_encrypted_bank_show_its_keys(ucat, bank, planted):
    Course(bank).save_settings(Settings().override(length=2))
    ucat("encrypt", bank, "--remove-plain")
    bank.with_name(planted).write_text("practice = true")
    out = ucat("run", "quiz.sec", stdin="Annika\n" + ANSWERS).out
    assert "estimate so far" not in out
    assert out.count("Question identifier") == (2 if planted.endswith("toml") else 0)


def test_a_journal_filed_elsewhere_at_that_moment_stops_no_start(ucat, bank, tmp_path, monkeypatch):
    ucat("encrypt", bank, "--remove-plain")
    course = Course(tmp_path / "quiz.sec", keys=Keys("four plain words"))
    room = Room(course, Settings())
    sitting, leaving = room.begin("Annika"), room.begin("Bertil")
    real_open = Path.open

    def filed_first(path, *arguments, **named):
        if path.stem == leaving.state.opened.sitting:
            path.unlink(missing_ok=True)
        return real_open(path, *arguments, **named)

    monkeypatch.setattr(Path, "open", filed_first)
    assert ucat("run", "quiz.sec", stdin="Cy\n" + ANSWERS).code == 0
    sitting.release()


def test_checking_a_plain_bank_needs_no_passphrase_for_its_history(ucat, bank, monkeypatch):
    ucat("encrypt", bank)
    ucat("run", "quiz.sec", stdin="Annika\n" + ANSWERS)
    monkeypatch.delenv("UCAT_PASSPHRASE")
    assert ucat("check", bank).code == ucat("simulate", bank, "--students", 9).code == 0


def test_the_originals_secure_files_open_and_convert(ucat, bank, tmp_path):
    record = (
        "Test-taker's name: Annika\r\nEstimated ability: 9\r\nProbable ability range: 2- 16\r\n"
        "Question identifier:1\r\nEstimated difficulty: 70\r\nQuestion text:Puzzle number 1?\r\n"
        "Answer: 2, Choice b1\r\nThis answer is: RIGHT\r\n"
    )
    (tmp_path / "OLD.SEC").write_bytes(original_cipher(bank.read_bytes().replace(b"\n", b"\r\n")))
    (tmp_path / "DATA.SEC").write_bytes(original_cipher(record.encode()))
    questions = ucat("check", bank, "--json").json["questions"]
    assert ucat("check", "OLD.SEC", "--json").json["questions"] == questions
    assert ucat("/IOLD.SEC", "/PDATA.SEC", stdin="Bertil\n" + ANSWERS).code == 0
    assert (tmp_path / "DATA.SEC").read_bytes().startswith(b"ucat-encrypted 1 ")
    assert names(tmp_path / "DATA.SEC") == ["Annika", "Bertil"]
    assert ucat("encrypt", "OLD.SEC", "-o", "new.sec").code == 0
    assert ucat("check", "new.sec", "--json").json["questions"] == questions


def test_a_damaged_history_gives_up_its_undamaged_sittings(ucat, bank, tmp_path):
    ucat("encrypt", bank, "--remove-plain")
    for name in "ABC":
        ucat("run", "quiz.sec", stdin=f"{name}\n{ANSWERS}")
    path = tmp_path / "histories/quiz.sec"
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:3] + lines[4:]))
    result = ucat("decrypt", path, "-o", "saved.txt")
    assert (result.code, names(tmp_path / "saved.txt")) == (1, ["A", "C"])
    assert "a record is missing" in result.err
    assert ucat("repair", path).code == ucat("decrypt", path).code == 0
    assert names(path) == ["A", "C"]


def test_merging_adds_each_sitting_once_and_stays_encrypted(ucat, bank, tmp_path):
    for file, group in (("one.txt", "AB"), ("two.txt", "BC")):
        course = Course(bank, tmp_path / file)
        course.add_sittings([make_sitting(course.bank, name, {1: 1, 2: 2, 3: 3}) for name in group])
    ucat("encrypt", "two.txt", "--remove-plain")
    assert "Added 3 sittings; 1 were" in ucat("merge", "one.txt", "two.sec", "-o", "all.sec").out
    assert "Added 0 sittings" in ucat("merge", "two.sec", "one.txt", "-o", "all.sec").out
    assert names(tmp_path / "all.sec") == ["A", "B", "C"]
    assert leaks(tmp_path, "Puzzle number") in (
        [bank, tmp_path / "one.txt"],
        [tmp_path / "one.txt", bank],
    )


def test_a_plain_history_that_takes_in_an_encrypted_one_leaves_nothing_readable(
    ucat, bank, tmp_path
):
    ucat("run", bank, "--history", "other.txt", stdin="Bertil\n" + ANSWERS)
    ucat("encrypt", "other.txt", "--remove-plain")
    ucat("run", bank, stdin="Annika\n" + ANSWERS)
    ucat("run", bank, stdin="Annika\n1\n")  # and so a journal
    assert ucat("merge", "other.sec", "-o", "histories/quiz.txt").code == 0
    assert names(tmp_path / "histories/quiz.txt") == ["Annika", "Bertil"]
    assert leaks(tmp_path, *SECRETS) == [bank]


def test_merging_refuses_another_bank_and_a_mistyped_name(ucat, bank, tmp_path):
    other = Bank(tuple(Question(n, f"Sum {n}", ("a", "b"), 1) for n in (1, 2, 3)))
    for path, file in ((bank, "one.txt"), (write_bank(tmp_path, other, "sums.txt"), "two.txt")):
        course = Course(path, tmp_path / file)
        course.add_sittings([make_sitting(course.bank, file, {1: 1, 2: 2, 3: 1})])
    assert "another bank" in ucat("merge", "one.txt", "two.txt", "-o", "all.txt").err
    assert "no such file" in ucat("merge", "one.txt", "tow.txt", "-o", "all.txt").err
    assert not (tmp_path / "all.txt").exists()


@pytest.mark.parametrize(
    "command",
    [
        "encrypt quiz.txt -o histories/quiz.sec",
        "decrypt quiz.sec -o histories/quiz.sec",
        "decrypt quiz.sec -o quiz.settings.toml",
        "decrypt quiz.sec -o histories/quiz.ucat/undo.memo",
        "decrypt histories/quiz.sec -o quiz.sec",
    ],
)
def test_a_copy_never_replaces_another_of_the_banks_files(ucat, bank, tmp_path, command):
    ucat("encrypt", bank)
    ucat("run", "quiz.sec", stdin="Annika\n" + ANSWERS)
    result = ucat(*command.split(), "--force")
    assert result.code == 1 and "in use with the bank" in result.err
    assert names(tmp_path / "histories/quiz.sec") == ["Annika"]


def test_an_older_copy_never_replaces_a_history_with_more_sittings(ucat, bank, tmp_path):
    ucat("encrypt", bank)
    ucat("run", "quiz.sec", stdin="Annika\n" + ANSWERS)
    ucat("decrypt", "histories/quiz.sec", "-o", "copy.txt")
    ucat("run", "quiz.sec", stdin="Bertil\n" + ANSWERS)
    result = ucat("encrypt", "copy.txt", "-o", "histories/quiz.sec", "--force")
    assert result.code == 1 and "has 1 sitting that copy.txt lacks" in result.err
    assert ucat("decrypt", "histories/quiz.sec", "-o", "copy.txt", "--force").code == 0
    assert names(tmp_path / "copy.txt") == ["Annika", "Bertil"]


def test_the_first_student_finds_an_index_after_encrypting_and_after_a_new_passphrase(
    ucat, bank, monkeypatch
):
    course = Course(bank)
    course.add_sittings(make_sitting(course.bank, f"Student {n}", {1: 2}) for n in range(120))
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "five other plain words")
    for command, passphrase in (
        (["encrypt", bank, "--remove-plain"], "four plain words"),
        (["passphrase", "quiz.sec"], "five other plain words"),
    ):
        assert ucat(*command).code == 0
        history = HistoryFile(Path("histories/quiz.sec"), Keys(passphrase))
        saved = history.index.read_bytes()
        assert not storage.is_readable(history.index)
        assert read_index(history).asked == {1: 120}
        assert history.index.read_bytes() == saved  # a new one would have been saved over it
