"""Pictures and passages through a course's life: limits, encryption, a crash, backups."""

import base64
import io
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

from tests.kinds import RIGHT, course_of_every_kind, png
from tests.support import ROOT
from ucat import api
from ucat.classroom.course import paths
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.showing import Shows
from ucat.errors import UcatError
from ucat.files.bank import pictures
from ucat.files.cipher import Keys

PASSPHRASE = "otter river stone"


def readable_files(folder):
    """Those with the passage's words, a description, or any PNG, raw or in Base64."""
    secrets = [b"Otters", b"afloat", b"brick", b"\x89PNG", base64.b64encode(png())[:12]]
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if any(secret in path.read_bytes() for secret in secrets)]


def saved_as(kind, size=(8, 8)):
    Image.new("1", size).save(packed := io.BytesIO(), kind)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (lambda: png() + bytes(pictures.MAX_BYTES), "limit of 5 MB"),
        (lambda: saved_as("PNG", (4001, 4000)), "limit of 16,000,000 pixels"),
        (lambda: png()[:60], "damaged"),
        (lambda: b"<svg onload='x'/>", "Save it as a PNG"),
    ],
)
def test_a_picture_past_a_limit_gets_a_clear_refusal(data, said):
    with pytest.raises(UcatError, match=said):
        pictures.new_picture(data())


def test_a_bitmap_is_kept_as_a_png():
    assert pictures.media_type(pictures.new_picture(saved_as("BMP")).data) == "image/png"


def test_too_many_pictures_change_nothing(tmp_path, monkeypatch):
    course = course_of_every_kind(tmp_path)
    monkeypatch.setattr(pictures, "MAX_TOTAL", course.pictures.path.stat().st_size)
    one_more = replace(course.bank[1], picture=pictures.new_picture(png("green")))
    with pytest.raises(UcatError, match="in all"):
        course.save(course.bank.with_questions([one_more]))
    assert Course(course.path).bank[1].picture is None


def test_the_first_screen_does_not_open_the_pictures(tmp_path):
    course = course_of_every_kind(tmp_path)
    course.pictures.path.write_bytes(b"damaged")
    room = Room(course, Settings(), shows=Shows.PICTURES)
    with pytest.raises(UcatError, match="damaged"):
        room.begin("Ann")


def test_pictures_follow_the_bank_through_encryption_and_back(tmp_path):
    plain, secret, keys = course_of_every_kind(tmp_path).path, tmp_path / "q.sec", Keys(PASSPHRASE)
    assert sorted(readable_files(tmp_path)) == ["quiz.pictures.zip", "quiz.txt"]
    encryption.encrypt(plain, secret, keys)
    encryption.remove_plain(plain, secret, keys)
    course = Course(secret, keys=keys)
    added = replace(course.bank[1], picture=pictures.new_picture(png("green")))
    course.save(course.bank.with_questions([added]))
    assert readable_files(tmp_path) == []

    new = Keys("another four word phrase")
    encryption.change_passphrase(keys, new, paths.default_history(secret, encrypted=True), secret)
    encryption.decrypt(secret, tmp_path / "back.txt", new)
    for course in Course(secret, keys=new), Course(tmp_path / "back.txt"):
        found = [course.pictures.read(picture) for picture in course.bank.pictures]
        assert found == [png("green"), png(), png("blue")]


def test_pictures_are_carried_by_a_backup_and_follow_a_renamed_bank(tmp_path, ucat, monkeypatch):
    monkeypatch.setenv("UCAT_PASSPHRASE", PASSPHRASE)
    (old := tmp_path / "old").mkdir()
    course = course_of_every_kind(old, keys := Keys(PASSPHRASE))
    assert ucat("backup", course.path, "-o", tmp_path / "kept.zip").code == 0
    assert ucat("restore", tmp_path / "kept.zip", "-o", tmp_path / "new").code == 0
    course.path.rename(old / "biology.sec")
    assert ucat("resolve", old / "biology.sec", "--keep").code == 0
    for path in tmp_path / "new" / "quiz.sec", old / "biology.sec":
        assert Course(path, keys=keys).pictures.read(course.bank[5].picture) == png()
    assert readable_files(tmp_path) == []


def test_the_python_interface_takes_a_bank_of_every_kind(tmp_path):
    sitting, asked = api.Sitting(api.load_bank(course_of_every_kind(tmp_path).path), seed=1), []
    while sitting.question:
        asked.append(sitting.question.id)
        sitting.answer(1)
    assert sorted(asked) == list(RIGHT)


def sit_until_killed(course, answers):
    """In line mode. Returns the identifiers answered, and all that was printed."""
    command = [sys.executable, "-m", "ucat", "run", str(course.path), "--length", "5"]
    environment = os.environ | {"UCAT_PASSPHRASE": PASSPHRASE, "PYTHONPATH": str(ROOT)}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    answered, printed = [], ""
    with subprocess.Popen(command, env=environment, encoding="utf-8", **pipes) as process:
        print("Ann", file=process.stdin, flush=True)
        for line in process.stdout:
            printed += line
            if found := re.match(r"Question identifier: (\d+)", line):
                if len(answered) == answers:
                    process.kill()
                    break
                answered.append(int(found[1]))
                unclear = "1,000\n" if answered[-1] == 1 else ""
                print(f"{unclear}{RIGHT[answered[-1]]}", file=process.stdin, flush=True)
        return answered, printed + process.stderr.read()


def test_a_sitting_with_every_kind_is_killed_and_resumed_and_nothing_is_readable(tmp_path):
    course = course_of_every_kind(tmp_path, Keys(PASSPHRASE))
    answered, printed = [], ""
    for answers in (2, 2, 9):
        more, said = sit_until_killed(course, answers)
        answered, printed = answered + more, printed + said
        assert readable_files(tmp_path) == []
    assert sorted(answered) == [1, 2, 3, 4, 5]
    assert abs(answered.index(3) - answered.index(4)) == 1
    for text in ["1/4 × 2", "afloat", "Picture: A brick's hue", "two ways", "1 question won't be"]:
        assert text in printed
    (sitting,) = Course(course.path, keys=course.keys).read_history().sittings
    assert [(a.id, a.right) for a in sitting.answers] == [(n, True) for n in answered]
