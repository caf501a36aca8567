"""Run ucat from a clone, with nothing but Python: `python start.py demo`.

The first run installs what ucat needs into .venv. `python start.py test` runs the tests.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    """Once, and again whenever the dependencies or the folder's place change."""
    stamp = ENVIRONMENT / f"ucat{extra}.installed"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv. This takes a minute, once.", file=sys.stderr, flush=True)
    if not any(ENVIRONMENT.glob("*.installed")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed. Check the network, and try again.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an old Python would run
        sys.exit("ucat needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        pytest = [str(PYTHON), "-m", "pytest", "--quiet", "--numprocesses=auto", "--dist=worksteal"]
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT)
    install("")
    command = [str(PYTHON), "-m", "ucat", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # On Windows this process stays, and gets the console's keys too. If one ended it, the shell
    # would come back over a locked test. Unlike SIG_IGN, a handler isn't passed on to ucat.
    for key in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(key, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
