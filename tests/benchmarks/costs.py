"""What a whole command costs."""

import compileall
import os
import subprocess
import sys
from pathlib import Path

import ucat

UCAT = [sys.executable, "-m", "ucat"]
# A child's peak memory starts from its parent's, so a small process starts the command.
_WATCH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def cost(command):
    """Processor seconds and peak megabytes, on one thread."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    if command[: len(UCAT)] != UCAT:
        environment.pop("PYTHONPATH", None)  # another release must run its own code
    printed = subprocess.check_output([sys.executable, "-c", _WATCH, *command], env=environment)
    return tuple(map(float, printed.split()))


def compile_ucat():
    """As installing does, so that no command pays for compiling its source."""
    compileall.compile_dir(Path(ucat.__file__).parent, quiet=1)
