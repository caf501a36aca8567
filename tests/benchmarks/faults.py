"""Every fault at every disk call of every job, then 1,000 kills at random moments.

Name some of `School.JOBS` to run only their share.
"""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from itertools import count, product
from pathlib import Path

from tests import faults
from tests.faults import FAULTS, School, check, forked, outcomes_of, sweep
from ucat.files.cipher import Keys, Recipe

# Of each job, plain and again encrypted. Over half go to sittings.
KILLS = dict.fromkeys(School.JOBS, 25) | {"sit": 200, "first_sitting": 100}


def random_kills(folder, job, encrypted):
    template = School(folder / "template", encrypted)
    outcomes = outcomes_of(template, job, folder / "whole")
    trial, start = template.copied_to(folder / "timed"), time.perf_counter()
    forked(getattr(trial, job)())
    seconds = time.perf_counter() - start
    rng, kills, answers = random.Random(1), 0, 0
    attempts = count()
    while kills < KILLS[job]:
        school = template.copied_to(folder / str(next(attempts)))
        run = forked(getattr(school, job)(), kill_after=rng.uniform(0, seconds))
        answers += check(school, job, run, outcomes)
        kills += run.code == -signal.SIGKILL
    return kills, answers


if __name__ == "__main__":
    os.environ |= {"UCAT_PASSPHRASE": faults.OLD, "UCAT_NEW_PASSPHRASE": faults.NEW}
    os.environ["UCAT_TRACEBACK"] = "1"
    Keys.recipe = lambda _: Recipe(bytes(16), 1, 8, 1)  # or most kills would land in Argon2id
    faults.load_everything()
    strikes, answers = Counter(), 0
    for job, encrypted, fault in product(sys.argv[1:] or KILLS, (False, True), [*FAULTS, "random"]):
        with tempfile.TemporaryDirectory() as folder:
            if fault == "random":
                struck, checked = random_kills(Path(folder), job, encrypted)
            else:
                struck, checked = sweep(Path(folder), job, encrypted, fault, count())
        strikes[fault] += struck
        answers += checked
    print(f"Survived, with no alarm: {dict(strikes)}; confirmed answers found once: {answers}")
