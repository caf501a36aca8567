"""A lab's shared folder, used by real separate user IDs with umask 022."""

import io
import os
import pkgutil
import stat
import sys
import tempfile
import traceback
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import make_bank, write_bank
from ucat.classroom.course.course import Course
from ucat.cli.main import main
from ucat.files import disk
from ucat.files.cipher import Keys
from ucat.files.history.blocks import Amendment

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() != 0, reason="only root can act as other accounts"
)
TEACHER, ANN, BEN, STRANGER, LAB = 61001, 61002, 61003, 61004, 61000
FOLDERS = {"open": 0o777, "sticky": 0o1777, "group": 0o770, "setgid": 0o2770}


def as_account(user, job, *arguments):
    """Its exit code. Each account has a group of its own, and all but one are in the lab's."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    code = 0
    try:
        os.setgroups([] if user == STRANGER else [LAB])
        os.setgid(user)
        os.setuid(user)
        os.umask(0o022)
        job(*arguments)
    except SystemExit as stop:
        code = stop.code or 0
    except BaseException:  # noqa: BLE001 - a child must never return into pytest
        traceback.print_exc(file=sys.__stderr__)
        code = 99
    finally:
        os._exit(code)


def command(*words, typed=""):
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(typed), sys.__stdout__, sys.__stderr__
    main([str(word) for word in words])


def sit(bank, typed):
    command("run", bank, "--plain", "--length", "3", typed=typed)


def explain(bank, keys, text):
    course = Course(bank, keys=keys)
    course.save(course.bank.with_questions([replace(course.bank[1], explanation=text)]))


def annotate(bank, keys):
    """Rewrites the history."""
    course = Course(bank, keys=keys)
    course.save(amendments={course.read_history().sittings[0].id: Amendment(note="seen")})


@pytest.fixture
def lab(ucat, tmp_path, passphrase):
    """A folder that other accounts can reach, as pytest's own is not."""
    # They may not be able to read Python's files either, so root loads all that they will need.
    bank = write_bank(tmp_path)
    ucat("encrypt", bank, "--remove-plain")
    for typed in ("Cy\n1\n", "Cy\n1\n1\n"):
        ucat("run", bank.with_suffix(".sec"), "--plain", "--length", "3", stdin=typed)
    pkgutil.resolve_name("encodings.ascii")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chown(name, TEACHER, LAB)
        yield Path(name)


@pytest.mark.parametrize("encrypted", [False, True])
@pytest.mark.parametrize("kind", FOLDERS)
def test_each_account_carries_on_from_the_others(lab, passphrase, kind, encrypted):
    lab.chmod(FOLDERS[kind])
    bank, keys = lab / "quiz.txt", None
    assert as_account(TEACHER, write_bank, lab, make_bank(10)) == 0
    if encrypted:
        assert as_account(TEACHER, command, "encrypt", bank, "--remove-plain") == 0
        bank, keys = lab / "quiz.sec", Keys(passphrase)
    assert as_account(ANN, sit, bank, "Ann\n1\n2\n3\n") == 0
    as_account(ANN, sit, bank, "Ben\n1\n")  # he moves to another PC
    assert as_account(BEN, sit, bank, "Ben\n2\n3\n") == 0
    assert as_account(TEACHER, annotate, bank, keys) == 0
    assert as_account(BEN, sit, bank, "Cy\n1\n2\n3\n") == 0
    assert as_account(TEACHER, explain, bank, keys, "Because.") == 0
    sittings = Course(bank, keys=keys).read_history().sittings
    assert [(each.name, len(each.answers)) for each in sittings] == [
        ("Ann", 3),
        ("Ben", 3),
        ("Cy", 3),
    ]


def test_a_rewrite_keeps_the_group_and_the_mode(lab):
    lab.chmod(0o777)
    bank = write_bank(lab)
    os.chown(bank, TEACHER, LAB)
    bank.chmod(0o660)
    assert as_account(ANN, explain, bank, None, "Hers.") == 0
    assert as_account(TEACHER, explain, bank, None, "His.") == 0
    for path in (bank, disk.backup_of(bank)):
        assert (path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == (LAB, 0o660)
    assert as_account(STRANGER, lambda: sys.exit(os.access(bank, os.R_OK))) == 0


def test_a_lock_in_a_sticky_folder_passes_between_accounts(lab):
    def lock():
        with disk.locked(disk.lock_of(lab / "quiz.txt")):
            pass

    lab.chmod(0o1777)
    assert [as_account(user, lock) for user in (ANN, BEN, TEACHER)] == [0, 0, 0]


def test_a_folder_that_is_not_shared_opens_nothing(lab):
    lab.chmod(0o755)
    assert as_account(TEACHER, disk.write, lab / "histories" / "quiz.txt", [b"\n"]) == 0
    assert [stat.S_IMODE(path.stat().st_mode) for path in sorted(lab.rglob("*"))] == [0o755, 0o644]


@pytest.mark.parametrize("kind", FOLDERS)
def test_no_student_can_read_what_the_teacher_exports_there(lab, ucat, tmp_path, kind):
    lab.chmod(FOLDERS[kind])
    bank = write_bank(lab)
    (tmp_path / "8A.txt").write_text("Ann Lee\n")
    ucat("add-class", bank, "8A", tmp_path / "8A.txt")
    ucat("roster", bank, "--slips", lab / "slips.html")
    ucat("export-bank", bank, "-o", lab / "keys.csv")
    ucat("backup", bank, "-o", lab / "quiz.zip")
    for name in ("slips.html", "keys.csv", "quiz.zip"):
        assert (lab / name).exists()
        assert as_account(ANN, lambda path: sys.exit(os.access(path, os.R_OK)), lab / name) == 0
