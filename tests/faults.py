"""Running a job in a forked process whose disk fails, or that is killed, at a chosen step."""

import copy
import errno
import gc
import importlib
import io
import os
import pkgutil
import re
import shutil
import signal
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

import ucat
from tests.sitting import answer as give_answer
from tests.support import leaks, make_bank, make_sitting, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption, integrity
from ucat.classroom.course.settings.settings import Settings
from ucat.classroom.sitting.room import Room
from ucat.classroom.sitting.unfinished import read_journals
from ucat.cli.main import main
from ucat.errors import UcatError, WrongPassphrase
from ucat.files import disk, storage
from ucat.files.cipher import Keys
from ucat.records import Bank

OLD, NEW = "four plain words", "five other words"
# The calls that each fault strikes.
FAULTS = {
    "kill": ("write", "fsync", "replace", "unlink"),
    "kill midway": ("write",),
    "full": ("write", "fsync"),
    "read-only": ("write", "replace", "unlink"),
}
CHOICES = [1, 2, 3, 4]


@dataclass
class Run:
    code: int  # negative if killed
    output: str
    struck: bool  # the job got as far as the fault


def forked(job, fault=None, step=0, kill_after=None):
    """`fault` is one of FAULTS, from the `step`-th disk call on."""
    child, pipe = start(job, fault, step)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    return finish(child, pipe)


def start(job, fault=None, step=0):
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        code = 70
        gc.disable()  # collecting would copy every page of the parent
        try:
            sys.stdout = sys.stderr = os.fdopen(writing, "w", buffering=1, encoding="utf-8")
            if fault:
                _inject(fault, step)
            job()
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        except (UcatError, OSError):
            code = 1
        except BaseException:  # noqa: BLE001 - the child must never return into its parent's code
            traceback.print_exc()
        finally:
            sys.stdout.flush()
            os._exit(code)
    os.close(writing)
    return child, reading


def finish(child, reading):
    with os.fdopen(reading, encoding="utf-8") as pipe:
        output = pipe.read()
    return Run(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), output, "<fault>" in output)


@cache
def load_everything():
    for module in pkgutil.walk_packages(ucat.__path__, "ucat."):
        if not module.name.startswith(("ucat.tui", "ucat.__")):
            importlib.import_module(module.name)
    for name in ("scipy.optimize", "scipy.sparse.csgraph", "scipy.special", "rich.table"):
        importlib.import_module(name)


