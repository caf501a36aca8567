"""An encrypted bank, and a student who can write to its folder but has no passphrase."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.sitting import answer
from tests.support import key_of, leaks, make_bank, make_sitting, write_bank, wrong_of
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting import unfinished
from ucat.classroom.sitting.room import Room
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.files.seal import NeedsSupervisor

FIVE = Settings().override(length=5, time_limit=30)


class Exam:
    """With settings, and with Ann and Bob finished."""

    def __init__(self, folder, ucat, passphrase):
        self.ucat, self.keys = ucat, Keys(passphrase)
        plain = write_bank(folder)
        Course(plain).save_settings(FIVE)
        assert ucat("encrypt", plain, "--remove-plain").code == 0
        self.folder, self.path = folder, folder / "quiz.sec"
        self.history, self.side = folder / "histories/quiz.sec", folder / "histories/quiz.ucat"
        self.settings = folder / "quiz.settings.sec"
        for name in ("Ann", "Bob"):
            assert self.sit(name, 5).code == 0

    def course(self):
        return Course(self.path, keys=self.keys)

    def sit(self, name, answers):
        """The input ends after these answers, as if ucat were killed."""
        return self.ucat("run", self.path, stdin=f"{name}\n" + "1\n" * answers)

    def left_unfinished(self, name="Eve", answers=3):
        self.sit(name, answers)
        (journal,) = self.side.glob("*.journal")
        return journal

    def resolve(self, how="--set-aside"):
        done = self.ucat("resolve", self.path, how)
        assert done.code == 0, done.err

    def report(self):
        return self.ucat("report", self.path, "--json").json

    def names(self):
        return [sitting["name"] for sitting in self.report()["sittings"]]

    def notes(self):
        return " ".join(self.report()["notes"])

    def stops(self, name):
        refused = self.sit(name, 5)
        said = refused.out + refused.err
        assert "Question identifier" not in said
        assert "ucat resolve" in said
        return said

    def is_quiet(self):
        return integrity.on_record(self.course()) == []


@pytest.fixture
def exam(tmp_path, ucat, passphrase, no_sync):
    return Exam(tmp_path / "school", ucat, passphrase)


def keep_lines(path, wanted):
    path.write_bytes(b"".join(wanted(path.read_bytes().splitlines(keepends=True))))


JOURNAL_EDITS = {
    "middle lines": lambda lines: [*lines[:2], lines[-1]],
    "last line": lambda lines: lines[:-1],
    "every answer": lambda lines: lines[:2],
    "half of the last line": lambda lines: [*lines[:-1], lines[-1][:50]],
}


@pytest.mark.parametrize("edit", JOURNAL_EDITS)
def test_a_cut_journal_stops_the_resume_and_stays_on_record(exam, edit):
    keep_lines(exam.left_unfinished(), JOURNAL_EDITS[edit])
    assert "damaged" in exam.stops("Eve")
    assert "Not yet resolved: Eve" in exam.notes()
    assert exam.sit("Cy", 5).code == 0  # nobody else waits
    exam.resolve()
    assert "You have finished" in exam.sit("Eve", 5).out
    kinds = [each["kind"] for each in exam.report()["sittings"][-1]["interruptions"]]
    lost = {"middle lines": "2 entries", "every answer": "3 entries"}.get(edit, "1 entry")
    assert kinds == [f"journal damaged, {lost} lost", "resumed"]
    assert re.search(r"On record, .*Eve: .*journal is damaged", exam.notes())


def test_a_plain_banks_damaged_journal_stops_the_resume_too(tmp_path, ucat):
    bank = write_bank(tmp_path)
    ucat("run", bank, "--length", 5, stdin="Eve\n1\n1\n1\n")
    keep_lines(next(tmp_path.rglob("*.journal")), lambda lines: [lines[0], lines[-1]])
    assert "ucat resolve" in ucat("run", bank, stdin="Eve\n1\n").err
    assert ucat("resolve", bank, "--keep").code == 0
    assert "You have finished" in ucat("run", bank, stdin="Eve\n" + "1\n" * 5).out
    assert "journal damaged, 2 entries lost" in (tmp_path / "histories/quiz.txt").read_text("utf-8")


def test_closing_a_damaged_sitting_keeps_the_damage_on_record(exam):
    journal = exam.left_unfinished()
    keep_lines(journal, lambda lines: lines[:-1])
    unfinished.close(exam.course(), journal.stem)
    assert "damaged" in exam.report()["sittings"][-1]["interruptions"][0]["kind"]


LOSSES = {
    "journal": lambda journal: journal.unlink(),
    "journal and tally": lambda journal: [
        p.unlink() for p in journal.parent.glob(f"{journal.stem}.*")
    ],
    "tally": lambda journal: journal.with_suffix(".tally").unlink(),
    "opening": lambda journal: keep_lines(journal, lambda lines: [lines[0], *lines[2:]]),
    "contents": lambda journal: journal.write_bytes(b""),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_journal_is_noticed(exam, loss):
    LOSSES[loss](exam.left_unfinished())
    exam.stops("eve")
    exam.resolve()
    assert "You have finished" in exam.sit("Eve", 5).out
    assert re.search(r"On record, .*Eve", exam.notes())


def test_a_room_that_is_already_open_notices_too(exam):
    room = Room(exam.course(), FIVE)
    exam.left_unfinished().unlink()
    with pytest.raises(NeedsSupervisor, match="deleted"):
        room.begin("Eve")
    exam.settings.unlink()
    with pytest.raises(NeedsSupervisor, match=r"quiz\.settings\.sec"):
        room.begin("Cy")


def test_a_journal_that_is_put_back_is_never_resumed(exam):
    journal = exam.left_unfinished()
    saved = {path: path.read_bytes() for path in (journal, journal.with_suffix(".tally"))}
    exam.sit("Eve", 2)
    exam.sit("Cy", 5)
    for path, data in saved.items():
        path.write_bytes(data)
    assert "put back" in exam.stops("Eve")
    exam.resolve()
    assert exam.names() == ["Ann", "Bob", "Eve", "Cy"]


DELETIONS = {
    "settings": lambda exam: exam.settings.unlink(),
    "last sitting": lambda exam: keep_lines(exam.history, lambda lines: lines[:-1]),
    "history": lambda exam: exam.history.unlink(),
    "side folder": lambda exam: shutil.rmtree(exam.side),
    "histories": lambda exam: shutil.rmtree(exam.history.parent),
    "bank's seal": lambda exam: (exam.folder / "quiz.sec.seal").unlink(),
    "history's seal": lambda exam: (exam.side / "seal").unlink(),
    "both seals": lambda exam: [path.unlink() for path in list(exam.folder.rglob("*seal"))],
    "seal's record": lambda exam: keep_lines(exam.side / "seal", lambda lines: lines[:1]),
    "seal, for a plain one": lambda exam: (exam.folder / "quiz.sec.seal").write_text("{}"),
    "seal, for the other": lambda exam: shutil.copy(
        exam.folder / "quiz.sec.seal", exam.side / "seal"
    ),
}


@pytest.mark.parametrize("deletion", DELETIONS)
def test_a_deletion_stops_the_test_until_the_supervisor_goes_on(exam, deletion):
    DELETIONS[deletion](exam)
    exam.stops("Eve")
    assert "Not yet resolved" in exam.notes()
    shown = exam.ucat("resolve", exam.path)
    assert shown.code == 1
    exam.stops("Eve")  # looking changes nothing
    exam.resolve()
    assert "You have finished" in exam.sit("Eve", 60).out
    assert "On record" in exam.notes()
    assert "Not yet resolved" not in exam.notes()


def test_putting_the_file_back_is_a_way_on(exam):
    exam.settings.rename(exam.folder / "elsewhere")
    exam.stops("Eve")
    (exam.folder / "elsewhere").rename(exam.settings)
    assert exam.sit("Eve", 5).code == 0


def test_older_settings_are_noticed(exam):
    older = exam.settings.read_bytes()
    exam.course().save_settings(FIVE.override(time_limit=5))
    assert exam.is_quiet()
    exam.settings.write_bytes(older)
    assert "older copy" in exam.stops("Eve")


def test_nothing_that_ucat_writes_covers_up_a_lost_sitting(exam, monkeypatch):
    live = Room(exam.course(), FIVE).begin("Eve")
    for _ in range(5):
        answer(live, 1)
    keep_lines(exam.history, lambda lines: lines[:-1])
    with pytest.raises(NeedsSupervisor):
        live.file_without_waiting()
    with pytest.raises(NeedsSupervisor):
        exam.course().save(amendments={"any": {"note": "n"}})
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", "five other words")
    assert exam.ucat("passphrase", exam.path).code == 0
    monkeypatch.setenv("UCAT_PASSPHRASE", "five other words")
    assert "lost its end" in exam.stops("Cy")
    exam.resolve()
    exam.sit("Cy", 5)
    assert exam.names() == ["Ann", "Eve", "Cy"]


def test_merging_and_repairing_notice_a_lost_sitting(exam, tmp_path):
    keep_lines(exam.history, lambda lines: lines[:-1])
    assert "ucat resolve" in exam.ucat("merge", exam.history, "-o", tmp_path / "all.sec").err
    assert "ucat resolve" in exam.ucat("repair", exam.history).err


def test_a_repair_is_on_record_and_raises_no_alarm(exam):
    keep_lines(exam.history, lambda lines: [*lines[:-2], lines[-1]])
    assert exam.ucat("repair", exam.history).code == 0
    assert exam.sit("Cy", 5).code == 0
    assert exam.names() == ["Bob", "Cy"]
    (note,) = exam.report()["notes"]
    assert re.match("On record, .* was damaged", note)


def test_the_record_outlasts_either_seal_and_forgets_an_erased_name(exam):
    exam.left_unfinished().unlink()
    exam.resolve()
    (exam.folder / "quiz.sec.seal").unlink()
    exam.resolve()
    assert "Eve: An unfinished sitting's journal has been deleted" in exam.notes()
    integrity.forget(exam.course(), "eve")
    assert "has been deleted" in exam.notes()
    for seal in exam.folder.rglob("*seal"):
        assert b"Eve" not in storage.read(seal, exam.keys)


def test_a_readable_bank_in_the_encrypted_ones_place_is_refused(exam):
    write_bank(exam.folder, name="quiz.sec")
    refused = exam.sit("Eve", 5)
    assert refused.code == 1
    assert "readable file has taken its place" in refused.err


# Plain files


def home_made(tmp_path, ucat, *, practice=False, answers):
    bank = write_bank(tmp_path / "home")
    if practice:
        Course(bank).save_settings(Settings().override(practice=True))
    ucat("run", bank, "--length", 5, stdin="Mallory\n" + "1\n" * answers)
    return tmp_path / "home/histories"


def test_a_planted_practice_journal_shows_no_key(exam, tmp_path, ucat):
    (journal,) = home_made(tmp_path, ucat, practice=True, answers=1).rglob("*.journal")
    shutil.copy(journal, exam.side)
    exam.sit("Mallory", 5)
    assert "isn't encrypted" in exam.notes()
    (sitting,) = [each for each in exam.report()["sittings"] if each["name"] == "Mallory"]
    assert (sitting["practice"], sitting["interruptions"], sitting["length"]) == (False, [], 5)
    exam.resolve()
    assert leaks(exam.side, "Mallory") == []


@pytest.mark.parametrize("name", ["quiz.txt", "quiz.sec"])
@pytest.mark.parametrize("used", [True, False], ids=["used", "never used"])
def test_a_typed_history_adds_nobody(exam, tmp_path, ucat, name, used):
    if not used:
        exam.path = tmp_path / "new/quiz.sec"
        ucat("encrypt", write_bank(tmp_path / "new"), "--remove-plain")
    histories = exam.path.parent / "histories"
    histories.mkdir(exist_ok=True)
    shutil.copy(home_made(tmp_path, ucat, answers=5) / "quiz.txt", histories / name)
    for _ in range(2):
        report = ucat("report", exam.path)
        assert "Mallory" not in report.out
        assert "isn't encrypted" in report.out + report.err
        exam.sit("Cy", 60)
    assert "Students: Mallory." in ucat("resolve", exam.path).out
    exam.resolve("--set-aside")
    assert exam.sit("Dee", 60).code == 0
    assert "Mallory" not in exam.names()


def test_the_supervisor_can_take_a_plain_history_in(exam, tmp_path, ucat):
    shutil.copy(home_made(tmp_path, ucat, answers=5) / "quiz.txt", exam.history.parent)
    exam.resolve("--keep")
    assert exam.names() == ["Ann", "Bob", "Mallory"]
    assert "The supervisor took it in" in exam.notes()
    assert leaks(exam.folder, "Mallory", "Puzzle") == []


@pytest.mark.parametrize("altered", [False, True])
def test_a_plain_history_is_adopted_only_as_it_was_on_encrypting(
    tmp_path, ucat, passphrase, altered
):
    history = home_made(tmp_path, ucat, answers=5) / "quiz.txt"
    assert ucat("encrypt", tmp_path / "home/quiz.txt").code == 0
    if altered:
        history.write_bytes(history.read_bytes().replace(b"Mallory", b"Made up"))
    bank = tmp_path / "home/quiz.sec"
    ucat("run", bank, "--length", 1, stdin="Cy\n1\n")
    names = [each["name"] for each in ucat("report", bank, "--json").json["sittings"]]
    assert names == (["Cy"] if altered else ["Mallory", "Cy"])


def test_a_planted_memo_is_not_read(exam):
    (exam.side / "undo.memo").write_text("{}")
    assert "undo.memo isn't encrypted" in exam.notes()
    assert exam.ucat("recalibrate", exam.path, "--undo").code == 1


# What is no tampering


def test_ordinary_work_raises_no_alarm(exam, tmp_path, ucat):
    course = exam.course()
    bank = course.bank
    course.add_sittings(
        make_sitting(
            bank, f"S{n}", {q: (key_of if n * q % 3 else wrong_of)(q) for q in range(1, 9)}
        )
        for n in range(1, 9)
    )
    other = home_made(tmp_path, ucat, answers=5) / "quiz.txt"
    jobs = [
        ("recalibrate", exam.path),
        ("recalibrate", exam.path, "--undo"),
        ("merge", other, "-o", exam.history),
        ("run", exam.path, "--history", tmp_path / "second.sec"),
    ]
    for job in jobs:
        assert ucat(*job).code == 0
        assert exam.is_quiet(), job
    unfinished.discard(exam.course(), exam.left_unfinished().stem)
    exam.course().save_settings(FIVE.override(time_limit=9))
    assert exam.is_quiet()
    assert integrity.on_record(Course(exam.path, tmp_path / "second.sec", exam.keys)) == []


def test_files_changed_inside_changing_are_sealed_anew(exam):
    journal, course = exam.left_unfinished(), exam.course()
    with course.changing():
        for path in (journal, exam.settings):
            disk.remove(path)
        course.history.replace([])
        course.save(make_bank(41))
    assert exam.is_quiet()
    assert exam.sit("Eve", 60).code == 0
    keep_lines(exam.history, lambda lines: lines[:-1])
    exam.stops("Cy")


def test_the_folder_can_be_moved(exam, tmp_path):
    exam.left_unfinished()
    exam.path = Path(shutil.move(exam.folder, tmp_path / "elsewhere")) / "quiz.sec"
    assert "You have finished" in exam.sit("Eve", 2).out
    assert exam.is_quiet()


def test_a_bank_copied_alone_has_a_way_on(exam, tmp_path):
    (tmp_path / "pc2").mkdir()
    exam.path = Path(shutil.copy(exam.path, tmp_path / "pc2"))
    assert "If it was copied here by itself, all is well" in exam.stops("Cy")
    exam.resolve()
    assert exam.sit("Cy", 60).code == 0


def test_a_bank_with_nothing_to_lose_is_copied_freely(tmp_path, ucat, passphrase):
    ucat("encrypt", write_bank(tmp_path), "--remove-plain")
    (tmp_path / "pc2").mkdir()
    copy = shutil.copy(tmp_path / "quiz.sec", tmp_path / "pc2")
    assert ucat("run", copy, "--length", 1, stdin="Cy\n1\n")[::2] == (0, "")


def test_encrypting_an_edited_bank_again_raises_no_alarm(exam):
    assert exam.ucat("encrypt", write_bank(exam.folder, make_bank(41)), "--force").code == 0
    assert exam.is_quiet()
    (exam.folder / "quiz.sec.seal").unlink()
    exam.stops("Eve")


def test_checks_made_while_others_sit_raise_no_alarm(exam):
    def sit(number):
        live = Room(exam.course(), FIVE).begin(f"Student {number}")
        for _ in range(5):
            answer(live, 1)
        live.file()

    def supervise():
        exam.course().save_settings(FIVE)
        exam.course().save(amendments={"nobody": {"note": "n"}})

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(sit, n) if n % 4 else pool.submit(supervise) for n in range(12)]
        course = exam.course()
        while not all(job.done() for job in jobs):
            assert integrity.findings(course) == []
        for job in jobs:
            job.result()
    assert len(exam.names()) == 2 + 9
