import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count

import pytest

from tests import faults
from tests.faults import CHOICES, FAULTS, School, command, forked, sweep

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")


@pytest.fixture(autouse=True)
def quick(passphrase, no_sync, monkeypatch):
    monkeypatch.setenv("UCAT_NEW_PASSPHRASE", faults.NEW)
    # Loaded once here, not by each forked process.
    faults.load_everything()


@pytest.mark.parametrize("job", School.JOBS)
def test_a_kill_at_every_write_rename_and_sync_loses_nothing(tmp_path, job):
    """The first sitting has all of a sitting's steps after its own, so a third of them will do."""
    steps = count(0, 3 if job == "first_sitting" else 1)
    strikes, _ = sweep(tmp_path, job, True, "kill", steps)
    assert strikes > 3


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("job", [job for job in School.JOBS if job != "first_sitting"])
def test_a_failing_disk_loses_nothing(tmp_path, job, fault):
    """The first step, which may be the only one, and a seeded third of the rest.

    tests/benchmarks/faults.py strikes them all.
    """
    second = random.Random(job + fault).randrange(1, 4)
    strikes, _ = sweep(tmp_path, job, False, fault, chain([0], count(second, 3)))
    assert strikes > 0


def test_a_full_disk_under_an_encrypted_sitting_raises_no_alarm(tmp_path):
    strikes, _ = sweep(tmp_path, "sit", True, "full", count(0, 2))
    assert strikes > 3


def test_a_folder_made_read_only_in_mid_test(tmp_path):
    """For real: as a user who can't write to the folders, from the third question on."""
    school = School(tmp_path, encrypted=False)

    class Typing:
        lines = iter(["Ann", *CHOICES])
        isatty = staticmethod(lambda: False)

        def readline(self, limit):
            if (line := next(self.lines)) == 3:
                for path in [*tmp_path.rglob("*"), tmp_path]:
                    path.chmod(0o555)
                if os.geteuid() == 0:
                    os.setuid(65534)
            return f"{line}\n"

    def job():
        sys.stdin = Typing()
        faults.main(["run", str(school.path), "--length", "4"])

    run = forked(job)
    for path in [tmp_path, *tmp_path.rglob("*")]:
        path.chmod(0o755)
    assert run.code == 1
    assert "Permission denied" in run.output
    assert school.check_sitting(run.output) == 2


@pytest.mark.parametrize("encrypted", [False, True], ids=["plain", "encrypted"])
def test_thirty_students_finish_while_the_supervisor_recalibrates(tmp_path, encrypted):
    school = School(tmp_path, encrypted)
    # Each has answers of their own: a recalibration may refuse thirty copies of one script.
    typed = ["\n".join([f"N{n}", *random.Random(n).choices("12345", k=8), ""]) for n in range(30)]
    jobs = [command("run", school.path, "--seed", n, stdin=each) for n, each in enumerate(typed)]

    def supervise():
        for _ in range(5):
            with pytest.raises(SystemExit, match="0"):
                school.recalibrate()()

    children = [faults.start(job) for job in (*jobs[:15], supervise, *jobs[15:])]
    with ThreadPoolExecutor(31) as pool:
        runs = list(pool.map(lambda child: faults.finish(*child), children))
    assert [run.output for run in runs if run.code] == []
    sittings = school.course().read_history().sittings
    assert sorted(s.name for s in sittings[12:]) == sorted(f"N{n}" for n in range(30))
    assert {len(sitting.answers) for sitting in sittings} == {8}
    assert sittings[0].revised