def _inject(fault, step):
    calls, write = count(), os.write

    def failing(name, real):
        def call(*arguments, **named):
            if name not in FAULTS[fault] or next(calls) < step:
                return real(*arguments, **named)
            print("<fault>", flush=True)
            if name == "write" and fault in ("kill midway", "full"):
                write(arguments[0], arguments[1][: len(arguments[1]) // 2])
            if fault.startswith("kill"):
                os.kill(os.getpid(), signal.SIGKILL)
            number = errno.ENOSPC if fault == "full" else errno.EROFS
            raise OSError(number, os.strerror(number))

        return call

    # Only ucat's own calls: the lock library has its own ways with a failing disk.
    class Disk:
        def __getattr__(self, name):
            real = getattr(os, name)
            return failing(name, real) if name in ("write", "fsync") else real

    disk.os = Disk()
    os.replace, os.unlink = failing("replace", os.replace), failing("unlink", os.unlink)


def command(*arguments, stdin=""):
    def job():
        sys.stdin = io.StringIO(stdin)
        main([str(argument) for argument in arguments])

    return job


class School:
    """A bank and a class's history in a folder, with the jobs to interrupt and the checks after."""

    JOBS = (
        *("sit", "recalibrate", "edit", "import_questions", "import_answers", "encrypt", "merge"),
        *("first_sitting", "settings", "changing"),
    )

    def __init__(self, folder, encrypted):
        self.folder, self.encrypted = folder, encrypted
        self.path = write_bank(folder, make_bank(8, 90, 110))
        bank = Course(self.path).bank
        sittings = [
            make_sitting(bank, f"S{n}", {q: (q % 5 + (n * q % 7 > 3)) % 5 + 1 for q in range(1, 9)})
            for n in range(1, 15)
        ]
        Course(self.path).add_sittings(sittings[:12])
        Course(self.path, folder / "lab.txt").add_sittings(sittings[10:])
        self.sittings = sittings[:12]
        (folder / "more.gift").write_text("Is it new? {=yes ~no}\n\nAnd this? {~yes =no}\n")
        rows = ["Name,1,2,3,4,5,6,7,8", "P1,A,B,C,D,E,A,B,C", "P2,B,C,D,E,A,B,A,A"]
        (folder / "paper.csv").write_text("\n".join(rows))
        if encrypted:
            encryption.encrypt(self.path, folder / "quiz.sec", Keys(OLD))
            encryption.remove_plain(self.path, folder / "quiz.sec", Keys(OLD))
            self.path = folder / "quiz.sec"

    def copied_to(self, folder):
        school = copy.copy(self)
        school.folder, school.path = shutil.copytree(self.folder, folder), folder / self.path.name
        return school

    def sit(self):
        typed = "".join(f"{line}\n" for line in ["Ann", *CHOICES])
        return command("run", self.path, "--length", len(CHOICES), "--seed", 1, stdin=typed)

    def first_sitting(self):
        """In a folder that has no seals yet, as 1.0.0 left it."""
        if self.encrypted:
            storage.write(self.path, storage.read(self.path, Keys(OLD)), Keys(OLD))
            for seal in list(self.folder.rglob("*seal")):
                seal.unlink()
        return self.sit()

    def settings(self):
        return lambda: self.course().save_settings(Settings().override(time_limit=9))

    def changing(self):
        """As erasing a student or a new year does."""

        def job():
            course = self.course()
            with course.changing():
                course.history.replace(list(course.history.blocks())[:-1])

        return job

    def recalibrate(self):
        return command("recalibrate", self.path)

    def edit(self):
        def job():
            course = self.course()
            first, *rest = course.bank.questions
            course.save(Bank((replace(first, key=1), *rest)), {self.sittings[0].id: {"note": "n"}})

        return job

    def import_questions(self):
        return command("import", self.folder / "more.gift", "-o", self.path)

    def import_answers(self):
        return command("import-answers", self.path, self.folder / "paper.csv")

    def encrypt(self):
        if self.encrypted:
            return command("passphrase", self.path)
        return command("encrypt", self.path, "--remove-plain")

    def merge(self):
        return command("merge", self.folder / "lab.txt", "-o", self.course().history.path)

    def course(self):
        """As the next start would open it."""
        path = max(self.folder.glob("quiz.sec"), default=self.path)
        with suppress(WrongPassphrase):
            return Course(path, keys=Keys(OLD))
        return Course(path, keys=Keys(NEW))

    def state(self):
        """All that a job may change, once every file has proved that it opens."""
        course = self.course()
        history = course.read_history()
        assert history.damage == []
        for path in self.folder.rglob("*"):
            if path.suffix in (".bak", ".memo", ".sec"):
                storage.read(path, course.keys)
        figures = [(s.name, s.answers, s.revised, s.note) for s in history.sittings]
        return course.bank, figures, course.settings()

    def check_no_alarm(self):
        """A crash never looks like tampering."""
        assert integrity.on_record(self.course()) == []

    def check_sitting(self, output):
        """Every confirmed answer is there exactly once, and the sitting can be finished."""
        shown = [int(n) for n in re.findall(r"^Question identifier: (\d+)", output, re.M)]
        confirmed = len(shown) if "You have finished" in output else max(len(shown) - 1, 0)
        course = self.course()
        kept = [*course.read_history().sittings, *read_journals(course).sittings]
        found = {s.id: s for s in kept}
        ann = [sitting.answers for sitting in found.values() if sitting.name == "Ann"]
        assert len(ann) <= 1
        saved = len(ann[0]) if ann else 0
        assert confirmed <= saved <= confirmed + 1
        room = Room(course, Settings().override(length=len(CHOICES)), seed=1)
        if saved < len(CHOICES):
            live = room.begin("Ann")
            for choice in CHOICES[saved:]:
                give_answer(live, choice)
            live.file()
        *earlier, last = self.course().read_history().sittings
        assert earlier == self.sittings
        assert [answer.choice for answer in last.answers] == CHOICES
        assert [answer.id for answer in last.answers][: len(shown)] == shown
        assert read_journals(course).sittings == []
        with course.history.open() as contents:
            assert len(re.findall(rb"Responses=\S+ Ann\n", b"".join(contents))) <= 1
        return confirmed


def check(school, job, run, outcomes):
    """After a fault, the files are as before the job or as after it. Returns answers checked."""
    assert run.code in (0, 1, -signal.SIGKILL), run.output
    school.check_no_alarm()
    if job in ("sit", "first_sitting"):
        confirmed = school.check_sitting(run.output)
        school.check_no_alarm()
        return confirmed
    assert school.state() in (outcomes[1:] if run.code == 0 else outcomes)
    return 0


def outcomes_of(school, job, folder):
    school = school.copied_to(folder)
    before = school.state()
    run = forked(getattr(school, job)())
    assert run.code == 0, run.output
    assert job == "encrypt" or school.state() != before
    return [before, school.state()]


def sweep(folder, job, encrypted, fault, steps):
    """Strike a job at each of these steps in turn. Returns the strikes, and the answers checked."""
    template = School(folder / "template", encrypted)
    outcomes, answers = outcomes_of(template, job, folder / "undisturbed"), 0
    for strikes, step in enumerate(steps):
        school = template.copied_to(folder / str(step))
        run = forked(getattr(school, job)(), fault, step)
        if not run.struck:
            return strikes, answers
        if encrypted:
            assert leaks(school.folder, "Puzzle", '"Ann"') == [school.folder / "lab.txt"]
        answers += check(school, job, run, outcomes)
    raise AssertionError("the steps ran out before the job did")
