import json
import re
import shutil
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from tests.school import ANN_A, ANN_B, BEN, TERM, sat, school
from tests.sitting import answer
from tests.support import ROOT, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import integrity
from ucat.classroom.results.load import load_results
from ucat.classroom.sitting.room import Room
from ucat.files import storage
from ucat.files.bank.pictures import new_picture
from ucat.files.cipher import Keys
from ucat.files.history import index

pytestmark = pytest.mark.usefixtures("no_sync")


@pytest.fixture(params=["plain", "encrypted"])
def course(request, tmp_path, passphrase):
    keys = Keys(passphrase) if request.param == "encrypted" else None
    return school(tmp_path / "work", [TERM[1], TERM[0], *TERM[2:]], keys=keys)


def _again(course, folder=None):
    """Opened anew, with nothing that looks like tampering."""
    opened = Course(folder / course.path.name if folder else course.path, keys=course.keys)
    assert integrity.on_record(opened) == []
    opened.prepare_history()
    return opened


def _begin(course, student):
    test = course.plan().test_named("Week 1")
    live = Room(course, test.settings, 1, test=test).begin(student)
    answer(live, 1)
    return live


def _ids(course):
    return [sitting.id for sitting in load_results(course).sittings]


def traces(folder, keys, *words):
    """The files whose names or contents hold a word: as they are, unzipped and decrypted."""
    shutil.rmtree(folder / "unzipped", ignore_errors=True)
    for path in list(folder.rglob("*.zip")):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder / "unzipped" / path.name)
    found = set()
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        with storage.Contents(path, keys) as contents:
            text = (str(path).encode() + b"".join(contents)).lower()
        # Without the Fernet tokens, whose Base64 now and then spells a short name.
        stored = re.sub(rb"gAAAAA[\w=-]+", b"", path.read_bytes())
        if any(word.lower().encode() in text or word.encode() in stored for word in words):
            found.add(path.name)
    return found


def test_an_erased_student_leaves_no_trace_and_the_rest_is_whole(
    course, ucat, tmp_path, monkeypatch
):
    monkeypatch.setattr(index, "_SAVE_AFTER", 1)
    course.add_sittings([replace(sat(BEN, "", 1, 50), student_id="", name="ben  OKORO")])
    test = replace(course.plan().test_named("Week 1"), retakes={BEN.id: 1})
    course.change_plan(lambda plan: plan.with_test(test))
    assert ucat("recalibrate", course.path, "--yes").code == 0
    course = _again(course)
    _begin(course, BEN).release()
    _begin(course, ANN_B).release()
    index.read_index(course.history)
    ucat("backup", course.path)
    ucat("backup", course.path, "-o", tmp_path / "stick" / "copy.zip")
    before, plan = load_results(course).sittings, course.plan()
    his = [sitting.id for sitting in before if "okoro" in sitting.name.lower()]
    words = ["Okoro", BEN.id, BEN.email, plan.roster.by_id(BEN.id).code, *his]
    assert {"index", "undo.memo", "starts.memo"} < traces(tmp_path, course.keys, *words)

    assert "add --yes" in ucat("forget", course.path, "--student", "Ben Okoro").err
    result = ucat("forget", course.path, "--student", "Ben Okoro", "--yes")
    assert "with 4 sittings. The same is done in 2 backups." in result.out
    assert traces(tmp_path, course.keys, *words) == set()
    course = _again(course)
    rest = [sitting for sitting in before if sitting.id not in his]
    assert load_results(course).sittings == rest
    assert course.plan().roster.students == tuple(s for s in plan.students if s.id != BEN.id)
    ucat("restore", tmp_path / "stick" / "copy.zip", "-o", tmp_path / "other")
    assert load_results(_again(course, tmp_path / "other")).sittings == rest
    assert _begin(course, ANN_B).resumed


def test_a_recalibration_can_be_undone_after_the_first_student_is_erased(course, ucat):
    ucat("recalibrate", course.path, "--yes")
    assert _again(course).bank != course.bank
    ucat("forget", course.path, "--student", BEN.id, "--yes")
    assert json.loads(course.memo("starts"))["first"] == TERM[0].id
    assert ucat("recalibrate", course.path, "--undo", "--yes").code == 0
    assert _again(course).bank == course.bank


def test_a_namesake_is_never_erased(course, ucat):
    refused = ucat("forget", course.path, "--student", "Ann Lee", "--yes")
    assert refused.code == 1 and "Ann Lee, 8B, ID s-201" in refused.err
    assert "Type the student's name" in ucat("forget", course.path, "--student", "", "--yes").err
    assert len(_ids(course)) == 6
    ucat("forget", course.path, "--student", ANN_A.id, "--yes")
    assert [s.student_id for s in _again(course).read_history().sittings] == [
        BEN.id,
        ANN_B.id,
        BEN.id,
    ]


