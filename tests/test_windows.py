"""Where Windows differs. Each test holds on every system."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from tests.support import ROOT, make_bank, make_sitting, write_bank
from ucat.classroom.course.course import Course
from ucat.files import disk, storage
from ucat.files.history.file import HistoryFile


def test_merge_expands_a_pattern_that_the_shell_left(ucat, tmp_path):
    folder = tmp_path / "lab [2]"
    bank = write_bank(folder)
    for number, name in enumerate(["Ann", "Ben"]):
        course = Course(bank, folder / f"pc{number}.txt")
        course.add_sittings([make_sitting(course.bank, name, {1: 2})])
    assert ucat("merge", folder / "pc*.txt", "-o", tmp_path / "all.txt").code == 0
    assert [s.name for s in HistoryFile(tmp_path / "all.txt").read().sittings] == ["Ann", "Ben"]


def test_the_null_device_is_no_terminal(ucat, tmp_path, passphrase, monkeypatch):
    ucat("encrypt", write_bank(tmp_path))
    monkeypatch.delenv("UCAT_PASSPHRASE")
    line = [sys.executable, "-m", "ucat", "check", tmp_path / "quiz.sec"]
    run = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, cwd=ROOT, timeout=120)
    assert run.returncode == 1 and b"UCAT_PASSPHRASE" in run.stderr


def test_a_folder_is_no_history(ucat, tmp_path):
    (tmp_path / "results").mkdir()
    run = ucat("run", write_bank(tmp_path), "--plain", "--history", tmp_path / "results")
    assert run.code == 1 and "this is a directory" in run.err


def test_an_export_that_is_open_elsewhere_is_named_at_once(ucat, tmp_path, monkeypatch):
    bank, sheet = write_bank(tmp_path, make_bank(3)), tmp_path / "quiz.csv"
    sheet.write_bytes(b"mine")
    waits = []
    monkeypatch.setattr(disk, "time", SimpleNamespace(sleep=waits.append))
    if sys.platform != "win32":

        def refuse(*_):
            raise PermissionError(13, "Access is denied")

        monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="win32"))
        monkeypatch.setattr("pathlib.Path.replace", refuse)
    with sheet.open("rb"):
        run = ucat("export-bank", bank, "-o", sheet, "--force")
    assert run.code == 1 and "has this file open. Close it." in run.err
    assert sum(waits) < 2 and sheet.read_bytes() == b"mine"
    assert not disk.draft_of(sheet).exists()


def test_a_file_is_read_once_another_ucat_has_replaced_it(tmp_path, monkeypatch):
    path, really_open, refusals = tmp_path / "seal", Path.open, iter([True, True])
    path.write_bytes(b"new")

    def open_unless_replacing(file, mode):
        if next(refusals, False):
            raise PermissionError(13, "Permission denied")
        return really_open(file, mode)

    with monkeypatch.context() as patch:
        patch.setattr(disk, "sys", SimpleNamespace(platform="win32"))
        patch.setattr(Path, "open", open_unless_replacing)
        assert storage.read(path) == b"new"


def test_the_launcher_outlives_the_consoles_keys(monkeypatch):
    spec = importlib.util.spec_from_file_location("start", ROOT / "start.py")
    start = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(start)
    keys = [signal.SIGINT, signal.SIGBREAK if os.name == "nt" else signal.SIGQUIT]

    def ucat_running(command):
        for key in keys:
            assert callable(signal.getsignal(key))  # or the next line would end the tests
            signal.raise_signal(key)
        return 7

    monkeypatch.setattr(signal, "SIGBREAK", keys[1], raising=False)
    monkeypatch.setattr(start, "install", lambda extra: None)
    monkeypatch.setattr(start, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(start, "subprocess", SimpleNamespace(call=ucat_running))
    before = [signal.getsignal(key) for key in keys]
    try:
        assert start.main(["demo"]) == 7
    finally:
        for key, handler in zip(keys, before, strict=True):
            signal.signal(key, handler)
