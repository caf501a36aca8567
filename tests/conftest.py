import gc
import io
import json
import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from cryptography.hazmat.primitives.kdf import argon2
from hypothesis import HealthCheck, settings

from ucat.files.cipher import Recipe

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Each core has a worker already, and idle threads spin. numpy reads this as it loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000, 20, 20)  # as the command does


def pytest_collection_finish():
    gc.freeze()  # or each full collection looks through every module and test again


@pytest.fixture(autouse=True, scope="session")
def each_key_derived_once():
    """The real derivation is slow by design, and many tests open the same stored files."""
    real = argon2.Argon2id

    @cache
    def remembering(**recipe):
        return SimpleNamespace(derive=cache(lambda secret: real(**recipe).derive(secret)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(argon2, "Argon2id", remembering)
        yield


@pytest.fixture(scope="session")
def shared():
    """The public reference files, which a user's clone doesn't have."""
    if not SHARED.is_dir():
        pytest.skip("the shared reference files are absent")
    return SHARED


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test reads the user's passphrase or writes to their data folder."""
    monkeypatch.delenv("UCAT_PASSPHRASE", raising=False)
    monkeypatch.setenv("UCAT_TRACEBACK", "1")
    folder = tmp_path_factory.getbasetemp() / "home"
    monkeypatch.setenv("XDG_DATA_HOME", os.fspath(folder))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", os.fspath(folder))  # the same, on Windows


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test listens on the network, whatever it leaves to the defaults."""
    monkeypatch.setattr("ucat.web.addresses.DEFAULT_HOST", "127.0.0.1")


@pytest.fixture
def ucat(capsys, monkeypatch):
    """Run the command in this process: `ucat("check", bank, stdin="")`."""

    def run(*arguments, stdin=""):
        from ucat.cli.main import main

        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer sets its own
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def no_sync(monkeypatch):
    """For tests that write thousands of times, and never cut the power."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def passphrase(monkeypatch):
    """Set for scripts, with a key that is quick to derive."""
    monkeypatch.setenv("UCAT_PASSPHRASE", "four plain words")
    monkeypatch.setattr("ucat.files.cipher.Keys.recipe", lambda _: Recipe(bytes(16), 1, 8, 1))
    return "four plain words"


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)
