"""A class of simulated browsers against `ucat serve`, in a process of its own on 127.0.0.1."""

import asyncio
import os
import random
import re
import sys
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from tests.browsers import graded_test, stamp_in
from tests.support import ROOT, make_bank, write_bank
from ucat.classroom.course.course import Course
from ucat.classroom.course.protection import encryption, integrity
from ucat.files.cipher import Keys
from ucat.files.history.journal import sittings_in_journals

PASSPHRASE = "four plain words"


def encrypted_class(folder, students, **overrides):
    """Returns the course, and the codes of Pupil 0 and so on. The test is called Exam."""
    keys = Keys(PASSPHRASE)
    encryption.encrypt(write_bank(folder, make_bank(200)), folder / "quiz.sec", keys)
    (folder / "quiz.txt").unlink()
    course = Course(folder / "quiz.sec", keys=keys)
    return course, graded_test(course, [f"Pupil {n}" for n in range(students)], **overrides)[1]


async def python(*words):
    return await asyncio.create_subprocess_exec(
        sys.executable,
        *map(str, words),
        cwd=ROOT,
        env=os.environ | {"UCAT_PASSPHRASE": PASSPHRASE},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )


@asynccontextmanager
async def listening(*words):
    """A program that prints its address, with its port. It is killed afterwards."""
    process = await python(*words)
    try:
        line = await asyncio.wait_for(process.stdout.readline(), 120)
        yield process, int(re.search(rb"http://127\.0\.0\.1:(\d+)", line)[1])
    finally:
        process.kill()
        await process.wait()


def serving(course, port=0):
    where = ("--host", "127.0.0.1", "--port", port)
    return listening("-m", "ucat", "serve", course.path, "--test", "Exam", *where)


class Client:
    """Just enough HTTP, since a library's client would take more CPU than the server does."""

    def __init__(self, port):
        self._port, self._cookie, self._connection = port, "", None

    async def ask(self, path="/", **form):
        """It posts if there is a form, follows a redirect, and tries again while nobody answers."""
        for _ in range(1200):
            try:
                status, body = await self._exchange(path, urlencode(form))
            except (OSError, asyncio.IncompleteReadError):
                self.close()
                await asyncio.sleep(0.25)
            else:
                assert status in (200, 303), (status, body)
                return await self.ask() if status == 303 else body
        raise TimeoutError

    async def sign_in(self, code):
        await self.ask()
        return await self.ask("/sign-in", code=code)

    async def _exchange(self, path, body):
        self._connection = self._connection or await asyncio.open_connection(
            "127.0.0.1", self._port
        )
        reader, writer = self._connection
        writer.write(
            f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Cookie: {self._cookie}\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        if cookie := re.search(r"set-cookie: ([^;]+)", head):
            self._cookie = cookie[1]
        page = await reader.readexactly(int(re.search(r"content-length: (\d+)", head)[1]))
        return int(head.split()[1]), page.decode()

    def close(self):
        if self._connection:
            self._connection[1].close()
        self._connection = None


async def _sit(port, code, confirmed, think):
    """Notes each question and option that the next page confirmed. One post in ten is repeated."""
    client, draws = Client(port), random.Random(code)
    page = await client.sign_in(code)
    while "You have finished" not in page and "That sitting is over" not in page:
        form = {"step": stamp_in(page), "scripted": draws.choice(["", "1"])}
        options = re.findall(r"Choice [a-e]\d+", page)
        if options:
            form["answer"] = draws.randint(1, len(options))
            await think(draws)
        for _ in range(2 if draws.random() < 0.1 else 1):
            page = await client.ask(**form)
        assert 'role="alert"' not in page, page
        if options:
            confirmed.append(options[form["answer"] - 1])
    client.close()


async def sit_through_kills(folder, *, students, length, kills, thinking):
    """The bank is recalibrated before the last kill. Returns the number of answers confirmed."""
    course, codes = encrypted_class(folder, students, length=length)
    confirmed = {f"Pupil {n}": [] for n in range(students)}
    last_life = asyncio.Event()

    async def student(number, answers):
        """A third are quick, and give results to recalibrate on. The rest outlast every kill."""
        is_quick = number % 3 == 0

        async def think(draws):
            await asyncio.sleep(draws.uniform(0, thinking * (0.4 if is_quick else 2)))
            if not is_quick and len(answers) == length - 2:
                await last_life.wait()

        await _sit(port, codes[number], answers, think)

    async def until_answered(share):
        while sum(map(len, confirmed.values())) < share * students * length and not sitting.done():
            await asyncio.sleep(0.005)

    port, sitting = 0, None
    for life in range(1, kills + 1):
        async with serving(course, port) as (_, port):
            sitting = sitting or asyncio.gather(*map(student, range(students), confirmed.values()))
            await until_answered(0.6 * life / kills)
            if life == kills:
                recalibration = await python("-m", "ucat", "recalibrate", course.path, "--yes")
                said = (await recalibration.communicate())[0]
                assert recalibration.returncode == 0, said
    async with serving(course, port):
        last_life.set()
        await sitting
        while sittings_in_journals(course.history):  # the last page doesn't wait for the history
            await asyncio.sleep(0.05)
    after = course.reopened(course.keys)
    assert after.bank != course.bank, said
    assert not integrity.findings(after)
    sittings = after.read_history().sittings
    assert len(sittings) == students
    assert {each.name: [a.option for a in each.answers] for each in sittings} == confirmed
    return sum(map(len, confirmed.values()))