def test_a_backup_that_is_out_of_reach_is_named(course, ucat, tmp_path):
    for name in ("gone.zip", "spoiled.zip"):
        ucat("backup", course.path, "-o", tmp_path / name)
    (tmp_path / "gone.zip").unlink()
    (tmp_path / "spoiled.zip").write_bytes(b"PK")
    result = ucat("forget", course.path, "--student", BEN.id, "--yes")
    assert result.code == 1
    assert "gone.zip isn't there now" in result.err and "spoiled.zip couldn't be" in result.err


def test_nothing_is_done_while_a_student_sits(course, ucat):
    live = _begin(course, BEN)
    for command in (["forget", "--student", BEN.id, "--yes"], ["new-year", "--yes"], ["backup"]):
        assert "A student is sitting" in ucat(command[0], course.path, *command[1:]).err
    live.release()
    assert len(_ids(_again(course))) == 7


def test_a_backup_carries_everything_to_an_empty_folder(course, ucat, tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    picture = new_picture((tmp_path / "red.png").read_bytes(), "A red square")
    course.save(course.bank.with_questions([replace(course.bank[1], picture=picture)]))
    _begin(course, BEN).release()
    assert ucat("backup", course.path, "-o", tmp_path / "b.zip").code == 0
    assert ucat("restore", tmp_path / "b.zip", "-o", tmp_path / "new").code == 0
    restored = _again(course, tmp_path / "new")
    assert (restored.bank, restored.plan()) == (course.bank, course.plan())
    assert load_results(restored).sittings == load_results(course).sittings
    assert restored.pictures.read(restored.bank[1].picture) == picture.data
    assert _begin(restored, BEN).resumed
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        readable = b"".join(map(archive.read, archive.namelist()))
    assert (b"Okoro" in readable) == (not course.encrypted)


def test_a_restore_names_and_keeps_whatever_is_newer(course, ucat, tmp_path):
    ucat("backup", course.path, "-o", tmp_path / "b.zip")
    course.add_sittings([sat(ANN_B, "Week 1", 20, 50)])
    _begin(course, BEN).release()
    course.save(course.bank.with_questions([replace(course.bank[3], topic="New")]))
    newer = _ids(course)
    restore = ("restore", tmp_path / "b.zip", "-o", course.path.parent)
    refused = ucat(*restore)
    assert refused.code == 1 and _ids(course) == newer
    assert "lacks 2 sittings" in refused.err and "recalibrated since: 3." in refused.err
    assert ucat(*restore, "--yes").code == 0
    assert _ids(_again(course)) == newer[:6]
    (kept,) = course.path.parent.glob("backups/*before-restoring*")
    ucat("restore", kept, "-o", course.path.parent, "--yes")
    assert _ids(_again(course)) == newer


@pytest.mark.parametrize(
    "harm", [lambda path: path.unlink(), lambda path: path.write_text("1\nHalf a")]
)
def test_a_lost_or_ruined_bank_is_restored(course, ucat, tmp_path, harm):
    ucat("backup", course.path, "-o", tmp_path / "b.zip")
    harm(course.path)
    result = ucat("restore", tmp_path / "b.zip", "-o", course.path.parent, "--yes")
    assert result.code == 0 and "can't be compared" in result.err
    assert len(_ids(_again(course))) == 6


@pytest.mark.parametrize(
    ("bank", "member"),
    [
        ("quiz.txt", "../out.txt"),
        ("quiz.txt", "{tmp}/out.txt"),
        ("quiz.txt", "..\\out.txt"),
        ("quiz.txt", "histories/quiz.ucat/../../../out.txt"),
        ("quiz.txt", "histories/quiz.ucat/intent"),
        ("quiz.txt", "another.txt"),
        ("../out.txt", "../out.txt"),
        ("C:out.txt", "C:out.txt"),
    ],
)
def test_an_archive_from_elsewhere_writes_nothing(tmp_path, ucat, bank, member):
    note = {"format": 1, "bank": bank, "made": "2026-03-02T09:00:00+00:00"}
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("ucat-backup.json", json.dumps(note))
        archive.write(write_bank(tmp_path), "quiz.txt")
        archive.writestr(member.format(tmp=tmp_path), "[]")
    result = ucat("restore", tmp_path / "b.zip", "-o", tmp_path / "new", "--yes")
    assert result.code == 1 and "backup" in result.err
    assert {path.name for path in tmp_path.rglob("*")} == {"b.zip", "quiz.txt"}


def test_a_new_year_keeps_the_calibration_and_the_old_year(course, ucat, tmp_path):
    ucat("recalibrate", course.path, "--yes")
    calibrated, old = _again(course).bank, _ids(course)
    assert ucat("new-year", course.path).code == 1
    assert ucat("new-year", course.path, "--yes").code == 0
    fresh = _again(course)
    assert (fresh.bank, _ids(fresh)) == (calibrated, [])
    assert (fresh.plan().students, fresh.plan().tests) == ((), ())
    (kept,) = course.path.parent.glob("backups/*.zip")
    ucat("restore", kept, "-o", tmp_path / "old")
    assert _ids(_again(course, tmp_path / "old")) == old
    # Last year's students can still be erased.
    assert "with 2 sittings" in ucat("forget", course.path, "--student", BEN.name, "--yes").out
    assert traces(course.path.parent, course.keys, "Okoro") == set()


def test_a_bank_in_a_banks_folder_is_restored_there(tmp_path, ucat):
    course = school(tmp_path / "banks")
    ucat("backup", course.path)
    (kept,) = tmp_path.glob("backups/*.zip")
    course.add_sittings([sat(BEN, "Week 1", 20, 50)])
    assert "lacks 1 sitting" in ucat("restore", kept, "-o", tmp_path, "--yes").err
    assert len(_ids(course)) == 6 and not (tmp_path / "quiz.txt").exists()


def test_a_damaged_history_is_mended_first_and_its_copy_is_reached(tmp_path, ucat, passphrase):
    course = school(tmp_path, keys=Keys(passphrase))
    lines = course.history.path.read_bytes().splitlines(keepends=True)
    lines[3] = lines[3][:50] + lines[3][60:]
    course.history.path.write_bytes(b"".join(lines))
    forget = ("forget", course.path, "--student", BEN.id, "--yes")
    assert "ucat repair" in ucat(*forget).err
    ucat("repair", course.history.path)
    assert ucat(*forget).code == 0
    assert course.history.damaged_copy.exists()
    assert traces(tmp_path, course.keys, "Okoro", BEN.id) == set()


@pytest.mark.parametrize("bank", ["plain/quiz.txt", "encrypted/quiz.sec"])
def test_anyone_can_be_erased_from_the_first_releases_files(tmp_path, ucat, monkeypatch, bank):
    monkeypatch.setenv("UCAT_PASSPHRASE", "released format one")
    source = ROOT / "tests/files/released/1/used" / bank
    folder = shutil.copytree(source.parent, tmp_path / "old")
    course = Course(folder / source.name, keys=Keys("released format one"))
    before = load_results(course).sittings
    name = before[0].name
    assert ucat("forget", course.path, "--student", name, "--yes").code == 0
    assert traces(folder, course.keys, f'"{name}"', f" {name}\n", before[0].id) == set()
    assert load_results(_again(course)).sittings == [s for s in before if s.name != name]


def test_a_backup_asks_for_the_passphrase_of_its_day(tmp_path, ucat, passphrase, monkeypatch):
    course, kept = school(tmp_path / "work", keys=Keys(passphrase)), tmp_path / "may.zip"
    assert ucat("backup", course.path, "-o", kept).code == 0
    monkeypatch.setenv("UCAT_PASSPHRASE", "the one chosen in June")
    refused = ucat("restore", kept, "-o", tmp_path / "back")
    assert refused.code == 1 and refused.err.startswith(f"{kept}: this backup needs the passphrase")


@pytest.mark.parametrize("command", ["backup", "forget", "new-year"])
def test_a_mistyped_history_is_not_taken_for_an_empty_one(tmp_path, ucat, command):
    course = school(tmp_path)
    more = {
        "backup": ["-o", tmp_path / "all.zip"],
        "forget": ["--student", BEN.id, "--yes"],
        "new-year": ["--yes"],
    }
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    ran = ucat(command, course.path, "--history", tmp_path / "typo.txt", *more[command])
    assert ran.code == 1 and "typo.txt: there is no such file" in ran.err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_encrypting_reaches_the_backups_beside_the_bank(tmp_path, ucat, passphrase):
    course = school(tmp_path / "work", TERM)
    sittings, outside = _ids(course), tmp_path / "stick.zip"
    assert ucat("new-year", course.path, "--yes").code == 0
    (old_year,) = (tmp_path / "work" / "backups").iterdir()
    assert ucat("backup", course.path, "-o", outside).code == 0
    said = ucat("encrypt", course.path, "--remove-plain").out
    assert str(outside) in said and old_year.name not in said and "Encrypted 1 backup" in said
    with zipfile.ZipFile(old_year) as archive:
        held = b"".join(map(archive.read, archive.namelist()))
    assert ANN_A.name.encode() not in held and course.bank[1].text.encode() not in held
    assert ucat("restore", old_year, "-o", tmp_path / "old").code == 0
    restored = Course(tmp_path / "old" / "quiz.sec", keys=Keys(passphrase))
    assert _ids(restored) == sittings and restored.plan().tests and not integrity.findings(restored)
