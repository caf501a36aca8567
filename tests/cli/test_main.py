"""Which modules a start loads, since every one of them is a wait."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT, write_bank
from tests.terminal import Terminal

LIBRARIES = {"chardet", "cryptography", "jinja2", "numpy", "openpyxl", "scipy", "textual"}
COMMANDS = [
    *("demo", "run", "check", "simulate", "report", "recalibrate", "export", "merge", "import"),
    *("import-answers", "export-bank", "encrypt", "decrypt", "passphrase", "repair"),
]
PROBE = """
import json, sys
from ucat.cli.main import main
codes = []
for line in json.loads(sys.argv[1]):
    try:
        main(line)
    except SystemExit as stop:
        codes.append(stop.code or 0)
print(json.dumps([codes, list(sys.modules)]))
"""


def loaded_by(*lines, folder):
    """The command lines' exit codes, and every module that one new process loaded for them."""
    done = subprocess.run(
        [sys.executable, "-c", PROBE, json.dumps(lines)],
        input=b"Ann\n" + b"1\n" * 40,
        capture_output=True,
        check=True,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    codes, modules = json.loads(done.stdout.splitlines()[-1])
    return codes, set(modules)


def test_help_and_a_mistyped_command_load_no_commands_work(tmp_path):
    helps = [[command, "--help"] for command in COMMANDS]
    codes, modules = loaded_by(["reprot"], ["--version"], ["--help"], *helps, folder=tmp_path)
    assert codes == [2, 0, 0] + [0] * len(COMMANDS)
    assert not modules & LIBRARIES
    assert not {name for name in modules if name.startswith(("ucat.files.bank", "ucat.tui"))}
    own = {name.removeprefix("ucat.cli.") for name in modules if name.startswith("ucat.cli.")}
    assert own == {"main", "arguments", "options", "common", "encoding", "switches"}


@pytest.mark.parametrize(
    ("line", "spared"),
    [
        ("run quiz.txt --plain", {"jinja2", "openpyxl", "scipy", "textual"}),
        ("check quiz.txt", {"jinja2", "openpyxl", "scipy", "textual"}),
        ("report quiz.txt", {"openpyxl", "textual", "xlsxwriter"}),
        ("export-bank quiz.txt -o quiz.gift", {"numpy", "openpyxl", "textual"}),
        ("import quiz.txt -o new.txt", {"numpy", "openpyxl", "textual"}),
        ("encrypt quiz.txt", {"numpy", "openpyxl", "textual"}),
    ],
)
def test_a_command_loads_no_library_that_it_has_no_use_for(tmp_path, passphrase, line, spared):
    write_bank(tmp_path)
    codes, modules = loaded_by(line.split(), folder=tmp_path)
    assert codes == [0]
    assert not modules & spared


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_the_name_screen_does_not_wait_for_numpy(tmp_path):
    numpy_never_loads = """
import importlib.machinery, sys, threading
class Stuck:
    def find_spec(self, name, *_):
        return importlib.machinery.ModuleSpec(name, self) if name == "numpy" else None
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        threading.Event().wait()
sys.meta_path.insert(0, Stuck())
"""
    bank = write_bank(tmp_path)
    with Terminal("run", bank, folder=tmp_path, before=numpy_never_loads) as terminal:
        terminal.until("name")
        terminal.type("Annika")
        assert "Annika" in terminal.until("Annika")


def test_a_mistyped_command_is_met_with_the_nearest(ucat):
    result = ucat("reprot")
    assert result.code == 2
    assert "Did you mean 'report'" in result.err


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("typed", ["", "Ann\r\r1\r"], ids=["waiting", "typing ahead"])
def test_a_fault_found_behind_the_name_screen_ends_it_with_nothing_begun(tmp_path, typed):
    bank = write_bank(tmp_path)
    bank.write_text(bank.read_text().replace("Choice e40\n1\n", "Choice e40\n7\n"))
    with Terminal("run", bank, folder=tmp_path) as terminal:
        terminal.type(typed)
        assert terminal.exit_code() == 1
    last_words = terminal.raw.rpartition(b"\x1b[?1049l")[2]  # after the full screen has gone
    assert b"quiz.txt:398: the right option must be a number from 1 to 5" in last_words
    assert b"Welcome" not in terminal.raw
    assert not (tmp_path / "histories").exists()
